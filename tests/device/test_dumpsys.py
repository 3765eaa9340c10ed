"""The window manager's text, as real devices print it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from droidloop.adb.devices import parse_devices
from droidloop.core.textfile import open_text
from droidloop.device.apps.activities import parse_launch
from droidloop.device.apps.foreground import parse_foreground
from droidloop.device.ui.plain import parse_keyboard


def capture(corpus, name):
    with open_text(corpus / "dumpsys" / f"{name}.txt") as file:
        return file.read()


@pytest.mark.parametrize(
    ("name", "app"),
    [
        ("window_api26", "com.android.settings/.Settings"),
        ("window_api28", "com.android.settings/.Settings"),
        ("activities_emulator_wdio", "com.google.android.apps.nexuslauncher/.NexusLauncherActivity"),
        ("activities_mediatek", "com.mediatek.camera/.CameraLauncher"),
    ],
)
def test_the_app_in_front(corpus, name, app):
    assert str(parse_foreground(capture(corpus, name))) == app


def test_the_default_display_wins_and_a_popup_belongs_to_its_activity():
    text = (
        "  Display: mDisplayId=2\n  mCurrentFocus=Window{1 u0 com.tv/com.tv.Cast}\n"
        "  Display: mDisplayId=0\n  mCurrentFocus=Window{2 u0 PopupWindow:9f}\n"
        "  mFocusedApp=ActivityRecord{3 u0 com.app/.Main} t12}\n"
    )
    assert str(parse_foreground(text)) == "com.app/.Main"


def test_a_hidden_keyboard_is_not_reported(corpus):
    hidden = capture(corpus, "window_api34")
    assert parse_keyboard(hidden) is None
    assert parse_keyboard(hidden.replace("isOnScreen=false", "isOnScreen=true")) == (0, 2274, 1080, 2400)


pieces = ["mCurrentFocus=Window{1 u0 a/b", " InputMethod}:", "touchable region=SkRegion((", "1,", ")", "\n"]
pieces += ["isOnScreen=true", "TotalTime: ", "²", " device", " no permissions", " usb:"]


@given(st.lists(st.sampled_from(pieces) | st.text(max_size=3)).map("".join))
def test_any_text_parses(text):
    app, keyboard = parse_foreground(text), parse_keyboard(text)
    assert app is None or app.package in text
    assert keyboard is None or len(keyboard) == 4
    assert (parse_launch(text).total_time_ms or 0) >= 0
    assert all(entry.serial in text for entry in parse_devices(text))
