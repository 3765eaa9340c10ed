import pytest
from PIL import Image

from droidloop.formats.screen.contact_sheet import Tile, contact_sheet
from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.picture import ALERT_COLOUR, encode_png, open_png


def plain(size, colour):
    return encode_png(Image.new("RGB", size, colour))


def pixel_counts(png):
    return {colour: count for count, colour in open_png(png).getcolors(1 << 24)}


@pytest.mark.parametrize("count", [1, 7, 24])
def test_every_screen_is_on_a_sheet_that_hosts_do_not_shrink(count):
    colours = [(10 * index, 99, 0) for index in range(count)]
    sheet = contact_sheet([Tile("a long caption\n" * 30, plain((540, 1200), colour)) for colour in colours])
    width, height = open_png(sheet).size
    assert max(width, height) <= 1568
    assert width * height <= 1_150_000
    counts = pixel_counts(sheet)
    assert len({counts[colour] for colour in colours}) == 1
    assert counts[colours[0]] * count > width * height / 2


def test_small_pictures_keep_their_size_and_marks_are_drawn():
    tiles = [Tile("row", plain((300, 40), (0, 0, 255))), Tile("", plain((9, 9), (0, 255, 0)), [Rect(0, 0, 5, 5)])]
    counts = pixel_counts(contact_sheet(tiles))
    assert counts[0, 0, 255] == 300 * 40
    assert counts[ALERT_COLOUR] + counts[0, 255, 0] == 81
