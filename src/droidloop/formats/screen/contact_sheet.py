"""Several pictures as one, each under its caption, small enough to show to a model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.picture import ALERT_COLOUR, encode_png, open_png
from droidloop.formats.screen.picture_size import png_size, scale_for_model

_GAP, _CAPTION_HEIGHT, _FONT_SIZE = 12, 24, 16
_WIDEST_CAPTION = 280
_PAPER, _INK = (208, 212, 218), (20, 20, 20)
_SHRINK_STEP = 0.95


class Tile(NamedTuple):
    caption: str
    """One line. The font has Latin letters only."""
    png: bytes
    marks: Sequence[Rect] = ()
    """Areas to outline, in the picture's own pixels."""


class _Layout(NamedTuple):
    size: tuple[int, int]
    places: list[Rect]


def contact_sheet(tiles: Sequence[Tile]) -> bytes:
    """A PNG of the tiles in rows, all at one scale, so that their sizes can be compared."""
    font = ImageFont.load_default(_FONT_SIZE)
    captions = [" ".join(tile.caption.split())[:200] for tile in tiles]
    # A small picture gets room for its caption. A tall one would have to shrink for that.
    sizes = [png_size(tile.png) for tile in tiles]
    rooms = [
        min(round(font.getlength(caption)) + 1, _WIDEST_CAPTION) if height < 2 * width else 0
        for caption, (width, height) in zip(captions, sizes, strict=True)
    ]
    scale, layout = _largest_layout(sizes, rooms)
    sheet = Image.new("RGB", layout.size, _PAPER)
    draw = ImageDraw.Draw(sheet)
    for tile, caption, room, place in zip(tiles, captions, rooms, layout.places, strict=True):
        picture = open_png(tile.png).resize((place.width, place.height), Image.Resampling.BILINEAR, reducing_gap=2)
        for mark in tile.marks:
            if mark.area:
                ImageDraw.Draw(picture).rectangle([edge * scale for edge in mark], outline=ALERT_COLOUR, width=2)
        sheet.paste(picture, place[:2])
        while len(caption) > 2 and font.getlength(caption) > max(place.width, room):
            # Captions tend to differ at their ends.
            text = caption.replace("…", "")
            caption = f"{text[: len(text) // 2]}…{text[len(text) // 2 + 1 :]}"
        draw.text((place.left, place.top - _CAPTION_HEIGHT + 2), caption, _INK, font)
    return encode_png(sheet)


def _largest_layout(sizes: list[tuple[int, int]], rooms: list[int]) -> tuple[float, _Layout]:
    scale = 1.0
    while True:
        scaled = [(max(1, round(width * scale)), max(1, round(height * scale))) for width, height in sizes]
        layouts = (_in_rows(scaled, rooms, row_width) for row_width in range(400, 1600, 100))
        # Take the layout that needs the least shrinking, then the one nearest to a square.
        best = min(layouts, key=lambda each: (scale_for_model(*each.size), max(each.size)))
        if scale_for_model(*best.size) == 1 or scale < 0.02:
            return scale, best
        scale *= _SHRINK_STEP


def _in_rows(sizes: list[tuple[int, int]], rooms: list[int], row_width: int) -> _Layout:
    places = []
    left, top, right, bottom = _GAP, _GAP + _CAPTION_HEIGHT, 0, 0
    for (width, height), for_caption in zip(sizes, rooms, strict=True):
        room = max(width, for_caption) + _GAP
        if left > _GAP and left + room > row_width:
            left, top = _GAP, bottom + _CAPTION_HEIGHT
        places.append(Rect(left, top, left + width, top + height))
        left += room
        right, bottom = max(right, left), max(bottom, top + height + _GAP)
    return _Layout((right, bottom), places)
