"""`uiautomator dump` and `screencap`."""

import asyncio

from droidloop.virtual.commands.window import DISPLAY_IDS
from droidloop.virtual.shell.call import Call, Failure, command
from droidloop.virtual.ui.dump import dump
from droidloop.virtual.ui.paint import screenshot

SEVERAL_DISPLAYS = (
    "[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display "
    "found, however this default is not guaranteed to be consistent across captures. A display id should be "
    "specified.\nA display ID can be specified with the [-d display-id] option.\n"
    'See "dumpsys SurfaceFlinger --display-id" for valid display IDs.'
)


@command("uiautomator")
async def uiautomator(call: Call) -> None:
    android, screen = call.android, call.android.screen
    _, operands = call.options("", "compressed")
    if operands[:1] != ["dump"]:
        raise call.unsupported()
    if not android.take_automation(call.process):
        raise Failure("Killed ", 137)
    if screen.activity and screen.activity.animating:
        await asyncio.sleep(0.2)
        raise Failure("ERROR: could not get idle state.", 0)
    if screen.frozen:
        await asyncio.sleep(0.5)
    if screen.frozen or not screen.windows:
        raise Failure("ERROR: null root node returned by UiTestAutomationBridge.", 0)
    path = operands[1] if len(operands) > 1 else "/sdcard/window_dump.xml"
    xml = dump(android, "uiautomator").encode()
    if path in ("/dev/tty", "/dev/stdout"):
        call.streams.stdout(xml)
    else:
        # The dumper logs a failed write, and goes on to report success.
        android.files.write(call.path(path), b"" if android.faults.disk_full else xml, call.uid)
    call.print(f"UI hierchary dumped to: {path}")


@command("screencap")
def screencap(call: Call) -> None:
    android = call.android
    options, names = call.options("pd:")
    if "-p" not in options and not "".join(names).endswith(".png"):
        raise call.unsupported()
    if android.faults.second_display and android.api >= 34 and "-d" not in options:
        call.warn(SEVERAL_DISPLAYS)
    main_display = str(DISPLAY_IDS[0] if android.api >= 29 else 0)
    if options.get("-d", main_display) != main_display:
        raise Failure("Failed to take screenshot. Capturing failed.")
    if (png := screenshot(android)) is None:
        raise Failure("Capturing failed.")
    if names:
        android.files.write(call.path(names[0]), png, call.uid)
    else:
        call.streams.stdout(png)
