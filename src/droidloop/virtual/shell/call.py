"""What a program is given when it runs, and how programs are found."""

import asyncio
import getopt
import importlib
import logging
import pkgutil
import posixpath
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from droidloop.virtual import commands
from droidloop.virtual.controls import Unsupported
from droidloop.virtual.pipe import Pipe
from droidloop.virtual.system.android import Android
from droidloop.virtual.system.files import FileError
from droidloop.virtual.system.processes import Process

Sink = Callable[[bytes], None]
Program = Callable[["Call"], Awaitable[int | None] | int | None]
P = TypeVar("P", bound=Program)

REFUSED = 125


class Registry(dict[str, Program]):
    """Programs by name. Calling it gives a decorator that adds one."""

    def __call__(self, *names: str) -> Callable[[P], P]:
        def register(program: P) -> P:
            self.update(dict.fromkeys(names, program))
            return program

        return register


command = Registry()
cmd_service = Registry()
dumpsys_service = Registry()
main_class = Registry()


def load_commands() -> None:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")


class Failure(Exception):
    """Ends a program with a status, and any message on stderr."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class Streams(NamedTuple):
    stdin: Pipe
    stdout: Sink
    stderr: Sink


@dataclass
class Call:
    android: Android
    process: Process
    argv: list[str]
    streams: Streams
    environment: dict[str, str]
    directory: str

    @property
    def arguments(self) -> list[str]:
        return self.argv[1:]

    @property
    def uid(self) -> int:
        return self.process.uid

    def print(self, *lines: str) -> None:
        self.streams.stdout(encode("".join(f"{line}\n" for line in lines)))

    def warn(self, *lines: str) -> None:
        self.streams.stderr(encode("".join(f"{line}\n" for line in lines)))

    def path(self, name: str) -> str:
        return posixpath.join(self.directory, name)

    def options(self, short: str, *long: str, mixed: bool = True) -> tuple[dict[str, str], list[str]]:
        """Split the arguments as `getopt` does. With `mixed`, an option may follow an operand."""
        try:
            pairs, operands = (getopt.gnu_getopt if mixed else getopt.getopt)(self.arguments, short, long)
        except getopt.GetoptError:
            raise self.unsupported() from None
        return dict(pairs), operands

    def shifted(self, count: int = 1) -> "Call":
        return replace(self, argv=self.argv[count:])

    def unsupported(self) -> Unsupported:
        return Unsupported(" ".join(self.process.argv))

    async def run(self, program: Program) -> int:
        result = program(self)
        return (result if result is None or isinstance(result, int) else await result) or 0


async def execute(call: Call) -> int:
    """Replace the process's program with the one that `call.argv` names."""
    android = call.android
    call.process.argv = call.argv
    android.record.commands.append(call.argv)
    name = call.argv[0].removeprefix("/system/bin/")
    program = android.extensions.commands.get(name) or command.get(name)
    if program is None:
        call.warn(f"/system/bin/sh: {name}: {'inaccessible or not found' if android.api >= 29 else 'not found'}")
        return 127
    try:
        return await call.run(program)
    except Failure as failure:
        # Its stderr may be a file on a disk that is full.
        with suppress(FileError):
            call.warn(*filter(None, [str(failure)]))
        return failure.status
    except FileError as error:
        call.warn(f"{name}: {error}")
        return 1
    except Unsupported as unsupported:
        return refuse(android, call.streams, unsupported)
    except Exception as error:
        logging.getLogger(__name__).exception("The virtual device failed to run %s", name)
        return refuse(android, call.streams, Unsupported(f"{' '.join(call.argv)} ({error!r})"))
    finally:
        android.state_changed()
        _cut_if_asked(call)


def refuse(android: Android, streams: Streams, unsupported: Unsupported) -> int:
    android.record.refused.append(str(unsupported))
    streams.stderr(encode(f"virtual device: not supported: {unsupported}\n"))
    return REFUSED


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


async def forever() -> None:
    await asyncio.Event().wait()


def _cut_if_asked(call: Call) -> None:
    faults = call.android.faults
    if faults.cut_after_command and " ".join(call.argv).startswith(faults.cut_after_command):
        faults.cut_after_command = None
        if call.process.terminal:
            call.process.terminal.abort()
