"""Resuming, and saved flows, on a real Compose app."""

import pytest
from jvm_device import sign_in_to_groceries


@pytest.fixture
def droid(client, jvm_environ, example_copy, tmp_path):
    droid = client(jvm_environ, cwd=example_copy, FLOWS_ROOT=tmp_path)
    droid.run_app(clean=True)
    sign_in_to_groceries(droid)
    yield droid
    droid.stop_app(observe=False)


def in_row(droid, name, offset):
    """The ref of a control after a row's own line."""
    lines = droid.inspect_screen().screen
    return lines[next(index for index, line in enumerate(lines) if f'"{name}"' in line) + offset].split()[0]


def test_rows_and_coming_back_to_the_app(droid):
    droid.launch_app(stop_before_start=True)
    droid.click_element(target=in_row(droid, "Cheese", 1))
    droid.click_element(target=in_row(droid, "Bread", 2))
    assert droid.save_flow(name="rows").warnings == []
    for _ in range(2):
        resumed = droid.fails("FLOW_FAILED", "run_app", resume=True).result.resumed
        assert resumed.stopped_before == '2. click_element "Delete" of "Bread"'
    droid.fails("FLOW_FAILED", "run_maestro_flow", name="rows", element_timeout=2)
    # The box was ticked four times, and only Bread is gone.
    assert '"0 of 19 bought"' in droid.inspect_screen().screen

    droid.launch_app(stop_before_start=True)
    droid.click_element(target="Butter")
    droid.press_key(key="home")
    droid.launch_app()
    droid.input_text(target="Note", text="Salted")
    droid.stop_app(mode="kill")
    droid.launch_app()
    droid.click_element(target="Choose aisle")
    resumed = droid.run_app(resume=True).resumed
    assert (len(resumed.replayed), resumed.changes) == (7, [])
