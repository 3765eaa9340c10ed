"""Commands that differ on the JVM device: those that reach into an app, and those whose answer would be made up."""

import base64
import re
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, cast

from droidloop.virtual.commands import activity, capture
from droidloop.virtual.commands.broadcast import broadcast, declared_receivers
from droidloop.virtual.commands.input import MODIFIERS, input_event
from droidloop.virtual.commands.intents import parse_intent
from droidloop.virtual.helper import HELPER_CLASS, STEP_MILLISECONDS, Answer
from droidloop.virtual.jvm.activities import intent_options
from droidloop.virtual.jvm.helper import ask_app, run_helper
from droidloop.virtual.jvm.process import JvmEndedError
from droidloop.virtual.shell.call import Call, Failure
from droidloop.virtual.system.android import Extensions
from droidloop.virtual.system.packages import Package
from droidloop.virtual.ui.activity import Intent
from droidloop.virtual.ui.keys import CODES

if TYPE_CHECKING:
    from droidloop.virtual.jvm.android import JvmAndroid


def replace_commands(extensions: Extensions) -> None:
    extensions.main_classes[HELPER_CLASS] = run_helper
    extensions.commands |= {"input": _input, "screencap": _screencap, "screenrecord": _refuse, "uiautomator": _refuse}
    extensions.dumpsys_services |= {"activity": _dump_activity}
    extensions.cmd_services |= {"activity": _am}
    extensions.dumpsys_services |= dict.fromkeys(("battery", "gfxinfo", "meminfo"), _refuse)


def _device(call: Call) -> "JvmAndroid":
    return cast("JvmAndroid", call.android)


def _refuse(call: Call) -> None:
    raise call.unsupported()


async def _am(call: Call) -> int | None:
    match call.arguments:
        case ["instrument", *_]:
            raise call.unsupported()
        case ["start", *options] if "-D" in options[:2]:
            call.argv.remove("-D")
            intent, component, _ = parse_intent(call, call.argv[2:], {"-W", "-S"})
            if package := call.android.packages.get(component.partition("/")[0] if component else intent.package or ""):
                call.android.activities.force_stop(package)
                _device(call).awaits_debugger = package.name
            try:
                return await activity.am(call)
            finally:
                _device(call).awaits_debugger = None
        case ["broadcast", *_]:
            await broadcast(call, partial(_deliver, call))
            return 0
        case ["crash", name]:
            if app := _device(call).apps.get(name):
                app.jvm.send("crash")
            return 0
    return await activity.am(call)


async def _deliver(call: Call, package: Package, intent: Intent, component: str | None) -> tuple[int, str | None]:
    android = _device(call)
    if any(receiver.exported for _, receiver in declared_receivers(call, intent, component)):
        android.activities.process_of(package)
    if app := android.apps.get(package.name):
        with suppress(JvmEndedError):
            arguments = [*(["-n", component] if component else []), *intent_options(intent)]
            result = await app.jvm.ask("broadcast", arguments=arguments)
            return result["code"], result["data"]
    return 0, None


def _dump_activity(call: Call) -> None:
    if app := _device(call).apps.get("".join(call.arguments)):
        # On Android each activity describes itself on its main thread. Only the heading is printed here.
        app.wake()
        call.print(f"TASK {app.package.name}")
    else:
        activity.dump_activity(call)


async def _screencap(call: Call) -> None:
    options, names = call.options("pd:")
    answer = await ask_app(_device(call), {"method": "screenshot"})
    if answer is None:
        capture.screencap(call)
    elif "-p" not in options and not "".join(names).endswith(".png"):
        raise call.unsupported()
    elif not answer.get("png"):
        raise Failure("Capturing failed.")
    elif names:
        call.android.files.write(call.path(names[0]), base64.b64decode(answer["png"]), call.uid)
    else:
        call.streams.stdout(base64.b64decode(answer["png"]))


async def _input(call: Call) -> None:
    android = _device(call)
    if android.screen.app is None:
        input_event(call)
        return
    words = call.argv[2:] if call.argv[1:2] in (["touchscreen"], ["keyboard"]) else call.arguments
    for request in _requests(call, words):
        if await ask_app(android, request) is None and request["method"] == "key":
            android.screen.keys.press(request["code"])


def _requests(call: Call, words: list[str]) -> list[Answer]:
    numbers = [int(float(word)) for word in words[1:] if re.fullmatch(r"-?\d+(\.\d*)?", word)]
    codes = [int(word) if word.isdecimal() else CODES.get(word.removeprefix("KEYCODE_"), 0) for word in words[1:]]
    match words[:1], numbers:
        case ["tap"], [x, y]:
            return [{"method": "tap", "x": x, "y": y, "hold_ms": 0}]
        case ["swipe"], [x1, y1, x2, y2, *duration]:
            steps = (duration[0] if duration else 300) // STEP_MILLISECONDS
            return [{"method": "swipe", "x1": x1, "y1": y1, "x2": x2, "y2": y2, "steps": steps}]
        case ["text"], _ if words[1:]:
            return [{"method": "type_keys", "text": words[1].replace("%s", " ")}]
        case ["keyevent"], _ if "--longpress" not in words:
            return [{"method": "key", "code": code} for code in codes]
        case ["keycombination"], _ if codes and set(codes[:-1]) <= set(MODIFIERS):
            return [{"method": "key", "code": codes[-1], "meta": sum({MODIFIERS[code] for code in codes[:-1]})}]
    raise call.unsupported()
