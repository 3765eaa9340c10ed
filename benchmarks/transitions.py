"""Whether replies come too early on real apps: a seeded walk that looks again a while after each reply.

A late change is not held against the reply if the same lines go on changing with no action at all, as a clock's do.
It runs the example and ApiDemos. DROIDLOOP_APPS adds other built projects, as a list of folders like PATH.
"""

import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.jvm_device import API, EXAMPLE
from benchmarks.options import Options
from benchmarks.report import REPOSITORY, Table, duration, verdict
from droidloop import AndroidError, AndroidService, Settings
from droidloop.cli.demo import demo_environ
from droidloop.core.deadline import Deadline
from droidloop.core.errors import Code
from droidloop.operations.device.jvm.start import temporary_device

sys.path.append(str(REPOSITORY / "tests"))
from jvm_device import LOOPBACK_ONLY, make_api_demos_project

TRANSITIONS = 70
# Some screens have no way out, such as one that swallows the back key.
TRANSITIONS_PER_LAUNCH = 12
LOOK_AGAIN_SECONDS = 1
WATCH_SECONDS, WATCH_EVERY_SECONDS = 6, 0.25
SHARE_OF_BACK_PRESSES = 0.25
# The example's planted bugs, its screens that never rest, and the way out to its sign-in form.
AVOIDED = re.compile(r'"(Back up|Split budget|Motion|Sign out)"')
TAPPABLE = re.compile(r"e\d+ (?!list|slider)(?!.* (disabled|covered|offscreen|hidden|hold)\b)")


LATE, FAILED_REF, RESTLESS, UNSETTLED = "Late changes", "Refs that failed", "Changes by itself", "Said to be unsettled"
CRASH, LIMIT, OTHER_ERROR = "The app's crashes", "Device limits", "Other errors"


@dataclass
class Walk:
    seconds: list[float] = field(default_factory=list)
    findings: Counter[str] = field(default_factory=Counter)

    def note(self, finding: str, step: str, detail: object) -> None:
        self.findings[finding] += 1
        print(f"{finding}: {step}: {detail!s:.400}", file=sys.stderr)


def run(options: Options) -> list[Table]:
    faults, remarks = (LATE, FAILED_REF), (RESTLESS, UNSETTLED, CRASH, LIMIT, OTHER_ERROR)
    table = Table(f"Replies on a JVM device, API {API}", ["App", "Transitions", *faults, *remarks, "Median reply"])
    with tempfile.TemporaryDirectory() as scratch:
        deadline = Deadline(7200)
        environ = demo_environ(scratch) | LOOPBACK_ONLY
        environ |= {"ANDROID_SERIAL": f"jvm-{API}", "ANDROID_MCP_TIMEOUT_SECONDS": "60"}
        others = [Path(each) for each in os.environ.get("DROIDLOOP_APPS", "").split(os.pathsep) if each]
        projects = [EXAMPLE, make_api_demos_project(Path(scratch, "ApiDemos")), *others]
        with temporary_device(Settings.from_env(environ, EXAMPLE), EXAMPLE, deadline, api=API):
            for project in (each for each in projects if options.wants(each.name)):
                settings = Settings.from_env(environ, project)
                with AndroidService(settings) as android:
                    if project is EXAMPLE:
                        android.run_app(timeout=1800)
                    package = android.install_apk(variant="debug", skip_unchanged=True).package
                    walk = _walk(android, package, TRANSITIONS * options.repeat, options.verbose)
                counts = [f"{walk.findings[each]} ({verdict(not walk.findings[each], '0')})" for each in faults]
                counts += [str(walk.findings[each]) for each in remarks]
                table.add(project.name, len(walk.seconds), *counts, duration(statistics.median(walk.seconds)))
    return [table]


def _walk(android: AndroidService, package: str, transitions: int, verbose: bool) -> Walk:
    walk, choice, tried = Walk(), random.Random(1), set[str]()
    lines = first_screen = _launch(android, package)
    while len(walk.seconds) < transitions:
        control = _choose(lines, tried, choice, may_go_back=lines != first_screen)
        step, start = control or "back", time.perf_counter()
        try:
            reply = android.click_element(target=_ref(control)) if control else android.press_key(key="back")
            seconds = time.perf_counter() - start
            late = _changes_after(android, LOOK_AGAIN_SECONDS)
            lines = android.inspect_screen().screen
        except AndroidError as error:
            crashes = [event.crash.root_cause for event in getattr(error.result, "events", []) if event.crash]
            cause = f"{crashes[0].exception}: {crashes[0].message}" if crashes else f"{error.code}: {error.message}"
            walk.note(_finding_of(android, error, step), step, cause)
            lines = _launch(android, package)
            continue
        if verbose:
            print(f"{step}, {duration(seconds)}", file=sys.stderr)
        if not lines[0].startswith(f"app {package}"):
            lines = _launch(android, package)
        elif reply.changes or late:
            walk.seconds.append(seconds)
            if not reply.settled:
                walk.note(UNSETTLED, step, late)
            elif late:
                walk.note(RESTLESS if _keep_changing(android, late) else LATE, step, late)
                lines = android.inspect_screen().screen
            if len(walk.seconds) % TRANSITIONS_PER_LAUNCH == 0:
                lines = _launch(android, package)
    return walk


def _choose(lines: list[str], tried: set[str], choice: random.Random, *, may_go_back: bool) -> str | None:
    """A control's line, or None for the back key. Once every control has been tried, going back is likelier."""
    controls = [line for line in lines if TAPPABLE.match(line) and not AVOIDED.search(line)]
    untried = [line for line in controls if _ref(line) not in tried]
    goes_back = choice.random() < (SHARE_OF_BACK_PRESSES if untried else 1 - SHARE_OF_BACK_PRESSES)
    if not controls or (goes_back and may_go_back):
        return None
    control = choice.choice(untried or controls)
    tried.add(_ref(control))
    return control


def _finding_of(android: AndroidService, error: AndroidError, step: str) -> str:
    if error.code.startswith("ELEMENT_"):
        return RESTLESS if _keep_changing(android, [step]) else FAILED_REF
    return {Code.APP_CRASHED: CRASH, Code.UNSUPPORTED: LIMIT}.get(error.code, OTHER_ERROR)


def _keep_changing(android: AndroidService, lines: list[str]) -> bool:
    """Whether each of these lines changes twice more, while nothing is done to the app."""
    changes, end = Counter[str](), time.monotonic() + WATCH_SECONDS
    while time.monotonic() < end:
        changes.update({_words(line) for line in _changes_after(android, WATCH_EVERY_SECONDS)})
    return all(changes[_words(line)] >= 2 for line in lines)


def _changes_after(android: AndroidService, seconds: float) -> list[str]:
    time.sleep(seconds)
    # This answers at its first read, with all that has changed since the last reply.
    return android.wait_for_element(target="#no_such_element", state="gone").changes or []


def _words(line: str) -> str:
    """A line or a change, without its sign and its numbers."""
    return re.sub(r"^[-+~] |\d+", "", line)


def _ref(line: str) -> str:
    return line.split()[0]


def _launch(android: AndroidService, package: str) -> list[str]:
    android.launch_app(package=package, clean=True)
    if package == "com.example.groceries":
        android.input_text(target="Email", text="ada@example.com")
        android.input_text(target="Password", text="correct horse")
        android.click_element(target="Sign in")
    return android.inspect_screen().screen
