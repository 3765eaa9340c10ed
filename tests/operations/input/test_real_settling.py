"""Settling on real Compose and Views, on the JVM device. benchmarks/transitions.py is the long form."""

import logging
import time

import pytest


def late_changes(droid):
    """What changes after the last reply. A cross-fade that it was given too early for is over by then."""
    time.sleep(0.8)
    return droid.wait_for_element(target="#no_such_element", state="gone").changes


@pytest.mark.conformance
def test_no_reply_is_followed_by_a_late_change(signed_in):
    for target in ("Settings", "List", "Add item", None, "More options", None):
        reply = signed_in.click_element(target=target) if target else signed_in.press_key(key="back")
        assert reply.settled
        assert reply.changes
        assert late_changes(signed_in) == [], target


@pytest.mark.conformance
def test_what_never_stops_does_not_take_the_whole_wait(signed_in, caplog):
    caplog.set_level(logging.DEBUG, "droidloop.settle")
    signed_in.open_deep_link(uri="groceries://sample/Motion")
    for target, settled in (("Shimmer", True), ("Clock", True), ("Stopwatch", False)):
        reply = signed_in.click_element(target=target)
        assert reply.settled is settled, target
        assert ": moving;" not in caplog.messages[-1]
    assert '+ "At rest"' in signed_in.click_element(target="Nothing").changes


def test_an_activity_inside_another_is_read_the_same_every_time(api_demos):
    """Its root view has the id of the window's own, so a careless walk repeats the window inside itself."""
    api_demos.launch_app(package="io.appium.android.apis", activity=".view.Tabs3")
    reads = [api_demos.inspect_screen(observe=False) for _ in range(40)]
    assert [read.node_count for read in reads] == [reads[-1].node_count] * len(reads)
    assert any("Abbaye" in line for line in reads[0].screen)
