"""A React Native debug build loads its JavaScript from Metro, a server on the developer's machine."""

from __future__ import annotations

import re
import socket
from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.core.textfile import read_property
from droidloop.device.apps.packages import find_package
from droidloop.device.ports import reverse_port
from droidloop.project.gradle.outputs import built_packages
from droidloop.project.source.files import read_source
from droidloop.runtime.operation import Context

_DEFAULT_PORT = 8081
_CONNECT_SECONDS = 1


def connect_metro(ctx: Context, package: str) -> list[str]:
    """Reverse Metro's port if this is such a build of the project's app. Returns notes for the reply."""
    project = ctx.workspace.project_or_none
    port = _metro_port(project) if project else None
    if not project or not port or package not in built_packages(project):
        return []
    installed = find_package(ctx.device, package)
    if not installed or not installed.debuggable:
        return []
    try:
        host_port = reverse_port(ctx.device, port, replace=False)
    except AndroidError as error:
        if error.code is not Code.ADB_COMMAND_FAILED:
            raise
        return [f"warning: the app may not reach Metro. {error.message}"]
    if host_port and not _is_listening(host_port):
        return [f"warning: Metro is not listening on port {host_port}; start it with `npm start` and launch again"]
    return [f"port {port} is reversed for Metro"]


def _metro_port(project: Path) -> int | None:
    """None unless the project is the `android` folder of a React Native app."""
    if not re.search(r'"react-native"\s*:', read_source(project.parent / "package.json") or ""):
        return None
    port = read_property(project / "gradle.properties", "reactNativeDevServerPort") or ""
    return int(port) if re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536 else _DEFAULT_PORT


def _is_listening(port: int) -> bool:
    try:
        socket.create_connection(("localhost", port), _CONNECT_SECONDS).close()
    except OSError:
        return False
    return True
