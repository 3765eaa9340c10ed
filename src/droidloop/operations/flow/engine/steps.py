"""What each simple command of a flow does, in terms of our own operations."""

from __future__ import annotations

import io
from collections.abc import Mapping
from contextlib import suppress

from droidloop.core.errors import AndroidError, Code
from droidloop.core.secrets import Secrets
from droidloop.device import configuration
from droidloop.device.ui.screenshot import capture
from droidloop.formats.maestro import commands, values
from droidloop.formats.maestro.commands import Query
from droidloop.formats.maestro.random_text import random_text
from droidloop.formats.maestro.variables import Scope
from droidloop.formats.maestro.walk import ScopedCommand
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.formats.screen.model import Node
from droidloop.operations.app.launch import Extra, LaunchApp, OpenDeepLink
from droidloop.operations.app.permissions import SetPermissions
from droidloop.operations.app.remove import ClearAppData
from droidloop.operations.app.stop import StopApp
from droidloop.operations.device.configure import ConfigureDevice
from droidloop.operations.device.display import SetOrientation
from droidloop.operations.flow.engine import gestures
from droidloop.operations.flow.engine.driver import FlowDriver, not_visible
from droidloop.operations.flow.engine.needs import is_package
from droidloop.operations.input.key import PressKey
from droidloop.operations.input.text import InputText
from droidloop.operations.screen.record import RecordScreen
from droidloop.runtime.operation import OwnApp

_MAX_WARNINGS = 50
_FOCUS_SECONDS = 2
_BROWSER = "com.android.chrome"


