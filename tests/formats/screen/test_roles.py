"""Roles, labels and order, from dumps shaped as each toolkit writes them."""

import pytest
from rig import dump, node, row

from droidloop.formats.screen.match import find_target
from droidloop.formats.screen.parse import parse_dump
from droidloop.formats.screen.view import View

CHECKBOX, SWITCH, RADIO = (f"android.widget.{name}" for name in ("CheckBox", "Switch", "RadioButton"))


def view_of(*nodes):
    return View(parse_dump(dump(node(*nodes, window_id=1))))


def lines(*nodes):
    return view_of(*nodes).lines()[1:]


def labelled(text, *children, bounds=row(0), **attributes):  # noqa: B008
    """A Compose control: its text and its role are children."""
    return node(node(text=text, bounds=bounds), *children, bounds=bounds, **attributes)


def role(**attributes):
    return node(bounds=row(0), **attributes)


@pytest.mark.parametrize(
    ("control", "line"),
    [
        (labelled("A", role(role_description="Schalter"), checkable=True, state_description="Aus"), 'switch "A" off'),
        (labelled("A", checkable=True, checked=True, state_description="On"), 'switch "A" on'),
        (labelled("A", role(kind=RADIO), checkable=True, checked=True), 'radio "A" checked'),
        (labelled("A", role(kind=CHECKBOX), checkable=True), 'checkbox "A" unchecked'),
        (labelled("A", role(kind=CHECKBOX), checkable=True, state_description="Not selected"), 'chip "A"'),
        (labelled("A", checkable=True, checked=True, state_description="Selected"), 'option "A" selected'),
        (labelled("A", checkable=True), 'toggle "A" unchecked'),
        (labelled("A", role(role_description="Tab"), clickable=True), '"A"'),
        (labelled("A", role(role_description="Tab"), clickable=True, bounds=row(0, 800)), 'tab "A"'),
        (labelled("A", focusable=True, selected=True, bounds=row(0, 800)), 'tab "A" selected'),
        (labelled("A", kind="android.app.ActionBar$Tab", clickable=True, bounds=row(0, 800)), 'tab "A"'),
        (labelled("A", kind="android.widget.Spinner", clickable=True, scrollable=True), 'dropdown "A"'),
        (role(desc="A", clickable=True, scrollable=True), '"A"'),
        (role(text="CANCEL", desc="Cancel", clickable=True), '"CANCEL"'),
        (role(text="\ue5cd Close", clickable=True), '"Close"'),
        (role(text="\ue5cd", tooltip="Close", clickable=True), '"Close"'),
        (role(text="A", kind="android.widget.SeekBar", range="0,100,30"), 'slider "A" = 30 (0 to 100)'),
        (role(desc="A", kind="android.widget.RatingBar", focusable=True, text="2.0"), 'slider "A" = 2'),
        (role(kind="android.widget.ProgressBar", range="indeterminate"), "progress"),
        (role(kind="android.widget.ProgressBar", text="0.0", state_description="in progress"), "progress"),
        (role(text="3 of 8 sent", range="0,8,3"), '"3 of 8 sent" = 3 (0 to 8)'),
    ],
)
def test_a_control_reads_as_what_it_is(control, line):
    assert lines(control)[0].removesuffix(' state "Aus"') == line


def test_the_items_of_a_gallery_are_options():
    items = role(desc="A", focusable=True, selected=True), node(desc="B", bounds=row(1))
    assert lines(node(*items, kind="android.widget.Gallery", scrollable=True))[1:] == [
        'option "A" selected',
        'option "B"',
    ]


def test_the_thumb_of_a_material_slider_is_the_slider():
    thumb = role(desc="Value, 3", kind="android.widget.SeekBar", range="0,10,3")
    view = view_of(node(thumb, desc="Volume", kind="android.widget.SeekBar", clickable=True, bounds=row(0)))
    assert view.lines()[1:] == ['"Volume"', 'slider "Value, 3" = 3 (0 to 10)']
    assert find_target(view, "Volume", field=True).range


def test_a_virtual_view_with_a_click_action_is_a_control():
    assert view_of(role(desc="7", actions="click")).elements[0].actionable


