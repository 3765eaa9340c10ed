"""check_screen and explore_app on some of the example's planted faults. The benchmarks try them all."""

from pathlib import Path

import pytest
from example import GROCERIES
from jvm_device import sign_in_to_groceries

from droidloop.dispatch.render import render

pytestmark = pytest.mark.conformance


@pytest.fixture
def droid(client, app_environ, example, tmp_path):
    droid = client(app_environ, cwd=example, FLOWS_ROOT=tmp_path, ENABLE_DANGEROUS="true")
    droid.install_apk(variant="debug", skip_unchanged=True)
    yield droid
    droid.stop_app(package=GROCERIES, observe=False)


def found(droid, *under):
    error = droid.fails("CHECK_FAILED", "check_screen", under=list(under))
    return [(each.condition, each.kind) for each in error.result.findings]


def test_a_loss_under_one_condition_does_not_hide_the_next(droid):
    droid.launch_app(deep_link="pitfalls://compose/Draft", stop_before_start=True)
    droid.input_text(target="Title", text="draft")
    droid.input_text(target="Body", text="kept")
    error = droid.fails("CHECK_FAILED", "check_screen", under=["rotation", "dark", "process_death"])
    assert "dark: loses the same state as above" in render(error).text
    ref = next(line.split()[0] for line in droid.inspect_screen().screen if '"Title" = "draft"' in line)
    lines = [line for line in render(error).text.splitlines() if "lost" in line]
    assert lines == [f'rotation: lost {ref} "Title" = "draft"', f'process_death: lost {ref} "Title" = "draft"']


def test_what_changes_slowly_or_at_each_start_is_no_loss_but_a_count_beside_it_is(droid):
    droid.launch_app(deep_link="pitfalls://compose/Portions", stop_before_start=True)
    droid.click_element(target="One more")
    droid.wait_for_element(target="Buy in season", timeout=60)
    error = droid.fails("CHECK_FAILED", "check_screen", under=["rotation"])
    assert [each.message for each in error.result.findings] == ['lost "Portions: 2", now "Portions: 1"']


def test_a_dialog_is_opened_again(droid):
    droid.launch_app(deep_link="pitfalls://views/Returns")
    droid.click_element(target="How long?")
    assert found(droid, "rotation") == [("rotation", "dialog")]
    assert "dialog" in droid.inspect_screen().screen


def test_broken_layouts_are_found_and_their_corrections_pass(droid):
    for screen, condition, kind in (
        ("compose/Banner", "large_font", "cut_text"),
        ("compose/Notice", "dark", "unreadable"),
        ("compose/Contact", "rtl", "overlap"),
        ("views/Sizes", "small_screen", "off_screen"),
    ):
        droid.launch_app(deep_link=f"pitfalls://{screen}")
        assert found(droid, condition) == [(condition, kind)]
        droid.press_key(key="back")
    droid.launch_app(deep_link="pitfalls://compose/Summary?fixed=true")
    result = droid.check_screen(under=["small_screen"])
    assert [each.status for each in result.conditions] == ["passed"]
    assert len(render(result, pictures=True).pictures) == 1


def test_a_row_that_passes_under_a_floating_button_is_no_fault(droid):
    droid.launch_app(package=GROCERIES, clean=True)
    sign_in_to_groceries(droid)
    assert [each.status for each in droid.check_screen(under=["rtl"]).conditions] == ["passed"]
    droid.clear_app_data(package=GROCERIES)


def test_a_crash_after_process_death_has_its_line_and_the_app_is_started_again(droid):
    droid.launch_app(deep_link="pitfalls://views/Basket", stop_before_start=True)
    error = droid.fails("APP_CRASHED", "check_screen", under=["process_death"])
    assert "ViewPitfallsActivity.kt:" in render(error).text
    assert '"Basket of Guest"' in droid.inspect_screen().screen


def test_exploring_finds_a_crash_and_saves_its_flow(droid):
    avoid = ["Browse", "Plan", "Diet", "About", "Oven", "Eggs"]
    result = droid.fails("APP_CRASHED", "explore_app", deep_link="recipes://home", max_steps=3, avoid=avoid).result
    [crash] = result.crashes
    assert crash.steps == ['tap "Kitchen tools"', 'tap "CONVERTER"', 'tap "CONVERT"'] and crash.repeats
    assert "CONVERTER" in Path(crash.path).read_text(encoding="utf-8")
    assert '"Delete my recipes"' in result.avoided
