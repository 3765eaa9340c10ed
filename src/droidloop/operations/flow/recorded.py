"""The journal's steps as Maestro's commands."""

from __future__ import annotations

from typing import Any

from droidloop.device.journal import Step
from droidloop.device.ui.keys import HIDE_KEYBOARD, key_code, key_name
from droidloop.formats.maestro import values
from droidloop.formats.maestro.patterns import literal_pattern
from droidloop.formats.maestro.variables import escape
from droidloop.formats.maestro.writer import Data
from droidloop.formats.screen.locator import Locator
from droidloop.formats.screen.model import Rect
from droidloop.operations.input.scroll import Direction, stroke_across

_ORIENTATIONS = {str(ours): name for name, ours in values.ORIENTATIONS.items()}
_ORIENTATIONS |= {"portrait": "PORTRAIT", "landscape": "LANDSCAPE_LEFT"}
_KEY_NAMES = {code: name for name, code in values.KEYS.items()}
# By the direction of the finger: Maestro names the direction in which the list goes on.
_ONWARD = {"up": "DOWN", "down": "UP", "left": "RIGHT", "right": "LEFT"}
_TAPS = {"tap": "tapOn", "click_element": "tapOn", "long_press": "longPressOn"}
_DEFAULT_ERASE = 50


def target_selector(target: str) -> Data:
    """The selector for an `#id` or a label."""
    return {"id": literal_pattern(target[1:])} if target.startswith("#") and target[1:] else literal_pattern(target)


