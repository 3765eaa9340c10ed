"""A wait or an expectation as a step of the journal, from which a saved flow gets its assertions."""

from __future__ import annotations

from droidloop.device.journal import Step
from droidloop.formats.screen.landmarks import landmarks_of
from droidloop.formats.screen.locator import Locator, locator_of
from droidloop.formats.screen.match import folded
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.refs import REF
from droidloop.formats.screen.view import View


def assertion_step(
    view: View, node: Node | None, target: str, state: str = "exists", timeout: float | None = None
) -> Step:
    """`target` is the `#id`, label or ref that was asked for, and `node` what it matched, if anything ever did."""
    if node:
        element = _as_asked(view, node, target, with_text=state == "text")
        element.scrolls = state != "gone" and any(each.scrollable for each in node.ancestors())
    elif target.startswith("#"):
        element = Locator(id=target[1:].rpartition("/")[2])
    else:
        element = Locator(text=None if REF.fullmatch(target) else target)
    arguments = {"state": state, "timeout": timeout}
    return Step(operation="wait_for_element", arguments=arguments, element=element, screen=landmarks_of(view))


def _as_asked(view: View, node: Node, target: str, *, with_text: bool) -> Locator:
    """An action is best found again by its id. An assertion on a label must keep to the label."""
    short_id = node.short_id if target.startswith("#") else None
    if with_text and not node.password:
        return Locator(text=node.text, id=short_id)
    if short_id:
        return Locator(id=short_id)
    labels = (label for each in node.walk() for label in (each.text, each.description, each.hint) if label)
    if label := next((label for label in labels if folded(label) == folded(target)), None):
        return Locator(text=label)
    found = locator_of(node, view.screen)
    return Locator(text=found.text or found.label, id=None if found.label else found.id)
