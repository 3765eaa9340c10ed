"""Seeded random walks: every saved flow, and every resume, gets back to where the walk ended.

DROIDLOOP_WALKS=50 takes that many on each device, and longer ones.
"""

import os
import random
import re

import pytest
from example import GROCERIES
from jvm_device import sign_in_to_groceries
from rig import NOTES, resume_app

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError
from droidloop.device.ui.session import Session
from droidloop.operations.app.launch import LaunchApp
from droidloop.runtime.operation import Context

WALKS = int(os.environ.get("DROIDLOOP_WALKS", "0"))
STEPS = 20 if WALKS else 8
PASSWORD = "correct horse"
WORDS = ["Milk", "a (b) ${c}", "é ü 1+1", "42"]


class Walker:
    def __init__(self, droid, package, seed, start, avoid):
        self.droid, self.package, self.avoid = droid, package, re.compile(avoid)
        self.start = start
        self.random = random.Random(seed)
        self.has_scrolled = False

    def context(self):
        return Context(self.droid.dispatcher, LaunchApp(), Deadline(600), lambda message: None)

    def view(self):
        return Session(self.context().device).read()

    def place(self):
        """The screen's lines. After a scroll, a replay may rest at another offset, so what scrolls is left out."""
        view = self.view()
        elements = view.by_window[view.screen.front]
        if self.has_scrolled:
            elements = [each for each in elements if not any(node.scrollable for node in each.node.ancestors())]
        return [re.sub(r"^e\d+ | focused| covered", "", each.line()) for each in elements]

    def walk(self):
        self.start()
        for _ in range(STEPS):
            view = self.view()
            for name, arguments in self.choose(view):
                self.has_scrolled |= name == "scroll"
                try:
                    self.droid.call(name, **arguments)
                except AndroidError as error:
                    # A refusal, or a field that does not take the text, is part of a walk.
                    if not error.code.startswith(("ELEMENT_", "TEXT_")):
                        raise
            if self.view().screen.package != self.package:
                self.start()

    def choose(self, view):
        launch = ("launch_app", {"package": self.package})
        usable = [each for each in view.elements if each.ref and each.node.enabled and not each.covered]
        usable = [each for each in usable if not self.avoid.search(each.line())]
        controls = [each for each in usable if each.role not in ("list", "slider") and not each.node.editable]
        choices = [
            (0.5, [("press_key", {"key": "back"})]),
            (0.3, [("press_key", {"key": "home"}), launch]),
            (0.3, [("stop_app", {"package": self.package, "mode": "kill"}), launch]),
        ]
        if controls:
            control = self.random.choice(controls)
            choices.append((5, [("click_element", {"target": control.ref})]))
            if control.labels and control.node.bounds.area:
                choices.append((0.5, [("wait_for_element", {"target": control.ref})]))
                x, y = control.node.bounds.center
                choices.append((1, [("tap", {"x": x, "y": y})]))
            if control.node.long_clickable:
                choices.append((1, [("long_press", {"target": control.ref})]))
        if fields := [each for each in usable if each.role == "field"]:
            typing = {"target": self.random.choice(fields).ref, "text": self.random.choice(WORDS)}
            choices.append((3, [("input_text", typing)]))
        if any(each.role == "list" for each in usable):
            choices.append((3, [("scroll", {"direction": self.random.choice(["up", "up", "down"])})]))
        weights, calls = zip(*choices, strict=True)
        return self.random.choices(calls, weights)[0]

    def check(self, state=lambda: None):
        """`state` is whatever else must come out the same."""
        expected = self.place(), state()
        params = {"PASSWORD": PASSWORD}
        saved = self.droid.save_flow(name="walk", overwrite=True)
        try:
            self.droid.save_flow(name="walk", overwrite=True, verify=True, params=params)
        except AndroidError as error:
            pytest.fail(f"{error}\n{saved.yaml}", pytrace=False)
        assert (self.place(), state()) == expected, saved.yaml

        resumed = resume_app(self.droid, self.package, params=params, clean=True)
        assert resumed.complete, (resumed.stopped_before, resumed.reason, saved.yaml)
        assert (self.place(), state()) == expected, saved.yaml


@pytest.mark.parametrize("seed", range(WALKS or 1))
def test_on_the_virtual_device(owner, phone, seed):
    def notes():
        apps = phone.run(lambda android: [each for task in android.activities.tasks for each in task.activities])
        return [vars(note) for app in apps for note in getattr(app, "_notes", ())]

    def start():
        owner.launch_app(package=NOTES, clean=True)
        owner.input_text(target="Password", text=PASSWORD)
        owner.press_key(key="enter")

    # These crash, freeze, leave the app or change with time. "Remind" takes only digits.
    walker = Walker(owner, NOTES, seed, start, avoid="Export|[Cc]rash|Freeze|browser|Slow|Animation|Camera|Remind")
    walker.walk()
    walker.check(notes)


@pytest.mark.parametrize("seed", range(WALKS or 1))
def test_on_a_compose_app(client, jvm_environ, example, tmp_path, seed):
    droid = client(jvm_environ, cwd=example, FLOWS_ROOT=tmp_path)
    droid.install_apk(variant="debug", skip_unchanged=True)

    def start():
        droid.launch_app(clean=True)
        sign_in_to_groceries(droid)

    # These crash, freeze, need a server, or go away after some seconds.
    avoid = "Split budget|Back up|Offers|Undo|Sign out"
    # The quick walk stays out of the samples, so that a new one does not change its course.
    walker = Walker(droid, GROCERIES, seed, start, avoid if WALKS else f"{avoid}|Open drawer")
    walker.walk()
    walker.check()
