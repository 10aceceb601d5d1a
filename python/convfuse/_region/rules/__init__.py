"""For each of PyTorch's operations that a region can hold: its native form, and the strides of its result."""

from convfuse._region.rules import layers, norms, pointwise, reductions, resampling, spatial, views
from convfuse._region.rules.table import RULES

__all__ = ["RULES", "layers", "norms", "pointwise", "reductions", "resampling", "spatial", "views"]
