"""`am instrument`, which reports the tests that the phone was scripted with."""

import asyncio

from droidloop.virtual.controls import InstrumentedTest
from droidloop.virtual.helper import ALREADY_REGISTERED
from droidloop.virtual.shell.call import Call, forever
from droidloop.virtual.system.crashes import HANDLER_FRAMES, Throwable
from droidloop.virtual.system.packages import Package

RUNNER_FRAMES = (
    "java.lang.reflect.Method.invoke(Native Method)",
    "org.junit.runners.model.FrameworkMethod$1.runReflectiveCall(FrameworkMethod.java:59)",
    "androidx.test.runner.AndroidJUnitRunner.onStart(AndroidJUnitRunner.java:446)",
)
CODES = {"pass": 0, "fail": -2, "skip": -3}


async def instrument(call: Call) -> int:
    android = call.android
    component, selection = _arguments(call)
    test_package, _, runner = component.partition("/")
    package = android.packages.get(test_package)
    runners = {package.class_name(name): target for name, target in package.instrumentation.items()} if package else {}
    target_name = runners.get(package.class_name(runner)) if package else None
    if (target := android.packages.get(target_name or "")) is None:
        missing = "target package" if target_name else "info for"
        error = f"Unable to find instrumentation {missing}: {target_name or f'ComponentInfo{{{component}}}'}"
        _status(call, -1, id="ActivityManagerService", Error=error)
        call.warn(f"android.util.AndroidException: INSTRUMENTATION_FAILED: {component}")
        return 1
    android.activities.force_stop(target, "start instr")
    android.activities.process_of(target)
    tests = [
        test
        for test in android.instrumented_tests
        if not selection or {test.class_name, f"{test.class_name}#{test.method}"} & set(selection.split(","))
    ]
    await _run(call, target, tests)
    return 0


def _arguments(call: Call) -> tuple[str, str]:
    words, extras = call.argv[2:], {}
    if not {"-r", "-w"} <= set(words):
        raise call.unsupported()
    while len(words) > 1:
        if words[0] == "-e" and len(words) > 3:
            extras[words[1]], words = words[2], words[3:]
        elif words[0] in ("-r", "-w", "--no-window-animation", "--user", "0", "current"):
            words = words[1:]
        else:
            raise call.unsupported()
    return words[0], extras.get("class", "")


async def _run(call: Call, target: Package, tests: list[InstrumentedTest]) -> None:
    android, failures = call.android, 0
    has_automation = android.take_automation(call.process)
    for number, test in enumerate(tests, 1):
        fields = {"class": test.class_name, "current": number, "id": "AndroidJUnitRunner", "numtests": len(tests)}
        _status(call, 1, **fields, stream=f"\n{test.class_name}:", test=test.method)
        await (forever() if test.outcome == "hang" else asyncio.sleep(test.seconds))
        frame = f"{test.class_name}.{test.method}({test.class_name.rpartition('.')[2]}.kt:27)"
        if test.outcome == "truncated":
            return
        if test.outcome == "crash":
            error = Throwable("java.lang.IllegalStateException", "Crashed during a test", (frame, *HANDLER_FRAMES))
            android.crashes.java(android.activities.process_of(target), error)
            call.print("INSTRUMENTATION_RESULT: shortMsg=Process crashed.", "INSTRUMENTATION_CODE: 0")
            return
        code = CODES[test.outcome] if has_automation else CODES["fail"]
        if code == CODES["fail"]:
            failures += 1
            problem = "java.lang.AssertionError: expected:<2> but was:<1>" if has_automation else ALREADY_REGISTERED
            fields["stack"] = "\n\tat ".join((problem, "org.junit.Assert.fail(Assert.java:89)", frame, *RUNNER_FRAMES))
        _status(call, code, **fields, stream=".", test=test.method)
    summary = f"FAILURES!!!\nTests run: {len(tests)},  Failures: {failures}" if failures else f"OK ({len(tests)} tests)"
    call.print(f"INSTRUMENTATION_RESULT: stream=\n\nTime: 0.412\n\n{summary}\n\n", "INSTRUMENTATION_CODE: -1")
    android.activities.force_stop(target, "finished inst")


def _status(call: Call, code: int, /, **fields: object) -> None:
    call.print(*(f"INSTRUMENTATION_STATUS: {key}={value}" for key, value in fields.items()))
    call.print(f"INSTRUMENTATION_STATUS_CODE: {code}")
