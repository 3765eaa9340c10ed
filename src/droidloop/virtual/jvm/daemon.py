"""The process that keeps one JVM device running between calls, and answers as that device's own adb server.

The device runs code on this computer, so only the user who started it may reach it. It listens on a Unix socket in a
private folder. On Windows, or where that path would be too long, it listens on a loopback port instead, and each
side starts a connection with a token that can be read only in that folder.
"""

import asyncio
import json
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path

from droidloop.virtual.controls import Record
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.wire.host import Host

ADDRESS_FILE = "address.json"
_MAX_SOCKET_PATH_BYTES = 100
_CHECK_SECONDS = 2
_TOKEN_SECONDS = 5


class Daemon:
    def __init__(self, phone: VirtualPhone, serial: str, directory: Path, idle_seconds: float) -> None:
        """`phone` is running, and `directory` is private."""
        self._phone = phone
        self._serial = serial
        self._directory = directory
        self._idle_seconds = idle_seconds
        self._client_token, self._server_token = secrets.token_hex(16), secrets.token_hex(16)
        self._stopping = asyncio.Event()
        self._host = Host({}, on_kill=self.stop)

    def stop(self) -> None:
        self._stopping.set()

    async def run(self) -> None:
        """Serve until asked to stop, left idle, or out of reach because the folder was deleted."""
        await self._host.attach(self._phone.connect(), self._serial)
        listener, address = await self._listen()
        draft = self._directory / f".{ADDRESS_FILE}"
        draft.write_text(json.dumps({**address, "run_id": secrets.token_hex(4)}), encoding="utf-8")
        published = draft.replace(self._directory / ADDRESS_FILE)
        while not self._stopping.is_set() and published.exists() and not self._is_idle():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), min(_CHECK_SECONDS, self._idle_seconds))
            # The record of requests is for tests. Here it would only grow.
            self._phone.run(lambda android: setattr(android, "record", Record()))
        listener.close()
        self._host.remove()

    def _is_idle(self) -> bool:
        return time.monotonic() - self._host.last_used > self._idle_seconds

    async def _listen(self) -> tuple[asyncio.Server, dict[str, str]]:
        path = self._directory / "adb.sock"
        if sys.platform != "win32" and len(bytes(path)) <= _MAX_SOCKET_PATH_BYTES:
            return await asyncio.start_unix_server(self._host.serve, path), {"socket": f"localfilesystem:{path}"}
        listener = await asyncio.start_server(self._serve_after_tokens, "127.0.0.1", 0)
        return listener, {
            "socket": f"tcp:127.0.0.1:{listener.sockets[0].getsockname()[1]}",
            "client_token": self._client_token,
            "server_token": self._server_token,
        }

    async def _serve_after_tokens(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            token = await asyncio.wait_for(reader.readexactly(len(self._client_token)), _TOKEN_SECONDS)
        except (OSError, EOFError):
            token = b""
        if not secrets.compare_digest(token, self._client_token.encode()):
            writer.close()
            return
        writer.write(self._server_token.encode())
        await self._host.serve(reader, writer)
