"""Runs one convolution and the steps fused after it on PyTorch tensors: plans, memory, gradients and fallbacks."""
