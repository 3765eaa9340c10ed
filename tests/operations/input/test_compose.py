"""Aiming on Material's controls in the example app, whose handlers log which one was used."""

import re

import pytest
from example import GROCERIES

from droidloop.core.errors import Code


@pytest.fixture
def sample(signed_in):
    """`sample(name)` opens a sample and returns its lines."""

    def open_sample(name):
        signed_in.open_deep_link(uri=f"groceries://sample/{name}")
        return signed_in.inspect_screen().screen

    return open_sample


def last_used(droid):
    entries = droid.get_logcat(tags=["Sample"], package=GROCERIES, max_lines=1).entries
    return entries[-1].message.removeprefix("Used ") if entries else None


def ref_of(lines, label, offset=0):
    return lines[next(at for at, line in enumerate(lines) if f'"{label}"' in line) + offset].split()[0]


def test_each_control_reads_as_what_it_is_and_takes_its_own_tap(signed_in, sample):
    lines = sample("Controls")
    assert [re.sub(r"^e\d+ | @\d+,\d+", "", line) for line in lines[1:19]] == [
        *('"Back"', '"Controls"', 'tab "Delivery" selected', 'tab "Pickup"', 'chip "Organic"', '"Help"'),
        *('radio "Bag" checked', 'radio "Box" unchecked', 'switch "Allow substitutes" on'),
        *('switch "Ring the bell" "Unless it is after nine" off', 'checkbox "Paper receipt" unchecked'),
        *('radio "Card" checked', 'radio "Cash" unchecked', '"Tip"', "slider = 2 (0 to 10)"),
        *('"Day" "Friday"', 'field "Time" = "Noon"', 'field "Shop" = "Main Street" disabled'),
    ]
    names = "Delivery, Pickup, Organic, Help, Bag, Box, Allow substitutes, Ring the bell, Paper receipt, Card, Cash"
    for name in [*names.split(", "), "Day", "Time"]:
        signed_in.click_element(target=ref_of(lines, name))
        assert last_used(signed_in) == name
    signed_in.fails(Code.ELEMENT_DISABLED, "click_element", target="Shop")


def test_a_button_under_the_floating_one_is_brought_out_and_tapped(signed_in, sample):
    lines = sample("Receipts")
    at = next(at for at, line in enumerate(lines) if line.endswith(" covered"))
    result = signed_in.click_element(target=lines[at].split()[0])
    assert "scrolled it into view first" in result.notes
    assert last_used(signed_in) == "Delete " + lines[at - 1].split('"')[1]


@pytest.mark.conformance
def test_a_ref_to_delete_stays_with_its_order(signed_in, sample):
    delete = ref_of(sample("Orders"), "Delete")
    signed_in.click_element(target="Next")
    signed_in.fails(Code.ELEMENT_STALE, "click_element", target=delete)
    assert last_used(signed_in) == "Next"
