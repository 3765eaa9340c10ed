"""The screens that have been seen, and the ways between them."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Collection

from msgspec import Struct, field

from droidloop.formats.screen.landmarks import landmarks_of
from droidloop.formats.screen.view import View
from droidloop.operations.check.crawler.moves import Control, Move

_NUMBERS = re.compile(r"\d+(?:[.,]\d+)*")
# With more titles than this over the same controls, the title is data.
_MOST_LOOKALIKES = 5
# A move that leads somewhere else each time, as Back can, is not used in routes.
_MOST_SURPRISES = 3


class Screen(Struct, eq=False):
    name: str
    activity: str
    is_dialog: bool
    titles: set[str]
    controls: set[Control] = field(default_factory=set)
    ways: dict[Move, Way] = {}


class Way(Struct):
    moves: list[Move]
    """Any typing and ticking, then the move itself."""
    to: Screen
    surprises: int = 0


class Graph:
    def __init__(self) -> None:
        self.screens: list[Screen] = []

    def screen_of(self, view: View, activity: str, controls: Collection[Control], like: Screen | None) -> Screen:
        """`like` is the screen that another row of the same list opened. Its title may differ."""
        marks = landmarks_of(view)
        title = _NUMBERS.sub("0", marks.title)
        kin = [each for each in self.screens if (each.activity, each.is_dialog) == (activity, marks.is_dialog)]
        shares = {each: _share(controls, each.controls) for each in kin}
        lookalikes = [each for each in kin if shares[each] >= 0.8]
        named = [each for each in kin if title in each.titles and shares[each] >= 0.5]
        if named:
            screen = max(named, key=lambda each: shares[each])
        elif like and like in lookalikes:
            screen = like
        elif len(lookalikes) >= _MOST_LOOKALIKES and len(controls) > 1:
            screen = lookalikes[-1]
        else:
            name = marks.title or next((each.label for each in controls if each.label), activity)
            screen = Screen(name, activity, marks.is_dialog, set())
            self.screens.append(screen)
        screen.titles.add(title)
        screen.controls.update(controls)
        return screen

    def connect(self, start: Screen, moves: list[Move], end: Screen) -> None:
        old = start.ways.get(moves[-1])
        surprises = 0 if old is None else old.surprises + int(old.to is not end)
        start.ways[moves[-1]] = Way(moves, end, surprises)

    def route(self, start: Screen, is_goal: Callable[[Screen], bool], *, forward: bool = False) -> list[Way] | None:
        """The shortest route to a goal. Where Back leads depends on the way there, so `forward` leaves it out."""
        routes: dict[Screen, list[Way]] = {start: []}
        pending = deque([start])
        while pending:
            screen = pending.popleft()
            if is_goal(screen):
                return routes[screen]
            for move, way in screen.ways.items():
                is_back = move.verb == "back" or move.control.is_way_out
                if way.to not in routes and way.surprises < _MOST_SURPRISES and not (forward and is_back):
                    routes[way.to] = [*routes[screen], way]
                    pending.append(way.to)
        return None


def _share(now: Collection[Control], known: set[Control]) -> float:
    """How much of a screen is known. Rows come and go, so they count only where there is little else."""
    fixed = [each for each in now if each.rows is None]
    counted = fixed if any(not each.is_way_out and each.role != "list" for each in fixed) else now
    if not counted:
        return float(not known)
    return sum(each in known for each in counted) / len(counted)
