"""Recording the screen with Android's `screenrecord`."""

from __future__ import annotations

import os
import struct
from typing import BinaryIO

from droidloop.adb.shell import command_line
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.device import Device

VIDEO = "/data/local/tmp/droidloop-recording.mp4"
_LOG = "/data/local/tmp/droidloop-recording.log"
_POLL_SECONDS = 0.1
_MAX_BITS_PER_SECOND = 4_000_000
# An encoder overshoots its bit rate when much of the screen moves.
_SIZE_MARGIN = 0.7
_BOX = struct.Struct(">I4s")


def record(device: Device, seconds: int) -> None:
    """Record to the end. The recorder stops with the call, since a closed stream hangs up on it."""
    device.adb.script(f"rm -f {VIDEO}; exec {_recorder(device, seconds)}")


def start_recording(device: Device, seconds: int) -> None:
    """Return once frames are being recorded. Other calls and processes can act meanwhile."""
    # The recorder handles SIGHUP itself, so nohup would not keep it alive: it needs a session of its own.
    pid = device.adb.script(f"rm -f {VIDEO}; trap '' HUP; setsid {_recorder(device, seconds)} & echo $!").text.strip()
    device.state.write("recorder", int(pid))
    # The file appears once the encoder is set up, which is the step that can fail.
    while not device.adb.stat(VIDEO):
        if device.adb.shell("kill", "-0", pid).status:
            raise recording_failed(device)
        device.deadline.sleep(_POLL_SECONDS)


def _recorder(device: Device, seconds: int) -> str:
    device.refuse_on_jvm("cannot record its screen; take_screenshot works")
    bit_rate = min(_MAX_BITS_PER_SECOND, int(device.settings.max_pull_bytes * 8 * _SIZE_MARGIN / seconds))
    command = command_line("screenrecord", "--time-limit", str(seconds), "--bit-rate", str(bit_rate), VIDEO)
    return f"{command} </dev/null >{_LOG} 2>&1"


def has_recording(device: Device) -> bool:
    """Whether one is running, or has ended and is not saved yet."""
    return device.state.read("recorder", int) is not None or device.adb.stat(VIDEO) is not None


def is_recording(device: Device) -> bool:
    # After a reboot, or on a busy device, the id may be another process's.
    pid = device.state.read("recorder", int)
    return pid is not None and str(pid) in device.adb.shell("pidof", "screenrecord").text.split()


def stop_recording(device: Device) -> None:
    if is_recording(device):
        device.adb.shell("kill", "-INT", str(device.state.read("recorder", int)))
    # The index that makes the file playable is written last.
    while is_recording(device):
        device.deadline.sleep(_POLL_SECONDS)


def discard_recording(device: Device) -> None:
    device.adb.run("rm", "-f", VIDEO, _LOG)
    device.state.write("recorder", None)


def recording_failed(device: Device) -> AndroidError:
    said = device.adb.shell("cat", _LOG).text.strip()
    discard_recording(device)
    return AndroidError(
        Code.ADB_COMMAND_FAILED,
        "The device made no playable recording" + (f": {quoted(said, 400)}" if said else "."),
        "Wake the screen and try again. Some devices have no recorder; take_screenshot still works.",
    )


def is_playable(video: BinaryIO) -> bool:
    """Whether an MP4 has its index, which a recorder that was killed never wrote."""
    while len(header := video.read(_BOX.size)) == _BOX.size:
        size, kind = _BOX.unpack(header)
        if kind == b"moov":
            return True
        # A size of 1 says that the real one follows, in 64 bits.
        rest = int.from_bytes(video.read(8)) - 2 * _BOX.size if size == 1 else size - _BOX.size
        if not 0 <= rest < 1 << 40:
            return False
        video.seek(rest, os.SEEK_CUR)
    return False
