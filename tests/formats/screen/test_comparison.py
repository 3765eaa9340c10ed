"""Comparing pictures. Each screen is drawn here, at any scale, as a design tool and a phone each would."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFont
from rig import dump, node

from droidloop.formats.screen.comparison import compare, system_bars
from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.parse import parse_dump
from droidloop.formats.screen.picture import ALERT_COLOUR, draw_refs
from droidloop.formats.screen.refs import RefTable
from droidloop.formats.screen.view import View

WHOLE = Rect(0, 0, 1080, 2400)


def view_of(*nodes):
    view = View(parse_dump(dump(node(*nodes))))
    RefTable().assign(view)
    return view


VIEW = view_of(
    node(text="Total: 31 items", bounds="[60,300][900,400]"),
    node(text="Pay", clickable=True, bounds="[60,600][1020,750]"),
)


def drawn(scale=3, *, total="Total: 31 items", button="#2e6b30", clock="9:41", rule=False, shift=0):
    """A screen of 360x800 dp."""
    image = Image.new("RGB", (360 * scale, 800 * scale), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(20 * scale)
    draw.text((20 * scale, 0), clock, "black", ImageFont.load_default(14 * scale))
    draw.text((20 * scale + shift, 102 * scale), total, "black", font)
    draw.rounded_rectangle([edge * scale for edge in (20, 200, 340, 250)], 20 * scale, button)
    if rule:
        draw.rectangle([edge * scale for edge in (0, 500, 360, 504)], "grey")
    return image


def compared(reference, area=WHOLE):
    return compare(drawn(), area, reference.convert("RGBA"), system_bars(VIEW.screen, 480), VIEW.elements)


def names(comparison):
    return [each.element and each.element.labels[0] for each in comparison.differences]


def as_jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=92, subsampling=0)
    return Image.open(file)


@pytest.mark.parametrize(
    "reference",
    [
        lambda: drawn(shift=0.6),
        lambda: drawn(clock="12:00"),
        lambda: drawn().resize((360, 800), Image.Resampling.BICUBIC),
        lambda: drawn().resize((1440, 3200), Image.Resampling.BICUBIC),
        lambda: as_jpeg(drawn()),
        lambda: drawn().crop((0, 72, 1080, 2328)),
        lambda: drawn().crop((0, 72, 1080, 2400)),
    ],
    ids=["anti-aliasing", "clock", "smaller", "larger", "jpeg", "no bars", "no status bar"],
)
def test_the_same_screen_does_not_differ(reference):
    comparison = compared(reference())
    assert (comparison.share, comparison.differences, comparison.extra_height) == (0, [], 0)


@pytest.mark.parametrize("width", [720, 1080, 1440])
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"total": "Total: 81 items"}, ["Total: 31 items"]),
        ({"button": "#2e6b70"}, ["Pay"]),
        ({"rule": True}, [None]),
        ({"shift": 9, "button": "red"}, ["Pay", "Total: 31 items"]),
    ],
)
def test_a_change_is_found_and_its_element_named(change, expected, width):
    assert names(compared(drawn(**change).resize((width, width * 20 // 9)))) == expected


def test_the_share_and_the_place_are_those_of_the_changed_pixels():
    comparison = compared(drawn(rule=True))
    assert comparison.differences[0].bounds == (0, 1500, 1080, 1513)
    assert comparison.share == pytest.approx(13 / (2400 - 2 * 72))
    assert comparison.diff.getpixel((500, 1505)) == ALERT_COLOUR != comparison.diff.getpixel((500, 1400))


def test_transparent_parts_of_a_design_match_anything():
    design = drawn(button="red").convert("RGBA")
    design.paste((0, 0, 0, 0), (0, 550, 1080, 800))
    assert compared(design).share == 0


@pytest.mark.parametrize("height", [1200, 3600])
def test_a_design_of_another_shape_is_compared_from_the_top(height):
    design = Image.new("RGB", (1080, height), "white")
    design.paste(drawn(button="red"))
    comparison = compared(design)
    assert names(comparison) == ["Pay"]
    assert comparison.extra_height == height / 2400 - 1


def test_one_element_is_compared_with_a_picture_of_it():
    area = Rect(60, 600, 1020, 750)
    assert compared(drawn().crop(area).reduce(2), area).share == 0
    assert compared(drawn(button="red").crop(area), area).share > 0.9


def test_ref_labels_leave_small_buttons_and_each_other_in_sight():
    icons = [Rect(left, top, left + 90, top + 90) for top in (0, 1000) for left in range(0, 1080, 90)]
    view = view_of(*(node(clickable=True, bounds="[{},{}][{},{}]".format(*icon)) for icon in icons))
    image = Image.new("RGB", (1080, 2400), "blue")
    draw_refs(image, view.elements)
    for left, top, right, bottom in icons:
        assert image.crop((left + 4, top + 4, right - 4, bottom - 4)).getcolors() == [(82 * 82, (0, 0, 255))]
        beside = image.crop((left, max(0, top - 45), right, bottom + 45))
        assert (255, 255, 255) in [colour for _, colour in beside.getcolors(1 << 16)]
