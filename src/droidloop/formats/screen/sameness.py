"""When an element on one screen is the same as one on a later screen.

A view's identity does not settle it: lists recycle their rows, and a screen shows one record after another.
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice

from msgspec import Struct

from droidloop.core.store import short_hash
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node, Window
from droidloop.formats.screen.view import View

# How far, in elements, to look for the texts that tell one row's control from the next row's.
_NEIGHBOURHOOD = 6
_HEADING_LINES = 3
_RECORD_LINES = 6
_QUANTITY = re.compile(
    r"""(?<![\d\#.:,-]) (?:
        \d+ (?:[.:,]\d+)+          # a time or a price
      | \d+ (?=[ ]?%)
      | (?:^\d+|\d{1,2}) (?=[ ](?!of\b)[a-z])  # "3 items", but not "Photo 3 of 12"
      | \d{1,2} (?=\))             # "Cart (2)"
      | (?:^|(?<=:[ ])) \d{1,2} $  # "2" and "Count: 2"
    )""",
    re.VERBOSE,
)
DIGITS = re.compile(r"\d+")
_RECORD_NUMBER = re.compile(r"\d{3,}|(?<=[#-])\d+")
DESTRUCTIVE = re.compile(
    r"(?i)delete|remove|discard|erase|trash|archive|refund|löschen|entfernen|supprimer|elimina|borrar|excluir|apagar"
    r"|удалить|hapus|حذف|删除|刪除|削除|삭제"
)


class Keys(Struct):
    """An element is an earlier one if either key is the same."""

    description: str
    """What it is and on which screen. It holds across redraws, visits and restarts."""
    view: str | None
    """Which view shows it, and for which row or record. It holds when the title or a field's label changes."""


def subject(text: str) -> str:
    """A text without the numbers that change while it stays about the same thing. "Order 1041" keeps its number."""
    return _QUANTITY.sub("0", text)


def keys_of(view: View) -> dict[Element, Keys]:
    keys: dict[Element, Keys] = {}
    for window, elements in view.by_window.items():
        keys |= _WindowKeys(view, window, elements).keys()
    return keys


class _WindowKeys:
    def __init__(self, view: View, window: Window, elements: list[Element]) -> None:
        self.elements = elements
        self.package = window.root.package
        self.ids = Counter(element.short_id for element in elements)
        self.texts = [
            each for each in elements if each.role == "text" and not (each.folded or is_in_snackbar(each.node))
        ]
        fixed = [each for each in self.texts if not _list_of(each.node)]
        self.title = next((each for each in fixed if not each.node.scroller), None)
        headings = [subject(each.labels[0]) for each in fixed[:_HEADING_LINES]]
        self.record: list[str] = [number for text in headings for number in _RECORD_NUMBER.findall(text)]
        self.place = [subject(self.title.labels[0])] if self.title else []
        if view.is_dialog(window):
            # "OK" in a dialog with another question is another element.
            self.place = self.record = ["dialog", *(each.labels[0] for each in self.texts[:2])]
        shown = (each for each in elements if each.role in ("text", "field") and not is_in_snackbar(each.node))
        self.content = [each.node.text or each.labels for each in islice(shown, _RECORD_LINES)]

    def keys(self) -> dict[Element, Keys]:
        own = [self._own(element) for element in self.elements]
        repeats = Counter(own)
        rows = {
            element: (own[index], _row_labels(self.elements, index, self.title, repeated=repeats[own[index]] > 1))
            for index, element in enumerate(self.elements)
            if element.actionable
        }
        twins = Counter(rows.values())
        seen: Counter[object] = Counter()
        everything = short_hash(repr([element.labels for element in self.elements]))
        keys = {}
        for index, element in enumerate(self.elements):
            if (what := rows.get(element)) is None:
                continue
            if twins[what] > 1 or (repeats[what[0]] > 1 and not what[1]):
                # Only its position tells it from its twins, and that holds only while the screen says the same.
                seen[what] += 1
                keys[element] = Keys(self._hash(what, self.place, seen[what], twins[what], everything), None)
            else:
                keys[element] = self._keys(index, what, repeated=repeats[what[0]] > 1)
            if element.node.editable or element.role == "slider":
                keys[element].view = self._field_key(index)
        return keys

    def _own(self, element: Element) -> tuple[str, ...]:
        labels = element.labels
        if element.node.editable:
            # A field's placeholder and its error come and go.
            labels = [] if element.short_id and self.ids[element.short_id] == 1 else labels[:1]
        return (element.role, element.node.class_name, element.short_id, *labels)

    def _keys(self, index: int, what: object, *, repeated: bool) -> Keys:
        element = self.elements[index]
        identity = element.node.identity
        if element.role == "tab":
            return Keys(self._hash(what, self.place), identity and self._hash(what, identity))
        if element.role == "button" and DESTRUCTIVE.search(" ".join([*element.labels[:1], element.short_id])):
            # A wrong delete cannot be undone, so any change in the screen's first texts makes the ref stale.
            has_row = repeated or _is_in_labelled_row(self.elements, index)
            return Keys(self._hash(what, self.place, self.record, has_row or self.content), None)
        return Keys(self._hash(what, self.place, self.record), identity and self._hash(what, self.record, identity))

    def _field_key(self, index: int) -> str | None:
        """For fields and sliders. It leaves out their labels, which a field may lose to its text."""
        node = self.elements[index].node
        # With no identity, its place will do for a field that cannot have scrolled away.
        where = node.identity or ((self.place, node.bounds) if node.focused or not node.scroller else None)
        texts = [each for each in self.elements[max(0, index - _NEIGHBOURHOOD) : index] if each.role == "text"]
        row = texts[-1].labels[0] if texts and _is_row_label(texts[-1].node, node) else None
        if row and not (node.editable or _list_of(node)):
            # The text beside a slider often shows its value.
            row = DIGITS.sub("0", row)
        return where and self._hash("field", where, node.resource_id, node.password, row)

    def _hash(self, *parts: object) -> str:
        return short_hash(repr((self.package, parts)))


