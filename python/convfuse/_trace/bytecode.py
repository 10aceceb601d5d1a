"""Translates the bytecode of CPython 3.10 to 3.14 into the few instructions of `frame`. Any other one refuses."""

from __future__ import annotations

import dis
import functools
import inspect
import operator
import sys
import types
from typing import Any, NamedTuple

Instruction = tuple[str, Any]  # a method of `Frame`, and its argument


class Decoded(NamedTuple):
    instructions: tuple[Instruction, ...]  # jumps go to indices among them
    lines: tuple[int, ...]  # the number of each one's line
    protected: frozenset[int] = frozenset()  # the indices of those in the body of a `try`


NULL: Any = object()  # an empty variable, or an unused place under a call's arguments

_VERSION = sys.version_info[:2]
_IS_KNOWN = sys.implementation.name == "cpython" and (3, 10) <= _VERSION <= (3, 14)
_JUMPS = ("jump", "jump_if", "jump_unless", "next", "send")
_SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul"}
_SIGNS |= {"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift"}
_SIGNS |= {f"{sign}=": f"i{name}" for sign, name in _SIGNS.items()}
_SIGNS |= {"[]": "getitem", "<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">": "gt", ">=": "ge"}
_WORDS = {"ADD": "+", "SUBTRACT": "-", "MULTIPLY": "*", "TRUE_DIVIDE": "/", "FLOOR_DIVIDE": "//", "MODULO": "%"}
_WORDS |= {"POWER": "**", "MATRIX_MULTIPLY": "@", "AND": "&", "OR": "|", "XOR": "^", "LSHIFT": "<<", "RSHIFT": ">>"}
_CONVERSIONS = (None, str, repr, ascii)
_REASONS = {
    **dict.fromkeys(("STORE_GLOBAL", "DELETE_GLOBAL"), "sets a global variable"),
    **dict.fromkeys(("STORE_ATTR", "DELETE_ATTR"), "sets an attribute"),
    **dict.fromkeys(("MATCH_CLASS", "MATCH_SEQUENCE", "MATCH_MAPPING"), "matches on a value's type"),
    **dict.fromkeys(("SETUP_WITH", "BEFORE_WITH", "LOAD_SPECIAL"), "has a with statement"),
    "SETUP_FINALLY": "has a try statement",
    "IMPORT_NAME": "has an import statement",
    "LOAD_BUILD_CLASS": "defines a class",
}


def _apply(function: Any, count: int) -> Instruction:
    return "apply", (function, count)


def _binary(sign: str) -> Instruction:
    return _apply(getattr(operator, f"__{_SIGNS[sign]}__"), 2)


_POP, _NULL, _NOT = ("pop", None), ("push", NULL), _apply(operator.not_, 1)
_SET_ITEM = [("rotate", 3), ("rotate", 3), _apply(operator.setitem, 3), _POP]
_PLAIN: dict[str, list[Instruction]] = {
    **{name: [] for name in ("NOP", "RESUME", "EXTENDED_ARG", "PRECALL", "NOT_TAKEN", "GEN_START", "COPY_FREE_VARS")},
    **{f"BINARY_{word}": [_binary(sign)] for word, sign in _WORDS.items()},
    **{f"INPLACE_{word}": [_binary(f"{sign}=")] for word, sign in _WORDS.items()},
    **{name: [("rotate", depth)] for name, depth in (("ROT_TWO", 2), ("ROT_THREE", 3), ("ROT_FOUR", 4))},
    **{name: [_POP] for name in ("POP_TOP", "POP_ITER")},
    **{name: [_apply(iter, 1)] for name in ("GET_ITER", "GET_YIELD_FROM_ITER")},
    **{name: [_apply(tuple, 1)] for name in ("LIST_TO_TUPLE", "INTRINSIC_LIST_TO_TUPLE")},
    **{name: [_apply(operator.pos, 1)] for name in ("UNARY_POSITIVE", "INTRINSIC_UNARY_POSITIVE")},
    "UNARY_NEGATIVE": [_apply(operator.neg, 1)],
    "UNARY_INVERT": [_apply(operator.invert, 1)],
    "UNARY_NOT": [_NOT],
    "TO_BOOL": [_apply(bool, 1)],
    "PUSH_NULL": [_NULL],
    "DUP_TOP": [("copy", 1)],
    "DUP_TOP_TWO": [("copy", 2), ("copy", 2)],
    "BINARY_SUBSCR": [_binary("[]")],
    "BINARY_SLICE": [_apply(slice, 2), _binary("[]")],
    "STORE_SUBSCR": _SET_ITEM,
    "STORE_SLICE": [_apply(slice, 2), *_SET_ITEM],
    "DELETE_SUBSCR": [_apply(operator.delitem, 2), _POP],
    "FORMAT_SIMPLE": [_apply(format, 1)],
    "FORMAT_WITH_SPEC": [_apply(format, 2)],
    "END_FOR": [_POP] * (2 if _VERSION == (3, 12) else 1),
    "END_SEND": [("swap", 2), _POP],
    "RETURN_GENERATOR": [("push", None)],
    "RETURN_VALUE": [("leave", "return")],
    "YIELD_VALUE": [("leave", "yield"), ("push", None)],
    "LOAD_ASSERTION_ERROR": [("hold", AssertionError)],
}
# Those that differ from one of ours by name alone.
_RENAMED = {
    **dict.fromkeys(("LOAD_CONST", "LOAD_SMALL_INT"), "push"),
    **dict.fromkeys(("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW", "LOAD_CLOSURE"), "load"),
    **dict.fromkeys(("JUMP", "JUMP_ABSOLUTE", "JUMP_NO_INTERRUPT"), "jump"),
    **{"POP_JUMP_IF_TRUE": "jump_if", "POP_JUMP_IF_FALSE": "jump_unless", "FOR_ITER": "next", "SEND": "send"},
    **{"STORE_FAST": "store", "LOAD_FAST_AND_CLEAR": "take", "MAKE_CELL": "make_cell", "LOAD_DEREF": "load_cell"},
    **{"STORE_DEREF": "store_cell", "COPY": "copy", "SWAP": "swap", "ROT_N": "rotate", "UNPACK_SEQUENCE": "unpack"},
    **{"LIST_APPEND": "append", "SET_ADD": "append", "LIST_EXTEND": "extend", "SET_UPDATE": "extend"},
    **{"MAP_ADD": "enter", "DICT_UPDATE": "extend", "DICT_MERGE": "merge", "BUILD_TUPLE": "gather"},
    **{"BUILD_STRING": "join", "RAISE_VARARGS": "throw", "UNPACK_EX": "unpack_starred"},
}


def _translate(instruction: dis.Instruction, named: bool) -> list[Instruction]:
    """`named` says that the names of the next call's keywords are on the stack."""
    name = instruction.opname.replace("_FORWARD", "").replace("_BACKWARD", "")
    value, number = instruction.argval, instruction.arg or 0
    if name == "CALL_INTRINSIC_1":
        name = instruction.argrepr
    if name in _PLAIN:
        return _PLAIN[name]
    if name in _RENAMED:
        return [(_RENAMED[name], value)]
    match name:
        case "RETURN_CONST":
            return [("push", value), ("leave", "return")]
        case "LOAD_COMMON_CONSTANT":
            return [("hold", (AssertionError, NotImplementedError, tuple, all, any)[number])]
        case "LOAD_FAST_LOAD_FAST" | "LOAD_FAST_BORROW_LOAD_FAST_BORROW":
            return [("load", value[0]), ("load", value[1])]
        case "STORE_FAST_LOAD_FAST" | "STORE_FAST_STORE_FAST":
            return [("store", value[0]), ("load" if "LOAD" in name else "store", value[1])]
        case "DELETE_FAST":
            return [("load", value), _POP, ("take", value), _POP]
        case "LOAD_GLOBAL" if _VERSION >= (3, 11) and number & 1:
            return [("load_global", value), _NULL] if _VERSION >= (3, 13) else [_NULL, ("load_global", value)]
        case "LOAD_GLOBAL":
            return [("load_global", value)]
        case "LOAD_ATTR" | "LOAD_METHOD":
            return [("attribute", value)] + [_NULL] * (name == "LOAD_METHOD" or (_VERSION >= (3, 12) and number & 1))
        case "LOAD_SUPER_ATTR":
            return [("call", (2, 1, False)), ("attribute", value)] + [_NULL] * (number & 1)
        case "BINARY_OP":
            return [_binary(instruction.argrepr)]
        case "COMPARE_OP":
            return [_binary(value)] + [_apply(bool, 1)] * bool(_VERSION >= (3, 13) and number & 16)
        case "IS_OP":
            return [_apply(operator.is_not if number else operator.is_, 2)]
        case "CONTAINS_OP":
            return [("swap", 2), _apply(operator.contains, 2)] + [_NOT] * number
        case "POP_JUMP_IF_NONE" | "POP_JUMP_IF_NOT_NONE":
            return [("push", None), _apply(operator.is_, 2), ("jump_unless" if "NOT" in name else "jump_if", value)]
        case "JUMP_IF_TRUE_OR_POP" | "JUMP_IF_FALSE_OR_POP":
            return [("copy", 1), ("jump_if" if "TRUE" in name else "jump_unless", value), _POP]
        case "YIELD_FROM":
            return [("send", instruction.offset + 2), *_PLAIN["YIELD_VALUE"], ("jump", instruction.offset)]
        case "BUILD_LIST" | "BUILD_SET":
            return [("gather", number), _apply(list if name == "BUILD_LIST" else set, 1)]
        case "BUILD_MAP" | "BUILD_CONST_KEY_MAP":
            return [("build_dictionary", (number, name != "BUILD_MAP"))]
        case "BUILD_SLICE":
            return [_apply(slice, number)]
        case "CONVERT_VALUE":
            return [_apply(_CONVERSIONS[number], 1)]
        case "FORMAT_VALUE":
            convert = [("swap", 2), _apply(_CONVERSIONS[number & 3], 1), ("swap", 2)] * bool(number & 3)
            return [("push", "")] * (not number & 4) + convert + [_apply(format, 2)]
        case "CALL" | "CALL_METHOD" | "CALL_KW" | "CALL_FUNCTION" | "CALL_FUNCTION_KW":
            return [("call", (number, 1 if "FUNCTION" in name else 2, named or name.endswith("KW")))]
        case "CALL_FUNCTION_EX":
            return [_NULL] * (_VERSION < (3, 14) and not number & 1) + [("call_starred", 1 + (_VERSION >= (3, 11)))]
        case "MAKE_FUNCTION":
            parts = [("set_part", flag) for flag in (8, 4, 2, 1) if number & flag]
            return [_POP] * (_VERSION == (3, 10)) + [("make_function", None), *parts]
        case "SET_FUNCTION_ATTRIBUTE":
            return [("set_part", number)]
    return [("refuse", _REASONS.get(name, f"has the instruction {name}"))]


def _protected(bytecode: dis.Bytecode) -> list[range]:
    """The offsets inside `try` and `with`."""
    handlers = {instruction.offset for instruction in bytecode if instruction.opname == "PUSH_EXC_INFO"}
    entries = getattr(bytecode, "exception_entries", None) if handlers else []
    if entries is None:
        return [range(sys.maxsize)]
    return [range(entry.start, entry.end) for entry in entries if entry.target in handlers]


@functools.lru_cache(maxsize=4096)
def _decode(code: types.CodeType, _: int) -> Decoded:
    if not _IS_KNOWN:
        return Decoded((("refuse", "is in a version of Python that convfuse cannot read"),), (code.co_firstlineno,))
    asynchronous = code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR)
    if asynchronous or set(code.co_freevars) & {*code.co_varnames, *code.co_cellvars}:
        return Decoded((("refuse", "is asynchronous, or has two variables of one name"),), (code.co_firstlineno,))
    bytecode, named = dis.Bytecode(code), False
    protected, places = _protected(bytecode), {}
    result: list[Instruction] = [("make_cell", name) for name in code.co_cellvars if _VERSION == (3, 10)]
    starts, line = dict(dis.findlinestarts(code)), code.co_firstlineno
    lines: list[int] = []
    inside: set[int] = set()
    for instruction in bytecode:
        places[instruction.offset], line = len(result), starts.get(instruction.offset) or line
        if instruction.opname == "KW_NAMES":
            result.append(("push", code.co_consts[instruction.arg or 0]))
        else:
            result += _translate(instruction, named)
        named = instruction.opname == "KW_NAMES" or (named and instruction.opname != "CALL")
        if any(instruction.offset in offsets for offsets in protected):
            inside.update(range(len(lines), len(result)))
        lines += [line] * (len(result) - len(lines))
    instructions = tuple((name, places[value] if name in _JUMPS else value) for name, value in result)
    return Decoded(instructions, tuple(lines), frozenset(inside))


def decode(code: types.CodeType) -> Decoded:
    return _decode(code, id(code))  # equal code objects may still differ in their exception tables
