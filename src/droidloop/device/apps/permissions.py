"""Granting and revoking an app's permissions, judged by what the device reports afterwards."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import structs

from droidloop.core.result import Record
from droidloop.device.apps.packages import PackageInfo, require_package, without_stack
from droidloop.device.apps.users import user_option
from droidloop.device.device import Device

ALL = "all"
_PLATFORM = "android.permission."
# "All files access" is a switch in Settings, which sets an app-op. `pm grant` refuses it.
_ALL_FILES = "MANAGE_EXTERNAL_STORAGE"
_ALL_FILES_API = 30
_STORAGE = ("READ_EXTERNAL_STORAGE", "WRITE_EXTERNAL_STORAGE")
# Maestro's short names.
_GROUPS = {
    "bluetooth": ("BLUETOOTH_CONNECT", "BLUETOOTH_SCAN"),
    "calendar": ("READ_CALENDAR", "WRITE_CALENDAR"),
    "camera": ("CAMERA",),
    "contacts": ("READ_CONTACTS", "WRITE_CONTACTS"),
    "location": ("ACCESS_COARSE_LOCATION", "ACCESS_FINE_LOCATION"),
    "medialibrary": (*_STORAGE, "READ_MEDIA_AUDIO", "READ_MEDIA_IMAGES", "READ_MEDIA_VIDEO"),
    "microphone": ("RECORD_AUDIO",),
    "notifications": ("POST_NOTIFICATIONS",),
    "phone": ("CALL_PHONE", "ANSWER_PHONE_CALLS"),
    "sms": ("READ_SMS", "RECEIVE_SMS", "SEND_SMS"),
    "storage": _STORAGE,
}
_UNCHANGEABLE = re.compile("not a changeable permission|Unknown permission|managed by role")
# A manifest may request any text, which must not become an option of `pm`.
_NAME = re.compile(r"\w[\w.-]*")


class PermissionOutcome(Record):
    permission: str
    state: Literal["granted", "revoked", "not_requested", "not_changeable", "failed"]
    changed: bool = False
    reason: str | None = None


def set_permissions(
    device: Device, package: str, grant: Sequence[str], revoke: Sequence[str]
) -> list[PermissionOutcome]:
    before = with_all_files_access(device, require_package(device, package))
    wanted, named, unrequested = _plan(before, {**dict.fromkeys(grant, True), **dict.fromkeys(revoke, False)})
    # Only what differs is sent, since a revocation ends the app's process.
    answers = {
        permission: _change(device, package, permission, granted)
        for permission, granted in wanted.items()
        if before.holds(permission) != granted
    }
    # From Android 14 a refusal can be silent.
    after = with_all_files_access(device, require_package(device, package)) if answers else before
    outcomes = [_outcome(name, granted, after, answers.get(name)) for name, granted in wanted.items()]
    # `all` also sweeps up what no user could grant, which is left out of the report.
    relevant = {*named, *before.runtime_permissions, *after.runtime_permissions}
    return [
        *(outcome for outcome in outcomes if outcome.permission in relevant or outcome.state == "failed"),
        *(PermissionOutcome(name, "not_requested") for name in unrequested),
    ]


def with_all_files_access(device: Device, app: PackageInfo) -> PackageInfo:
    """The app with that access among its runtime permissions, if it requests it."""
    if device.api < _ALL_FILES_API or _PLATFORM + _ALL_FILES not in app.requested_permissions:
        return app
    # The uid's mode comes first, and overrides the package's.
    modes = re.findall(
        rf"{_ALL_FILES}: (\w+)", device.adb.run("appops", "get", *user_option(device), app.package, _ALL_FILES)
    )
    allowed = next((mode for mode in modes if mode != "default"), None) == "allow"
    return structs.replace(app, runtime_permissions=app.runtime_permissions | {_PLATFORM + _ALL_FILES: allowed})


def _change(device: Device, package: str, permission: str, granted: bool) -> str:
    user = user_option(device)
    if permission == _PLATFORM + _ALL_FILES and device.api >= _ALL_FILES_API:
        command = ["appops", "set", *user, "--uid", package, _ALL_FILES, "allow" if granted else "deny"]
    else:
        command = ["pm", "grant" if granted else "revoke", *user, package, permission]
    return device.adb.shell(*command).all_text


def _plan(app: PackageInfo, asked: Mapping[str, bool]) -> tuple[dict[str, bool], set[str], list[str]]:
    """The state wanted for each requested permission, those that were named, and the names that match none."""
    requested = list(filter(_NAME.fullmatch, app.requested_permissions))
    wanted: dict[str, bool] = {}
    named: set[str] = set()
    unrequested: list[str] = []
    # The narrower name wins: a single permission over a group, and a group over `all`.
    for name in sorted(asked, key=lambda name: (name.lower() != ALL, name.lower() not in _GROUPS)):
        if name.lower() == ALL:
            meant = [each for each in requested if each not in app.install_permissions]
        else:
            spellings = {name, *(_PLATFORM + each for each in _GROUPS.get(name.lower(), [name.upper()]))}
            meant = [each for each in requested if each in spellings]
            named.update(meant)
            unrequested += [] if meant else [name]
        wanted |= dict.fromkeys(meant, asked[name])
    return dict(sorted(wanted.items())), named, unrequested


def _outcome(permission: str, granted: bool, after: PackageInfo, answer: str | None) -> PermissionOutcome:
    if after.holds(permission) == granted:
        return PermissionOutcome(permission, "granted" if granted else "revoked", changed=answer is not None)
    if _UNCHANGEABLE.search(answer or ""):
        return PermissionOutcome(permission, "not_changeable")
    reason = without_stack(answer) if answer else "the device gave no reason; a policy may have fixed it"
    return PermissionOutcome(permission, "failed", reason=reason)
