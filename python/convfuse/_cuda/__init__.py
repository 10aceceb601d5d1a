"""What the CUDA back end needs from Python: PyTorch's NVRTC, PyTorch's switches, and timing of candidates."""

from convfuse._cuda import nvrtc
from convfuse._cuda.planning import allow_tf32, cache_key, held_back, plan

__all__ = ["allow_tf32", "cache_key", "held_back", "plan"]

nvrtc.offer_to_library()
