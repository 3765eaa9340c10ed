"""Running one Gradle task."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.core.settings import Settings
from droidloop.operations.build.engine.results import GradleOutput, GradleResult
from droidloop.operations.build.params import BuildSeconds, GradleArgument, TailBytes, Task
from droidloop.runtime.operation import Context, DeviceOperation, Effect, Need, ProjectName

_PRINTING_TASKS = (
    "help",
    "tasks",
    "projects",
    "dependencies",
    "dependencyInsight",
    "androidDependencies",
    "sourceSets",
)


class RunGradleTask(DeviceOperation[GradleResult], kw_only=True):
    """Run a Gradle task: build, unit tests, Lint. Returns file:line errors, test failures and findings.

    Tasks that publish, release, upload, uninstall or print signing keys are refused, also when abbreviated or among
    `extra_args`. A task that installs, such as `installDebug` or `connectedCheck`, goes to the one chosen device and
    leaves the app installed. Test and Lint results are those of this run's tasks. The whole output is in `log_path`.
    """

    effect = Effect.DESTROY

    task: Task
    extra_args: Annotated[list[GradleArgument], Meta(max_length=32)] = []
    timeout: BuildSeconds = 900
    tail_bytes: Annotated[TailBytes, Meta(description="Also show this much raw output")] | None = None
    project: ProjectName | None = None

    def needs(self, ctx: Context) -> list[Need]:
        from droidloop.project.gradle.tasks import check_arguments

        # No setting allows these, so they are refused here, before a batch runs its first step.
        check_arguments([self.task, *self.extra_args])
        return []

    def installs_or_wipes(self, ctx: Context) -> bool:
        from droidloop.project.gradle.tasks import uses_device

        return uses_device([self.task, *self.extra_args])

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def run(self, ctx: Context) -> GradleResult:
        from droidloop.device.ui.selection import release_helper
        from droidloop.operations.build.engine.runner import TAIL_BYTES, run_gradle
        from droidloop.project.gradle.wrapper import KEEP_INSTALLED, device_environ

        arguments, serial = self.extra_args, ctx.serial or ctx.settings.default_serial
        if self.installs_or_wipes(ctx):
            release_helper(ctx.device)
            arguments, serial = [*arguments, KEEP_INSTALLED], ctx.device.serial
        prints = self.tail_bytes or self.task.rpartition(":")[2] in _PRINTING_TASKS
        return run_gradle(
            ctx,
            self.task,
            arguments,
            # A task of the project's own may use a device under any name.
            environ=device_environ(serial, ctx.runner.devices.server.address) if serial else None,
            tail_bytes=self.tail_bytes or TAIL_BYTES,
            kind=GradleOutput if prints else GradleResult,
        )
