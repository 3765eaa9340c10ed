"""Calls that our own interceptor recorded. The log holds only a line with each one's id."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

import msgspec
from msgspec import Struct

from droidloop.formats.logs.entry import Entry
from droidloop.formats.logs.http.exchange import Exchange, Exchanges, Part

TAG = "droidloop.http"
_LINE = re.compile(r"([A-Za-z][\w.]{0,254}) ([0-9a-f]{32})")
# How far the app's own logger may be from our record of the same call.
_SAME_CALL_NANOSECONDS = 250 * 10**6

RecordReader = Callable[[str, list[str]], bytes]
"""Gives the records with these ids from that package, one a line."""


class _Message(Struct):
    headers: list[str]
    content_type: str
    body: str = ""
    size: int | None = None
    note: str = ""


class CallRecord(Struct):
    id: str
    method: str
    url: str
    mocked: bool
    took_ms: int
    request: _Message
    response: _Message | None = None
    status: int | None = None
    reason: str = ""
    error: str | None = None


def load_records(entries: Iterable[Entry], read: RecordReader) -> dict[str, CallRecord]:
    """The records that these log lines name, by the lines' text. One that was wiped or is damaged is left out."""
    wanted: dict[str, list[str]] = {}
    for entry in entries:
        if entry.tag == TAG and (line := _LINE.fullmatch(entry.message)):
            wanted.setdefault(line[1], []).append(line[2])
    records = {}
    for package, names in wanted.items():
        for text in read(package, names).split(b"\n"):
            try:
                record = msgspec.json.decode(text.decode(errors="replace"), type=CallRecord)
            except msgspec.DecodeError:
                continue
            records[f"{package} {record.id}"] = record
    return records


def add_exchange(entry: Entry, record: CallRecord, exchanges: Exchanges) -> Exchange:
    exchange = exchanges.begin("interceptor", record.method, record.url)
    exchange.request = _part(entry, record.request)
    exchange.response = _part(entry, record.response) if record.response else None
    exchange.status, exchange.status_text, exchange.error = record.status, record.reason, record.error
    exchange.from_url, exchange.took_ms, exchange.mocked = record.url, record.took_ms, record.mocked
    exchange.outcome = entry
    return exchange


def without_doubles(exchanges: list[Exchange]) -> list[Exchange]:
    """Leave out what the app's own logger wrote about a call that we recorded too."""
    recorded: dict[tuple[int, str], list[Exchange]] = {}
    for each in exchanges:
        if each.source == "interceptor" and each.outcome:
            recorded.setdefault((each.outcome.pid, each.method), []).append(each)

    def is_double(logged: Exchange) -> bool:
        if logged.source == "interceptor" or not logged.request:
            return False
        first = logged.request.first
        return any(_is_same_call(logged, first, each) for each in recorded.get((first.pid, logged.method), ()))

    return [each for each in exchanges if not is_double(each)] if recorded else exchanges


def _is_same_call(logged: Exchange, first: Entry, recorded: Exchange) -> bool:
    assert recorded.outcome
    end = recorded.outcome.nanoseconds
    start = end - (recorded.took_ms or 0) * 10**6
    logged_end = logged.outcome.nanoseconds if logged.outcome else end
    # An interceptor in between may change the URL, but OkHttp keeps a call on one thread. Ktor logs on any thread.
    if first.tid == recorded.outcome.tid:
        return first.nanoseconds <= end and logged_end >= start
    overlaps = first.nanoseconds <= end + _SAME_CALL_NANOSECONDS and logged_end >= start
    return overlaps and recorded.url.endswith(logged.url)


def _part(entry: Entry, message: _Message) -> Part:
    part = Part(entry)
    for line in message.headers:
        part.add_header(line)
    if message.body:
        part.add_body(message.body)
    part.content_type, part.size, part.note = message.content_type or None, message.size, message.note or None
    part.ended = True
    return part
