"""The permissions that a whole flow needs, known before its first step."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PureWindowsPath

import msgspec

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Package
from droidloop.formats.maestro import commands
from droidloop.formats.maestro.library import Library
from droidloop.formats.maestro.variables import has_script, has_variables
from droidloop.formats.maestro.walk import ScopedCommand
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.runtime.operation import Dangerous, Need, OwnApp

# Maestro puts a link between double quotes in a command for the device's shell.
_ENDS_THE_QUOTES = re.compile(r'["`\n]|\$[({]|\\$')


def is_package(text: str) -> bool:
    try:
        msgspec.convert(text, Package)
    except msgspec.ValidationError:
        return False
    return True


def wipes(scoped: ScopedCommand) -> bool:
    options = scoped.command.options
    return scoped.command.name == "clearState" or (isinstance(options, commands.LaunchApp) and options.clear_state)


def needs_of(
    reachable: Iterable[ScopedCommand], is_installed: Callable[[str], bool], *, native: bool
) -> Iterator[Need]:
    """What the commands themselves ask for."""
    for scoped in reachable:
        command, options = scoped.command, scoped.command.options
        if native and isinstance(options, commands.AppCommand) and has_variables(scoped.app_id):
            # A script names the app, so the step itself is checked when it runs.
            continue
        if command.name == "clearState" and is_package(scoped.app_id) and not is_installed(scoped.app_id):
            continue
        if wipes(scoped):
            yield _own_app(scoped, "clearState")
        if isinstance(options, commands.LaunchApp | commands.SetPermissions) and options.permissions:
            yield _own_app(scoped, "Setting permissions")
        if isinstance(options, commands.AddMedia):
            yield Dangerous(f"addMedia ({command.where})")


def maestro_needs_of(reachable: Iterable[ScopedCommand], library: Library) -> Iterator[Need]:
    """What Maestro does besides, unchecked by us. Raises for a file that it must not touch."""
    for scoped in reachable:
        options, where = scoped.command.options, scoped.command.where
        if isinstance(options, commands.LaunchApp) and options.permissions is None:
            yield _own_app(scoped, "Maestro's grant of every permission to a launchApp without `permissions: {}`")
        if isinstance(options, commands.AppCommand | commands.OpenLink) and not is_package(scoped.app_id):
            yield Dangerous(f"An appId that is not a plain package name, which Maestro gives to a shell ({where}),")
        if isinstance(options, commands.OpenLink) and _ENDS_THE_QUOTES.search(scoped.scope.expand(options.link)):
            yield Dangerous(f"A link with shell syntax or a script, which Maestro gives to a shell ({where}),")
        paths = options.files if isinstance(options, commands.AddMedia) else []
        for path in [options.path] if isinstance(options, commands.Capture) else paths:
            if has_script(path):
                yield Dangerous(f"A host path that a script works out ({where})")
            else:
                _confine(scoped, scoped.scope.expand(path), library)


def _own_app(scoped: ScopedCommand, action: str) -> Need:
    action = f"{action} ({scoped.command.where})"
    if has_variables(scoped.app_id):
        return Dangerous(f"{action} for an app that a script names")
    if not is_package(scoped.app_id):
        message = f"{scoped.command.where}: appId is not a package name."
        raise AndroidError(Code.INVALID_FLOW, message, "Correct it, or pass its variable in params.")
    return OwnApp(scoped.app_id, action)


def _confine(scoped: ScopedCommand, path: str, library: Library) -> None:
    try:
        if scoped.command.name in ("assertScreenshot", "addMedia"):
            library.referenced(path, scoped.flow.path)
        elif (written := PureWindowsPath(path)).anchor or ".." in written.parts:
            raise FlowError("A capture's path must stay inside the run's folder.")
    except FlowError as error:
        raise AndroidError(Code.PERMISSION_DENIED, f"{scoped.command.where}: {error.message}") from None
