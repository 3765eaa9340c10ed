"""A walk through the virtual device's notes app, with the real operations behind a private adb server."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from droidloop.core.errors import AndroidError, Code
from droidloop.core.sdk import find_adb
from droidloop.core.settings import PREFIX, Settings
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.dispatch.render import render
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

Step = tuple[str, dict[str, object], Code | None]
"""An operation, its arguments, and the error that the step is there to show."""

_JOURNEY: list[Step] = [
    ("launch_app", {"package": "com.example.notes"}, None),
    ("input_text", {"target": "Email", "text": "zoë@example.com"}, None),
    ("input_text", {"target": "Password", "text": "hunter2"}, None),
    ("click_element", {"target": "Sign in"}, None),
    (
        "batch",
        {
            "actions": [
                {"name": "input_text", "input": {"target": "Password", "secret": "PASSWORD"}},
                {"name": "press_key", "input": {"key": "enter"}},
                {"name": "scroll", "input": {"until": "Note 42"}},
            ]
        },
        None,
    ),
    ("click_element", {"target": "Export"}, Code.APP_CRASHED),
]


def run_demo(show: Callable[[str], None]) -> None:
    show("This is a virtual device, not Android. Each reply is what an agent would read.")
    with TemporaryDirectory() as scratch, VirtualPhone() as phone, ExitStack() as stack:
        try:
            server = stack.enter_context(PrivateAdbServer(find_adb(Settings.from_env())))
        except (AndroidError, OSError, RuntimeError):
            show("No adb could be started here, so the demo answers adb's requests itself.")
            server = stack.enter_context(PrivateAdbServer())
        environ = demo_environ(scratch) | server.env | {"ANDROID_SERIAL": server.attach(phone)}
        walk(Settings.from_env(environ, Path(scratch)), _JOURNEY, show)


def demo_environ(scratch: str) -> dict[str, str]:
    """The user's environment without what could lead to their own devices, projects or state."""
    ignored = (PREFIX, "ANDROID_SERIAL", "CLAUDE_")
    environ = {k: v for k, v in os.environ.items() if not k.startswith(ignored) or k == f"{PREFIX}MAVEN_REPOSITORY"}
    return environ | {f"{PREFIX}STATE_DIR": scratch, f"{PREFIX}SECRET_PASSWORD": "correct horse"}


def walk(settings: Settings, journey: list[Step], show: Callable[[str], None]) -> None:
    def show_downloads(progress: str) -> None:
        if progress.startswith("downloading"):
            show(progress)

    with OperationDispatcher(settings) as dispatcher:
        for name, arguments, expected in journey:
            show(f"\n> {name} {json.dumps(arguments, ensure_ascii=False)}")
            try:
                show(render(dispatcher.call(name, arguments, progress=show_downloads)).text)
            except AndroidError as error:
                if error.code is not expected:
                    raise
                show(render(error).text)
