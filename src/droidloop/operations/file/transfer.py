"""Copying one file from or to a device."""

from __future__ import annotations

import posixpath
import stat
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from droidloop.adb.shell import command_line
from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import HostPath, Package
from droidloop.core.result import DeviceResult, Reply, quoted
from droidloop.device.apps.files import check_run_as
from droidloop.device.apps.users import run_as
from droidloop.runtime.download import check_pull_size, download
from droidloop.runtime.operation import Context, DeviceOperation, Effect

_TRANSFER_SECONDS = 120
_RemotePath = Annotated[str, Meta(min_length=1, max_length=1024)]


class Pulled(DeviceResult, kw_only=True):
    remote_path: str
    local_path: str
    size: int

    def describe(self, reply: Reply) -> None:
        reply.line(f"saved {self.size:,} bytes as {quoted(self.local_path)}")


class PullFile(DeviceOperation[Pulled], kw_only=True):
    """Copy one file from the device into the artifacts directory.

    With `package`, the file is read as that debuggable app, and a relative path starts in its data directory:
    `shared_prefs/settings.xml`. For a database use pull_room_database, which takes a consistent copy.
    """

    effect = Effect.READ
    allowed_seconds = _TRANSFER_SECONDS

    remote_path: _RemotePath
    package: Annotated[Package, Meta(description="For a debuggable app's private file")] | None = None

    def run(self, ctx: Context) -> Pulled:
        chunks = self._private_file(ctx, self.package) if self.package else self._shared_file(ctx)
        path = download(ctx, chunks, posixpath.basename(self.remote_path), keep=True)
        return Pulled(
            serial=ctx.device.serial, remote_path=self.remote_path, local_path=str(path), size=path.stat().st_size
        )

    def _shared_file(self, ctx: Context) -> Iterator[bytes]:
        found = ctx.device.adb.stat(self.remote_path)
        if found is None:
            raise self._invalid("does not exist, or adb may not see it", "For an app's own file, pass package.")
        if not (stat.S_ISREG(found.mode) or stat.S_ISLNK(found.mode)):
            raise self._invalid("is not a regular file", "Name one file.")
        check_pull_size(ctx, found.size)
        return ctx.device.adb.pull(self.remote_path)

    def _private_file(self, ctx: Context, package: str) -> Iterator[bytes]:
        # The leading dot keeps a relative path from being an option.
        path = posixpath.join(".", self.remote_path)
        with ctx.device.adb.start(command_line(*run_as(ctx.device, package), "cat", path)) as command:
            yield from command.chunks()
        if command.status:
            check_run_as(ctx.device, package, bytes(command.stderr))
            reason = quoted(command.stderr.decode(errors="replace").strip(), 400)
            raise self._invalid(f"cannot be read: {reason}", "Check the path.")

    def _invalid(self, problem: str, next_step: str) -> AndroidError:
        return AndroidError(Code.REMOTE_FILE_INVALID, f"{quoted(self.remote_path)} {problem}.", next_step)


class Pushed(DeviceResult, kw_only=True):
    local_path: str
    remote_path: str
    size: int

    def describe(self, reply: Reply) -> None:
        reply.line(f"wrote {self.size:,} bytes to {quoted(self.remote_path)}")


class PushFile(DeviceOperation[Pushed], kw_only=True):
    """Copy one file to the device, replacing what is there.

    If `remote_path` is a directory or ends with a slash, the file keeps its name. Missing directories are made.
    """

    effect = Effect.DESTROY
    dangerous = True
    allowed_seconds = _TRANSFER_SECONDS

    local_path: HostPath
    remote_path: _RemotePath

    def run(self, ctx: Context) -> Pushed:
        source = ctx.workspace.readable(self.local_path)
        adb = ctx.device.adb
        target = self.remote_path
        # The slash makes the device follow a link, such as /sdcard, and find nothing unless it is a directory.
        if target.endswith("/") or ((found := adb.stat(f"{target}/")) and stat.S_ISDIR(found.mode)):
            target = posixpath.join(target, source.name)
        with source.open("rb") as file:
            size = adb.push(file, target, 0o755 if source.stat().st_mode & stat.S_IXUSR else 0o644)
        return Pushed(serial=adb.serial, local_path=str(source), remote_path=target, size=size)
