"""Ten-step journeys through a Compose app and a Views app, in no product's terms."""

from dataclasses import dataclass, field
from typing import Literal

CRASH_FRAME = "Rules.kt:14"


@dataclass(frozen=True)
class App:
    package: str
    activity: str


@dataclass(frozen=True)
class Step:
    verb: Literal["launch", "tap", "type", "find", "back", "crash"]
    target: str = ""
    """A label. For typing it may be `#id`."""
    shows: str = ""
    """The label that proves the step's outcome."""
    hides: str = ""
    """A label of the screen that the step leaves. A read that still has it came too early."""
    text: str = ""
    field: int = 0
    """Which of the screen's fields is meant, for a product that cannot find it by its label."""


@dataclass(frozen=True)
class Journey:
    name: str
    app: App
    steps: list[Step]
    files: dict[str, str] = field(default_factory=dict)
    """The app's private files at the start."""


GROCERIES = App("com.example.groceries", ".MainActivity")
API_DEMOS = App("io.appium.android.apis", ".ApiDemos")
SIGNED_IN = {"shared_prefs/session.xml": '<map><string name="email">ada@example.com</string></map>'}
ICONS = {"More options", "Add item"}
"""Labels that are content descriptions."""


def _type(target: str, text: str, field: int = 0) -> Step:
    return Step("type", target, "•" * len(text) if target == "Password" else text, text=text, field=field)


JOURNEYS = [
    Journey(
        "Compose: reproduce a crash",
        GROCERIES,
        [
            Step("launch", shows="Email"),
            _type("Email", "ada@example.com"),
            _type("Password", "correct horse", 1),
            Step("tap", "Sign in", "Bread", "Welcome"),
            Step("tap", "Bread", "Choose aisle", "Hide bought"),
            Step("back", shows="Hide bought", hides="Choose aisle"),
            Step("tap", "Settings", "Reminders", "Hide bought"),
            Step("tap", "List", "More options", "Reminders"),
            Step("tap", "More options", "Split budget"),
            Step("crash", "Split budget"),
        ],
    ),
    Journey(
        "Compose: edit a list",
        GROCERIES,
        [
            Step("launch", shows="Apples"),
            Step("find", "Tomatoes", "Tomatoes"),
            Step("tap", "Tomatoes", "Choose aisle", "Hide bought"),
            Step("tap", "Choose aisle", "Produce", "Note"),
            Step("tap", "Produce", "Aisle: Produce", "Dairy"),
            _type("Note", "Ripe ones"),
            Step("back", shows="Add item", hides="Choose aisle"),
            Step("tap", "Add item", "Name"),
            _type("Name", "Olives"),
            Step("tap", "Add", "0 of 21 bought", "Name"),
        ],
        SIGNED_IN,
    ),
    Journey(
        "Views: a form and a dialog",
        API_DEMOS,
        [
            Step("launch", shows="Views"),
            Step("tap", "Views", "Buttons", "Accessibility"),
            Step("find", "TextFields", "TextFields"),
            Step("tap", "TextFields", "hint text", "TextSwitcher"),
            _type("#edit", "Hello"),
            Step("back", shows="TextFields", hides="Hello"),
            Step("back", shows="App", hides="TextFields"),
            Step("tap", "App", "Alert Dialogs", "Accessibility"),
            Step("tap", "Alert Dialogs", "LIST DIALOG", "Alarm"),
            Step("tap", "LIST DIALOG", "Command one", "PROGRESS DIALOG"),
        ],
    ),
]