class Translation:
    def __init__(self, steps: list[Step], parameters: list[str | None]) -> None:
        self.commands: list[Data] = []
        self.warnings: list[str] = []
        self._app = steps[0].package
        for position, (step, parameter) in enumerate(zip(steps, parameters, strict=True)):
            following = (each for each in steps[position + 1 :] if each.operation != "scroll")
            self._add(step, parameter and f"${{{parameter}}}", next(following, None))

    def _add(self, step: Step, variable: str | None, following: Step | None) -> None:
        arguments, add = step.arguments, self.commands.append
        match step.operation:
            case "launch_app":
                self._launch(step, variable)
            case "tap" | "click_element" | "long_press":
                add({_TAPS[step.operation]: self._selector(step)})
            case "input_text":
                self._type(step, variable or escape(arguments.get("text") or ""))
            case "press_key":
                self._key(key_name(arguments["key"]))
            case "swipe" | "drag":
                start, end = ((arguments[f"{each}_x"], arguments[f"{each}_y"]) for each in ("from", "to"))
                add(_swipe(_point(start, step), _point(end, step), arguments))
                if step.operation == "drag":
                    self.warnings.append("a drag was saved as a swipe, since Maestro has no drag")
            case "scroll":
                self._scroll(step, following)
            case "open_deep_link":
                add({"openLink": variable or escape(arguments["uri"])})
            case "stop_app":
                name = "killApp" if arguments.get("mode") == "kill" else "stopApp"
                add(name if step.package == self._app else {name: step.package})
            case "set_orientation":
                add({"setOrientation": _ORIENTATIONS[arguments["orientation"]]})
            case _:
                self.warnings.append(f"{step.operation} was left out, since Maestro has no such command")

    def _launch(self, step: Step, variable: str | None) -> None:
        arguments = step.arguments
        if variable and "extras" not in arguments:
            self.warnings.append("the launch's extras were left out, since they held a parameter")
        if link := escape(arguments.get("deep_link") or "") if "deep_link" in arguments else variable:
            self.commands += ["clearState" if arguments.get("clean") else "stopApp", {"openLink": link}]
            return
        if arguments.get("activity"):
            self.warnings.append("Maestro launches an app only as from its icon, not at the activity that was named")
        options: dict[str, Data] = {"clearState": True} if arguments.get("clean") else {}
        # Without this Maestro grants everything, and the dialogs that were answered would not come.
        options["permissions"] = {}
        if extras := arguments.get("extras"):
            options["arguments"] = {escape(extra["name"]): _extra_value(extra) for extra in extras}
        self.commands.append({"launchApp": options})

    def _selector(self, step: Step) -> Data:
        element, arguments = step.element, step.arguments
        touched = (arguments["x"], arguments["y"]) if arguments.get("x") is not None else None
        if element is None or not element.has_name:
            where = touched or Rect(*(element or Locator()).bounds).center
            self.warnings.append(f"the touch at {where[0]},{where[1]} is saved as a point: no label or id names it")
            return {"point": _point(where, step, element)}
        selector = _named(element)
        bounds = Rect(*element.bounds)
        # On a slider or a canvas, the place is the point of the touch.
        if touched and not (element.text or element.label) and bounds.area:
            x, y = (touched[0] - bounds.left) * 100 // bounds.width, (touched[1] - bounds.top) * 100 // bounds.height
            if max(abs(x - 50), abs(y - 50)) > 10:
                selector["point"] = f"{x}%,{y}%"
        # Android asks only while the permission is still open.
        if step.answers_permission_dialog:
            selector["optional"] = True
        return selector["text"] if list(selector) == ["text"] else selector

    def _type(self, step: Step, text: str) -> None:
        if step.element:
            self.commands.append({"tapOn": self._selector(step)})
        if step.element or step.arguments.get("clear") or not text:
            longer = step.element.long_content if step.element else 0
            self.commands.append({"eraseText": longer + _DEFAULT_ERASE} if longer else "eraseText")
        if text:
            self.commands.append({"inputText": text})

    def _key(self, name: str) -> None:
        key = "hideKeyboard" if name == HIDE_KEYBOARD else _KEY_NAMES.get(key_code(name))
        if key is None:
            self.warnings.append(f"the key {name} was left out, since Maestro cannot press it")
        else:
            self.commands.append("back" if key == "Back" else key if name == HIDE_KEYBOARD else {"pressKey": key})

    def _scroll(self, step: Step, following: Step | None) -> None:
        arguments = step.arguments
        finger: Direction = arguments.get("direction") or "up"
        goal = following.element if following else None
        # How far a stroke goes differs from device to device, so a scroll is saved by what it was for.
        if arguments.get("until") or (goal and goal.text and goal.index is None and not step.element):
            element = target_selector(arguments["until"]) if arguments.get("until") else _named(goal or Locator())
            command: Data = {"scrollUntilVisible": {"element": element, "direction": _ONWARD[finger]}}
            if self.commands[-1] != command:
                self.commands.append(command)
            return
        area = Rect(*step.element.bounds) if step.element else Rect(0, 0, *(step.screen_size or (0, 0)))
        # Where the list is not known, a short stroke is the likelier to start on it.
        start, end = stroke_across(area, finger, min(arguments.get("amount", 0.7), 1 if step.element else 0.5))
        self.commands.append(_swipe(_point(start, step), _point(end, step), arguments))


def _named(element: Locator) -> dict[str, Data]:
    names = {"text": element.text, "id": element.id}
    selector: dict[str, Data] = {key: literal_pattern(name) for key, name in names.items() if name}
    return selector if element.index is None else {**selector, "index": element.index}


def _point(point: tuple[int, int], step: Step, element: Locator | None = None) -> str:
    """In percent, which carries over to other screens, unless a whole percent is too coarse to hit the element."""
    if step.screen_size and all(step.screen_size):
        screen = Rect(0, 0, *step.screen_size)
        x, y = (min(100, max(0, round(100 * each / size))) for each, size in zip(point, step.screen_size, strict=True))
        is_stroke = step.operation not in _TAPS and step.operation != "input_text"
        if is_stroke or (element and Rect(*element.bounds).contains(*values.Point(x, y, True).within(screen))):
            return f"{x}%,{y}%"
    return f"{point[0]},{point[1]}"


def _swipe(start: str, end: str, arguments: dict[str, Any]) -> Data:
    return {"swipe": {"start": start, "end": end, "duration": round(arguments.get("duration", 0.5) * 1000)}}


def _extra_value(extra: dict[str, str]) -> Data:
    value = extra["value"]
    try:
        match extra.get("type"):
            case "boolean":
                return value.lower() in ("true", "t", "1")
            case "int" | "long":
                return int(value)
            case "float":
                return float(value)
    except ValueError:
        pass
    return escape(value)
