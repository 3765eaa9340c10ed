"""`am`, and `dumpsys activity`."""

import time
from dataclasses import replace

from droidloop.virtual.commands.broadcast import broadcast, dump_broadcasts
from droidloop.virtual.commands.instrument import instrument
from droidloop.virtual.commands.intents import parse_intent
from droidloop.virtual.commands.services import ServiceError
from droidloop.virtual.shell.call import Call, cmd_service, dumpsys_service
from droidloop.virtual.system.activities import Launch
from droidloop.virtual.system.crashes import HANDLER_FRAMES, Throwable
from droidloop.virtual.system.packages import Package
from droidloop.virtual.system.processes import SIGKILL, UIDS_PER_USER
from droidloop.virtual.ui.activity import Intent

WARNINGS = {
    "HOT": "its current task has been brought to the front",
    "DELIVERED": "intent has been delivered to currently running top-most instance.",
}
EXIT_REASONS = {
    1: "EXIT_SELF",
    2: "SIGNALED",
    4: "APP CRASH(EXCEPTION)",
    5: "APP CRASH(NATIVE)",
    6: "ANR",
    8: "PERMISSION CHANGE",
    10: "USER REQUESTED",
    16: "PACKAGE UPDATED",
}
RESOLVER = "com.android.internal.app.ResolverActivity"


class _NotStarted(Exception):
    pass


@cmd_service("activity")
async def am(call: Call) -> int | None:
    android, activities = call.android, call.android.activities
    package, process = android.packages.get(call.argv[-1]), android.processes.named(call.argv[-1])
    match call.arguments:
        case ["start" | "start-activity", *_]:
            return await _start(call)
        case ["broadcast", *_]:
            await broadcast(call)
        case ["instrument", *_]:
            return await instrument(call)
        case ["get-current-user"]:
            call.print(str(android.faults.current_user))
        case ["force-stop", _] | ["force-stop", "--user", _, _]:
            if package:
                activities.force_stop(package)
            _end_in_other_users(call)
        case ["kill", _] | ["kill", "--user", _, _]:
            if process and package and activities.in_background(package.name):
                activities.kill(process, 10, "kill background", keep_task=True)
            _end_in_other_users(call)
        case ["crash", _]:
            if process and package:
                error = Throwable("android.app.RemoteServiceException", "shell-induced crash", HANDLER_FRAMES)
                android.crashes.java(process, error)
        case _:
            raise call.unsupported()
    return 0


def _end_in_other_users(call: Call) -> None:
    """Without --user, a stop or a kill is for every user."""
    for process in call.android.processes:
        if "--user" not in call.argv and process.uid >= UIDS_PER_USER and process.name == call.argv[-1]:
            call.android.processes.signal(process, SIGKILL)


async def _start(call: Call) -> int:
    android = call.android
    intent, component, switches = parse_intent(call, call.argv[2:], {"-W", "-S"})
    report = call.print if "-W" in switches else call.warn
    stopped = android.packages.get(component.partition("/")[0] if component else intent.package or "")
    if "-S" in switches and stopped:
        call.print(f"Stopping: {stopped.name}")
        android.activities.force_stop(stopped)
    call.print(f"Starting: Intent {{ {intent.describe(component)} }}")
    try:
        package, name = _named(call, intent, component) if component else _resolved(call, intent)
    except _NotStarted as error:
        report(str(error))
        return int(android.api >= 35)
    launch = android.activities.start(package, name, intent)
    if "-W" in switches:
        launch = await android.activities.wait_until_drawn(package, launch)
    if launch.state in WARNINGS:
        report(f"Warning: Activity not started, {WARNINGS['HOT' if android.api < 28 else launch.state]}")
    if "-W" in switches:
        _print_timing(call, package, name, launch)
    return 0


def _named(call: Call, intent: Intent, component: str) -> tuple[Package, str]:
    package_name, slash, name = component.partition("/")
    if not slash or not name:
        raise ServiceError(f"java.lang.IllegalArgumentException: Bad component name: {component}")
    if package := call.android.packages.get(package_name):
        if package.class_name(name) in map(package.class_name, package.private_activities):
            raise ServiceError(
                f"java.lang.SecurityException: Permission Denial: starting Intent {{ {intent.describe(component)} }} "
                f"from null (pid={call.process.pid}, uid=2000) not exported from uid {package.uid}"
            )
        exported = (*package.launchers, *package.activities, *package.links.values(), *package.actions.values())
        if package.class_name(name) in map(package.class_name, exported):
            return package, name
    whole = package_name + name if name.startswith(".") else name
    raise _NotStarted(f"Error type 3\nError: Activity class {{{package_name}/{whole}}} does not exist.")


