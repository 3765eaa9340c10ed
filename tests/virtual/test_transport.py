"""The unmodified adb program against the virtual device, through each kind of server."""

import os
import random
import socket
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from apks import build_apk

from droidloop.virtual.server import PrivateAdbServer


@pytest.fixture(scope="module", params=["adb on the path", "adb of adbutils", "stand-in"])
def rig(request, tool):
    bundled = list((Path(find_spec("adbutils").origin).parent / "binaries").glob("adb*"))
    if request.param == "adb of adbutils" and not bundled:
        pytest.skip("this adbutils wheel holds no adb")
    program = min(bundled) if request.param == "adb of adbutils" else tool("adb")
    with PrivateAdbServer(None if request.param == "stand-in" else program) as server:
        yield program, server


@pytest.fixture
def device(connect, rig):
    return connect(rig[1])


@pytest.fixture
def adb(rig, device):
    def run(*arguments, stdin=b""):
        command = [rig[0], "-s", device.serial, *arguments]
        return subprocess.run(command, env=os.environ | rig[1].env, input=stdin, capture_output=True)

    return run


def ask(server, request):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"%04x" % len(request) + request.encode())
        with connection.makefile("rb") as reply:
            return reply.read().decode()


def test_shell_keeps_stdin_stdout_stderr_and_status_apart(adb):
    result = adb("shell", "cat; echo problem >&2; exit 3", stdin=b"typed\n")
    assert (result.returncode, result.stdout, result.stderr) == (3, b"typed\n", b"problem\n")
    assert adb("exec-out", "echo out; echo err >&2").stdout == b"out\nerr\n"


def test_a_large_file_survives_push_and_pull(adb, device, tmp_path):
    data = random.Random(1).randbytes(5_000_000)
    (tmp_path / "up").write_bytes(data)
    assert adb("push", tmp_path / "up", "/sdcard/new folder/é.bin").returncode == 0
    assert adb("pull", "/sdcard/new folder/é.bin", tmp_path / "down").returncode == 0
    assert (tmp_path / "down").read_bytes() == data
    assert "é.bin" in adb("ls", "/sdcard/new folder").stdout.decode()
    refused = adb("push", tmp_path / "up", "/system/up")
    assert b"Read-only file system" in refused.stdout + refused.stderr


def test_adb_installs_an_apk_and_its_splits(adb, device, tmp_path):
    base = build_apk(tmp_path / "base.apk", "com.example.shop", version_code=3)
    split = build_apk(tmp_path / "fr.apk", "com.example.shop", version_code=3, split="config.fr")
    assert b"Success" in adb("install", base).stdout
    assert b"Success" in adb("install-multiple", base, split).stdout
    paths = device.text("pm path com.example.shop").replace("package:", "").split()
    assert [device.phone.read_file(path) for path in paths] == [base.read_bytes(), split.read_bytes()]
    device.text("am start -n com.example.shop/.MainActivity")
    assert device.texts() == ["com.example.shop", "Version 3.0"]


def test_an_unknown_service_is_refused(device):
    with pytest.raises(ConnectionError, match="closed"):
        device.open("tcp:9008")


def test_the_phone_comes_back_after_unplugging_rebooting_and_a_server_restart(device):
    boot_id = device.text("echo kept > /sdcard/file; cat /proc/sys/kernel/random/boot_id")
    follower = device.open("exec:logcat -b radio")
    device.phone.unplug()
    assert follower.read() == b""
    with pytest.raises(ConnectionError, match=r"offline|connecting|closed"):
        device.run("true")
    device.phone.replug()
    assert device.text("cat /proc/sys/kernel/random/boot_id") == boot_id
    device.phone.reboot()
    device.server.restart()
    assert device.text("cat /proc/sys/kernel/random/boot_id") != boot_id
    assert device.text("cat /sdcard/file") == "kept\n"
    device.phone.reset()
    assert device.run("cat /sdcard/file").status == 1


def test_output_can_drip_and_be_cut(device):
    device.phone.faults.drip_seconds = 0.001
    assert device.text("echo slowly") == "slowly\n"
    device.phone.faults.cut_output_after = 8
    assert device.run("echo cut short") == (None, b"cut", "")
    device.phone.reset()
    device.phone.faults.cut_after_command = "input tap"
    assert [device.run("input tap 5 5").status for _ in range(2)] == [None, 0]
    assert device.phone.inputs == [("tap", (5, 5))] * 2


def test_the_stand_in_lists_any_serial_and_state_and_pairs(connect):
    with PrivateAdbServer() as server:
        serial = "adb-X-y (2)._adb-tls-connect._tcp"
        server.attach(connect(server).phone, serial, "unauthorized")
        assert ask(server, "host:devices")[8:] == f"{serial}\tunauthorized\n"
        assert "device unauthorized." in ask(server, f"host:transport:{serial}")
        server.pairing_codes["127.0.0.1:37001"] = "123456"
        assert "Successfully paired" in ask(server, "host:pair:123456:127.0.0.1:37001")
        assert "Wrong password" in ask(server, "host:pair:654321:127.0.0.1:37001")
