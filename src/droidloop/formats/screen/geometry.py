"""An element's line with its class, id, size and place."""

from __future__ import annotations

import re

from droidloop.core.result import quoted
from droidloop.formats.screen.audit import dp
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Rect


def geometry_line(element: Element, density: int | None) -> str:
    """In dp, or in pixels where the density is unknown."""
    node = element.node
    words = [_word(node.short_class)] if node.short_class else []
    if element.short_id:
        words.append(_word(f"#{element.short_id}"))
    if node.bounds.area:
        pixels = (node.bounds.width, node.bounds.height, node.bounds.left, node.bounds.top)
        width, height, left, top = (dp(each, density) if density else each for each in pixels)
        words.append(f"{width}x{height} at {left},{top}")
    return f"{element.line()} [{' '.join(words)}]"


def geometry_legend(screen: Rect, density: int | None) -> str:
    if density is None:
        return f"sizes and top left corners are in pixels; the screen is {screen.width}x{screen.height}"
    size = f"{dp(screen.width, density)}x{dp(screen.height, density)}"
    return f"sizes and top left corners are in dp of {density / 160:g} pixels; the screen is {size}"


def _word(text: str) -> str:
    # An app can give any text as a class or a test tag.
    return text if re.fullmatch(r"#?[\w.:$-]+", text) else quoted(text, 120)
