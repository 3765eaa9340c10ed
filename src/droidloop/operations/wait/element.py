"""Waiting for an element."""

from __future__ import annotations

import time
from typing import Annotated, Literal

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.formats.screen.folding import BEHIND
from droidloop.formats.screen.match import matching_nodes, near_misses
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.selector import Selector
from droidloop.formats.screen.view import View
from droidloop.runtime.assertion import assertion_step
from droidloop.runtime.element import Match, MatchResult, Target, check_choice, naming
from droidloop.runtime.observer import Observer
from droidloop.runtime.waiting import PollInterval, Wait

State = Literal["exists", "gone", "clickable", "text"]


class Awaited(MatchResult, kw_only=True):
    state: State
    exists: bool
    clickable: bool | None = None
    text: str | None = None
    attempts: int
    elapsed_ms: int


class WaitForElement(Wait[Awaited], kw_only=True):
    """Wait until an element exists, is gone, is clickable or has expected_text. Ends early on a crash."""

    target: Target | None = None
    selector: Selector | None = None
    state: State = "exists"
    expected_text: Annotated[str, Meta(max_length=4096)] | None = None
    poll_interval: PollInterval = 0.25

    def __post_init__(self) -> None:
        check_choice(self.target, self.selector, required=True)
        if self.state == "text" and self.expected_text is None:
            raise AndroidError(Code.INVALID_INPUT, "The state text needs expected_text.", "Pass the exact text.")

    def wait(self, observer: Observer) -> Awaited:
        start, name = time.monotonic(), naming(self.target, self.selector)
        seen: tuple[View, Node] | None = None
        for attempt, view in self.screens(observer, self.poll_interval):
            nodes = self._showing(view)
            node = next((node for node in nodes if self._is_ready(view, node)), None)
            seen = (view, node or nodes[0]) if nodes else seen
            if node is None and (nodes or self.state != "gone"):
                continue
            seen_on, seen_node = seen or (view, None)
            step = assertion_step(seen_on, seen_node, self._as_target(), self.state, self.timeout)
            observer.ctx.record(observer.device.typed_passwords.hide(step))
            elapsed_ms = round((time.monotonic() - start) * 1000)
            result = Awaited(
                serial=observer.device.serial,
                summary=f"found {view.name_of(node)}" if node else f"{name} is gone",
                state=self.state,
                exists=bool(nodes),
                clickable=_takes_taps(view, node) if node else None,
                text=node.text if node else None,
                attempts=attempt,
                elapsed_ms=elapsed_ms,
            )
            if node:
                result.set_match(Match(view, node, len(nodes)))
            return result
        last: dict[str, object] = {"exists": bool(nodes)}
        if nodes:
            last |= {"clickable": _takes_taps(view, nodes[0]), "text": nodes[0].text}
        outcome = {"exists": "appear", "gone": "go", "clickable": "become clickable"}
        wanted = outcome.get(self.state) or f"get the text {quoted(self.expected_text or '', 80)}"
        error = self.timed_out(observer, f"{name} did not {wanted}", last)
        if self.target and not nodes and (misses := near_misses(view, self.target)):
            error.next_step = f"Near misses: {'; '.join(misses)}."
        raise error

    def _as_target(self) -> str:
        if self.selector is None:
            return self.target or ""
        by_id = self.selector.resource_id and f"#{self.selector.resource_id}"
        return self.selector.text or self.selector.description or by_id or ""

    def _showing(self, view: View) -> list[Node]:
        nodes = self.selector.select(view.screen) if self.selector else matching_nodes(view, self.target or "")
        return [node for node in nodes if _shows(view, node)]

    def _is_ready(self, view: View, node: Node) -> bool:
        if self.state == "clickable":
            return _takes_taps(view, node)
        return self.state == "exists" or (self.state == "text" and node.text == self.expected_text)


def _shows(view: View, node: Node) -> bool:
    """A screen that an app keeps behind the current one is still in the tree."""
    element = view.element_of(node)
    if element and element.folded == BEHIND:
        return False
    return bool(node.bounds.area or (element and element.actionable and element.node.bounds.area))


def _takes_taps(view: View, node: Node) -> bool:
    element = view.element_of(node)
    return (node.clickable and node.enabled) or bool(element and element.actionable and element.enabled)
