"""Bytes on their way from one coroutine to another."""

import asyncio


class Pipe:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._closed = False
        self._readable = asyncio.Event()

    @classmethod
    def holding(cls, data: bytes = b"") -> "Pipe":
        pipe = cls()
        pipe.write(data)
        pipe.close()
        return pipe

    def write(self, data: bytes) -> None:
        self._buffer += data
        self._readable.set()

    def close(self) -> None:
        self._closed = True
        self._readable.set()

    async def read(self, count: int) -> bytes:
        """Return `count` bytes, or fewer at the end."""
        while len(self._buffer) < count and not self._closed:
            await self._more()
        return self._take(count)

    async def read_some(self) -> bytes:
        while not self._buffer and not self._closed:
            await self._more()
        return self._take(len(self._buffer))

    async def read_line(self) -> bytes:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0 and not self._closed:
            searched = len(self._buffer)
            await self._more()
        return self._take(end + 1 if end >= 0 else len(self._buffer))

    async def read_all(self) -> bytes:
        while not self._closed:
            await self._more()
        return self._take(len(self._buffer))

    async def _more(self) -> None:
        self._readable.clear()
        await self._readable.wait()

    def _take(self, count: int) -> bytes:
        data = bytes(memoryview(self._buffer)[:count])
        del self._buffer[:count]
        return data
