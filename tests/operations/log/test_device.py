"""The log operations on a device."""

import json
import threading
import time

import pytest
from rig import NOTES, run_cli

from droidloop.core.errors import Code
from droidloop.virtual.apps.notes_data import PLANTED_TOKEN, login_exchange
from droidloop.virtual.system.crashes import Throwable


@pytest.fixture
def notes(droid):
    droid.launch_app(package=NOTES, observe=False)
    return droid


def crash(phone):
    error = Throwable("java.lang.IllegalStateException", "Boom", ("com.example.notes.A.b(A.kt:3)",))
    phone.run(lambda android: android.crashes.java(android.processes.named(NOTES), error))


def test_filters_apply_before_the_limit(notes, phone):
    phone.log("E", "Wanted", "old and important", package=NOTES)
    for number in range(300):
        phone.log("D", "Noise", str(number), package=NOTES)
    for only in ({"level": "E"}, {"tags": ["Wanted"]}):
        result = notes.get_logcat(package=NOTES, max_lines=1, **only)
        assert ([line.message for line in result.entries], result.truncated) == (["old and important"], False)
    newest = notes.get_logcat(max_lines=2, tags=["Noise"], since_seconds=60)
    assert ([line.message for line in newest.entries], newest.truncated) == (["298", "299"], True)
    assert notes.get_logcat(level="S").count == 0


def test_the_result_has_one_string_and_entries_but_the_reply_says_it_once(notes, phone):
    phone.log("W", "Tag", "only once", package=NOTES)
    pid = phone.pid(NOTES)
    data = notes.get_logcat(package=NOTES, tags=["Tag"]).to_data()
    (entry,) = data.pop("entries")
    assert data.pop("logs") == entry["raw"] == f"{entry['timestamp']} {pid:5} {pid:5} W Tag     : only once"
    expected = {"package": NOTES, "pid": pid, "process_running": True, "line_count": 1, "count": 1, "truncated": False}
    assert data == {"serial": phone.serial, **expected}
    assert notes.text("get_logcat", package=NOTES).count("only once") == 1


def test_the_ceiling_clamps_max_lines(client, device_environ, phone):
    phone.log("I", "Tag", "a\nb\nc")
    assert client(device_environ, LOGCAT_MAX_LINES=2).get_logcat(max_lines=9000, tags=["Tag"]).count == 2


def test_an_app_is_followed_across_deaths_and_restarts(notes, phone):
    first_pid = phone.pid(NOTES)
    phone.log("I", "Life", "first", package=NOTES)
    phone.log("I", "Life", "another process")
    crash(phone)
    dead = notes.get_logcat(package=NOTES)
    assert dead.process_running is False
    assert "FATAL EXCEPTION" in dead.logs
    assert f"Process {NOTES} (pid {first_pid}) has died" in dead.logs
    notes.launch_app(package=NOTES, observe=False)
    phone.log("I", "Life", "second", package=NOTES)
    assert [line.message for line in notes.get_logcat(package=NOTES, tags=["Life"]).entries] == ["first", "second"]
    by_pid = notes.get_logcat(package="com.android.settings", pid=first_pid, tags=["Life"])
    assert ([line.message for line in by_pid.entries], by_pid.process_running) == (["first"], False)


def test_an_app_with_the_systems_uid_does_not_get_the_systems_errors(droid, phone):
    droid.launch_app(package="com.android.settings", observe=False)
    phone.run(lambda android: android.logs.write(android.system_server, "E", "Server", "not yours"))
    phone.log("E", "Settings", "yours", package="com.android.settings")
    assert [entry.message for entry in droid.get_app_errors(package="com.android.settings").entries] == ["yours"]


