"""What an entry in the table of operations says."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

from convfuse._native import Op


@dataclasses.dataclass(frozen=True)
class Accepts:
    """What an argument may be. A `tensor` or a `number` arrives with each call; anything else is part of the plan."""

    description: str  # for error messages alone
    tensor: bool = False
    number: bool = False
    constant: bool = False  # a number
    integer: bool = False
    axes: bool = False
    none: bool = False
    choices: tuple[str | bool, ...] = ()


NUMBER = Accepts("a number", number=True)
CONSTANT = Accepts("a number", constant=True)
INTEGER = Accepts("an integer", integer=True)
AXES = Accepts("axes", axes=True, none=True)
TENSOR = Accepts("a tensor", tensor=True)
OPTIONAL_TENSOR = Accepts("a tensor or None", tensor=True, none=True)
OPERAND = Accepts("a number or a tensor", tensor=True, number=True)
OPTIONAL_OPERAND = Accepts("a number, a tensor or None", tensor=True, number=True, none=True)


def one_of(*choices: str | bool) -> Accepts:
    return Accepts(" or ".join(map(repr, choices)), choices=choices)


@dataclasses.dataclass(frozen=True)
class Parameter:
    """An argument after the value itself, with PyTorch's name and default."""

    name: str
    accepts: Accepts
    default: Any = None
    required: bool = False


# Operations and their arguments, applied in turn.
Gate = tuple[tuple[str, tuple[float, ...]], ...]


@dataclasses.dataclass(frozen=True)
class Operation:
    """The defaults describe an elementwise function that PyTorch has under this name.

    Its function, its method and their in-place forms are then all recognised. So is its module, whose forward pass
    calls one of those.
    """

    name: str
    meaning: Callable[..., Any]  # in PyTorch, of the value and the arguments

    # The library's steps for these arguments: each is an Op, or an Op and its operand. An argument that arrives with
    # each call is opaque here, and can only be handed on as an operand. Without this, `lowering` has a method for it.
    native: Callable[..., Sequence[Op | tuple[Op, Any]]] | None = None
    _: dataclasses.KW_ONLY
    parameters: tuple[Parameter, ...] = ()
    # Why it does not fuse with these arguments, or "". Of one that arrives with each call, only the type may count.
    refusal: Callable[..., str] | None = None

    # Its names.
    spelled: bool = True  # PyTorch has a function or a method of this name
    synonyms: tuple[str, ...] = ()
    gates: tuple[Gate, ...] = ()  # it is written out as the value times one of these functions of it
    functional: bool = True  # an `epilogue` of `convfuse.functional` may name it
    label: str = ""  # in `explain`, if not its name

    # Its result.
    broadcasts: bool = False  # its tensor operands against the value
    swapped: bool = False  # the value is the second operand
    overwrite: Callable[..., Any] | None = None  # the meaning without its copy, if it is in place by definition
    keeps_strides: bool = False  # or sets them by a rule of its own, not by PyTorch's for elementwise operations
    aliases: bool = False  # it may return the very tensor that it is given
    reduces: bool = False

    # Its derivative, which by default reads everything as it was. Arguments are listed by position.
    from_result: Callable[[Tensor, Tensor], Tensor] | None = None  # of the gradient and the result, if those suffice
    linear: tuple[int, ...] | None = None  # it reads its input only for the gradients of these arguments
    held: tuple[int, ...] = ()  # the arguments that PyTorch's backward pass holds by reference
    forgets_result: bool = False  # that pass does without the result, so the next step may overwrite it
