"""explore_app's rules, on the virtual device's notes app."""

import threading
from pathlib import Path

import pytest
from rig import NOTES, sign_in

from droidloop.core.errors import AndroidError

FAILING = ["Export", "Native crash", "Freeze", "Crash later"]


@pytest.fixture
def app(owner):
    sign_in(owner)
    return owner


def names(result):
    return [screen.name for screen in result.screens]


def test_it_goes_everywhere_stays_in_the_app_and_leaves_risky_controls_alone(app, phone):
    result = app.explore_app(package=NOTES, max_steps=45, avoid=[*FAILING, "Animation", "#slow_screen"])
    assert {"Notes", "Edit note", "New note", "More", "Delete note?"} <= set(names(result))
    assert names(result).count("Edit note") == 1 and result.steps == 45
    assert {'"Delete"', '"Export"', '"Slow screen"'} <= set(result.avoided)
    assert not [argv for argv in phone.commands if {"clear", "grant"} & set(argv)]
    assert "Note deleted" not in [toast.text for toast in phone.run(lambda android: android.screen.toasts)]
    assert not phone.package(NOTES).granted & {"android.permission.CAMERA"}
    findings = [(finding.rule, finding.element) for screen in result.screens for finding in screen.findings]
    assert [rule for rule, element in findings if "#sort" in element] == ["unlabelled", "small_target"]


def test_a_seed_repeats_its_steps_and_another_takes_others(app, phone):
    def steps(seed):
        before = len(phone.inputs)
        app.explore_app(package=NOTES, max_steps=4, seed=seed, avoid=[*FAILING, "#sort"])
        return [(each.kind, each.values) for each in phone.inputs[before:]]

    assert steps(1) == steps(1) != steps(2)


def test_each_crash_is_told_once_with_a_short_flow_that_repeats_it(app):
    avoid = ["Note", "Sync", "Freeze", "Animation", "Slow", "Camera", "browser", "Native", "#sort", "#notes"]
    error = app.fails("APP_CRASHED", "explore_app", package=NOTES, max_steps=12, avoid=avoid)
    crashes = {tuple(crash.steps): crash for crash in error.result.crashes}
    assert set(crashes) == {('tap "Export"',), ('tap "More"', 'tap "Crash later"')}
    assert all(crash.repeats and Path(crash.path).is_file() for crash in crashes.values())
    assert "Export.kt:42" in app.text("run_maestro_flow", name=crashes['tap "Export"',].flow_name)


def test_a_freeze_is_a_failure_too(app, phone):
    phone.faults.anr_after_seconds = 0.1
    avoid = ["Note", "Sync", "Export", "crash", "Animation", "Slow", "Camera", "browser", "Log", "#sort", "#notes"]
    error = app.fails("APP_NOT_RESPONDING", "explore_app", package=NOTES, max_steps=2, avoid=avoid)
    assert [(crash.steps, crash.repeats) for crash in error.result.crashes] == [(['tap "More"', 'tap "Freeze"'], True)]


def test_a_crash_at_the_start_ends_it(owner, phone):
    phone.faults.crash_at_launch = True
    result = owner.fails("APP_CRASHED", "explore_app", package=NOTES).result
    assert result.ended_by == "no_start" and [(crash.steps, crash.repeats) for crash in result.crashes] == [([], True)]


def test_data_is_wiped_only_when_asked_and_fields_are_filled_in(app, phone):
    result = app.explore_app(package=NOTES, max_steps=5, clean=True)
    assert names(result) == ["Welcome to Notes"]
    assert "tester@example.com" in str(phone.inputs)


def test_it_tells_its_progress_and_stops_when_cancelled(app):
    cancelled, messages = threading.Event(), []

    def progress(message):
        messages.append(message)
        if message.startswith("step 2 "):
            cancelled.set()

    with pytest.raises(AndroidError) as caught:
        app.dispatcher.call("explore_app", {"package": NOTES, "avoid": FAILING}, progress=progress, cancelled=cancelled)
    assert caught.value.code == "CANCELLED" and caught.value.result.steps == 2
    assert messages[0].startswith("step 1 of 100")
