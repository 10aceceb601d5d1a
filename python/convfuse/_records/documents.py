"""The syntax of a record file: JSON, YAML, or either of them inside the text of a saved web page."""

from __future__ import annotations

import io
import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from convfuse._files import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_TEXT,
    MAX_VALUES,
    TOO_DEEP,
    TOO_LONG,
    InputError,
    brief,
    first_line,
    parse_json,
    parse_json_at,
    read_text,
    unique_keys,
    without_escapes,
)
from convfuse._records.fields import MAX_ITEMS

_MAX_DIRECTIVES = 1000  # libyaml compares each with every other

# YAML that is cut at the end of a line is still YAML, so ours begins with a promise of how it ends.
_FIRST_LINE = "# A KernelIndex submission written by convfuse. It is complete if its last line is three dots.\n"
_KEYS = "(?:run|protocol|environment|projects|operations|workloads|implementations|runs)"
_BEGINS_AS_JSON = re.compile(r'\s*[\[{]\s*(?:["\[\]{}]|\Z)')
_JSON_RECORD = re.compile(rf'\{{\s*"{_KEYS}"\s*:\s*[\[{{]')
_YAML_RECORD = re.compile(rf"^{_KEYS}:[ \t]*(?:$|[\[{{&#])", re.MULTILINE)
_PROSE_AFTER_YAML = re.compile(rf"^(?!{_KEYS}:|[ #\n-]|\.\.\.)", re.MULTILINE)
_PROSE_BEFORE_YAML = re.compile(r"^[^\S\n]*[^\s#%-]", re.MULTILINE)
_STRING_OR_NO_BREAK_SPACES = re.compile(r'"[^"\n]*"?|\xa0[^"]*')

# KernelIndex reads YAML 1.2. PyYAML's 1.1 would make a date of observedAt, text of 1e-6 and a flag of `no`.
_CORE_SCHEMA = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]{1,400}",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "merge": r"<<",
}


class _NotYamlError(InputError):
    """The text may still be prose with a record in it."""


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if not hasattr(node, "checked"):  # a merge adds keys that may repeat, and a node can be merged twice
            unique_keys([(key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode)])
            vars(node)["checked"] = True
        super().flatten_mapping(node)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))  # 010 is ten
for _name, _pattern in _CORE_SCHEMA.items():
    for _kind in (_Loader, _Dumper):  # the dumper then quotes what either version would misread
        _kind.add_implicit_resolver(f"tag:yaml.org,2002:{_name}", re.compile(f"(?:{_pattern})$"), None)


def to_yaml(document: dict[str, Any]) -> str:
    return _FIRST_LINE + yaml.dump(document, Dumper=_Dumper, sort_keys=False, explicit_end=True, width=120)


def read_documents(path: str | Path) -> list[Any]:
    """The values that a file holds: one, unless it is a YAML stream or shows several records."""
    text = read_text(path)
    if _BEGINS_AS_JSON.match(text):
        return [parse_json(text, path)]
    if text.startswith(_FIRST_LINE) and not re.search(r"^\.\.\.\s*$", text, re.MULTILINE):
        raise InputError(f"{path}: the file is truncated: its first line promises a last one of three dots")
    try:
        documents = _parse_yaml(text, path)
    except _NotYamlError as error:
        if records := _json_among_prose(text, path):
            return records
        if start := _YAML_RECORD.search(text):
            return _parse_yaml(_without_prose(text, start.start(), error), path)
        raise
    if any(isinstance(document, dict) and document.keys() & {"run", "runs"} for document in documents):
        return documents
    return _json_among_prose(text, path) or documents  # a line of prose and then JSON can be YAML by chance


