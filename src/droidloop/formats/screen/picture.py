"""Screenshots: checking them, drawing refs on them, and shrinking them for a model."""

from __future__ import annotations

import io
import math

from PIL import Image, ImageDraw, ImageFont

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.screen.elements import Element

_MARK_COLOUR = (230, 0, 110)


def open_png(png: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise AndroidError(
            Code.ADB_COMMAND_FAILED, "The device's screenshot is not a valid PNG.", "Try again."
        ) from None


def with_refs(png: bytes, elements: list[Element]) -> bytes:
    image = open_png(png)
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(max(12, min(image.size) // 32))
    for element in elements:
        bounds = element.node.bounds
        if element.ref and bounds.area and not element.covered:
            corner = (bounds.left + 4, bounds.top + 2)
            draw.rectangle(bounds, outline=_MARK_COLOUR, width=3)
            draw.rectangle(draw.textbbox(corner, f" {element.ref} ", font, stroke_width=3), fill=_MARK_COLOUR)
            draw.text(corner, f" {element.ref} ", "white", font)
    return _encoded(image, "PNG", compress_level=1)


def shrunk(png: bytes, size: tuple[int, int]) -> bytes:
    """A JPEG, since a photo on the screen can make a PNG larger than hosts accept."""
    image = open_png(png)
    factor = math.floor(image.width / size[0])
    return _encoded(image.reduce(factor).resize(size, Image.Resampling.BILINEAR), "JPEG", quality=80)


def _encoded(image: Image.Image, image_format: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, image_format, **options)
    return buffer.getvalue()
