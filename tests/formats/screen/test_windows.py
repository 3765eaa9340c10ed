"""Which window is which, for the window lists that phones report."""

import pytest
from rig import dump, node

from droidloop.formats.screen.parse import parse_dump
from droidloop.formats.screen.view import View

SYSTEM_UI, LAUNCHER = "com.android.systemui", "com.google.android.apps.nexuslauncher"


def window(kind, bounds, label, **attributes):
    child = node(text=label, clickable=True, bounds=bounds)
    return node(child, bounds=bounds, window_type=kind, window_bounds=bounds, **attributes)


APP = window("application", "[0,0][1080,2400]", "Back", window_active=True)
STATUS_BAR = window("system", "[0,0][1080,132]", "9:41", package=SYSTEM_UI)
EDGE_HANDLE = window("system", "[1020,500][1080,850]", "Edge panels", package="com.sec.android.app.launcher")


def lines(*windows):
    return View(parse_dump(dump(*windows))).lines()


def test_the_status_bar_stays_apart_under_a_small_menu():
    menu = window("application", "[555,140][1070,400]", "Rename", window_active=True)
    assert lines(menu, STATUS_BAR) == ["app com.example.app", "dialog", '"Rename"']


@pytest.mark.parametrize("package", [SYSTEM_UI, LAUNCHER])
@pytest.mark.parametrize("bounds", ["[0,2274][1080,2400]", "[954,0][1080,2400]"], ids=["bottom", "side"])
def test_the_navigation_bar_is_no_part_of_the_screen(package, bounds):
    assert lines(APP, STATUS_BAR, window("system", bounds, "Back", package=package)) == lines(APP)


def test_a_heads_up_notification_is_shown():
    assert '"New message"' in lines(APP, window("system", "[0,0][1080,420]", "New message", package=SYSTEM_UI))


def test_an_edge_handle_is_not_the_app_in_front():
    assert parse_dump(dump(APP, EDGE_HANDLE, STATUS_BAR)).package == "com.example.app"
    assert parse_dump(dump(EDGE_HANDLE, STATUS_BAR)).front is None


@pytest.mark.parametrize(
    ("name", "silent"),
    [("compose_chat_zh", True), ("webview_opaque", True), ("mediaphone_list", False), ("u2_settings_main", False)],
)
def test_compose_and_web_screens_are_known_to_change_without_events(corpus, name, silent):
    screen = parse_dump((corpus / "screens" / f"{name}.xml").read_text(encoding="utf-8"))
    assert screen.changes_silently == silent
