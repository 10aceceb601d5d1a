"""The one place that reads users' files and replaces them.

Readers take what editors and Windows tools save, and stay quick on anything else: size and nesting are bounded
before a parser sees the text. No pattern here or in a reader repeats a group, since `re` keeps about 100 bytes for
each turn. Every refusal is an `InputError` that begins with the file's name.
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
import stat
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

MAX_BYTES = 8 << 20
MAX_DEPTH = 32
MAX_VALUES = 250_000  # in YAML; in JSON, lists and mappings
MAX_TEXT = 65_536  # characters in one string
TOO_LONG = f"a string is longer than the limit of {MAX_TEXT:,} characters"
TOO_DEEP = f"the nesting is deeper than the limit of {MAX_DEPTH} levels"

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ROOMY_NAME = 240  # bytes; file systems allow 255
_JOINERS = "\u200c\u200d"  # invisible, but part of words in several scripts
_CODE_FENCE = re.compile(r"\s*```\w*(\n.*\n)```\s*", re.DOTALL)
_JSON_STRING_OR_BRACKET = re.compile(r'"[^"]*"?|[\[\]{}]')


class InputError(ValueError):
    """Something the user gave is unusable. The message is complete, so the command prints it without a traceback."""


def brief(value: object) -> str:
    """A value for an error message: short and printable, whatever a file held."""
    return reprlib.repr(value)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a file cannot steer a terminal."""
    if text.isprintable():
        return text
    hidden = (c for c in set(text) if not c.isprintable() and c not in _JOINERS)
    return text.translate({ord(c): " " if unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in hidden})


def shortened(text: str, most: int) -> str:
    """The text without its middle, if it has more than `most` characters."""
    half = (most - 3) // 2
    return text if len(text) <= most else f"{text[:half]}...{text[-half:]}"


def first_line(error: BaseException) -> str:
    return printable(str(error).strip().partition("\n")[0][:300])


def cause_of(error: Exception) -> str:
    """The system's words, without the number and the name. A name that no file can have raises ValueError."""
    return getattr(error, "strerror", None) or first_line(error)


def read_text(path: str | Path) -> str:
    """The file's text with Unix line ends, from UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {cause_of(error)}") from None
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


def without_escapes(text: str) -> str:
    """The text at the same length, but with no quote that stands inside a JSON string."""
    return text.replace("\\\\", "__").replace('\\"', "__")


def _unclosed_brackets(bare: str, start: int, source: str | Path) -> int:
    """Holds the JSON value at `start` to the limits."""
    depth = collections = 0
    for token in _JSON_STRING_OR_BRACKET.finditer(bare, start):
        if bare[token.start()] in "[{":
            depth, collections = depth + 1, collections + 1
            if depth > MAX_DEPTH:
                raise InputError(f"{source}: {TOO_DEEP}")
            if collections > MAX_VALUES:
                raise InputError(f"{source}: there are more lists and mappings than the limit of {MAX_VALUES:,}")
        elif bare[token.start()] != '"':
            depth -= 1
        elif token.end() - token.start() > MAX_TEXT + 2:
            line = bare.count("\n", 0, token.start()) + 1
            raise InputError(f"{source}: line {line}: {TOO_LONG}")
        if depth <= 0:
            break
    return depth


def parse_json_at(text: str, bare: str, start: int, source: str | Path) -> tuple[Any, int]:
    """The JSON value that begins at `text[start]`, and the index after it. `bare` is `without_escapes(text)`."""
    depth = _unclosed_brackets(bare, start, source)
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
    value, end = parse_json_at(text, without_escapes(text), len(text) - len(text.lstrip()), path)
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
        target = Path(os.path.realpath(path))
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
        raise InputError(f"{path}: cannot write the file: {cause_of(error)}") from None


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
            folder, name = os.path.split(os.fsencode(path))
            stem = os.fsdecode(os.path.join(folder, name[:_ROOMY_NAME]))
            names = (Path(f"{stem}.previous{number or ''}") for number in itertools.count())
            spares.append(next(name for name in names if not os.path.lexists(name)))
            replace(spares[0], Path(path).read_bytes())
        written = True
        replace(path, content)

    yield save
    for spare in spares:
        spare.unlink(missing_ok=True)


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuses, before any work is done, an output that cannot be written or that would replace another file named."""
    taken = set()
    for path in inputs:
        with contextlib.suppress(OSError, ValueError):  # its reader will say so
            taken.add(os.path.realpath(path))
    for path in filter(None, outputs):
        try:
            target = _writable_target(path)
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: cannot write the file: {cause_of(error)}") from None
        if target in taken:
            raise InputError(f"{path}: this output is also an input or another output, which it would replace")
        taken.add(target)


def _writable_target(path: str) -> str:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        mode = stat.S_IFREG if os.path.basename(path) else stat.S_IFDIR
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if stat.S_ISDIR(mode):
        raise InputError("this is a folder, but must be a file")
    if stat.S_ISREG(mode) and not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise InputError(f"{folder} is missing or read-only")
    return target
