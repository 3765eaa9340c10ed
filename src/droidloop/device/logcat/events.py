"""What the log has gained since this client last asked, as events. Each is told once."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable
from itertools import chain
from typing import TYPE_CHECKING

from msgspec import Struct

from droidloop.device.device import Device
from droidloop.device.logcat.reader import AppIdentity, LogDump, Position, identify, read_clock
from droidloop.formats.logs.app import is_process_of, own_app_id
from droidloop.formats.logs.entry import SECOND, Entry
from droidloop.formats.logs.events import Event

if TYPE_CHECKING:
    from droidloop.formats.logs.reports import Report

# After a longer pause, what happened meanwhile is history, which get_app_errors has.
_IDLE_SECONDS = 600
# How long a reply waits for the rest of a crash report. Writing a tombstone can take seconds.
_REPORT_SECONDS = 3
_POLL_SECONDS = 0.05
_DUMP_TIME = 15 * SECOND
_HTTP_STARTS = ("--> ", "<-- ", "REQUEST", "RESPONSE")


class Cursor(Struct):
    """It holds no text of the log, since the CLI keeps it on disk."""

    boot_id: str
    utc_offset: int
    position: Position
    read_from: int
    """Before `position` while a call awaits its response, so that the request is read again."""
    host_time: float
    apps: dict[str, AppIdentity] = {}
    told: dict[str, int] = {}
    """When each process's latest told crash or ANR began. Its other lines may yet arrive."""


def mark(device: Device) -> None:
    """Make sure that this client has a cursor. A new one starts where the call did."""
    if not _stored_cursor(device):
        with device.lock("events"):
            device.client_state.write("log_cursor", _stored_cursor(device) or _new_cursor(device))


def collect(device: Device, packages: Collection[str]) -> list[Event]:
    """The crashes, ANRs, error lines and HTTP calls of these apps that this client has not been told."""
    with device.lock("events"):
        cursor = _stored_cursor(device) or _new_cursor(device)
        patience = device.deadline.within(min(_REPORT_SECONDS, device.deadline.remaining / 2))
        while True:
            dump = LogDump(device, cursor.utc_offset, cursor.read_from)
            # What was logged before the clock was set back lies in the future.
            entries = [entry for batch in dump for entry in batch if entry.nanoseconds < dump.now + _DUMP_TIME]
            if dump.now < cursor.position.settled:
                # The device's clock was set back, and the cursor lies in its future.
                cursor = _new_cursor(device)
                continue
            call_start = dump.now - _elapsed(device)
            by_app = _entries_by_app(device, cursor, entries, packages)
            events: list[Event] = []
            waiting_since = dump.now
            if not any(map(_may_be_news, chain.from_iterable(by_app.values()))):
                break
            from droidloop.formats.logs.collector import EventCollector

            collector = EventCollector(device.settings, device.typed_passwords, cursor.position.is_new, cursor.told)
            for package, own in by_app.items():
                collector.add(package, own)
            if collector.is_complete(dump.now) or not patience.remaining:
                events, waiting_since = collector.events(call_start), collector.waiting_since(dump.now)
                cursor.told = collector.told_after(dump.now)
                break
            device.deadline.sleep(_POLL_SECONDS)
        cursor.position = cursor.position.after(list(chain.from_iterable(by_app.values())), dump.now)
        cursor.read_from = min(cursor.position.settled, waiting_since - 1)
        cursor.host_time = time.time()
        device.client_state.write("log_cursor", cursor)
        return events


def mark_told(device: Device, reports: Iterable[Report]) -> None:
    """Keep crashes that this client has just read in another way from coming again as events."""
    with device.lock("events"):
        if cursor := _stored_cursor(device):
            recent = (report for report in reports if report.first.nanoseconds > cursor.read_from)
            cursor.told |= {key: report.first.nanoseconds for report in recent for key in report.keys}
            device.client_state.write("log_cursor", cursor)


def _stored_cursor(device: Device) -> Cursor | None:
    cursor = device.client_state.read("log_cursor", Cursor)
    if cursor is None or cursor.boot_id != device.connection.boot_id:
        return None
    call_start = time.time() - _elapsed(device) / SECOND
    return cursor if call_start - cursor.host_time < _IDLE_SECONDS else None


def _new_cursor(device: Device) -> Cursor:
    elapsed = _elapsed(device)
    clock = read_clock(device)
    start = clock.nanoseconds - elapsed
    return Cursor(device.connection.boot_id, clock.utc_offset, Position(start), start, time.time())


def _elapsed(device: Device) -> int:
    return int((device.deadline.seconds - device.deadline.remaining) * SECOND)


def _entries_by_app(
    device: Device, cursor: Cursor, entries: list[Entry], packages: Collection[str]
) -> dict[str, list[Entry]]:
    """A reinstall can change a uid, but then the app's next process starts under the new one, and that is logged."""
    for start in (entry for entry in entries if entry.tag == "am_proc_start" and cursor.position.is_new(entry)):
        _, _, uid, process, *_ = [*start.message.split(","), "", "", ""]
        app_id = own_app_id(int(uid)) if uid.isdecimal() else None
        cursor.apps = {
            package: known
            for package, known in cursor.apps.items()
            if is_process_of(process, package) == (app_id is not None and app_id == known.app_id)
        }
    by_app = {}
    for package in packages if entries else ():
        if known := cursor.apps.get(package) or identify(device, package):
            # A pid is soon another process's, so it is remembered only where no uid will do.
            cursor.apps[package] = known = known if known.app_id is None else AppIdentity(known.app_id, [])
            by_app[package] = known.filter(package).select(entries)
    return by_app


def _may_be_news(entry: Entry) -> bool:
    """Most actions log nothing of note, and need not load the parsers."""
    return (
        entry.level in ("E", "F")
        or entry.tag in ("am_anr", "am_crash", "flutter")
        or entry.message.startswith(_HTTP_STARTS)
    )
