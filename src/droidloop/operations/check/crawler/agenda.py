"""What is still worth trying on each screen."""

from __future__ import annotations

from collections import Counter, defaultdict
from random import Random

from msgspec import Struct

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.roles import FIELDS
from droidloop.operations.check.crawler.graph import Screen
from droidloop.operations.check.crawler.moves import BACK, Control, Move, is_form_box, moves_of

# Rows count as one control once this many have opened the same screen, or have all stayed on the list.
_ROWS_THAT_OPEN, _ROWS_THAT_STAY = 2, 4
_MOST_PRESSES, _MOST_SCROLLS = 4, 3


class Task(Struct, frozen=True):
    move: Move
    fills_form: bool = True
    """Empty fields are filled and boxes ticked first."""


class Agenda:
    """One round, in which each control is tried once."""

    def __init__(self, random: Random, *, tries_back: bool) -> None:
        self._random = random
        self._tries_back = tries_back
        self._tasks: defaultdict[Screen, dict[Task, float]] = defaultdict(dict)
        self._done: Counter[tuple[Screen, Task]] = Counter()
        self._again: set[tuple[Screen, Task]] = set()
        self._tabs: set[Control] = set()
        self._row_ends: defaultdict[object, list[Screen | None]] = defaultdict(list)

    def add(self, screen: Screen, controls: dict[Control, Element]) -> None:
        tasks = self._tasks[screen]
        has_blanks = any(each.role in FIELDS and not element.node.text for each, element in controls.items())
        moves = [*moves_of(controls), *([BACK] if self._tries_back else [])]
        submitting = [move for move in moves if _may_read_form(move)]
        new = [Task(move, fills_form=move in submitting) for move in moves]
        # Submit the form empty too, since apps often crash on that.
        new += [Task(move, fills_form=False) for move in submitting if has_blanks]
        if not submitting and any(each.role in FIELDS or is_form_box(each) for each in controls):
            # A search field does its work with no button.
            new.append(Task(BACK))
        for task in new:
            if task not in tasks:
                tasks[task] = self._random.random()

    def knows(self, screen: Screen) -> bool:
        return screen in self._tasks

    def next_on(self, screen: Screen, in_sight: dict[Control, Element] | None = None) -> Task | None:
        tasks = self._tasks.get(screen, {})
        due = (task for task in tasks if self._is_due(screen, task))
        return min(due, key=lambda task: (self._rank(screen, task, in_sight), tasks[task]), default=None)

    def finish(self, screen: Screen, task: Task, end: Screen | None, *, is_new: bool) -> None:
        """`is_new` when the screen has stayed, and shows something that it never showed before."""
        key, control = (screen, task), task.move.control
        self._done[key] += 1
        self._again.discard(key)
        if control.role == "tab":
            self._tabs.add(control)
        if control.rows:
            self._row_ends[screen, task.move.verb, control.rows].append(end)
        # "Next" or "More" may reach a limit only after a few presses.
        most = _MOST_SCROLLS if task.move.verb == "scroll" else _MOST_PRESSES if _may_read_form(task.move) else 1
        if is_new and self._done[key] < most:
            self._again.add(key)

    def drop(self, screen: Screen, task: Task) -> None:
        self._done[screen, task] += 1
        self._again.discard((screen, task))

    def _is_due(self, screen: Screen, task: Task) -> bool:
        control = task.move.control
        if self._done[screen, task]:
            return (screen, task) in self._again
        if task.move.verb == "scroll":
            # More of the same rows is nothing new, but there may be something below them.
            return True
        return control not in self._tabs and not (control.rows and self._are_alike(screen, task.move))

    def _are_alike(self, screen: Screen, move: Move) -> bool:
        """Whether the rows tried so far did the same. A menu's rows open different screens, so each is tried."""
        ends = self._row_ends[screen, move.verb, move.control.rows]
        return any(
            count >= (_ROWS_THAT_STAY if end is screen else _ROWS_THAT_OPEN) and count * 2 > len(ends)
            for end, count in Counter(ends).items()
        )

    def _rank(self, screen: Screen, task: Task, in_sight: dict[Control, Element] | None) -> int:
        """Lower comes first: what changes this screen, then what may leave it, then the ways out."""
        move, control = task.move, task.move.control
        if (screen, task) in self._again and move.verb != "scroll":
            return 0
        if move.verb == "back" or control.is_way_out or control.role == "tab":
            return 6
        if in_sight is not None and control not in in_sight:
            return 5
        if move.verb == "scroll":
            return 4
        if _may_read_form(move) or control.rows:
            return 3 if task.fills_form or control.rows else 2
        return 1


def _may_read_form(move: Move) -> bool:
    control = move.control
    return move.verb == "tap" and control.role == "button" and not (control.rows or control.is_way_out)
