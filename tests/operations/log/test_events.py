"""What the log adds to an action's reply."""

import threading
import time

import pytest
from rig import NOTES

from droidloop.core.deadline import Deadline
from droidloop.core.errors import Code
from droidloop.device.logcat import events as log_events
from droidloop.virtual.system.crashes import Throwable
from droidloop.virtual.system.packages import Package

BOOM = Throwable("java.lang.IllegalStateException", "Boom", ("com.example.notes.A.b(A.kt:3)",))


@pytest.fixture
def listener(client, device_environ):
    """`listener()` is a new client's function that returns the notes app's events, as a call would."""

    def connect(*, one_shot=False):
        pool = client(device_environ, one_shot=one_shot).dispatcher.devices
        log_events.mark(pool.open(None, Deadline(15)))
        return lambda package=NOTES: log_events.collect(pool.open(None, Deadline(15)), [package])

    return connect


@pytest.fixture(autouse=True)
def running(droid):
    droid.launch_app(package=NOTES, observe=False)


def crash(phone, error=BOOM, package=NOTES):
    phone.run(lambda android: android.crashes.java(android.processes.named(package), error))


def told(events):
    return [(event.kind, event.message) for event in events]


def sign_in(droid):
    droid.input_text(target="Password", text="correct horse")
    return droid.press_key(key="enter")


def test_one_click_returns_the_exception_and_the_apps_frame(droid):
    assert [event.call.response.status_code for event in sign_in(droid).events if event.kind == "http"] == [200]
    text = droid.text("click_element", target="Export")
    assert text.startswith("APP_CRASHED")
    assert 'java.lang.IllegalStateException: "No note selected"' in text
    assert "(Export.kt:42)" in text
    assert not [event for event in droid.launch_app(package=NOTES).events if event.crash]


def test_one_click_returns_a_native_crash(droid):
    sign_in(droid)
    droid.click_element(target="More")
    events = droid.fails(Code.APP_CRASHED, "click_element", target="Native crash").result.events
    (native,) = [event.crash for event in events if event.kind in ("crash", "error")]
    assert (native.kind, native.exception, native.process) == ("native", "SIGSEGV", NOTES)
    assert native.frames[0].file.startswith("/data/app/")


def test_a_crash_at_launch_fails_the_launch(droid, phone):
    droid.stop_app(package=NOTES)
    phone.faults.crash_at_launch = True
    assert "at com.example.notes." in droid.text("launch_app", package=NOTES)


def test_a_first_call_does_not_tell_old_crashes(phone, listener):
    crash(phone)
    assert listener()() == []


def test_each_client_hears_of_a_crash_once_and_cli_calls_are_one_client(phone, listener):
    server, other_server, cli = listener(), listener(), listener(one_shot=True)
    crash(phone)
    expected = [("crash", f"{NOTES} crashed: java.lang.IllegalStateException")]
    assert told(server()) == told(other_server()) == told(listener(one_shot=True)()) == expected
    assert server() == cli() == []


def test_another_apps_crash_is_not_ours(droid, phone, listener):
    droid.launch_app(package="com.android.settings", observe=False)
    events = listener()
    crash(phone, package="com.android.settings")
    assert events() == []


def test_a_crash_already_read_with_get_app_errors_fails_no_later_action(droid, phone):
    crash(phone)
    assert droid.get_app_errors(package=NOTES).crashes
    assert not [event for event in droid.press_key(key="home").events if event.crash]


@pytest.mark.parametrize(("pause", "stale"), [(2, [False]), (120, [True]), (3600, [True])])
def test_a_crash_during_a_pause_is_dated(phone, listener, monkeypatch, pause, stale):
    events = listener(one_shot=True)
    crash(phone)
    seconds, nanoseconds = time.time, time.time_ns
    monkeypatch.setattr(time, "time", lambda: seconds() + pause)
    monkeypatch.setattr(time, "time_ns", lambda: nanoseconds() + pause * 10**9)
    found = events()
    assert [event.stale for event in found] == stale
    assert all(event.seconds_before > pause - 1 for event in found)


def test_setting_the_clock_back_brings_no_old_crash_again(phone, listener, monkeypatch):
    events = listener()
    crash(phone)
    assert events()
    seconds, nanoseconds = time.time, time.time_ns
    monkeypatch.setattr(time, "time", lambda: seconds() - 3600)
    monkeypatch.setattr(time, "time_ns", lambda: nanoseconds() - 3600 * 10**9)
    assert events() == []


