"""A log that is read with no device: a saved file, or pasted text."""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import chain

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import without_surrogates
from droidloop.core.textfile import chunks_of
from droidloop.formats.logs.app import AppFilter, is_process_of, pids_named
from droidloop.formats.logs.entry import Entry
from droidloop.formats.logs.reports import Report, find_reports
from droidloop.formats.logs.saved import TOMBSTONES, saved_chunks
from droidloop.formats.logs.studio_export import export_entries, is_export
from droidloop.formats.logs.text import TextLog
from droidloop.formats.logs.traces import TraceFinder, without_duplicates
from droidloop.runtime.operation import Context


class SavedLog:
    def __init__(self, ctx: Context, app: str | None, file: str | None, text: str | None = None) -> None:
        self._ctx = ctx
        self._app = app
        self._path = ctx.workspace.readable(file) if file else None
        self._text = without_surrogates(text or "").removeprefix("\ufeff")
        self._name = self._path.name if self._path else "The text"
        self._log = TextLog()

    def batches(self, traces: TraceFinder | None = None) -> Iterator[list[Entry]]:
        """The app's lines. `traces` is shown those of every app, and takes what is no log line."""
        app = self._app
        only = app and AppFilter(app, pids=(pid for chunk in self._chunks() for pid in pids_named(chunk, app)))
        for entries in self._entries(with_tombstones=traces is not None):
            if traces:
                traces.add_log(entries)
            # With neither a pid nor a package on its lines, a log cannot be narrowed.
            yield only.select(entries) if only and self._log.tells_apps_apart else entries
        if self._log.has_unknown_format and not (traces and traces.reports):
            raise AndroidError(
                Code.INVALID_INPUT,
                f"{self._name} has no {'stack trace, and no ' if traces else ''}logcat line in the threadtime, time, "
                "brief, tag, long or Android Studio format.",
                "Save the log with `adb logcat -d`, or copy it from Android Studio. "
                "get_app_errors reads a crash's trace, and pull_anr_traces a thread dump.",
            )

    def reports(self, batches: Iterator[list[Entry]], traces: TraceFinder) -> Iterator[Report]:
        """The app's crashes, from `batches(traces)`."""
        found = False
        for report in without_duplicates(find_reports(batches), traces):
            found = True
            if self._is_of_the_app(report):
                yield report
        if self._text and not found:
            # Whoever pastes the log lines of one exception asks about that exception, fatal or not.
            logged = TraceFinder()
            for entry in chain.from_iterable(self._entries()):
                logged.add(entry)
            yield from filter(self._is_of_the_app, logged.reports)

    def _is_of_the_app(self, report: Report) -> bool:
        # Android Studio shortens a long name with "...".
        is_named = report.process and "..." not in report.process
        return not (self._app and is_named) or is_process_of(report.process, self._app or "")

    def _entries(self, *, with_tombstones: bool = False) -> Iterator[list[Entry]]:
        self._log = TextLog()
        chunks = self._chunks(TOMBSTONES if with_tombstones else None)
        first = next(chunks, "")
        chunks = chain([first], chunks)
        return export_entries(chunks, self._name) if is_export(first) else map(self._log.parse, chunks)

    def _chunks(self, members: str | None = None) -> Iterator[str]:
        for chunk in saved_chunks(self._path, members) if self._path else chunks_of(io.StringIO(self._text, None)):
            self._ctx.deadline.check()
            yield chunk
