"""Screenshots."""

import io
import random

import pytest
from PIL import Image

from droidloop.dispatch.render import render


def test_the_picture_of_a_large_and_noisy_screen_is_small_enough_for_any_host(client, device_environ, phone):
    png = io.BytesIO()
    Image.frombytes("L", (1440, 3120), random.Random(0).randbytes(1440 * 3120)).save(png, "PNG", compress_level=0)
    phone.add_command("screencap", lambda call: call.streams.stdout(png.getvalue()))
    (picture,) = render(client(device_environ, UI_BACKEND="adb").take_screenshot(), pictures=True).pictures
    width, height = Image.open(io.BytesIO(picture.data)).size
    assert height <= 1568 and width / height == pytest.approx(1440 / 3120, abs=0.01)
    assert len(picture.data) * 4 / 3 < 1_000_000
