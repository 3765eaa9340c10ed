import threading
from pathlib import Path

import pytest

from droidloop.core.errors import AndroidError
from droidloop.virtual.shell.call import Failure


def left_on(phone, client, device_environ):
    lister = client(device_environ, ENABLE_DANGEROUS="1", SHELL_ALLOWLIST="ls")
    return [name for name in lister.run_shell(command=["ls", "/data/local/tmp"]).output.split() if "record" in name]


def test_a_recording_is_saved_whole_and_removed_from_the_device(droid, phone, client, device_environ):
    result = droid.record_screen(duration=1)
    video = Path(result.local_path).read_bytes()
    assert (video[4:8], b"moov" in video, len(video)) == (b"ftyp", True, result.size)
    assert left_on(phone, client, device_environ) == []


def test_one_process_starts_a_recording_and_another_stops_it(droid, phone, client, device_environ):
    droid.fails("NOT_FOUND", "record_screen", mode="stop")
    assert droid.record_screen(mode="start").recording
    droid.fails("DEVICE_BUSY", "record_screen", duration=1)
    stopped = client(device_environ, one_shot=True).record_screen(mode="stop")
    assert b"moov" in Path(stopped.local_path).read_bytes()
    assert phone.pid("screenrecord") is None


def test_the_bit_rate_keeps_the_longest_recording_under_the_pull_limit(droid, phone):
    droid.record_screen(mode="start")
    argv = next(argv for argv in phone.commands if argv[0] == "screenrecord")
    seconds, bit_rate = (int(argv[argv.index(option) + 1]) for option in ("--time-limit", "--bit-rate"))
    assert seconds == 180
    assert seconds * bit_rate / 8 < droid.dispatcher.settings.max_pull_bytes
    droid.fails("INVALID_INPUT", "record_screen", duration=181)


def test_a_recorder_that_was_killed_gives_an_error_and_no_file(client, device_environ, phone, tmp_path):
    droid = client(device_environ, ARTIFACTS_DIR=tmp_path / "artifacts")
    droid.record_screen(mode="start")
    phone.run(lambda android: android.processes.signal(android.processes.named("screenrecord"), 9))
    droid.fails("ADB_COMMAND_FAILED", "record_screen", mode="stop")
    assert list(tmp_path.glob("artifacts/*/*")) == []


@pytest.mark.parametrize("mode", ["record", "start"])
def test_a_recorder_that_cannot_start_is_quoted(droid, phone, mode):
    def no_encoder(call):
        raise Failure("ERROR: unable to create video/avc codec instance")

    phone.add_command("screenrecord", no_encoder)
    assert "video/avc" in droid.fails("ADB_COMMAND_FAILED", "record_screen", mode=mode).message


def test_cancelling_ends_the_call(droid):
    cancelled = threading.Event()
    threading.Timer(0.3, cancelled.set).start()
    with pytest.raises(AndroidError, match="CANCELLED"):
        droid.dispatcher.call("record_screen", {"duration": 180}, cancelled=cancelled)
    assert droid.record_screen(mode="start").recording


@pytest.mark.parametrize("mode", ["start", "record"])
def test_a_recording_that_ended_unsaved_is_saved_before_the_next(droid, phone, mode):
    droid.record_screen(mode="start", duration=1)
    while phone.pid("screenrecord"):
        threading.Event().wait(0.05)
    assert b"moov" in Path(droid.record_screen(mode=mode, duration=1).earlier_path).read_bytes()