def is_in_snackbar(node: Node) -> bool:
    """Such text goes by itself, so it does not identify a screen."""
    return node.short_id == "snackbar_text" or any("dismiss" in each.actions for each in islice(node.ancestors(), 3))


def _list_of(node: Node) -> Node | None:
    return next((ancestor for ancestor in node.ancestors() if ancestor.is_list), None)


def _is_row_label(text: Node, field: Node) -> bool:
    container = _list_of(field)
    return _on_one_line(text, field) or (container is not None and container.holds(text))


def _around(elements: list[Element], index: int) -> list[Element]:
    return elements[max(0, index - _NEIGHBOURHOOD) : index + _NEIGHBOURHOOD + 1]


def _is_in_labelled_row(elements: list[Element], index: int) -> bool:
    """As opposed to a page about one record, which may be laid out as a list too."""
    node = elements[index].node
    item = next((each for each in (node, *node.ancestors()) if each.parent and each.parent.is_list), None)
    others = (each for each in _around(elements, index) if each.labels and each.node is not node)
    labels = (each.node for each in others if each.role != "button" or each.node is item)
    return item is not None and any(item.holds(label) or _on_one_line(label, node) for label in labels)


def _row_labels(elements: list[Element], index: int, title: Element | None, *, repeated: bool) -> tuple[str, ...]:
    """The labels that say which row a control belongs to."""
    element = elements[index]
    node, container = element.node, _list_of(element.node)
    is_whole_row = (
        container is not None and node.parent is container and node.bounds.width * 5 >= container.bounds.width * 4
    )
    if element.role == "list" or (element.labels and not repeated and (is_whole_row or element.role == "tab")):
        return ()
    around = _around(elements, index)
    nearby = [each for each in around if each.labels not in ([], element.labels) and each.role != "list"]
    group = next((each for each in node.ancestors() if any(each.holds(other.node) for other in nearby)), None)
    members = [each for each in nearby if group and group.holds(each.node)]
    beside = [each for each in members if _on_one_line(each.node, node) and not each.node.editable]
    if not (container or repeated) and (element.labels or element.short_id):
        return tuple(subject(each.labels[0]) for each in beside if each.role == "text" and each is not title)[:1]
    before = [each for each in members if around.index(each) < around.index(element)]
    has_own_row = group is not None and group is not container
    chosen = (before[:1] + beside or members[:1]) if has_own_row else (beside or before[-1:])
    return tuple(each.labels[0] for each in chosen)


def _on_one_line(one: Node, other: Node) -> bool:
    return one.bounds.intersection(other.bounds).height > 0
