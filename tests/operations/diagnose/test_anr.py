from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import NOTES

from droidloop.core.errors import Code
from droidloop.formats.anr import parse_anrs
from droidloop.virtual.apps.notes_data import frozen_threads

DEADLOCK = """\
----- pid 7 at 2026-01-02 03:04:05.678+0100 -----
Cmd line: com.example.notes

"main" prio=5 tid=1 Blocked
  at a.a.a(r8-map-id-1234abc:2)
  - waiting to lock <0x01> (a a.a) held by thread 2

"first" prio=5 tid=2 Blocked
  at p.First.run(First.java:3)
  - waiting to lock <0x02> (a java.lang.Object) held by thread 3
  - locked <0x01> (a a.a)

"second" daemon prio=5 tid=3 Blocked
  at p.Second.run(Second.java:4)
  - waiting to lock <0x01> (a a.a) held by thread 2
----- end 7 -----

----- pid 8 at 2026-01-02 03:04:06 -----
Cmd line: system_server

"main" prio=5 tid=1 Native
  at android.os.MessageQueue.nativePollOnce(Native method)
----- end 8 -----
"""


def freeze(phone, package=NOTES):
    def record(android):
        process = android.activities.process_of(android.packages[package])
        android.crashes.not_responding(process, f"{package}/.MainActivity", frozen_threads(process.pid))

    phone.run(record)


@pytest.mark.parametrize(
    ("name", "process", "pid", "state", "top", "holders"),
    [
        ("anr_broadcast_sleep_preview", "sh.frankenstein.android", 12894, "Sleeping", "sleep", []),
        ("anr_main_blocked_android13", "io.sentry.samples.android", 28941, "Blocked", "run", [5]),
        ("anr_measure_art_dump", None, None, "Blocked", "run", [21]),
        ("anr_native_only", "io.sentry.samples.android", 9955, None, "syscall+28", []),
        ("native_backtrace_bluetooth", "com.android.bluetooth", 9611, None, "__epoll_pwait+20", []),
        ("xcrash_anr_android10", "xcrash.sample", 21533, "Sleeping", "sleep", []),
    ],
)
def test_real_traces(offline, saved, name, process, pid, state, top, holders):
    file = saved(f"anr/{name}.txt")
    (anr,) = offline.pull_anr_traces(file=file).anrs
    assert (anr.process, anr.pid) == (process, pid or anr.main_thread.system_id)
    assert (anr.main_thread.state, anr.main_thread.frames[0].method) == (state, top)
    assert ([thread.id for thread in anr.lock_holders], anr.deadlocks) == (holders, [])
    assert anr.thread_count == Path(file).read_text(encoding="utf-8").count('\n"')
    assert (anr.reason or "").startswith("Broadcast of Intent") == ("broadcast" in name)


@pytest.mark.parametrize(
    "name",
    [
        "dropbox_data_app_crash_android16_utf16",
        "tombstone_sigsegv_samsung_android8",
        "xcrash_tombstone_sigsegv_android10",
    ],
)
def test_a_crash_is_not_an_anr(offline, saved, name):
    error = offline.fails(Code.INVALID_INPUT, "pull_anr_traces", file=saved(f"anr/{name}.txt"))
    assert "get_app_errors" in error.next_step


def test_a_deadlock_behind_the_main_threads_lock(offline, write):
    file = write("trace.txt", DEADLOCK.replace("\n", "\r\n").encode("utf-16"))
    (anr,) = offline.pull_anr_traces(file=file).anrs
    assert (anr.pid, anr.timestamp, anr.thread_count) == (7, "2026-01-02 03:04:05", 3)
    assert [thread.name for thread in anr.lock_holders] == ["first", "second"]
    assert 'deadlock: "first" waits for "second" waits for "first"' in offline.text("pull_anr_traces", file=file)


def test_another_process_of_the_trace_can_be_picked_and_an_idle_main_thread_is_called_so(offline, write):
    assert "was idle" in offline.text("pull_anr_traces", file=write("trace.txt", DEADLOCK), package="system_server")


def test_a_minified_trace_is_retraced_with_the_mapping_that_it_names(offline, write, kotlin_file):
    source = kotlin_file("Store", {58: "synchronized(this) {"})
    mapping = '# pg_map_id: 1234abc\ncom.example.notes.Store -> a.a:\n# {"id":"sourceFile","fileName":"Store.kt"}\n'
    write("app/build/outputs/mapping/release/mapping.txt", mapping + "    1:3:void save():57:59 -> a\n")
    text = offline.text("pull_anr_traces", file=write("trace.txt", DEADLOCK))
    assert f'lock "com.example.notes.Store" held by "first"\n  at {source}:58  synchronized(this) {{' in text


def test_the_newest_anr_of_the_app_comes_from_dropbox_with_project_frames(droid, phone, kotlin_file):
    source = kotlin_file("NoteStore", {58: "synchronized(lock) {", 74: "Thread.sleep(60_000)"})
    assert "no ANR is recorded" in droid.text("pull_anr_traces", package=NOTES)
    for package in (NOTES, NOTES, "com.android.settings"):
        freeze(phone, package)
    traces = droid.pull_anr_traces(package=NOTES)
    (anr,) = traces.anrs
    assert (traces.count, anr.pid) == (2, phone.pid(NOTES))
    assert anr.reason.startswith("Input dispatching timed out")
    assert anr.main_thread.frames[0].source == f"{source}:58"
    assert '"notes-sync"' in Path(traces.local_path).read_text(encoding="utf-8")
    holder = f'thread "notes-sync" Sleeping\n  at java.lang.Thread.sleep(Native Method)\n  at {source}:74'
    assert holder in droid.text("pull_anr_traces", package=NOTES)
    assert droid.pull_anr_traces(package="com.android.settings").count == 1


def test_an_entry_that_was_cut_before_the_apps_threads_does_not_borrow_another_process(offline, write):
    entry = f"{'=' * 40}\n2026-01-02 03:04:05 data_app_anr (text, 9 bytes)\nProcess: a.b\nPID: 9\nSubject: slow\n\n"
    (anr,) = offline.pull_anr_traces(file=write("dropbox.txt", f"{entry}{DEADLOCK}[[TRUNCATED]]")).anrs
    assert (anr.process, anr.pid, anr.reason, anr.main_thread, anr.truncated) == ("a.b", 9, "slow", None, True)


@given(st.lists(st.sampled_from(DEADLOCK.splitlines()) | st.text(max_size=20), max_size=40))
def test_any_text_parses(lines):
    for anr, _ in parse_anrs("\n".join(lines)):
        assert all(cycle[-1].lock_holder_id == cycle[0].id for cycle in anr.deadlocks)
