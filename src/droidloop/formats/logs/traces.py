"""Crashes in text that is not a log: from Crashlytics, Play Console, dropbox, a tombstone or an issue."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator

from droidloop.formats.anr import thread_heading, version_code_in
from droidloop.formats.logs.crash import CrashKind
from droidloop.formats.logs.entry import Entry
from droidloop.formats.logs.reports import Report, is_report_heading
from droidloop.formats.logs.stack import find_frame

_MAX_REPORTS = 1000
_MAX_MESSAGE_LINES = 50
_NAME = r"[\w$]++(?:\.[\w$]++)*+"
_INTRODUCED = re.compile(
    rf'(?<![\w.])(?P<words>(?:Fatal|Non-fatal) Exception:|Exception in thread "(?P<thread>[^"]{{0,200}})"|Caused by:?'
    rf"|Suppressed:|^Exception(?= [\w$]++\.)) (?P<thrown>{_NAME}(?::.*|$))"
)
# Anywhere in a line, after whatever a CI system or a logger put before it.
_EXCEPTION = re.compile(rf"(?<!\S)(?=[\w$.]{{0,300}}?(?:Exception|Error)[\w$]{{0,50}}+(?::|$)){_NAME}(?::.*|$)")
# A minified class, or a class with any other name.
_CLASS = re.compile(r"[\w$]++(?:\.[\w$]++)++(?P<message>:.*)?")
_DROPBOX_ENTRY = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\S*+ (\w++) \((?:compressed )?text, ")
_PROCESS = re.compile(r"(?:(?<!\S)Process|^# Application|^Cmd line): ([\w.:]++)(?:, PID: (\d{1,9})|$)")
_VICTIM = re.compile(r"pid: (\d{1,9}), tid: \d++(?:, name: (.{0,80}?))? ++>>> (.{0,500}?) <<<")
_NATIVE_FRAME = re.compile(r"#\d{1,4} ++pc ")
_NATIVE_SIGNAL = re.compile(r"Crashed: .{0,200}?\b(SIG[A-Z]++) *+(.*)")


class TraceFinder:
    """Give it the lines in order. Each trace becomes a report whose lines are as logcat would have had them."""

    def __init__(self) -> None:
        self.reports: deque[Report] = deque(maxlen=_MAX_REPORTS)
        self._open: Report | None = None
        self._in_bug_report = False
        self._has_seen_crash_heading = False
        self._start_section()

    def add_log(self, entries: Iterable[Entry]) -> None:
        """Take a log's unknown lines, and the rest of a crash whose heading was cut off at the log's start."""
        for entry in entries:
            if not entry.level:
                self.add(entry)
            elif entry.tag == "AndroidRuntime" and entry.level == "E":
                self._has_seen_crash_heading |= is_report_heading(entry)
                if not self._has_seen_crash_heading:
                    self.add(entry)

    def add(self, entry: Entry) -> None:
        # Without what Markdown and mail put around a line.
        line = entry.message.strip().lstrip("> ").strip("`")
        line = line if line.startswith("*** ") else line.strip("*")
        if not line or (self._open and self._continues(self._open, entry, line)):
            return
        self._open = None
        if not self._note_heading(entry, line) and self._is_about_a_crash:
            self._look_for_start(entry, line)
        self._is_at_start = False

    def _start_section(self, timestamp: str = "", dropbox_tag: str = "") -> None:
        self._timestamp, self._dropbox_tag = timestamp, dropbox_tag
        self._process = self._thread = self._reason = ""
        self._pid = self._message_lines = 0
        self._version_code: int | None = None
        self._heading: list[str] = []
        """An exception's name and message, until a frame shows that a trace follows."""
        self._heading_is_certain = self._is_handled = self._has_report = self._in_thread_dump = False
        self._is_at_start = True
        self._open = None

    @property
    def _is_about_a_crash(self) -> bool:
        """Dropbox and a bug report also hold traces of mere warnings. A bug report's ANRs are in its log."""
        if self._dropbox_tag:
            return self._dropbox_tag.endswith(("_crash",) if self._in_bug_report else ("_crash", "_anr"))
        return not self._in_bug_report

    def _note_heading(self, entry: Entry, line: str) -> bool:
        if line.startswith(("== dumpstate: ", "------ ", "DUMP OF SERVICE ", "# Crashlytics")):
            self._in_bug_report |= line.startswith("== dumpstate: ")
            self._start_section()
        elif dropbox := _DROPBOX_ENTRY.match(line):
            self._start_section(dropbox[1], dropbox[2])
        elif line.startswith("*** *** ") or _VICTIM.match(line):
            self._continues(self._begin("native", entry), entry, line)
        elif not self._is_about_a_crash:
            return False
        elif "FATAL EXCEPTION: " in line:
            self._start_section()
            self._thread = re.sub(r" \(Ask Gemini\)$", "", line.partition("FATAL EXCEPTION: ")[2])
        elif process := _PROCESS.search(line):
            if line.startswith("Cmd line: ") and self._process not in ("", process[1]) and not self._has_report:
                # The system dumps other processes after the frozen one, which gave no stack.
                self._begin("anr", entry).event, self._open = self._reason, None
            self._process, self._pid = self._process or process[1], int(process[2] or self._pid)
        elif version := version_code_in(line):
            self._version_code = version
        elif pid := re.fullmatch(r"PID: (\d{1,9})", line):
            self._pid = int(pid[1])
        elif line.startswith("Subject: "):
            self._reason = line.removeprefix("Subject: ")
        else:
            return False
        return True

    def _look_for_start(self, entry: Entry, line: str) -> None:
        if thread := thread_heading(line):
            self._heading, self._in_thread_dump = [], True
            if thread.id == 1 and not self._has_report:
                self._begin("anr", entry).event = self._reason
        elif signal := _NATIVE_SIGNAL.match(line):
            self._begin("native", entry).lines.append(f"signal 0 ({signal[1]}), {signal[2]}")
        elif _NATIVE_FRAME.match(line):
            if not (self._has_report or self._in_thread_dump):
                self._continues(self._begin("native", entry), entry, line)
        elif find_frame(line) or (self._heading and line.startswith("Caused by")):
            if self._heading or self._is_at_start:
                heading, is_handled = self._heading or ["unknown"], self._is_handled
                report = self._begin("java", entry)
                report.lines += heading
                report.handled = is_handled or entry.tag not in ("", "AndroidRuntime")
                self._continues(report, entry, line)
        else:
            self._note_exception(line)

    def _note_exception(self, line: str) -> None:
        if introduced := _INTRODUCED.search(line):
            self._heading, self._heading_is_certain = [introduced["thrown"]], True
            self._thread = introduced["thread"] or self._thread
            self._is_handled = introduced["words"].startswith("Non-fatal")
        elif not self._heading_is_certain and (thrown := self._thrown(line)):
            self._heading = [thrown]
        elif 0 < len(self._heading) < _MAX_MESSAGE_LINES:
            # Crashlytics' web page has the message on a line of its own.
            self._heading[0] += "" if ":" in self._heading[0] else ":"
            self._heading.append(line)
        else:
            self._heading, self._heading_is_certain = [], False

    def _thrown(self, line: str) -> str | None:
        named = _CLASS.fullmatch(line)
        # After the crash come the other threads, and a thread's name can look like a class's.
        if named and (named["message"] or not self._has_report):
            return line
        found = _EXCEPTION.search(line) if "Exception" in line or "Error" in line else None
        return found[0] if found else None

    def _begin(self, kind: CrashKind, entry: Entry) -> Report:
        first = Entry(entry.timestamp or self._timestamp, self._pid, 0, "", "", entry.message)
        process = self._process or entry.process
        self._open = Report(kind=kind, first=first, last=first, pid=self._pid, process=process, thread=self._thread)
        self._open.version_code = self._version_code
        self.reports.append(self._open)
        self._heading, self._heading_is_certain, self._is_handled, self._has_report = [], False, False, True
        self._thread, self._pid, self._message_lines = "", 0, 0
        return self._open

    def _continues(self, report: Report, entry: Entry, line: str) -> bool:
        kept = self._native_line(report, line) if report.kind == "native" else self._java_line(entry, line)
        if kept:
            report.add(Entry("", 0, 0, "", "", kept))
        return kept is not None

    def _native_line(self, report: Report, line: str) -> str | None:
        """What to keep of a line, or None if the trace has ended."""
        has_frames = bool(report.lines and _NATIVE_FRAME.match(report.lines[-1]))
        if _NATIVE_FRAME.match(line):
            return line
        if has_frames or _DROPBOX_ENTRY.match(line) or (line.startswith("*** *** ") and report.lines):
            return None
        if thread_heading(line):
            # xCrash begins an ANR's thread dump like a tombstone.
            self.reports.pop()
            self._has_report, self._process = False, report.process
            return None
        if victim := re.match(r"pid: \d++ ++>>> (.{0,500}?) <<<", line):
            report.process = victim[1]
        elif victim := _VICTIM.match(line):
            report.pid, report.thread, report.process = int(victim[1]), victim[2] or "", victim[3]
        return line

    def _java_line(self, entry: Entry, line: str) -> str | None:
        indent = entry.message[: len(entry.message) - len(entry.message.lstrip())]
        if found := find_frame(line):
            self._message_lines = 0
            return f"{indent}at {found.frame}"
        nested = _INTRODUCED.search(line)
        if nested and nested["words"].startswith(("Caused by", "Suppressed")):
            self._message_lines = _MAX_MESSAGE_LINES
            return f"{indent}{nested['words'].rstrip(':')}: {nested['thrown']}"
        if re.search(r"(?:\.\.\.|…) \d++ more$", line):
            self._message_lines = 0
            return ""
        # A frame of another shape, a thread dump's notes on locks and native code, or its heading repeated.
        is_note = line.startswith(("- ", "| ", "native: ", "kernel: ", '"main" prio=')) and self._message_lines <= 0
        if is_note or line.startswith("at ") or _NATIVE_FRAME.match(line):
            return ""
        self._message_lines -= 1
        return line if self._message_lines >= 0 and not nested else None


def without_duplicates(logged: Iterable[Report], traces: TraceFinder) -> Iterator[Report]:
    """A bug report has one crash in its log, in dropbox and as a tombstone. `traces` fills as `logged` is read."""
    seen: set[tuple[str, int]] = set()
    without_text: deque[Report] = deque(maxlen=_MAX_REPORTS)
    for report in logged:
        if report.lines or report.kind != "native":
            seen.add((report.kind, report.pid))
            yield report
        else:
            without_text.append(report)
    for report in (*traces.reports, *without_text):
        if not report.pid or (report.kind, report.pid) not in seen:
            seen.add((report.kind, report.pid))
            yield report
