"""Setting an app's runtime permissions without its dialogs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Package, matching
from droidloop.core.result import DeviceResult, Reply, counted
from droidloop.device.apps.permissions import PermissionOutcome, set_permissions
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.operation import Context, DeviceOperation, Need, OwnApp, ProjectName

_Names = Annotated[list[Annotated[str, matching(r"\w[\w.-]*", 255)]], Meta(max_length=200)]
_WORDS = {
    "not_requested": "is not requested by the app's manifest",
    "not_changeable": "is not a runtime permission on this device",
}


class PermissionsSet(DeviceResult, kw_only=True):
    package: str
    permissions: list[PermissionOutcome]

    def describe(self, reply: Reply) -> None:
        lines = (
            f"{each.permission.removeprefix('android.permission.')} {_WORDS.get(each.state, each.state)}"
            + (f": {each.reason}" if each.reason else "")
            for each in self.permissions
        )
        reply.lines(lines if self.permissions else ["the app requests no runtime permission"], more="see get_app_info")
        if any(each.changed and each.state == "revoked" for each in self.permissions):
            reply.line("Android ends an app that loses a permission: launch it again")


class SetPermissions(DeviceOperation[PermissionsSet], kw_only=True):
    """Grant or revoke runtime permissions: full names, camera, location, notifications… or all. Project apps only.

    The short names are Maestro's: bluetooth, calendar, camera, contacts, location, medialibrary, microphone,
    notifications, phone, sms and storage. `android.permission.` may be left out. The narrower name wins, so
    granting `all` and revoking `camera` grants the rest. Only what the manifest requests is touched, and each
    permission is read back.
    """

    allowed_seconds = 60

    package: Package | None = None
    grant: _Names = []
    revoke: _Names = []
    project: ProjectName | None = None

    def __post_init__(self) -> None:
        if not (self.grant or self.revoke):
            message = "There is nothing to grant or revoke."
            raise AndroidError(Code.INVALID_INPUT, message, "Pass grant or revoke. get_app_info shows what is granted.")
        if both := set(map(str.lower, self.grant)).intersection(map(str.lower, self.revoke)):
            raise AndroidError(Code.INVALID_INPUT, f"{min(both)} is in both grant and revoke.", "Keep it in one.")

    def needs(self, ctx: Context) -> Iterable[Need]:
        return [OwnApp(resolve_package(ctx, self.package), "Setting permissions")]

    def run(self, ctx: Context) -> PermissionsSet:
        package = resolve_package(ctx, self.package)
        # The app in front can change after the dispatcher's check.
        ctx.permit(OwnApp(package, "Setting permissions"))
        outcomes = set_permissions(ctx.device, package, self.grant, self.revoke)
        result = PermissionsSet(serial=ctx.device.serial, package=package, permissions=outcomes)
        if reasons := [each.reason or "" for each in outcomes if each.state == "failed"]:
            vendor = any("_RUNTIME_PERMISSIONS" in reason for reason in reasons)
            raise AndroidError(
                Code.PERMISSION_DENIED if vendor else Code.ADB_COMMAND_FAILED,
                f"The device did not set {counted(len(reasons), 'permission')}.",
                'Turn on "USB debugging (Security settings)" in its developer options.'
                if vendor
                else "Set it in the app's own dialog, or in Settings.",
                result=result,
            )
        return result
