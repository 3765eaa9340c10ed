"""JUnit XML, as Gradle, the Android plugin, Maestro and device farms write it."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING

from droidloop.core.credentials import redact
from droidloop.core.result import Record
from droidloop.formats.logs.stack import is_class_name
from droidloop.project.gradle.xml_report import closed_elements

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_MESSAGE_CHARACTERS = 2000
MAX_TRACE_CHARACTERS = 16_000


class FailingTest(Record, kw_only=True):
    test_name: str
    classname: str
    type: str
    message: str
    stack_trace: str
    file: str | None = None
    """The project's file in which it failed, where the trace names one."""
    line: int | None = None
    source_line: str | None = None


class Suite(Record, kw_only=True):
    suite: str
    module: str | None = None
    total: int
    failures: int
    errors: int
    skipped: int
    duration_seconds: float
    failing_tests: list[FailingTest]


def empty_suite(name: str) -> Suite:
    return Suite(suite=name, total=0, failures=0, errors=0, skipped=0, duration_seconds=0, failing_tests=[])


def failing_test(classname: str, name: str, trace: str, message: str | None = None) -> FailingTest:
    """A trace starts with the exception's class and message. Only some reports repeat those as attributes."""
    trace = redact(trace.strip()[:MAX_TRACE_CHARACTERS])
    heading: list[str] = []
    for line in trace.splitlines():
        if line.lstrip().startswith("at ") and line.endswith(")"):
            break
        heading.append(line)
    message = redact(message[:MAX_TRACE_CHARACTERS]) if message else "\n".join(heading)
    kind, _, rest = message.partition(":")
    if "." in kind and is_class_name(kind):
        message = rest
    else:
        kind = ""
    message = message.strip()[:MAX_MESSAGE_CHARACTERS]
    return FailingTest(test_name=name, classname=classname, type=kind, message=message, stack_trace=trace)


def read_junit(path: Path) -> list[Suite]:
    """The suites that hold tests. The cases are counted, since a suite's own totals count a retried test twice."""
    suites: list[Suite] = []
    suite = empty_suite("")
    for element in closed_elements(path, "JUnit", ("testsuite", "testsuites"), ("testcase", "testsuite", "system-out")):
        if element.tag == "testcase":
            _count(element, suite)
        elif element.tag == "testsuite" and suite.total:
            suite.suite = element.get("name") or suite.suite
            suite.duration_seconds = round(_seconds(element) or suite.duration_seconds, 3)
            suites.append(suite)
            suite = empty_suite("")
    return suites


def _count(case: Element, suite: Suite) -> None:
    classname = case.get("classname", "")
    suite.suite = suite.suite or classname
    suite.total += 1
    suite.duration_seconds += _seconds(case)
    problem = next(case.iterchildren("failure", "error"), None)
    if problem is None:
        suite.skipped += case.find("skipped") is not None
        return
    suite.failures += problem.tag == "failure"
    suite.errors += problem.tag == "error"
    test = failing_test(classname, case.get("name", ""), problem.text or "", problem.get("message"))
    test.type = problem.get("type") or test.type
    suite.failing_tests.append(test)


def _seconds(element: Element) -> float:
    try:
        seconds = float(element.get("time", "0").replace(",", ""))
    except ValueError:
        return 0
    return seconds if math.isfinite(seconds) else 0
