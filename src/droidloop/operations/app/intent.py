"""Sending an app any intent, to an activity or as a broadcast."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Activity, Package, Uri, matching
from droidloop.core.result import quoted
from droidloop.core.settings import Settings
from droidloop.device.apps.broadcasts import send_broadcast
from droidloop.device.apps.foreground import short_activity
from droidloop.device.apps.packages import require_package
from droidloop.operations.app.launch import LAUNCH_SECONDS, Extra, extra_options, start_intent
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.observer import Observation
from droidloop.runtime.operation import Context, Need, OwnApp, ProjectName
from droidloop.runtime.redaction import redactor


class IntentSent(Observation, kw_only=True):
    package: str
    activity: str | None = None
    result_code: int | None = None
    """A broadcast's, as its last receiver left it."""
    result_data: str | None = None


class SendIntent(Action[IntentSent], kw_only=True):
    """Send your app an intent, such as a share, to an activity or as a broadcast, and report what follows.

    An action with no dot stands for Android's own, so `SEND` is `android.intent.action.SEND`. It is an error when
    nothing receives the intent, or when what would is not exported. Any other app needs the dangerous setting.
    """

    action: Annotated[str, matching(r"\w[\w.-]*", 255), Meta(description="Such as SEND")] | None = None
    type: Annotated[str, matching(r"[\w*][\w.+*-]*/[\w.+*-]+", 255), Meta(description="MIME type")] | None = None
    data: Uri | None = None
    extras: Annotated[list[Extra], Meta(max_length=50)] = []
    package: Package | None = None
    component: Activity | None = None
    kind: Literal["activity", "broadcast"] = "activity"
    project: ProjectName | None = None

    leaves_app = True

    def __post_init__(self) -> None:
        if not (self.action or self.component):
            raise AndroidError(Code.INVALID_INPUT, "An intent needs an action or a component.", 'For example "SEND".')
        if self.package and self._named_package not in (None, self.package):
            raise AndroidError(Code.INVALID_INPUT, "The component is not in package.", "Pass one of them.")

    def time_limit(self, settings: Settings) -> float:
        return super().time_limit(settings) + LAUNCH_SECONDS

    def needs(self, ctx: Context) -> Iterable[Need]:
        return [OwnApp(self._package(ctx), "Sending an intent")]

    def perform(self, action: ActionContext) -> IntentSent:
        device = action.device
        package = action.subject = require_package(device, self._package(action.ctx)).package
        # The app in front can change after the dispatcher's check.
        action.ctx.permit(OwnApp(package, "Sending an intent"))
        action.follow(package)
        name = self.action and (self.action if "." in self.action else f"android.intent.action.{self.action}")
        component = self.component and f"{package}/{short_activity(package, self.component)}"
        named = {"-a": name, "-t": self.type, "-d": self.data, "-n": component, "-p": package}
        intent = [*extra_options(self.extras), *(word for pair in named.items() if pair[1] for word in map(str, pair))]
        result = IntentSent(serial=device.serial, package=package)
        if self.kind == "activity":
            result.activity = start_intent(action, package, intent, wait=True, by_icon=False).activity
            result.summary = f"sent the intent to {result.activity or package}"
            return result
        delivery = send_broadcast(device, package, name, intent, is_explicit=bool(component))
        result.result_code, result.result_data = (
            delivery.code,
            delivery.data and redactor(action.ctx).text(delivery.data),
        )
        data = f" {quoted(result.result_data, 300)}" if result.result_data else ""
        result.summary = f"{package} received the broadcast, with result {delivery.code}{data}"
        return result

    @property
    def _named_package(self) -> str | None:
        return self.component.partition("/")[0] if self.component and "/" in self.component else None

    def _package(self, ctx: Context) -> str:
        return resolve_package(ctx, self.package or self._named_package)
