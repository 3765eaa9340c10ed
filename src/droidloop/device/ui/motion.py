"""Whether the screen has stopped moving, judged from successive reads of its tree and a small picture."""

from __future__ import annotations

import re
from operator import sub

from droidloop.device.ui.reading import Reading
from droidloop.formats.screen.view import View

# Three frames. An animation that is under way shows within them.
STILL_SECONDS = 0.05
# An animation eases out, so its last frames look alike, and the screen that it replaces goes only after them.
_STILL_AFTER_ANIMATION_SECONDS = 0.15
# Motion that leaves the tree alone for this long is decoration. Compose Navigation's cross-fade takes 0.7 s.
_ENDLESS_SECONDS = 1.0
# Two reads show only that something changed once.
_FEWEST_READS_OF_MOTION = 3
# Quick motion in one direction may be a long fade, so it gets more time.
_LONGEST_FADE_SECONDS = 2.0
# A background that drifts changes no cell by more than this, of 255, in a second.
_DRIFT_PER_SECOND = 25
_DRIFT_SAMPLE_SECONDS = 0.5
# How much more a picture must have changed, frame by frame, than from its first frame to its last.
_BACK_AND_FORTH = 1.5
_NUMBERS = re.compile(r"\d+")


class Motion:
    def __init__(self, first: Reading) -> None:
        self._last, self._picture = first, picture_of(first)
        self.reads = 1
        self._changes = 0
        self._changed_at = self.tree_changed_at = first.ended
        self._start_over(first)

    def add(self, reading: Reading) -> None:
        self.reads += 1
        picture = picture_of(reading)
        same_tree = reading.view.looks_like(self._last.view)
        if not same_tree or picture != self._picture:
            self._changes += 1
            self._changed_at = reading.ended
        if not same_tree:
            self.tree_changed_at = reading.ended
            self._number_changes += 1
        self._travelled += _distance(self._picture, picture)
        restructured = not (same_tree or _only_numbers_differ(reading.view, self._last.view))
        self._last, self._picture = reading, picture
        self._pictures.append((reading.ended, picture))
        if restructured:
            self._start_over(reading)

    @property
    def is_still(self) -> bool:
        # One change is the app's response to the action. Several in a row are an animation.
        needed = STILL_SECONDS if self._changes <= 1 else _STILL_AFTER_ANIMATION_SECONDS
        return self._last.started - self._changed_at >= needed

    @property
    def is_endless(self) -> bool:
        """What moves is a shimmer, a video, a drifting background or a clock, and no wait would see the end of it."""
        if len(self._pictures) < _FEWEST_READS_OF_MOTION:
            return False
        lasted = self._last.started - self._same_elements_since
        return lasted >= _LONGEST_FADE_SECONDS or (lasted >= _ENDLESS_SECONDS and (self._repeats() or self._drifts()))

    @property
    def numbers_are_running(self) -> bool:
        """A count that changed once, in answer to the action, is not running."""
        return self._number_changes > 1

    def _repeats(self) -> bool:
        _, first = self._pictures[0]
        return self._travelled >= _BACK_AND_FORTH * _distance(first, self._picture)

    def _drifts(self) -> bool:
        now = self._last.ended
        then, earlier = max(each for each in self._pictures if each[0] <= now - _DRIFT_SAMPLE_SECONDS)
        return max(map(abs, map(sub, earlier, self._picture)), default=0) <= _DRIFT_PER_SECOND * (now - then)

    def _start_over(self, reading: Reading) -> None:
        self._same_elements_since = reading.ended
        self._pictures = [(reading.ended, self._picture)]
        self._travelled = self._number_changes = 0


def picture_of(reading: Reading) -> bytes:
    """The thumbnail without the status bar's icons or a fading scroll bar. Empty when Android hides the window."""
    thumbnail, screen = reading.dump.thumbnail, reading.view.screen
    if thumbnail is None or thumbnail.columns < 1:
        return b""
    rows = len(thumbnail.cells) // thumbnail.columns
    bar = max((window.bounds.bottom for window in screen.windows if window.kind == "status_bar"), default=0)
    hidden_rows = -(-bar * rows // max(1, screen.bounds.height))
    cells = bytearray(thumbnail.cells[hidden_rows * thumbnail.columns :])
    del cells[thumbnail.columns - 1 :: thumbnail.columns]
    # A secure window is black in a picture. The navigation bar at its foot is not.
    return bytes(cells) if any(cells[: len(cells) * 7 // 8]) else b""


def _distance(one: bytes, other: bytes) -> int:
    return 0 if one == other else sum(map(abs, map(sub, one, other)))


def _only_numbers_differ(view: View, other: View) -> bool:
    """True for a stopwatch. False for a progress bar, which will end."""
    if len(view.elements) != len(other.elements):
        return False
    for one, two in zip(view.elements, other.elements, strict=True):
        lines = [_NUMBERS.sub("0", each.line()) for each in (one, two)]
        is_counting = one.labels != two.labels or one.node.range != two.node.range
        if lines[0] != lines[1] or (one.role == "progress" if is_counting else one.node.bounds != two.node.bounds):
            return False
    return True
