"""A flow's taps, swipes and scrolls."""

from __future__ import annotations

import time

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.maestro import commands, values
from droidloop.formats.maestro.commands import Query
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.formats.screen.model import Node, Rect
from droidloop.formats.screen.touch import find_spot, touch_point
from droidloop.operations.input.touch import LongPress, Swipe, Tap
from droidloop.runtime.aiming import bring_into_view
from droidloop.runtime.flow_driver import FlowDriver, not_visible

# Longer than the slowest setting of Android's touch-and-hold delay.
_LONG_PRESS_SECONDS = 1.6
_MAX_REPEATS = 1000
_UNCOVER_SECONDS = 2
_LOAD_MORE_SECONDS = 2
_MAX_ADJUSTMENTS = 4
# In percent of the screen, by the direction of the finger.
_SWIPE_START = {"UP": (50, 50), "DOWN": (50, 20), "LEFT": (90, 50), "RIGHT": (10, 50)}
_SWIPE_END = {"UP": (50, 10), "DOWN": (50, 90), "LEFT": (10, 50), "RIGHT": (90, 50)}
_OPPOSITE = {"UP": "DOWN", "DOWN": "UP", "LEFT": "RIGHT", "RIGHT": "LEFT"}


def long_press(driver: FlowDriver, query: Query) -> None:
    x, y = _aim(driver, query)
    driver.act(LongPress(x=x, y=y, duration=_LONG_PRESS_SECONDS, observe=False), query.wait_to_settle_timeout_ms)


def tap(driver: FlowDriver, query: Query, times: int) -> None:
    x, y = _aim(driver, query)
    settle_ms = query.wait_to_settle_timeout_ms
    touch = Tap(x=x, y=y, observe=False)
    for _ in range(min(times, _MAX_REPEATS) - 1):
        next_tap = time.monotonic() + query.delay / 1000
        driver.call(touch)
        driver.ctx.deadline.sleep(max(0, next_tap - time.monotonic()))
    # A slow app gets a moment to react, or the next "Next" would be tapped on the old screen.
    if not driver.act(touch, settle_ms, expect_change=True) and query.retry_tap_if_no_change:
        driver.act(touch, settle_ms, expect_change=True)


def _aim(driver: FlowDriver, query: Query, *, optional: bool = False) -> tuple[int, int]:
    if not query.names_an_element:
        if query.point is None:
            raise FlowError("The selector names no element and no point.")
        return values.point(query.point).within(driver.view().screen.bounds)
    node = driver.find(query, optional=optional or query.optional)
    if query.point:
        return values.point(query.point).within(node.bounds)

    def uncovered() -> Node | None:
        first = next(iter(driver.matches(query)), None)
        return first if first and find_spot(driver.last_view, first) else None

    # A keyboard or a sheet may be on its way out. If it stays, a tap would hit that instead.
    node = driver.wait(uncovered, min(_UNCOVER_SECONDS, driver.timeout)) or driver.find(query)
    view, node, _ = bring_into_view(driver.ctx, driver.session, driver.last_view, node)
    return touch_point(view, node)


def swipe(driver: FlowDriver, options: commands.Swipe) -> None:
    if options.start and options.end:
        screen = driver.view().screen.bounds
        start, end = (values.point(each).within(screen) for each in (options.start, options.end))
    else:
        direction = values.choice(options.direction or "", values.DIRECTIONS)
        origin = _aim(driver, options.origin, optional=options.optional) if options.origin else None
        screen = driver.view().screen.bounds
        start = origin or values.Point(*_SWIPE_START[direction], percent=True).within(screen)
        end = _towards(direction, start, screen)
    _swipe(driver, start, end, options.duration, options.wait_to_settle_timeout_ms)


def _towards(direction: str, start: tuple[int, int], screen: Rect) -> tuple[int, int]:
    x, y = values.Point(*_SWIPE_END[direction], percent=True).within(screen)
    return (start[0], y) if direction in ("UP", "DOWN") else (x, start[1])


def _swipe(
    driver: FlowDriver, start: tuple[int, int], end: tuple[int, int], duration_ms: float, settle_ms: int | None
) -> bool:
    seconds = max(duration_ms, 10) / 1000
    gesture = Swipe(from_x=start[0], from_y=start[1], to_x=end[0], to_y=end[1], duration=seconds, observe=False)
    return driver.act(gesture, settle_ms)


def scroll_until_visible(driver: FlowDriver, options: commands.ScrollUntilVisible) -> None:
    finger = _OPPOSITE[values.choice(options.direction, values.DIRECTIONS)]
    timeout, speed = values.number(options.timeout), values.number(options.speed)
    seconds = timeout / 1000 if timeout >= 0 else 20
    duration_ms = 10 * (100 - (speed if 0 <= speed <= 100 else 40)) + 1
    end = time.monotonic() + seconds
    adjustments = 0
    while True:
        found = driver.matches(options.element)
        view = driver.last_view
        start = view.screen.bounds.center
        target = _towards(finger, start, view.screen.bounds)
        if found:
            adjustments += 1
            if adjustments > _MAX_ADJUSTMENTS or not _needs_moving(found[0], options, finger, view.screen.bounds):
                return
            target = (start[0] + (target[0] - start[0]) // 2, start[1] + (target[1] - start[1]) // 2)
        elif time.monotonic() > end:
            raise not_visible(options.element, seconds)
        _swipe(driver, start, target, duration_ms, options.wait_to_settle_timeout_ms)
        if _has_moved(driver, view.screen.nodes):
            continue
        if found:
            return
        if not driver.wait(lambda: _has_moved(driver, view.screen.nodes), min(_LOAD_MORE_SECONDS, driver.timeout)):  # noqa: B023
            sought = not_visible(options.element, seconds).facts
            raise AndroidError(Code.ELEMENT_NOT_FOUND, "The list ended without the element.", details=sought)


def _has_moved(driver: FlowDriver, before: list[Node]) -> bool:
    now = driver.view().screen.nodes
    return [(node.bounds, node.text) for node in now] != [(node.bounds, node.text) for node in before]


def _needs_moving(node: Node, options: commands.ScrollUntilVisible, finger: str, screen: Rect) -> bool:
    if options.center_element:
        (x, y), (middle_x, middle_y) = node.bounds.center, screen.center
        behind = {"UP": y - middle_y, "DOWN": middle_y - y, "LEFT": x - middle_x, "RIGHT": middle_x - x}[finger]
        return behind >= (screen.height if finger in ("UP", "DOWN") else screen.width) // 5
    # Bounds are clipped to the list, so an element at the edge where rows enter may be mostly hidden.
    edge = {"UP": "bottom", "DOWN": "top", "LEFT": "right", "RIGHT": "left"}[finger]
    container = next((each for each in node.ancestors() if each.scrollable), None)
    at_edge = container is not None and getattr(node.bounds, edge) == getattr(container.bounds, edge)
    return at_edge and options.visibility_percentage >= 100
