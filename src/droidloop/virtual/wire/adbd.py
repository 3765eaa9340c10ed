"""adbd: accepts adb servers, and connects each stream that they open to a service."""

import asyncio
import struct
from collections.abc import Coroutine
from functools import partial
from typing import Any

from droidloop.virtual.pipe import Pipe
from droidloop.virtual.shell.call import Streams
from droidloop.virtual.shell.interpreter import Shell
from droidloop.virtual.system.android import Android, Service
from droidloop.virtual.system.processes import SHELL_UID, SIGHUP
from droidloop.virtual.wire.reverse import serve_reverse
from droidloop.virtual.wire.sync import serve_sync
from droidloop.virtual.wire.transport import CHECKSUM_VERSION, VERSION, Connection, Stream

FEATURES = "shell_v2,cmd,fixed_push_mkdir"
PACKET = struct.Struct("<BI")
STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)
PACKET_SIZE = 64 * 1024


class Adbd:
    def __init__(self, android: Android) -> None:
        self.android = android
        self.plugged = True
        self.reverses: dict[str, str] = {}
        self.connections: set[Connection] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    def accept(self) -> Connection:
        return _ServerConnection(self)

    def unplug(self) -> None:
        self.plugged = False
        self.reverses.clear()
        for connection in list(self.connections):
            connection.drop()

    def close_streams(self) -> None:
        for connection in self.connections:
            for stream in list(connection.streams.values()):
                stream.abort()

    def find(self, name: str) -> Service | None:
        kind, colon, command = name.partition(":")
        kind, *options = kind.split(",")
        if kind in ("shell", "exec") and colon and command:
            return partial(self._shell, command, "v2" in options)
        if kind == "reverse":
            return partial(serve_reverse, self.reverses, command)
        if name == "sync:":
            return partial(serve_sync, self.android)
        return self.android.sockets.get(name) or self.android.extensions.services.get(name)

    def serve(self, service: Service, stream: Stream) -> None:
        stream.drip_seconds = self.android.faults.drip_seconds
        stream.bytes_until_cut = self.android.faults.cut_output_after
        self._start(service(stream)).add_done_callback(lambda _: stream.close())

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _shell(self, script: str, v2: bool, stream: Stream) -> None:
        android = self.android
        if v2:
            streams = Streams(Pipe(), partial(_write, stream, STDOUT), partial(_write, stream, STDERR))
            self._start(_read_stdin(stream, streams.stdin))
        else:
            streams = Streams(stream.incoming, stream.write, stream.write)
        process = android.processes.spawn(["sh", "-c", script], SHELL_UID)
        process.terminal = stream
        shell = Shell(android, process)
        stream.on_close.append(partial(android.processes.signal_session, process.session, SIGHUP))
        android.processes.run(process, shell.run_script(script, streams))
        status = await process.wait()
        # adbd reads until the last holder of the output is gone, not until the shell is.
        for job in shell.jobs_holding_output:
            await job.wait()
        if v2:
            _write(stream, EXIT, bytes([status & 0xFF]))


class _ServerConnection(Connection):
    def __init__(self, adbd: Adbd) -> None:
        super().__init__()
        self._adbd = adbd

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._adbd.connections.add(self)
        if not self._adbd.plugged:
            self.drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._adbd.connections.discard(self)
        super().connection_lost(exc)

    def greeted(self, version: int, max_payload: int, banner: bytes) -> None:
        android = self._adbd.android
        own_version, own_payload = (VERSION, 1 << 20) if android.api >= 28 else (CHECKSUM_VERSION, 1 << 18)
        keys = ("ro.product.name", "ro.product.model", "ro.product.device")
        product = "".join(f"{key}={android.properties[key]};" for key in keys)
        self.send(b"CNXN", own_version, own_payload, f"device::{product}features={FEATURES}".encode())
        self.version = min(version, own_version)
        self.max_payload = min(max_payload, own_payload)

    def opened(self, remote_id: int, service: str) -> None:
        self._adbd.android.record.streams.append(service)
        if (serve := self._adbd.find(service)) is None:
            super().opened(remote_id, service)
            return
        stream = self.new_stream(remote_id)
        self.send(b"OKAY", stream.local_id, remote_id)
        self._adbd.serve(serve, stream)


def _write(stream: Stream, kind: int, data: bytes) -> None:
    for start in range(0, len(data), PACKET_SIZE):
        part = data[start : start + PACKET_SIZE]
        stream.write(PACKET.pack(kind, len(part)) + part)


async def _read_stdin(stream: Stream, stdin: Pipe) -> None:
    while len(header := await stream.incoming.read(PACKET.size)) == PACKET.size:
        kind, length = PACKET.unpack(header)
        data = await stream.incoming.read(length)
        if kind == STDIN:
            stdin.write(data)
        elif kind == CLOSE_STDIN:
            break
    stdin.close()
