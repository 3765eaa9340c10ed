"""A JVM device for one pytest process, with the project's app built and installed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pytest
from msgspec import structs

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError
from droidloop.core.settings import Settings
from droidloop.device.jvm.launcher import holding
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.dispatch.render import render
from droidloop.operations.app.install import InstallApk
from droidloop.operations.build.app import RunApp
from droidloop.operations.build.engine.choice import build_variant, built_apk, choose
from droidloop.operations.device.jvm.start import temporary_device
from droidloop.project.gradle.classes import LIST_CLASSES
from droidloop.project.workspace import Workspace
from droidloop.runtime.operation import Context

_SETUP_SECONDS = 3600


@contextmanager
def device_with_app(settings: Settings, api: int | None, module: str | None, variant: str | None) -> Iterator[Settings]:
    """Gives settings that name the device. It starts with no data, and leaves none."""
    deadline = Deadline(_SETUP_SECONDS)
    try:
        project = Workspace(settings).project
        with temporary_device(settings, project, deadline, api=api, name=f"pytest-{os.getpid()}") as serial:
            settings = structs.replace(settings, default_serial=serial)
            with OperationDispatcher(settings) as dispatcher:
                _install(Context(dispatcher, RunApp(), deadline, lambda message: None), module, variant)
            yield settings
    except AndroidError as error:
        raise pytest.fail.Exception(render(error).text, pytrace=False) from None


def _install(ctx: Context, module: str | None, variant: str | None) -> None:
    # Workers take turns: builds that ran at once would each start a Gradle daemon, and do the same work.
    with holding(ctx.workspace.state.directory / "pytest-build.lock", ctx.deadline):
        choice = choose(ctx, module, variant)
        build_variant(ctx, choice, LIST_CLASSES)
        apk = built_apk(ctx, choice)
        ctx.call(InstallApk(module=apk.module, variant=apk.variant))
