"""From the long walk that ended in a crash to a short flow that repeats it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

from msgspec import Struct, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.store import short_hash
from droidloop.device import journal
from droidloop.formats.logs.events import Event
from droidloop.operations.check.crawler.report import FoundCrash
from droidloop.operations.check.crawler.values import PASSWORD
from droidloop.operations.check.crawler.walker import Visit, Walker
from droidloop.operations.check.engine.app import AppFailedError
from droidloop.operations.flow.export.commands import write_flow
from droidloop.operations.flow.run import FlowRun, RunMaestroFlow
from droidloop.project.flows import open_library
from droidloop.runtime.fatal import fatal_event

_MOST_REPLAYS = 20
_LATE_SECONDS = 2
# Maestro has no command that only waits.
_WAIT = """\
# The failure may come a moment after the last step.
- extendedWaitUntil:
    visible: "no such text"
    timeout: 8000
    optional: true
"""


class Failure(Struct):
    found: FoundCrash
    history: list[Visit]


class _Repeat(Struct):
    visits: list[Visit]
    steps: list[journal.Step]
    is_late: bool


def signature(event: Event) -> tuple[object, ...] | None:
    """What makes two crashes one: the exception and the app's topmost frames. None for a freeze."""
    crash = event.crash
    if crash is None or crash.kind == "anr":
        return None
    cause = crash.root_cause
    own = [frame for frame in crash.all_frames if not frame.is_framework(crash.package)] or cause.frames
    return cause.exception, *((frame.class_name, frame.method, frame.line) for frame in own[:2])


class Reproducer:
    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._ctx = walker.ctx
        self.replays = 0

    def reproduce(self, failure: Failure) -> None:
        """Fills in the failure's report."""
        found, limit = failure.found, self.replays + _MOST_REPLAYS
        candidates = list(self._candidates(failure.history))
        repeat = next(filter(None, (self._replay(visits, found.event) for visits in candidates)), None)
        if repeat is None:
            found.note = "it did not come again, so no flow is saved; it may depend on timing, or on data that changed"
            return
        # A crash that comes a moment after its cause seems to come from a later step.
        while repeat.visits not in (candidates[0], []) and self.replays < limit:
            if not (shorter := self._replay(repeat.visits[:-1], found.event)):
                break
            repeat = structs.replace(shorter, is_late=True)
        # Leave out each stretch that ends on the screen where it began, from the last to the first.
        end = len(repeat.visits) - 1
        while end > 0 and self.replays < limit:
            for start in _starts_of_loops(repeat.visits, end):
                if shorter := self._replay(repeat.visits[:start] + repeat.visits[end:], found.event):
                    repeat = structs.replace(shorter, is_late=shorter.is_late or repeat.is_late)
                    end = min(start + 1, len(repeat.visits))
                    break
            end -= 1
        found.steps, found.note = [str(each.move) for each in repeat.visits], None
        self._save(found, repeat)

    def _candidates(self, history: list[Visit]) -> Iterator[list[Visit]]:
        """Ways to the crash, the shortest first. The last is all that was done since the app's start."""
        if not history:
            yield []
            return
        last, screen = history[-1], history[0].screen
        route = self._walker.graph.route(screen, lambda each: each is last.screen, forward=True)
        way_there = []
        for way in route or []:
            way_there += [Visit(screen, move) for move in way.moves]
            screen = way.to
        stay = list(takewhile(lambda each: each.screen is last.screen, reversed(history)))[::-1]
        options = [] if route is None else [[*way_there, last], [*way_there, *stay]]
        yield from map(list, dict.fromkeys(map(tuple, [*options, history])))

    def _replay(self, visits: list[Visit], event: Event) -> _Repeat | None:
        walker, is_late = self._walker, False
        self.replays += 1
        try:
            start = walker.restart()
            # An app that has kept its data may start further along, as when it is signed in by now.
            first = next((at for at, each in enumerate(visits) if each.screen is start), 0)
            for visit in visits[first:]:
                if walker.screen is None or not (walker.is_needless(visit.move) or walker.make(visit.move)):
                    return None
            is_late = True
            with walker.app.watching():
                walker.app.driver.wait(lambda: None, _LATE_SECONDS)
            walker.app.rest()
        except AppFailedError as failure:
            if signature(failure.event) == signature(event):
                steps = journal.since_fresh_start(self._ctx.journal.steps(), walker.app.package)
                return _Repeat(list(walker.history), steps, is_late or signature(event) is None)
        return None

    def _save(self, found: FoundCrash, repeat: _Repeat) -> None:
        ctx = self._ctx
        # The only password that was typed is the made-up one, and the flow must run as it is.
        steps = [
            structs.replace(step, secret=None, arguments=step.arguments | {"text": PASSWORD})
            if step.operation == "input_text" and step.secret
            else step
            for step in repeat.steps
        ]
        flow = write_flow(steps, ctx.settings.secrets)
        library = open_library(ctx.workspace)
        cause = found.event.crash.root_cause.exception if signature(found.event) and found.event.crash else "freeze"
        word = re.sub(r"\W", "", cause.rpartition(".")[2], flags=re.ASCII)[:60]
        stem = f"crashes/{word}-{short_hash(repr(signature(found.event)))[:6]}"
        text = flow.text + (_WAIT if repeat.is_late else "")
        names = (stem + (f"-{number}" if number > 1 else "") for number in count(1))
        name = next(each for each in names if _write_new(library.under_root(f"{each}.yaml"), text))
        found.flow_name, found.path = name, str(library.under_root(f"{name}.yaml"))
        found.repeats = self._repeats(RunMaestroFlow(name=f"{name}.yaml", params=flow.credentials), found.event)
        if not found.repeats:
            found.note = "these steps repeated it, but a run of the flow did not"

    def _repeats(self, run: RunMaestroFlow, event: Event) -> bool:
        self.replays += 1
        self._walker.app.stop()
        try:
            with self._ctx.unrecorded():
                self._ctx.call(run)
        except AndroidError as error:
            if not isinstance(error.result, FlowRun) or error.code is Code.CANCELLED:
                raise
            failure = error.result.flows[0].failure
            again = fatal_event(failure.events) if failure else None
            if signature(event) is None:
                return failure is not None and failure.code == Code.APP_NOT_RESPONDING
            return again is not None and signature(again) == signature(event)
        finally:
            if self._ctx.deadline.remaining and not self._ctx.deadline.cancelled.is_set():
                self._walker.app.stop()
        return False


def _starts_of_loops(visits: list[Visit], end: int) -> list[int]:
    """Where the walk had been on the same screen as at `end`: the first time, then the last."""
    same = [at for at in range(end) if visits[at].screen is visits[end].screen]
    return list(dict.fromkeys(same[:1] + same[-1:])) if len(same) > 3 else same[-1:]


def _write_new(path: Path, text: str) -> bool:
    """False if another flow has that name. The user may have edited it, so it is never replaced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(text.encode())
    except FileExistsError:
        return path.read_bytes() == text.encode()
    return True
