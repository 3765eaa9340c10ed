"""From the frames of a minified build back to the original program, by the rules of R8's retrace."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec import structs

from droidloop.formats.logs.stack import MAP_ID_PREFIX, Frame
from droidloop.formats.retrace.mapping import Call, MappedClass, Mapping, Span

Reading = tuple[Frame, ...]
"""What one obfuscated frame may stand for, innermost first. Empty where it is all the compiler's own code."""

_CAST = re.compile(r"(?<![\w.$])([\w.$]++)( cannot be cast to )([\w.$]++)")


class Retracer:
    """Follows one stack from its top, since a frame's meaning can depend on what is above it."""

    def __init__(self, mapping: Mapping, thrown: str | None = None) -> None:
        self._mapping = mapping
        self._thrown = thrown
        self._line_in_outline: int | None = None

    def readings(self, frame: Frame) -> list[Reading]:
        """One reading, or several where the mapping cannot tell."""
        thrown, line_in_outline = self._thrown, self._line_in_outline
        self._thrown = self._line_in_outline = None
        owner = self._mapping.classes.get(frame.class_name or "")
        if owner is None:
            return [(frame,)]
        spans = owner.methods.get(frame.method)
        if not spans:
            return [(self._original(frame, owner, owner.name, frame.method, frame.line),)]
        line = frame.line
        if line_in_outline is not None:
            places = (span.outline_lines.get(line_in_outline) for span in _spans_at(spans, line))
            line = next(filter(None, places), line)
        fitting = _spans_at(spans, line)
        if fitting and all(span.outline for span in fitting):
            self._line_in_outline = line
            return [()]
        readings = [self._reading(frame, owner, span, line, thrown) for span in fitting]
        # With no line to go by, only the method itself is certain, and not what was inlined in it.
        readings = readings or [self._outermost(frame, owner, span) for span in spans]
        return list(dict.fromkeys(filter(None, readings))) or [()]

    def _reading(self, frame: Frame, owner: MappedClass, span: Span, line: int | None, thrown: str | None) -> Reading:
        skipped = span.skipped_calls.get(thrown or "", 0)
        calls = span.calls[skipped if skipped < len(span.calls) else 0 : -1 if span.synthesized else None]
        return tuple(
            self._original(frame, owner, call.class_name, call.method, _line(span, call, line)) for call in calls
        )

    def _outermost(self, frame: Frame, owner: MappedClass, span: Span) -> Reading:
        calls = span.calls[:-1] if span.synthesized else span.calls
        return tuple(self._original(frame, owner, call.class_name, call.method, None) for call in calls[-1:])

    def _original(self, frame: Frame, owner: MappedClass, class_name: str, method: str, line: int | None) -> Frame:
        files = self._mapping.source_files
        outer = class_name.partition("$")[0]
        kept = frame.file if outer == owner.name.partition("$")[0] and _is_source_name(frame.file) else None
        file = files.get(class_name) or files.get(outer) or kept or _default_source_file(class_name)
        return Frame(class_name=class_name, method=method, file=file, line=line or None, native=frame.native)


def retrace_frames(mapping: Mapping, frames: Iterable[Frame], thrown: str | None = None) -> list[Frame]:
    """A whole stack. A frame with several readings names each method, as in `load|save`, and has no line."""
    retracer = Retracer(mapping, thrown)
    return [original for frame in frames for original in _merged(retracer.readings(frame))]


def retrace_name(mapping: Mapping, class_name: str) -> str:
    return mapping.classes[class_name].name if class_name in mapping.classes else class_name


def retrace_message(mapping: Mapping, message: str) -> str:
    """Only a failed cast is known to name classes. In other text, `a.b` may be anything."""
    return _CAST.sub(lambda cast: retrace_name(mapping, cast[1]) + cast[2] + retrace_name(mapping, cast[3]), message)


def names_in_message(message: str) -> Iterator[str]:
    for cast in _CAST.finditer(message):
        yield from (cast[1], cast[3])


def map_id_of(frames: Iterable[Frame]) -> str | None:
    """The mapping that the frames ask for. In newer builds its id stands in for their file name."""
    files = (frame.file or "" for frame in frames)
    return next((file.removeprefix(MAP_ID_PREFIX) for file in files if file.startswith(MAP_ID_PREFIX)), None)


def _spans_at(spans: list[Span], line: int | None) -> list[Span]:
    ranged = [span for span in spans if span.lines and (line or 0) in span.lines]
    unranged = [span for span in spans if span.lines is None]
    return ranged or (unranged if line or len(unranged) == len(spans) else [])


def _line(span: Span, call: Call, line: int | None) -> int | None:
    if call.lines is None:
        return line
    if len(call.lines) == 1:
        return call.lines[0]
    if line and span.lines and len(span.lines) == len(call.lines):
        return call.lines[line - span.lines.start]
    return None


def _default_source_file(class_name: str) -> str:
    """The file that Java's and Kotlin's conventions suggest, for a mapping that names none."""
    outer = class_name.rpartition(".")[2].lstrip("$").partition("$")[0]
    return f"{outer.removesuffix('Kt')}.kt" if outer.endswith("Kt") else f"{outer}.java"


def _is_source_name(file: str | None) -> bool:
    return file is not None and file.endswith((".java", ".kt"))


def _merged(readings: list[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    first = readings[0][-1]
    outermost = (reading[-1] for reading in readings)
    names = (
        each.method if each.class_name == first.class_name else f"{each.class_name}.{each.method}" for each in outermost
    )
    return (structs.replace(first, method="|".join(dict.fromkeys(names)), line=None),)
