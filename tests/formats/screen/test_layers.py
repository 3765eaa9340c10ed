"""What covers what, and where a tap then goes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import dump, node, row

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.screen.match import find_target
from droidloop.formats.screen.model import Rect
from droidloop.formats.screen.parse import parse_dump
from droidloop.formats.screen.touch import find_spot, require_enabled, touch_point
from droidloop.formats.screen.view import View

GROUP = "android.view.ViewGroup"


def view_of(*nodes, windows=()):
    return View(parse_dump(dump(node(*nodes, window_type="application"), *windows)))


def button(text, bounds, order=1, **attributes):
    return node(text=text, clickable=True, bounds=bounds, drawing_order=order, **attributes)


def point(view, target):
    return touch_point(view, find_target(view, target))


def refusal(view, target):
    with pytest.raises(AndroidError) as caught:
        point(view, target)
    assert caught.value.code is Code.ELEMENT_COVERED
    return caught.value.message


rectangles = st.builds(
    lambda x, y, width, height: Rect(x * 50, y * 50, (x + width) * 50, (y + height) * 50),
    *(st.integers(0, 8), st.integers(0, 8), st.integers(1, 8), st.integers(1, 8)),
)


@given(st.lists(rectangles, min_size=2, max_size=8), st.randoms())
def test_a_tap_goes_to_the_control_that_was_named_or_nowhere(places, random):
    nodes = [button(f"B{n}", "[{},{}][{},{}]".format(*place), n + 1) for n, place in enumerate(places)]
    random.shuffle(nodes)
    view = view_of(*nodes)
    for n, place in enumerate(places):
        spot = find_spot(view, find_target(view, f"B{n}"))
        cells = [(x, y) for x in range(place.left, place.right, 50) for y in range(place.top, place.bottom, 50)]
        shows = any(not any(above.contains(*cell) for above in places[n + 1 :]) for cell in cells)
        assert (spot is not None) == shows
        if spot:
            assert max(at for at, each in enumerate(places) if each.contains(spot.x, spot.y)) == n


@pytest.mark.parametrize(("width", "state"), [(1080, " covered"), (200, "")], ids=["full bar", "floating button"])
def test_a_text_under_a_bar_is_covered_if_the_bar_cannot_be_transparent(width, state):
    page = node(node(text="More", bounds="[300,2250][600,2300]"), scrollable=True, drawing_order=1)
    bar = node(button("Buy", f"[0,2200][{width},2400]"), bounds="[0,2200][1080,2400]", drawing_order=2)
    assert f'"More"{state}' in view_of(page, bar).lines()


def test_the_area_around_a_sheet_is_called_the_background_and_is_tapped_outside_the_sheet():
    sheet = node(button("Share", row(10)), bounds="[0,600][1080,2400]", drawing_order=2, actions="dismiss")
    view = view_of(node(id="outside", clickable=True, drawing_order=1), sheet)
    assert "#outside background" in view.lines()
    assert point(view, "#outside")[1] < 600


def test_a_control_covers_but_its_container_does_not():
    floating = node(button("Add", row(5, 800)), drawing_order=2)
    view = view_of(node(button("Open", row(1)), button("Delete", row(5, 900)), drawing_order=1), floating)
    assert view.lines()[1:] == ['"Open"', '"Delete" covered', '"Add"']
    assert point(view, "Open") == (540, 250) and refusal(view, "Delete") == '"Delete" is under "Add".'


def test_with_no_drawing_order_a_small_control_floats_over_a_list():
    rows = node(button("Delete", row(5, 900), 0), scrollable=True)
    assert '"Delete" covered' in view_of(button("Add", row(5, 800), 0), rows).lines()


def test_the_gap_between_a_bars_items_is_not_a_way_through():
    bar = node(button("A", row(20, 0, 500)), button("B", row(20, 580)), bounds=row(20), drawing_order=2)
    view = view_of(node(button("Row", row(20)), scrollable=True, drawing_order=1), bar)
    assert not find_spot(view, find_target(view, "Row")).clear


def page(title, order, **attributes):
    parts = node(text=title, bounds=row(0), **attributes), button(f"{title} button", row(order * 3), **attributes)
    return node(*parts, kind=GROUP, drawing_order=order, **attributes)


MENU = node(button("Inbox", row(1, 0, 700)), bounds="[0,0][700,2400]", drawing_order=3)


@pytest.mark.parametrize(
    "screen",
    [
        node(page("Old", 1), MENU, kind="androidx.drawerlayout.widget.DrawerLayout"),
        node(page("Old", 1), node(clickable=True, drawing_order=2), MENU),
        node(page("Old", 1, unimportant=True), node(button("Inbox", row(9)), kind=GROUP, drawing_order=2)),
        node(page("Old", 1), page("Inbox", 2)),
    ],
    ids=["drawer", "scrim", "inactive screen", "inactive screen in a plain dump"],
)
def test_what_is_behind_is_counted_and_not_touched(screen):
    view = view_of(screen)
    assert view.lines()[-1] == "2 more behind what is shown" and "Old" not in "".join(view.lines())
    assert point(view, "Inbox") and "is behind" in refusal(view, "Old button")


def test_a_label_in_front_wins_over_the_same_one_behind():
    view = view_of(page("Old", 1), node(clickable=True, drawing_order=2), button("Old button", row(9), 3))
    assert point(view, "Old button") == (540, 1050)


def test_a_floating_keyboard_covers_only_its_touchable_region():
    region = "[100,1000][600,1500][0,2300][1080,2400]"
    keyboard = node(bounds="[0,1000][1080,2400]", window_type="input_method", touchable_region=region)
    view = view_of(button("Beside", row(10, 700)), button("Under", row(10, 200, 500)), windows=[keyboard])
    assert point(view, "Beside") == (890, 1150) and "under the keyboard" in refusal(view, "Under")


def test_a_disabled_field_is_tapped_through_its_clickable_parent():
    field = node(kind="android.widget.EditText", text="2 May", hint="Date", enabled="false", bounds=row(1))
    view = view_of(node(field, clickable=True, bounds=row(1)))
    require_enabled(view, find_target(view, "Date"))
    assert view.lines()[1:] == ['"Date" "2 May"'] and point(view, "Date") == (540, 250)


def test_a_control_whose_label_has_no_size_is_tapped():
    view = view_of(node(node(text="Archive", bounds="[740,300][880,300]"), clickable=True, bounds=row(1, 540)))
    assert point(view, "Archive") == (810, 250)


def test_a_card_is_tapped_clear_of_the_button_in_its_middle():
    card = node(button("Buy", "[300,250][800,450]"), desc="Card", clickable=True, bounds="[0,100][1080,600]")
    assert not Rect(300, 250, 800, 450).contains(*point(view_of(card), "Card"))


def test_text_is_tapped_through_the_empty_view_that_takes_its_taps():
    view = view_of(node(text="Offer", bounds=row(1), drawing_order=1), button("", row(1), 2))
    assert point(view, "Offer") == (540, 250)


def test_what_compose_leaves_of_a_covered_control_is_no_place_to_tap():
    trimmed = node(
        node(kind="android.widget.Button", bounds=row(5, 900)), desc="Delete", clickable=True, bounds=row(5, 1079)
    )
    view = view_of(trimmed)
    assert view.lines()[1:] == ['"Delete" covered'] and refusal(view, "Delete")


def test_a_row_that_a_snackbar_has_robbed_of_its_label_is_only_counted():
    cut = node(node(checkable=True, clickable=True, bounds=row(5, 0, 100)), clickable=True, bounds=row(5))
    snackbar = node(node(text="Saved", bounds=row(6)), pane_title="Alert", bounds=row(6))
    assert view_of(node(cut, scrollable=True), snackbar).lines()[1:] == ["list", '"Saved"', "2 more cut off in a list"]
