"""Fused convolutions that make a PyTorch model faster with one line."""
