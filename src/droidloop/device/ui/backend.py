"""What a UI backend does. The helper and plain ADB both implement it."""

from __future__ import annotations

from typing import Protocol

from msgspec import Struct

from droidloop.formats.screen.model import Node, Rect


class Toast(Struct):
    id: int
    text: str
    package: str
    age_ms: int


class Thumbnail(Struct):
    """The display as a grid of mean brightness, row by row."""

    columns: int
    cells: bytes


class Dump(Struct):
    xml: str
    digest: str = ""
    thumbnail: Thumbnail | None = None
    """Only when asked for, and when Android allows a picture."""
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
    identity: str | None = None

    @classmethod
    def of(cls, node: Node) -> FocusedField:
        return cls(node.text, node.password, node.resource_id, node.bounds, node.hint, identity=node.identity)


class UiBackend(Protocol):
    """Reads may be repeated after a lost connection. An action is sent once: a loss then is OUTCOME_UNKNOWN."""

    @property
    def is_plain(self) -> bool:
        """Plain ADB: a read takes seconds, there are no UI events or node identities, and it types only ASCII."""

    @property
    def limitation(self) -> str | None:
        """Why plain ADB is in use, for messages."""

    def dump(self, quiet: float = 0, timeout: float = 0, *, known: Dump | None = None, thumbnail: bool = False) -> Dump:
        """Read the screen once no UI event has come for `quiet` seconds, or after `timeout`.

        A tree that equals the `known` one is not sent again.
        """

    def wait_for_event(self, after: Dump, timeout: float) -> bool:
        """Wait until the screen may have changed since a dump. False means that it has not."""

    def screenshot(self) -> bytes | None:
        """A PNG, or None when this backend cannot take one."""

    def character_boxes(self) -> dict[str, list[Rect]]:
        """Where each text's characters are drawn, by its node's identity. One that does not show has an empty box."""

    def tap(self, x: int, y: int, hold: float) -> None: ...

    def swipe(self, x1: int, y1: int, x2: int, y2: int, duration: float, rest: float = 0) -> None:
        """The finger holds still for `rest` seconds before it lifts, so that a list does not glide on."""

    def drag(self, x1: int, y1: int, x2: int, y2: int, duration: float) -> None:
        """Hold for longer than the device's long-press timeout, then move."""

    def press_key(self, code: int) -> None: ...

    def focused_field(self) -> FocusedField | None: ...

    def set_text(self, text: str, cursor: int | None = None, identity: str | None = None) -> bool:
        """Replace the content of the field with that identity, else of the focused one. False if it refuses."""

    def submit(self) -> None:
        """Press the focused field's action key."""

    def perform(self, identity: str, action: str) -> bool:
        """An accessibility action, named as in docs/helper.md. False if the node is gone or refuses."""

    def set_range(self, identity: str, value: float, drag: tuple[int, int, int, int]) -> bool:
        """Set a slider. `drag` is a short stroke that ends near the value. False if it cannot be set."""

    def type_keys(self, text: str) -> bool:
        """Type at the cursor, key by key. False, with nothing typed, if a character has no key."""
