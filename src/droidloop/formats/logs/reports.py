"""Gathers the lines about each crash and ANR. Several processes write them, seconds apart."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator

from msgspec import Struct

from droidloop.formats.logs.crash import CrashKind
from droidloop.formats.logs.entry import SECOND, Entry, Writer

_TAGS = frozenset({"AndroidRuntime", "libc", "DEBUG", "ActivityManager", "am_anr", "am_crash", "am_proc_died"})
_FATAL = ("FATAL EXCEPTION: ", "*** FATAL EXCEPTION IN SYSTEM PROCESS: ", "!@*** FATAL EXCEPTION IN SYSTEM PROCESS: ")
# A stack overflow has over a thousand frames, and its causes come after them.
_MAX_LINES = 4000
# How many later reports may begin before an earlier one gets its last line.
_OPEN_REPORTS = 16


class Report(Struct, kw_only=True):
    kind: CrashKind
    first: Entry
    last: Entry
    pid: int = 0
    process: str = ""
    thread: str = ""
    lines: list[str] = []
    """The stack, the tombstone or the ANR's text."""
    signal: str = ""
    """The dying process's own line, which precedes its tombstone."""
    event: str = ""
    """What the activity manager's event says after the process's flags."""
    ended: bool = False
    """The system has dealt with it, so nothing more will be written."""
    handled: bool = False
    """The app caught the exception, and only logged or reported it."""
    version_code: int | None = None

    @property
    def keys(self) -> list[str]:
        """Names that identify the report when a later read starts in its middle, where some lines lack the pid."""
        return [f"{self.kind} {name}" for name in (self.pid or self.process, self.process)]

    def add(self, entry: Entry) -> None:
        self.last = entry
        if len(self.lines) < _MAX_LINES:
            self.lines.append(entry.message)


def is_written(report: Report, now: int) -> bool:
    """Whether the report is complete, or has stopped growing. `now` is the device's time, in nanoseconds."""
    if report.ended or report.kind == "anr":
        return True
    # An app's crash reporter can hold up the system's event for seconds.
    return now - report.last.nanoseconds > (0.2 if report.lines else 5) * SECOND


def is_report_heading(entry: Entry) -> bool:
    """Whether the line begins a crash's or an ANR's own text."""
    headings = {
        "AndroidRuntime": _FATAL,
        "libc": ("Fatal signal ",),
        "DEBUG": ("*** *** ", "pid: "),
        "ActivityManager": ("ANR in ",),
    }
    return entry.message.startswith(headings.get(entry.tag, ()))


def find_reports(batches: Iterable[list[Entry]]) -> Iterator[Report]:
    finder = ReportFinder()
    for entries in batches:
        yield from finder.add(entries)
    yield from finder.reports


class ReportFinder:
    def __init__(self) -> None:
        self.reports: deque[Report] = deque()
        """The latest ones, which may gain more lines."""
        self._writing: dict[Writer, Report] = {}

    def add(self, entries: Iterable[Entry]) -> list[Report]:
        """Returns the reports that have dropped out of `reports`."""
        closed = []
        for entry in entries:
            if entry.tag in _TAGS:
                self._add(entry)
                if len(self.reports) > _OPEN_REPORTS:
                    closed.append(self.reports.popleft())
                    self._writing = {writer: each for writer, each in self._writing.items() if each is not closed[-1]}
        return closed

    def _add(self, entry: Entry) -> None:
        match entry.tag:
            case "AndroidRuntime" if entry.level in ("E", "F"):
                self._add_java(entry)
            case "libc" if entry.message.startswith("Fatal signal "):
                self._add_signal(entry)
            case "DEBUG":
                self._add_tombstone(entry)
            case "ActivityManager" if entry.level == "E":
                self._add_anr(entry)
            case "am_anr" | "am_crash" | "am_proc_died":
                self._add_event(entry)

    def _add_java(self, entry: Entry) -> None:
        message = entry.message
        if message.startswith(_FATAL):
            report = self._writing[entry.writer] = self._begin("java", entry, entry.pid)
            report.thread = message.partition(": ")[2].strip().removesuffix(" (Ask Gemini)")
            report.process = entry.process if message.startswith(_FATAL[0]) else "system_server"
        elif not (open_report := self._writing.get(entry.writer)):
            return
        elif not open_report.lines and message.startswith(("Process: ", "PID: ")):
            named = re.match(r"Process: ([^\s,]+)(?:, PID: (\d{1,9}))?", message)
            if named:
                open_report.process, open_report.pid = named[1], open_report.pid or int(named[2] or 0)
        elif message.startswith("Error reporting crash"):
            del self._writing[entry.writer]
        elif message.strip() or open_report.lines:
            open_report.add(entry)

    def _add_signal(self, entry: Entry) -> None:
        report = self._begin("native", entry, entry.pid)
        report.signal, report.process = entry.message, entry.process

    def _add_tombstone(self, entry: Entry) -> None:
        if victim := re.match(r"pid: (\d{1,9}), tid: \d+, name: (.{0,80}?) +>>> (.{0,500}?) <<<", entry.message):
            pid = int(victim[1])
            report = self._awaiting_text("native", pid) or self._begin("native", entry, pid)
            report.thread, report.process = victim[2], victim[3]
            self._writing[entry.writer] = report
        elif entry.message.startswith("*** *** "):
            self._writing.pop(entry.writer, None)
        elif open_report := self._writing.get(entry.writer):
            open_report.add(entry)

    def _add_anr(self, entry: Entry) -> None:
        message = entry.message
        if message.startswith("ANR in "):
            process = message.split(" ")[2]
            announced = self._awaiting_text("anr", process=process)
            report = self._writing[entry.writer] = announced or self._begin("anr", entry, 0)
            report.process = process
            report.add(entry)
        elif open_report := self._writing.get(entry.writer):
            open_report.add(entry)
            if pid := re.fullmatch(r"PID: (\d{1,9})\s*", message):
                open_report.pid = int(pid[1])
            elif message.startswith("Reason: "):
                del self._writing[entry.writer]

    def _add_event(self, entry: Entry) -> None:
        fields = re.match(r"\[(\d{1,9}),(\d{1,9}),([^,\]]*)(?:,-?\d+,(.*))?", entry.message)
        if not fields:
            return
        process, details = fields[3], (fields[4] or "").rstrip().removesuffix("]")
        pid = int(fields[1 if entry.tag == "am_crash" else 2])
        if entry.tag == "am_proc_died":
            for report in self.reports:
                if report.pid == pid:
                    report.ended, report.process = True, report.process or process
            return
        if entry.tag == "am_anr":
            report = self._begin("anr", entry, pid)
        elif details.startswith("Native crash,"):
            # This event holds the pid of system_server, not of the process that crashed.
            known = (each for each in reversed(self.reports) if each.kind == "native" and not each.event)
            own = next((each for each in known if each.process in (process, "")), None)
            report = own or self._begin("native", entry, 0)
        else:
            known = (each for each in reversed(self.reports) if each.kind == "java" and each.pid == pid)
            report = next(known, None) or self._begin("java", entry, pid)
        report.process, report.event, report.ended = process, details, True

    def _awaiting_text(self, kind: CrashKind, pid: int | None = None, process: str | None = None) -> Report | None:
        silent = (report for report in reversed(self.reports) if report.kind == kind and not report.lines)
        return next((report for report in silent if report.pid == pid or report.process == process), None)

    def _begin(self, kind: CrashKind, entry: Entry, pid: int) -> Report:
        self.reports.append(Report(kind=kind, first=entry, last=entry, pid=pid))
        return self.reports[-1]
