"""The commands that are not operations."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from droidloop.cli.flags import CommandLine, arguments_of
from droidloop.cli.manual import operation_help, overview
from droidloop.core.errors import AndroidError, Code
from droidloop.core.settings import Settings
from droidloop.core.textfile import read_text
from droidloop.dispatch.arguments import convert_arguments
from droidloop.dispatch.dispatcher import OperationDispatcher

Print = Callable[[object], None]


class Describe(Struct, forbid_unknown_fields=True):
    describe_operation: str | None = None


class VirtualDevice(Struct, forbid_unknown_fields=True):
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    api: Literal[26, 30, 34, 36] = 34
    screen: str | None = None


class Demo(Struct, forbid_unknown_fields=True):
    jvm: bool = False


class NoOptions(Struct, forbid_unknown_fields=True):
    pass


def run_command(line: CommandLine, show: Print) -> None:
    if line.version:
        from importlib.metadata import version

        show(f"droidloop {version('droidloop')}")
    elif line.command is None and not line.help:
        raise AndroidError(Code.INVALID_INPUT, "No operation was given.", "`android-cli --help` lists them.")
    elif line.help:
        is_operation = line.command not in (None, "describe", "demo", "virtual-device", "mcp")
        show(operation_help(line.command) if line.command and is_operation else overview())
    elif line.command == "describe":
        options = convert_arguments(arguments_of(line, Describe), Describe)
        show(OperationDispatcher(Settings(working_dir=Path())).describe(options.describe_operation))
    elif line.command == "virtual-device":
        _serve_virtual_device(convert_arguments(arguments_of(line, VirtualDevice), VirtualDevice), show)
    elif line.command == "demo":
        _run_demo(convert_arguments(arguments_of(line, Demo), Demo), show)
    else:
        convert_arguments(arguments_of(line, NoOptions), NoOptions)
        from droidloop.mcp.server import main

        main()


def _run_demo(options: Demo, show: Print) -> None:
    if options.jvm:
        from droidloop.cli.demo_jvm import run_jvm_demo

        run_jvm_demo(show)
    else:
        from droidloop.cli.demo import run_demo

        run_demo(show)


def _serve_virtual_device(options: VirtualDevice, show: Print) -> None:
    from droidloop.formats.screen.parse import MAX_DUMP_BYTES, parse_dump
    from droidloop.virtual.phone import VirtualPhone

    screen = Path(options.screen) if options.screen else None
    try:
        if screen:
            parse_dump(read_text(screen, MAX_DUMP_BYTES))
        with VirtualPhone(api=options.api, screen=screen, port=options.port) as phone:
            show(f"Listening as API {options.api}. Give connect_device or adb connect: 127.0.0.1:{phone.port}")
            # On Windows only a wait with a time limit can be interrupted.
            while not threading.Event().wait(1):
                pass
    except OSError as error:
        message = f"The virtual device cannot start: {error}."
        raise AndroidError(Code.INVALID_INPUT, message, "Check --port and --screen.") from None
