"""Gradle and an SDK for a project, such as the example, that asks droidloop for what the machine lacks."""

from __future__ import annotations

import os
from pathlib import Path

from droidloop.core.sdk import find_sdk, which
from droidloop.project.gradle.jdk import find_jdk, gradle_version
from droidloop.project.gradle.wrapper import asks_for_tools
from droidloop.runtime.operation import Context


def provided_tools(ctx: Context) -> dict[str, str]:
    """The variables that lead a build to them. There are none unless gradle.properties opts in."""
    settings, project = ctx.settings, ctx.workspace.project
    if not asks_for_tools(project) or not (jdk := find_jdk(settings, project)):
        return {}
    from droidloop.device.jvm.downloads import downloading, repositories
    from droidloop.project.gradle.distribution import gradle_bin
    from droidloop.project.gradle.stand_in_sdk import stand_in_sdk

    with downloading(ctx.deadline, ctx.progress) as progress:
        # Asking Gradle for its version takes a second, so the choice is kept.
        choices = ctx.workspace.state.read("gradle", dict[str, str]) or {}
        situation = f"{which(settings, 'gradle')} for {gradle_version(project)}"
        if situation not in choices or not Path(choices[situation]).is_dir():
            choices = {situation: str(gradle_bin(settings, project, progress))}
            ctx.workspace.state.write("gradle", choices)
        environ = {"PATH": os.pathsep.join((choices[situation], settings.environ.get("PATH", "")))}
        if not find_sdk(settings, project):
            environ["ANDROID_HOME"] = str(stand_in_sdk(jdk, repositories=repositories(settings), progress=progress))
    return environ
