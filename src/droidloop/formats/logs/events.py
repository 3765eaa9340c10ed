"""What happened around an action, apart from changes on the screen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from droidloop.core.result import Record, Reply, quoted
from droidloop.formats.logs.call import Call
from droidloop.formats.logs.crash import Crash

Kind = Literal[
    "crash",
    "anr",
    "error",
    "http",
    "toast",
    "notification",
    "permission_dialog",
    "left_app",
    "not_responding",
    "log_gap",
]
# A crash this shortly before a call still explains what the call finds. An older one is only news.
_STALE_SECONDS = 30


class Event(Record):
    kind: Kind
    message: str
    """The app's own words in a toast or an error, which a reply quotes. Otherwise ours."""
    package: str | None = None
    crash: Crash | None = None
    call: Call | None = None
    count: int = 1
    seconds_before: float | None = None
    """How long before the call began it happened. None if it happened during the call."""
    earlier_run: bool = False
    """It happened before the app was launched or stopped again."""

    @property
    def stale(self) -> bool:
        """Too old to be this call's outcome."""
        return self.earlier_run or (self.seconds_before or 0) > _STALE_SECONDS


def describe_events(events: Iterable[Event], reply: Reply) -> None:
    """Crashes come first, and no number of error lines or calls can crowd out another kind."""
    crashes: list[str] = []
    others: list[str] = []
    calls: list[str] = []
    errors: list[str] = []
    for event in events:
        lines = crashes if event.crash else {"http": calls, "error": errors}.get(event.kind, others)
        lines.extend(_lines(event))
    reply.lines(crashes, more="get_app_errors has them")
    reply.lines(others)
    reply.lines(calls, more="get_network_calls has them", keep="last")
    reply.lines(errors, more="get_app_errors has them")


def _lines(event: Event) -> Iterator[str]:
    notes = [f"{event.count} times"] if event.count > 1 else []
    if event.seconds_before is not None and (event.crash or event.stale):
        notes.append(f"{max(event.seconds_before, 1):.0f} s before this call")
    suffix = f" ({', '.join(notes)})" if notes else ""
    if event.crash:
        yield event.crash.headline + suffix
        yield from event.crash.lines()
    elif event.kind in ("toast", "error"):
        yield f"{event.kind} {quoted(event.message, 300)}{suffix}"
    else:
        yield f"{event.kind.replace('_', ' ')} {event.message}{suffix}"
        if event.call and event.call.failed and event.call.response and event.call.response.body:
            yield f"  {quoted(event.call.response.body, 200)}"
