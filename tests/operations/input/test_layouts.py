"""Tapping and scrolling on layouts that are easy to get wrong."""

import pytest
from rig import dump, node, row, sign_in

from droidloop.core.errors import Code


@pytest.fixture
def showing(attach, client, environ, adb_server, tmp_path):
    """`showing(nodes…)` is a client and a phone with that on its screen."""

    def show(*nodes):
        (tmp_path / "screen.xml").write_text(dump(node(*nodes)), encoding="utf-8")
        phone = attach(screen=tmp_path / "screen.xml")
        return client(environ | adb_server.env, DEFAULT_SERIAL=phone.serial), phone

    return show


def test_a_compose_tag_names_the_control_around_it_and_a_missing_one_names_the_setting(showing):
    tagged = node(node(id="pay", bounds=row(1)), node(text="Pay", bounds=row(1)), clickable=True, bounds=row(1))
    droid, phone = showing(node(tagged, kind="androidx.compose.ui.platform.ComposeView"))
    assert droid.click_element(target="#pay", observe=False).summary == 'tapped e1 "Pay"'
    assert [each.values for each in phone.inputs] == [(540, 250)]
    assert "testTagsAsResourceId" in droid.fails(Code.ELEMENT_NOT_FOUND, "click_element", target="#total").next_step


def test_the_bottom_row_of_an_edge_to_edge_screen_is_tapped_in_its_middle(showing):
    droid, phone = showing(node(text="Last", clickable=True, bounds="[0,2340][1080,2400]"))
    droid.click_element(target="Last", observe=False)
    assert [each.values for each in phone.inputs] == [(540, 2370)]


def test_a_page_is_scrolled_and_not_the_carousel_in_it_unless_that_is_named(showing):
    cards = (node(text=f"Card {n}", bounds=f"[{n * 540},1500][{n * 540 + 540},1900]") for n in range(2))
    carousel = node(*cards, id="app:id/cards", scrollable=True, bounds="[0,1500][1080,1900]")
    droid, phone = showing(node(node(text="Top", bounds=row(0)), carousel, scrollable=True))
    droid.scroll(direction="up", observe=False)
    droid.scroll(direction="left", target="#cards", observe=False)
    page, cards = (each.values for each in phone.inputs)
    assert page[1] - page[3] > 1000 and cards[1] == cards[3] == 1700


def test_a_row_that_is_cut_off_at_the_fold_is_brought_into_view(droid):
    sign_in(droid)
    *_, sliver = (each for each in droid.inspect_screen().nodes if each.text and not each.package_name)
    _, top, _, bottom = sliver.bounds
    assert bottom == 2400
    found = droid.scroll(until=sliver.text, direction="up").bounds
    assert found.bottom < bottom and found.bottom - found.top > bottom - top


def test_a_swipe_has_time_for_its_whole_duration(client, environ):
    dispatcher = client(environ, TIMEOUT_SECONDS=1).dispatcher
    swipe = dispatcher.build("swipe", {"from_x": 1, "from_y": 1, "to_x": 9, "to_y": 9, "duration": 60})
    assert swipe.time_limit(dispatcher.settings) > 60
