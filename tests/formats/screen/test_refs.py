"""A ref survives redraws, and never comes to mean another element."""

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import dump, node, row

from droidloop.core.store import FileStore
from droidloop.device.ui.refs import assign_refs
from droidloop.formats.screen.parse import parse_dump
from droidloop.formats.screen.refs import RefTable
from droidloop.formats.screen.view import View

FIELD = "android.widget.EditText"
LAYOUTS = ("recycler", "compose", "flat", "cards")
NAMES = ("Milk", "Eggs", "Item 1", "Item 2", "Item 12", "Bread", "Tea")


def list_screen(title, layout, names, offset):
    """Each control carries what it truly is in an attribute that refs do not read."""
    rows = []
    for index, name in enumerate(names):
        line = index * 2 + offset
        below = line + (layout == "cards")
        parts = (
            node(text=name, bounds=row(line, 100, 700)),
            node(checkable=True, clickable=True, bounds=row(below, 0, 100), error=f"{title}/{name}/check"),
            node(desc="Delete", id="a:id/delete", clickable=True, bounds=row(below, 900), error=f"{title}/{name}/x"),
        )
        bounds = f"[0,{100 + line * 100}][1080,{200 + below * 100}]"
        rows += parts if layout == "flat" else [node(*parts, bounds=bounds)]
    kind = "android.view.View" if layout in ("compose", "flat") else "androidx.recyclerview.widget.RecyclerView"
    items = node(*rows, kind=kind, scrollable=True, bounds="[0,100][1080,2400]")
    return dump(node(node(text=title, bounds="[0,0][500,100]"), items))


def dialog(question):
    button = node(text="OK", id="android:id/button1", clickable=True, bounds=row(9), error=f"{question}/ok")
    title, message = node(text="Confirm", bounds=row(7)), node(text=question, bounds=row(8))
    return dump(node(title, message, button, bounds="[50,800][1030,1200]"))


def refs_by_truth(table, xml):
    view = View(parse_dump(xml))
    table.assign(view)
    return {element.node.error: element.ref for element in view.elements if element.ref and element.node.error}


names = st.lists(st.sampled_from(NAMES), min_size=1, unique=True)
lists = st.tuples(st.sampled_from(["Shopping", "Archive"]), names, st.integers(0, 3))
dialogs = st.sampled_from(["Delete note 1?", "Delete note 2?", "Save?"])


@given(st.sampled_from(LAYOUTS), st.lists(lists | dialogs, min_size=2, max_size=12))
def test_a_ref_never_resolves_to_a_different_element(layout, screens):
    table, meanings = RefTable(), {}
    for screen in screens:
        xml = dialog(screen) if isinstance(screen, str) else list_screen(screen[0], layout, *screen[1:])
        for truth, ref in refs_by_truth(table, xml).items():
            assert meanings.setdefault(ref, truth) == truth


@given(st.sampled_from(LAYOUTS), names, names)
def test_a_ref_survives_scrolling_and_reordering(layout, first, second):
    table = RefTable()
    before = refs_by_truth(table, list_screen("Shopping", layout, first, 0))
    after = refs_by_truth(table, list_screen("Shopping", layout, second, 2))
    assert all(after[truth] == before[truth] for truth in before.keys() & after.keys())


def test_twins_lose_their_refs_when_one_goes():
    def twins(*truths):
        return dump(
            node(*(node(text="Remove", clickable=True, error=truth, bounds=row(ord(truth) - 97)) for truth in truths))
        )

    table = RefTable()
    before, after = refs_by_truth(table, twins("a", "b", "c")), refs_by_truth(table, twins("b", "c"))
    assert not set(before.values()) & set(after.values())


def test_no_ref_is_reused_after_the_table_is_lost(tmp_path):
    state, given_out = FileStore(tmp_path), []
    for round_ in range(3):
        for page in range(3):
            view = View(parse_dump(dump(node(*(node(text=f"{round_} {page} {n}", clickable=True) for n in range(70))))))
            assign_refs(state, view)
            given_out += [element.ref for element in view.elements]
        for path in tmp_path.iterdir():
            path.write_bytes(b"\xff broken")
    assert len(set(given_out)) == len(given_out) == 630


def titled(*texts, button="Save", view_id=7):
    """A screen whose views stay while their texts change."""
    lines = (node(text=text, bounds=row(index)) for index, text in enumerate(texts))
    control = node(text=button, clickable=True, bounds=row(9), node_id=view_id, error="it")
    return dump(node(*lines, control, window_id=1))


def holds(before, after):
    table = RefTable()
    return refs_by_truth(table, before) == refs_by_truth(table, after)


@pytest.mark.parametrize("button", ["Delete", "Ship"])
@pytest.mark.parametrize("heading", [(), ("Orders",)])
@pytest.mark.parametrize(("old", "new"), [("Order 1041", "Order 1042"), ("Invoice A-17", "Invoice A-18"), ("#7", "#8")])
def test_a_ref_does_not_move_on_to_the_next_record(button, heading, old, new):
    assert not holds(titled(*heading, old, button=button), titled(*heading, new, button=button))


