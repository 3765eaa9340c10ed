"""The ADB client, against mksh, the adb program and adbutils."""

import io
import random
import socket
import subprocess

import adbutils
import pytest
from hypothesis import given
from hypothesis import strategies as st

from droidloop.adb.client import Adb
from droidloop.adb.devices import parse_devices
from droidloop.adb.server import AdbServer, server_address
from droidloop.adb.shell import command_line
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

awkward = st.sampled_from([*"'\"`$\\;&|<>(){}*?!#~=% \n\t", "$(id)", "{a,b}", "%s", "-n"])
words = st.lists(awkward | st.characters(codec="utf-8", exclude_characters="\0")).map("".join)


@given(st.lists(words, min_size=1, max_size=4))
def test_any_string_survives_quoting_through_mksh(tool, argv):
    script = f'f() {{ for word in "$@"; do print -rn -- "$word"; print -n "\\0"; done; }}; {command_line("f", *argv)}'
    printed = subprocess.run([tool("mksh"), "-c", script.encode()], capture_output=True, check=True).stdout
    assert printed.decode().split("\0")[:-1] == argv


@pytest.fixture
def adb(adb_server, phone):
    return Adb(AdbServer(adb_server.env, pytest.fail), phone.serial, Deadline(30))


@pytest.mark.parametrize("command", ["getprop ro.build.version.sdk", "cat /no/such/file", "no-such-program"])
def test_shell_agrees_with_adb_and_adbutils(adb, adb_binary, adb_server, environ, command):
    ours = adb.script(command)
    argv = [adb_binary, "-s", adb.serial, "shell", command]
    program = subprocess.run(argv, env=environ | adb_server.env, stdin=subprocess.DEVNULL, capture_output=True)
    library = adbutils.AdbClient("127.0.0.1", adb_server.port).device(adb.serial).shell2(command, v2=True)
    assert (ours.stdout, ours.stderr, ours.status) == (
        program.stdout.replace(b"\r", b""),
        program.stderr.replace(b"\r", b""),
        program.returncode,
    )
    assert (ours.text, ours.status) == (library.stdout, library.returncode)


def test_a_file_goes_there_and_back(adb):
    data, path = random.Random(1).randbytes(3_000_001), "/data/local/tmp/a b/é.bin"
    assert adb.push(io.BytesIO(data), path) == adb.stat(path).size == len(data)
    assert b"".join(adb.pull(path)) == adb.shell("cat", path).stdout == data
    assert adb.stat("/no/such/file") is None
    with pytest.raises(AndroidError, match="REMOTE_FILE_INVALID"):
        list(adb.pull("/no/such/file"))
    with pytest.raises(AndroidError, match="more than 1,000 bytes"):
        adb.shell("cat", path, max_bytes=1000)


def test_dripping_output_does_not_outlive_the_deadline(adb, phone):
    phone.faults.drip_seconds = 0.05
    with pytest.raises(AndroidError, match="TIMEOUT"):
        adb.within(0.4).run("getprop")


def test_output_that_is_cut_short_is_never_a_result(adb, phone):
    phone.faults.cut_output_after = 20
    with pytest.raises(AndroidError, match="CONNECTION_LOST"):
        adb.run("getprop")


def test_the_device_list_keeps_odd_serials_and_states():
    listing = (
        "adb-R5C-y (2)._adb-tls-connect._tcp device product:a model:Pixel_8 device:b transport_id:4\n"
        "0A1B                   unauthorized usb:1-1 transport_id:1\n"
        "0A1C                   device 1-1.2 product:a transport_id:2\n"
        "0A1D                   no permissions (missing udev rules?); see [http://x] usb:1-2\n"
    )
    assert [(entry.serial, entry.state, entry.transport_id) for entry in parse_devices(listing)] == [
        ("adb-R5C-y (2)._adb-tls-connect._tcp", "device", "4"),
        ("0A1B", "unauthorized", "1"),
        ("0A1C", "device", "2"),
        ("0A1D", "no permissions", None),
    ]


def test_a_device_is_chosen_only_when_there_is_no_doubt(client, environ):
    with PrivateAdbServer(None) as server, VirtualPhone() as one, VirtualPhone() as two, VirtualPhone() as three:
        environ |= server.env
        droid = client(environ)
        assert droid.fails(Code.NO_DEVICE, "get_current_app").retryable
        server.attach(three, serial="locked", state="unauthorized")
        assert "debugging prompt" in droid.fails(Code.DEVICE_NOT_READY, "get_current_app", serial="locked").next_step
        server.attach(one, serial="my phone (2):5555")
        assert droid.take_screenshot(path_only=True).serial == "my phone (2):5555"
        server.attach(two, serial="other")
        assert droid.fails(Code.DEVICE_AMBIGUOUS, "tap", x=1, y=1).details["serials"] == ["my phone (2):5555", "other"]
        assert "other" in droid.fails(Code.DEVICE_NOT_FOUND, "get_current_app", serial="othr").next_step
        assert client(environ | {"ANDROID_SERIAL": "other"}).get_current_app().serial == "other"
        assert (droid.list_devices().count, one.inputs, two.inputs) == (3, [], [])


@pytest.mark.parametrize(
    ("variables", "address"),
    [
        ({}, ("127.0.0.1", 5037)),
        ({"ANDROID_ADB_SERVER_ADDRESS": "host.test", "ANDROID_ADB_SERVER_PORT": "7"}, ("host.test", 7)),
        ({"ADB_SERVER_SOCKET": "tcp:9", "ANDROID_ADB_SERVER_PORT": "7"}, ("127.0.0.1", 9)),
        ({"ADB_SERVER_SOCKET": "tcp:[::1]:9"}, ("::1", 9)),
    ],
)
def test_the_server_is_found_as_adb_finds_it(variables, address):
    assert server_address(variables) == address


def test_missing_adb_is_an_error_and_not_an_empty_list(offline):
    offline.fails(Code.ADB_NOT_FOUND, "list_devices")


def test_a_local_server_is_started_when_none_runs(client, environ, adb_binary, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environ |= dict.fromkeys(("ADB_USB", "ADB_EMU", "ADB_MDNS", "ADB_LOCAL_TRANSPORT_MAX_PORT"), "0")
    environ |= dict.fromkeys(("HOME", "ANDROID_USER_HOME", "TMPDIR"), str(tmp_path))
    environ["ADB_SERVER_SOCKET"] = f"tcp:127.0.0.1:{port}"
    try:
        assert client(environ, ADB_PATH=adb_binary).list_devices().count == 0
    finally:
        subprocess.run([adb_binary, "-L", f"tcp:{port}", "kill-server"], env=environ, capture_output=True)
