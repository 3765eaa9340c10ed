"""How a screenshot differs from a reference picture, such as a design or an earlier screenshot."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from pathlib import Path

from msgspec import Struct
from PIL import Image, ImageChops, ImageDraw, ImageOps

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Rect, Screen
from droidloop.formats.screen.picture import ALERT_COLOUR

MAX_PIXELS = 40_000_000
# In one channel, of 255. JPEG's noise and the rounding of colour profiles stay below it.
_TOLERANCE = 25
_SHAPE_TOLERANCE = 0.005
_BAR_DP = 24
_FEWEST_PIXELS = 4
_MARGIN = 6


class Difference(Struct):
    element: Element | None
    """None for what lies in no element."""
    share: float
    """Of the element's area; for None, of all that was compared."""
    bounds: Rect
    """Around the pixels that differ, on the screen."""


class Comparison(Struct):
    share: float
    """Of the compared pixels, from 0 to 1."""
    differences: list[Difference]
    """The most pixels first."""
    diff: Image.Image
    """The screenshot, pale, with the pixels that differ in colour."""
    extra_height: float
    """How much taller the reference is than the area, as a share of that. Only what both have is compared."""


def open_reference(path: Path) -> Image.Image:
    try:
        with Image.open(path, formats=["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF"]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        message = f"{path} has over {MAX_PIXELS:,} pixels."
        raise AndroidError(Code.INVALID_INPUT, message, "Export it at a smaller scale.") from None
    except (OSError, SyntaxError, ValueError):
        message = f"{path} is not a picture, or is damaged."
        raise AndroidError(Code.INVALID_INPUT, message, "Export it as PNG, JPEG or WebP.") from None


def system_bars(screen: Screen, density: int) -> list[Rect]:
    """The status bar and the navigation bar. One that the dump leaves out is taken to have its usual place."""
    whole, height = screen.bounds, round(_BAR_DP * density / 160)
    usual = {"status_bar": whole._replace(bottom=height), "navigation_bar": whole._replace(top=whole.bottom - height)}
    return [next((each.bounds for each in screen.windows if each.kind == kind), usual[kind]) for kind in usual]


def compare(
    screenshot: Image.Image, area: Rect, reference: Image.Image, bars: list[Rect], elements: list[Element]
) -> Comparison:
    """Compare one area of a screenshot. The reference is scaled to its width, and its transparent parts match."""
    area, extra_height = _place(reference, area, bars)
    # Enlarging the smaller picture would blur it, and every edge would then differ.
    scale = min(1, reference.width / area.width)
    size = max(1, round(area.width * scale)), max(1, round(area.height * scale))
    shown_rows = reference.height / (1 + max(0, extra_height))
    expected = reference.resize(size, Image.Resampling.LANCZOS, (0, 0, reference.width, shown_rows))
    actual = screenshot.crop(area).resize(size, Image.Resampling.LANCZOS)
    expected = Image.alpha_composite(actual.convert("RGBA"), expected).convert("RGB")

    def scaled(rect: Rect) -> Rect:
        part = rect.intersection(area)
        edges = (part.left - area.left, part.top - area.top, part.right - area.left, part.bottom - area.top)
        return Rect(*(round(edge * scale) for edge in edges)).intersection(Rect(0, 0, *size))

    def on_screen(rect: Rect) -> Rect:
        return Rect(*(round(edge / scale) + start for edge, start in zip(rect, area[:2] * 2, strict=True)))

    mask = differing_pixels(actual, expected)
    compared = Image.new("1", size, 1)
    for bar in filter(lambda each: each.area, map(scaled, bars)):
        mask.paste(0, bar)
        compared.paste(0, bar)
    total = max(1, _count(compared))
    differences = _by_element(mask.copy(), elements, total, scaled, on_screen)
    diff = _diff_picture(actual, mask, [scaled(each.bounds) for each in differences if each.element])
    return Comparison(_count(mask) / total, differences, diff, extra_height)


def differing_pixels(one: Image.Image, other: Image.Image) -> Image.Image:
    """A mask. Anti-aliasing only mixes neighbours, so a colour between those around it in the other picture matches."""
    excess = ImageChops.lighter(_beyond_neighbours(one, other), _beyond_neighbours(other, one))
    return reduce(ImageChops.lighter, excess.split()).point([0] * (_TOLERANCE + 1) + [255] * (255 - _TOLERANCE))


def _beyond_neighbours(image: Image.Image, other: Image.Image) -> Image.Image:
    above = ImageChops.subtract(image, _spread(other, ImageChops.lighter))
    below = ImageChops.subtract(_spread(other, ImageChops.darker), image)
    return ImageChops.lighter(above, below)


def _spread(image: Image.Image, choose: Callable[[Image.Image, Image.Image], Image.Image]) -> Image.Image:
    """The lightest or darkest of each 3x3 pixels. It is several times quicker than Pillow's rank filters."""
    for step in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        shifted = image.copy()
        shifted.paste(image, step)
        image = choose(image, shifted)
    return image


def _place(reference: Image.Image, area: Rect, bars: list[Rect]) -> tuple[Rect, float]:
    """The part of the area that the reference shows, and its extra height. A design may leave out the system's bars."""
    across = [bar for bar in bars if bar.area and bar.intersection(area) == bar and bar.width == area.width]
    top = max((bar.bottom for bar in across if bar.top == area.top), default=area.top)
    bottom = min((bar.top for bar in across if bar.bottom == area.bottom), default=area.bottom)
    height = reference.height * area.width / reference.width
    # The reference's height was rounded to its own pixels.
    slack = max(_SHAPE_TOLERANCE * height, area.width / reference.width, 1)
    for part in (area, area._replace(top=top, bottom=bottom), area._replace(top=top), area._replace(bottom=bottom)):
        if part.area and abs(part.height - height) <= slack:
            return part, 0
    return area._replace(bottom=area.top + max(1, min(area.height, round(height)))), height / area.height - 1


def _by_element(
    mask: Image.Image,
    elements: list[Element],
    total: int,
    scaled: Callable[[Rect], Rect],
    on_screen: Callable[[Rect], Rect],
) -> list[Difference]:
    """Each pixel goes to the smallest element that holds it. This uses up the mask."""
    shown = [each for each in elements if not each.covered and each.role != "list"]
    found: list[tuple[int, Difference]] = []

    def take(element: Element | None, place: Rect, whole: int) -> None:
        part = mask.crop(place)
        if (box := part.getbbox()) and (count := _count(part)) >= _FEWEST_PIXELS:
            bounds = Rect(*(edge + start for edge, start in zip(box, place[:2] * 2, strict=True)))
            found.append((count, Difference(element, count / whole, on_screen(bounds))))
        mask.paste(0, place)

    for element in sorted(shown, key=lambda each: each.node.bounds.area):
        if (place := scaled(element.node.bounds)).area:
            take(element, place, place.area)
    # An element's edge or shadow may reach a little past its bounds.
    for _, difference in found:
        mask.paste(0, _grown(scaled(difference.bounds), _MARGIN))
    take(None, Rect(0, 0, *mask.size), total)
    return [difference for _, difference in sorted(found, key=lambda each: -each[0])]


def _grown(rect: Rect, margin: int) -> Rect:
    return Rect(rect.left - margin, rect.top - margin, rect.right + margin, rect.bottom + margin)


def _diff_picture(actual: Image.Image, mask: Image.Image, outlines: list[Rect]) -> Image.Image:
    diff = actual.convert("L").point(lambda value: 170 + value // 3).convert("RGB")
    diff.paste(ALERT_COLOUR, mask=mask)
    for outline in outlines:
        ImageDraw.Draw(diff).rectangle(_grown(outline, _MARGIN), outline=ALERT_COLOUR, width=2)
    return diff


def _count(mask: Image.Image) -> int:
    return mask.width * mask.height - mask.histogram()[0]
