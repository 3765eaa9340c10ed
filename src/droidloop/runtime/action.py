"""The one path that every action takes: lock, resolve, act, journal, settle, report."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.settings import Settings
from droidloop.device import journal
from droidloop.device.ui.session import Settled
from droidloop.formats.screen.landmarks import landmarks_of
from droidloop.formats.screen.locator import Locator, locator_of
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.view import View
from droidloop.runtime.observer import Observed, Observer
from droidloop.runtime.operation import Context, ScreenOperation

Observe = Annotated[bool, Meta(description="false skips waiting for the screen and reporting changes and events")]
_NOT_JOURNALLED = ("serial", "observe", "target", "selector", "secret", "project")


class ActionContext(Observer):
    """What one action works with, and what it leaves for the journal."""

    def __init__(self, ctx: Context, *, observe: bool) -> None:
        super().__init__(ctx)
        self.observe = observe
        self.before: View | None = None
        self.element: Locator | None = None
        self.secret: str | None = None
        self.subject: str | None = None
        """The app that a launch or a stop is about."""
        self.resolved: dict[str, object] = {}
        """Arguments that the action worked out for itself, and that a replay needs."""
        self.fresh_start: bool | None = None
        """Set once a launch has gone through: whether the app had no task to bring back."""
        self.at_rest = False
        """The action has itself seen the screen come to rest, or has left it alone."""
        self.settled: Settled | None = None
        """The outcome of a wait that the action has already made, after the last thing that it sent."""

    def read(self) -> View:
        view = self.session.still_at_rest() or self.session.read()
        if self.before is None:
            self.before = view
            self.note_front(view)
        return view

    def glance(self) -> View | None:
        """The screen before an action that does not need it, for the journal and the report. It never fails."""
        # A dump would break the timing of a flow's double tap, and takes seconds on plain adb.
        skips_reading = not self.observe and (self.ctx.root is not self.ctx or self.session.ui.is_plain)
        if skips_reading:
            view = self.session.recent_view()
        else:
            try:
                view = self.session.still_at_rest() or self.session.look().view
            except AndroidError as error:
                if error.code not in (Code.UIAUTOMATOR_FAILED, Code.UIAUTOMATOR_CONNECT_FAILED):
                    raise
                return None
        if view and view.screen.front:
            self.before = view
            self.note_front(view)
        return self.before

    def end_run(self) -> None:
        """Before a launch or a stop: an earlier crash is still reported, but does not fail this call."""
        # A flow's launch must not excuse a crash that an earlier step of the flow caused.
        if self.observe or self.ctx.root is self.ctx:
            self.gather(earlier_run=True)

    def aim(self, view: View, node: Node) -> None:
        """Say which element the action is for, so that the journal can find it again."""
        self.element = locator_of(node, view.screen)

    def aim_at_point(self, x: int, y: int) -> None:
        """Record the control at a point that is about to be touched."""
        if (view := self.glance()) and (element := view.element_at(x, y)):
            self.aim(view, element.node)

    def aim_at_row(self, y: int) -> None:
        """Record the row that a stroke starts on, since swiping a row away or dragging it acts on that row."""
        if view := self.glance():
            rows = (child for node in view.screen.nodes if node.is_list for child in node.children)
            level = (row for row in rows if row.bounds.top <= y < row.bounds.bottom)
            if label := next((node for row in level for node in row.walk() if node.text), None):
                self.aim(view, label)

    def settle(self, result: Observed, *, expect_change: bool) -> Observed:
        """Wait for the screen to come to rest, and note in the result how that went."""
        if self.at_rest:
            return structs.replace(result, settled=True)
        try:
            settled = self.settled or self.session.settle(self.before or self.client.lines, expect_change=expect_change)
        except (AndroidError, OSError) as error:
            if getattr(error, "code", None) is Code.CANCELLED:
                raise
            self.session.last = None
            notes = [f"done, but the screen could not be read afterwards: {error}"]
            return structs.replace(result, settled=False, notes=result.notes + notes)
        if not settled.view.screen.front:
            notes = ["no window to read; the screen may be off"]
        elif not settled.at_rest:
            notes = [f"still changing after {settled.waited_ms} ms"]
        else:
            notes = [] if settled.changed or not expect_change else [f"no change within {settled.waited_ms} ms"]
        return structs.replace(result, settled=settled.at_rest, notes=result.notes + notes)


class Action(ScreenOperation[Observed], kw_only=True):
    observe: Observe = True

    leaves_app: ClassVar[bool] = False
    """It is meant to change the app in front, so that gives no `left_app` event."""
    opens_app: ClassVar[bool] = False
    """Its reply shows the whole screen, since a conversation often starts with it."""
    checks_itself: ClassVar[bool] = False
    """It has seen its own effect, so a screen that looks the same needs neither a wait nor a remark."""

    def perform(self, action: ActionContext) -> Observed:
        raise NotImplementedError

    def time_limit(self, settings: Settings) -> float:
        return super().time_limit(settings) + float(getattr(self, "duration", 0))

    def run(self, ctx: Context) -> Observed:
        with ctx.device.lock():
            action = ActionContext(ctx, observe=self.observe)
            # Also when not observing: the crash that this action causes must come with a later reply.
            action.begin()
            if self.opens_app:
                action.client.lines = None
            with action.explaining() if self.observe else nullcontext():
                result = self._recorded(action)
            if not self.observe:
                action.client.save(action.device)
                return structs.replace(result, notes=result.notes + action.log.notes)
            result = action.settle(result, expect_change=not self.checks_itself)
            return action.conclude(result, expects_leaving=self.leaves_app)

    def _recorded(self, action: ActionContext) -> Observed:
        """Perform, and put whatever was sent to the device into the journal."""
        try:
            result = self.perform(action)
        except AndroidError as error:
            if action.fresh_start is not None:
                action.ctx.record(self._step(action, "done"))
            elif action.ctx.may_have_acted:
                action.ctx.record(self._step(action, "unknown" if error.code is Code.OUTCOME_UNKNOWN else "failed"))
            raise
        finally:
            if not (action.at_rest or action.settled):
                action.session.mark_acted()
        action.ctx.record(self._step(action, "done"))
        return result

    def _step(self, action: ActionContext, outcome: journal.Outcome) -> journal.Step:
        view = action.before
        arguments: dict[str, Any] = msgspec.to_builtins(self) | action.resolved
        secret = action.secret
        left_out = (*_NOT_JOURNALLED, "text") if secret else _NOT_JOURNALLED
        step = journal.Step(
            operation=self.operation_name(),
            arguments={name: value for name, value in arguments.items() if name not in left_out},
            element=action.element,
            package=action.subject or (view.screen.package if view else ""),
            secret=secret,
            outcome=outcome,
            fresh_start=bool(action.fresh_start),
        )
        if view:
            step.screen = action.device.typed_passwords.hide(landmarks_of(view))
            step.screen_size = view.screen.bounds.width, view.screen.bounds.height
        return step
