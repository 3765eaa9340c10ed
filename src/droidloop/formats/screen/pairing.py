"""Matching elements between two reads of a screen whose views were recreated in between."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.folding import BEHIND, FRAME
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.roles import FIELDS
from droidloop.formats.screen.sameness import is_in_snackbar
from droidloop.formats.screen.view import View


def in_front(view: View) -> list[Element]:
    """What a person sees of the front window, without a snackbar or a progress bar, which go by themselves."""
    elements = view.by_window.get(view.screen.front, []) if view.screen.front else []
    return [
        each
        for each in elements
        if each.node.bounds.area
        and each.folded not in (BEHIND, FRAME)
        and each.role != "progress"
        and not is_in_snackbar(each.node)
    ]


def list_around(node: Node) -> Node | None:
    return next((each for each in node.ancestors() if each.is_list), None)


def pair(before: list[Element], after: list[Element]) -> dict[Element, Element]:
    """Each earlier element's later match. One whose label has changed is known by its id, or else by its order."""
    pairs: dict[Element, Element] = {}
    keys: tuple[Callable[[Element], Hashable], ...] = (_by_label, _by_id, _by_kind)
    for key in keys:
        taken = set(pairs.values())
        waiting: defaultdict[Hashable, deque[Element]] = defaultdict(deque)
        for element in after:
            if element not in taken:
                waiting[key(element)].append(element)
        for element in before:
            if element not in pairs and (name := key(element)) and waiting[name]:
                pairs[element] = waiting[name].popleft()
    return pairs


def _kind(element: Element) -> str:
    """A tab's role depends on whether it is selected, so controls that take a tap are one kind."""
    if element.role in FIELDS:
        return "field"
    return element.role if element.role in ("text", "list", "slider") else "control"


def _by_label(element: Element) -> Hashable:
    if not element.labels and list_around(element.node):
        # Only the row's text tells one row's checkbox from the next.
        return _kind(element), element.short_id, _row_text(element.node)
    return _kind(element), element.short_id, *element.labels[:1]


def _by_id(element: Element) -> Hashable:
    return (_kind(element), element.short_id) if element.short_id and not _is_in_row(element) else None


def _by_kind(element: Element) -> Hashable:
    return None if _is_in_row(element) else _kind(element)


def _is_in_row(element: Element) -> bool:
    """A field in a list is part of a form, and loses its placeholder once it has text."""
    return not element.node.editable and list_around(element.node) is not None


def _row_text(node: Node) -> str:
    row = next(each for each in (node, *node.ancestors()) if each.parent and each.parent.is_list)
    return next((each.text for each in row.walk() if each.text and not each.editable), "")
