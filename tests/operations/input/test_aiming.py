"""Bringing an element into view, and refs that must not act, with a phone's keyboard and lists."""

from functools import partial

import pytest
from rig import NOTES

from droidloop.core.errors import Code
from droidloop.virtual.ui.views import Field, Rect, Scroller, View
from droidloop.virtual.ui.widgets import CONTROL, button, edit_text, group, icon, label, recycler


@pytest.fixture
def show(ui, phone):
    """`show(content)` makes `content(area, android)` the screen, and returns its lines."""
    ui.launch_app(package=NOTES, observe=False)

    def show(content):
        def arrange(android):
            android.activities.top.content = lambda area: content(area, android)
            android.screen.changed()

        phone.run(arrange)
        return ui.inspect_screen().screen

    return show


def ref_in(lines, text, offset=0):
    return lines[next(at for at, line in enumerate(lines) if text in line) + offset].split()[0]


def inbox(touched, rows):
    """A list that runs under a floating button and a bottom bar."""
    scroller = Scroller()

    def make_row(index, bounds):
        delete = icon(930, bounds.top + 30, "Delete", "", lambda: touched.append(f"delete {index}"))
        row = group(bounds, [label(bounds.band(40, 70)._replace(right=800), f"Mail {index}"), delete])
        row.states, row.on_click = CONTROL, lambda: touched.append(f"open {index}")
        return row

    def content(area, android):
        tabs = [button(Rect(x, 2130, x + 500, 2400), f"Tab {x}", "", lambda: touched.append("tab")) for x in (0, 580)]
        write = icon(900, 1950, "Write", "", lambda: touched.append("write"), size=180)
        return [
            recycler(area, "@mails", scroller, rows, make_row),
            group(area, [write]),
            group(area._replace(top=2130), tabs),
        ]

    return content


def test_a_button_under_a_floating_one_is_scrolled_free_and_tapped(ui, show):
    touched = []
    delete = ref_in(show(inbox(touched, 30)), '"Mail 10"', 1)
    assert "scrolled it into view first" in ui.click_element(target=delete).notes
    assert touched == ["delete 10"]


def test_a_row_under_the_bottom_bar_is_scrolled_free_and_tapped(ui, show):
    touched = []
    show(inbox(touched, 30))
    ui.click_element(target="Mail 11", observe=False)
    assert touched == ["open 11"]


def test_a_button_that_cannot_be_freed_is_refused(ui, show):
    touched = []
    delete = ref_in(show(inbox(touched, 11)), '"Mail 10"', 1)
    assert '"Write"' in ui.fails(Code.ELEMENT_COVERED, "click_element", target=delete).message
    assert touched == []


def test_a_link_far_down_a_web_page_is_scrolled_to(ui, show):
    touched, scroller = [], Scroller(limit=6000)

    def content(area, android):
        links = [
            button(area.band(n * 400 - scroller.offset, 100), f"Link {n}", "", lambda n=n: touched.append(n))
            for n in range(20)
        ]
        page = View("android.webkit.WebView", area, children=links, states=frozenset({"scrollable"}), scroller=scroller)
        # Unlike a layout, a page keeps what is out of sight in its tree.
        page.clip = lambda to: page
        return [page]

    show(content)
    ui.click_element(target="Link 12", observe=False)
    assert touched == [12]


def test_a_button_that_the_keyboard_pushed_out_of_the_window_is_found(ui, show):
    touched, name = [], Field("Name")

    def content(area, android):
        save = button(area.band(2000, 140), "Save", "", lambda: touched.append("save"))
        return [edit_text(area.band(100, 140), name, "@name"), *([] if android.screen.keyboard_shown else [save])]

    save = ref_in(show(content), "Save")
    ui.click_element(target="#name")
    assert "hid the keyboard first" in ui.click_element(target=save).notes and touched == ["save"]


def test_a_ref_does_not_act_on_a_screen_that_moved_on_unseen(ui, show, phone):
    touched, title = [], ["Alice"]
    lines = show(
        lambda area, android: [
            label(area.band(50, 90), title[0]),
            button(area.band(400, 140), "Approve", "", lambda: touched.append(title[0])),
        ]
    )
    title[0] = "Bob"
    phone.run(lambda android: android.screen.changed())
    ui.fails(Code.ELEMENT_STALE, "click_element", target=ref_in(lines, "Approve"))
    assert touched == []


def test_a_long_press_follows_the_devices_delay(home, phone):
    phone.run(lambda android: android.settings["secure"].update(long_press_timeout="1000"))
    assert '"Delete note?"' in home.long_press(target="Note 3").screen


def test_a_scroll_passes_no_row_and_the_smallest_is_not_a_tap(droid, phone):
    touched = []
    droid.launch_app(package=NOTES, observe=False)
    phone.run(lambda android: setattr(android.activities.top, "content", partial(inbox(touched, 40), android=android)))
    phone.run(lambda android: android.screen.changed())
    seen = set(droid.inspect_screen().screen)
    droid.scroll(direction="up", amount=0.001)
    for _ in range(4):
        seen.update(droid.scroll(direction="up", amount=1, duration=0.05).screen or droid.inspect_screen().screen)
    assert all(any(f'"Mail {n}"' in line for line in seen) for n in range(40)) and touched == []


def test_what_is_behind_a_drawer_does_not_count_as_there(droid, phone):
    def content(area):
        drawer = group(area._replace(right=800), [label(area.band(300, 90, margin=400), "Menu")])
        page = group(area, [label(area.band(50, 90), "Inbox")])
        return [View("androidx.drawerlayout.widget.DrawerLayout", area, children=[page, drawer])]

    droid.launch_app(package=NOTES, observe=False)
    phone.run(lambda android: (setattr(android.activities.top, "content", content), android.screen.changed()))
    assert not droid.wait_for_element(target="Inbox", state="gone").exists
