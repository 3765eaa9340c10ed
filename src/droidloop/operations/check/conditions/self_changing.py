"""Telling lost state from content that the app changes by itself, such as a carousel or a random greeting."""

from __future__ import annotations

from collections.abc import Callable

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.losses import find_losses, is_other_screen, self_changing
from droidloop.formats.screen.pairing import in_front, pair
from droidloop.formats.screen.view import View
from droidloop.operations.check.engine.app import WatchedApp

# Carousels and tickers seldom stay longer than ten seconds.
_WATCH_SECONDS = 11
_REPEATS = 3
_LOADING_SECONDS = 2


def find_self_changing(app: WatchedApp, before: View, known: set[Element], repeat: Callable[[], None]) -> set[Element]:
    """The elements of `before` that only seem to be lost. Those in `known` are among them.

    Lost state falls back to the same default each time, and stays there. So the screen is watched for a while, and
    the condition is repeated, for as long as a loss is in doubt.
    """
    first, found = app.view, set(known)
    earlier = pair(in_front(first), in_front(before))

    def is_cleared(view: View) -> bool:
        if not is_other_screen(find_losses(first, view)):
            found.update(earlier[each] for each in self_changing(view, first) if each in earlier)
        return not any(loss.may_be_self_changing for loss in find_losses(before, first, found))

    for _ in range(_REPEATS):
        if is_cleared(app.view):
            return found
        repeat()
        # A new activity may show a placeholder at first, and that is no other value.
        _wait(app, lambda view: not self_changing(view, first), _LOADING_SECONDS)
    _wait(app, is_cleared, _WATCH_SECONDS)
    return found


def _wait(app: WatchedApp, is_done: Callable[[View], bool], seconds: float) -> None:
    with app.watching():
        app.driver.wait(lambda: is_done(app.driver.view()), seconds)
