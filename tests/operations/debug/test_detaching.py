"""No death of ours leaves the app paused, and another debugger is left alone."""

import itertools
import os
import socket
from pathlib import Path

import pytest
from example import APK, GROCERIES

from droidloop.core.deadline import Deadline
from droidloop.device.debugger.swap import NewCode, swap_classes
from droidloop.device.debugger.wire import Connection
from droidloop.formats.bytecode.classfile import parse_class
from droidloop.formats.bytecode.compose import function_key
from droidloop.project.gradle.classes import read_class_list
from droidloop.project.gradle.snapshot import take_snapshot

# The quick form dies at every seventh request.
STRIDE = 1 if os.environ.get("DROIDLOOP_EVERY_REQUEST") else 7
TAP = {"name": "click_element", "input": {"target": "Kept"}}


class Killed(BaseException):
    pass


def die_at_each_request(monkeypatch, call, check):
    """The device sees a killed process as a socket that closes just after a request. Returns how often it died."""
    receive = Connection._receive
    deaths = 0
    while True:
        last = 1 + deaths * STRIDE
        packets = itertools.count(1)

        def receive_or_die(connection, packets=packets, last=last):
            if next(packets) == last:
                connection.stream._socket.shutdown(socket.SHUT_RDWR)
                raise Killed
            return receive(connection)

        with monkeypatch.context() as patch:
            patch.setattr(Connection, "_receive", receive_or_die)
            try:
                call()
            except Killed:
                deaths += 1
            else:
                return deaths
        check()


@pytest.fixture
def droid(caller, workdir):
    source = workdir / "app/src/main/java/com/example/caller/MainActivity.java"
    source.parent.mkdir(parents=True)
    source.write_bytes((Path(__file__).parent / "caller/MainActivity.java").read_bytes())
    droid = caller(3)
    droid.start()
    droid.line = 1 + next(n for n, line in enumerate(source.read_text().splitlines()) if "String url =" in line)
    return droid


def test_the_app_runs_on_whenever_we_die(droid, monkeypatch):
    pid = droid.get_current_app().pid

    def check():
        # A read needs the main thread. It fails with APP_NOT_RESPONDING if that is still stopped.
        assert "stream" in droid.text("inspect_screen").lower()
        assert droid.get_current_app().pid == pid

    assert die_at_each_request(monkeypatch, droid.mock_http, check) > 3
    watch = {"at": f"MainActivity.java:{droid.line}", "action": TAP}
    assert die_at_each_request(monkeypatch, lambda: droid.watch_code(**watch), check) > 3
    assert droid.watch_code(**watch).hits[0].variables["path"] == '"/kept"'


def test_the_app_runs_on_whenever_we_die_in_a_swap(groceries, example, monkeypatch):
    groceries.input_text(target="Email", text="ada@example.com")
    pid, name = groceries.get_current_app().pid, f"{GROCERIES}.screens.SignInScreenKt"
    classes = take_snapshot(example, example / APK, "", read_class_list(example / APK, "debug")).classes
    keys = {function_key(method) for method in parse_class(classes[name]).methods.values()} - {None}
    code = NewCode({name: classes[name]}, [], keys, keys)

    def swap():
        device = groceries.dispatcher.devices.open(None, Deadline(120))
        swap_classes(device, GROCERIES, pid, code, shows_views=False)

    def check():
        groceries.wait_for_element(target="ada@example.com", timeout=60)
        assert groceries.get_current_app().pid == pid

    assert die_at_each_request(monkeypatch, swap, check) > 3


def test_an_app_that_waits_for_our_debugger_is_stopped_when_we_die(droid, monkeypatch):
    droid.mock_http()

    def die(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Connection, "__init__", die)
        droid.start()
    device = droid.dispatcher.devices.open(None, Deadline(30))
    assert device.deadline.poll(lambda: not device.adb.shell("pidof", "com.example.caller").text, 20)


def test_another_debugger_is_named_and_left_attached(droid):
    device = droid.dispatcher.devices.open(None, Deadline(60))
    with device.adb.open(f"jdwp:{droid.get_current_app().pid}") as stream:
        other = Connection(stream)
        assert "Another debugger" in droid.fails("DEVICE_BUSY", "mock_http").message
        assert other.ask((1, 1)).string()
