"""Finding, starting and stopping the helper's process."""

from __future__ import annotations

import time

from droidloop.adb.client import Adb
from droidloop.adb.stream import Stream
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.device import Device
from droidloop.device.ui.helper import files
from droidloop.device.ui.helper.protocol import Address, Greeting, decode_answer, encode_request, parse_address

# A working helper greets and answers pings at once, whatever the app in front is doing.
_GREETING_SECONDS = 3
_START_SECONDS = 10
_POLL_SECONDS = 0.04
_SHORT_LINE_BYTES = 1024
# A helper that another computer or an abandoned call has just started needs a moment to publish its address.
_RIVAL_SECONDS = 0.5
_ADDRESS_FILE = f"{files.DIRECTORY}/address"
_LOG_FILE = f"{files.DIRECTORY}/helper.log"
_OTHER_TOOLS = {
    "io.appium.uiautomator2.server": "Appium",
    "dev.mobile.maestro": "Maestro",
    "com.wetest.uia2.Main": "uiautomator2",
    "com.android.commands.am.Am instrument": "an instrumented test",
}
_NOT_ITS_FAULT = (Code.TIMEOUT, Code.CANCELLED, Code.CONNECTION_LOST)


class CannotStart(AndroidError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            Code.UIAUTOMATOR_FAILED, f"the helper could not start: {reason}", "Try again: plain ADB will take over."
        )


class Hung(AndroidError):
    def __init__(self) -> None:
        super().__init__(Code.CONNECTION_LOST, "The helper stopped answering.", "Try again.")


def connect(adb: Adb, address: Address) -> Stream | None:
    """A connection, past the greeting, or None if that helper is gone. Raises Hung if it is silent."""
    try:
        stream = adb.open(f"localabstract:{address.socket}")
    except AndroidError as error:
        if error.code is Code.ADB_COMMAND_FAILED:
            return None
        raise
    stream.deadline = adb.deadline.within(_GREETING_SECONDS)
    try:
        # The adb server holds the greeting back until its OKAY is acknowledged, which takes 40 ms unless we write.
        stream.write(b" ")
        if decode_answer(stream.read_line(_SHORT_LINE_BYTES), Greeting).token == address.token:
            return stream
    except AndroidError as error:
        stream.close()
        adb.deadline.check()
        if error.code is Code.TIMEOUT:
            raise Hung from None
    stream.close()
    return None


def ping(adb: Adb, address: Address) -> None:
    """Raise Hung if the helper is there but does not answer. One that is gone has closed its connections."""
    if stream := connect(adb, address):
        with stream:
            try:
                stream.write(encode_request("ping", {}))
                stream.read_line(_SHORT_LINE_BYTES)
            except AndroidError:
                adb.deadline.check()
                raise Hung from None


def find(device: Device) -> Stream | None:
    """A connection to the helper that an earlier call used, at the cost of no shell command."""
    address = device.state.read("helper", Address)
    if address is None or address.version != files.version():
        return None
    try:
        return connect(device.adb, address)
    except Hung:
        replace_hung(device, address)
        return None


def find_or_start(device: Device) -> Stream:
    """Call this with the helper's lock held."""
    return _adopt(device) or _start(device)


def stop(device: Device) -> bool:
    """End the helper, whichever computer or release started it. False if none ran."""
    device.connection.close()
    with device.lock("helper"):
        address = _published(device.adb)
        if address is None or not _listens(device.adb, address):
            return False
        _kill(device.adb, address.pid)
        return True


def replace_hung(device: Device, address: Address) -> None:
    """Stop a hung helper, unless another call has already replaced it."""
    device.connection.close()
    with device.lock("helper"):
        if _published(device.adb) == address:
            stop(device)


def _published(adb: Adb) -> Address | None:
    return parse_address(adb.shell("cat", _ADDRESS_FILE).text)


def _listens(adb: Adb, address: Address) -> bool:
    """The socket ends with its process, so this also proves that the pid has not passed to another."""
    try:
        adb.open(f"localabstract:{address.socket}").close()
    except AndroidError as error:
        if error.code is not Code.ADB_COMMAND_FAILED:
            raise
        return False
    return True


def _kill(adb: Adb, pid: int) -> None:
    adb.script(f"kill -9 {pid}; rm -f {_ADDRESS_FILE}")
    # UiAutomation is free only once the process has gone.
    while _alive(adb, pid):
        adb.deadline.sleep(_POLL_SECONDS)


def _alive(adb: Adb, pid: int) -> bool:
    return adb.shell("kill", "-0", str(pid)).status == 0


def _adopt(device: Device) -> Stream | None:
    """Connect to the helper that the device names. One that is hung, or of another version, is stopped."""
    address = _published(device.adb)
    if address is None:
        return None
    try:
        stream = connect(device.adb, address)
    except Hung:
        stop(device)
        return None
    if stream and address.version != files.version():
        stream.close()
        stop(device)
        return None
    if stream:
        device.state.write("helper", address)
    return stream


def _start(device: Device) -> Stream:
    adb = device.adb
    pid = _launch(adb)
    give_up = time.monotonic() + _START_SECONDS
    while _alive(adb, pid):
        if stream := _adopt(device):
            return stream
        if time.monotonic() > give_up:
            _kill(adb, pid)
            raise CannotStart(f"it was not ready after {_START_SECONDS} s")
        adb.deadline.sleep(_POLL_SECONDS)
    log = adb.shell("cat", _LOG_FILE).text
    if "already registered" not in log:
        raise CannotStart(_cause(log))
    adb.deadline.sleep(_RIVAL_SECONDS)
    if stream := _adopt(device):
        return stream
    raise _held_by_another_tool(adb)


def _held_by_another_tool(adb: Adb) -> AndroidError:
    # Android does not say who has UiAutomation, but the usual holders can be told by their processes.
    processes = adb.shell("ps", "-A", "-o", "ARGS").text
    holder = next((f", probably {name}" for sign, name in _OTHER_TOOLS.items() if sign in processes), "")
    return AndroidError(
        Code.UIAUTOMATOR_CONNECT_FAILED,
        f"Another tool holds UiAutomation{holder}, and Android allows one at a time. It was left running.",
        "Stop that tool, or let its run finish, then try again.",
    )


def _launch(adb: Adb) -> int:
    try:
        class_path = files.install(adb)
        command = f"CLASSPATH={class_path} nohup app_process / droidloop.Helper {files.DIRECTORY} {files.version()}"
        # The shell may exit, and so hang up on its child, before nohup has taken effect.
        script = f"trap '' HUP; {command} </dev/null >{_LOG_FILE} 2>&1 & echo $!"
        pid = adb.script(script).checked("app_process").text.strip()
    except AndroidError as error:
        if error.code in _NOT_ITS_FAULT:
            raise
        raise CannotStart(error.message) from None
    if not pid.isdecimal():
        raise CannotStart(f"the shell answered {quoted(pid, 200)}")
    return int(pid)


def _cause(log: str) -> str:
    """The first line that names an exception, since later ones tend to follow from it."""
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    thrown = (line for line in lines if "Exception" in line or "Error" in line)
    return quoted(next(thrown, lines[-1]), 200) if lines else "it exited without a message"
