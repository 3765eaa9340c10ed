"""From an edit to the running app, in one call."""

from __future__ import annotations

import time
from typing import Annotated

from msgspec import Meta, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Reply
from droidloop.core.settings import Settings
from droidloop.device.apps.install import installed_build, remember_build
from droidloop.operations.app.install import InstallApk
from droidloop.operations.app.launch import LaunchApp
from droidloop.operations.build.params import BuildSeconds, Module, Variant
from droidloop.operations.flow.params import Params
from droidloop.operations.flow.resume.route import Resumed, keeping_route, plan_resume, replay
from droidloop.project.gradle.classes import LIST_CLASSES
from droidloop.runtime.observer import Observation
from droidloop.runtime.operation import Context, DeviceOperation, Effect, ProjectName


class RunningApp(Observation, kw_only=True):
    module: str
    variant: str
    package: str
    installed: bool
    """False when the device already had this very APK."""
    build_ms: int
    log_path: str
    resumed: Resumed | None = None

    def describe(self, reply: Reply) -> None:
        # A replay shows the screen in its own way.
        Observation.describe(structs.replace(self, screen=None) if self.resumed else self, reply)
        if self.resumed:
            self.resumed.describe(reply)


class RunApp(DeviceOperation[RunningApp], kw_only=True):
    """Build, install and restart the app. Returns its screen, or file:line errors. Use after each edit.

    With one app and one debug variant it needs no arguments; otherwise the last choice is remembered. The app keeps
    its data unless `clean` is set, and an APK that has not changed is not installed again. `resume` replays the steps
    since the app's last fresh start, so each has its effect again: `stop_before` names one that must not, and
    `params` supplies secrets.
    """

    effect = Effect.DESTROY

    module: Module | None = None
    variant: Variant | None = None
    clean: bool = False
    resume: Annotated[bool, Meta(description="Replay your steps back to the last screen")] = False
    stop_before: Annotated[str, Meta(max_length=256, description="A step's number or label")] | None = None
    params: Params = {}
    timeout: BuildSeconds = 900
    project: ProjectName | None = None

    def __post_init__(self) -> None:
        if (self.stop_before or self.params) and not self.resume:
            raise AndroidError(Code.INVALID_INPUT, "stop_before and params are for a replay.", "Pass resume: true.")

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def run(self, ctx: Context) -> RunningApp:
        from droidloop.operations.build.engine.choice import built_apk, choose
        from droidloop.operations.build.engine.runner import run_gradle

        choice = choose(ctx, self.module, self.variant)
        began = time.time()
        # The build comes before the device, so that compile errors can be had without one.
        build = run_gradle(
            ctx, choice.task(), LIST_CLASSES if ctx.runner.devices.may_be_jvm(ctx.serial, ctx.deadline) else ()
        )
        apk = built_apk(ctx, choice)
        package = apk.application_id
        plan = plan_resume(ctx, package, self.stop_before, self.params) if self.resume else None

        installed = ctx.call(InstallApk(module=apk.module, variant=apk.variant, skip_unchanged=True)).installed
        _mark_current(ctx, package, began)
        ctx.progress(f"launching {package}")
        with keeping_route(ctx, plan):
            launched = ctx.call(LaunchApp(package=package, stop_before_start=True, clean=self.clean))
            resumed = replay(ctx, plan) if plan else None
        built = f"built {apk.module} {apk.variant} in {build.duration_ms / 1000:.1f} s"
        result = RunningApp(
            serial=launched.serial,
            summary=f"{built}, {'installed' if installed else 'APK unchanged'}, {launched.summary}",
            screen=resumed.screen if resumed else launched.screen,
            settled=launched.settled,
            events=launched.events,
            notes=launched.notes,
            module=apk.module,
            variant=apk.variant,
            package=package,
            installed=installed,
            build_ms=build.duration_ms,
            log_path=build.log_path,
            resumed=resumed,
        )
        if resumed:
            resumed.check(result)
        return result


def _mark_current(ctx: Context, package: str, as_of: float) -> None:
    """An edit to a comment leaves the APK untouched, and must not leave it looking older than its sources."""
    if build := installed_build(ctx.device, package):
        remember_build(ctx.device, package, structs.replace(build, built_at=max(build.built_at, as_of)))
