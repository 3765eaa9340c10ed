"""A plain picture of the windows, for screenshots."""

import io
from functools import cache
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw, ImageFont

from droidloop.virtual.ui.views import View, crc

if TYPE_CHECKING:
    from droidloop.virtual.system.android import Android

COLUMNS, ROWS = 32, 64
BLACK, PAPER, INK, FAINT, ACCENT, SHADE, PANEL = range(7)
LIGHT = bytes.fromhex("000000 fffbfe 1c1b1f 9a96a0 6750a4 6b6b6b e7e0ec")
DARK = bytes.fromhex("000000 1c1b1f e6e1e5 77737c d0bcff 0b0b0b 36343b")


def screenshot(android: "Android") -> bytes | None:
    """A PNG, or None where Android refuses because of a secure window."""
    secure = android.faults.secure_window
    if secure and android.api < 34:
        return None
    return android.screen.cached(f"png {secure}", lambda: _paint(android, secure))


def thumbnail(android: "Android") -> bytes | None:
    """The helper's grid of brightness. Each text shades the cell at its centre, by how opaque it is."""
    if android.faults.secure_window:
        return None if android.api < 34 else bytes(COLUMNS * ROWS)
    screen = android.screen
    cells = bytearray(COLUMNS * ROWS)
    for view in (view for window in screen.windows for view in window.root.walk()):
        left, top, right, bottom = view.bounds
        x, y = (left + right) // 2, (top + bottom) // 2
        if screen.display.contains(x, y):
            cell = y * ROWS // screen.display.bottom * COLUMNS + x * COLUMNS // screen.display.right
            cells[cell] = min(255, cells[cell] + round((40 + crc(view.text) % 40) * view.opacity()))
    return bytes(cells)


def _paint(android: "Android", secure: bool) -> bytes:
    screen = android.screen
    image = Image.new("P", screen.display[2:], SHADE if screen.awake else BLACK)
    image.putpalette(DARK if android.settings["secure"].get("ui_night_mode") == "2" else LIGHT)
    canvas = ImageDraw.Draw(image)
    for window in screen.windows:
        if window.root.bounds.empty:
            continue
        hidden = secure and window.type == "application"
        canvas.rectangle(window.root.bounds, BLACK if hidden else PAPER if window.type == "application" else PANEL)
        for view in () if hidden else window.root.walk():
            _paint_view(canvas, view)
    output = io.BytesIO()
    # Android's level is 6. It is slow here, and only for a blacked-out picture does the size say anything.
    image.convert("RGBA").save(output, "PNG", compress_level=6 if secure else 1)
    return output.getvalue()


def _paint_view(canvas: ImageDraw.ImageDraw, view: View) -> None:
    left, top, right, bottom = view.bounds
    if right - left < 8 or bottom - top < 8:
        return
    faint = "disabled" in view.states or (view.input and not view.input.text)
    if "clickable" in view.states:
        fill = PANEL if "checked" in view.states else None
        canvas.rounded_rectangle((left + 3, top + 3, right - 3, bottom - 3), 18, fill, FAINT if faint else ACCENT, 2)
    if text := view.text or (view.description if "clickable" in view.states and not view.children else ""):
        line = text.splitlines()[0][: max(1, (right - left) // 19)]
        canvas.text((left + 18, (top + bottom) // 2), line, FAINT if faint else INK, _font(), "lm")


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(38)
