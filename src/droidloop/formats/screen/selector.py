"""The `selector` argument: conditions on a node, all of which must hold."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.patterns import MATCH_SECONDS, compile_pattern
from droidloop.formats.screen.model import Node, Screen

_Text = Annotated[str, Meta(max_length=4096)]
_ATTRIBUTES = {"package_name": "package"}


class Selector(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    text: _Text | None = None
    text_contains: _Text | None = None
    text_regex: _Text | None = None
    resource_id: _Text | None = None
    resource_id_regex: _Text | None = None
    class_name: _Text | None = None
    description: _Text | None = None
    description_contains: _Text | None = None
    description_regex: _Text | None = None
    package_name: _Text | None = None
    clickable: bool | None = None
    enabled: bool | None = None
    checked: bool | None = None
    selected: bool | None = None
    instance: Annotated[int, Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        if not self.conditions():
            raise AndroidError(Code.INVALID_INPUT, "The selector is empty.", "Give it a field such as text.")

    def conditions(self) -> dict[str, str | int | bool]:
        return {name: value for name, value in structs.asdict(self).items() if value is not None}

    def select(self, screen: Screen) -> list[Node]:
        """The matching nodes: the front window's first, each window's in document order."""
        front = screen.front
        nodes = [node for window in sorted(screen.windows, key=lambda each: each is not front) for node in window.nodes]
        for name, wanted in self.conditions().items():
            if name != "instance":
                nodes = list(filter(_condition(name, wanted), nodes))
        return nodes if self.instance is None else nodes[self.instance : self.instance + 1]


def _condition(name: str, wanted: object) -> Callable[[Node], bool]:
    attribute = name.removesuffix("_contains").removesuffix("_regex")

    def value(node: Node) -> str | bool:
        # UIAutomator reports an empty field's hint as its text, and selectors are written against that.
        found: str | bool = (
            node.text or node.hint if attribute == "text" else getattr(node, _ATTRIBUTES.get(attribute, attribute))
        )
        return found

    if name.endswith("_contains"):
        return lambda node: str(wanted) in str(value(node))
    if name.endswith("_regex"):
        matches = _whole_match(name, str(wanted))
        return lambda node: matches(str(value(node)))
    if name == "resource_id":
        return lambda node: wanted in (node.resource_id, node.short_id)
    return lambda node: value(node) == wanted


def _whole_match(name: str, pattern: str) -> Callable[[str], bool]:
    try:
        compiled = compile_pattern(pattern, re.DOTALL)
    except ValueError as error:
        message = f"selector.{name} is not a usable regular expression: {error}."
        raise AndroidError(Code.INVALID_INPUT, message, "Correct it, or match literal text.") from None
    end = time.monotonic() + MATCH_SECONDS

    def matches(text: str) -> bool:
        try:
            return compiled.fullmatch(text, timeout=max(end - time.monotonic(), 0.01)) is not None
        except TimeoutError:
            message = f"selector.{name} took more than {MATCH_SECONDS} s to match."
            raise AndroidError(Code.INVALID_INPUT, message, "Use a pattern without nested repeats.") from None

    return matches
