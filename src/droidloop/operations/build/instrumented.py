"""Running a module's tests on the device."""

from __future__ import annotations

from typing import Annotated

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import BuildSeconds, Module, TailBytes, Variant, matching
from droidloop.core.settings import Settings
from droidloop.operations.build.engine.results import InstrumentedRun
from droidloop.runtime.operation import Context, DeviceOperation, Effect, ProjectName

# The runner reads commas and # as its own syntax.
TestClass = Annotated[str, matching(r"[\w.$]+", 512)]
TestMethod = Annotated[str, matching(r"[^\x00-\x1f,#]+", 512)]


class RunInstrumentedTests(DeviceOperation[InstrumentedRun], kw_only=True):
    """Build, install and run a module's instrumented tests (Espresso, Compose) on one device.

    The tests run with `am instrument`, and the app stays installed. A run that crashes, stops early or finds no test
    is a failure, and a test that died comes with its crash. The module and variant are chosen as for run_app; a
    library is tested when it is named. For the orchestrator, run a `connected…` task.
    """

    effect = Effect.DESTROY

    module: Module | None = None
    variant: Variant | None = None
    test_class: TestClass | None = None
    test_method: TestMethod | None = None
    timeout: BuildSeconds = 900
    tail_bytes: TailBytes | None = None
    project: ProjectName | None = None

    def __post_init__(self) -> None:
        if self.test_method and not self.test_class:
            raise AndroidError(Code.INVALID_INPUT, "test_method needs its class.", "Pass test_class too.")

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def run(self, ctx: Context) -> InstrumentedRun:
        from droidloop.operations.build.engine.device_tests import run_device_tests

        if ctx.runner.devices.may_be_jvm(ctx.serial, ctx.deadline):
            ctx.device.refuse_on_jvm("cannot run instrumented tests")
        test_filter = "#".join(filter(None, (self.test_class, self.test_method)))
        return run_device_tests(ctx, self.module, self.variant, test_filter, self.tail_bytes)
