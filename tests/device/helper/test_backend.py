"""The helper's life cycle and its failures, on the virtual device behind a real adb server."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import NOTES

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.device.ui.helper import files
from droidloop.device.ui.selection import open_ui, release_helper
from droidloop.formats.screen.parse import parse_dump
from droidloop.virtual.helper import run_helper
from droidloop.virtual.shell.call import forever

EMPTY_SPOT = (5, 800)


@pytest.fixture
def ui(droid, open_device):
    """`ui()` is the backend that the next call of a long-lived client gets."""
    return lambda seconds=30: open_ui(open_device(droid, seconds))


@pytest.fixture
def cli_ui(client, device_environ, open_device):
    """`cli_ui()` is the backend that a new CLI process gets."""
    return lambda **variables: open_ui(open_device(client(device_environ, one_shot=True, **variables)))


def starts(phone):
    return sum("app_process" in stream for stream in phone.streams)


def taps(phone):
    return [each for each in phone.inputs if each.kind == "tap"]


def fails(code, action, *arguments):
    with pytest.raises(AndroidError) as caught:
        action(*arguments)
    assert caught.value.code == code, caught.value
    return caught.value


def focus_email(ui, droid, open_device):
    open_device(droid).adb.run("am", "start", "-W", "-n", f"{NOTES}/.MainActivity")
    [field] = [node for node in parse_dump(ui().dump(0.1, 5).xml).nodes if node.hint == "Email"]
    ui().tap(*field.bounds.center, 0.02)


def test_a_warm_read_is_one_request(phone, ui):
    assert ui().limitation is None
    before = phone.round_trips
    assert parse_dump(ui().dump().xml).package == phone.foreground
    assert phone.round_trips == before + 1
    assert not phone.refused


def test_a_second_cli_call_reuses_the_helper_with_no_command_of_its_own(phone, client, device_environ, open_device):
    first = client(device_environ, one_shot=True)
    open_ui(open_device(first)).dump()
    first.dispatcher.close()
    pid = phone.helper_pid
    device = open_device(client(device_environ, one_shot=True))
    before = len(phone.streams)
    open_ui(device).dump()
    assert [stream.partition(":")[0] for stream in phone.streams[before:]] == ["localabstract"]
    assert (phone.helper_pid, starts(phone)) == (pid, 1)


def test_another_computer_finds_the_running_helper(phone, cli_ui, tmp_path):
    cli_ui().dump()
    cli_ui(STATE_DIR=tmp_path / "elsewhere").dump()
    assert starts(phone) == 1


def test_concurrent_first_calls_start_one_helper(phone, cli_ui):
    with ThreadPoolExecutor(6) as pool:
        dumps = list(pool.map(lambda _: cli_ui().dump(), range(6)))
    assert all("<node" in dump.xml for dump in dumps)
    assert starts(phone) == 1


def test_a_start_that_its_call_gave_up_on_is_not_taken_for_another_tool(attach, client, device_environ):
    slow = attach()
    slow.faults.helper_start_seconds = 1.5
    devices = client(device_environ).dispatcher.devices
    impatient = devices.open(slow.serial, Deadline(30))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(open_ui, impatient)
        while not (starts(slow) or first.done()):
            time.sleep(0.01)
        impatient.deadline.cancelled.set()
    assert open_ui(devices.open(slow.serial, Deadline(30))).limitation is None


def test_files_are_private_and_pushed_only_when_absent_or_cut_short(phone, ui, droid, open_device):
    adb = open_device(droid).adb
    dex = f"{files.DIRECTORY}/helper-{files.version()}.dex"

    def pushes_of_a_restart():
        release_helper(open_device(droid))
        before = phone.streams.count("sync:")
        ui().dump()
        # Each of the two files costs one stream to look at.
        return phone.streams.count("sync:") - before - 2

    assert pushes_of_a_restart() == 2
    assert adb.stat(files.DIRECTORY).mode & 0o777 == 0o700
    assert pushes_of_a_restart() == 0
    phone.write_file(dex, b"dex")
    assert pushes_of_a_restart() == 1
    assert phone.read_file(dex) == files.DEX.read_bytes()


def test_a_helper_of_another_release_is_replaced(phone, cli_ui, monkeypatch):
    cli_ui().dump()
    old = phone.helper_pid
    monkeypatch.setattr(files, "version", lambda: "0123456789ab")
    cli_ui().dump()
    assert phone.helper_pid not in (None, old)
    assert b" 0123456789ab " in phone.read_file(f"{files.DIRECTORY}/address")


@pytest.mark.parametrize("mishap", ["kill_helper", "hang_helper", "reboot"])
@pytest.mark.parametrize("caller", ["ui", "cli_ui"])
def test_a_read_recovers(phone, request, caller, mishap):
    backend = request.getfixturevalue(caller)
    backend().dump()
    getattr(phone, mishap)()
    assert parse_dump(backend().dump().xml).package == phone.foreground
    assert starts(phone) == 2


def test_a_helper_that_left_when_idle_is_started_again_for_an_action(phone, ui):
    phone.run(lambda android: setattr(android, "helper_idle_seconds", 0.5))
    ui().dump()
    while phone.helper_pid:
        time.sleep(0.05)
    phone.run(lambda android: setattr(android, "helper_idle_seconds", 120))
    time.sleep(0.2)
    ui().tap(*EMPTY_SPOT, 0.02)
    assert len(taps(phone)) == 1


def test_a_pid_in_a_stale_address_is_never_killed(phone, ui, droid, open_device):
    bystander = phone.pid("system_server")
    phone.write_file(f"{files.DIRECTORY}/address", f"droidloop-gone {bystander} old token\n".encode())
    assert not release_helper(open_device(droid))
    ui().dump()
    assert ["kill", "-9", str(bystander)] not in phone.commands


def test_a_listener_without_the_token_gets_no_request(phone, ui):
    heard = []

    async def impostor(stream):
        stream.write(b'{"version": "%s", "pid": 99, "token": "guess"}\n' % files.version().encode())
        heard.append(await stream.incoming.read_line())

    phone.add_service("localabstract:taken-over", impostor)
    phone.write_file(f"{files.DIRECTORY}/address", f"taken-over 99 {files.version()} token\n".encode())
    ui().set_text("hunter2")
    assert "localabstract:taken-over" in phone.streams
    assert not b"".join(heard).strip()
    assert phone.helper_requests[-1]["text"] == "hunter2"


def test_a_read_that_is_cut_is_repeated(phone, ui):
    phone.faults.cut_after_request = "dump"
    assert "<node" in ui().dump().xml
    assert [request["method"] for request in phone.helper_requests] == ["dump", "dump"]
    assert starts(phone) == 1


def test_a_tap_that_is_cut_is_never_sent_again(phone, droid):
    phone.faults.cut_after_request = "tap"
    assert not droid.fails(Code.OUTCOME_UNKNOWN, "tap", x=5, y=800).retryable
    droid.inspect_screen()
    assert len(taps(phone)) == 1


def test_a_tap_into_a_hung_helper_is_not_sent_to_the_next(phone, ui):
    backend = ui()
    phone.hang_helper()
    fails(Code.OUTCOME_UNKNOWN, backend.tap, *EMPTY_SPOT, 0.02)
    ui().dump()
    assert not taps(phone)


def test_a_helper_that_android_no_longer_serves_is_replaced(phone, ui):
    async def disconnected(call):
        async def serve(stream):
            stream.write(b'{"version": "v", "pid": 2, "token": "token"}\n')
            await stream.incoming.read_line()
            stream.write(b'{"error": {"type": "IllegalStateException", "message": "UiAutomation not connected"}}\n')

        call.android.take_automation(call.process)
        call.android.listen("localabstract:old", call.process, serve)
        address = f"old {call.process.pid} {files.version()} token".encode()
        call.android.files.write(f"{files.DIRECTORY}/address", address, call.process.uid)
        await forever()

    helpers = iter([disconnected, run_helper])
    phone.add_main_class("droidloop.Helper", lambda call: next(helpers)(call))
    assert "<node" in ui().dump().xml
    assert starts(phone) == 2


def test_a_slow_answer_is_not_taken_for_a_hang(phone, ui):
    backend = ui()
    assert not backend.wait_for_event(backend.dump(), 2.5)
    assert {"method": "ping"} in phone.helper_requests
    assert starts(phone) == 1


def test_a_late_answer_is_not_taken_for_the_next(ui):
    dump = ui().dump()
    fails(Code.TIMEOUT, ui(seconds=0.3).wait_for_event, dump, 1)
    assert ui().dump().xml == dump.xml


def test_a_cancelled_call_sends_no_action(phone, droid, open_device):
    device = open_device(droid)
    backend = open_ui(device)
    device.deadline.cancelled.set()
    fails(Code.CANCELLED, backend.tap, *EMPTY_SPOT, 0.02)
    assert not phone.helper_requests


def test_another_tool_is_named_and_left_running(phone, ui):
    phone.hold_automation("io.appium.uiautomator2.server")
    error = fails(Code.UIAUTOMATOR_CONNECT_FAILED, ui)
    assert "Another tool holds UiAutomation, probably Appium" in error.message
    assert phone.pid("io.appium.uiautomator2.server")
    phone.release_automation()
    assert ui().limitation is None


def test_release_frees_uiautomation_at_once(phone, ui, droid, open_device):
    ui().dump()
    assert release_helper(open_device(droid))
    assert phone.run(lambda android: android.automation_client) is None
    assert not release_helper(open_device(droid))


def test_plain_adb_takes_over_with_the_reason_and_the_start_is_not_tried_each_time(phone, cli_ui):
    phone.faults.helper_start_error = "warning\njava.lang.UnsatisfiedLinkError: no native_init\n\tat android.os.X"
    for _ in range(2):
        backend = cli_ui()
        assert "UnsatisfiedLinkError: no native_init" in backend.limitation
        assert parse_dump(backend.dump().xml).package == phone.foreground
    assert starts(phone) == 1


@pytest.mark.parametrize("remedy", ["reboot", "release", "time"])
def test_a_failed_start_is_forgotten(phone, ui, droid, open_device, monkeypatch, remedy):
    phone.faults.helper_start_error = "java.lang.Error"
    assert ui().limitation
    phone.faults.helper_start_error = None
    if remedy == "reboot":
        phone.reboot()
    elif remedy == "release":
        release_helper(open_device(droid))
    else:
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 301)
    assert ui().limitation is None


def test_a_full_disk_is_a_reason_for_plain_adb(phone, ui):
    phone.faults.disk_full = True
    assert "No space left" in ui().limitation


def test_the_setting_keeps_the_helper_off_the_device(phone, cli_ui):
    assert "ANDROID_MCP_UI_BACKEND" in cli_ui(UI_BACKEND="adb").limitation
    assert "sync:" not in phone.streams


def test_forbidden_input_names_the_developer_option(phone, ui):
    phone.faults.inject_refused = True
    assert "developer options" in fails(Code.PERMISSION_DENIED, ui().press_key, 4).next_step


def test_text_and_cursor_are_in_characters(ui, droid, open_device):
    focus_email(ui, droid, open_device)
    empty = ui().focused_field()
    assert (empty.text, empty.hint, empty.selection) == ("", "Email", None)
    text = "😀😀 שלום 你好 \"a\" 'b' %s"
    assert ui().set_text(text, cursor=2)
    field = ui().focused_field()
    assert (field.text, field.selection) == (text, (2, 2))
    assert ui().set_text(text)
    assert ui().focused_field().selection == (len(text), len(text))


def test_typed_text_is_on_no_command_line(phone, ui, droid, open_device):
    focus_email(ui, droid, open_device)
    assert ui().set_text("hunter2") and ui().type_keys("hunter2")
    assert "hunter2" not in str(phone.streams)
