"""Text that has become unreadable, as black text does on a dark theme's background."""

from __future__ import annotations

from PIL import Image

from droidloop.core.result import quoted
from droidloop.formats.screen.layout_faults import LayoutFault, meets_scrolling_edge, text_pairs
from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.pairing import in_front, pair
from droidloop.formats.screen.picture import open_png
from droidloop.formats.screen.view import View

# Contrast ratios as WCAG defines them, from 1 to 21. It asks for 3 even of large text.
_READABLE, _UNREADABLE = 3, 1.6
_THINNEST_PIXELS = 16


def find_unreadable(before: View, before_png: bytes, after: View, after_png: bytes) -> list[LayoutFault]:
    old, new = (open_png(png).convert("L") for png in (before_png, after_png))
    faults = []
    for element, was, now in text_pairs(pair(in_front(before), in_front(after))):
        # Not the characters' boxes, which Compose gives as if every text were aligned left.
        then, place = was.bounds, now.bounds
        is_sliver = min(place.width, place.height) < _THINNEST_PIXELS or meets_scrolling_edge(now)
        if is_sliver or not (then.area and element.enabled):
            continue
        if (ratio := _contrast(new, place)) < _UNREADABLE and _contrast(old, then) >= _READABLE:
            name = " ".join(filter(None, (element.ref, quoted(was.text, 60))))
            faults.append(LayoutFault("unreadable", f"{name} is unreadable: contrast {ratio:.1f}", element, [place]))
    return faults


def _contrast(grey: Image.Image, area: Rect) -> float:
    levels = [level for level, count in enumerate(grey.crop(area).histogram()) if count]
    darkest, lightest = (float((level / 255) ** 2.2) for level in (levels[0], levels[-1]))
    return (lightest + 0.05) / (darkest + 0.05)
