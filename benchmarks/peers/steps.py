"""Three journeys through the notes app, in no product's terms."""

from dataclasses import dataclass
from typing import Literal

CRASH_FRAME = "Export.kt:42"


@dataclass(frozen=True)
class Step:
    verb: Literal["launch", "tap", "type", "find", "back", "crash"]
    target: str = ""
    """A label, or for typing a field's id."""
    shows: str = ""
    """The label that proves the step's outcome."""
    text: str = ""
    under_keyboard: bool = False
    """The target is out of reach for a product whose typing opens the keyboard."""


@dataclass(frozen=True)
class Journey:
    name: str
    signed_in: bool
    steps: list[Step]


def _type(field: str, text: str) -> Step:
    return Step("type", field, "•" * len(text) if field == "password" else text, text)


_LAUNCH, _BACK, _SAVE = Step("launch", shows="Notes"), Step("back", shows="Notes"), Step("tap", "Save", "Notes")
_ALMOST_DELETE = [Step("tap", "Delete", "Delete note?"), Step("tap", "Cancel", "Edit note")]

JOURNEYS = [
    Journey(
        "log in",
        False,
        [
            Step("launch", shows="Welcome to Notes"),
            _type("email", "reader@example.org"),
            _type("password", "hunter2"),
            Step("tap", "Sign in", "Wrong password", under_keyboard=True),
            _type("email", "reader@example.com"),
            _type("password", "correct horse"),
            Step("tap", "Sign in", "Notes", under_keyboard=True),
            Step("tap", "Note 2", "Edit note"),
            _LAUNCH,
            Step("tap", "Note 1", "Edit note"),
        ],
    ),
    Journey(
        "find a row",
        True,
        [
            _LAUNCH,
            Step("find", "Note 42", "Note 42"),
            Step("tap", "Note 42", "Edit note"),
            _type("note_title", "Shopping"),
            _SAVE,
            Step("find", "Note 87", "Note 87"),
            Step("tap", "Note 87", "Edit note"),
            *_ALMOST_DELETE,
            _BACK,
        ],
    ),
    Journey(
        "reproduce a crash",
        True,
        [
            _LAUNCH,
            Step("tap", "Note 3", "Edit note"),
            _type("note_title", "Draft"),
            _type("note_body", "Milk and eggs"),
            _SAVE,
            Step("tap", "Note 1", "Edit note"),
            *_ALMOST_DELETE,
            _BACK,
            Step("crash", "Export"),
        ],
    ),
]
