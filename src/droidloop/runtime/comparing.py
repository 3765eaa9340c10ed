"""Comparing the screen with a picture, for take_screenshot and for flows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from droidloop.core.result import Record, quoted
from droidloop.device.display import read_density
from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.view import View
from droidloop.runtime.operation import Context

if TYPE_CHECKING:
    from PIL.Image import Image


class DifferingPart(Record, kw_only=True):
    element: str | None = None
    """Absent for what lies in no element."""
    ref: str | None = None
    percent: float
    """Of the element's area; without one, of all that was compared."""
    bounds: list[int]
    """Around the pixels that differ."""

    def __str__(self) -> str:
        left, top, right, bottom = self.bounds
        name = self.element or f"outside any element, from {left},{top} to {right},{bottom}"
        return f"{name}: {self.percent:g}%"


class Compared(Record, kw_only=True):
    percent: float
    """Of the pixels. It is 0 only if none differs."""
    parts: list[DifferingPart]
    diff_path: str | None = None
    shape: str | None = None
    """Says so if the picture's proportions are not the screen's."""

    def lines(self) -> Iterator[str]:
        if self.diff_path:
            yield f"{self.percent:g}% differs from the picture; diff in {quoted(self.diff_path)}"
        else:
            yield "nothing differs from the picture"
        if self.shape:
            yield self.shape
        yield from (f"  {part}" for part in self.parts)


def compare_screen(ctx: Context, view: View, screenshot: Image, area: Rect, reference: Image) -> Compared:
    """Saves a picture of the differences, if there are any."""
    from droidloop.formats.screen.comparison import compare, system_bars
    from droidloop.formats.screen.picture import encode_png

    front = view.screen.front
    elements = view.by_window.get(front, []) if front and view.is_dialog(front) else view.elements
    found = compare(screenshot, area, reference, system_bars(view.screen, read_density(ctx.device)), elements)
    result = Compared(percent=_percent(found.share), parts=[])
    for each in found.differences:
        name, ref = (each.element.name, each.element.ref) if each.element else (None, None)
        result.parts.append(DifferingPart(element=name, ref=ref, percent=_percent(each.share), bounds=[*each.bounds]))
    if found.share:
        result.diff_path = str(ctx.workspace.save_artifact(ctx.device.serial, "diff.png", encode_png(found.diff)))
    if extra := found.extra_height:
        difference = f"{abs(extra):.1%} {'taller' if extra > 0 else 'shorter'}"
        result.shape = f"at the same width the picture is {difference}, so only the top that both have was compared"
    return result


def _percent(share: float) -> float:
    return max(0.01, round(100 * share, 2)) if share else 0
