"""The steps of run_instrumented_tests."""

from __future__ import annotations

import time
from contextlib import suppress

from msgspec import structs

from droidloop.adb.client import Adb
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.apps.instrumentation import Instrumentation, Outcome, find_runner, instrument
from droidloop.device.apps.users import user_option
from droidloop.device.logcat import events as log_events
from droidloop.device.ui.selection import release_helper
from droidloop.formats.logs.crash import Crash
from droidloop.formats.logs.events import Event
from droidloop.operations.app.install import InstallApk
from droidloop.operations.build.engine.choice import Choice, build_variant, built_apk, choose, remember
from droidloop.operations.build.engine.results import InstrumentedRun, tally
from droidloop.operations.build.engine.runner import TAIL_BYTES
from droidloop.project.gradle.junit import Suite, empty_suite, failing_test
from droidloop.project.gradle.places import locate_tests
from droidloop.project.gradle.runner_options import REPORT_RUNNER_OPTIONS, take_runner_options
from droidloop.runtime.crash_sources import with_sources
from droidloop.runtime.operation import Context

_TESTS = "AndroidTest"
_STOP_SECONDS = 2
# A native crash reaches the log a moment after the process has died.
_CRASH_SECONDS = 1


def run_device_tests(
    ctx: Context, module: str | None, variant: str | None, test_filter: str, tail_bytes: int | None
) -> InstrumentedRun:
    started = time.monotonic()
    choice = choose(ctx, module, variant, libraries=True)
    build = build_variant(ctx, choice, REPORT_RUNNER_OPTIONS, tests=True, tail_bytes=tail_bytes or TAIL_BYTES)
    options = take_runner_options(ctx.workspace.project)
    if test_filter:
        # The runner refuses a class together with a package.
        options.arguments.pop("package", None)
        options.arguments["class"] = test_filter
    if options.orchestrated:
        build.notes.append("the tests shared one process and its data; run a connected… task to use the orchestrator")
    # The tests run in the app's process, and a library's tests in their own.
    packages = [_install(ctx, choice, suffix) for suffix in (["", _TESTS] if choice.is_app else [_TESTS])]
    remember(ctx, choice)

    run = Instrumentation(ctx.progress)
    stop = _instrument(ctx, packages, options.arguments, run)
    events = _crashes(ctx, packages) if run.crashed and not stop else []

    result = InstrumentedRun(
        **structs.asdict(build),
        serial=ctx.device.serial,
        module=choice.module,
        variant=choice.variant,
        complete=not stop and not run.problem,
        events=events,
    )
    result.test_results = _suites(run.outcomes, choice.module, events)
    locate_tests(ctx.workspace.project, result.failing_tests)
    result.duration_ms = round((time.monotonic() - started) * 1000)
    result.success = result.complete and bool(run.outcomes) and not result.failing_tests
    if stop:
        raise AndroidError(stop.code, f"{stop.message} The tests did not finish.", stop.next_step, result=result)
    if not result.success:
        raise _failed(result, run)
    return result


def _install(ctx: Context, choice: Choice, suffix: str) -> str:
    apk = built_apk(ctx, choice, suffix)
    return ctx.call(InstallApk(module=apk.module, variant=apk.variant, skip_unchanged=True)).package


def _instrument(
    ctx: Context, packages: list[str], arguments: dict[str, str], run: Instrumentation
) -> AndroidError | None:
    """Returns what cut the run short, if anything did."""
    device = ctx.device
    runner = find_runner(device, packages[-1])
    if runner is None:
        message = f"{packages[-1]} declares no test runner."
        raise AndroidError(Code.NOT_FOUND, message, "Set testInstrumentationRunner in the module's defaultConfig.")
    # UiAutomation takes one client, so no other call may start the helper again meanwhile.
    with device.lock("helper"):
        release_helper(device)
        # An earlier crash must not pass for that of a test.
        log_events.peek(device, packages, earlier_run=True)
        stop = ["am", "force-stop", *user_option(device), packages[0]]
        try:
            instrument(device, runner, arguments, run)
        except BaseException as error:
            # Tests keep running after `am` is closed, so stop them. The call's deadline may have passed.
            with suppress(AndroidError):
                Adb(device.adb.server, device.serial, Deadline(_STOP_SECONDS)).shell(*stop)
            if isinstance(error, AndroidError):
                return error
            raise
        finally:
            run.finish()
    return None


def _crashes(ctx: Context, packages: list[str]) -> list[Event]:
    def logged() -> list[Event]:
        return log_events.collect_new_crashes(ctx.device, packages)

    # The results matter more than the crash, should the device or the time give out now.
    with suppress(AndroidError):
        return with_sources(ctx, ctx.deadline.poll(logged, _CRASH_SECONDS)[-1:])
    return []


def _suites(outcomes: list[Outcome], module: str, events: list[Event]) -> list[Suite]:
    suites: dict[str, Suite] = {}
    for outcome in outcomes:
        suite = suites.setdefault(outcome.class_name, empty_suite(outcome.class_name))
        suite.module = module
        suite.total += 1
        suite.duration_seconds = round(suite.duration_seconds + outcome.seconds, 3)
        suite.skipped += outcome.status == "skipped"
        suite.failures += outcome.status == "failed"
        suite.errors += outcome.status in ("error", "died")
        if outcome.status not in ("passed", "skipped"):
            crash = events[0].crash if events and outcome.status == "died" and outcome is outcomes[-1] else None
            trace = _trace(crash) if crash else outcome.trace
            suite.failing_tests.append(failing_test(outcome.class_name, outcome.name, trace))
    return list(suites.values())


def _trace(crash: Crash) -> str:
    cause = crash.root_cause
    return "\n\tat ".join([f"{cause.exception}: {cause.message}", *map(str, cause.frames)])


def _failed(result: InstrumentedRun, run: Instrumentation) -> AndroidError:
    if run.problem:
        return AndroidError(Code.TESTS_FAILED, f"The run is incomplete: {quoted(run.problem)}", result=result)
    if not run.outcomes:
        next_step = "Check test_class (with its package) and test_method, and that src/androidTest has tests."
        return AndroidError(Code.TESTS_FAILED, "No test ran.", next_step, result=result)
    return AndroidError(Code.TESTS_FAILED, f"{tally(result.test_results)}.", result=result)
