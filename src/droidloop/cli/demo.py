"""A walk through the virtual device's notes app, with the real operations behind a private adb server."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from droidloop.core.errors import AndroidError, Code
from droidloop.core.sdk import find_adb
from droidloop.core.settings import PREFIX, Settings
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.dispatch.render import render
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

# An operation, its arguments, and the error that the step is there to show.
_JOURNEY: list[tuple[str, dict[str, object], Code | None]] = [
    ("launch_app", {"package": "com.example.notes"}, None),
    ("input_text", {"target": "Email", "text": "zoë@example.com"}, None),
    ("input_text", {"target": "Password", "text": "hunter2"}, None),
    ("click_element", {"target": "Sign in"}, Code.ELEMENT_COVERED),
    ("press_key", {"key": "hide_keyboard"}, None),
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
    with TemporaryDirectory() as scratch, VirtualPhone() as phone, PrivateAdbServer(_adb()) as server:
        environ = {name: value for name, value in os.environ.items() if not name.startswith(("ANDROID_", "CLAUDE_"))}
        environ |= {**server.env, "ANDROID_SERIAL": server.attach(phone)}
        environ |= {f"{PREFIX}STATE_DIR": scratch, f"{PREFIX}SECRET_PASSWORD": "correct horse"}
        with OperationDispatcher(Settings.from_env(environ, Path(scratch))) as dispatcher:
            for name, arguments, expected in _JOURNEY:
                show(f"\n> {name} {json.dumps(arguments, ensure_ascii=False)}")
                try:
                    show(render(dispatcher.call(name, arguments)).text)
                except AndroidError as error:
                    if error.code is not expected:
                        raise
                    show(render(error).text)


def _adb() -> Path | None:
    try:
        return find_adb(Settings.from_env())
    except AndroidError:
        # The private server then answers adb's few requests itself.
        return None
