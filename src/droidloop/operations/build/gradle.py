"""Running one Gradle task."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.core.params import BuildSeconds, GradleArgument, TailBytes, Task
from droidloop.core.settings import Settings
from droidloop.operations.build.engine.results import GradleOutput, GradleResult
from droidloop.project.gradle.tasks import check_arguments, uses_device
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

    Tasks that publish, release, upload, uninstall or print signing keys are refused, also when another task depends on
    them. A task that installs, such as `installDebug` or `connectedCheck`, goes to the one chosen device, leaves the
    app installed and never replaces a store copy. Test and Lint results are those of this run's tasks. The whole
    output is in `log_path`.
    """

    effect = Effect.DESTROY

    task: Task
    extra_args: Annotated[list[GradleArgument], Meta(max_length=32)] = []
    timeout: BuildSeconds = 900
    tail_bytes: Annotated[TailBytes, Meta(description="Also show this much raw output")] | None = None
    project: ProjectName | None = None

    def needs(self, ctx: Context) -> list[Need]:
        # No setting allows these, so they are refused here, before a batch runs its first step.
        check_arguments([self.task, *self.extra_args])
        return []

    def installs_or_wipes(self, ctx: Context) -> bool:
        return uses_device([self.task, *self.extra_args])

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def run(self, ctx: Context) -> GradleResult:
        from droidloop.operations.build.engine.devices import run_task
        from droidloop.operations.build.engine.runner import TAIL_BYTES

        prints = self.tail_bytes or self.task.rpartition(":")[2] in _PRINTING_TASKS
        kind = GradleOutput if prints else GradleResult
        return run_task(ctx, self.task, self.extra_args, self.tail_bytes or TAIL_BYTES, kind)
