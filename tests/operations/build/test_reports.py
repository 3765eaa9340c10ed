"""Test reports, Lint reports and pictures: reading them, and telling this run's from older ones."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from droidloop.core.errors import AndroidError
from droidloop.dispatch.render import render
from droidloop.project.gradle.junit import read_junit
from droidloop.project.gradle.lint import read_lint

PASSING = '<testsuite name="{0}"><testcase classname="{0}" name="passes" time="0.5"/></testsuite>'
FAILING = """<testsuite name="a.SumTest"><testcase classname="a.SumTest" name="adds">
<failure message="java.lang.AssertionError: expected:&lt;2&gt;" type="java.lang.AssertionError">java.lang.AssertionError
	at org.junit.Assert.fail(Assert.java:89)
	at a.SumTest.adds(SumTest.kt:3)</failure></testcase></testsuite>"""
FINDING = """<issues><issue id="{0}" severity="Error" message="Wrong"><location file="src/main/A.kt" line="1"/></issue>
</issues>"""


@pytest.mark.parametrize(
    ("name", "total", "failed", "skipped", "first"),
    [
        ("connected-pass-api36", 1, 0, 0, None),
        ("connected-zero-tests", 0, 0, 0, None),
        ("flank-empty", 0, 0, 0, None),
        ("flank-merged", 51, 5, 10, "test1"),
        ("testlab-error", 2, 1, 0, "testFails"),
        ("testlab-fail", 2, 1, 0, "testFails"),
        ("testlab-pass", 1, 0, 0, None),
        ("unit-all-skipped", 11, 0, 11, None),
        ("unit-pass", 17, 0, 0, None),
        ("unit-some-failures", 13, 7, 0, "button clicks trigger correct listener methods"),
        ("unit-two-failures-per-case", 10, 10, 0, "testDisableSecurity"),
    ],
)
def test_captured_junit_reports(name, total, failed, skipped, first, corpus):
    suites = read_junit(corpus / "junit" / f"{name}.xml")
    failing = [test for suite in suites for test in suite.failing_tests]
    assert sum(suite.total for suite in suites) == total
    assert sum(suite.failures + suite.errors for suite in suites) == len(failing) == failed
    assert sum(suite.skipped for suite in suites) == skipped
    assert next((test.test_name for test in failing), None) == first
    assert all(test.type and test.stack_trace for test in failing)


@pytest.mark.parametrize(
    ("name", "problem"), [("connected-failure-licence-header", "not well-formed"), ("flank-invalid", "not a JUnit")]
)
def test_a_malformed_report_is_named_in_the_reply(name, problem, corpus, project, offline):
    report = {"app/build/test-results/test/TEST-a.xml": corpus / "junit" / f"{name}.xml"}
    project.gradle("> Task :app:test\n", writes=report)
    assert f"TEST-a.xml is {problem}" in offline.text("run_gradle_task", task="test")


@pytest.mark.parametrize(
    ("name", "severities", "first"),
    [
        ("baseline-large", {"unknown": 213}, ("NetpGeoswitchingCityChoiceDialogFragment.kt", 92)),
        ("baseline-small", {"unknown": 3}, ("SyncNativeLibTest.kt", 92)),
        ("danger-empty", {}, None),
        ("danger-with-special-chars", {"warning": 1}, ("strings.xml", 105)),
        ("empty-fatal", {}, None),
        ("error-8.7", {"warning": 13, "error": 1}, ("AndroidManifest.xml", 61)),
        ("kmp-8.10", {"warning": 7}, ("gradle-wrapper.properties", 4)),
        ("lint-25", {"warning": 1, "error": 1}, ("fragment_main.xml", 10)),
        ("lint-9.1-ci", {"warning": 26}, ("AndroidManifest.xml", 5)),
        ("windows-7.0", {"warning": 7}, ("build.gradle", 55)),
    ],
)
def test_captured_lint_reports(name, severities, first, corpus, project, offline):
    report = corpus / "lint" / f"{name}.xml"
    assert next(((Path(each.file).name, each.line) for each in read_lint(report)), None) == first
    project.gradle("> Task :app:lintDebug\n", writes={"app/build/reports/lint-results-debug.xml": report})
    assert Counter(each.severity for each in offline.run_gradle_task(task="lint").lint_findings) == severities


@pytest.fixture
def leftovers(project):
    project.module("other")
    for path, content in {
        "app/build/test-results/testDebugUnitTest/TEST-a.xml": PASSING.format("Debug"),
        "app/build/test-results/testReleaseUnitTest/TEST-a.xml": PASSING.format("Release"),
        "other/build/test-results/testDebugUnitTest/TEST-a.xml": PASSING.format("Other"),
        "app/build/outputs/androidTest-results/connected/debug/TEST-old.xml": PASSING.format("OldPhone"),
        "app/build/reports/lint-results-debug.xml": FINDING.format("Debug"),
        "app/build/reports/lint-results-release.xml": FINDING.format("Release"),
        "app/src/screenshotTestDebug/reference/a/Old.png": "",
    }.items():
        os.utime(project.write(path, content), (1e9, 1e9))


@pytest.mark.parametrize(
    ("output", "suites", "findings"),
    [
        ("> Task :app:assembleDebug", [], []),
        ("", [], []),
        ("> Task :app:testDebugUnitTest UP-TO-DATE", ["Debug"], []),
        ("> Task :app:testReleaseUnitTest FROM-CACHE\n> Task :other:testDebugUnitTest", ["Release", "Other"], []),
        ("> Task :app:testDebugUnitTest NO-SOURCE", [], []),
        ("> Task :app:testDebugUnitTest\n> Task :app:testDebugUnitTest FAILED", [], []),
        ("> Task :app:lintReportDebug UP-TO-DATE\n> Task :app:lintDebug FAILED", [], ["Debug"]),
        ("> Task :app:lintVitalRelease", [], []),
    ],
)
def test_only_the_reports_of_the_tasks_that_ran_count(output, suites, findings, leftovers, project, offline):
    project.gradle(output)
    result = offline.run_gradle_task(task="check")
    assert [suite.suite for suite in result.test_results] == suites
    assert [finding.id for finding in result.lint_findings] == findings


@pytest.mark.parametrize("output", ["> Task :app:connectedDebugAndroidTest", ""])
def test_new_device_reports_count_even_when_gradle_is_quiet(output, leftovers, project, offline):
    report = "app/build/outputs/androidTest-results/connected/debug/TEST-new.xml"
    project.gradle(output, writes={report: PASSING.format("Phone")})
    assert [(suite.suite, suite.module) for suite in offline.run_gradle_task(task="ci").test_results] == [
        ("Phone", ":app")
    ]


def test_a_failing_test_points_at_its_line_in_a_module_that_has_moved(project, offline):
    project.write("settings.gradle", "include ':sum'\nproject(':sum').projectDir = file('libs/math')\n")
    project.module("libs/math", plugin="com.android.library")
    project.write("libs/math/src/test/java/a/SumTest.kt", "package a\nclass SumTest {\n  fun adds() = check(2)\n}\n")
    report = {"libs/math/build/test-results/test/TEST-a.SumTest.xml": FAILING}
    project.gradle("> Task :sum:test FAILED\n", status=1, writes=report)
    text = render(offline.fails("TESTS_FAILED", "run_gradle_task", task="test")).text
    assert "a.SumTest#adds: AssertionError: expected:<2>\n" in text
    assert "at libs/math/src/test/java/a/SumTest.kt:3  fun adds() = check(2)" in text


def test_a_finding_that_lint_both_prints_and_reports_appears_once(project, offline):
    source = project.write("app/src/main/A.kt", "val a = 1\n")
    output = f"> Task :app:lintDebug FAILED\n{source}:1: Error: Wrong [Rule]\n"
    project.gradle(output, status=1, writes={"app/build/reports/lint-results-debug.xml": FINDING.format("Rule")})
    error = offline.fails("BUILD_FAILED", "run_gradle_task", task="lintDebug")
    assert render(error).text.count("app/src/main/A.kt:1: error Rule: Wrong\n  | val a = 1") == 1
    assert len(error.result.lint_findings) == 1


def test_only_new_previews_are_listed(leftovers, project, offline):
    picture = "app/src/screenshotTestDebug/reference/a/New.png"
    project.gradle("> Task :app:updateDebugScreenshotTest\n", writes={picture: "png"})
    assert offline.run_gradle_task(task="updateDebugScreenshotTest").images == [str(project.root / picture)]


def test_a_report_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE testsuite [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    (tmp_path / "r.xml").write_text(f"{doctype}<testsuite><testcase><failure>&x;</failure></testcase></testsuite>")
    assert read_junit(tmp_path / "r.xml")[0].failing_tests[0].stack_trace == ""


TAGS = ["testsuite", "testsuites", "testcase", "failure", "skipped", "issues", "issue", "location"]
ATTRIBUTES = st.sampled_from(["", ' time="nan"', ' time="1,5"', ' line="²"', ' message="a.B: c"', " &"])
ELEMENTS = st.recursive(
    st.text(max_size=5),
    lambda inner: st.builds("<{0}{1}>{2}</{0}>".format, st.sampled_from(TAGS), ATTRIBUTES, inner),
)


@given(ELEMENTS)
def test_any_report_is_read_or_refused(tmp_path, xml):
    report = tmp_path / "report.xml"
    report.write_text(xml, encoding="utf-8")
    with suppress(AndroidError):
        assert all(suite.total >= len(suite.failing_tests) for suite in read_junit(report))
    with suppress(AndroidError):
        assert len(list(read_lint(report))) <= xml.count("<issue")


def test_a_token_in_a_failed_test_or_in_the_output_is_redacted(project, offline):
    failure = '<failure message="GET /a?token=tok3nA">a.B: GET /a?token=tok3nA\n\tat a.C.d(C.kt:1)</failure>'
    report = f'<testsuite><testcase classname="a.C" name="d">{failure}</testcase></testsuite>'
    output = "> Task :app:test FAILED\nAuthorization: Bearer tok3nB\n"
    project.gradle(output, status=1, writes={"app/build/test-results/test/TEST-a.C.xml": report})
    details = str(offline.fails("TESTS_FAILED", "run_gradle_task", task="test").details)
    assert "tok3n" not in details and details.count("[REDACTED]") == 4
