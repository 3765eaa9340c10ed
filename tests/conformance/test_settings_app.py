"""What droidloop assumes about Android, tried on the Settings app. No test depends on the device's language."""

import io
import json
import subprocess
import sys
import time

import pytest
from PIL import Image

from droidloop.core.deadline import Deadline
from droidloop.device.ui.helper import files
from droidloop.device.ui.helper.protocol import parse_address
from droidloop.device.ui.selection import open_ui
from droidloop.formats.screen.parse import parse_dump

pytestmark = pytest.mark.conformance

SETTINGS = "com.android.settings"

both_backends = pytest.mark.parametrize("backend", ["auto", "adb"])


def device_of(droid):
    return droid.dispatcher.devices.open(None, Deadline(60))


def helper_address(droid):
    return parse_address(device_of(droid).adb.run("cat", f"{files.DIRECTORY}/address"))


def labels(droid):
    return [node.text for node in droid.inspect_screen().nodes if node.text and not node.package_name]


def open_search(droid):
    nodes = [node for node in droid.inspect_screen().nodes if node.ref and "search" in node.resource_id.lower()]
    assert nodes, "this Settings app shows no search control with an id"
    droid.click_element(target=nodes[0].ref)
    assert Deadline(60).poll(lambda: any(node.editable for node in droid.inspect_screen().nodes), 15)


def typed(droid):
    [field] = [node for node in droid.inspect_screen().nodes if node.editable and node.focused]
    return field.text


def test_the_helper_starts(settings_app):
    assert open_ui(device_of(settings_app)).limitation is None


def test_the_dump_is_the_helpers_own_with_the_system_bars_above_the_app(settings_app):
    dump = open_ui(device_of(settings_app)).dump(0.3, 5)
    assert "window-type" in dump.xml
    screen = parse_dump(dump.xml)
    assert (screen.package, screen.front.active) == (SETTINGS, True)
    kinds = [window.kind for window in screen.windows]
    assert kinds.index("application") < kinds.index("status_bar")


def test_the_helper_outlives_the_process_that_started_it(settings_app, target_environ, workdir):
    settings_app.release_device()
    command = [sys.executable, "-c", "from droidloop.cli.main import main; main()", "inspect_screen"]
    addresses = set()
    for _ in range(2):
        run = subprocess.run(command, env=target_environ, cwd=workdir, capture_output=True, check=True)
        assert json.loads(run.stdout)["ok"]
        addresses.add(helper_address(settings_app))
    assert len(addresses) == 1


def test_a_killed_helper_is_replaced(settings_app):
    old = helper_address(settings_app)
    device_of(settings_app).adb.run("kill", "-9", str(old.pid))
    assert settings_app.inspect_screen().current_app.package == SETTINGS
    assert helper_address(settings_app).pid != old.pid


def test_release_lets_another_client_have_uiautomation(settings_app):
    adb = device_of(settings_app).adb
    dump = "uiautomator dump /data/local/tmp/conformance.xml; cat /data/local/tmp/conformance.xml"
    dump += "; rm -f /data/local/tmp/conformance.xml"
    assert "<hierarchy" not in adb.script(dump).text
    assert settings_app.release_device().helper_stopped
    assert "<hierarchy" in adb.script(dump).text


@both_backends
def test_a_tap_opens_a_screen_and_back_leaves_it(settings_app):
    first_screen = labels(settings_app)
    open_search(settings_app)
    assert labels(settings_app) != first_screen
    for _ in range(2):
        if any(node.editable for node in settings_app.inspect_screen().nodes):
            settings_app.press_key(key="back")
    assert labels(settings_app)[:2] == first_screen[:2]


@both_backends
def test_scrolling_shows_more(settings_app):
    before = set(labels(settings_app))
    settings_app.scroll(direction="up")
    assert set(labels(settings_app)) - before


@both_backends
def test_text_replaces_inserts_and_clears(settings_app):
    open_search(settings_app)
    # Plain ADB cannot always tell a hint from text.
    empty = typed(settings_app)
    settings_app.input_text(text='it\'s "100%s" $x', clear=True)
    settings_app.input_text(text=" & more")
    assert typed(settings_app) == 'it\'s "100%s" $x & more'
    settings_app.input_text(text="")
    assert typed(settings_app) == empty


def test_any_script_is_typed_and_read_back_and_the_keyboard_app_stays(settings_app):
    keyboard = ("settings", "get", "secure", "default_input_method")
    before = device_of(settings_app).adb.run(*keyboard)
    open_search(settings_app)
    assert typed(settings_app) == ""
    settings_app.input_text(text="שלום 你好 😀")
    assert typed(settings_app) == "שלום 你好 😀"
    assert device_of(settings_app).adb.run(*keyboard) == before


def test_the_helper_logs_nothing_that_is_typed(settings_app):
    open_search(settings_app)
    text = f"typed{time.time_ns()}"
    settings_app.input_text(text=text)
    adb = device_of(settings_app).adb
    assert text not in adb.run("logcat", "-d", "-b", "all", f"--pid={helper_address(settings_app).pid}")
    assert text not in adb.run("cat", f"{files.DIRECTORY}/helper.log")


@both_backends
def test_a_screenshot_and_the_tree_agree_on_the_size_before_and_after_rotating(settings_app):
    sizes = []
    for orientation in ("natural", "left"):
        settings_app.set_orientation(orientation=orientation)
        screen, shot = settings_app.inspect_screen(), settings_app.take_screenshot()
        sizes.append(Image.open(io.BytesIO(shot.png.data)).size)
        assert (screen.width > screen.height) == (shot.width > shot.height)
        assert sizes[-1] == (shot.width, shot.height)
    assert sizes[1] == sizes[0][::-1]
