"""Each kind of call is interrupted in each way, just as one of its requests reaches the device.

By default these are the requests around the call's last change to the device. DROIDLOOP_EVERY_REQUEST=1 tries all.
"""

import os
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest
from apks import build_apk
from rig import NOTES

from droidloop.core.errors import AndroidError, Code
from droidloop.dispatch.render import render
from droidloop.virtual.system.processes import SIGKILL

FILE = "/sdcard/data.bin"
CONTENT = bytes(range(256)) * 1000
FLOW = f"appId: {NOTES}\n---\n- tapOn: Email\n- inputText: ab\n- assertVisible: ab\n"
CHANGING_COMMANDS = ("am start", "am force-stop", "cmd package install-commit")
# Far beyond what any of these calls needs: one that is still running then has not noticed the fault.
PATIENCE_SECONDS = 60


class Call(NamedTuple):
    operation: str
    arguments: dict
    is_right: Callable


def says(words):
    return lambda result: words in render(result).text


TYPE = {"name": "input_text", "input": {"target": "Email", "text": "ab", "observe": False}}
CALLS = {
    "read": Call("inspect_screen", {}, says('"Sign in"')),
    "action": Call("click_element", {"target": "Email"}, says("tapped")),
    "typing": Call("input_text", TYPE["input"], says("typed 2 characters")),
    "wait": Call("wait_for_element", {"target": "Welcome to Notes", "timeout": 0.3}, says("found")),
    "launch": Call("launch_app", {"package": NOTES, "stop_before_start": True}, says(f"launched {NOTES}")),
    "stop": Call("stop_app", {"package": NOTES, "observe": False}, says("stopped")),
    "shell": Call("run_shell", {"command": ["input", "tap", "5", "300"]}, lambda result: result.exit_code == 0),
    "log": Call("get_logcat", {"max_lines": 5}, lambda result: result.entries),
    "pull": Call("pull_file", {"remote_path": FILE}, lambda result: Path(result.local_path).read_bytes() == CONTENT),
    "install": Call("install_apk", {"local_path": "app.apk"}, lambda result: result.installed),
    "batch": Call("batch", {"actions": [TYPE, {"name": "get_current_app"}]}, lambda result: result.completed == 2),
    "flow": Call("run_maestro_flow", {"name": "flow", "element_timeout": 0.3}, says("passed")),
}


class Tripwire(list):
    """Stands in for a list of the phone's record, and so runs on the phone's thread as each request arrives."""

    def __init__(self, on_request):
        self._on_request = on_request

    def append(self, request):
        super().append(request)
        self._on_request()


def changes_made(android):
    lines = (" ".join(argv) for argv in android.record.commands)
    commands = (command for line in lines for command in CHANGING_COMMANDS if line.startswith(command))
    return Counter(commands) + Counter(each.kind for each in android.record.inputs)


class Trial:
    """One call, made again and again from the same screen."""

    def __init__(self, droid, phone, server, call):
        self._droid, self._phone, self._server, self._call = droid, phone, server, call
        self._repair = None

    def unplug(self, android):
        self._phone.unplug()
        self._repair = self._phone.replug

    def reboot(self, android):
        self.unplug(android)
        android.reboot(0)

    def kill_server(self, android):
        self._repair = self._server.restart
        self._server.stop()

    def cut_streams(self, android):
        self._repair = lambda: setattr(android.faults, "cut_output_after", None)
        android.faults.cut_output_after = 3
        for process in android.processes:
            if process.terminal:
                process.terminal.abort()

    def kill_helper(self, android):
        android.processes.signal(android.automation_client, SIGKILL)

    def hang_helper(self, android):
        android.automation_client.frozen = True
        self._repair = self._droid.release_device

    def run(self, fault=None, at=None):
        """The call's result or error, what it changed, and how many changes there were at each of its requests."""
        self._droid.launch_app(package=NOTES, stop_before_start=True, observe=False)
        assert "plain adb" not in self._droid.text("inspect_screen")
        progress = []

        def arm(android):
            def on_request():
                progress.append(changes_made(android).total())
                if len(progress) - 1 == at:
                    fault(self, android)

            record = android.record
            record.commands, record.inputs = [], []
            record.streams, record.helper_requests = Tripwire(on_request), Tripwire(on_request)

        self._phone.run(arm)
        outcome = self._outcome()
        at = None
        seen = outcome, self._phone.run(changes_made), list(progress)
        if self._repair:
            self._repair()
            self._repair = None
        return seen

    def _outcome(self):
        cancelled = threading.Event()
        watchdog = threading.Timer(PATIENCE_SECONDS, cancelled.set)
        watchdog.start()
        try:
            return self._droid.dispatcher.call(self._call.operation, self._call.arguments, cancelled=cancelled)
        except AndroidError as error:
            return error
        finally:
            watchdog.cancel()


FAULTS = [Trial.unplug, Trial.kill_server, Trial.reboot, Trial.cut_streams, Trial.kill_helper]


@pytest.mark.parametrize("kind", CALLS)
def test_an_interrupted_call_is_right_or_says_so_and_repeats_nothing(trusted, phone, adb_server, workdir, kind):
    phone.write_file(FILE, CONTENT)
    (workdir / ".maestro").mkdir()
    (workdir / ".maestro/flow.yaml").write_text(FLOW)
    if kind == "install":
        build_apk(workdir / "app.apk")
    call = CALLS[kind]
    trial = Trial(trusted, phone, adb_server, call)
    outcome, intended, progress = trial.run()
    assert not isinstance(outcome, AndroidError) and call.is_right(outcome), outcome

    acting = max(at for at, changes in enumerate(progress) if changes < intended.total() or not intended)
    after = min(acting + 1, len(progress) - 1)
    cases = dict.fromkeys([(Trial.unplug, acting), *((fault, after) for fault in FAULTS)])
    if os.environ.get("DROIDLOOP_EVERY_REQUEST"):
        # A hang takes seconds to tell from a slow app.
        cases = [(Trial.hang_helper, after), *((fault, at) for fault in FAULTS for at in range(len(progress)))]
    problems = []
    for fault, at in cases:
        outcome, changes, _ = trial.run(fault, at)
        problems += [f"{fault.__name__} at {at}: {each}" for each in problems_of(call, outcome, changes, intended)]
    assert not problems, "\n".join(problems)
    assert all(path.read_bytes() == CONTENT for path in workdir.parent.rglob("*data.bin"))


def problems_of(call, outcome, changes, intended):
    if changes - intended:
        yield f"repeated {changes - intended}"
    if not isinstance(outcome, AndroidError):
        if not call.is_right(outcome) or changes != intended:
            yield f"wrong result after {dict(changes)}: {render(outcome).text}"
    elif outcome.code not in (Code.OUTCOME_UNKNOWN, Code.ADB_NOT_FOUND) and not outcome.code.retryable:
        yield f"blames something else: {outcome}"
    elif changes and (outcome.retryable or not warns(outcome)):
        yield f"invites a repeat after {dict(changes)}: {outcome}"


def warns(error):
    return error.code is Code.OUTCOME_UNKNOWN or "may have been carried out" in error.next_step