def test_a_crash_and_an_anr_after_the_reply_come_with_the_next_call(droid, phone):
    for button, code in (("Crash later", Code.APP_CRASHED), ("Freeze", Code.APP_NOT_RESPONDING)):
        phone.reset()
        phone.faults.anr_after_seconds = 0.3
        droid.launch_app(package=NOTES)
        sign_in(droid)
        droid.click_element(target="More")
        droid.click_element(target=button, observe=False)
        events = droid.fails(code, "wait_for_element", target="Never", timeout=30).result.events
        assert [event.package for event in events if event.crash] == [NOTES]


def test_error_lines_are_merged_and_told_once(phone, listener):
    events = listener()
    for _ in range(3):
        phone.log("E", "Sync", "failed\njava.io.IOException: offline\n\tat a.B.c(B.kt:1)", package=NOTES)
    phone.log("W", "Sync", "only a warning", package=NOTES)
    phone.log("E", "Sync", "not the app's")
    assert [(event.message, event.count) for event in events()] == [("Sync: failed: java.io.IOException: offline", 3)]
    assert events() == []


def test_a_call_that_is_logged_across_replies_is_told_once_and_whole(phone, listener, monkeypatch):
    events = listener(one_shot=True)
    nanoseconds, messages = time.time_ns, []
    lines = ["--> PUT https://a.test/", "--> END PUT", "<-- 204 https://a.test/ (7ms)", "A: b", "<-- END HTTP", ""]
    for step, line in enumerate(lines):
        monkeypatch.setattr(time, "time_ns", lambda step=step: nanoseconds() + step * 5 * 10**9)
        messages += told(events())
        phone.log("I", "OkHttp", line, package=NOTES)
        messages += told(events())
    assert messages == [("http", "PUT https://a.test/ 204 (7 ms)")]


def test_a_reply_waits_for_a_tombstone_that_is_being_written(phone, listener):
    events, pid = listener(), phone.pid(NOTES)
    phone.log("F", "libc", f"Fatal signal 6 (SIGABRT), code -1 in tid {pid} (notes)", package=NOTES, buffer="crash")
    tombstone = f"pid: {pid}, tid: {pid}, name: notes  >>> {NOTES} <<<\nbacktrace:\n  #00 pc 01  /data/libapp.so (f+4)"
    threading.Timer(0.2, phone.log, ("F", "DEBUG", tombstone), {"package": NOTES, "buffer": "crash"}).start()
    (event,) = events()
    assert (event.crash.exception, [frame.method for frame in event.crash.frames]) == ("SIGABRT", ["f+4"])
    fields = 1, 0, NOTES, 0, "Native crash", "Aborted", "unknown", 0
    phone.run(lambda android: android.logs.event(android.system_server, "am_crash", *fields))
    assert events() == []


def test_a_crash_logged_without_its_stack_is_named(phone, listener):
    events = listener()
    crash(phone, Throwable("java.net.UnknownHostException", "a.test", ("java.net.Dns.find(Dns.java:9)",)))
    assert [event.crash.exception for event in events()] == ["java.net.UnknownHostException"]


def test_an_anr_is_told_at_its_event_not_again_with_its_text_and_anew_the_next_time(phone, listener, monkeypatch):
    events, pid, nanoseconds = listener(), phone.pid(NOTES), time.time_ns
    text = f"ANR in {NOTES}\nPID: {pid}\nReason: Input dispatching timed out"
    for start in (0, 20):
        phone.run(lambda android: android.logs.event(android.system_server, "am_anr", 0, pid, NOTES, 0, "Input"))
        assert [(event.kind, event.crash.message) for event in events()] == [("anr", "Input")]
        monkeypatch.setattr(time, "time_ns", lambda start=start: nanoseconds() + (start + 9) * 10**9)
        assert events() == []
        phone.run(lambda android: android.logs.write(android.system_server, "E", "ActivityManager", text, "system"))
        assert events() == []


def test_a_reinstall_under_a_new_uid_is_followed(client, device_environ, phone, listener):
    owner, events, uids = client(device_environ, ENABLE_DANGEROUS="1"), listener(), set()
    for life in ("first", "second"):
        phone.install(Package("com.example.other", launchers=("com.example.other.Main",)))
        uids.add(phone.package("com.example.other").uid)
        owner.launch_app(package="com.example.other", observe=False)
        phone.log("E", "Life", life, package="com.example.other")
        assert told(events("com.example.other")) == [("error", f"Life: {life}")]
        owner.uninstall_app(package="com.example.other")
        phone.install(Package(f"com.example.{life}"))
    assert len(uids) == 2


def test_a_warm_read_is_one_round_trip(phone, listener):
    events = listener()
    phone.log("I", "Tag", "first", package=NOTES)
    events()
    phone.log("I", "Tag", "second", package=NOTES)
    before = len(phone.streams)
    events()
    assert len(phone.streams) == before + 1
