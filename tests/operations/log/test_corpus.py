"""Real captures."""

from collections import Counter

import pytest


@pytest.fixture
def reader(client, environ, corpus):
    return client(environ, cwd=corpus / "logcat")


def tally(crashes, key):
    counts = Counter()
    for crash in crashes:
        counts[key(crash)] += crash.count
    return dict(counts)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("anr_input_dispatch_android8.txt", {("anr", "name.mlopatkin.shuttle"): 1}),
        ("crashes_12_samsung_utf16.txt", {("java", "ma.projet.restclient"): 12}),
        (
            "java_and_native_crashes_android16.txt",
            {("java", "com.citylord.game.pro"): 2, ("native", "com.google.android.bluetooth"): 6},
        ),
        ("react_native_js_errors_time.txt", {}),
        ("strictmode_emulator_boot_large.txt", {}),
    ],
)
def test_crashes_by_process(reader, file, expected):
    assert tally(reader.get_app_errors(file=file).crashes, lambda crash: (crash.kind, crash.process)) == expected


def test_two_apps_crash_in_two_ways(reader):
    crashes = reader.get_app_errors(file="crashes_12_two_apps.txt").crashes
    by_exception = tally(crashes, lambda crash: crash.exception)
    assert by_exception == {"java.lang.RuntimeException": 6, "java.lang.NoClassDefFoundError": 6}
    one_app = reader.get_app_errors(file="crashes_12_two_apps.txt", package="com.scmessenger.android").crashes
    assert tally(one_app, lambda crash: crash.process) == {"com.scmessenger.android": 6}


def test_many_crashes_merge_and_fit_a_reply(reader):
    file = "crashes_43_compose_coroutines.txt"
    crashes = reader.get_app_errors(file=file).crashes
    by_app = tally(crashes, lambda crash: crash.package)
    assert (sum(by_app.values()), len(by_app)) == (43, 2)
    assert len(crashes) < 15
    assert not [cause for crash in crashes for cause in crash.causes if "Diagnostic" in cause.exception]
    assert len(reader.text("get_app_errors", file=file).encode()) < 8000


def test_the_root_cause_and_the_apps_frame_lead(reader):
    lines = reader.text("get_app_errors", file="react_native_start_crash.txt").split("\n")
    assert lines[2].startswith("android.content.ActivityNotFoundException: ")
    assert lines[3] == "  (5 framework frames)"
    assert "  at com.nareshkumarbalamurugan.YuvaUpdate.MainActivity.onCreate(MainActivity.kt:19)" in lines


def test_a_tombstone_gives_its_signal_reason_and_frames(reader):
    file = "java_and_native_crashes_android16.txt"
    (crash,) = reader.get_app_errors(file=file, package="com.google.android.bluetooth").crashes
    assert (crash.exception, crash.thread, len(crash.frames)) == ("SIGABRT", "bt_stack_manage", 19)
    assert "Can't start stack" in crash.message
    assert (crash.frames[0].method, crash.frames[0].pc) == ("abort+196", "6a424")


def test_android_studios_paste(reader):
    file = "okhttp_body_and_anrs_studio.txt"
    assert tally(reader.get_app_errors(file=file).crashes, lambda crash: crash.kind) == {"anr": 3}
    ours = reader.get_app_errors(file=file, package="com.kanu.weatherapp")
    assert (ours.crashes, ours.entries) == ([], [])
    (call,) = reader.get_network_calls(file=file, package="com.kanu.weatherapp").calls
    assert (call.request.method, call.response.status_code, call.duration_ms) == ("GET", 200, 2646)
    assert len(call.response.body.encode()) == call.response.body_bytes == 7207


def test_react_native_errors_keep_their_lines_together(reader):
    entries = reader.get_app_errors(file="react_native_js_errors_time.txt", max_entries=500).entries
    module, violation = (entry for entry in entries if entry.tag == "ReactNativeJS")
    assert module.message.startswith("Error: Cannot find native module 'ExponentAV'")
    assert violation.message.startswith("Invariant Violation")
    assert len(violation.stack_trace) == 2
    native = [entry for entry in entries if entry.tag == "unknown:ReactNative"]
    assert [entry.message for entry in native] == ["Exception in native call from JS"] * 2
    assert "anonymous@590:157" in native[0].stack_trace


def test_strict_mode_violations(reader):
    lines = reader.get_logcat(file="strictmode_emulator_boot_large.txt", tags=["StrictMode"], max_lines=5000).entries
    assert sum("StrictMode policy violation" in line.message for line in lines) == 14


@pytest.mark.parametrize(
    ("file", "count", "first"),
    [
        ("format_brief_api18.txt", 9, (380, "W", "ActivityManager")),
        ("format_time_api18.txt", 9, (380, "W", "ActivityManager")),
        ("format_long_api31.txt", 110, (747, "D", "EGL_emulation")),
        ("format_huawei_snippet.txt", 4, (1301, "I", "QosMonitor")),
    ],
)
def test_line_formats(reader, file, count, first):
    known = [line for line in reader.get_logcat(file=file).entries if line.level]
    assert len(known) == count
    assert (known[0].pid, known[0].level, known[0].tag) == first
