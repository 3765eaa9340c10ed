"""Refs. Each is bound for good to a description of what an element is, never to where it is drawn."""

from __future__ import annotations

import re
from collections import Counter

from msgspec import Struct

from droidloop.core.store import short_hash
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node, Window
from droidloop.formats.screen.view import View

REF = re.compile(r"e[1-9]\d{0,11}")
_REMEMBERED = 2000
# How far, in elements, to look for the texts that tell one row's control from the next row's.
_NEIGHBOURHOOD = 6
_DIGITS = re.compile(r"\d+")


class RefTable(Struct):
    next_number: int = 1
    numbers: dict[str, int] = {}
    """By identity, oldest first. A number that is forgotten is never given out again."""

    def assign(self, view: View) -> bool:
        """Give each actionable element its ref. True if the table changed."""
        first_new = self.next_number
        identities = _identities(view)
        for element, identity in identities.items():
            number = self.numbers.pop(identity, None)
            if number is None:
                number = self.next_number
                self.next_number += 1
            self.numbers[identity] = number
            element.ref = f"e{number}"
        if (excess := len(self.numbers) - len(identities) - _REMEMBERED) > 0:
            self.numbers = dict(list(self.numbers.items())[excess:])
        return self.next_number != first_new


def _identities(view: View) -> dict[Element, str]:
    described: dict[Element, str] = {}
    adrift: set[Element] = set()
    for window, elements in view.by_window.items():
        place = _place(view, window, elements)
        ids = Counter(element.short_id for element in elements)
        own = [_own(element, has_own_id=bool(element.short_id) and ids[element.short_id] == 1) for element in elements]
        repeats = Counter(own)
        for index, element in enumerate(elements):
            if element.actionable:
                company = _company(elements, index, repeats[own[index]] > 1)
                described[element] = repr((place, own[index], company))
                if repeats[own[index]] > 1 and not company:
                    adrift.add(element)
    twins = Counter(described.values())
    # Only its position tells a twin from the other, and that holds only while the screen says the same.
    content = (
        short_hash(repr([element.labels for element in view.elements])) if adrift or len(twins) < len(described) else ""
    )
    seen: Counter[str] = Counter()
    for element, description in described.items():
        if twins[description] > 1 or element in adrift:
            seen[description] += 1
            described[element] += repr((seen[description], twins[description], content))
    return {element: short_hash(description) for element, description in described.items()}


def _own(element: Element, *, has_own_id: bool) -> tuple[str, ...]:
    # Some fields lose their hint once they hold text.
    labels = [] if element.node.editable and has_own_id else element.labels
    return (element.role, element.node.class_name, element.short_id, *labels)


def _place(view: View, window: Window, elements: list[Element]) -> tuple[str, ...]:
    """Which screen this is, so that one dialog's "OK" is not another's."""
    texts = (element for element in elements if element.role == "text")
    if view.is_dialog(window):
        return (window.root.package, "dialog", *(text.labels[0] for text, _ in zip(texts, range(2), strict=False)))
    fixed = (
        text.labels[0] for text in texts if not any(each.scrollable or each.is_list for each in text.node.ancestors())
    )
    # A clock or a counter at the top does not make it another screen.
    return (window.root.package, _DIGITS.sub("0", next(fixed, "")))


def _company(elements: list[Element], index: int, repeated: bool) -> list[str]:
    """The labels that say which row a control belongs to."""
    element = elements[index]
    node = element.node
    if element.role == "list":
        return []
    container = next((ancestor for ancestor in node.ancestors() if ancestor.is_list), None)
    is_whole_row = container is not None and node.bounds.width * 5 >= container.bounds.width * 4
    if element.labels and not repeated and is_whole_row and node.parent is container:
        return []
    start = max(0, index - _NEIGHBOURHOOD)
    nearby = [each for each in elements[start : index + _NEIGHBOURHOOD + 1] if each.labels not in ([], element.labels)]
    group = next((each for each in node.ancestors() if any(each.holds(other.node) for other in nearby)), None)
    company = [each for each in nearby if group and group.holds(each.node) and each.role != "list"]
    beside = [each.labels[0] for each in company if _on_one_line(each.node, node) and not each.node.editable]
    if not (container or repeated) and (element.labels or element.short_id):
        return [_DIGITS.sub("0", label) for label in beside[:1]]
    before = [each.labels[0] for each in company if each.node.id < node.id]
    if group is container or group is None:
        return beside or before[-1:]
    return before[:1] + beside or [each.labels[0] for each in company[:1]]


def _on_one_line(one: Node, other: Node) -> bool:
    return min(one.bounds.bottom, other.bounds.bottom) > max(one.bounds.top, other.bounds.top)