@pytest.mark.parametrize(
    ("old", "new"), [("Alice", "Bob"), ("Note 2", "Note 3"), ("2 of 5", "3 of 5"), ("8:30", "9:00")]
)
def test_a_ref_that_deletes_goes_with_whatever_the_screen_is_about(old, new):
    assert not holds(titled("Details", old, button="Remove"), titled("Details", new, button="Remove"))


@pytest.mark.parametrize(
    ("old", "new"),
    [(["Signed out"], ["Signed in"]), (["Count 1"], ["Count 2"]), (["Form"], ["No connection", "Form"]), ([], ["Hi"])],
)
def test_a_ref_survives_a_change_of_the_first_line_while_its_view_stays(old, new):
    assert holds(titled(*old), titled(*new))
    assert not holds(titled(*old), titled(*new, view_id=8))


@pytest.mark.parametrize(("old", "new"), [("9:59", "10:00"), ("Cart (2)", "Cart (3)"), ("120 items", "121 items")])
def test_a_quantity_in_the_title_does_not_make_it_another_screen(old, new):
    assert holds(titled(old), titled(new, view_id=8))


def test_a_recycled_row_does_not_pass_its_refs_on():
    def rows(name):
        parts = (
            node(text=name, bounds=row(1, 0, 300)),
            node(kind=FIELD, text="2", bounds=row(1, 400, 600), node_id=1, error="field"),
            node(desc="Call", clickable=True, bounds=row(1, 900), node_id=2, error="call"),
        )
        return dump(node(node(node(*parts, bounds=row(1)), scrollable=True), window_id=1))

    table = RefTable()
    assert not {*refs_by_truth(table, rows("Bob")).values()} & {*refs_by_truth(table, rows("Carol")).values()}


def field_lines(table, *fields, identities=True):
    """Each field as its text and the labels that Compose draws inside it."""
    nodes = [
        node(
            *(node(text=label, bounds=row(index * 2)) for label in labels),
            kind=FIELD,
            editable=True,
            text=text,
            bounds=row(index * 2),
            node_id=index if identities else "",
        )
        for index, (text, *labels) in enumerate(fields)
    ]
    view = View(parse_dump(dump(node(*nodes, window_id=1))))
    table.assign(view)
    return view.lines()[1:]


@pytest.mark.parametrize("identities", [True, False])
def test_a_field_keeps_its_ref_and_label_through_focus_and_typing(identities):
    read = partial(field_lines, RefTable(), identities=identities)
    assert read(("", "Email"), ("", "Code"), ("", "City"))[1] == 'e2 field "Code"'
    assert read(("", "Email", "you@example.com"), ("", "Code"), ("", "City"))[0].startswith('e1 field "Email"')
    assert read(("", "Email"), ("x",), ("", "City"))[1] == 'e2 field "Code" = "x"'
    assert read(("", "Email"), ("", "Code"), ("y",))[2] == 'e3 field "City" = "y"'
    assert read(("a", "Email"), ("x",), ("y",))[1:] == ['e2 field "Code" = "x"', 'e3 field "City" = "y"']


def test_a_field_that_asks_the_next_question_is_another_field():
    table = RefTable()
    assert field_lines(table, ("", "Name")) + field_lines(table, ("", "Phone")) == [
        'e1 field "Name"',
        'e2 field "Phone"',
    ]


def test_a_new_field_does_not_take_the_ref_of_one_that_had_its_label():
    table = RefTable()
    new = node(node(text="Item", bounds=row(0)), kind=FIELD, bounds=row(0), node_id=9)
    field_lines(table, ("", "Item"))
    view = View(parse_dump(dump(node(new, node(kind=FIELD, text="x", bounds=row(2), node_id=0), window_id=1))))
    table.assign(view)
    assert [element.ref for element in view.elements] == ["e2", "e1"]


def test_a_slider_keeps_its_ref_while_the_text_beside_it_follows_its_value():
    def volume(level):
        slider = node(kind="android.widget.SeekBar", bounds=row(1, 400), node_id=1, error="it")
        return dump(
            node(
                node(text="Sound", bounds=row(0)),
                node(text=f"Volume {level}", bounds=row(1, 0, 300)),
                slider,
                window_id=1,
            )
        )

    assert holds(volume(3), volume(4))


def test_a_page_that_is_laid_out_as_a_list_is_not_a_row():
    def page(customer):
        edit = node(text="Edit", clickable=True, bounds=row(3, 0, 300))
        delete = node(text="Delete", clickable=True, bounds=row(3, 400, 700), error="it")
        texts = node(text=customer, bounds=row(1)), node(text="Paid", bounds=row(2))
        return dump(node(node(*texts, edit, delete, scrollable=True)))

    assert holds(page("Alice"), page("Alice")) and not holds(page("Alice"), page("Bob"))
