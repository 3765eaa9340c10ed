"""Logs, crashes, packages, instrumentation and diagnostics."""

import sqlite3
import struct
from contextlib import closing

import pytest
from apks import build_apk

from droidloop.virtual.controls import InstrumentedTest
from droidloop.virtual.system.packages import Package

NOTES = "com.example.notes"


def binary_entries(data):
    while data:
        length, header_size, _, _, seconds, nanoseconds, _, uid = struct.unpack_from("<HHiIIIII", data)
        yield f"{seconds}.{nanoseconds:09}", uid, data[header_size : header_size + length]
        data = data[header_size + length :]


def install(device, data, options="-r"):
    stream = device.open(f"exec:cmd package install {options} -S {len(data)}")
    stream.write(data)
    stream.flush()
    return stream.read().decode()


def test_logcat_counts_before_it_filters(device):
    device.phone.log("E", "Shop", "failed", package=NOTES)
    for number in range(3):
        device.phone.log("I", "Other", f"line {number}")
    assert device.text("logcat -b main -v raw -t 3 '*:E'") == ""
    assert device.text(f"logcat -b main -v raw -t 3 --uid={device.phone.package(NOTES).uid}") == ""
    assert device.text(f"logcat -b main -v raw -t 3 --pid={device.phone.pid(NOTES)}") == "failed\n"


def test_binary_logcat_ignores_filters_and_starts_after_a_time(device):
    device.phone.log("D", "A", "one\ntwo")
    device.phone.log("D", "A", "x" * 9000)
    first, second = binary_entries(device.run("logcat -b main -B -d '*:S'").stdout)
    assert (first[1:], len(second[2])) == ((1000, b"\x03A\0one\ntwo\0"), 4068)
    assert list(binary_entries(device.run(f"logcat -b main -B -t {first[0]}").stdout)) == [second]


def test_logcat_follows_and_its_ring_drops_the_oldest(device):
    device.text("logcat -b main -G 64K")
    follower = device.open("exec:logcat -b main -v raw")
    for number in range(40):
        device.phone.log("I", "A", f"{number:04000}")
    assert int(follower.readline()) < 39
    assert [int(line) for line in device.text("logcat -b main -d -v raw").split()] == list(range(24, 40))
    assert device.text("logcat -b main -g").startswith("main: ring buffer is 64 KiB (62 KiB consumed")


@pytest.mark.parametrize(
    ("labels", "logged", "tag", "reason"),
    [
        (["Export"], "ExportKt.export(Export.kt:42)", "data_app_crash", "reason=4"),
        (["More", "Crash later"], "Unknown sync state", "data_app_crash", "reason=4"),
        (["More", "Native crash"], f">>> {NOTES} <<<", "data_app_native_crash", "reason=5"),
    ],
)
def test_a_crash_is_logged_everywhere(device, labels, logged, tag, reason):
    device.sign_in()
    device.tap(*labels)
    device.until("logcat -d -b crash", logged)
    assert "am_crash" in device.text("logcat -d -b events")
    assert logged in device.text(f"dumpsys dropbox --print {tag}")
    assert reason in device.text(f"dumpsys activity exit-info {NOTES}")
    assert device.run(f"pidof {NOTES}").status == 1


def test_a_crash_at_launch_still_reports_ok(connect):
    device = connect(api=26)
    device.phone.faults.crash_at_launch = True
    assert "Status: ok" in device.launch()
    assert "Caused by: java.lang.IllegalStateException" in device.text("logcat -d -b crash")
    assert device.texts() == ["Notes has stopped", "Close app"]


def test_a_freeze_ends_in_an_anr_whose_focus_lines_linger(device):
    device.phone.faults.anr_after_seconds = 0
    device.sign_in()
    device.tap("More", "Freeze")
    device.until("logcat -d", f"ANR in {NOTES}")
    assert '"main" prio=5 tid=1 Blocked' in device.text("dumpsys dropbox --print data_app_anr")
    assert "Permission denied" in device.run("cat /data/anr/*").stderr
    device.tap("Close app")
    stale, current = device.text("dumpsys window | grep mCurrentFocus").splitlines()
    assert (NOTES in stale, NOTES in current) == (True, False)


