"""R8 and ProGuard mapping files. They reach hundreds of megabytes, so only the classes asked for are parsed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import Path

import msgspec
from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.textfile import check_size, open_text, read_chunks

MAX_BYTES = 2**30
_HEADER_CHARACTERS = 4096
_CLASS = re.compile(r"\n([^\s#]\S*+) -> ([^\s:]++):")
_METHOD = re.compile(
    r"\s+(?:(\d{1,9}):(\d{1,9}):)?\S++ ([^\s(]++)\(([^)]*+)\)(?::(\d{1,9})(?::(\d{1,9}))?)? -> (\S++)",
)
_MAP_ID = re.compile(r"^# pg_map_(?:id:|hash: \S+) (\w+)", re.MULTILINE)
_REMOVE_INNER = re.compile(r"removeInnerFrames\((\d{1,9})\)")
_R8 = "com.android.tools.r8."


class Call(Struct, frozen=True):
    """A method of the original program, and which of its lines are meant."""

    class_name: str
    method: str
    parameters: str
    lines: range | None
    """None where they are the same as in the obfuscated program."""


class Span(Struct):
    """A range of lines of one obfuscated method, or all of it where `lines` is None."""

    lines: range | None
    calls: list[Call]
    """Innermost first. All but the last were inlined."""
    synthesized: bool = False
    """The last call is the compiler's own work, such as a lambda's bridge."""
    outline: bool = False
    """Code that several methods share. The line in it and the caller's `outline_lines` lead to the real place."""
    outline_lines: dict[int, int] = {}
    skipped_calls: dict[str, int] = {}
    """By exception type, how many inner calls never began: R8 puts a null check at the start of an inlined call."""


class MappedClass(Struct):
    name: str
    methods: dict[str, list[Span]]
    """By obfuscated name, which overloads share."""


class Mapping(Struct):
    classes: dict[str, MappedClass]
    """By obfuscated name."""
    source_files: dict[str, str]
    """By original class name. Empty where the mapping names none."""


class _Note(Struct):
    """What R8 adds about the line above, as JSON in a comment."""

    id: str
    file_name: str = msgspec.field(default="", name="fileName")
    positions: dict[int, int] = {}
    conditions: list[str] = []
    actions: list[str] = []


def read_mapping(path: Path, obfuscated_names: Collection[str]) -> Mapping:
    check_size(path.name, path.stat().st_size, MAX_BYTES)
    bodies: dict[str, tuple[str, list[str]]] = {}
    name = ""
    for name, obfuscated, text in _sections(path):
        if obfuscated in obfuscated_names and name:
            bodies.setdefault(obfuscated, (name, []))[1].append(text)
    if not name:
        raise AndroidError(
            Code.INVALID_INPUT,
            f"{path.name} is not an R8 or ProGuard mapping: it maps no class.",
            "Give the build's mapping.txt, from build/outputs/mapping/VARIANT/.",
        )
    classes = {obfuscated: _parse_class(name, "".join(texts)) for obfuscated, (name, texts) in bodies.items()}
    source_files = {name: _source_file(texts[0]) for name, texts in bodies.values()}
    # Inlined code comes from any class, whose file a second pass finds.
    spans = (span for each in classes.values() for spans in each.methods.values() for span in spans)
    if inlined := {call.class_name for span in spans for call in span.calls} - source_files.keys():
        found = ((name, _source_file(text)) for name, _, text in _sections(path) if name in inlined)
        source_files |= {name: file for name, file in found if file}
    return Mapping(classes, source_files)


def is_mapping_of(path: Path, map_id: str) -> bool | None:
    """Whether this is the mapping that R8 gave that id, in a build or a stack trace. None if it states no id."""
    with open_text(path) as file:
        own_ids = _MAP_ID.findall(file.read(_HEADER_CHARACTERS))
    # An id may be only the start of the hash.
    return any(own.startswith(map_id) or map_id.startswith(own) for own in own_ids) if own_ids else None


def _sections(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each class's names and text, which may come in several pieces. The file's header has no names."""
    name = obfuscated = ""
    for chunk in read_chunks(path):
        pieces = _CLASS.split(f"\n{chunk}")
        yield name, obfuscated, pieces[0]
        for name, obfuscated, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            yield name, obfuscated, text


def _source_file(text: str) -> str:
    notes = map(_note, takewhile(lambda line: line.lstrip().startswith("#"), text.lstrip().split("\n", 10)))
    return next((note.file_name for note in notes if note and note.id == "sourceFile"), "")


def _note(line: str) -> _Note | None:
    try:
        return msgspec.json.decode(line.strip().removeprefix("#").replace("'", '"'), type=_Note)
    except (msgspec.DecodeError, RecursionError):
        return None


def _parse_class(name: str, text: str) -> MappedClass:
    methods: dict[str, list[Span]] = {}
    span: Span | None = None
    previous_name = ""
    for line in filter(str.strip, text.split("\n")):
        if line.lstrip().startswith("#"):
            if span and (note := _note(line)):
                _apply(note, span)
        elif found := _METHOD.match(line):
            start, end, qualified, parameters, first, last, obfuscated = found.groups()
            lines = range(int(start), int(end) + 1) if start else None
            owner, _, method = qualified.rpartition(".")
            call = Call(owner or name, method, parameters, range(int(first), int(last or first) + 1) if first else None)
            # A caller of inlined code repeats its range and gives a line. Overloads on one line give none.
            if span and lines and (lines, obfuscated) == (span.lines, previous_name) and first:
                span.calls.append(call)
                span.synthesized = False
            else:
                span = Span(lines, [call])
                methods.setdefault(obfuscated, []).append(span)
            previous_name = obfuscated
        else:
            span = None
    for spans in methods.values():
        _spread_marks(spans)
    return MappedClass(name, methods)


def _apply(note: _Note, span: Span) -> None:
    kind = note.id.removeprefix(_R8)
    if kind == "synthesized":
        span.synthesized = True
    elif kind == "outline":
        span.outline = True
    elif kind == "outlineCallsite":
        span.outline_lines |= note.positions
    elif kind == "rewriteFrame" and len(note.conditions) == 1:
        thrown = note.conditions[0].removeprefix("throws(L").removesuffix(";)").replace("/", ".")
        span.skipped_calls[thrown] = sum(map(int, _REMOVE_INNER.findall(" ".join(note.actions))))


def _spread_marks(spans: list[Span]) -> None:
    """R8 marks a method at its first range only."""
    synthesized = {_method(span) for span in spans if span.synthesized}
    outlines = {_method(span) for span in spans if span.outline}
    for span in spans:
        span.synthesized = _method(span) in synthesized
        span.outline = _method(span) in outlines


def _method(span: Span) -> tuple[str, str, str]:
    call = span.calls[-1]
    return call.class_name, call.method, call.parameters
