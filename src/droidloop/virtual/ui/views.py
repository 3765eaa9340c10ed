"""Views and windows, as accessibility sees them."""

import itertools
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

Action = Callable[[], object]
_field_ids = itertools.count(1)


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def __str__(self) -> str:
        return f"[{self.left},{self.top}][{self.right},{self.bottom}]"

    @property
    def empty(self) -> bool:
        return self.left >= self.right or self.top >= self.bottom

    def contains(self, x: int, y: int) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def clipped(self, to: "Rect") -> "Rect":
        left, top, right, bottom = self
        return Rect(max(left, to.left), max(top, to.top), min(right, to.right), min(bottom, to.bottom))

    def band(self, top: int, height: int, margin: int = 42) -> "Rect":
        """A strip across this rectangle, `top` pixels below its upper edge."""
        return Rect(self.left + margin, self.top + top, self.right - margin, self.top + top + height)


@dataclass(eq=False)
class Field:
    """The content of an EditText. The selection counts characters."""

    hint: str = ""
    text: str = ""
    password: bool = False
    multiline: bool = False
    digits_only: bool = False
    max_length: int | None = None
    error: str = ""
    on_enter: Action | None = None
    start: int = 0
    end: int = 0
    on_change: Action | None = None
    echoes: bool = False
    """As in Flutter, text that is set is reported back at once, and reaches the field only with the next frame."""
    echo: str | None = None
    node_id: int = field(default_factory=lambda: next(_field_ids))

    @property
    def shown(self) -> str:
        return self.echo or ("•" * utf16_length(self.text) if self.password else self.text) or self.hint

    def replace(self, text: str) -> None:
        self.start, self.end = 0, len(self.text)
        self.insert(text)

    def insert(self, text: str) -> None:
        if self.digits_only:
            text = "".join(character for character in text if character in "0123456789")
        before, after = self.text[: self.start], self.text[self.end :]
        if self.max_length is not None:
            text = text[: max(0, self.max_length - len(before) - len(after))]
        self.text, self.error = before + text + after, ""
        self.move_to(len(before + text))
        if self.on_change:
            self.on_change()

    def move_to(self, position: int) -> None:
        self.start = self.end = max(0, min(position, len(self.text)))


@dataclass
class Scroller:
    offset: int = 0
    limit: int = 0


@dataclass(eq=False)
class View:
    """`states` holds the names of the dump's attributes that are true, and "disabled"."""

    kind: str
    bounds: Rect
    text: str = ""
    id: str = ""
    description: str = ""
    children: list["View"] = field(default_factory=list)
    states: frozenset[str] = frozenset()
    on_click: Action | None = None
    on_long_click: Action | None = None
    input: Field | None = None
    scroller: Scroller | None = None
    hint: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    """More of the helper's attributes, such as `range` and `tooltip`."""
    on_set_range: Callable[[float], object] | None = None
    opacity: Callable[[], float] = lambda: 1
    """Only pictures show it, and a change of it sends no event."""
    node_id: str = ""

    def number(self, path: str = "") -> None:
        """Give each view its node id. It goes by place in the tree, so a list's rows share ids as recycled views do."""
        place = f"{path}/{self.kind}{self.id}"
        self.node_id = self.attributes.get("node-id") or str(self.input.node_id if self.input else crc(place))
        seen: Counter[str] = Counter()
        for child in self.children:
            seen[child.kind + child.id] += 1
            child.number(f"{place}[{seen[child.kind + child.id]}]")

    def walk(self) -> Iterator["View"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def find(self, x: int, y: int, wanted: Callable[["View"], object]) -> "View | None":
        """The uppermost wanted view under a point."""
        if not self.bounds.contains(x, y):
            return None
        for child in reversed(self.children):
            if found := child.find(x, y, wanted):
                return found
        return self if wanted(self) else None

    def clip(self, to: Rect) -> "View":
        self.bounds = self.bounds.clipped(to)
        self.children = [child for child in self.children if not child.clip(self.bounds).bounds.empty]
        return self


@dataclass(eq=False)
class Window:
    title: str
    package: str
    root: View
    type: str = "application"
    id: int = 0

    def identity(self, view: View) -> str:
        return f"{self.id}:{view.node_id}"

    def resource_id(self, view: View) -> str:
        """An id that starts with @ belongs to the window's package."""
        return f"{self.package}:id/{view.id[1:]}" if view.id.startswith("@") else view.id


def crc(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2
