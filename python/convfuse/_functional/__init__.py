"""What is behind `convfuse.functional`.

`table` has the steps that a call may name, and `reading` turns its arguments into chains of them. `calls` runs one
that a site holds as that site. `graphs` writes any other out as a model's author would, for regions to run.
"""
