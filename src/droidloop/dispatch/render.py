"""The one renderer: results and errors as text within the size budget, or as the CLI's JSON."""

from __future__ import annotations

import re

from msgspec import Struct

from droidloop.core.errors import AndroidError
from droidloop.core.result import IN_THE_JSON, Picture, Reply, Result, Section, counted, without_surrogates

# Some hosts cut a reply at 10 KiB or 256 lines, and do not say so.
REPLY_BYTES = 7900
LINE_BYTES = 2400
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Rendered(Struct):
    text: str
    pictures: list[Picture]


def render(outcome: Result | AndroidError, *, pictures: bool = False) -> Rendered:
    reply = Reply()
    result: Result | None
    if isinstance(outcome, AndroidError):
        reply.line(f"{outcome.code}: {outcome.message}")
        if outcome.next_step:
            reply.line(f"next: {outcome.next_step}")
        result = outcome.result
    else:
        result = outcome
    if result:
        result.describe(reply)
        if pictures:
            result.illustrate(reply)
    return Rendered("\n".join(_fit(reply.sections)) or "ok", reply.pictures)


def error_data(error: AndroidError) -> dict[str, object]:
    data = {
        "code": error.code.value,
        "message": without_surrogates(error.message),
        "operation": error.operation and without_surrogates(error.operation),
        "retryable": error.retryable,
    }
    optional = {
        "next_step": error.next_step and without_surrogates(error.next_step),
        "serial": error.serial,
        "details": error.details,
    }
    return {**data, **{name: value for name, value in optional.items() if value}}


def _fit(sections: list[Section]) -> list[str]:
    """Share the budget out: small sections stay whole, and the large ones split what is left evenly."""
    cleaned = [_leading_lines(section) for section in sections]
    sizes = [_size(lines) for lines in cleaned]
    order = sorted(range(len(sections)), key=lambda index: (sections[index].more is not None, sizes[index]))
    cuttable = sum(section.more is not None for section in sections)
    room = REPLY_BYTES
    for index in order:
        section = sections[index]
        if section.more is not None:
            cleaned[index] = _cut(cleaned[index], len(section.lines), section.more, max(room, 0) // cuttable)
            cuttable -= 1
        room -= _size(cleaned[index])
        if section.keep == "last":
            cleaned[index].reverse()
    lines = [line for section_lines in cleaned for line in section_lines]
    return _cut(lines, len(lines), IN_THE_JSON, REPLY_BYTES)


def _leading_lines(section: Section) -> list[str]:
    """A section's cleaned lines, most wanted first, and no more of them than could ever fit."""
    kept: list[str] = []
    size = 0
    for line in reversed(section.lines) if section.keep == "last" else section.lines:
        kept.append(_clean(line))
        size += len(kept[-1]) + 1
        if size > REPLY_BYTES:
            break
    return kept


def _clean(line: str) -> str:
    if not line.isprintable():
        line = _CONTROL.sub(" ", without_surrogates(line))
    encoded = line.encode()
    if len(encoded) <= LINE_BYTES:
        return line
    return f"{encoded[:LINE_BYTES].decode(errors='ignore')}… (+{len(encoded) - LINE_BYTES} bytes)"


def _cut(lines: list[str], total: int, more: str, room: int) -> list[str]:
    if _size(lines) <= room:
        return lines
    room -= len(more.encode()) + len("… 0000000 lines left out; \n") + 2
    kept: list[str] = []
    for line in lines:
        room -= len(line.encode()) + 1
        if room < 0:
            break
        kept.append(line)
    return [*kept, f"… {counted(total - len(kept), 'line')} left out; {more}"]


def _size(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
