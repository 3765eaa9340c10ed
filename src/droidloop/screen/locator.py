"""A description of a node that still finds it after a restart or a rebuild."""

from __future__ import annotations

from droidloop.result import Record
from droidloop.screen.model import Node, Screen


class Locator(Record):
    """Nodes that have `text` (as text, description or hint) and `id`, where given; of those, the `index`th."""

    text: str | None = None
    id: str | None = None
    index: int | None = None
    """From the top, then from the left. Absent when only one node matches."""
    point: tuple[int, int] | None = None
    """The last resort, for a node with no label and no id."""


def locator_of(node: Node, screen: Screen) -> Locator:
    """The least that tells a node from the others: its id, else its label, else both, else with an index."""
    # A field's content changes, so only its hint and description name it.
    labels = (each.hint or each.description if each.editable else each.text or each.description for each in node.walk())
    label = next(filter(None, labels), None)
    holder = next((each for each in node.walk() if label in (each.text, each.description, each.hint)), node)
    options = [
        (node, Locator(id=node.short_id or None)) if not _in_list(node) or not label else None,
        (holder, Locator(text=label)),
        (holder, Locator(text=label, id=holder.short_id or None)),
    ]
    usable = [option for option in options if option and (option[1].text or option[1].id)]
    for wanted, locator in usable:
        if locate(locator, screen) == [wanted]:
            return locator
    for wanted, locator in reversed(usable):
        if wanted in (matches := locate(locator, screen)):
            return Locator(locator.text, locator.id, matches.index(wanted))
    return Locator(point=node.bounds.center)


def locate(locator: Locator, screen: Screen) -> list[Node]:
    """The nodes that a locator describes. As in Maestro, case is ignored and the deepest match wins."""
    if locator.text is None and locator.id is None:
        return []
    text = locator.text and locator.text.lower()
    matches = [
        node
        for node in screen.nodes
        if (locator.id is None or node.short_id == locator.id)
        and (text is None or text in (node.text.lower(), node.description.lower(), node.hint.lower()))
    ]
    outer = {ancestor for node in matches for ancestor in node.ancestors()}
    deepest = sorted(
        (node for node in matches if node not in outer), key=lambda node: (node.bounds.top, node.bounds.left)
    )
    return deepest if locator.index is None else deepest[locator.index : locator.index + 1]


def _in_list(node: Node) -> bool:
    """A row's id is shared with rows that are not on screen now."""
    return any(ancestor.is_list for ancestor in node.ancestors())
