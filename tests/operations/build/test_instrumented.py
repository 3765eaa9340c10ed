"""run_instrumented_tests, and the output of `am instrument`."""

import threading
from collections import Counter

import pytest
from apks import build_apk
from hypothesis import example, given
from hypothesis import strategies as st
from rig import NOTES

from droidloop.core.errors import AndroidError
from droidloop.device.apps.instrumentation import Instrumentation
from droidloop.dispatch.render import render
from droidloop.virtual.controls import InstrumentedTest as Scripted

LOGIN = f"{NOTES}.LoginTest"
RUNNER = '<instrumentation android:name="androidx.test.runner.AndroidJUnitRunner" android:targetPackage="{}"/>'


def parse(text):
    run = Instrumentation()
    for line in text.splitlines():
        run.feed(line)
    run.finish()
    return run


@pytest.mark.parametrize(
    ("name", "outcomes", "problem"),
    [
        ("app_crash", {"died": 1}, "NullPointerException"),
        ("assumption", {"skipped": 1}, None),
        ("crash_before_tests", {}, "Could not find extra class"),
        ("crash_in_last_test", {"passed": 8, "failed": 1}, "Process crashed"),
        ("espresso_failure", {"passed": 1, "failed": 1}, None),
        ("ignored", {"passed": 1, "skipped": 1}, None),
        ("mixed_36_no_footer", {"passed": 25, "failed": 8, "skipped": 3}, "did not report the end"),
        ("one_failure", {"passed": 3, "failed": 1}, None),
        ("pass_10", {"passed": 10}, None),
        ("runner_not_found", {}, "Unable to find instrumentation info"),
        ("status_code_2", {"passed": 10}, None),
        ("truncated_mid_test", {"passed": 5, "failed": 3, "died": 1}, "8 of 9 tests finished"),
        ("unordered_keys", {"passed": 3}, None),
        ("zero_tests", {}, None),
    ],
)
def test_captured_runs(name, outcomes, problem, corpus):
    run = parse((corpus / "instrument" / f"{name}.txt").read_text(encoding="utf-8"))
    assert Counter(outcome.status for outcome in run.outcomes) == outcomes
    assert all(outcome.class_name and outcome.name for outcome in run.outcomes)
    assert problem in run.problem if problem else run.problem is None


LINES = st.sampled_from(
    [
        *(f"INSTRUMENTATION_STATUS: {pair}" for pair in ("class=a.B", "test=c", "numtests=2", "numtests=²", "stack")),
        *(f"INSTRUMENTATION_STATUS_CODE: {code}" for code in (1, 0, -1, -2, -3, 2, "x")),
        *("INSTRUMENTATION_RESULT: shortMsg=", "INSTRUMENTATION_ABORTED: ", "INSTRUMENTATION_CODE: 0", "more"),
    ]
)


@example(["INSTRUMENTATION_ABORTED: "])
@given(st.lists(LINES | st.text(max_size=5), max_size=30))
def test_no_output_without_the_closing_code_is_complete(lines):
    assert parse("\n".join(lines)).problem


@pytest.fixture
def tested(project, tmp_path):
    test_apk = build_apk(tmp_path / "test.apk", f"{NOTES}.test", extra=RUNNER.format(NOTES))
    outputs = "app/build/outputs/apk"
    project.gradle(
        writes=project.apk_files(f"{outputs}/debug", "debug", NOTES, build_apk(tmp_path / "app.apk"))
        | project.apk_files(f"{outputs}/androidTest/debug", "debugAndroidTest", f"{NOTES}.test", test_apk)
    )
    source = f"package {NOTES}\nclass LoginTest {{" + "\n" * 25 + "    assertEquals(2, notes)\n}\n"
    project.write("app/src/androidTest/java/LoginTest.kt", source)
    return project


