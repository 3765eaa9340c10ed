"""Tap every listed control of real screens, and ask the app which view took each touch.

DROIDLOOP_SWEEP=1 sweeps every activity of ApiDemos, and not just a few. Add `-n0 -s` to see the counts.
"""

import json
import os
import re
import runpy
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from jvm_device import API_DEMOS
from pyaxmlparser import APK
from rig import REPOSITORY

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.screen.parse import parse_dump

FEW = [".view.Controls1", ".view.List11", ".view.RatingBar1"]


@pytest.fixture
def recording(on_jvm, api_demos_project, tmp_path):
    """A client at ApiDemos with the touch recorder in it, and the activities to sweep."""
    project, classes = shutil.copytree(api_demos_project, tmp_path / "project"), tmp_path / "classes"
    compile_java = runpy.run_path(str(REPOSITORY / "helper/build.py"))["compile_java"]
    compile_java(Path(__file__).with_name("touch_recorder"), classes)
    apk = project / "app/build/outputs/apk/debug/app.apk"
    listing = project / "app/build/intermediates/droidloop/debug.json"
    class_path = [str(classes), *json.loads(listing.read_text())["classpath"]]
    listing.write_text(json.dumps({"classpath": class_path, "apk_folder": str(apk.parent)}))
    droid = on_jvm(project, API_DEMOS)
    # The APK is the same as without the recorder, so an unchanged one must not be skipped.
    droid.install_apk(variant="debug")
    return droid, APK(str(apk)).get_activities() if os.environ.get("DROIDLOOP_SWEEP") else FEW


def view_id(node):
    """Android's id of the view is the low half of a node's id."""
    return int(node.identity.partition(":")[2]) & 0xFFFFFFFF


def listed_controls(droid, screen):
    """The line of each enabled control, with the ids of its views."""
    inspected, nodes, views = droid.inspect_screen(max_nodes=1000), screen.nodes, defaultdict(set)
    for each in inspected.nodes:
        if each.node_id < len(nodes) and nodes[each.node_id].identity:
            views[each.ref].add(view_id(nodes[each.node_id]))
    lines = (line for line in inspected.screen if re.match(r"e\d+ (?!list\b)", line))
    return [(line, views[line.split()[0]]) for line in lines if " disabled" not in line.rpartition('"')[2]]


def last_touch(droid):
    return droid.get_logcat(tags=["Touched"], max_lines=1).entries[-1:]


def sweep(droid, activity):
    """The outcome of a tap on each control."""
    droid.launch_app(package=API_DEMOS, activity=activity, extras=[{"name": "record", "value": "yes"}])
    touch, screen = last_touch(droid), parse_dump(droid.get_ui_hierarchy().xml)
    content = int(touch[0].message.split()[0]) if touch else None
    if screen.package != API_DEMOS or content not in map(view_id, screen.front.nodes):
        raise AndroidError(Code.LAUNCH_FAILED, "The window in front is not the one that records.", "")
    for line, views in listed_controls(droid, screen):
        try:
            droid.click_element(target=line.split()[0], observe=False)
        except AndroidError as error:
            if error.code not in (Code.ELEMENT_COVERED, Code.ELEMENT_STALE):
                raise
            yield "refused", f"{line}: {error.message}"
            continue
        before, touch = touch, last_touch(droid)
        if touch == before:
            yield "wrong", f"{line} went to no view"
        else:
            taker, name = touch[0].message.split()
            yield "right" if int(taker) in views else "wrong", f"{line} went to {name}"
    droid.press_key(key="back", observe=False)


def cause_of(error):
    causes = (event.crash.root_cause for event in getattr(error.result, "events", []) if event.crash)
    return next((f"{cause.exception}: {cause.message:.200}" for cause in causes), error.message)


@pytest.mark.timeout(3600)
def test_the_view_that_takes_each_touch_is_the_one_named(recording):
    droid, activities = recording
    counts = Counter()
    for activity in activities:
        outcomes = []
        try:
            outcomes += sweep(droid, activity)
        except AndroidError as error:
            outcomes.append((f"screens cut short by {error.code}", cause_of(error)))
            droid.stop_app(package=API_DEMOS, observe=False)
        for outcome, detail in outcomes:
            counts[outcome] += 1
            if outcome != "right":
                print(activity, outcome, detail, flush=True)
        counts["screens with a tap"] += any(outcome == "right" for outcome, _ in outcomes)
    print(dict(counts))
    assert not counts["wrong"]
    assert counts["screens with a tap"] >= (len(FEW) if activities is FEW else 100)
