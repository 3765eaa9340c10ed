"""A description of a node that still finds it after a restart or a rebuild."""

from __future__ import annotations

from collections.abc import Iterable

from droidloop.core.result import Record
from droidloop.formats.screen.model import Node, Screen

_LEAST_VISIBLE_SHARE = 0.1
_LONGEST_LABEL = 500


class Locator(Record, kw_only=True):
    """Nodes that have `text` (as text, description or hint) and `id`, where given; of those, the `index`th."""

    text: str | None = None
    id: str | None = None
    index: int | None = None
    """From the top, then from the left. Absent when only one node matches."""
    label: str | None = None
    """What a person would call a node that is found by its id."""
    bounds: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Where the node was: the last resort for one with no label and no id."""
    long_content: int = 0
    """A field's length, in whole fifties, which says how much to erase without giving a password's length away."""

    @property
    def has_name(self) -> bool:
        return bool(self.text or self.id)


def locator_of(node: Node, screen: Screen) -> Locator:
    """The least that tells a node from the others: its id, else its label, else both, else with an index."""
    holder, label = _label_of(node)
    options = [
        (node, Locator(id=node.short_id or None)) if not (label and _has_shared_id(node)) else None,
        (holder, Locator(text=label)),
        (holder, Locator(text=label, id=holder.short_id or None)),
    ]
    nodes = visible_nodes(screen)
    usable = [(each[0], each[1], _matches(each[1], nodes)) for each in options if each and each[1].has_name]
    best = next((locator for wanted, locator, matches in usable if matches == [wanted]), None)
    for wanted, locator, matches in reversed(usable):
        if best is None and wanted in matches:
            best, locator.index = locator, matches.index(wanted)
    best = best or Locator()
    best.label = None if best.text else label
    best.bounds = (node.bounds.left, node.bounds.top, node.bounds.right, node.bounds.bottom)
    best.long_content = len(node.text) // 50 * 50 if node.editable else 0
    return best


def locate(locator: Locator, screen: Screen) -> list[Node]:
    """The nodes that a locator describes."""
    nodes = visible_nodes(screen)
    if not locator.has_name:
        return [node for node in nodes if node.bounds == locator.bounds][-1:]
    matches = _matches(locator, nodes)
    return matches if locator.index is None else matches[locator.index : locator.index + 1]


def visible_nodes(screen: Screen) -> list[Node]:
    """Those that are on the screen, or hold one that is. As in Maestro, being covered does not hide a node."""
    nodes = screen.nodes
    on_screen = [
        node
        for node in nodes
        if node.bounds.area and node.bounds.intersection(screen.bounds).area >= _LEAST_VISIBLE_SHARE * node.bounds.area
    ]
    kept = ancestors_of(on_screen).union(on_screen)
    return [node for node in nodes if node in kept]


def ancestors_of(nodes: Iterable[Node]) -> set[Node]:
    found: set[Node] = set()
    for node in nodes:
        for ancestor in node.ancestors():
            if ancestor in found:
                break
            found.add(ancestor)
    return found


def labels_of(node: Node) -> set[str]:
    """What Maestro compares a selector's text with."""
    return {form for label in (node.text, node.hint, node.description) for form in (label, label.replace("\n", " "))}


def _matches(locator: Locator, nodes: list[Node]) -> list[Node]:
    """As in Maestro, case is ignored and the deepest match wins, so that a saved flow finds the same node."""
    text, short_id = locator.text and locator.text.lower(), locator.id and locator.id.lower()
    matches = [
        node
        for node in nodes
        if (not short_id or node.short_id.lower() == short_id) and (not text or text in map(str.lower, labels_of(node)))
    ]
    outer = ancestors_of(matches)
    return sorted((node for node in matches if node not in outer), key=lambda node: (node.bounds.top, node.bounds.left))


def _label_of(node: Node) -> tuple[Node, str | None]:
    """The first label in a node. That of a control inside it will not do, since a tap there means something else."""
    pending = [node]
    while pending:
        each = pending.pop()
        # A field's content changes, so only its hint and description name it.
        label = each.hint or each.description if each.editable else each.text or each.description
        if label.strip() and len(label) <= _LONGEST_LABEL:
            return each, label
        pending += (child for child in reversed(each.children) if not child.clickable)
    return node, None


def _has_shared_id(node: Node) -> bool:
    """A row's id is also that of rows off the screen, and Android's `button1` is that of every dialog's."""
    return node.resource_id.startswith("android:") or any(ancestor.is_list for ancestor in node.ancestors())