def test_tests_run_with_progress_and_without_the_helper(tested, droid, phone):
    phone.script_tests([Scripted(LOGIN, "signsIn"), Scripted(LOGIN, "later", "skip")])
    droid.inspect_screen()
    progress = []
    result = droid.dispatcher.call("run_instrumented_tests", progress=progress.append)
    assert "tests: 1 passed, 1 skipped" in render(result).text
    assert progress[-2:] == [f"test 1/2 {LOGIN}#signsIn", f"test 2/2 {LOGIN}#later"]
    assert tested.requested(0) == [":app:assembleDebugAndroidTest", ":app:assembleDebug"]
    assert phone.package(NOTES) and phone.package(f"{NOTES}.test")


def test_a_failure_points_at_its_line(tested, droid, phone):
    phone.script_tests([Scripted(LOGIN, "signsIn"), Scripted(LOGIN, "counts", "fail")])
    error = droid.fails("TESTS_FAILED", "run_instrumented_tests")
    assert error.result.complete
    assert render(error).text.split("\n")[-2:] == [
        f"{LOGIN}#counts: AssertionError: expected:<2> but was:<1>",
        "  at app/src/androidTest/java/LoginTest.kt:27  assertEquals(2, notes)",
    ]
    assert droid.run_instrumented_tests(test_class=LOGIN, test_method="signsIn").test_results[0].total == 1


def test_a_test_that_died_has_the_crash(tested, droid, phone):
    phone.script_tests([Scripted(LOGIN, "dies", "crash"), Scripted(LOGIN, "neverRuns")])
    result = droid.fails("TESTS_FAILED", "run_instrumented_tests").result
    [test] = result.failing_tests
    assert (test.test_name, test.message, test.line) == ("dies", "Crashed during a test", 27)
    assert (result.complete, result.events[0].crash.exception) == (False, "java.lang.IllegalStateException")


def test_a_run_that_stops_early_is_no_pass(tested, droid, phone):
    phone.script_tests([Scripted(LOGIN, "signsIn"), Scripted(LOGIN, "stops", "truncated")])
    assert "1 of 2 tests finished" in droid.fails("TESTS_FAILED", "run_instrumented_tests").message


def test_a_filter_that_matches_nothing_is_no_pass(tested, droid):
    assert droid.fails("TESTS_FAILED", "run_instrumented_tests", test_class="Misspelt").message == "No test ran."


def test_cancelling_stops_the_tests_on_the_device_and_keeps_the_results(tested, droid, phone):
    phone.script_tests([Scripted(LOGIN, "signsIn"), Scripted(LOGIN, "hangs", "hang")])
    cancelled = threading.Event()
    with pytest.raises(AndroidError) as caught:
        droid.dispatcher.call(
            "run_instrumented_tests", progress=lambda text: "#hangs" in text and cancelled.set(), cancelled=cancelled
        )
    assert caught.value.code == "CANCELLED"
    assert "tests: 1 passed, 1 failed" in render(caught.value).text
    assert phone.pid(NOTES) is None


def test_a_flavour_of_a_library_is_tested_in_its_own_apk(project, droid, attach, tmp_path):
    project.write("settings.gradle", "include ':app', ':ui'\n")
    project.module("ui", "flavorDimensions 'a'\nproductFlavors { demo { dimension 'a' } }", "com.android.library")
    apk = build_apk(tmp_path / "test.apk", "com.example.ui.test", extra=RUNNER.format("com.example.ui.test"))
    folder = "ui/build/outputs/apk/androidTest/demo/debug"
    project.gradle(writes=project.apk_files(folder, "demoDebugAndroidTest", "com.example.ui.test", apk))
    project.answer(["demoDebugAndroidTest"], module="ui", is_app=False)
    other = attach()
    result = droid.run_instrumented_tests(module="ui", serial=other.serial)
    assert (result.variant, project.requested(1)) == ("demoDebug", [":ui:assembleDemoDebugAndroidTest"])
    assert other.package("com.example.ui.test")


def test_a_method_needs_its_class(project, offline):
    offline.fails("INVALID_INPUT", "run_instrumented_tests", test_method="signsIn")
