"""The device or its adb server misbehaves for a while, or comes back as another."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from rig import NOTES

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

READS = {
    "get_device_info": {},
    "get_current_app": {},
    "inspect_screen": {},
    "take_screenshot": {},
    "get_logcat": {},
    "get_app_errors": {"package": NOTES},
    "get_app_info": {"package": NOTES},
    "list_packages": {},
    "wait_for_element": {"target": "Notes"},
    "pull_file": {"remote_path": "/sdcard/data.bin"},
    "pull_room_database": {"package": NOTES},
}


def test_a_client_carries_on_after_its_server_restarts(droid, phone, adb_server):
    droid.launch_app(package=NOTES, observe=False)
    adb_server.restart()
    assert droid.click_element(target="Email").summary.startswith("tapped")
    assert [each.kind for each in phone.inputs] == ["tap"]


def test_a_call_that_never_reached_the_device_can_be_repeated(droid, phone):
    droid.inspect_screen()
    phone.unplug()
    with pytest.raises(AndroidError) as caught:
        while True:
            droid.get_device_info()
    assert caught.value.retryable
    assert droid.fails(Code.DEVICE_NOT_READY, "tap", x=5, y=300).retryable
    phone.replug()
    phone.kill_helper()
    phone.hold_automation()
    assert droid.fails(Code.UIAUTOMATOR_CONNECT_FAILED, "tap", x=5, y=300).retryable
    assert not phone.inputs


def test_a_flow_that_has_launched_its_app_is_not_to_be_repeated_blindly(droid, phone, workdir):
    (workdir / ".maestro").mkdir()
    (workdir / ".maestro/flow.yaml").write_text(f"appId: {NOTES}\n---\n- launchApp\n- tapOn: Email\n")
    phone.hold_automation()
    error = droid.fails(Code.UIAUTOMATOR_CONNECT_FAILED, "run_maestro_flow", name="flow")
    assert phone.foreground == NOTES
    assert not error.retryable and "may have been carried out" in error.next_step


def test_text_that_went_in_is_not_to_be_typed_again_because_it_cannot_be_read_back(client, device_environ, phone):
    plain = client(device_environ, UI_BACKEND="adb")
    plain.launch_app(package=NOTES, observe=False)
    plain.click_element(target="Email", observe=False)
    phone.add_command("input", lambda call: phone.hold_automation())
    error = plain.fails(Code.UIAUTOMATOR_CONNECT_FAILED, "input_text", text="ab")
    assert not error.retryable and "may have been carried out" in error.next_step


def test_a_booting_device_says_so_and_then_works_at_full_speed(droid, phone):
    droid.launch_app(package=NOTES)
    phone.reboot(booting_seconds=1000)
    phone.faults.helper_start_error = "java.lang.NullPointerException: the accessibility service is not there yet"
    calls = {"inspect_screen": {}, "launch_app": {"package": NOTES}, "tap": {"x": 5, "y": 5}, "list_packages": {}}
    for name, arguments in calls.items():
        assert droid.fails(Code.DEVICE_NOT_READY, name, **arguments).retryable
    phone.faults.helper_start_error = None
    phone.run(lambda android: android.properties.update({"sys.boot_completed": "1"}))
    reply = droid.text("launch_app", package=NOTES)
    assert "Welcome to Notes" in reply and "plain adb" not in reply


def test_another_device_under_the_same_serial_and_transport_id_is_noticed(client, environ, adb_binary):
    """As when adb restarts and another emulator takes the first port: a new server counts its transports from 1."""
    with PrivateAdbServer(adb_binary) as server:
        droid = client(environ | server.env)
        with VirtualPhone(api=34) as first:
            server.attach(first)
            droid.get_current_app()
            server.detach(first)
        server.restart()
        with VirtualPhone(api=26, port=first.port) as second:
            server.attach(second)
            assert droid.dispatcher.devices.open(None, Deadline(60)).api == 26


def test_devices_that_come_and_go_leave_no_sockets(client, environ, adb_server):
    droid = client(environ | adb_server.env)

    def sockets_after_a_visit():
        with VirtualPhone() as phone:
            droid.inspect_screen(serial=adb_server.attach(phone))
            adb_server.detach(phone)
        return sum(each.raddr[1:] == (adb_server.port,) for each in psutil.Process().net_connections())

    assert sockets_after_a_visit() == sockets_after_a_visit() == sockets_after_a_visit()


def test_output_that_is_cut_short_is_never_an_answer(droid, phone):
    phone.write_file("/sdcard/data.bin", bytes(1000))
    droid.get_device_info()
    phone.faults.cut_output_after = 20
    codes = {name: droid.text(name, **arguments).partition(":")[0] for name, arguments in READS.items()}
    assert codes == dict.fromkeys(READS, Code.CONNECTION_LOST)
    phone.faults.cut_output_after = None
    assert "plain adb" not in droid.text("inspect_screen")


@pytest.mark.parametrize("ending", [Code.TIMEOUT, Code.CANCELLED])
def test_dripping_output_ends_with_the_call(client, device_environ, phone, monkeypatch, ending):
    phone.write_file("/sdcard/data.bin", bytes(1000))
    droid = client(device_environ)
    droid.get_device_info()
    phone.faults.drip_seconds = 0.05
    calls = READS | {"launch_app": {"package": NOTES}, "tap": {"x": 5, "y": 300}}
    if ending is Code.TIMEOUT:
        # Transfers and launches have minutes of their own, whatever the settings say.
        monkeypatch.setattr("droidloop.dispatch.dispatcher.Deadline", lambda _, cancelled: Deadline(0.1, cancelled))
    for name, arguments in calls.items():
        cancelled = threading.Event()
        if ending is Code.CANCELLED:
            threading.Timer(0.02, cancelled.set).start()
        with pytest.raises(AndroidError) as caught:
            droid.dispatcher.call(name, arguments, cancelled=cancelled)
        assert caught.value.code is ending, name
    monkeypatch.undo()
    phone.faults.drip_seconds = 0
    assert "Welcome to Notes" in droid.text("launch_app", package=NOTES)


def test_a_full_device_is_named_by_whatever_needs_its_disk(trusted, phone, workdir):
    (workdir / "data.bin").write_bytes(b"data")
    phone.faults.disk_full = True
    replies = {
        "push": trusted.text("push_file", local_path="data.bin", remote_path="/sdcard/data.bin"),
        "read": trusted.text("inspect_screen"),
    }
    assert {name: reply for name, reply in replies.items() if "space" not in reply} == {}
    trusted.fails(Code.ADB_COMMAND_FAILED, "record_screen", duration=1)
    assert trusted.take_screenshot().width == 1080


def test_threads_of_one_client_share_a_hung_helper_and_then_one_new_one(droid, phone):
    droid.launch_app(package=NOTES)
    phone.hang_helper()
    calls = [("wait_for_element", {"target": "Email"}), ("inspect_screen", {}), ("take_screenshot", {})] * 2
    with ThreadPoolExecutor(len(calls)) as threads:
        results = list(threads.map(lambda call: droid.call(call[0], **call[1]), calls))
    assert results[0].exists and any("Email" in line for line in results[1].screen)
    assert sum(argv[0] == "app_process" for argv in phone.commands) == 2
