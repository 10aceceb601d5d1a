"""What the tracer knows of PyTorch's operations without running them: from their schemas, and from a few lists.

Whatever is in no list gets the careful answer: it has an effect, and returns anything, which may be an argument.
"""

from __future__ import annotations

import functools
import types
from typing import Any, NamedTuple

import torch
from torch import Tensor

from convfuse import _internals
from convfuse._trace.values import Kind
from convfuse._vocabulary.operations import ACTIVATIONS


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _each_rank(*patterns: str) -> frozenset[str]:
    return frozenset(pattern.format(rank) for pattern in patterns for rank in (1, 2, 3))


# Their result is a new tensor, with as many axes as the argument that has most.
ELEMENTWISE = frozenset(ACTIVATIONS) | _names(
    "add sub mul div truediv floordiv mod pow neg abs subtract multiply divide minimum maximum clamp clip clamp_min"
    " clamp_max eq ne lt le gt ge exp log sqrt rsqrt square reciprocal sin cos ceil floor cat concat addcmul"
)
# Their result is a new tensor, with as many axes as their first argument.
LAYERS = _names(
    "batch_norm group_norm instance_norm layer_norm rms_norm normalize prelu pad interpolate softmax log_softmax clone"
    " pixel_shuffle pixel_unshuffle channel_shuffle glu"
) | _each_rank("conv{}d", "conv_transpose{}d", "avg_pool{}d", "max_pool{}d", "adaptive_avg_pool{}d")
DROPOUTS = _names("dropout alpha_dropout feature_alpha_dropout") | _each_rank("dropout{}d")
CASTS = _names("float double half bfloat16 long int short bool byte char cpu cuda")
_LIKE = _names("zeros_like ones_like full_like empty_like")
SAME_RANK = LAYERS | DROPOUTS | CASTS | _LIKE | _names("contiguous to type_as detach transpose permute narrow")
SAME_RANK |= _names("bernoulli uniform rand_like randn_like")
REDUCTIONS = _names("sum mean amin amax logsumexp var std norm linalg_vector_norm")
# Their result's sizes are their arguments, or those after the first.
FROM_SIZES = _names("empty zeros ones rand randn")
TO_SIZES = _names("view reshape expand new_empty new_zeros new_ones")
FRESH = ELEMENTWISE | LAYERS | _LIKE | _names("stack linear matmul mean sum")

# They are not in the dispatcher under these names, and have no effect.
_WRAPPERS = CASTS | _names("tensor as_tensor new new_tensor interpolate normalize")
# Of those that PyTorch writes in Python, the ones without an effect. Others draw numbers, or rescale their weights.
_PLAIN_IN_PYTHON = FRESH | _names("unfold fold grid_sample affine_grid einsum split meshgrid norm unflatten")
_NOT_ARITHMETIC = _names("backward retain_grad requires_grad_ record_stream set_data set_ share_memory_ rename_")


class Traits(NamedTuple):
    kind: Kind  # of its result
    pure: bool  # it draws no random number, and writes to nothing but its first argument if it is in place


@functools.cache
def _from_schemas(name: str) -> Traits | None:
    packet = getattr(torch.ops.aten, name, None)
    if packet is None or not hasattr(packet, "overloads"):
        return None
    kinds, pure = set(), True
    for overload in (getattr(packet, each) for each in packet.overloads()):
        schema = _internals.schema_of(overload)
        arguments, results = schema.arguments, [str(each.type) for each in schema.returns]
        if not _internals.has_kernel(overload.name()) or any(argument.is_out for argument in arguments):
            continue  # TorchScript's own, or one that the tracer refuses
        written = [index for index, each in enumerate(arguments) if each.alias_info and each.alias_info.is_write]
        if torch.Tag.inplace_view in overload.tags or written not in ([], [0] * name.endswith("_")):
            return None
        pure &= torch.Tag.nondeterministic_seeded not in overload.tags
        several = results == ["List[Tensor]"] or set(results) == {"Tensor"}
        kinds.add(Kind.TENSOR if results == ["Tensor"] else Kind.TENSORS if several else Kind.UNKNOWN)
    return Traits(kinds.pop() if len(kinds) == 1 else Kind.UNKNOWN, pure) if kinds else None


def describe(name: str, function: Any) -> Traits | None:
    """None if the graph must not hold it: it may change a tensor's sizes, or run other code."""
    if name in _NOT_ARITHMETIC:
        return None
    if name in _WRAPPERS or name in FRESH:
        return Traits(Kind.TENSOR, True)
    if name == "type":
        return Traits(Kind.UNKNOWN, True)
    found = _from_schemas(name)
    if type(function) is not types.FunctionType:
        return found
    if name in _PLAIN_IN_PYTHON and found:
        return found
    returned = function.__annotations__.get("return")
    return Traits(Kind.TENSOR if returned is Tensor or returned == "Tensor" else Kind.UNKNOWN, False)
