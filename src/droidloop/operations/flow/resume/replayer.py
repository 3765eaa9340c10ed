"""Doing one journalled step again, on the element that it was for and only inside one app."""

from __future__ import annotations

from typing import Any

from droidloop.core.errors import AndroidError, Code
from droidloop.device import journal
from droidloop.device.journal import Step
from droidloop.formats.screen.locator import Locator, locate
from droidloop.formats.screen.match import near_misses, require_enabled, touch_point
from droidloop.formats.screen.model import Node
from droidloop.operations.flow.engine.driver import FlowDriver
from droidloop.runtime.operation import Context

_ELEMENT_SECONDS = 5
_ABOUT_AN_APP = ("launch_app", "stop_app", "open_deep_link")


class Replayer:
    def __init__(self, ctx: Context, package: str) -> None:
        self._package = package
        self.driver = FlowDriver(ctx, _ELEMENT_SECONDS)
        self.driver.events = self.driver.begin({package})

    def perform(self, step: Step, secret: str | None) -> None:
        """`secret` is the text or link that the step withheld."""
        driver, package = self.driver, self._package
        if step.package not in ("", package):
            raise AndroidError(Code.FLOW_FAILED, f"it was done in {step.package}, outside the app")
        name, arguments = step.operation, {**step.arguments, "observe": False}
        if secret is not None:
            arguments["text" if name == "input_text" else "uri"] = secret
        if name in _ABOUT_AN_APP:
            arguments["package"] = package
        elif not driver.wait(lambda: driver.view().screen.package == package, driver.timeout):
            raise AndroidError(Code.FLOW_FAILED, f"{driver.last_view.screen.package} is in front, not the app")
        if step.element:
            name = self._aim(name, arguments, step.element)
        with journal.withholding({step.secret: secret} if step.secret and secret else {}):
            driver.act(driver.ctx.runner.build(name, arguments), expect_change=step.element is not None)

    def _aim(self, name: str, arguments: dict[str, Any], locator: Locator) -> str:
        """Point the arguments at the element as it is now. Returns the operation that can act on it."""
        node = self._find(locator)
        view = self.driver.last_view
        require_enabled(view, node)
        element = view.element_of(node)
        if name in ("input_text", "scroll"):
            holder = next((each for each in (node, *node.ancestors()) if each.editable or each.scrollable), node)
            element = view.element_of(holder)
            if not (element and element.ref):
                raise AndroidError(Code.ELEMENT_NOT_FOUND, f"{view.name_of(node)} no longer takes {name}")
        has_moved = (element.node if element else node).bounds != locator.bounds
        if arguments.get("x") is not None and not has_moved:
            return name
        if element and element.ref:
            arguments.pop("x", None)
            arguments.pop("y", None)
            arguments["target"] = element.ref
            return "click_element" if name == "tap" else name
        arguments["x"], arguments["y"] = touch_point(view, node)
        return "tap" if name == "click_element" else name

    def _find(self, locator: Locator) -> Node:
        driver = self.driver
        nodes = driver.wait(lambda: locate(locator, driver.view().screen), driver.timeout)
        if not nodes:
            misses = near_misses(driver.last_view, locator.text or locator.id or "")
            message = "its element is not on the screen" + (f"; near misses: {'; '.join(misses)}" if misses else "")
            raise AndroidError(Code.ELEMENT_NOT_FOUND, message)
        if len(nodes) > 1:
            raise AndroidError(Code.ELEMENT_AMBIGUOUS, f"{len(nodes)} elements fit it now")
        if nodes[0].package != self._package:
            raise AndroidError(Code.FLOW_FAILED, f"its element belongs to {nodes[0].package}, outside the app")
        return nodes[0]
