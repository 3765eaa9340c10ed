"""Resuming, and saved flows, on a real Compose app."""

import pytest
from example import GROCERIES
from jvm_device import sign_in_to_groceries
from rig import resume_app


@pytest.fixture
def droid(on_jvm, example, tmp_path):
    droid = on_jvm(example, FLOWS_ROOT=tmp_path)
    sign_in_to_groceries(droid)
    return droid


def in_row(droid, name, offset):
    """The ref of a control after a row's own line."""
    lines = droid.inspect_screen().screen
    return lines[next(index for index, line in enumerate(lines) if f'"{name}"' in line) + offset].split()[0]


def test_a_deleted_rows_neighbours_are_left_alone(droid):
    droid.click_element(target=in_row(droid, "Cheese", 1))
    droid.click_element(target=in_row(droid, "Bread", 2))
    for _ in range(2):
        assert resume_app(droid, GROCERIES).stopped_before == '5. click_element "Delete" of "Bread"'
    assert droid.save_flow(name="rows").warnings == []
    # Cheese's box was tapped three times.
    assert '"1 of 19 bought"' in droid.inspect_screen().screen


@pytest.mark.conformance
def test_coming_back_to_the_app_is_not_a_fresh_start(droid):
    droid.click_element(target="Butter")
    droid.press_key(key="home")
    droid.launch_app()
    droid.stop_app(mode="kill")
    droid.launch_app()
    droid.click_element(target="Choose aisle")
    resumed = resume_app(droid, GROCERIES)
    assert (len(resumed.skipped), len(resumed.replayed), resumed.changes) == (3, 6, [])
