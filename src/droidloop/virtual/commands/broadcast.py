"""`am broadcast`, and the commands that tell which receivers there are."""

from collections.abc import Awaitable, Callable, Iterator

from droidloop.virtual.commands.intents import parse_intent
from droidloop.virtual.commands.services import ServiceError
from droidloop.virtual.shell.call import Call
from droidloop.virtual.system.packages import Package, Receiver
from droidloop.virtual.ui.activity import Intent

PROTECTED = tuple(
    f"android.intent.action.{name}" for name in ("BOOT_COMPLETED", "BATTERY_LOW", "SCREEN_ON", "TIME_TICK")
)
Deliver = Callable[[Package, Intent, str | None], Awaitable[tuple[int, str | None]]]
"""Runs an app's receivers, and gives the result's code and data."""


async def broadcast(call: Call, deliver: Deliver | None = None) -> None:
    """It completes in the same way when nothing receives the intent."""
    intent, component, _ = parse_intent(call, call.argv[2:], {"--include-stopped-packages"})
    call.print(f"Broadcasting: Intent {{ {intent.describe(component)} }}")
    if intent.action in PROTECTED:
        denial = f"not allowed to send broadcast {intent.action} from pid={call.process.pid}, uid={call.uid}"
        raise ServiceError(f"java.lang.SecurityException: Permission Denial: {denial}")
    package = call.android.packages.get(component.partition("/")[0] if component else intent.package or "")
    call.android.broadcasts.append((intent, package))
    code, data = await deliver(package, intent, component) if deliver and package else (0, None)
    quoted_data = "" if data is None else f', data="{data}"'
    call.print(f"Broadcast completed: result={code}{quoted_data}")


def query_receivers(call: Call) -> None:
    intent, component, _ = parse_intent(call, call.arguments, set())
    found = list(declared_receivers(call, intent, component))
    call.print(f"{len(found)} receivers found:" if found else "No receivers found")
    for index, (package, receiver) in enumerate(found):
        call.print(
            f"  Receiver #{index}:",
            "    priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false",
            "    ActivityInfo:",
            f"      name={package.class_name(receiver.name)}",
            f"      packageName={package.name}",
            f"      enabled=true exported={str(receiver.exported).lower()} directBootAware=false",
        )


def declared_receivers(call: Call, intent: Intent, component: str | None) -> Iterator[tuple[Package, Receiver]]:
    for package in call.android.packages:
        for receiver in package.receivers:
            if component:
                fits = package.component(component.partition("/")[2]) == package.component(receiver.name)
                fits = fits and component.startswith(f"{package.name}/")
            else:
                matches = (
                    each.matches(intent.action, intent.categories, intent.data, intent.mime)
                    for each in receiver.filters
                )
                fits = intent.package in (None, package.name) and any(matches)
            if fits:
                yield package, receiver


def dump_broadcasts(call: Call, wanted: str | None) -> None:
    """The receivers that apps have registered in code; and for all apps, what became of the last broadcasts."""
    android = call.android
    call.print("ACTIVITY MANAGER BROADCAST STATE (dumpsys activity broadcasts)", "  Registered Receivers:")
    lists = {
        process: f"ReceiverList{{9d1f0aa {process.pid} {process.name}/{process.uid}/u0 remote:41c7b95}}"
        for process in android.processes
    }
    for process in (each for each in lists if wanted in (None, each.name)):
        for action in process.receivers:
            call.print(f"  * {lists[process]}", "    Filter #0: BroadcastFilter{6b02e38}", f'      Action: "{action}"')
    call.print("", "  Receiver Resolver Table:", "", "  Historical broadcasts [modern]:")
    for index, (intent, package) in enumerate(reversed(android.broadcasts) if wanted is None else ()):
        call.print(f"  Historical Broadcast modern #{index}:", f"    Intent {{ {intent.describe(None)} }}")
        for process in (each for each in lists if package and each.name == package.name):
            if (exported := process.receivers.get(intent.action or "")) is not None:
                outcome = "DELIVERED" if exported else "SKIPPED"
                call.print(
                    f"    {outcome} terminal 0 (0) #0: BroadcastFilter{{6b02e38 {process.uid}/u0 {lists[process]}}}"
                )
