"""Screenshots: decoding, cropping, drawing refs on them, and showing them to a model."""

from __future__ import annotations

import io
from collections.abc import Iterator

from PIL import Image, ImageDraw, ImageFont

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Reply
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.picture_size import scale_for_model

ALERT_COLOUR = (230, 0, 110)


def open_png(png: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise AndroidError(
            Code.ADB_COMMAND_FAILED, "The device's screenshot is not a valid PNG.", "Try again."
        ) from None


def encode_png(image: Image.Image) -> bytes:
    return _encoded(image, "PNG", compress_level=1)


def show(reply: Reply, png: bytes) -> tuple[tuple[int, int], float]:
    """Add a picture to a reply, shrunk if it must be. Returns its size there, and how many times smaller that is."""
    image = open_png(png)
    scale = scale_for_model(*image.size)
    size = max(1, int(image.width / scale)), max(1, int(image.height / scale))
    shrunk = image.reduce(int(scale)).resize(size, Image.Resampling.BILINEAR)
    # A photo on the screen can make a PNG larger than hosts accept.
    reply.picture(_encoded(shrunk, "JPEG", quality=80), "image/jpeg")
    return size, scale


def draw_refs(image: Image.Image, elements: list[Element], area: Rect | None = None) -> None:
    """Outline each element that has a ref, and label it where that hides least. Labels stay inside `area`."""
    area = area or Rect(0, 0, *image.size)
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(max(12, min(image.size) // 36))
    shown = [each for each in elements if each.node.bounds.meets(area) and not each.covered]
    marked = [each for each in shown if each.ref]
    # What a label should not hide: texts, icons and small controls, and the labels so far.
    taken = [node.bounds for each in shown for node in each.members if not node.children]
    for element in marked:
        draw.rectangle(element.node.bounds, outline=ALERT_COLOUR, width=3)
    # Small elements have the fewest good places, so they choose first.
    for element in sorted(marked, key=lambda each: each.node.bounds.area):
        text = f" {element.ref} "
        width, height = (round(edge) for edge in font.getbbox(text)[2:])
        places = _places_for_label(element.node.bounds, width, height + 4, area)
        # On another control, a label would seem to be that one's.
        others = [each.node.bounds for each in marked if not each.node.holds(element.node)]
        label = min(places, key=lambda place: (_share_hidden(place, taken), any(map(place.meets, others))))
        taken.append(label)
        draw.rectangle((label.left, label.top, label.right - 1, label.bottom - 1), fill=ALERT_COLOUR)
        draw.text(label[:2], text, "white", font)


def _places_for_label(bounds: Rect, width: int, height: int, area: Rect) -> Iterator[Rect]:
    """Along its outline: inside an element that is large enough, then outside."""
    left, right, top, bottom = bounds.left, bounds.right - width, bounds.top, bounds.bottom - height
    is_large = bounds.area > 12 * width * height
    inside = [(x, y) for y in (top, bottom) for x in (left, (left + right) // 2, right)] if is_large else []
    outside = [(x, y) for y in (bounds.top - height, bounds.bottom) for x in (left, right)]
    outside += [(bounds.left - width, top), (bounds.right, top)]
    for x, y in inside + outside:
        x, y = max(area.left, min(x, area.right - width)), max(area.top, min(y, area.bottom - height))
        yield Rect(x, y, x + width, y + height)


def _share_hidden(label: Rect, things: list[Rect]) -> float:
    return round(sum(label.intersection(thing).area / thing.area for thing in things if thing.area), 2)


def _encoded(image: Image.Image, image_format: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, image_format, **options)
    return buffer.getvalue()
