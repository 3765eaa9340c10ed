"""A call while its lines are being read, and the redacted result that it becomes."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from droidloop.formats.logs.call import Call, Request, Response, Source
from droidloop.formats.logs.entry import MAX_PAYLOAD_BYTES, Entry, milliseconds_between
from droidloop.formats.logs.redact import Redactor

MAX_BODY_CHARACTERS = 32_000
_MAX_HEADERS = 200
_MAX_PENDING = 100
# OkHttp, Timber and Ktor's Android logger cut a message into entries of this many UTF-16 units. Ktor prefers a line
# break in the last quarter.
_ENTRY_UNITS = 4000


class Part:
    """The request or the response."""

    def __init__(self, first: Entry) -> None:
        self.first = first
        self.headers: list[str] = []
        self.body: list[str] = []
        self.in_body = False
        self.ended = False
        self.content_type: str | None = None
        self.size: int | None = None
        self.note: str | None = None
        self._room = MAX_BODY_CHARACTERS
        self._units = 0
        self._split = self._follows_split = False

    def measure(self, entry: Entry) -> None:
        """Call this with each of the part's lines, to learn where the logger cut one in two."""
        line = entry.message
        units = len(line) if line.isascii() else len(line.encode("utf-16-le", "replace")) // 2
        filled = self._units + units if self._units + units <= _ENTRY_UNITS else units
        self._follows_split = self._split
        self._split = filled == _ENTRY_UNITS and units >= _ENTRY_UNITS // 4
        # The level and two NULs share an entry with the tag, and the last character may be incomplete.
        if units > _ENTRY_UNITS // 4 and len(f"{entry.tag}{line}".encode(errors="replace")) >= MAX_PAYLOAD_BYTES - 6:
            self._split, self.note = True, "logcat cut some of it"
        self._units = 0 if self._split else filled + 1

    def add_header(self, line: str) -> None:
        if len(self.headers) < _MAX_HEADERS:
            self.headers.append(line)

    def add_body(self, line: str, *, joined: bool = False) -> None:
        piece = line if joined or self._follows_split or not self.body else f"\n{line}"
        if len(piece) > self._room:
            self.note = f"only the first {MAX_BODY_CHARACTERS:,} characters"
        if self._room > 0:
            self.body.append(piece[: self._room])
        self._room -= len(piece)

    def fields(self, redactor: Redactor) -> dict[str, Any]:
        headers: dict[str, str] = {}
        for line in self.headers:
            name, _, value = redactor.text(line).partition(": ")
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        folded = {name.lower(): value for name, value in headers.items()}
        length = folded.get("content-length", "")
        body = "".join(self.body)
        size = self.size
        if size is None and length.isdecimal() and len(length) < 19:
            size = int(length)
        if size is None and body and self.ended and not self.note:
            size = len(body.encode(errors="replace"))
        return {
            "timestamp": self.first.timestamp or None,
            "headers": headers,
            "body_content_type": folded.get("content-type", self.content_type and redactor.text(self.content_type)),
            "body": redactor.text(body) or None,
            "body_bytes": size,
            "body_note": self.note or ("its end is not in the log" if body and not self.ended else None),
        }


class Exchange(Struct, kw_only=True, eq=False):
    number: int
    source: Source
    method: str
    url: str
    request: Part | None = None
    response: Part | None = None
    status: int | None = None
    status_text: str = ""
    from_url: str = ""
    error: str | None = None
    took_ms: int | None = None
    outcome: Entry | None = None
    """The line that gave the status or the failure."""
    last_line: int = 0
    pairing_uncertain: bool = False
    mocked: bool = False

    def to_call(self, redactor: Redactor) -> Call:
        took_ms = self.took_ms
        if took_ms is None and self.request and self.outcome:
            took_ms = milliseconds_between(self.request.first, self.outcome)
        response = None
        if self.response and (self.status is not None or self.source == "dio-logcat"):
            response = Response(
                status_code=self.status,
                status_text=redactor.text(self.status_text) or None,
                from_url=redactor.text(self.from_url),
                **self.response.fields(redactor),
            )
        sent = self.request.fields(redactor) if self.request else {"headers": {}}
        return Call(
            id=str(self.number),
            source=self.source,
            request=Request(method=self.method, url=redactor.text(self.url), **sent),
            response=response,
            error=self.error and redactor.text(self.error),
            duration_ms=took_ms,
            pairing_uncertain=self.pairing_uncertain,
            mocked=self.mocked,
        )


class Reader:
    """Takes the lines that follow the first of a request or response. This one expects none."""

    def __init__(self, exchange: Exchange | None, part: Part) -> None:
        self.exchange = exchange
        self.part = part

    def add(self, entry: Entry) -> bool:
        """Take the thread's next line. False once the part is over."""
        return False


class Exchanges:
    """The calls so far, and which of them await a response."""

    def __init__(self) -> None:
        self.all: list[Exchange] = []
        self.pending: dict[int, list[Exchange]] = {}
        self._count = 0

    def begin(self, source: Source, method: str, url: str, request: Part | None = None) -> Exchange:
        self._count += 1
        exchange = Exchange(number=self._count, source=source, method=method, url=url, request=request)
        self.all.append(exchange)
        if request:
            waiting = self.pending.setdefault(request.first.pid, [])
            waiting[: -_MAX_PENDING + 1] = []
            waiting.append(exchange)
        return exchange

    def awaiting(self, source: Source, entry: Entry) -> list[Exchange]:
        """The unanswered calls of the line's process and logger, oldest first."""
        waiting = (each for each in self.pending.get(entry.pid, []) if each.source == source)
        return [each for each in waiting if each.request and each.request.first.tag == entry.tag]

    def answer(self, exchange: Exchange, entry: Entry, *, by_thread: bool = False) -> None:
        """`by_thread` says that the thread identified the call. A URL does not, while two calls to it are open."""
        exchange.outcome = entry
        for other in () if by_thread else self.awaiting(exchange.source, entry):
            if other is not exchange and (other.method, other.url) == (exchange.method, exchange.url):
                exchange.pairing_uncertain = other.pairing_uncertain = True
        waiting = self.pending.get(entry.pid, [])
        if exchange in waiting:
            waiting.remove(exchange)
        if not waiting:
            self.pending.pop(entry.pid, None)
