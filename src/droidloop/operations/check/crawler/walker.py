"""Making moves in the app, and staying inside it."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.foreground import current_app, short_activity
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.losses import is_on
from droidloop.formats.screen.system import is_system_ui, permission_request
from droidloop.operations.check.crawler.graph import Graph, Screen
from droidloop.operations.check.crawler.moves import Control, ControlFilter, Move, controls_of
from droidloop.operations.check.engine.app import WatchedApp
from droidloop.runtime.operation import Context

_MOST_BACKS = 2
_SEARCH_SECONDS = 8
_FIRST_CONTROL_SECONDS = 3


class Visit(Struct, frozen=True):
    """A move, and where it was made."""

    screen: Screen
    move: Move


class Walker:
    def __init__(
        self, ctx: Context, package: str, control_filter: ControlFilter, deep_link: str | None, *, clean: bool
    ) -> None:
        self.ctx = ctx
        self.app = WatchedApp(ctx, package)
        self.control_filter = control_filter
        self.graph = Graph()
        self.screen: Screen | None = None
        """None when the app is not in front."""
        self.controls: dict[Control, Element] = {}
        self.history: list[Visit] = []
        """Since the last restart."""
        self._launch: dict[str, Any] = {"package": package, "deep_link": deep_link, "clean": clean}

    def restart(self) -> Screen:
        self.screen, self.history = None, []
        app = self.app
        app.stop()
        app.do("launch_app", stop_before_start=True, **self._launch)
        with app.watching():
            # A splash screen has nothing to press.
            app.driver.wait(lambda: any(each.ref for each in app.driver.view().elements), _FIRST_CONTROL_SECONDS)
        if screen := self._look(None):
            return screen
        message = f"{app.view.screen.package} stays in front after the launch of {app.package}."
        raise AndroidError(Code.LAUNCH_FAILED, message, "Close or unlock that first.")

    def is_needless(self, move: Move) -> bool:
        element = self.controls.get(move.control)
        if element is None or move.verb not in ("tick", "type"):
            return False
        if move.verb == "tick":
            return is_on(element)
        return bool(element.node.text) if element.node.password else element.node.text == move.text

    def make(self, move: Move) -> bool:
        """False if the screen does not allow it. A crash or a freeze raises AppFailedError."""
        start = self.screen
        assert start
        target = None if move.verb == "back" else self._find(move.control)
        if target is None and move.verb != "back":
            return False
        self.history.append(Visit(start, move))
        self.screen = None
        is_done = self._send(move, target)
        if not is_done:
            self.history.pop()
        if move.verb == "scroll" and self.app.view.screen.package == self.app.package:
            self._stay(start)
        else:
            rows = move.control.rows
            self._look(next((way.to for each, way in start.ways.items() if rows and each.control.rows == rows), None))
        return is_done

    def _send(self, move: Move, target: str | None) -> bool:
        attempt = self.app.attempt
        match move.verb:
            case "back":
                return attempt("press_key", key="back")
            case "scroll":
                node = self.controls[move.control].node
                return attempt("scroll", target=target, direction="left" if node.runs_sideways else "up")
            case "type":
                # Type key by key: setting the text would put letters in a digits field, which no user can do.
                return attempt("input_text", expect_change=False, target=target, text=move.text, keys=True)
            case "slide":
                return attempt("input_text", expect_change=False, target=target, text=move.text)
            case _:
                return attempt("long_press" if move.verb == "hold" else "click_element", target=target)

    def _find(self, control: Control) -> str | None:
        """The control's ref. One that was seen further down a list is scrolled to."""
        screen = self.screen
        if screen and control not in self.controls and control.label and any(c.role == "list" for c in self.controls):
            self.app.attempt("scroll", expect_change=False, until=control.label, timeout=_SEARCH_SECONDS)
            self._stay(screen)
        element = self.controls.get(control)
        return element.ref if element else None

    def _stay(self, screen: Screen) -> None:
        """Scrolling shows more of the same screen."""
        self.screen, self.controls = screen, controls_of(self.app.view, self.control_filter)
        screen.controls.update(self.controls)

    def _look(self, like: Screen | None) -> Screen | None:
        app = self.app
        for _ in range(_MOST_BACKS):
            screen = app.view.screen
            # Back leaves another app, and closes a permission dialog without an answer.
            if screen.package == app.package or (is_system_ui(screen.package) and not permission_request(screen)):
                break
            app.do("press_key", key="back")
        if app.view.screen.package != app.package:
            # The launcher may be the first sign of a crash.
            app.rest()
        if app.view.screen.package != app.package:
            return None
        view = app.hide_keyboard()
        activity = short_activity(app.package, current_app(self.ctx.device).activity or "")
        self.controls = controls_of(view, self.control_filter)
        self.screen = self.graph.screen_of(view, activity, self.controls, like)
        return self.screen
