"""The commands that the native engine carries out. A flow that can reach any other goes to Maestro."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from droidloop.formats.maestro.commands import Swipe
from droidloop.operations.flow.engine import gestures
from droidloop.operations.flow.engine.steps import apps, assertions, captures, keyboard, location, settings
from droidloop.operations.flow.engine.steps.step import Step

# The runner handles these itself, since it decides when their `${…}` are evaluated.
CONTROL_COMMANDS = ("runFlow", "retry", "repeat", "runScript", "evalScript")

# Each function gets the command's options, of the type that `COMMANDS` names, with their `${…}` filled in.
STEPS: dict[str, Callable[[Step, Any], object]] = {
    "tapOn": lambda step, query: gestures.tap(step.driver, query, query.repeat),
    "doubleTapOn": lambda step, query: gestures.tap(step.driver, query, 2),
    "longPressOn": lambda step, query: gestures.long_press(step.driver, query),
    "swipe": lambda step, options: gestures.swipe(step.driver, options),
    "scroll": lambda step, _: gestures.swipe(step.driver, Swipe(direction="UP")),
    "scrollUntilVisible": lambda step, options: gestures.scroll_until_visible(step.driver, options),
    "assertVisible": assertions.assert_visible,
    "assertNotVisible": assertions.assert_not_visible,
    "assertTrue": assertions.assert_true,
    "extendedWaitUntil": assertions.wait_until,
    "waitForAnimationToEnd": assertions.wait_for_animation,
    "launchApp": apps.launch,
    "stopApp": partial(apps.stop, mode="force"),
    "killApp": partial(apps.stop, mode="kill"),
    "clearState": apps.clear_state,
    "clearKeychain": lambda step, _: None,  # Android has no keychain.
    "setPermissions": apps.set_permissions,
    "openLink": apps.open_link,
    "inputText": keyboard.input_text,
    "inputRandomText": keyboard.input_letters,
    "inputRandomNumber": keyboard.input_digits,
    "inputRandomEmail": partial(keyboard.input_fake, name="internet.emailAddress"),
    "inputRandomPersonName": partial(keyboard.input_fake, name="name.fullName"),
    "inputRandomCityName": partial(keyboard.input_fake, name="address.cityName"),
    "inputRandomCountryName": partial(keyboard.input_fake, name="address.country"),
    "inputRandomColorName": partial(keyboard.input_fake, name="color.name"),
    "eraseText": keyboard.erase_text,
    "copyTextFrom": keyboard.copy_text,
    "setClipboard": keyboard.set_clipboard,
    "pasteText": keyboard.paste_text,
    "pressKey": keyboard.press_key,
    "back": keyboard.back,
    "hideKeyboard": keyboard.hide_keyboard,
    "setOrientation": settings.set_orientation,
    "setAirplaneMode": settings.set_airplane_mode,
    "toggleAirplaneMode": settings.toggle_airplane_mode,
    "setDarkMode": settings.set_dark_mode,
    "toggleDarkMode": settings.toggle_dark_mode,
    "assertDarkMode": partial(settings.assert_mode, dark=True),
    "assertLightMode": partial(settings.assert_mode, dark=False),
    "setLocation": location.set_location,
    "travel": location.travel,
    "takeScreenshot": captures.take_screenshot,
    "assertScreenshot": captures.assert_screenshot,
    "startRecording": captures.start_recording,
    "stopRecording": lambda step, _: captures.stop_recording(step.driver.ctx, step.state),
}


def runs_natively(command: str) -> bool:
    return command in STEPS or command in CONTROL_COMMANDS
