"""The launcher, the browser and the permission dialog."""

from collections.abc import Callable
from functools import partial

from droidloop.virtual.ui.activity import Activity, Intent
from droidloop.virtual.ui.views import Field, Rect, View, Window
from droidloop.virtual.ui.widgets import CONTROL, button, edit_text, group, label

BROWSER = "com.android.chrome"
LAUNCH = Intent("android.intent.action.MAIN", categories=("android.intent.category.LAUNCHER",))


def permission_controller(api: int) -> str:
    return "com.google.android.permissioncontroller" if api >= 29 else "com.google.android.packageinstaller"


class Launcher(Activity):
    portrait_only = True

    def back(self) -> None:
        pass

    def content(self, area: Rect) -> list[View]:
        icons, width = [], area.right // 4
        for index, (package, activity) in enumerate(self.android.activities.resolve(LAUNCH, None)):
            left, top = index % 4 * width, 300 + index // 4 * 300
            name = "Leaks" if activity.startswith("leakcanary.") else package.label or package.name
            icon = View("android.widget.TextView", Rect(left, top, left + width, top + 280), name, "", name)
            icon.states = CONTROL
            icon.on_click = partial(self.android.activities.start, package, activity, LAUNCH)
            icons.append(icon)
        return [group(area, icons, "@workspace")]


class Browser(Activity):
    def receive(self, intent: Intent) -> None:
        self._address = Field("Search or type URL", intent.data or "")

    def content(self, area: Rect) -> list[View]:
        page = View("android.webkit.WebView", area._replace(top=area.top + 160), "Example Domain")
        return [edit_text(area.band(10, 132), self._address, "@url_bar"), page]


class PermissionRequest(Activity):
    question: str
    only_while_in_use = True
    on_answer: Callable[[bool], None]

    @classmethod
    def ask(cls, asker: Activity, question: str, on_answer: Callable[[bool], None]) -> None:
        android = asker.android
        package = android.packages[permission_controller(android.api)]
        name = f"{package.name.replace('.google', '')}.permission.ui.GrantPermissionsActivity"
        request = cls(android, package, name, android.activities.process_of(package, name))
        request.question, request.on_answer = question, on_answer
        android.activities.push(request)

    def back(self) -> None:
        self._answer(False)

    def windows(self, display: Rect) -> list[Window]:
        x, y = display.right // 2, display.bottom // 2
        bounds = Rect(x - 470, y - 400, x + 470, y + 400)
        prefix = f"{self.package.name.replace('.google', '')}:id/permission_"
        choices = [("ALLOW", "allow", True), ("DENY", "deny", False)]
        if self.android.api >= 30:
            choices = [
                ("While using the app", "allow_foreground_only", True),
                ("Only this time", "allow_one_time", True),
                ("Don’t allow" if self.android.api >= 31 else "Deny", "deny", False),
            ]
        if not self.only_while_in_use:
            choices = [("Allow", "allow", True), choices[-1]]
        views = [label(bounds.band(60, 160), self.question, f"{prefix}message")]
        for index, (text, name, granted) in enumerate(choices):
            place = bounds.band(270 + index * 160, 147)
            views.append(button(place, text, f"{prefix}{name}_button", partial(self._answer, granted)))
        return [Window(f"{self.package.name}/{self.name}", self.package.name, group(bounds, views))]

    def _answer(self, granted: bool) -> None:
        self.on_answer(granted)
        self.android.activities.finish(self)
