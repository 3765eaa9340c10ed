"""The lines of Flutter's Dio: its own LogInterceptor, and the pretty_dio_logger package."""

from __future__ import annotations

import re

from droidloop.formats.logs.call import Source
from droidloop.formats.logs.entry import Entry
from droidloop.formats.logs.http.exchange import Exchange, Exchanges, Part, Reader

STARTS = ("*** Request ***", "*** Response ***", "*** DioE", "╔╣ ")
_SOURCE: Source = "dio-logcat"
_BOX_HEADING = re.compile(
    r"╔╣ (?P<kind>Request|Response|DioError|DioException) ║ (?:(?P<method>[A-Z]++) (?:║ )?)?"
    r"(?:Status: (?P<status>\d{3}) ?(?P<text>[^║]*+)(?:║ Time: (?P<ms>\d{1,12}) ms)?)?(?P<rest>.*)"
)
# pretty_dio_logger lists these options among the headers.
_OPTIONS = ("responseType: ", "followRedirects: ", "connectTimeout: ", "receiveTimeout: ")


def begin(entry: Entry, exchanges: Exchanges) -> Reader | None:
    if entry.message.startswith("*** "):
        return _PlainReader(entry, exchanges)
    heading = _BOX_HEADING.match(f"{entry.message.rstrip()} ")
    return _BoxReader(entry, exchanges, heading) if heading else None


def _answered(exchanges: Exchanges, entry: Entry, url: str | None, method: str | None = None) -> Exchange:
    """All calls run on one thread, so only the URL pairs them. A failure may lack even that."""
    waiting = exchanges.awaiting(_SOURCE, entry)
    fitting = [each for each in waiting if each.url == url and method in (None, each.method)]
    fitting = waiting if url is None and len(waiting) == 1 else fitting
    exchange = fitting[0] if fitting else exchanges.begin(_SOURCE, method or "UNKNOWN", url or "")
    exchange.from_url = exchange.url
    exchanges.answer(exchange, entry)
    return exchange


class _PlainReader(Reader):
    """A heading, then `uri: …` and other fields, the headers and the body, up to an empty line."""

    def __init__(self, entry: Entry, exchanges: Exchanges) -> None:
        super().__init__(None, Part(entry))
        self._exchanges = exchanges
        self._in_headers = False

    def add(self, entry: Entry) -> bool:
        part, line, exchange = self.part, entry.message, self.exchange
        if exchange is None:
            return line.startswith("uri: ") and self._begin(line.removeprefix("uri: ").strip())
        if not line.strip():
            part.ended = True
            return False
        if part.in_body:
            part.add_body(line)
        elif line.strip() in ("headers:", "data:", "Response Text:"):
            self._in_headers = line.strip() == "headers:"
            part.in_body = not self._in_headers
        elif self._in_headers:
            if ": " in line:
                part.add_header(line.strip())
        else:
            self._add_field(exchange, line.strip())
        return True

    def _begin(self, url: str) -> bool:
        heading = self.part.first
        if heading.message.startswith("*** Request"):
            self.exchange = self._exchanges.begin(_SOURCE, "UNKNOWN", url, self.part)
        else:
            self.exchange = _answered(self._exchanges, heading, url)
            if heading.message.startswith("*** Response"):
                self.exchange.response = self.part
        return True

    def _add_field(self, exchange: Exchange, line: str) -> None:
        if exchange.request is self.part:
            if line.startswith("method: "):
                exchange.method = line.removeprefix("method: ")
        # For a bad status, the exception's message names it before its field does.
        elif status := re.search(r"^statusCode: (\d{3})$|status code of (\d{3})\b", line):
            exchange.status, exchange.response, exchange.error = int(status[1] or status[2]), self.part, None
        elif line.startswith("redirect: "):
            exchange.from_url = line.removeprefix("redirect: ")
        elif exchange.response is None and exchange.error is None:
            exchange.error = line


class _BoxReader(Reader):
    """A box with the URL, then a box each for the headers and the body. Long values wrap onto further lines."""

    def __init__(self, entry: Entry, exchanges: Exchanges, heading: re.Match[str]) -> None:
        super().__init__(None, Part(entry))
        self._exchanges = exchanges
        self._heading = heading
        self._box = ""
        self._wraps = False

    def add(self, entry: Entry) -> bool:
        part, line = self.part, entry.message
        if not line.startswith(("╔", "║", "╟", "╚")):
            return False
        text = line[1:].strip()
        if self.exchange is None:
            self._begin(text)
        elif line[0] == "╔":
            self._box, self._wraps = text, False
        elif line[0] == "╚":
            self._box, part.ended = "", True
        elif self._box == "Headers":
            if line[0] == "║" and part.headers:
                part.headers[-1] += line[2:]
            elif not text.startswith(_OPTIONS):
                part.add_header(f"{text} " if text.endswith(":") else text)
        elif text and not self._box.startswith(("Query Parameters", "Extras")):
            self._add_body(line, text)
        return True

    def _add_body(self, line: str, text: str) -> None:
        part = self.part
        # A wrapped value is joined to its name, or it could not be recognised as a secret.
        if self._wraps and line[0] == "║":
            part.add_body(text, joined=True)
            self._wraps = text.count('"') % 2 == 0
        else:
            part.add_body(f"{text} " if text.endswith(":") else text)
            self._wraps = text.endswith(":") or text.count('"') % 2 == 1 or (not self._box and len(text) >= 80)

    def _begin(self, text: str) -> None:
        heading, first = self._heading, self.part.first
        if heading["kind"] == "Request":
            self.exchange = self._exchanges.begin(_SOURCE, heading["method"] or "UNKNOWN", text, self.part)
        elif heading["status"]:
            self.exchange = exchange = _answered(self._exchanges, first, text, heading["method"])
            exchange.status, exchange.status_text = int(heading["status"]), heading["text"].strip()
            exchange.response, exchange.took_ms = self.part, int(heading["ms"]) if heading["ms"] else None
        else:
            self.exchange = _answered(self._exchanges, first, None)
            self.exchange.error = f"{heading['rest'].strip()}: {text}"
