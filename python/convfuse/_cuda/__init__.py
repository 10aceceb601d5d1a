"""What the CUDA back end needs from Python: PyTorch's NVRTC and switches, the choice of a kernel, and the selftest."""

from convfuse._cuda import nvrtc
from convfuse._cuda.planning import expect, held_back, plan
from convfuse._cuda.switches import allow_tf32, cache_key

__all__ = ["allow_tf32", "cache_key", "expect", "held_back", "plan"]

nvrtc.offer_to_library()