def test_lines_come_in_reading_order_whatever_is_drawn_last():
    rows = [node(text=f"Row {n}", bounds=row(n)) for n in range(-1, 23)]
    found = lines(
        node(*rows, scrollable=True),
        node(desc="Add", clickable=True, bounds="[900,2000][1050,2150]"),
        node(node(desc="Menu", bounds="[900,20][1000,140]"), node(text="Title", bounds="[0,20][500,140]")),
    )
    assert found[:3] == ['"Title"', '"Menu"', "list"] and found[-1] == '"Add"'


def box(line, left, kind=CHECKBOX, **attributes):
    return node(kind=kind, checkable=True, clickable=True, bounds=row(line, left, left + 100), **attributes)


def text(words, line, left, **attributes):
    return node(text=words, bounds=row(line, left, left + 200), **attributes)


def test_a_toggle_takes_the_text_beside_it():
    assert lines(
        *(box(0, 0), text("Red", 0, 100), box(0, 300), text("Blue", 0, 400)),
        *(text("Wi-Fi", 1, 0), box(1, 400, SWITCH), text("Data", 1, 500), box(1, 900, SWITCH)),
        *(text("Heading", 2, 0), box(3, 0)),
    ) == [
        *('checkbox "Red" unchecked', 'checkbox "Blue" unchecked', 'switch "Wi-Fi" off', 'switch "Data" off'),
        *('"Heading"', "checkbox @50,450 unchecked"),
    ]


def test_the_text_beside_a_toggle_names_the_toggle():
    view = view_of(box(0, 0), text("Remember me", 0, 100))
    assert find_target(view, "remember me").checkable


def test_a_toggle_in_a_tappable_row_shows_the_rows_label_which_still_names_the_row():
    view = view_of(node(box(0, 0), text("Milk", 0, 100), clickable=True, bounds=row(0)))
    assert view.lines()[1:] == ['"Milk"', 'checkbox "Milk" unchecked'] and find_target(view, "Milk").text == "Milk"


def test_a_declared_label_is_used_wherever_it_is():
    field = node(kind="android.widget.EditText", labeled_by=5, bounds=row(4))
    assert lines(text("City", 0, 0, node_id=5), text("Optional", 1, 0), field) == ['"Optional"', 'field "City"']


def test_two_nodes_with_the_same_bounds_and_label_are_one_element():
    view = view_of(role(text="Pay", clickable=True), role(desc="Pay", clickable=True))
    assert view.lines()[1:] == ['"Pay"'] and find_target(view, "Pay")


def test_one_line_of_a_label_is_a_target_unless_another_label_is_just_that():
    tab = role(desc="Orders\nTab 2 of 3", clickable=True)
    assert find_target(view_of(tab), "orders").description.endswith("Tab 2 of 3")
    assert find_target(view_of(tab, node(text="Orders", clickable=True, bounds=row(3))), "Orders").text == "Orders"


def test_a_row_that_is_cut_off_before_its_label_is_only_counted():
    whole = [labelled(f"Row {n}", clickable=True, bounds=row(n)) for n in range(2)]
    icon = node(clickable=True, bounds=row(1, 980))
    cut = node(clickable=True, bounds="[0,300][1080,320]")
    assert lines(node(*whole, icon, cut, scrollable=True, bounds="[0,100][1080,320]")) == [
        *("list", '"Row 0"', '"Row 1"', "@1030,250"),
        "1 more cut off in a list",
    ]


def test_the_days_of_a_calendar_are_not_taken_for_map_markers():
    days = [node(desc=f"{n + 1} May", bounds=row(n // 7, n % 7 * 150, n % 7 * 150 + 150)) for n in range(31)]
    assert len(lines(node(*days))) == 31


def test_a_dump_that_cannot_tell_text_from_hint_does_not_claim_a_value():
    assert lines(role(kind="android.widget.EditText", desc="A", text="Search")) == [
        'field "A" = "Search" (or its hint)'
    ]


def test_a_field_past_its_parents_edge_is_not_a_hidden_input():
    field = {"kind": "android.widget.EditText", "visible_to_user": "false"}
    assert lines(node(id="code", bounds=row(1), **field)) == ["field #code hidden"]
    assert lines(node(id="code", bounds=row(1, 1080), **field)) == []


def test_a_short_list_and_its_headings_are_not_controls():
    rows = node(text="Sound", bounds=row(0)), node(text="Ringtone", clickable=True, bounds=row(1))
    view = view_of(node(*rows, kind="android.widget.ListView", focusable=True, long_clickable=True))
    assert [(each.role, *each.labels) for each in view.elements] == [("text", "Sound"), ("button", "Ringtone")]
