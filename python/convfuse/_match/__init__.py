"""Finds convolutions and the steps around them in an FX graph, whether our tracer or Dynamo recorded it."""
