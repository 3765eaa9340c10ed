"""The screen as text and as nodes."""

from __future__ import annotations

from functools import partial
from typing import Annotated

from msgspec import Meta

from droidloop.core.params import HostPath
from droidloop.core.result import Record, Reply, Result, counted
from droidloop.device.apps.foreground import App, ask_focus, current_app
from droidloop.device.display import read_density
from droidloop.formats.logs.events import Event, describe_events
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.geometry import geometry_legend, geometry_line
from droidloop.formats.screen.match import find_target, folded
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.system import is_system_ui
from droidloop.formats.screen.view import View
from droidloop.runtime.action import Observe
from droidloop.runtime.default_app import with_pid
from droidloop.runtime.element import Target
from droidloop.runtime.observer import Observation, Observer
from droidloop.runtime.operation import Context, Effect, ScreenOperation
from droidloop.runtime.screen_source import load_view


class NodeInfo(Record, kw_only=True):
    node_id: int
    ref: str | None = None
    bounds: list[int]
    text: str = ""
    resource_id: str = ""
    class_name: str = ""
    description: str = ""
    hint: str = ""
    error: str = ""
    value: float | None = None
    """A slider's or a progress bar's."""
    package_name: str = ""
    clickable: bool = False
    long_clickable: bool = False
    checkable: bool = False
    checked: bool = False
    selected: bool = False
    focusable: bool = False
    focused: bool = False
    scrollable: bool = False
    editable: bool = False
    password: bool = False
    enabled: bool = True


class Inspected(Result, kw_only=True):
    serial: str | None
    current_app: App
    width: int
    height: int
    rotation: int
    screen: list[str]
    nodes: list[NodeInfo]
    node_count: int
    truncated: bool
    density: int | None = None
    """In dpi, with `geometry`."""
    events: list[Event] = []
    notes: list[str] = []

    def describe(self, reply: Reply) -> None:
        reply.lines(self.screen, more="pass search or target")
        describe_events(self.events, reply)
        for note in self.notes:
            reply.line(note)


class InspectScreen(ScreenOperation[Inspected], kw_only=True):
    """Read the screen: one line an element, with refs. search or target narrows it.

    `search` keeps the elements whose label or id holds the text. `target` keeps one element and what is inside it.
    `file` reads a saved dump instead, with no device. `max_nodes` limits `nodes` in the JSON, not the text.
    `geometry` adds each element's class, id, size and place in dp; for a file, which has no density, in pixels.
    """

    search: Annotated[str, Meta(min_length=1, max_length=4096)] | None = None
    target: Target | None = None
    geometry: Annotated[bool, Meta(description="Adds class, id, size and place in dp")] = False
    file: HostPath | None = None
    max_nodes: Annotated[int, Meta(ge=1, le=1000)] = 200
    observe: Observe = True

    effect = Effect.READ

    def run(self, ctx: Context) -> Inspected:
        if self.file:
            view = load_view(ctx, self.file)
            return self._inspected(view, None, App(view.screen.package or None, None), None)
        observer = Observer(ctx)
        with ask_focus(ctx.device) as focus, observer.explaining():
            view = observer.session.read()
            density = read_density(ctx.device) if self.geometry else None
            result = self._inspected(view, ctx.device.serial, current_app(ctx.device, focus), density)
        if self.observe:
            result.current_app = with_pid(ctx, result.current_app)
            news = observer.report(Observation(serial=ctx.device.serial), shows_screen=not (self.search or self.target))
            result.events, result.notes = news.events or [], result.notes + news.notes
        return result

    def _inspected(self, view: View, serial: str | None, app: App, density: int | None) -> Inspected:
        screen = view.screen
        line_of = partial(geometry_line, density=density) if self.geometry else Element.line
        nodes, lines, notes = screen.nodes, view.lines_with(line_of) + view.status_bar(), []
        if self.target:
            root = find_target(view, self.target)
            element = view.element_of(root)
            nodes = list((element.node if element else root).walk())
        if self.search:
            wanted = folded(self.search.removeprefix("#"))
            nodes = [node for node in nodes if any(wanted in folded(text) for text in _searchable(view, node))]
        if self.target or self.search:
            lines = [line_of(element) for element in dict.fromkeys(filter(None, map(view.element_of, nodes)))]
            notes = [f"{len(lines)} of {counted(len(view.elements), 'element')}"]
        elif app.package == screen.package and app.activity:
            lines[0] = f"app {app}"
        elif app.package not in (None, screen.package) and not is_system_ui(screen.package):
            notes = [f"the focus is on {app}, so this screen may be on its way out"]
        if self.geometry:
            notes.append(geometry_legend(screen.bounds, density))
        listed = [node for node in nodes if _is_listed(view, node)]
        return Inspected(
            serial=serial,
            current_app=app,
            width=screen.bounds.width,
            height=screen.bounds.height,
            rotation=screen.rotation,
            screen=lines,
            nodes=[_node_info(view, node, app) for node in listed[: self.max_nodes]],
            node_count=min(len(listed), self.max_nodes),
            truncated=len(listed) > self.max_nodes,
            density=density,
            notes=notes if view.elements else ["the screen exposes no labels or controls; use take_screenshot"],
        )


def _searchable(view: View, node: Node) -> tuple[str, ...]:
    element = view.element_of(node)
    labels = element.labels if element and element.node is node else []
    return node.text, node.description, node.hint, node.short_id, *labels


def _is_listed(view: View, node: Node) -> bool:
    element = view.element_of(node)
    if element and element.node is node and element.actionable:
        return True
    return node.takes_touches or node.scrollable or node.focusable or bool(node.text or node.description or node.range)


def _node_info(view: View, node: Node, app: App) -> NodeInfo:
    element = view.element_of(node)
    return NodeInfo(
        node_id=node.id,
        ref=element.ref if element else None,
        bounds=list(node.bounds),
        text=node.text,
        resource_id=node.resource_id,
        class_name=node.class_name,
        description=node.description,
        hint=node.hint,
        error=node.error,
        value=node.range.current if node.range else None,
        package_name="" if node.package == app.package else node.package,
        clickable=node.clickable,
        long_clickable=node.long_clickable,
        checkable=node.checkable,
        checked=node.checked,
        selected=node.selected,
        focusable=node.focusable,
        focused=node.focused,
        scrollable=node.scrollable,
        editable=node.editable,
        password=node.password,
        enabled=node.enabled,
    )
