"""No event is lost on its way to a reply, and a log that cannot be read stops no action."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import NOTES, sign_in

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.operations.wait import app
from droidloop.virtual.apps import notes_data
from droidloop.virtual.shell.call import Failure, forever


@pytest.fixture(params=[False, True], ids=["server", "cli"])
def caller(request, client, device_environ):
    droid = client(device_environ, one_shot=request.param)
    droid.launch_app(package=NOTES)
    return droid


def messages(result):
    return [event.message for event in result.events]


def log_error(phone):
    phone.log("E", "Sync", "failed", package=NOTES)


def crash(android):
    android.crashes.java(android.processes.named(NOTES), notes_data.SYNC_CRASH)


def test_an_unobserved_wait_leaves_its_events_for_the_next_reply(caller, phone):
    log_error(phone)
    caller.wait_for_idle(observe=False)
    assert messages(caller.inspect_screen()) == ["Sync: failed"]
    assert messages(caller.inspect_screen()) == []


def test_a_refused_launch_leaves_the_crash_before_it_for_the_next_reply(caller, phone):
    phone.run(crash)
    caller.fails("LAUNCH_FAILED", "launch_app", package=NOTES, activity=".Missing")
    (event,) = caller.launch_app(package=NOTES).events
    assert event.crash.frames and event.seconds_before is not None


def test_a_wait_that_is_retried_keeps_what_it_had_seen(droid, phone, monkeypatch):
    droid.launch_app(package=NOTES)
    log_error(phone)
    answers = [app.App("a.b", None), AndroidError(Code.CONNECTION_LOST, "Unplugged."), app.App(NOTES, None)]

    def in_front(device):
        if isinstance(answer := answers.pop(0), AndroidError):
            raise answer
        return answer

    monkeypatch.setattr(app, "current_app", in_front)
    assert messages(droid.wait_for_app(package=NOTES)) == ["Sync: failed"]


def test_a_crash_on_a_change_of_settings_is_its_error(droid, phone):
    droid.launch_app(package=NOTES)

    def crash_once_dark(android):
        if android.settings["secure"]["ui_night_mode"] == "2":
            crash(android)
        else:
            android.system_server.later(0.01, lambda: crash_once_dark(android))

    phone.run(crash_once_dark)
    assert droid.fails("APP_CRASHED", "configure_device", dark_mode=True).details["dark_mode"]


def test_a_log_that_rolled_over_is_reported_once(droid, phone):
    def flood(lines):
        phone.run(
            lambda android: [android.logs.write(android.system_server, "D", "X", "x" * 1000) for _ in range(lines)]
        )

    droid.launch_app(package=NOTES)
    flood(100)
    assert droid.inspect_screen().events == []
    log_error(phone)
    flood(300)
    assert "rolled over" in droid.text("inspect_screen")
    assert droid.inspect_screen().events == []


def test_a_log_that_another_tool_cleared_is_reported_once_with_the_crash_in_it(droid, phone):
    droid.launch_app(package=NOTES)
    log_error(phone)
    droid.inspect_screen()
    phone.run(crash)
    droid.dispatcher.devices.open(None, Deadline(60)).adb.run("logcat", "-c")
    reply = droid.text("inspect_screen")
    assert "was cleared by another tool" in reply and "crashed" in reply
    assert droid.inspect_screen().events == []


def test_error_lines_from_a_long_pause_are_counted(droid, phone, monkeypatch):
    droid.launch_app(package=NOTES)
    log_error(phone)
    seconds, nanoseconds = time.time, time.time_ns
    monkeypatch.setattr(time, "time", lambda: seconds() + 3600)
    monkeypatch.setattr(time, "time_ns", lambda: nanoseconds() + 3600 * 10**9)
    assert "1 left out" in droid.text("inspect_screen")


def test_a_tap_by_point_is_compared_with_the_screen_just_before_it(caller):
    sign_in(caller)
    switch = caller.click_element(target="Sync", observe=False).center
    assert caller.tap(x=switch.x, y=switch.y).notes == []


def test_the_reply_after_an_unobserved_launch_has_the_whole_screen(caller):
    caller.launch_app(package=NOTES, observe=False)
    assert '"Welcome to Notes"' in caller.wait_for_element(target="Sign in").screen


def refuse(call):
    raise Failure("Unable to open log device")


async def hang(call):
    await forever()


@pytest.mark.parametrize(("command", "program"), [("logcat", refuse), ("logcat", hang), ("date", hang)])
def test_actions_go_ahead_without_the_log_and_say_so(client, device_environ, phone, monkeypatch, command, program):
    monkeypatch.setattr("droidloop.runtime.log_watch._LOG_SECONDS", 0.2)
    phone.add_command(command, program)
    droid = client(device_environ, TIMEOUT_SECONDS=1)
    calls = [
        ("launch_app", {"package": NOTES}),
        ("click_element", {"target": "Email"}),
        ("open_deep_link", {"uri": "notes://open?id=2"}),
        ("wait_for_idle", {"timeout": 30}),
    ]
    for name, arguments in calls:
        assert any("the log could not be read" in note for note in droid.call(name, **arguments).notes)
    assert [each.kind for each in phone.inputs] == ["tap"]


def test_a_flow_goes_ahead_without_the_log_and_says_so(droid, phone, flow):
    phone.add_command("logcat", refuse)
    result = droid.run_maestro_flow(name=flow("- launchApp: {permissions: {}}\n- tapOn: Email"))
    assert "the log could not be read" in result.flows[0].warnings[0]


def test_a_toast_from_before_an_unobserved_launch_comes_with_the_next_reply(caller):
    caller.click_element(target="Sign in", observe=False)
    caller.launch_app(package=NOTES, observe=False)
    assert "Try again" in messages(caller.inspect_screen())


def test_what_an_action_reports_during_a_wait_is_not_reported_again(caller, phone):
    with ThreadPoolExecutor() as pool:
        requests = len(phone.helper_requests)
        waiting = pool.submit(caller.wait_for_element, target="Never mind", timeout=60)
        while len(phone.helper_requests) == requests:
            time.sleep(0.01)
        told = messages(caller.click_element(target="Sign in"))
        caller.input_text(target="Email", text="Never mind")
        assert (told + messages(waiting.result())).count("Try again") == 1


def test_a_crash_before_an_unobserved_relaunch_is_told_and_fails_no_later_action(caller, phone):
    phone.run(crash)
    caller.launch_app(package=NOTES, observe=False)
    assert [event.kind for event in caller.click_element(target="Email").events] == ["crash"]
