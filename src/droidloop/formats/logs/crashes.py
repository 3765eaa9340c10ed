"""From the lines of crash and ANR reports to what went wrong and where."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec import structs

from droidloop.formats.logs.crash import Crash
from droidloop.formats.logs.redact import Redactor
from droidloop.formats.logs.reports import Report
from droidloop.formats.logs.stack import Frame, Thrown, parse_frame, parse_stack

_MAX_FRAMES = 256
_MAX_MESSAGE_CHARACTERS = 16_000
# Object identities, addresses, ids and durations differ between repeats of one fault.
_INCIDENTAL = r"\b(?:0x)?[0-9a-f]{5,16}\b(?<![a-f]{5})|\d{3,}"
# It asks for a tombstone and does not end the process. Android 10 raises it when a file is closed by a non-owner.
_DUMP_SIGNAL = "debuggerd signal"


def merge_repeats(reports: Iterable[Report], limit: int) -> list[tuple[Report, int]]:
    """The latest report of each distinct fault, with how often it happened. The `limit` latest, oldest first."""
    merged: dict[tuple[object, ...], tuple[Report, int]] = {}
    for report in reports:
        key = report.kind, report.process, report.handled, report.version_code, hash(_fingerprint(report))
        merged[key] = report, merged.pop(key, (report, 0))[1] + 1
        if len(merged) > limit:
            del merged[next(iter(merged))]
    return list(merged.values())


def read_crash(report: Report, count: int, redactor: Redactor) -> Crash:
    thrown, *causes = (
        structs.replace(
            each,
            exception=redactor.text(each.exception),
            message=redactor.text(each.message)[:_MAX_MESSAGE_CHARACTERS],
            frames=each.frames[:_MAX_FRAMES],
        )
        for each in _chain(report)
    )
    return Crash(
        kind=report.kind,
        process=report.process or (f"pid {report.pid}" if report.pid else ""),
        exception=thrown.exception,
        message=thrown.message,
        causes=causes,
        frames=thrown.frames,
        count=count,
        pid=report.pid or None,
        thread=redactor.text(report.thread) or None,
        timestamp=report.first.timestamp or None,
        handled=report.handled or thrown.exception == _DUMP_SIGNAL,
        version_code=report.version_code,
    )


def _fingerprint(report: Report) -> tuple[object, ...]:
    if report.kind == "java" and report.lines:
        # Far cheaper than parsing each repeat. A suppressed coroutine context differs every time.
        lines = (line.strip() for line in report.lines if line and "Suppressed: " not in line)
        return tuple(line if line.startswith("at ") else re.sub(_INCIDENTAL, "", line) for line in lines)
    (thrown,) = _chain(report)
    places = ((frame.method, frame.pc, frame.line) for frame in thrown.frames)
    return thrown.exception, re.sub(_INCIDENTAL, "", thrown.message), *places


def _chain(report: Report) -> list[Thrown]:
    return {"java": _java, "native": _native, "anr": _anr}[report.kind](report)


def _java(report: Report) -> list[Thrown]:
    if report.lines:
        return parse_stack(report.lines)
    # Android logs no stack when any cause is an UnknownHostException. Its event still names the root cause.
    exception, _, rest = report.event.partition(",")
    place = re.search(r",([^,]{0,200}),(-?\d{1,9})(?:,[01])?$", rest)
    message = rest[: place.start()] if place else rest
    where = f" (at {place[1]}:{place[2]})" if place and int(place[2]) > 0 else ""
    return [Thrown(exception=exception or "unknown", message=message + where, frames=[])]


def _native(report: Report) -> list[Thrown]:
    name, signal, reasons = "unknown", report.event.partition(",")[2].partition(",")[0], []
    frames: list[Frame] = []
    for line in (line.strip() for line in (report.signal.removeprefix("Fatal "), *report.lines)):
        if frame := re.match(r"#\d+ +pc (?:0x)?([0-9a-f]+) +(\S+)(.*)", line):
            frames.append(_native_frame(*frame.groups()))
        elif frames:
            # Only the first backtrace is the crashed thread's.
            break
        elif found := re.match(r"signal \d+ \(<?([\w ]+)>?\),? ?(.*)", line):
            name, signal = found[1], found[2].partition(" in tid ")[0]
        elif line.startswith(("Cause: ", "Abort message: ")):
            reasons.append(line.partition(": ")[2].strip("'"))
    return [Thrown(exception=name, message="; ".join(filter(None, (*reasons, signal))), frames=frames)]


def _native_frame(pc: str, library: str, rest: str) -> Frame:
    function = re.sub(r" \((?:offset 0x|BuildId: )[0-9a-f]+\)| \(deleted\)", "", rest).strip()
    return Frame(method=function.removeprefix("(").removesuffix(")"), file=library, pc=pc.lstrip("0") or "0")


def _anr(report: Report) -> list[Thrown]:
    reasons = (line.removeprefix("Reason: ") for line in report.lines if line.startswith("Reason: "))
    # Only a thread dump has frames: those of the main thread.
    frames = list(filter(None, map(parse_frame, report.lines)))
    return [Thrown(exception="ANR", message=next(reasons, report.event).strip(), frames=frames)]