def test_an_install_is_checked_against_its_manifest_and_the_installed_copy(device, tmp_path):
    def apk(**options):
        return build_apk(tmp_path / "app.apk", **options).read_bytes()

    device.sign_in()
    assert install(device, apk(version_code=3)) == "Success\n"
    device.launch()
    assert "Note 1" in device.texts()
    assert "INSTALL_PARSE_FAILED_NOT_APK" in install(device, b"PK\x05\x06" + bytes(18))
    assert "INSTALL_FAILED_VERSION_DOWNGRADE" in install(device, apk())
    assert install(device, apk(), "-r -d") == "Success\n"
    assert "INSTALL_FAILED_TEST_ONLY" in install(device, apk(test_only=True))
    assert "INSTALL_FAILED_UPDATE_INCOMPATIBLE" in install(device, apk(signer="other"))
    assert "INSTALL_PARSE_FAILED_NO_CERTIFICATES" in install(device, apk(signer=None))
    device.phone.faults.disk_full = True
    assert "INSTALL_FAILED_INSUFFICIENT_STORAGE" in install(device, apk())


def test_permissions_are_checked_and_revoking_kills_the_app(device):
    device.launch()
    assert "has not requested" in device.run(f"pm grant {NOTES} android.permission.READ_SMS").stderr
    assert "not a changeable" in device.run(f"pm grant {NOTES} android.permission.INTERNET").stderr
    device.text(f"pm grant {NOTES} android.permission.CAMERA; pm revoke {NOTES} android.permission.CAMERA")
    assert device.phone.pid(NOTES) is None


@pytest.mark.parametrize(
    ("outcome", "ending"),
    [
        ("pass", "OK (1 tests)\n\n\nINSTRUMENTATION_CODE: -1\n"),
        ("fail", "Failures: 1\n\n\nINSTRUMENTATION_CODE: -1\n"),
        ("crash", "shortMsg=Process crashed.\nINSTRUMENTATION_CODE: 0\n"),
        ("truncated", "INSTRUMENTATION_STATUS_CODE: 1\n"),
    ],
)
def test_instrumentation_exits_with_zero_whatever_happens(device, outcome, ending):
    device.phone.install(Package(f"{NOTES}.test", launchers=(), instrumentation={"a.Runner": NOTES}))
    device.phone.script_tests([InstrumentedTest("a.Test", "skipped"), InstrumentedTest("a.Test", "run", outcome)])
    assert device.text(f"am instrument -r -w -e class 'a.Test#run' {NOTES}.test/a.Runner").endswith(ending)
    assert device.run(f"am instrument -r -w {NOTES}.test/a.Missing").status == 1


def test_the_database_needs_its_wal(device, tmp_path):
    def copy(suffix):
        data = device.run(f"run-as {NOTES} cat databases/notes.db{suffix}").stdout
        (tmp_path / f"notes.db{suffix}").write_bytes(data)
        with closing(sqlite3.connect(tmp_path / "notes.db")) as database:
            return database.execute("SELECT count(*) FROM notes").fetchone()

    with pytest.raises(sqlite3.OperationalError, match="no such table"):
        copy("")
    assert copy("-wal") == (100,)
    assert "not debuggable" in device.run("run-as com.android.chrome ls").stderr


def test_a_recording_gets_its_index_only_when_it_is_stopped_gently(device):
    for signal, complete in (("INT", True), ("KILL", False)):
        device.run(f"screenrecord /sdcard/a.mp4 & sleep 0.01; kill -{signal} $!; wait")
        video, boxes = device.phone.read_file("/sdcard/a.mp4"), []
        while video:
            boxes.append(video[4:8])
            video = video[int.from_bytes(video[:4]) :]
        assert boxes == [b"ftyp", b"mdat", *[b"moov"] * complete]


def test_memory_and_frame_figures_follow_the_version_and_a_reset(connect):
    device, older = connect(), connect(api=26)
    assert device.text(f"dumpsys meminfo {NOTES}") == f"No process found for: {NOTES}\n"
    device.launch()
    older.launch()
    assert "TOTAL RSS:" in device.text(f"dumpsys meminfo {NOTES}")
    assert "RSS" not in older.text(f"dumpsys meminfo {NOTES}").upper()
    assert "Janky frames: 2 (10.00%)" in device.text(f"dumpsys gfxinfo {NOTES} reset")
    assert "50th percentile: 4950ms" in device.text(f"dumpsys gfxinfo {NOTES}")


def test_services_are_missing_while_it_boots(device):
    device.phone.reboot(booting_seconds=60)
    assert device.text("getprop sys.boot_completed") == "\n"
    assert device.run("pm path android")[::2] == (20, "cmd: Can't find service: package\n")
