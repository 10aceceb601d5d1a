"""On a GPU, the choice between our kernel and PyTorch: the check, the race, and the memory of their results."""
