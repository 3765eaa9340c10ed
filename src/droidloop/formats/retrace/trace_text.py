"""Retracing a stack trace where it stands: in a crash report, a log or a thread dump."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from droidloop.formats.logs.stack import Frame, find_frame
from droidloop.formats.retrace.frames import Retracer, names_in_message, retrace_message, retrace_name
from droidloop.formats.retrace.mapping import Mapping

_NAME = r"[\w$]++(?:\.[\w$]++)*+"
_INTRODUCTION = (
    r'Caused by:? |Suppressed: |[Ff]atal Exception: |^Exception (?=[\w$]++\.)|Exception in thread "[^"]{0,200}" '
)
# A log's level or tag looks like a class name with no dot, so such a name counts only where a class must stand.
_THROWN = re.compile(rf"(?:^\s*+(?=\S++(?:$|(?<=:)))|{_INTRODUCTION}|(?<=: )(?=[\w$]++\.))({_NAME})(?=:|\s*+$)")
_LOCK = re.compile(rf"(?:(?<=> \(a )|(?<=> \()(?!a ))(?:java\.lang\.Class<)?({_NAME})")


class TraceLine(Struct):
    before: str
    frame: Frame | None = None
    after: str = ""
    alternative: bool = False
    """The first frame of another reading of the frame above."""

    def __str__(self) -> str:
        marker = "<OR> " if self.alternative else ""
        return f"{self.before}{marker}at {self.frame}{self.after}" if self.frame else self.before


class Retraced(Struct):
    lines: list[TraceLine] = []
    mapped_frames: int = 0
    ambiguous_frames: int = 0


def split_trace(text: str) -> list[TraceLine]:
    lines = []
    for line in text.splitlines():
        if found := find_frame(line):
            lines.append(TraceLine(line[: found.start], found.frame, line[found.end :]))
        else:
            lines.append(TraceLine(line))
    return lines


def class_names(lines: list[TraceLine]) -> Iterator[str]:
    for line in lines:
        if line.frame:
            yield line.frame.class_name or ""
        else:
            yield from (*_THROWN.findall(line.before), *_LOCK.findall(line.before), *names_in_message(line.before))


def retrace_lines(mapping: Mapping, lines: list[TraceLine]) -> Retraced:
    def renamed(found: re.Match[str]) -> str:
        return found[0].removesuffix(found[1]) + retrace_name(mapping, found[1])

    result = Retraced()
    retracer = Retracer(mapping)
    for line in lines:
        if line.frame is None:
            if thrown := _THROWN.findall(line.before):
                retracer = Retracer(mapping, next((name for name in thrown if "." in name), None))
            text = _LOCK.sub(renamed, _THROWN.sub(renamed, line.before))
            result.lines.append(TraceLine(retrace_message(mapping, text)))
            continue
        readings = retracer.readings(line.frame)
        result.mapped_frames += line.frame.class_name in mapping.classes
        result.ambiguous_frames += len(readings) > 1
        for number, reading in enumerate(readings):
            for depth, frame in enumerate(reading):
                result.lines.append(TraceLine(line.before, frame, line.after, alternative=number > 0 and depth == 0))
    return result
