"""An HTTP call that an app logged, and how it reads in a reply."""

from __future__ import annotations

from typing import Literal

from droidloop.core.result import Record, quoted

Source = Literal["okhttp-logcat", "ktor-logcat", "dio-logcat", "interceptor"]


class HttpMessage(Record, kw_only=True):
    timestamp: str | None = None
    headers: dict[str, str]
    body_content_type: str | None = None
    body: str | None = None
    body_bytes: int | None = None
    body_note: str | None = None
    """Why `body` is missing or incomplete."""


class Request(HttpMessage, kw_only=True):
    method: str
    """`UNKNOWN` when only the response is in the log."""
    url: str


class Response(HttpMessage, kw_only=True):
    status_code: int | None
    """None where Dio is set not to log it."""
    status_text: str | None = None
    from_url: str | None = None


class Call(Record, kw_only=True):
    id: str
    source: Source
    request: Request
    response: Response | None = None
    error: str | None = None
    duration_ms: int | None = None
    pairing_uncertain: bool = False
    """Another call to the same URL was open, and the log does not say which response is whose."""
    mocked: bool = False
    """A rule of mock_http answered, failed or delayed it."""

    @property
    def failed(self) -> bool:
        return self.error is not None or (self.response is not None and (self.response.status_code or 0) >= 400)

    def summary(self) -> str:
        url = self.request.url
        outcome = [str(self.response.status_code or "answered")] if self.response else []
        if self.error is not None:
            outcome.append(f"failed {quoted(self.error, 200)}")
        took = "" if self.duration_ms is None else f" ({self.duration_ms} ms)"
        shown = url if len(url) <= 200 and url.isprintable() and " " not in url else quoted(url, 200)
        took += " [mocked]" if self.mocked else ""
        return f"{self.request.method} {shown} {' '.join(outcome) or 'no response'}{took}"
