"""Steps that assert or wait."""

from __future__ import annotations

from droidloop.formats.maestro import commands, values
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.operations.flow.engine.steps.step import Step
from droidloop.runtime.flow_driver import not_visible


def assert_visible(step: Step, query: commands.Query, seconds: float | None = None) -> None:
    seconds = step.driver.timeout if seconds is None else seconds
    if not step.driver.wait(lambda: step.driver.shows(query), seconds):
        raise not_visible(query, seconds)


def assert_not_visible(step: Step, query: commands.Query, seconds: float | None = None) -> None:
    seconds = step.driver.timeout if seconds is None else seconds
    if not step.driver.wait(lambda: not step.driver.shows(query), seconds):
        raise FlowError(f"The element is still visible after {seconds:g} s.")


def assert_true(step: Step, options: commands.AssertTrue) -> None:
    if not values.is_true(options.condition):
        raise FlowError("The condition is false.")


def wait_until(step: Step, options: commands.ExtendedWaitUntil) -> None:
    seconds = None if options.timeout is None else values.number(options.timeout) / 1000
    if options.visible:
        assert_visible(step, options.visible, seconds)
    if options.not_visible:
        assert_not_visible(step, options.not_visible, seconds)


def wait_for_animation(step: Step, options: commands.WaitForAnimationToEnd) -> None:
    step.driver.wait_for_rest(values.number(options.timeout) / 1000)
