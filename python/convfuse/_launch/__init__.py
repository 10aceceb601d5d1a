"""One call on PyTorch's tensors, by our kernels or by PyTorch: its checks, epilogue, strides, plan and weights."""
