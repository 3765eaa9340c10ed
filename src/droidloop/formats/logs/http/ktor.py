"""The lines of Ktor's Logging plugin, in its default format."""

from __future__ import annotations

import re

from droidloop.formats.logs.call import Source
from droidloop.formats.logs.entry import Entry
from droidloop.formats.logs.http.exchange import Exchange, Exchanges, Part, Reader

STARTS = ("REQUEST", "RESPONSE")
_SOURCE: Source = "ktor-logcat"
_REQUEST = re.compile(r"REQUEST: (\w{2,10}://\S*+)\s*$")
_RESPONSE = re.compile(r"RESPONSE: (\d\d\d)\b ?(.*)")
_FAILED = re.compile(r"(?:REQUEST|RESPONSE) (\w{2,10}://\S*+) failed with exception: (.*)")
# Ktor 1 and 2 print `HttpMethod(value=GET)`.
_METHOD = re.compile(r"METHOD: (?:HttpMethod\(value=)?([A-Za-z-]{1,20})")
_OMITTED = ("[request body omitted]", "[response body omitted]")


class _Reader(Reader):
    def add(self, entry: Entry) -> bool:
        part, line = self.part, entry.message
        if part.in_body:
            return self._add_body(line)
        line = line.rstrip()
        if line.startswith("-> "):
            part.add_header(line[3:])
        elif method := _METHOD.match(line):
            self._set_method(method[1])
        elif line.startswith("BODY Content-Type: "):
            content_type = line.partition(": ")[2]
            part.content_type = None if content_type == "null" else content_type
        elif line == "BODY START":
            part.in_body = True
        else:
            return line in ("COMMON HEADERS", "CONTENT HEADERS", "")
        return True

    def _set_method(self, method: str) -> None:
        if self.exchange:
            self.exchange.method = method

    def _add_body(self, line: str) -> bool:
        part = self.part
        if line.rstrip() == "BODY END":
            part.ended = True
            # Ktor decodes any body as text.
            if any("\ufffd" in piece[:200] or "\0" in piece for piece in part.body[:3]):
                part.body, part.note = [], "binary, not shown"
        elif line in _OMITTED and not part.body:
            part.note = "not logged"
        else:
            part.add_body(line)
        return not part.ended


class _ResponseReader(_Reader):
    """A response names its call only in its third line. Any thread may log it."""

    def __init__(self, status: re.Match[str], entry: Entry, exchanges: Exchanges) -> None:
        super().__init__(None, Part(entry))
        self._status = status
        self._exchanges = exchanges
        self._method = "UNKNOWN"

    def add(self, entry: Entry) -> bool:
        if self.exchange or not entry.message.startswith("FROM: "):
            return super().add(entry)
        url = entry.message.removeprefix("FROM: ").strip()
        waiting = self._exchanges.awaiting(_SOURCE, entry)
        same = (each for each in waiting if each.url == url and each.method == self._method)
        self.exchange = exchange = next(same, None) or self._exchanges.begin(_SOURCE, self._method, url)
        exchange.status, exchange.status_text = int(self._status[1]), self._status[2].strip()
        exchange.response, exchange.from_url = self.part, url
        self._exchanges.answer(exchange, entry)
        return True

    def _set_method(self, method: str) -> None:
        self._method = method


def begin(entry: Entry, exchanges: Exchanges) -> Reader | None:
    """If the line begins or answers a call, the reader of the lines that follow."""
    if request := _REQUEST.match(entry.message):
        part = Part(entry)
        return _Reader(exchanges.begin(_SOURCE, "UNKNOWN", request[1], part), part)
    if response := _RESPONSE.match(entry.message):
        return _ResponseReader(response, entry, exchanges)
    if failed := _FAILED.match(entry.message):
        exchange = _failed_exchange(failed[1], entry, exchanges)
        exchange.error = failed[2]
        exchanges.answer(exchange, exchange.outcome or entry)
        return Reader(exchange, Part(entry))
    return None


def _failed_exchange(url: str, entry: Entry, exchanges: Exchanges) -> Exchange:
    if entry.message.startswith("REQUEST"):
        candidates = exchanges.awaiting(_SOURCE, entry)
    else:
        # The status is known by then: the body could not be read or converted.
        latest = reversed(exchanges.all[-50:])
        candidates = [each for each in latest if each.outcome and each.outcome.pid == entry.pid and not each.error]
        candidates += exchanges.awaiting(_SOURCE, entry)
    return next((each for each in candidates if each.url == url), None) or exchanges.begin(_SOURCE, "UNKNOWN", url)
