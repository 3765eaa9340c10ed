"""Scripts written for android-uiautomator2-mcp send its arguments and read its JSON fields."""

import pytest
from rig import NOTES

from droidloop.core.errors import Code

MATCH = {"match_count", "bounds", "center", "element"}
STROKE = {"from_x": 500, "from_y": 900, "to_x": 500, "to_y": 700, "duration": 0.05}
EMAIL = {"resource_id": f"{NOTES}:id/email"}
FIELDS = [
    ("get_current_app", {}, {"package", "activity", "pid"}),
    ("wake_device", {}, {"awake"}),
    ("wake_and_unlock", {}, {"awake", "was_screen_on", "swipe_performed", "swipe", "unlocked", "current_app"}),
    ("get_device_info", {}, {"manufacturer", "model", "android_version", "api_level", "uiautomator"}),
    ("inspect_screen", {"max_nodes": 1000}, {"current_app", "nodes", "node_count", "truncated"}),
    ("get_ui_hierarchy", {"compressed": True, "max_depth": 50}, {"xml", "bytes"}),
    ("take_screenshot", {}, {"width", "height", "png", "saved_path"}),
    ("wait_for_app", {"package": NOTES, "poll_interval": 0.1}, {"package", "activity", "pid"}),
    ("wait_for_element", {"selector": EMAIL}, {"state", "exists", "clickable", "text"}),
    ("wait_for_element", {"selector": {"text": "Absent"}, "state": "gone"}, {"state", "exists"}),
    ("long_press", {"x": 5, "y": 800, "duration": 0.05}, {"duration", "x", "y"}),
    ("long_press", {"selector": EMAIL, "duration": 0.05}, {"duration", *MATCH}),
    ("input_text", {"selector": EMAIL, "text": "ada", "clear": True}, {"characters", *MATCH}),
    ("input_text", {"text": ""}, {"characters", "focused_element"}),
    ("swipe", STROKE, {"from", "to", "duration"}),
    ("drag", STROKE, {"from", "to", "duration"}),
    ("scroll", {"direction": "UP", "amount": 0.1, "duration": 0.05}, {"direction", "amount"}),
    ("press_key", {"key": "volume_up"}, {"key"}),
    ("set_orientation", {"orientation": "Portrait"}, {"orientation"}),
    ("list_packages", {"third_party_only": True}, {"packages", "count"}),
    ("get_app_info", {"package": NOTES}, {"package", "info"}),
    ("get_logcat", {"level": "s"}, {"package", "pid", "process_running", "line_count", "truncated", "logs"}),
    ("open_deep_link", {"uri": "notes://note/1"}, {"uri", "package", "output"}),
    ("launch_app", {"package": NOTES, "stop_before_start": True, "wait": False}, {"package", "result", "current_app"}),
    ("stop_app", {"package": NOTES}, {"package", "stopped"}),
    ("push_file", {"local_path": "a.txt", "remote_path": "/sdcard/a.txt"}, {"local_path", "remote_path", "size"}),
    ("pull_file", {"remote_path": "/sdcard/a.txt"}, {"remote_path", "local_path", "size"}),
    ("run_shell", {"command": ["getprop", "absent"]}, {"command", "output"}),
    ("clear_app_data", {"package": NOTES}, {"package", "output"}),
    ("uninstall_app", {"package": NOTES, "keep_data": False}, {"package", "output"}),
]


@pytest.fixture
def invoke(client, device_environ):
    droid = client(device_environ, ENABLE_DANGEROUS="on", SHELL_ALLOWLIST="getprop;pm list packages")
    droid.launch_app(package=NOTES)
    return droid.dispatcher.invoke


def test_no_field_is_left_out_for_being_empty_false_or_null(invoke, workdir):
    (workdir / "a.txt").touch()
    for operation, arguments, fields in FIELDS:
        assert {"serial", *fields} - invoke(operation, arguments).keys() == set(), operation


def test_fields_hold_the_same_values(invoke):
    found = invoke("wait_for_element", {"selector": {"text_contains": "Welcome"}})
    assert (found["clickable"], found["text"]) == (False, "Welcome to Notes")
    invoke("click_element", {"selector": EMAIL})
    assert invoke("input_text", {"text": "ada"})["focused_element"] is True
    front = {"package": NOTES, "activity": f"{NOTES}.MainActivity", "pid": invoke("get_current_app")["pid"]}
    for operation, arguments in (("inspect_screen", {}), ("wake_and_unlock", {}), ("launch_app", {"package": NOTES})):
        assert invoke(operation, arguments)["current_app"] == front
    assert invoke("run_shell", {"command": ["getprop", "ro.build.version.sdk"]})["output"] == "34\n"


def test_loose_arguments_are_taken(invoke, phone):
    assert invoke("tap", {"x": 10 / 2, "y": "800", "serial": ""}).items() >= {"x": 5, "serial": phone.serial}.items()
    assert invoke("list_packages", {"third_party_only": 1}) == invoke("list_packages", {"third_party_only": True})
    assert invoke("get_logcat", {"max_lines": 0})["line_count"] == 1
    assert invoke("get_logcat", {"tags": [f"Tag{number}" for number in range(100)]})["logs"] == ""


def test_a_fraction_of_a_pixel_is_refused(offline):
    offline.fails(Code.INVALID_INPUT, "tap", x=5.5, y=800)