def _resolved(call: Call, intent: Intent) -> tuple[Package, str]:
    # A launcher's filter lacks the category DEFAULT, so no implicit start finds it.
    is_launch = not intent.data and intent.action in (None, "android.intent.action.MAIN")
    to_home = "android.intent.category.HOME" in intent.categories
    found = [] if is_launch and not to_home else call.android.activities.resolve(intent, intent.package)
    if not found:
        sent = replace(intent, flags=intent.flags | 0x10000000)
        raise _NotStarted(f"Error: Activity not started, unable to resolve Intent {{ {sent.describe(None)} }}")
    return found[0] if len(found) == 1 else (call.android.packages["android"], RESOLVER)


def _print_timing(call: Call, package: Package, name: str, launch: Launch) -> None:
    android = call.android
    drawn = android.processes.named(package.name) is not None
    call.print("Status: ok")
    if android.api >= 29:
        call.print(f"LaunchState: {launch.state if drawn and launch.state != 'DELIVERED' else 'UNKNOWN (0)'}")
    call.print(f"Activity: {package.component(name)}")
    if drawn:
        names = ("TotalTime",) if android.api >= 29 else ("ThisTime", "TotalTime")
        call.print(*(f"{label}: {launch.milliseconds}" for label in names))
    call.print(f"WaitTime: {launch.milliseconds + launch.overhead}", "Complete")


@dumpsys_service("activity")
def dump_activity(call: Call) -> None:
    android = call.android
    match call.arguments:
        case ["activities"]:
            _print_activities(call)
        case ["broadcasts"] | ["broadcasts", _]:
            dump_broadcasts(call, "".join(call.arguments[1:]) or None)
        case ["top"]:
            for task in android.activities.tasks:
                top = task.activities[-1]
                call.print(f"TASK {task.package} id={task.id} userId=0")
                call.print(f"  ACTIVITY {top.package.component(top.name)} 4f1c2aa pid={top.process.pid}")
        case ["exit-info", *_] if android.api < 30:
            call.print("Bad activity command, or no activities match: exit-info", "Use -h for help.")
        case ["exit-info", name]:
            _print_exits(call, name)
        case _:
            raise call.unsupported()


def _print_activities(call: Call) -> None:
    android, describe = call.android, call.android.screen.describe_activity
    call.print("ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)")
    call.print("Display #0 (activities from top to bottom):")
    for task in reversed(android.activities.tasks):
        call.print(
            f"  * Task{{8c1d2e{task.id:x} #{task.id} type=standard A={task.package} U=0 sz={len(task.activities)}}}"
        )
        if task is android.activities.tasks[-1]:
            label = "topResumedActivity=" if android.api >= 33 else "mResumedActivity: "
            call.print(f"    {label}{describe(task.activities[-1])}")
        for index, activity in reversed(list(enumerate(task.activities))):
            call.print(f"    * Hist #{index}: {describe(activity)}")
    call.print("", f"  ResumedActivity: {describe(android.activities.top)}")


def _print_exits(call: Call, name: str) -> None:
    call.print("ACTIVITY MANAGER PROCESS EXIT INFO (dumpsys activity exit-info)")
    call.print("Last Timestamp of Persistence Into Persistent Storage: 1970-01-01 00:00:00.000")
    exits = [exit for exit in reversed(call.android.activities.exits) if exit.process.name == name][:16]
    if exits:
        call.print(f"  package: {name}", f"    Historical Process Exit for uid={exits[0].process.uid}")
    for index, (when, process, reason, description) in enumerate(exits):
        stamp = f"{time.strftime('%Y-%m-%d %H:%M:%S', time.gmtime(when))}.{int(when % 1 * 1000):03}"
        subreason = ["subreason=0 (UNKNOWN)"] if call.android.api >= 31 else []
        groups = (
            [
                f"timestamp={stamp}",
                f"pid={process.pid}",
                f"realUid={process.uid}",
                f"packageUid={process.uid}",
                "user=0",
            ],
            [f"process={name}", f"reason={reason} ({EXIT_REASONS[reason]})", *subreason, "status=0"],
            ["importance=100", "pss=0.00", "rss=0.00", f"description={description}", "state=empty", "trace=null"],
        )
        separator = " " if call.android.api >= 31 else "\n          "
        call.print(f"        ApplicationExitInfo #{index}:", *(f"          {separator.join(g)}" for g in groups))