def _json_among_prose(text: str, path: str | Path) -> list[Any]:
    bare = without_escapes(text)
    if "\xa0" in text and (found := _JSON_RECORD.search(text.replace("\xa0", " "))):
        text = _with_plain_layout(text, bare, found.start())
    records, end = [], 0
    while found := _JSON_RECORD.search(text, end):
        record, end = parse_json_at(text, bare, found.start(), path)
        records.append(record)
        if len(records) > MAX_ITEMS:
            raise InputError(f"{path}: the text shows more records than the limit of {MAX_ITEMS:,}")
    return [record for record in records if "run" in record or "runs" in record] or records


def _with_plain_layout(text: str, bare: str, start: int) -> str:
    """Browsers copy layout as no-break spaces. Those inside strings stay, since digests cover them."""
    plain, done = io.StringIO(), 0
    for part in _STRING_OR_NO_BREAK_SPACES.finditer(bare, start):
        if bare[part.start()] != '"':
            plain.write(text[done : part.start()] + text[part.start() : part.end()].replace("\xa0", " "))
            done = part.end()
    return plain.getvalue() + text[done:]


def _without_prose(text: str, start: int, error: InputError) -> str:
    """The YAML that begins at `start`, on the same line numbers. Raises `error` if the file is meant as YAML alone."""
    if not _PROSE_BEFORE_YAML.search(text, 0, start):
        raise error
    after = _PROSE_AFTER_YAML.search(text, start)
    return "\n" * text.count("\n", 0, start) + text[start : after.start() if after else None]


def _parse_yaml(text: str, path: str | Path) -> list[Any]:
    try:
        _check_expansion(text)
        return [document for document in yaml.load_all(text, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        if "nesting" in str(error.problem):  # libyaml looks ahead, and may meet a limit of its own first
            raise InputError(f"{path}: {TOO_DEEP}") from None
        mark = error.problem_mark
        line = mark.line + 1 if mark else 1
        cause = "; the file looks truncated" if line > text.rstrip().count("\n") else ""
        raise _NotYamlError(f"{path}: line {line} is neither JSON nor YAML: {error.problem}{cause}") from None
    except (yaml.YAMLError, _NotYamlError) as error:
        raise _NotYamlError(f"{path}: {first_line(error)}") from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:  # a wrong !!tag
        raise InputError(f"{path}: {first_line(error)}") from None


def _check_expansion(text: str) -> None:
    """Bounds the document as it would be with every alias written out, before anything is built."""
    if text.count("%TAG") > _MAX_DIRECTIVES:
        raise _NotYamlError(f"there are more %TAG directives than the limit of {_MAX_DIRECTIVES}")
    values = characters = 0
    anchored: dict[str | None, tuple[int, int, int]] = {}  # values, characters and levels
    unclosed: list[tuple[str | None, int, int]] = []  # each collection's anchor, and the counts before it
    levels = [0]  # below each of them so far
    event: Any
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            anchored.pop(event.anchor, None)
            unclosed.append((event.anchor, values, characters))
            levels.append(0)
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, values_before, characters_before), height = unclosed.pop(), levels.pop() + 1
            anchored[anchor] = (values - values_before, characters - characters_before, height)
            levels[-1] = max(levels[-1], height)
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.ScalarEvent):
                if len(event.value) > MAX_TEXT:
                    raise _NotYamlError(f"line {event.start_mark.line + 1 if event.start_mark else 1}: {TOO_LONG}")
                anchored[event.anchor] = (1, len(event.value), 0)
            elif event.anchor not in anchored:
                raise InputError(f"the alias {brief(event.anchor)} is undefined or contains itself")
            more_values, more_characters, height = anchored[event.anchor]
            values, characters, levels[-1] = values + more_values, characters + more_characters, max(levels[-1], height)
        if len(unclosed) + levels[-1] > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if values > MAX_VALUES or characters > MAX_BYTES:
            limit = f"{MAX_VALUES:,} values" if values > MAX_VALUES else f"{MAX_BYTES >> 20} MiB"
            raise InputError(f"with its aliases written out, the YAML is larger than the limit of {limit}")
