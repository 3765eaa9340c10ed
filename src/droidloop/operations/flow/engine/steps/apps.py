"""Steps that start, stop, wipe or set up an app."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.packages import find_package
from droidloop.formats.maestro import commands
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.operations.app.launch import Extra, LaunchApp, OpenDeepLink
from droidloop.operations.app.permissions import SetPermissions
from droidloop.operations.app.remove import ClearAppData
from droidloop.operations.app.stop import StopApp
from droidloop.operations.flow.engine.needs import is_package
from droidloop.operations.flow.engine.steps.step import Step
from droidloop.runtime.operation import OwnApp

_BROWSERS = ("com.android.chrome", "org.mozilla.firefox")


def launch(step: Step, options: commands.LaunchApp) -> None:
    package = _package(step, options)
    grants_all = options.permissions is None and _may_grant(step, package)
    # A wipe takes permissions away, so it must come before any are set.
    wipes_first = options.clear_state and (grants_all or bool(options.permissions))
    if wipes_first:
        step.driver.call(ClearAppData(package=package))
    _set_permissions(step, package, options.permissions or {})
    if grants_all:
        try:
            _set_permissions(step, package, {"all": "allow"})
        except AndroidError as error:
            if error.result is None:
                raise
            step.state.warn(f"launchApp could not grant every permission: {error.message}")
    operation = LaunchApp(
        package=package,
        stop_before_start=options.stop_app,
        clean=options.clear_state and not wipes_first,
        extras=[_extra(step, name, value) for name, value in options.arguments.items()],
        observe=False,
    )
    step.driver.act(operation)


def stop(step: Step, options: commands.AppCommand, mode: Literal["force", "kill"]) -> None:
    if package := _installed_package(step, options):
        step.driver.act(StopApp(package=package, mode=mode, observe=False))


def clear_state(step: Step, options: commands.AppCommand) -> None:
    if package := _installed_package(step, options):
        step.driver.call(ClearAppData(package=package))


def set_permissions(step: Step, options: commands.SetPermissions) -> None:
    _set_permissions(step, _package(step, options), options.permissions)


def open_link(step: Step, options: commands.OpenLink) -> None:
    def open_in(package: str | None) -> None:
        step.driver.act(OpenDeepLink(uri=options.link, package=package, browsable=False, observe=False))

    if options.browser:
        open_in(next((each for each in _BROWSERS if find_package(step.driver.ctx.device, each)), None))
    elif options.auto_verify:
        # Maestro picks the flow's app in Android's "Open with" dialog. Naming the app has the same result.
        try:
            open_in(_package(step, commands.AppCommand()))
        except AndroidError as error:
            if error.code not in (Code.LAUNCH_FAILED, Code.APP_NOT_INSTALLED):
                raise
            open_in(None)
    else:
        open_in(None)


def _package(step: Step, options: commands.AppCommand) -> str:
    package = step.scoped.scope.expand(step.scoped.flow.app_id) if options.app_id is None else options.app_id
    if not is_package(package):
        raise FlowError("appId is not a package name. If it is a variable, pass it in params.")
    # An app that a script names was not known when the flow began.
    step.driver.packages.add(package)
    return package


def _installed_package(step: Step, options: commands.AppCommand) -> str | None:
    package = _package(step, options)
    if find_package(step.driver.ctx.device, package):
        return package
    step.warn(f"{package} is not installed, so {step.scoped.command.name} had nothing to do")
    return None


def _may_grant(step: Step, package: str) -> bool:
    try:
        step.driver.ctx.permit(OwnApp(package, "Granting permissions"))
    except AndroidError as error:
        if error.code is not Code.PERMISSION_DENIED:
            raise
        step.state.warn(f"launchApp left the permissions of {package} as they were, since it is not your project's app")
        return False
    return True


def _set_permissions(step: Step, package: str, permissions: Mapping[str, str]) -> None:
    if permissions:
        grant = [name for name, value in permissions.items() if value == "allow"]
        revoke = [name for name in permissions if name not in grant]
        step.driver.call(SetPermissions(package=package, grant=grant, revoke=revoke))


def _extra(step: Step, name: str, value: object) -> Extra:
    if isinstance(value, bool):
        return Extra(name, str(value).lower(), "boolean")
    if isinstance(value, int):
        return Extra(name, str(value), "int" if -(2**31) <= value < 2**31 else "long")
    if not isinstance(value, float):
        return Extra(name, str(value))
    if step.driver.ctx.device.api >= 33:
        return Extra(name, str(value), "double")
    step.state.warn(f"launchApp passed {name} as a float, since adb cannot pass a double before Android 13")
    return Extra(name, str(value), "float")
