import shlex
import sys
from pathlib import Path

import psutil
import pytest

from droidloop.virtual.server import PrivateAdbServer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in emulator starts from a shell script")
STAND_IN = Path(__file__).with_name("stand_in_emulator.py")


@pytest.fixture
def sdk(tmp_path):
    sdk = tmp_path / "sdk"
    program = sdk / "emulator/emulator"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(STAND_IN)])} "$@"\n')
    program.chmod(0o755)
    (sdk / "avds").write_text("Pixel_9 Broken Stuck")
    (sdk / "starts").touch()
    yield sdk
    started = {int(line.split()[0]) for line in (sdk / "starts").read_text().splitlines()}
    for child in psutil.Process().children():
        if child.pid in started:
            child.kill()


@pytest.fixture
def host(client, environ, sdk, adb_binary):
    """A client on a computer with that SDK and an adb server of its own."""
    with PrivateAdbServer(adb_binary) as server:
        places = {"ANDROID_HOME": str(sdk), "HOME": str(sdk.parent), "PATH": ""}
        yield client(environ | server.env | places, ADB_PATH=adb_binary)


def starts(sdk):
    return [line.split()[1:] for line in (sdk / "starts").read_text().splitlines()]


def test_an_emulator_is_booted_once_used_and_shut_down(host, sdk):
    booted = host.start_emulator(avd="Pixel_9", headless=True, cold_boot=True)
    assert booted.started
    assert host.list_packages(serial=booted.serial).count > 0
    assert starts(sdk) == [["-avd", "Pixel_9", "-no-boot-anim", "-no-window", "-no-audio", "-no-snapshot-load"]]

    for arguments in ({}, {"avd": "Pixel_9"}):
        assert host.text("start_emulator", **arguments) == f"Pixel_9 is ready as {booted.serial}"
    assert len(starts(sdk)) == 1

    assert host.release_device(shutdown=True).shut_down
    assert host.list_devices().devices == []


def test_avds_are_listed_without_the_programs_log_lines(host, sdk):
    assert host.start_emulator(list_only=True).avds == ["Pixel_9", "Broken", "Stuck"]
    assert "AVDs: Pixel_9, Broken, Stuck" in host.text("start_emulator")
    assert host.fails("NOT_FOUND", "start_emulator", avd="pixel9").next_step == "Did you mean Pixel_9?"
    host.fails("INVALID_INPUT", "start_emulator", avd="-wipe-data")
    (sdk / "avds").write_text("")
    assert "Device Manager" in host.fails("NOT_FOUND", "start_emulator").next_step
    assert starts(sdk) == []


def test_the_only_avd_needs_no_name_and_an_early_exit_shows_the_log(host, sdk):
    (sdk / "avds").write_text("Broken")
    error = host.fails("EMULATOR_FAILED", "start_emulator")
    assert "requires hardware acceleration" in error.details["log_tail"]


def test_a_slow_boot_is_left_running_and_the_next_call_waits_for_it(host, sdk):
    assert "left running" in host.fails("TIMEOUT", "start_emulator", avd="Stuck", timeout=2).message
    while not host.list_devices().devices:
        # On a busy machine the stand-in may not have noted its start yet.
        if (sdk / "starts").exists():
            assert all(psutil.pid_exists(int(pid)) for pid in (sdk / "starts").read_text().split()[:1])
    host.fails("TIMEOUT", "start_emulator", avd="Stuck", timeout=1)
    assert len(starts(sdk)) == 1
    assert host.release_device(shutdown=True).shut_down


def test_a_missing_emulator_program_is_named(host, sdk):
    (sdk / "emulator/emulator").unlink()
    assert "SDK Manager" in host.fails("EMULATOR_FAILED", "start_emulator").next_step


def test_a_phone_is_never_shut_down(droid):
    droid.fails("UNSUPPORTED", "release_device", shutdown=True)
    assert droid.list_packages().count > 0
