"""Geometry, screenshots of one element, and comparisons, on a real Compose app."""

import io
import re

import pytest
from example import GROCERIES
from PIL import Image
from rig import dump, node

from droidloop.dispatch.render import render


@pytest.fixture
def droid(on_jvm, example, tmp_path):
    """At the sign-in form. Its flows and pictures are in `tmp_path`."""
    return on_jvm(example, ALLOWED_HOST_ROOTS=tmp_path, FLOWS_ROOT=tmp_path)


def picture(screenshot):
    return Image.open(io.BytesIO(screenshot.png.data))


def test_geometry_gives_the_size_that_a_screenshot_of_the_element_has(droid):
    text = droid.text("inspect_screen", geometry=True)
    assert "in dp of 2.625 pixels; the screen is 411x914" in text
    size_and_place = re.search(r'field "Email" \[EditText (\d+)x(\d+) at (\d+),(\d+)\]', text).groups()
    shot = droid.take_screenshot(target="Email")
    pixels = (*picture(shot).size, *shot.bounds[:2])
    assert [round(each / 2.625) for each in pixels] == list(map(int, size_and_place))
    assert int(size_and_place[2]) == 24
    assert picture(shot).tobytes() == picture(droid.take_screenshot()).convert("RGB").crop(shot.bounds).tobytes()


def test_a_comparison_names_what_changed_since_a_design_at_another_scale(droid, tmp_path):
    design = tmp_path / "design.webp"
    picture(droid.take_screenshot()).resize((822, 1827)).save(design, lossless=True)
    assert "nothing differs" in droid.text("take_screenshot", compare=design)

    droid.input_text(target="Email", text="ada@example.com")
    shot = droid.take_screenshot(compare=design)
    assert [part.element.partition(" ")[2] for part in shot.comparison.parts] == ['"Email"']
    assert 0 < shot.comparison.percent < 5
    assert len(render(shot, pictures=True).pictures) == 2


@pytest.mark.conformance
def test_a_flow_asserts_on_a_screenshot(droid, tmp_path):
    picture(droid.take_screenshot(target="Email")).save(tmp_path / "empty.png")
    (tmp_path / "look.yaml").write_text(
        f"""appId: {GROCERIES}
---
- takeScreenshot: start
- assertScreenshot: {{path: start, thresholdPercentage: 100}}
- tapOn: Email
- inputText: ada@example.com
- assertScreenshot: start.png
- assertScreenshot: {{path: start, thresholdPercentage: 99.99}}
"""
    )
    error = droid.fails("FLOW_FAILED", "run_maestro_flow", name="look", engine="native")
    assert re.search(r'look.yaml:8: .* 99.99% must. What differs most: e\d+ "Email"', error.message)

    for command, problem in (("empty", "different shapes"), ("absent", "no picture"), ("../../x", "allowed roots")):
        (tmp_path / "bad.yaml").write_text(f"appId: {GROCERIES}\n---\n- assertScreenshot: {command}\n")
        assert problem in droid.fails("FLOW_FAILED", "run_maestro_flow", name="bad").message


def test_a_file_that_is_no_picture_or_is_too_large_is_refused_before_any_device_is_needed(client, environ, workdir):
    (workdir / "design.svg").write_text("<svg/>")
    Image.new("1", (8000, 8000)).save(workdir / "huge.png")
    Image.effect_noise((200, 200), 50).save(workdir / "cut.png")
    (workdir / "cut.png").write_bytes((workdir / "cut.png").read_bytes()[:500])
    for name, problem in (("design.svg", "not a picture"), ("cut.png", "damaged"), ("huge.png", "40,000,000 pixels")):
        assert problem in client(environ).fails("INVALID_INPUT", "take_screenshot", compare=name).message


def test_a_saved_dump_has_its_geometry_in_pixels(client, environ, workdir):
    button = node(text="Go", clickable=True, id="a:id/go", kind="a.My Button", bounds="[10,20][110,70]")
    (workdir / "screen.xml").write_text(dump(node(button)))
    text = client(environ).text("inspect_screen", file="screen.xml", geometry=True)
    assert 'e1 "Go" ["My Button" #go 100x50 at 10,20]' in text and "in pixels" in text
