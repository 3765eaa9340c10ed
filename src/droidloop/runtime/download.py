"""Saving bytes from a device as an artifact."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.runtime.operation import Context


def download(ctx: Context, chunks: Iterable[bytes], name: str, *, keep: bool = False) -> Path:
    """Bytes are counted as they come, since a file can grow or misstate its size. A failure leaves no file."""
    path = ctx.workspace.new_artifact(ctx.device.serial, name, keep=keep)
    try:
        with path.open("wb") as file:
            for chunk in chunks:
                check_pull_size(ctx, file.tell() + len(chunk))
                file.write(chunk)
    except BaseException:
        path.unlink()
        raise
    return path


def check_pull_size(ctx: Context, size: int) -> None:
    if size > ctx.settings.max_pull_bytes:
        raise AndroidError(
            Code.PERMISSION_DENIED,
            f"The file is over the limit of {ctx.settings.max_pull_bytes:,} bytes for one pull.",
            "The user can raise ANDROID_MCP_MAX_PULL_BYTES.",
        )
