"""Finding the nodes that a flow's selector means, by Maestro's rules."""

from __future__ import annotations

from droidloop.formats.maestro import values
from droidloop.formats.maestro.commands import Query
from droidloop.formats.maestro.patterns import matches_whole
from droidloop.formats.screen.locator import ancestors_of, labels_of
from droidloop.formats.screen.model import Node

_LONG_TEXT = 200
_SQUARE_TOLERANCE = 0.03


def select(query: Query, nodes: list[Node]) -> list[Node]:
    """The matches among `nodes`, which are in document order. A command uses the first."""
    if query.child_of:
        parents = select(query.child_of, nodes)
        inside = set(parents[0].walk()) if parents else set()
        nodes = [node for node in nodes if node in inside]
    found = nodes
    if _has_own_conditions(query):
        found = [node for node in nodes if _fits(query, node)]
        outer = ancestors_of(found)
        found = [node for node in found if node not in outer]
    found = _related(query, found, nodes)
    if query.index is None:
        return sorted(found, key=lambda node: not node.clickable)
    found = sorted(found, key=lambda node: (node.bounds.top, node.bounds.left))
    index = int(values.number(query.index))
    return [found[index]] if -len(found) <= index < len(found) else []


def _has_own_conditions(query: Query) -> bool:
    states = (query.enabled, query.selected, query.checked, query.focused)
    return any(each is not None for each in (query.text, query.id, query.width, query.height, query.traits, *states))


def _fits(query: Query, node: Node) -> bool:
    states = zip(
        (query.enabled, query.selected, query.checked, query.focused),
        (node.enabled, node.selected, node.checked, node.focused),
        strict=True,
    )
    sizes = ((query.width, node.bounds.width), (query.height, node.bounds.height))
    return (
        (query.text is None or _has_text(query.text, node))
        and (query.id is None or any(matches_whole(query.id, each) for each in {node.resource_id, node.short_id}))
        and all(wanted in (None, actual) for wanted, actual in states)
        and all(wanted is None or abs(wanted - actual) <= query.tolerance for wanted, actual in sizes)
        and all(_has_trait(trait, node) for trait in (query.traits or "").split())
    )


def _has_text(pattern: str, node: Node) -> bool:
    labels = labels_of(node)
    return pattern in labels or any(matches_whole(pattern, label) for label in labels)


def _has_trait(trait: str, node: Node) -> bool:
    match values.choice(trait, values.TRAITS):
        case "long-text":
            return len(node.text) > _LONG_TEXT
        case "square":
            return abs(node.bounds.width - node.bounds.height) < _SQUARE_TOLERANCE * node.bounds.height
        case _:
            # Android gives every node a text, if only an empty one.
            return True


def _related(query: Query, found: list[Node], nodes: list[Node]) -> list[Node]:
    """Positions compare top or left edges, against any node that matches the anchor."""
    for anchor, edge, sign in (
        (query.below, "top", 1),
        (query.above, "top", -1),
        (query.right_of, "left", 1),
        (query.left_of, "left", -1),
    ):
        if anchor:
            edges = [sign * getattr(node.bounds, edge) for node in select(anchor, nodes)]
            limit = min(edges, default=None)
            found = [node for node in found if limit is not None and sign * getattr(node.bounds, edge) > limit]
    if query.contains_child:
        parents = {node.parent for node in select(query.contains_child, nodes)}
        found = [node for node in found if node in parents]
    for descendant in query.contains_descendants:
        holders = ancestors_of(select(descendant, nodes))
        found = [node for node in found if node in holders]
    return found
