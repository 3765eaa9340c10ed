"""Where a screen comes from: the device, or a saved dump."""

from __future__ import annotations

from droidloop.device.session import Session
from droidloop.operation import Context
from droidloop.screen.parse import MAX_DUMP_BYTES, parse_dump
from droidloop.screen.refs import RefTable
from droidloop.screen.view import View
from droidloop.textfile import read_text


def load_view(ctx: Context, file: str | None) -> View:
    if file is None:
        return Session(ctx.device).read()
    view = View(parse_dump(read_text(ctx.workspace.readable(file), MAX_DUMP_BYTES)))
    RefTable().assign(view)
    return view
