"""Whether replies come too early on real apps: a seeded walk that looks again a while after each reply.

It runs the example and ApiDemos. DROIDLOOP_APPS adds other built projects, as a list of folders like PATH.
"""

import os
import random
import re
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.jvm_device import API, EXAMPLE
from benchmarks.options import Options
from benchmarks.report import REPOSITORY, Table, duration, verdict
from droidloop import AndroidError, AndroidService, Settings
from droidloop.cli.demo import demo_environ
from droidloop.cli.demo_jvm import with_build_tools
from droidloop.core.deadline import Deadline
from droidloop.operations.device.jvm.start import temporary_device

sys.path.append(str(REPOSITORY / "tests"))
from jvm_device import LOOPBACK_ONLY, make_api_demos_project

TRANSITIONS = 70
# Some screens have no way out, such as one that swallows the back key.
TRANSITIONS_PER_LAUNCH = 12
LOOK_AGAIN_SECONDS = 1
SHARE_OF_BACK_PRESSES = 0.25
# The example's planted bugs, its screens that never rest, and the way out to its sign-in form.
AVOIDED = re.compile(r'"(Back up|Split budget|Motion|Sign out)"')
TAPPABLE = re.compile(r"e\d+ (?!list|slider)(?!.* (disabled|covered|offscreen|hidden|hold)\b)")


@dataclass
class Walk:
    seconds: list[float] = field(default_factory=list)
    late: int = 0
    unsettled: int = 0
    failed_refs: int = 0
    crashes: int = 0


def run(options: Options) -> list[Table]:
    columns = ["App", "Transitions", "Followed by a late change", "Refs that failed", "Said to be still changing"]
    table = Table(f"Replies on a JVM device, API {API}", [*columns, "Ended by a crash", "Median reply"])
    with tempfile.TemporaryDirectory() as scratch:
        deadline = Deadline(7200)
        environ = demo_environ(scratch) | LOOPBACK_ONLY
        environ |= {"ANDROID_SERIAL": f"jvm-{API}", "ANDROID_MCP_TIMEOUT_SECONDS": "60"}
        others = [Path(each) for each in os.environ.get("DROIDLOOP_APPS", "").split(os.pathsep) if each]
        projects = [EXAMPLE, make_api_demos_project(Path(scratch, "ApiDemos")), *others]
        with temporary_device(Settings.from_env(environ, EXAMPLE), EXAMPLE, deadline, api=API):
            for project in (each for each in projects if options.wants(each.name)):
                settings = Settings.from_env(environ, project)
                if project is EXAMPLE:
                    settings = with_build_tools(settings, project, deadline, print)
                with AndroidService(settings) as android:
                    if project is EXAMPLE:
                        android.run_app(timeout=1800)
                    package = android.install_apk(variant="debug", skip_unchanged=True).package
                    walk = _walk(android, package, TRANSITIONS * options.repeat, options.verbose)
                early = f"{walk.late} ({verdict(walk.late == 0, '0')})"
                counts = (walk.failed_refs, walk.unsettled, walk.crashes)
                table.add(project.name, len(walk.seconds), early, *counts, duration(statistics.median(walk.seconds)))
    return [table]


def _walk(android: AndroidService, package: str, transitions: int, verbose: bool) -> Walk:
    walk, choice = Walk(), random.Random(1)
    tried = set()
    lines = _launch(android, package)
    while len(walk.seconds) < transitions:
        controls = [line for line in lines if TAPPABLE.match(line) and not AVOIDED.search(line)]
        # A control is tapped again only once the screen has no other, and then going back is likelier.
        untried = [line for line in controls if line.split()[0] not in tried]
        goes_back = choice.random() < (SHARE_OF_BACK_PRESSES if untried else 1 - SHARE_OF_BACK_PRESSES)
        control = choice.choice(untried or controls) if controls and not goes_back else None
        tried.update(control.split()[:1] if control else ())
        start = time.perf_counter()
        try:
            reply = android.click_element(target=control.split()[0]) if control else android.press_key(key="back")
            seconds = time.perf_counter() - start
            time.sleep(LOOK_AGAIN_SECONDS)
            # This answers at its first read, with all that has changed since the reply.
            late = android.wait_for_element(target="#no_such_element", state="gone").changes
            lines = android.inspect_screen().screen
        except AndroidError as error:
            print(
                f"{control}: {error.code}: {error.message} {getattr(error.result, 'events', [])!s:.400}",
                file=sys.stderr,
            )
            if error.code.startswith("ELEMENT_"):
                walk.failed_refs += 1
            else:
                walk.crashes += 1
            lines = _launch(android, package)
            continue
        if verbose or (late and reply.settled):
            print(f"{control or 'back'}, {duration(seconds)}, then {late}", file=sys.stderr)
        if not lines[0].startswith(f"app {package}"):
            lines = _launch(android, package)
        elif reply.changes or late:
            walk.seconds.append(seconds)
            if not reply.settled:
                walk.unsettled += 1
            elif late:
                walk.late += 1
            if len(walk.seconds) % TRANSITIONS_PER_LAUNCH == 0:
                lines = _launch(android, package)
    return walk


def _launch(android: AndroidService, package: str) -> list[str]:
    android.launch_app(package=package, clean=True)
    if package == "com.example.groceries":
        android.input_text(target="Email", text="ada@example.com")
        android.input_text(target="Password", text="correct horse")
        android.click_element(target="Sign in")
    return android.inspect_screen().screen