class Steps:
    def __init__(self, driver: FlowDriver, params: Mapping[str, str]) -> None:
        self._driver = driver
        self._ctx = driver.ctx
        self._hide = Secrets(params.values()).hide
        self._clipboard = ""
        self._recording = False
        self.warnings: list[str] = []
        self.artifacts: list[str] = []

    def warn(self, message: str) -> None:
        if len(self.warnings) < _MAX_WARNINGS and message not in self.warnings:
            self.warnings.append(message)

    def finish(self) -> None:
        """Save a recording that a failure has cut short."""
        with suppress(AndroidError):
            self._stop_recording()

    def perform(self, scoped: ScopedCommand) -> None:
        driver, name, scope = self._driver, scoped.command.name, Scope(scoped.scope.values)
        options = scope.fill(scoped.command.options)
        if not isinstance(options, commands.AssertTrue):
            for missing in scope.missing:
                self.warn(f'{scoped.command.where}: ${{{missing}}} has no value, so it reads "undefined"')
        match options:
            case Query():
                self._on_element(name, options)
            case commands.AppCommand():
                self._on_app(scoped, options)
            case commands.AssertTrue():
                if not values.is_true(options.condition):
                    raise FlowError("The condition is false.")
            case commands.ExtendedWaitUntil():
                seconds = driver.timeout if options.timeout is None else values.number(options.timeout) / 1000
                self._expect(options.visible, options.not_visible, seconds)
            case commands.WaitForAnimationToEnd():
                driver.wait_for_rest(values.number(options.timeout) / 1000)
            case commands.InputText() if name == "setClipboard":
                self._clipboard = options.text
            case commands.InputText():
                self._type(options.text, scoped, missing=scope.missing)
            case commands.EraseText():
                self._erase(options.characters_to_erase)
            case commands.PressKey():
                self._press(str(values.KEYS[values.choice(options.key, values.KEYS)]))
            case commands.Swipe():
                gestures.swipe(driver, options)
            case commands.ScrollUntilVisible():
                gestures.scroll_until_visible(driver, options)
            case commands.OpenLink():
                package = _BROWSER if options.browser else None
                driver.act(OpenDeepLink(uri=options.link, package=package, observe=False))
            case commands.SetOrientation():
                rotation = values.ORIENTATIONS[values.choice(options.orientation, values.ORIENTATIONS)]
                driver.act(SetOrientation(orientation=rotation, observe=False))
            case commands.SetMode():
                self._set_mode(name, values.choice(options.value, values.SWITCH) == "enabled")
            case commands.TakeScreenshot():
                self._screenshot(options)
            case commands.Capture():
                self._ctx.call(RecordScreen(mode="start"))
                self._recording = True
            case _ if name.startswith("inputRandom"):
                self._type(random_text(name, getattr(options, "length", 0)), scoped)
            case _:
                self._without_options(name, scoped)

    def _without_options(self, name: str, scoped: ScopedCommand) -> None:
        device = self._ctx.device
        match name:
            case "back":
                self._press("back")
            case "hideKeyboard":
                if self._driver.view().screen.keyboard:
                    self._press("hide_keyboard")
            case "scroll":
                gestures.swipe(self._driver, commands.Swipe(direction="UP"))
            case "pasteText":
                self._type(self._clipboard, scoped)
            case "stopRecording":
                self._stop_recording()
            case "toggleAirplaneMode":
                self._set_mode(name, not configuration.read_airplane_mode(device))
            case "toggleDarkMode":
                self._set_mode(name, not configuration.read_dark_mode(device))
            case "assertDarkMode" | "assertLightMode":
                if bool(dark := configuration.read_dark_mode(device)) != (name == "assertDarkMode"):
                    raise FlowError(f"Dark mode is {'on' if dark else 'off'}.")
            case _:
                assert name == "clearKeychain", "Android has no keychain, and the other commands go to Maestro"

    def _on_element(self, name: str, query: Query) -> None:
        driver = self._driver
        if name.endswith("On"):
            gestures.tap(driver, name, query)
        elif name == "copyTextFrom":
            node = driver.find(query, optional=query.optional)
            self._clipboard = node.text or node.hint or node.description
        elif name == "assertVisible":
            self._expect(query, None, driver.timeout)
        else:
            self._expect(None, query, driver.timeout)

    def _expect(self, visible: Query | None, hidden: Query | None, seconds: float) -> None:
        driver = self._driver
        if visible and not driver.wait(lambda: driver.shows(visible), seconds):
            raise not_visible(visible, seconds)
        if hidden and not driver.wait(lambda: not driver.shows(hidden), seconds):
            raise FlowError(f"The element is still visible after {seconds:g} s.")

    def _on_app(self, scoped: ScopedCommand, options: commands.AppCommand) -> None:
        package, name = scoped.app_id, scoped.command.name
        if not is_package(package):
            raise FlowError("appId is not a package name. If it is a variable, pass it in params.")
        if isinstance(options, commands.LaunchApp):
            self._launch(package, options)
        elif isinstance(options, commands.SetPermissions):
            self._set_permissions(package, options.permissions)
        elif name == "clearState":
            self._driver.call(ClearAppData(package=package))
        else:
            self._driver.act(StopApp(package=package, mode="kill" if name == "killApp" else "force", observe=False))

    def _launch(self, package: str, options: commands.LaunchApp) -> None:
        grants_all = options.permissions is None and self._is_own(package)
        # A wipe takes permissions away, so with any to set it cannot be left to the launch.
        wipes_first = options.clear_state and (grants_all or bool(options.permissions))
        if wipes_first:
            self._driver.call(ClearAppData(package=package))
        self._set_permissions(package, options.permissions or {})
        if grants_all:
            try:
                self._set_permissions(package, {"all": "allow"})
            except AndroidError as error:
                if error.result is None:
                    raise
                self.warn(f"launchApp could not grant every permission: {error.message}")
        launch = LaunchApp(
            package=package,
            stop_before_start=options.stop_app,
            clean=options.clear_state and not wipes_first,
            extras=[_extra(name, value) for name, value in options.arguments.items()],
            observe=False,
        )
        self._driver.act(launch)

    def _is_own(self, package: str) -> bool:
        try:
            self._ctx.permit(OwnApp(package, "Granting permissions"))
        except AndroidError as error:
            if error.code is not Code.PERMISSION_DENIED:
                raise
            self.warn(f"launchApp left the permissions of {package} as they were, since it is not an own app")
            return False
        return True

    def _set_permissions(self, package: str, permissions: Mapping[str, str]) -> None:
        if permissions:
            grant = [name for name, value in permissions.items() if value == "allow"]
            revoke = [name for name in permissions if name not in grant]
            self._driver.call(SetPermissions(package=package, grant=grant, revoke=revoke))

    def _focused_field(self) -> Node:
        def focused() -> list[Node]:
            return [node for node in self._driver.view().screen.nodes if node.focused and node.editable]

        if fields := self._driver.wait(focused, min(_FOCUS_SECONDS, self._driver.timeout)):
            return fields[-1]
        raise FlowError("No text field has the focus. Tap one first.")

    def _type(self, text: str, scoped: ScopedCommand, missing: list[str] | None = None) -> None:
        if not text:
            return
        field = self._focused_field()
        # Each wrong password brings an account closer to being locked.
        if missing and field.password:
            raise FlowError(
                f"${{{missing[0]}}} has no value. Pass it in params, or set ANDROID_MCP_SECRET_{missing[0]}."
            )
        try:
            self._driver.act(InputText(text=text, observe=False))
        except AndroidError as error:
            if error.code is not Code.TEXT_MISMATCH:
                raise
            # A flow may type too much on purpose, to assert that the field refuses it.
            self.warn(f"{scoped.command.where}: the field does not hold all that was typed")

    def _erase(self, characters: int) -> None:
        field = self._focused_field()
        if 0 < len(field.text) <= characters:
            # Backspace would leave whatever lies to the right of the cursor.
            self._driver.act(InputText(text="", observe=False))
        elif field.text and characters > 0:
            for _ in range(characters - 1):
                self._driver.call(PressKey(key="del", observe=False))
            self._press("del")

    def _press(self, key: str) -> None:
        self._driver.act(PressKey(key=key, observe=False))

    def _set_mode(self, name: str, on: bool) -> None:
        self._driver.act(ConfigureDevice(dark_mode=on) if "Dark" in name else ConfigureDevice(airplane_mode=on))

    def _screenshot(self, options: commands.TakeScreenshot) -> None:
        crop = self._driver.find(options.crop_on).bounds if options.crop_on else None
        png = capture(self._driver.session).png
        path = self._ctx.workspace.new_artifact("flows", f"{self._hide(options.path)}.png")
        if crop:
            from PIL import Image

            Image.open(io.BytesIO(png)).crop(crop).save(path)
        else:
            path.write_bytes(png)
        self.artifacts.append(str(path))

    def _stop_recording(self) -> None:
        if self._recording:
            self._recording = False
            self.artifacts.append(str(self._ctx.call(RecordScreen(mode="stop")).local_path))


def _extra(name: str, value: object) -> Extra:
    if isinstance(value, bool):
        return Extra(name, str(value).lower(), "boolean")
    if isinstance(value, int):
        return Extra(name, str(value), "int" if -(2**31) <= value < 2**31 else "long")
    return Extra(name, str(value), "float" if isinstance(value, float) else "string")
