"""An action answers with its consequences, each told once."""

import threading

from rig import NOTES, sign_in

from droidloop.core.errors import Code


def kinds(result):
    return [event.kind for event in result.events]


def test_one_call_gives_the_change_the_toast_and_the_http_call(droid):
    droid.launch_app(package=NOTES)
    lines = droid.text("click_element", target="Sign in").splitlines()
    assert lines[1:3] == ['+ "Wrong password"', 'toast "Try again"']
    assert lines[3].startswith("http POST https://api.example.com/login") and " 401" in lines[3]
    assert droid.wait_for_element(target="Sign in").events == []


def test_a_crash_is_the_error_of_the_tap_and_not_of_the_relaunch(home):
    crash = home.fails(Code.APP_CRASHED, "click_element", target="Export").details["events"][0]["crash"]
    assert (crash["exception"], crash["message"]) == ("java.lang.IllegalStateException", "No note selected")
    assert home.launch_app(package=NOTES).events == []


def test_a_native_crash(more):
    assert "SIGSEGV" in more.text("click_element", target="Native crash")


def test_a_crash_at_launch(droid, phone):
    phone.faults.crash_at_launch = True
    assert droid.fails(Code.APP_CRASHED, "launch_app", package=NOTES).details["events"][0]["kind"] == "crash"


def test_a_wait_ends_when_its_app_crashes(more):
    more.click_element(target="Crash later", observe=False)
    more.fails(Code.APP_CRASHED, "wait_for_element", target="Never", timeout=200)


def test_a_wait_ends_when_its_app_is_killed(more, client, device_environ):
    killer = threading.Timer(0.5, client(device_environ).stop_app, kwargs={"package": NOTES, "observe": False})
    killer.start()
    more.fails(Code.APP_NOT_RUNNING, "wait_for_element", target="Never", timeout=200)
    killer.join()


def test_a_late_crash_comes_with_the_next_reply_of_each_client(more, client, device_environ, phone):
    other = client(device_environ, UI_BACKEND=more.dispatcher.settings.ui_backend)
    other.inspect_screen()
    more.click_element(target="Crash later", observe=False)
    while phone.pid(NOTES):
        threading.Event().wait(0.05)
    more.fails(Code.APP_CRASHED, "click_element", target="Camera")
    assert kinds(other.launch_app(package=NOTES)) == ["crash"]
    assert kinds(more.inspect_screen()) == []


def test_a_frozen_app_is_not_an_empty_screen(droid, phone):
    sign_in(droid)
    droid.click_element(target="More")
    phone.faults.anr_after_seconds = 60
    assert kinds(droid.fails(Code.APP_NOT_RESPONDING, "click_element", target="Freeze").result) == ["not_responding"]


def test_an_anr_after_the_reply_comes_with_the_next(more, phone):
    phone.faults.anr_after_seconds = 0.2
    more.click_element(target="Freeze", observe=False)
    error = more.fails(Code.APP_NOT_RESPONDING, "wait_for_app", package="com.android.settings", timeout=200)
    assert kinds(error.result) == ["anr"]


def test_error_lines_permission_dialogs_and_leaving(more):
    assert kinds(more.click_element(target="Log error")) == ["error"]
    assert kinds(more.click_element(target="Camera")) == ["permission_dialog"]
    assert kinds(more.inspect_screen()) == []
    assert kinds(more.click_element(selector={"resource_id_regex": ".*permission_deny_button"})) == []
    assert "left app com.example.notes for com.android.chrome" in more.text("click_element", target="Open browser")


def test_another_apps_crash_is_not_ours(home, phone):
    stack = "FATAL EXCEPTION: main\nProcess: com.android.settings, PID: 4000\njava.lang.Error: x\n\tat a.B.c(B.java:1)"
    phone.log("E", "AndroidRuntime", stack, package="com.android.settings", buffer="crash")
    assert home.click_element(target="Sync").events == []


def test_a_crash_stops_a_batch(home, phone):
    steps = [{"name": "click_element", "input": {"target": target}} for target in ("Sync", "Export", "Sync")]
    error = home.fails(Code.APP_CRASHED, "batch", actions=steps)
    assert error.message.startswith("Step 2 (click_element)")
    assert [step["ok"] for step in error.details["steps"]] == [True, False]
