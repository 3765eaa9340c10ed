"""The lines of OkHttp's HttpLoggingInterceptor, which Ktor can also write."""

from __future__ import annotations

import re

from droidloop.formats.logs.call import Source
from droidloop.formats.logs.entry import Entry
from droidloop.formats.logs.http.exchange import Exchange, Exchanges, Part, Reader

STARTS = ("--> ", "<-- ")
_SOURCE: Source = "okhttp-logcat"
_URL = r"((?:https?|wss?)://\S*+|/\S*+)"
_REQUEST = re.compile(rf"--> (?!END )([A-Z-]{{3,20}}) {_URL}(.*)")
_RESPONSE = re.compile(rf"<-- (\d\d\d) ++(?:(.{{0,200}}?) )??{_URL} \((\d{{1,12}})ms(.*)\)")
_FAILED = re.compile(rf"<-- HTTP FAILED: (.*?)(?:\. {_URL} \((\d{{1,12}})ms\))?$")
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]++:(?: |$)")
_SIZE = re.compile(r"(?<![\d-])(\d{1,18})-byte")


class _Reader(Reader):
    def add(self, entry: Entry) -> bool:
        part, line = self.part, entry.message
        if line.startswith(("--> END ", "<-- END HTTP")):
            self._end(line)
            return False
        if not part.in_body and _HEADER.match(line):
            part.add_header(line)
        elif part.in_body or line:
            part.in_body = True
            part.add_body(line)
        else:
            part.in_body = True
        return True

    def _end(self, line: str) -> None:
        part = self.part
        part.ended = True
        _read_size(part, line)
        if why := re.search(r"binary|encoded|duplex|one-shot|streaming", line):
            part.note = f"{why[0]}, not logged"
        elif part.size and not part.in_body:
            # Android drops the blank line before a body, so one such as `error: none` has passed for a header.
            room, lines = part.size + 1, []
            while part.headers and (room := room - len(part.headers[-1].encode(errors="replace")) - 1) >= 0:
                lines.append(part.headers.pop())
            for each in reversed(lines):
                part.add_body(each)


def begin(entry: Entry, exchanges: Exchanges) -> Reader | None:
    """If the line begins or answers a call, the reader of the lines that follow."""
    line = entry.message
    if request := _REQUEST.match(line):
        part = Part(entry)
        exchange = exchanges.begin(_SOURCE, request[1], request[2], part)
        _read_size(part, request[3])
        return _Reader(exchange, part)
    if response := _RESPONSE.match(line):
        exchange = _answered(entry, response[3], exchanges)
        exchange.status, exchange.status_text = int(response[1]), response[2] or ""
        exchange.from_url, exchange.took_ms = response[3], int(response[4])
        exchange.response = Part(entry)
        _read_size(exchange.response, response[5])
        # At the lowest level a response is one line, with the body's size, and the request had no END line.
        is_whole = response[5] and not (exchange.request and exchange.request.ended)
        return (Reader if is_whole else _Reader)(exchange, exchange.response)
    if failed := _FAILED.match(line):
        exchange = _answered(entry, failed[2] or "", exchanges)
        exchange.error, exchange.took_ms = failed[1], int(failed[3]) if failed[3] else None
        return Reader(exchange, Part(entry))
    return None


def _answered(entry: Entry, url: str, exchanges: Exchanges) -> Exchange:
    """OkHttp logs a call on one thread, and after a redirect under another URL. Ktor logs a path, on any thread."""
    waiting = exchanges.awaiting(_SOURCE, entry)
    same_thread = [
        each
        for each in reversed(waiting)
        if entry.tid and each.request and each.request.first.tid == entry.tid and not each.url.startswith("/")
    ]
    candidates = (
        [each for each in same_thread if each.url == url]
        or same_thread
        or [each for each in waiting if each.url == url]
        or (waiting if len(waiting) == 1 and (not entry.tid or (not url and waiting[0].url.startswith("/"))) else [])
    )
    exchange = candidates[0] if candidates else exchanges.begin(_SOURCE, "UNKNOWN", url)
    exchanges.answer(exchange, entry, by_thread=bool(same_thread))
    return exchange


def _read_size(part: Part, text: str) -> None:
    if size := _SIZE.search(text):
        part.size = int(size[1])
