"""The one place that reads users' files and replaces them.

Readers take what editors and Windows tools save, and stay quick on anything else: size and nesting are bounded
before a parser sees the text. Every refusal is an `InputError` that begins with the file's name.
"""

from __future__ import annotations

import codecs
import contextlib
import itertools
import json
import os
import re
import reprlib
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

MAX_BYTES = 8 << 20
MAX_DEPTH = 32
TOO_DEEP = f"the nesting is deeper than the limit of {MAX_DEPTH} levels"

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_JOINERS = "\u200c\u200d"  # invisible, but part of words in several scripts
_CODE_FENCE = re.compile(r"\s*```\w*(\n.*\n)```\s*", re.DOTALL)
_JSON_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*"?|[\[\]{}]', re.DOTALL)


class InputError(ValueError):
    """Something the user gave is unusable. The message is complete, so the command prints it without a traceback."""


def brief(value: object) -> str:
    """A value for an error message: short and printable, whatever a file held."""
    return reprlib.repr(value)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a file cannot steer a terminal."""
    if text.isprintable():
        return text
    spaced = (" " if unicodedata.category(c) == "Zs" else c for c in text)
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in spaced)


def first_line(error: BaseException) -> str:
    return printable(str(error).strip().partition("\n")[0][:300])


def read_text(path: str | Path) -> str:
    """The file's text with Unix line ends, from UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES >> 20} MiB")
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        cause = "it looks truncated" if error.end >= len(data) else "save it as UTF-8"
        raise InputError(f"{path}: byte {error.start} is not {encoding.upper()} text; {cause}") from None
    text = text.lstrip("\ufeff").rstrip("\x1a\0").replace("\r\n", "\n").replace("\r", "\n")
    if pasted := _CODE_FENCE.fullmatch(text):
        text = pasted[1]
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return text


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Unmarked UTF-16 shows in the zero half of its first character, which is ASCII in every format read here.
    zero = data[:2].find(0)
    return "utf-8" if zero < 0 else ("utf-16-be", "utf-16-le")[zero]


def unique_keys(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """A mapping from its pairs. Parsers let the last of two equal keys win, which would hide an editing mistake."""
    mapping: dict[Any, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError(f"the key {brief(key)} appears twice in one mapping")
        mapping[key] = value
    return mapping


def parse_json_at(text: str, start: int, source: str | Path) -> tuple[Any, int]:
    """The JSON value that begins at `text[start]`, and the index after it."""
    depth = 0
    for token in _JSON_STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            raise InputError(f"{source}: {TOO_DEEP}")
        if depth <= 0:
            break
    try:
        return json.JSONDecoder(object_pairs_hook=unique_keys).raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = "; a bracket is never closed, so the file looks truncated" if depth > 0 else ""
        if text[error.pos : error.pos + 1] in ("]", "}") and text[: error.pos].rstrip().endswith(","):
            cause = "; JSON allows no comma before a closing bracket"
        elif text.startswith(("//", "/*", "#"), error.pos):
            cause = "; JSON allows no comments"
        raise InputError(f"{source}: line {error.lineno}, column {error.colno}: {error.msg}{cause}") from None
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None


def read_json(path: str | Path) -> Any:
    return parse_json(read_text(path), path)


def parse_json(text: str, path: str | Path) -> Any:
    value, end = parse_json_at(text, len(text) - len(text.lstrip()), path)
    if text[end:].strip():
        line = text.count("\n", 0, end) + 1
        raise InputError(f"{path}: there is more text after the JSON value that ends on line {line}")
    return value


def replace(path: str | Path, content: str | bytes) -> None:
    """Writes the file whole or not at all, so that an interruption or a full disk leaves its old content."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # renaming would destroy a pipe or a device
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(prefix=".convfuse-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot write the file: {error.strerror}") from None


@contextlib.contextmanager
def replacing_in_stages(path: str | Path) -> Iterator[Callable[[str], None]]:
    """Gives a function that replaces the file, for a result that grows.

    What the file held before stays beside it as NAME.previous until the block ends without an exception, so that half
    a new result never costs a whole old one.
    """
    spares: list[Path] = []
    written = False

    def save(content: str) -> None:
        nonlocal written
        if not written and os.path.isfile(path) and os.path.getsize(path):
            names = (Path(f"{path}.previous{number or ''}") for number in itertools.count())
            spares.append(next(name for name in names if not name.exists()))
            replace(spares[0], Path(path).read_bytes())
        written = True
        replace(path, content)

    yield save
    for spare in spares:
        spare.unlink(missing_ok=True)


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuses, before any work is done, an output that cannot be written or that would replace another file named."""
    taken = {Path(path).resolve() for path in inputs}
    for path in filter(None, outputs):
        target = Path(path).resolve()
        if target in taken:
            raise InputError(f"{path}: this output is also an input or another output, which it would replace")
        if target.is_dir():
            raise InputError(f"{path}: this is a folder, but must be a file")
        if not os.path.exists(path) and not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
            raise InputError(f"{path}: cannot write the file: {target.parent} is missing or read-only")
        taken.add(target)
