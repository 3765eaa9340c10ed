"""A JVM device with the example app and ApiDemos on it, cut off from the network."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import psutil

from benchmarks.report import REPOSITORY
from droidloop import AndroidService, Settings
from droidloop.cli.demo import demo_environ
from droidloop.core.deadline import Deadline
from droidloop.operations.build.app import RunApp
from droidloop.operations.build.engine.tools import provided_tools
from droidloop.operations.device.jvm.start import temporary_device
from droidloop.runtime.operation import Context

GROCERIES = "com.example.groceries"
API_DEMOS = "io.appium.android.apis"
_API = 35


@contextmanager
def real_apps(*, api_demos: bool = True, animations: bool = False) -> Iterator[AndroidService]:
    """A client in a copy of the example, so that no flow is saved in the repository."""
    with tempfile.TemporaryDirectory() as scratch:
        settings, project = copy_of_example(scratch), Path(scratch, "groceries")
        with temporary_device(settings, project, Deadline(3600), api=_API), AndroidService(settings) as android:
            android.run_app(timeout=1800)
            android.configure_device(animations=animations)
            if api_demos:
                install_api_demos(dict(settings.environ), Path(scratch, "api-demos"))
            yield android


def copy_of_example(scratch: str) -> Settings:
    """Settings for a copy in `scratch`/groceries."""
    project = Path(scratch, "groceries")
    generated = shutil.ignore_patterns("build", ".gradle", ".kotlin", ".droidloop")
    shutil.copytree(REPOSITORY / "examples/groceries", project, ignore=generated)
    environ = demo_environ(scratch) | {
        "ANDROID_SERIAL": f"jvm-{_API}",
        "ANDROID_MCP_TIMEOUT_SECONDS": "60",
        "DROIDLOOP_JVM_LOOPBACK_ONLY": "1",
    }
    return Settings.from_env(environ, project)


def gradle_environ(android: AndroidService) -> dict[str, str]:
    """For running Gradle directly, with the Gradle and the SDK that droidloop's own builds use."""
    ctx = Context(android.dispatcher, RunApp(), Deadline(3600), print)
    return dict(ctx.settings.environ) | provided_tools(ctx)


def device_process() -> psutil.Process:
    """The JVM device that this process has started."""
    return next(child for child in psutil.Process().children() if "droidloop.virtual.jvm" in child.cmdline())


def sign_in(android: AndroidService) -> None:
    android.input_text(target="Email", text="ada@example.com")
    android.input_text(target="Password", text="correct horse")
    android.click_element(target="Sign in")


def make_api_demos(folder: Path) -> Path:
    sys.path.append(str(REPOSITORY / "tests"))
    return import_module("jvm_device").make_api_demos_project(folder)


def install_api_demos(environ: dict[str, str], folder: Path) -> None:
    with AndroidService(Settings.from_env(environ, make_api_demos(folder))) as android:
        android.install_apk(variant="debug")
