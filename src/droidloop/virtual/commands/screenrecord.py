"""`screenrecord`. Its video is one grey picture of 16 by 16 pixels, which lasts as long as the recording."""

import asyncio
import struct
import time
from contextlib import suppress

from droidloop.virtual.shell.call import Call, Failure, command
from droidloop.virtual.system.files import FileError
from droidloop.virtual.system.processes import SIGHUP, SIGINT

SIDE = 16
# H.264, baseline profile: the two parameter sets, and a key frame of one uncompressed macroblock.
SEQUENCE_PARAMETERS = bytes.fromhex("6742000addc4")
PICTURE_PARAMETERS = bytes.fromhex("68ce3880")
KEY_FRAME = bytes.fromhex("6588848680") + b"\x80" * 385
IDENTITY_MATRIX = struct.pack(">9I", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)


@command("screenrecord")
async def screenrecord(call: Call) -> None:
    options, names = call.options("", "time-limit=", "bit-rate=", "size=", "display-id=")
    if len(names) != 1:
        raise Failure("Must specify output file (see --help).", 2)
    if not (limit := options.get("--time-limit", "180")).isdecimal():
        raise call.unsupported()
    if call.android.api < 34 and not 1 <= int(limit) <= 180:
        raise Failure(f"Time limit {limit}s outside acceptable range [1,180]", 2)
    files, path = call.android.files, call.path(names[0])
    # The index comes last, so the file does not play until the recording ends in good order.
    media = _box(b"ftyp", b"mp42", bytes(4), b"isommp42") + _box(b"mdat", _numbers(len(KEY_FRAME)), KEY_FRAME)
    try:
        files.write(path, media, call.uid)
    except FileError as error:
        raise Failure(f"Unable to open '{names[0]}': {error}") from None
    stopped, started = asyncio.Event(), time.monotonic()
    call.process.signal_handlers = {SIGINT: stopped.set, SIGHUP: stopped.set}
    with suppress(TimeoutError):
        await asyncio.wait_for(stopped.wait(), int(limit) or None)
    milliseconds = max(1, int((time.monotonic() - started) * 1000))
    files.write(path, _movie(milliseconds, len(media)), call.uid, append=True)


def _movie(milliseconds: int, media_end: int) -> bytes:
    clock = _numbers(0, 0, 0, 1000, milliseconds)
    references = _box(b"dinf", _box(b"dref", _numbers(0, 1), _box(b"url ", _numbers(1))))
    media = _box(
        b"mdia",
        _box(b"mdhd", clock, _numbers(0x55C40000)),
        _box(b"hdlr", bytes(8), b"vide", bytes(13)),
        _box(b"minf", _box(b"vmhd", _numbers(1, 0, 0)), references, _samples(milliseconds, media_end)),
    )
    size = _numbers(SIDE << 16, SIDE << 16)
    track = _box(b"tkhd", _numbers(3, 0, 0, 1, 0, milliseconds), bytes(16), IDENTITY_MATRIX, size)
    header = _box(b"mvhd", clock, _numbers(1 << 16, 1 << 24, 0, 0), IDENTITY_MATRIX, bytes(24), _numbers(2))
    return _box(b"moov", header, _box(b"trak", track, media))


def _samples(milliseconds: int, media_end: int) -> bytes:
    decoder = _box(
        b"avcC",
        b"\x01" + SEQUENCE_PARAMETERS[1:4] + b"\xff",
        struct.pack(">BH", 0xE1, len(SEQUENCE_PARAMETERS)) + SEQUENCE_PARAMETERS,
        struct.pack(">BH", 1, len(PICTURE_PARAMETERS)) + PICTURE_PARAMETERS,
    )
    picture = struct.pack(">6xH16xHHII4xH32xHh", 1, SIDE, SIDE, 72 << 16, 72 << 16, 1, 24, -1)
    sample_size = 4 + len(KEY_FRAME)
    return _box(
        b"stbl",
        _box(b"stsd", _numbers(0, 1), _box(b"avc1", picture, decoder)),
        _box(b"stts", _numbers(0, 1, 1, milliseconds)),
        _box(b"stsc", _numbers(0, 1, 1, 1, 1)),
        _box(b"stsz", _numbers(0, sample_size, 1)),
        _box(b"stco", _numbers(0, 1, media_end - sample_size)),
    )


def _box(kind: bytes, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return _numbers(8 + len(content)) + kind + content


def _numbers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)
