"""What can be done on a screen, named so that it can be done again after a restart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from droidloop.core.result import quoted
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.pairing import in_front, list_around
from droidloop.formats.screen.risk import is_risky, words_of
from droidloop.formats.screen.roles import FIELDS
from droidloop.formats.screen.view import View

Verb = Literal["tap", "hold", "tick", "type", "slide", "scroll", "back"]
_FEWEST_ROWS = 4
_DIGITS = re.compile(r"\d+")
_WAY_OUT = re.compile(r"(?:navigate |go )?(?:up|back)|cancel|close(?: .*)?|dismiss|no|not now")


class Control(Struct, frozen=True):
    role: str
    id: str = ""
    label: str = ""
    """Outside a list, each number in it is replaced by 0, so that "Cart (2)" stays the same control."""
    place: int = 0
    """Among the screen's controls that have the same role, id and label."""
    rows: tuple[object, ...] | None = None
    """For a control in a list, a key that the same control has in every row."""

    @property
    def is_way_out(self) -> bool:
        return _WAY_OUT.fullmatch(self.label.casefold()) is not None

    def __str__(self) -> str:
        return quoted(self.label or f"#{self.id}", 40) if self.label or self.id else f"unnamed {self.role}"


class Move(Struct, frozen=True):
    verb: Verb
    control: Control = Control("")
    text: str = ""

    def __str__(self) -> str:
        if self.verb in ("back", "scroll"):
            return self.verb
        if self.verb == "type":
            return (
                f"type {'a password' if self.control.role == 'password' else quoted(self.text, 30)} in {self.control}"
            )
        return f"{self.verb} {self.control}" + (f" to {self.text}" if self.text else "")


BACK = Move("back")


class ControlFilter:
    """Which controls are left alone."""

    def __init__(self, avoid: list[str], allow_risky: bool) -> None:
        self._ids = {name[1:].casefold() for name in avoid if name.startswith("#")}
        self._words = [name.strip().casefold() for name in avoid if not name.startswith("#")]
        self._allow_risky = allow_risky
        self.avoided: dict[str, None] = {}

    def allows(self, element: Element, question: list[str]) -> bool:
        """`question` has a dialog's texts: under "Delete it?", "OK" deletes."""
        names = [*element.labels, element.short_id]
        is_harmless = element.role in ("list", *FIELDS)
        risky = is_risky(names) or (is_risky(question) and not _WAY_OUT.fullmatch(words_of(names[0])))
        # An icon with no label and no id could be anything.
        risky = risky or (not any(names) and element.role not in ("slider", "rating"))
        named = any(word in label.casefold() for word in self._words for label in element.labels)
        if named or element.short_id.casefold() in self._ids or (risky and not (self._allow_risky or is_harmless)):
            self.avoided[quoted(names[0] or element.role, 40)] = None
            return False
        return True


def controls_of(view: View, control_filter: ControlFilter) -> dict[Control, Element]:
    """Those of the front window that may be used, in the screen's order."""
    front, elements = view.screen.front, in_front(view)
    is_dialog = front is not None and view.is_dialog(front)
    question = [each.labels[0] for each in elements if each.role == "text"][:3] if is_dialog else []
    usable = [each for each in elements if each.ref and each.enabled and not each.folded]
    shapes = Counter(map(_row_shape, usable))
    seen: Counter[object] = Counter()
    controls = {}
    for element in usable:
        shape = _row_shape(element)
        rows = shape if shape and shapes[shape] >= _FEWEST_ROWS else None
        label = element.labels[0] if element.labels and element.role != "list" else ""
        if element.node.editable and element.short_id:
            # Its placeholder goes once it has text.
            label = ""
        name = (element.role, element.short_id, label if rows else _DIGITS.sub("0", label))
        if control_filter.allows(element, question):
            controls[Control(*name, seen[name], rows)] = element
        seen[name] += 1
    return controls


def moves_of(controls: dict[Control, Element]) -> Iterator[Move]:
    """Without typing and ticking, which are done on the way to a button."""
    for control, element in controls.items():
        node = element.node
        if control.role == "list":
            yield Move("scroll", control)
        elif control.role == "slider":
            yield from (Move("slide", control, end) for end in ("0%", "100%"))
        elif control.role not in FIELDS and not is_form_box(control) and not (node.selected and control.role == "tab"):
            if node.clickable or not node.long_clickable:
                yield Move("tap", control)
            if node.long_clickable:
                yield Move("hold", control)


def is_form_box(control: Control) -> bool:
    return control.role == "checkbox" and control.rows is None


def _row_shape(element: Element) -> tuple[object, ...] | None:
    """Switches and fields in a list are settings, and each does something else."""
    rows, node = list_around(element.node), element.node
    if rows is None or element.role in ("switch", "list", *FIELDS):
        return None
    return rows.short_id, element.role, element.short_id, node.class_name, node.bounds.width // 20
