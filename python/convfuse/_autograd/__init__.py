"""A fused call as a node of PyTorch's autograd graph: what its backward pass needs, keeps and computes."""
