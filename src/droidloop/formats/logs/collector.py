"""Turns the new lines of a live log into events."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from droidloop.core.secrets import Secrets
from droidloop.core.settings import Settings
from droidloop.formats.logs.crashes import merge_repeats, read_crash
from droidloop.formats.logs.entry import SECOND, Entry
from droidloop.formats.logs.events import Event
from droidloop.formats.logs.groups import ErrorGroups, is_stack_line
from droidloop.formats.logs.http.captured import RecordReader
from droidloop.formats.logs.http.exchange import Exchange
from droidloop.formats.logs.http.log import HttpLog
from droidloop.formats.logs.redact import Redactor
from droidloop.formats.logs.reports import Report, find_reports, is_report_heading, is_written

# A call that takes longer is still reported, but without its request.
_LONGEST_CALL = 120 * SECOND
_REMEMBER_TOLD = 900 * SECOND
_MAX_CRASHES = 10
_MAX_CALLS = 50
_MAX_ERRORS = 200


class EventCollector:
    def __init__(
        self,
        settings: Settings,
        passwords: Secrets,
        is_new: Callable[[Entry], bool],
        told: Mapping[str, int],
        read_records: RecordReader,
    ) -> None:
        """`told` has the start of the latest told report of each key."""
        self._settings = settings
        self._redactor = Redactor(passwords, settings.known_secrets)
        self._is_new = is_new
        self._told = told
        self._read_records = read_records
        self._reports: dict[str, list[Report]] = {}
        self._exchanges: dict[str, list[Exchange]] = {}
        self._errors: dict[str, list[list[Entry]]] = {}

    def add(self, package: str, entries: list[Entry]) -> None:
        """Take an app's lines, which may begin before the new ones do."""
        self._reports[package] = list(filter(self._is_untold, find_reports([entries])))
        http = HttpLog(
            self._settings.http_log_format,
            self._settings.http_log_tags,
            _MAX_CALLS,
            self._is_open_or_new,
            self._read_records,
        )
        http.add(entries)
        self._exchanges[package] = http.exchanges
        errors = ErrorGroups("E", ("DEBUG", "ActivityManager"), _MAX_ERRORS)
        errors.add(entries)
        self._errors[package] = [group for group in errors.groups if self._is_new_error(group[0])]

    def is_complete(self, now: int) -> bool:
        return all(is_written(report, now) for reports in self._reports.values() for report in reports)

    def waiting_since(self, now: int) -> int:
        """When the oldest call that has no outcome yet began."""
        open_requests = (each.request for calls in self._exchanges.values() for each in calls if not each.outcome)
        starts = (request.first.nanoseconds for request in open_requests if request)
        return min((start for start in starts if now - start < _LONGEST_CALL), default=now)

    def told_after(self, now: int) -> dict[str, int]:
        earlier = {key: start for key, start in self._told.items() if now - start < _REMEMBER_TOLD}
        reports = (report for reports in self._reports.values() for report in reports)
        return earlier | {key: report.first.nanoseconds for report in reports for key in report.keys}

    def events(self, call_start: int) -> list[Event]:
        events = []
        for package in self._reports:
            for entry, event in (*self._crashes(package), *self._calls(package), *self._error_lines(package)):
                if entry.nanoseconds < call_start:
                    event.seconds_before = round((call_start - entry.nanoseconds) / SECOND, 3)
                events.append(event)
        return events

    def _is_untold(self, report: Report) -> bool:
        told = self._told.get(report.keys[0])
        if told is None:
            return self._is_new(report.first)
        # A process crashes once, but can stop responding again. Each time begins with the system's event.
        return report.first.tag == "am_anr" and report.first.nanoseconds > told

    def _is_open_or_new(self, exchange: Exchange) -> bool:
        return exchange.outcome is None or self._is_new(exchange.outcome)

    def _is_new_error(self, first: Entry) -> bool:
        return self._is_new(first) and not is_report_heading(first) and not is_stack_line(first.message)

    def _crashes(self, package: str) -> Iterator[tuple[Entry, Event]]:
        for report, count in merge_repeats(self._reports[package], _MAX_CRASHES):
            report.process = report.process or package
            crash = read_crash(report, count, self._redactor)
            cause = crash.root_cause
            message = f"{crash.headline}: {cause.exception}"
            if crash.handled:
                yield report.first, Event("error", f"{crash.headline}: {cause.message}", package, count=count)
            else:
                kind: Literal["anr", "crash"] = "anr" if crash.kind == "anr" else "crash"
                yield report.first, Event(kind, message, package, crash, count=count)

    def _calls(self, package: str) -> Iterator[tuple[Entry, Event]]:
        """A call is reported as soon as its status or failure is known."""
        for exchange in self._exchanges[package]:
            if exchange.outcome:
                call = exchange.to_call(self._redactor)
                yield exchange.outcome, Event("http", call.summary(), package, call=call)

    def _error_lines(self, package: str) -> Iterator[tuple[Entry, Event]]:
        merged: dict[str, tuple[Entry, Event]] = {}
        for first, *rest in self._redactor.groups(self._errors[package]):
            # The line after a message is its exception, where there is one.
            further = [entry.message for entry in rest[:1] if entry.message and not is_stack_line(entry.message)]
            message = ": ".join((first.tag, first.message, *further))
            count = merged[message][1].count + 1 if message in merged else 1
            merged[message] = first, Event("error", message, package, count=count)
        yield from merged.values()
