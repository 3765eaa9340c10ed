"""Finding a recorded element, and its screen, again."""

from pathlib import Path

import pytest
from rig import dump, node

from droidloop.core.textfile import read_text
from droidloop.formats.maestro.matching import select
from droidloop.formats.maestro.parse import Findings, parse_flow
from droidloop.formats.maestro.writer import flow_text
from droidloop.formats.screen.landmarks import landmarks_of, screen_difference
from droidloop.formats.screen.locator import locate, locator_of, visible_nodes
from droidloop.formats.screen.parse import MAX_DUMP_BYTES, parse_dump
from droidloop.formats.screen.view import View
from droidloop.operations.flow.export.selectors import exact


def box(left, top, right, bottom):
    return f"[{left},{top}][{right},{bottom}]"


def text(label, top, height=60, **attributes):
    return node(text=label, kind="android.widget.TextView", bounds=box(40, top, 700, top + height), **attributes)


def delete(top, desc="Delete"):
    icon = node(desc=desc, bounds=box(930, top + 30, 990, top + 90))
    return node(icon, clickable=True, bounds=box(900, top, 1020, top + 120))


def group(top, *children):
    return node(*children, bounds=box(0, top, 1080, top + 300))


LAYOUTS = {
    "a node for each row": lambda name, top: group(top, text(name, top + 20), delete(top)),
    "labels in a column": lambda name, top: group(
        top, group(top, text(name[0], top), text(name, top + 60), text("Work", top + 120)), delete(top)
    ),
    "flat, the label higher": lambda name, top: text(name, top + 20) + delete(top),
    "flat, the label lower": lambda name, top: text(name, top + 40) + delete(top),
    "flat and level": lambda name, top: text(name, top + 30) + delete(top),
    "flat cards": lambda name, top: text(name, top) + delete(top + 100),
    "no name on the icon": lambda name, top: group(top, text(name, top + 20), delete(top, desc="")),
}


def contacts(layout, names, *, scrollable=True):
    rows = [LAYOUTS[layout](name, 200 + 300 * index) for index, name in enumerate(names.split())]
    return parse_dump(
        dump(node(text("Contacts", 100), node(*rows, scrollable=scrollable, bounds=box(0, 200, 1080, 2400))))
    )


def recorded(screen, index):
    return locator_of([each for each in screen.nodes if each.clickable][index], screen)


def rows_of(nodes):
    return [(each.bounds.top - 200) // 300 for each in nodes]


def by_flow(locator, screen):
    flow = parse_flow(flow_text("a.b", [{"tapOn": exact(locator)}]), Path(), "a.yaml", Findings())
    return select(flow.commands[0].options, visible_nodes(screen))[:1]


@pytest.mark.parametrize("scrollable", [True, False], ids=["long list", "short list"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_rows_control_is_found_by_its_row_or_not_at_all(layout, scrollable):
    locator = recorded(contacts(layout, "Alice Bob Carol Dave", scrollable=scrollable), 1)
    for find in (locate, by_flow):
        assert rows_of(find(locator, contacts(layout, "Dave Erin Alice Bob Carol", scrollable=scrollable))) == [3]
        for without_bob in ("Alice Carol Dave", "Alice Ben Carol Dave", "Carol"):
            assert find(locator, contacts(layout, without_bob, scrollable=scrollable)) == []


@pytest.mark.parametrize("layout", ["a node for each row", "flat and level"])
def test_the_only_row_is_not_mistaken_for_the_next_only_row(layout):
    locator = recorded(contacts(layout, "Bob"), 0)
    assert locate(locator, contacts(layout, "Bob")) and not locate(locator, contacts(layout, "Carol"))


def test_identical_rows_are_found_by_position_only_while_they_stay_as_they_were():
    layout = "a node for each row"
    locator = recorded(contacts(layout, "Bob Bob Bob"), 1)
    assert rows_of(locate(locator, contacts(layout, "Bob Bob Bob"))) == [1]
    assert locate(locator, contacts(layout, "Bob Bob")) == []


def page(*labels):
    """Labels in capitals are buttons."""
    views = [text(label, 100 + 100 * index, clickable=label.isupper()) for index, label in enumerate(labels)]
    return View(parse_dump(dump(node(*views))))


ORDER = ("Order", "Number 1041", "Updated at 12:03", "3 items", "SHARE", "PRINT", "DELETE")


@pytest.mark.parametrize(
    ("labels", "is_the_same"),
    [
        (("Order", "Number 1041", "Updated at 12:41", "4 items", "SHARE", "PRINT", "DELETE"), True),
        (("New in this build", *ORDER, "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K"), True),
        (("Order", "Number 1041", "Updated at 12:03", "3 items", "SEND", "PRINT", "DELETE"), True),
        (("Order", "Number 1042", *ORDER[2:]), False),
        (("Invoice", *ORDER[1:]), False),
        (("Order", "Number 1041", "Really?", "DELETE"), False),
    ],
)
def test_a_screen_is_known_through_small_edits_and_not_for_another_record(labels, is_the_same):
    assert (screen_difference(landmarks_of(page(*ORDER)), page(*labels), ["DELETE"]) is None) == is_the_same


def test_a_rank_does_not_name_a_row():
    layout = "a node for each row"
    locator = recorded(contacts(layout, "1. 2. 3."), 1)
    assert locate(locator, contacts(layout, "1. 2. 3.")) and not locate(locator, contacts(layout, "1. 2."))


def test_every_control_of_the_real_screens_is_found_again(corpus):
    for path in sorted(corpus.glob("screens/*.xml")):
        view = View(screen := parse_dump(read_text(path, MAX_DUMP_BYTES)))
        assert screen_difference(landmarks_of(view), view) is None
        visible = set(visible_nodes(screen))
        for control in (each.node for each in view.elements if each.actionable and each.node in visible):
            if control.bounds.area and not control.scrollable:
                (found,) = locate(locator_of(control, screen), screen)
                assert control.holds(found) or found.bounds == control.bounds, (path.name, control)
