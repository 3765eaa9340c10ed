"""The HTTP calls that an app logged."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Annotated

from msgspec import Meta

from droidloop.core.result import Reply, Result, counted, quoted
from droidloop.device.debugger.mock_rules import read_records
from droidloop.formats.logs.call import Call, HttpMessage
from droidloop.formats.logs.entry import Entry
from droidloop.formats.logs.http.exchange import Exchange
from droidloop.formats.logs.http.log import HttpLog
from droidloop.operations.log.sources.base import LogOperation, Tag
from droidloop.operations.log.sources.device import DeviceLog
from droidloop.runtime.operation import Context
from droidloop.runtime.redaction import redactor

# Up to this many calls, a reply has room for their headers and more of their bodies.
_FEW_CALLS = 3


class NetworkCalls(Result, kw_only=True):
    serial: str | None = None
    count: int
    truncated: bool
    calls: list[Call]

    def describe(self, reply: Reply) -> None:
        if not self.calls:
            reply.line("no matching calls; only those that the app logs through OkHttp, Ktor or Dio show")
            return
        few = self.count <= _FEW_CALLS
        notes = ["older ones left out"] if self.truncated else []
        if not few:
            notes.append(f"for headers, pass max_calls {_FEW_CALLS}")
        reply.line("; ".join((counted(self.count, "call"), *notes)))
        lines = (line for call in self.calls for line in _call_lines(call, few))
        reply.lines(lines, more="narrow it with url_contains, status_filter or max_calls", keep="last")


def _call_lines(call: Call, in_full: bool) -> Iterator[str]:
    first = call.request.timestamp or (call.response and call.response.timestamp) or ""
    yield f"{first.rpartition(' ')[2]} {call.summary()}".lstrip()
    if call.pairing_uncertain:
        yield "  (the response may be that of another call to this URL)"
    yield from _message_lines(">", call.request, in_full)
    if call.response:
        yield from _message_lines("<", call.response, in_full)


def _message_lines(direction: str, message: HttpMessage, in_full: bool) -> Iterator[str]:
    if in_full:
        yield from (f"  {direction} {quoted(f'{name}: {value}', 200)}" for name, value in message.headers.items())
    note = [f"(body: {message.body_note})"] if message.body_note else []
    body = [quoted(message.body, 1800 if in_full else 160)] if message.body else []
    if body or note:
        yield " ".join((f"  {direction}", *body, *note))


class GetNetworkCalls(LogOperation[NetworkCalls], kw_only=True):
    """HTTP calls that OkHttp, Ktor or Dio logged: status, time, headers and bodies, with credentials redacted.

    Without `package`, those of every app. Filters apply before `max_calls`, and those on method and URL ignore case.
    `logcat_lines` keeps only the calls within that many of the newest HTTP lines. `tag` replaces
    ANDROID_MCP_HTTP_LOG_TAGS.
    """

    max_calls: Annotated[int, Meta(ge=1, le=500)] = 50
    status_filter: Annotated[int, Meta(ge=100, le=599)] | None = None
    method_filter: Annotated[str, Meta(min_length=1, max_length=20)] | None = None
    url_contains: Annotated[str, Meta(min_length=1, max_length=2048)] | None = None
    tag: Tag | None = None
    logcat_lines: Annotated[int, Meta(ge=1, lt=2**31)] | None = None

    def run(self, ctx: Context) -> NetworkCalls:

        tags = (self.tag,) if self.tag else ctx.settings.http_log_tags
        records = None if self.file else partial(read_records, ctx.device)
        http = HttpLog(ctx.settings.http_log_format, tags, self.max_calls + 1, self._matches, records)
        for entries in self._batches(ctx):
            http.add(entries)
        first_line = http.lines - self.logcat_lines if self.logcat_lines else -1
        found = [exchange for exchange in http.exchanges if exchange.last_line > first_line]
        hiding = redactor(ctx, on_device=not self.file)
        calls = [exchange.to_call(hiding) for exchange in found[-self.max_calls :]]
        serial = None if self.file else ctx.serial
        return NetworkCalls(serial=serial, count=len(calls), truncated=len(found) > len(calls), calls=calls)

    def _batches(self, ctx: Context) -> Iterator[list[Entry]]:
        return self.saved_log(ctx, self.package).batches() if self.file else DeviceLog(ctx, self.package).batches()

    def _matches(self, exchange: Exchange) -> bool:
        return (
            self.status_filter in (None, exchange.status)
            and (not self.method_filter or self.method_filter.upper() == exchange.method.upper())
            and (not self.url_contains or self.url_contains.lower() in exchange.url.lower())
        )
