"""Real screens: the text must keep every label and control of the app, within the budget."""

import json
import re
import unicodedata

import pytest
from lxml import etree

SYSTEM_BARS = "com.android.systemui"


@pytest.fixture
def screens(corpus, client, environ):
    reader = client(environ, cwd=corpus)
    return {path: reader.text("inspect_screen", file=str(path)) for path in sorted(corpus.glob("screens/*.xml"))}


def app_nodes(path):
    """Read with another XML parser than the product's."""
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data))
    windows = etree.fromstring(text[text.index("<hierarchy") : text.rindex(">") + 1])
    apps = [window for window in windows if window.get("package") != SYSTEM_BARS] or windows
    return [node for window in apps for node in window.iter()]


def test_all_screens_fit_the_budget(screens):
    assert len(screens) == 48
    assert sum(len(text.encode()) + 1 for text in screens.values()) <= 40_000


def test_every_label_on_the_screen_is_kept(screens):
    for path, text in screens.items():
        shown = "\n".join(json.loads(literal) for literal in re.findall(r'"(?:[^"\\]|\\.)*"', text)).casefold()
        for node in app_nodes(path):
            left, top, right, bottom = map(int, re.findall(r"-?\d+", node.get("bounds")))
            if right <= left or bottom <= top or "Map Marker" in node.get("content-desc"):
                continue
            masked = node.get("password") == "true" and node.get("text") != node.get("hint")
            is_value = node.get("class").endswith("SeekBar")
            for label in (node.get("content-desc"), node.get("hint"), "" if masked or is_value else node.get("text")):
                letters = "".join(each for each in label or "" if unicodedata.category(each) != "Co")
                assert letters.strip().casefold() in shown, path.name


def test_what_is_only_counted_can_be_searched_for(corpus, client, environ, screens):
    reader, folder = client(environ, cwd=corpus), corpus / "screens"
    assert "\n72 more markers" in screens[folder / "compose_zillow_map.xml"]
    assert "$21900000" in reader.text("inspect_screen", file=str(folder / "compose_zillow_map.xml"), search="$219")
    page = folder / "webview_google_results_lightning.xml"
    assert "\n53 more off the screen" in screens[page]
    assert '"Privacy" offscreen' in reader.text("inspect_screen", file=str(page), search="Privacy")


def test_every_control_has_a_ref_and_every_labelled_one_a_line(corpus, client, environ):
    reader = client(environ, cwd=corpus)
    for path in corpus.glob("screens/*.xml"):
        result = reader.inspect_screen(file=str(path), max_nodes=1000)
        for node in result.nodes:
            left, top, right, bottom = node.bounds
            is_control = node.clickable or node.long_clickable or node.checkable or node.scrollable or node.editable
            opaque = node.class_name.endswith("WebView")
            if is_control and right > left and bottom > top and not (node.package_name or opaque):
                listed = any(line.startswith(f"{node.ref} ") for line in result.screen)
                assert node.ref and (listed or not (node.text or node.description)), (path.name, node)


def test_state_and_hints_read_as_a_person_sees_them(screens):
    by_name = {path.stem: text for path, text in screens.items()}
    assert 'e1 checkbox "I understand and want to delete." unchecked' in by_name["seq_maps_4_dialog_unchecked"]
    assert 'e3 "Delete" disabled' in by_name["seq_maps_4_dialog_unchecked"]
    assert 'password "Password" "input-password"\n' in by_name["rn_login"]
    assert "= ••••" in by_name["rtl_flutter_login_filled"]
    assert "take_screenshot" in by_name["webview_opaque"]
    assert 'e2 "Settings"' in by_name["popup_menu_mediaphone"]
    assert by_name["u2_settings_main"].count("\nstatus bar ") == 1
