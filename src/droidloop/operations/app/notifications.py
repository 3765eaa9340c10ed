"""An app's notifications."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Package
from droidloop.core.result import Reply, counted, quoted
from droidloop.device.apps.notifications import list_notifications, redacted, tap_notification
from droidloop.device.apps.packages import require_package
from droidloop.formats.notifications import Notification
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.observer import Observation
from droidloop.runtime.operation import Context, Need, OwnApp, ProjectName


class Notifications(Observation, kw_only=True):
    package: str
    notifications: list[Notification]
    """With `open`, the one that was opened."""

    def describe(self, reply: Reply) -> None:
        if self.summary:
            Observation.describe(self, reply)
            return
        reply.line(f"{counted(len(self.notifications), 'notification')} of {self.package}")
        reply.lines(f"{number}. {each}" for number, each in enumerate(self.notifications, 1))


class GetNotifications(Action[Notifications], kw_only=True):
    """List your app's notifications with their actions, or tap one with open.

    Other apps' notifications can hold private messages, so they need the dangerous setting.
    """

    open: Annotated[str, Meta(min_length=1, max_length=1024, description="Its title, text or number")] | None = None
    package: Package | None = None
    project: ProjectName | None = None

    leaves_app = True

    def needs(self, ctx: Context) -> Iterable[Need]:
        return [OwnApp(resolve_package(ctx, self.package), "Reading notifications")]

    def run(self, ctx: Context) -> Notifications:
        return super().run(ctx) if self.open else _result(ctx, *self._listed(ctx))

    def perform(self, action: ActionContext) -> Notifications:
        package, listed = self._listed(action.ctx)
        chosen = self._choose(listed, _result(action.ctx, package, listed))
        action.subject = package
        action.follow(package)
        # A number can mean another notification by the time of a replay.
        action.resolved["open"] = chosen.title or chosen.text
        tap_notification(action.device, action.session.ui, chosen)
        result = _result(action.ctx, package, [chosen])
        result.summary = f"opened the notification {quoted(result.notifications[0].title or chosen.text, 80)}"
        return result

    def _listed(self, ctx: Context) -> tuple[str, list[Notification]]:
        package = require_package(ctx.device, resolve_package(ctx, self.package)).package
        return package, list_notifications(ctx.device, package)

    def _choose(self, listed: list[Notification], shown: Notifications) -> Notification:
        fitting = [each for each in listed if self.open in (each.title, each.text)]
        fitting = fitting or [each for number, each in enumerate(listed, 1) if self.open == str(number)]
        if len(fitting) == 1:
            return fitting[0]
        code, found = (
            (Code.ELEMENT_AMBIGUOUS, "Several notifications have")
            if fitting
            else (Code.NOT_FOUND, "No notification has")
        )
        raise AndroidError(code, f"{found} {quoted(self.open or '', 80)}.", "Pass one's number.", result=shown)


def _result(ctx: Context, package: str, listed: list[Notification]) -> Notifications:
    device = ctx.device
    return Notifications(
        serial=device.serial, package=package, notifications=[redacted(device, each) for each in listed]
    )
