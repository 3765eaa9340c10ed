"""Where a screen comes from: the device, or a saved dump."""

from __future__ import annotations

from droidloop.core.textfile import read_text
from droidloop.device.ui.session import Session
from droidloop.formats.screen.parse import MAX_DUMP_BYTES, parse_dump
from droidloop.formats.screen.refs import RefTable
from droidloop.formats.screen.view import View
from droidloop.runtime.operation import Context


def load_view(ctx: Context, file: str | None) -> View:
    if file is None:
        return Session(ctx.device).read()
    view = View(parse_dump(read_text(ctx.workspace.readable(file), MAX_DUMP_BYTES)))
    RefTable().assign(view)
    return view
