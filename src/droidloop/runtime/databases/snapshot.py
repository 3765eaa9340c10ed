"""Taking a consistent copy of an app's database."""

from __future__ import annotations

from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.apps.files import DatabaseFile, read_database
from droidloop.formats.sqlite.copy import assemble, find_damage
from droidloop.runtime.download import check_pull_size
from droidloop.runtime.operation import Context

_RETRY_SECONDS = 0.01


def take_copy(ctx: Context, package: str, file: DatabaseFile, folder: Path) -> Path:
    check_pull_size(ctx, file.size_bytes)
    patience = ctx.deadline.within(ctx.settings.timeout_seconds)
    while (files := read_database(ctx.device, package, file.path)) is None:
        if not patience.remaining:
            raise AndroidError(
                Code.DEVICE_BUSY,
                f"{package} writes to {quoted(file.name)} too fast for a consistent copy.",
                "Try again when it is quieter, or stop it first with stop_app.",
            )
        ctx.deadline.sleep(_RETRY_SECONDS)
    check_pull_size(ctx, len(files.get("", b"")))
    copy = folder / "copy.db"
    assemble(files, copy, ctx.deadline)
    if damage := find_damage(copy, ctx.deadline):
        raise AndroidError(
            Code.REMOTE_FILE_INVALID,
            f"{quoted(file.name)} is damaged: {quoted(damage, 200)}",
            "pull_file with package copies it as it is.",
        )
    return copy
