"""What convfuse can compute, in PyTorch's terms: a convolution, and the operations that may follow it."""
