"""The one path that every action takes: lock, resolve, act, journal, settle, report."""

from __future__ import annotations

from contextlib import nullcontext, suppress
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.settings import Settings
from droidloop.device import journal
from droidloop.formats.screen.changes import title_of
from droidloop.formats.screen.locator import Locator, locator_of
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.view import View
from droidloop.runtime.observer import Observed, Observer
from droidloop.runtime.operation import Context, ScreenOperation

Observe = Annotated[bool, Meta(description="false skips waiting for the screen and reporting changes and events")]
_NOT_JOURNALLED = ("serial", "observe", "target", "selector", "secret", "project")


class ActionContext(Observer):
    """One action's turn on the device."""

    def __init__(self, ctx: Context) -> None:
        super().__init__(ctx)
        self.before: View | None = None
        self.element: Locator | None = None
        self.secret: str | None = None
        self.subject: str | None = None
        """The app that a launch or a stop is about."""
        self.resolved: dict[str, object] = {}
        """Arguments that the action worked out for itself, and that a replay needs."""
        self.at_rest = False
        """The action has itself seen the screen come to rest, or has left it alone."""

    def read(self) -> View:
        view = self.session.still_at_rest() or self.session.read()
        if self.before is None:
            self.before = view
            self.note_front(view)
        return view

    def aim(self, view: View, node: Node) -> None:
        """Say which element the action is for, so that the journal can find it again."""
        self.element = locator_of(node, view.screen)


class Action(ScreenOperation[Observed], kw_only=True):
    observe: Observe = True

    leaves_app: ClassVar[bool] = False
    """Another app in front afterwards is the point of it, and no event."""
    opens_app: ClassVar[bool] = False
    """A conversation often starts with it, so it shows the whole screen whatever the client was told before."""
    checks_itself: ClassVar[bool] = False
    """It has seen its own effect, so a screen that looks the same needs neither a wait nor a remark."""

    def perform(self, action: ActionContext) -> Observed:
        raise NotImplementedError

    def time_limit(self, settings: Settings) -> float:
        return super().time_limit(settings) + float(getattr(self, "duration", 0))

    def run(self, ctx: Context) -> Observed:
        with ctx.device.lock():
            action = ActionContext(ctx)
            # Also when not observing: the crash that this action causes must come with a later reply.
            action.begin()
            if self.opens_app:
                action.client.start_afresh()
            known = action.session.recent_view()
            try:
                with action.explaining() if self.observe else nullcontext():
                    result = self.perform(action)
            finally:
                action.session.mark_acted()
            # A full disk must not make an action that happened look like one that did not.
            with suppress(OSError):
                journal.record(action.device, self._step(action, action.before or known))
            if not self.observe:
                return result
            result = self._settled(action, result)
            return action.conclude(result, expects_leaving=self.leaves_app)

    def _settled(self, action: ActionContext, result: Observed) -> Observed:
        if action.at_rest:
            return structs.replace(result, settled=True)
        try:
            settled = action.session.settle(action.before or action.client.lines, expect_change=not self.checks_itself)
        except (AndroidError, OSError) as error:
            if getattr(error, "code", None) is Code.CANCELLED:
                raise
            action.session.last = None
            notes = [f"done, but the screen could not be read afterwards: {error}"]
            return structs.replace(result, settled=False, notes=result.notes + notes)
        if not settled.view.screen.front:
            notes = ["no window to read; the screen may be off"]
        elif not settled.at_rest:
            notes = [f"still changing after {settled.waited_ms} ms"]
        else:
            notes = [] if settled.changed or self.checks_itself else [f"no change within {settled.waited_ms} ms"]
        return structs.replace(result, settled=settled.at_rest, notes=result.notes + notes)

    def _step(self, action: ActionContext, view: View | None) -> journal.Step:
        arguments: dict[str, Any] = msgspec.to_builtins(self) | action.resolved
        left_out = (*_NOT_JOURNALLED, "text") if action.secret else _NOT_JOURNALLED
        return journal.Step(
            operation=self.operation_name(),
            arguments={name: value for name, value in arguments.items() if name not in left_out},
            element=action.element,
            package=action.subject or (view.screen.package if view else action.client.front),
            secret=action.secret,
            screen_title=title_of(lines) if (lines := view.lines() if view else action.client.lines) else None,
            screen_size=(view.screen.bounds.width, view.screen.bounds.height) if view else None,
        )
