"""Dumps with unlabelled controls, unusual XML or nothing to read."""

import pytest
from rig import dump, node, row


@pytest.fixture
def read(offline, workdir):
    def read(content):
        (workdir / "dump.xml").write_text(content, encoding="utf-8")
        return offline.text("inspect_screen", file="dump.xml").splitlines()[1:]

    return read


def test_controls_without_a_label_of_their_own_are_listed_with_their_state(read):
    screen = node(
        node(kind="android.widget.CheckBox", checkable=True, checked=True, bounds=row(0)),
        node(node(text="Pay", bounds=row(1)), kind="android.view.ViewGroup", clickable=True, bounds=row(1)),
        node(desc="Inbox", selected=True, clickable=True, bounds=row(2)),
        node(kind="android.widget.EditText", hint="Name", focused=True, bounds=row(3)),
    )
    assert read(dump(screen)) == [
        "e1 checkbox @540,150 checked",
        'e2 "Pay"',
        'e3 "Inbox" selected',
        'e4 field "Name" focused',
    ]


def test_a_dump_may_use_single_quotes_and_numeric_entities(read):
    assert read(dump(node(node(text="X"))).replace('"X"', "'&#x41;&#66; \"b\" &amp; c'")) == [r'"AB \"b\" & c"']


def test_a_game_or_a_map_that_draws_itself_points_to_the_screenshot(read):
    assert "take_screenshot" in read(dump(node(node())))[-1]
    embedded = node(node(text="Level 1", bounds=row(0)), node(kind="android.view.SurfaceView", desc="Game view"))
    assert read(dump(embedded)) == ['"Level 1"', 'surface "Game view" (content hidden; use take_screenshot)']
