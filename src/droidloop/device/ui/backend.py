"""What a UI backend does. The helper and plain ADB both implement it."""

from __future__ import annotations

from typing import Protocol

from msgspec import Struct

from droidloop.formats.screen.model import Node


class Toast(Struct):
    id: int
    text: str
    package: str
    age_ms: int


class Dump(Struct):
    xml: str
    quiet: bool = True
    """The screen was at rest for as long as was asked, and while it was read."""
    events: int = 0
    toasts: list[Toast] = []
    unresponsive: bool = False
    width: int = 0
    height: int = 0
    keyboard: tuple[int, int, int, int] | None = None
    """Where the keyboard is, from a backend whose XML leaves it out."""


class FocusedField(Struct):
    text: str
    """Never the hint. A password reads as dots."""
    password: bool
    resource_id: str
    bounds: tuple[int, int, int, int]
    hint: str = ""
    selection: tuple[int, int] | None = None
    """In characters of `text`."""

    @classmethod
    def of(cls, node: Node) -> FocusedField:
        return cls(node.text, node.password, node.resource_id, node.bounds, node.hint)


class UiBackend(Protocol):
    """Reads may be repeated after a lost connection. An action is sent once: a loss then is OUTCOME_UNKNOWN."""

    @property
    def limitation(self) -> str | None:
        """Why this is not the fast backend, for the reply."""

    def dump(self, quiet: float = 0, timeout: float = 0) -> Dump:
        """Read the screen once no UI event has come for `quiet` seconds, or after `timeout`."""

    def wait_for_event(self, after: Dump, timeout: float) -> bool:
        """Wait until the screen may have changed since a dump. False means that it has not."""

    def screenshot(self) -> bytes | None:
        """A PNG, or None when this backend cannot take one."""

    def tap(self, x: int, y: int, hold: float) -> None: ...

    def swipe(self, x1: int, y1: int, x2: int, y2: int, duration: float) -> None: ...

    def drag(self, x1: int, y1: int, x2: int, y2: int, duration: float) -> None: ...

    def press_key(self, code: int) -> None: ...

    def focused_field(self) -> FocusedField | None: ...

    def set_text(self, text: str, cursor: int | None = None) -> bool:
        """Replace the focused field's content. False if it refuses."""

    def type_keys(self, text: str) -> bool:
        """Type at the cursor, key by key. False, with nothing typed, if a character has no key."""
