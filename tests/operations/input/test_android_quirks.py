"""Behaviour of real Android that a plain reading of its interfaces does not suggest."""

import pytest
from rig import NOTES, sign_in

from droidloop.device.display import shown_windows
from droidloop.device.ui.screenshot import is_secure
from droidloop.virtual.ui.widgets import label


@pytest.fixture
def compose(droid, phone):
    """A client at the login form of an app that sends no accessibility events."""
    phone.faults.compose = True
    droid.launch_app(package=NOTES)
    return droid


def play_after_tap(phone, frames):
    """Make the next tap show the words of one of these texts at each read of the screen, and the last one for good."""

    def arrange(android):
        activity, requests, inputs = android.activities.top, android.record.helper_requests, android.record.inputs
        content, taps = activity.content, len(inputs)

        def animated(area):
            methods = [request["method"] for request in reversed(requests)]
            reads = methods[: methods.index("tap")].count("dump") if len(inputs) > taps else 0
            text = frames[min(reads, len(frames) - 1)]
            return [*content(area), *(label(area.band(0, 50), word) for word in text.split())]

        activity.content = animated
        # Every read sees the frame that is due, and nothing announces it.
        android.screen.cached = lambda name, make: make()

    phone.run(arrange)


def test_a_compose_screen_is_read_until_it_rests(compose, phone):
    play_after_tap(phone, ["", "Sliding", "Nearly", "Arrived"])
    assert compose.click_element(target="Welcome to Notes").changes == ['+ "Arrived"']


def test_a_tree_that_disagrees_with_the_focus_is_flagged(droid, phone):
    droid.launch_app(package=NOTES)
    focus = "  mCurrentFocus=Window{1 u0 com.android.settings/.Settings}"
    phone.run(lambda android: setattr(android.screen, "describe_focus", lambda: focus))
    assert "the focus is on com.android.settings/.Settings" in droid.text("inspect_screen")


def test_a_compose_animation_is_not_taken_for_idle(compose):
    sign_in(compose)
    compose.click_element(target="More")
    compose.click_element(target="Animation", observe=False)
    compose.fails("TIMEOUT", "wait_for_idle", timeout=1.5)


@pytest.mark.parametrize("api", [26, 34])
def test_plain_adb_finds_the_keyboard(attach, client, environ, adb_server, api):
    droid = client(environ | adb_server.env | {"ANDROID_SERIAL": attach(api=api).serial}, UI_BACKEND="adb")
    droid.launch_app(package=NOTES)
    assert "keyboard shown" in droid.text("click_element", target="Email")


def test_the_longest_sideways_stroke_starts_clear_of_the_back_gesture(droid, phone):
    droid.launch_app(package=NOTES)
    droid.scroll(direction="right", amount=1, observe=False)
    assert phone.inputs[-1].values[0] > 30 * 420 / 160


def test_the_rotation_is_the_default_displays(droid, phone):
    phone.faults.second_display = True
    droid.launch_app(package=NOTES)
    assert "has not turned" not in droid.text("set_orientation", orientation="landscape")


def test_restoring_turns_animators_back_on(droid, phone):
    droid.configure_device(animations=False)
    assert phone.run(lambda android: android.screen.animator_scale) == "0.0"
    droid.configure_device(restore=True)
    assert phone.run(lambda android: android.screen.animator_scale) == "1.0"


@pytest.mark.parametrize(
    ("name", "plain", "secure"),
    [
        ("window_api26", "fl=#81810100", "fl=#81812100"),
        ("window_api34", "fl=LAYOUT_IN_SCREEN LAYOUT_INSET", "fl=LAYOUT_IN_SCREEN SECURE LAYOUT_INSET"),
        ("window_oem_extension", "fl=81810100", "fl=81812100"),
    ],
)
def test_a_secure_window_is_told_by_its_flags(corpus, name, plain, secure):
    text = (corpus / "dumpsys" / f"{name}.txt").read_text(encoding="utf-8")
    assert not any(map(is_secure, shown_windows(text)))
    assert any(map(is_secure, shown_windows(text.replace(plain, secure))))


def test_a_drag_holds_for_as_long_as_the_user_has_set(ui, phone):
    phone.run(lambda android: android.settings["secure"].update(long_press_timeout="1000"))
    ui.drag(from_x=500, from_y=1500, to_x=500, to_y=900, duration=0.05, observe=False)
    assert phone.inputs[-1].kind == "drag"
    assert phone.inputs[-1].values[:4] == (500, 1500, 500, 900)
    assert phone.inputs[-1].values[4] > 1100
