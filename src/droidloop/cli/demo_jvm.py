"""A walk through the example app on a JVM device, from the build to a crash."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from droidloop.cli.demo import Step, demo_environ, walk
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.sdk import find_sdk
from droidloop.core.settings import Settings
from droidloop.operations.device.jvm.start import temporary_device

_EXAMPLE = "examples/groceries"
_SETUP_SECONDS = 3600
_JOURNEY: list[Step] = [
    ("run_app", {"timeout": 1800}, None),
    ("input_text", {"target": "Email", "text": "zoë@example.com"}, None),
    ("input_text", {"target": "Password", "secret": "PASSWORD"}, None),
    ("click_element", {"target": "Sign in"}, None),
    ("click_element", {"target": "Add item"}, None),
    ("input_text", {"target": "Name", "text": "Olives"}, None),
    ("click_element", {"target": "Add"}, None),
    ("click_element", {"target": "More options"}, None),
    ("click_element", {"target": "Split budget"}, Code.APP_CRASHED),
]


def run_jvm_demo(show: Callable[[str], None]) -> None:
    project = _find_example()
    show(f"This builds {project} and runs it on a JVM device: Android's framework code, but not Android.")
    show("The first run takes minutes, to download and build. Each reply is what an agent would read.")
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        settings = Settings.from_env(demo_environ(scratch), project)
        if not find_sdk(settings, project):
            show("There is no Android SDK here, so the build uses a stand-in, made from Robolectric's framework jar.")
        with temporary_device(settings, project, Deadline(_SETUP_SECONDS), show) as serial:
            walk(structs.replace(settings, default_serial=serial, timeout_seconds=60), _JOURNEY, show)


def _find_example() -> Path:
    for root in (Path.cwd(), Path(__file__).parents[3]):
        if (root / _EXAMPLE / "settings.gradle.kts").is_file():
            return (root / _EXAMPLE).resolve()
    message = f"The demo builds {_EXAMPLE}, which is only in droidloop's repository."
    raise AndroidError(Code.PROJECT_NOT_FOUND, message, "Run it in a clone. Without --jvm it needs no clone.")
