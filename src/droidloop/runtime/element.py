"""The `target` and `selector` arguments, and the result fields that describe what they matched."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Record, quoted
from droidloop.formats.screen.match import find_target, not_found
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.selector import Selector
from droidloop.formats.screen.view import View
from droidloop.runtime.observer import Observation

Target = Annotated[str, Meta(min_length=1, max_length=4096, description="Ref (e7), #id or label")]


class Point(Record):
    x: int
    y: int


class Bounds(Record):
    left: int
    top: int
    right: int
    bottom: int


class ElementInfo(Record, rename="camel"):
    text: str
    resource_name: str
    class_name: str
    content_description: str
    clickable: bool
    enabled: bool


class Match(Struct):
    view: View
    node: Node
    count: int
    steps: list[str] = []
    """What was done to reach it, such as "hid the keyboard"."""

    @property
    def name(self) -> str:
        return self.view.name_of(self.node) + (f" (first of {self.count})" if self.count > 1 else "")


class MatchResult(Observation, kw_only=True):
    """The fields are absent when the action was not aimed at an element."""

    ref: str | None = None
    match_count: int | None = None
    bounds: Bounds | None = None
    center: Point | None = None
    element: ElementInfo | None = None

    def set_match(self, match: Match) -> None:
        node, element = match.node, match.view.element_of(match.node)
        self.ref = element.ref if element else None
        self.match_count = match.count
        self.bounds = Bounds(*node.bounds)
        self.center = Point(*node.bounds.center)
        self.element = element_info(node)
        if match.steps:
            self.notes = [f"{' and '.join(match.steps)} first", *self.notes]


def element_info(node: Node) -> ElementInfo:
    return ElementInfo(node.text, node.resource_id, node.class_name, node.description, node.clickable, node.enabled)


def check_choice(target: str | None, selector: Selector | None, *, required: bool) -> None:
    if (target and selector) or (required and not (target or selector)):
        message = "Give target or selector, not both." if target else "The element is missing."
        raise AndroidError(Code.INVALID_INPUT, message, 'For example {"target": "Sign in"}.')


def find(view: View, target: str | None, selector: Selector | None, *, field: bool = False) -> Match:
    if selector is None:
        assert target is not None
        return Match(view, find_target(view, target, field=field), 1)
    nodes = selector.select(view.screen)
    if not nodes:
        conditions = selector.conditions()
        text = next((value for value in conditions.values() if isinstance(value, str)), "")
        raise not_found(
            view, text.rpartition(":id/")[2], f"element with {naming(None, selector)}", {"selector": conditions}
        )
    return Match(view, nodes[0], len(nodes))


def naming(target: str | None, selector: Selector | None) -> str:
    """The argument as a message repeats it."""
    if selector is None:
        return quoted(target or "", 80)
    shown = {
        name: quoted(value, 80) if isinstance(value, str) else value for name, value in selector.conditions().items()
    }
    return " ".join(f"{name}={value}" for name, value in shown.items())