@pytest.mark.parametrize("api", [26, 36])
def test_a_dead_apps_crashes_are_merged(attach, client, environ, adb_server, api):
    phone = attach(api=api)
    droid = client(environ | adb_server.env | {"ANDROID_SERIAL": phone.serial})
    for _ in range(2):
        droid.launch_app(package=NOTES, observe=False)
        crash(phone)
    phone.log("E", "Choreographer", "noise")
    result = droid.get_app_errors(package=NOTES)
    assert [(each.kind, each.message, each.count) for each in result.crashes] == [("java", "Boom", 2)]
    assert [entry.message for entry in result.entries] == ["FATAL EXCEPTION: main"] * 2
    assert droid.get_app_errors(package=NOTES, exclude_tags=["AndroidRuntime"]).entries == []
    assert not [command for command in phone.commands if command[0] == "logcat" and "-c" in command]


def test_a_missing_app_is_an_error(droid):
    for operation in ("get_logcat", "get_app_errors", "get_network_calls"):
        assert NOTES in droid.fails(Code.APP_NOT_INSTALLED, operation, package="com.example.note").next_step


def test_following_skips_old_errors_and_ends_on_a_crash(notes, phone):
    phone.log("E", "Old", "before", package=NOTES)
    assert notes.get_app_errors(follow_seconds=0.1).entries == []
    dumps = len(phone.commands)

    def crash_once_it_is_following():
        while not any(command[0] == "logcat" for command in phone.commands[dumps:]):
            threading.Event().wait(0.01)
        crash(phone)

    threading.Thread(target=crash_once_it_is_following, daemon=True).start()
    result = notes.get_app_errors(follow_seconds=300)
    assert (result.package, [each.message for each in result.crashes], result.count) == (NOTES, ["Boom"], 1)


def test_a_dump_that_is_cut_short_is_an_error_not_an_empty_log(notes, phone):
    phone.log("I", "Tag", "x" * 3000)
    phone.faults.cut_output_after = 1500
    notes.fails(Code.CONNECTION_LOST, "get_logcat")


def test_a_planted_token_is_in_no_output(notes, phone):
    for line in login_exchange("ada@example.com", "correct horse"):
        phone.log("E", "OkHttp", line, package=NOTES)
    for operation in ("get_logcat", "get_app_errors", "get_network_calls"):
        output = json.dumps(notes.call(operation, package=NOTES).to_data()) + notes.text(operation, package=NOTES)
        assert "api.example.com/login" in output
        assert PLANTED_TOKEN not in output
        assert "horse" not in output
    assert notes.get_network_calls(package="com.android.settings").count == 0


def test_a_typed_password_is_hidden_wherever_the_app_logs_it(notes, phone):
    notes.input_text(target="Password", text="tr0ub4dor")
    phone.log("E", "Debug", "the user typed tr0ub4dor", package=NOTES)
    assert notes.get_logcat(tags=["Debug"]).entries[0].message == "the user typed [REDACTED]"
    assert [event.message for event in notes.tap(x=5, y=300).events] == ["Debug: the user typed [REDACTED]"]


def test_resizing_needs_no_serial(client, environ, adb_server, phone):
    result = client(environ | adb_server.env).resize_logcat_buffer(size_mb=16)
    assert (result.resized, result.size_mb, result.serial) == (True, 16, phone.serial)
    assert phone.run(lambda android: android.logs.rings["main"].size) == 16 * 2**20


def test_recent_log_lines_are_chosen_by_the_devices_clock(device_environ, phone, monkeypatch):
    phone.log("I", "Mine", "an hour ago")
    # The phone lives in this process, and the CLI keeps the true time.
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 3600 * 10**9)
    phone.log("I", "Mine", "just now")
    reply = run_cli(device_environ, "get_logcat", "--tags", "Mine", "--since-seconds", "600").stdout
    assert [line["message"] for line in json.loads(reply)["data"]["entries"]] == ["just now"]


def test_following_errors_does_not_take_a_lost_device_for_a_quiet_app(droid, phone):
    droid.launch_app(package=NOTES, observe=False)
    unplug = threading.Timer(0.3, phone.unplug)
    unplug.start()
    reply = droid.text("get_app_errors", package=NOTES, follow_seconds=200)
    unplug.join()
    assert reply.startswith(("CONNECTION_LOST", "DEVICE_NOT_READY", "DEVICE_NOT_FOUND"))
