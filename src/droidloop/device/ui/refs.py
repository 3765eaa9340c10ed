"""The device's ref table, which every process shares."""

from __future__ import annotations

from droidloop.core.store import FileStore
from droidloop.formats.screen.refs import RefTable
from droidloop.formats.screen.view import View

# An empty file's name holds an upper bound on the refs in use, so none is reused if the table is lost.
_BLOCK = 100
_MARK = "refs-below-"


def assign_refs(state: FileStore, view: View) -> None:
    """The caller holds the device's lock."""
    table = state.read("refs", RefTable)
    is_new = not (table and table.numbers)
    if table is None or is_new:
        table = RefTable(_first_unreserved(state))
    first_new = table.next_number
    if not table.assign(view):
        return
    if is_new or first_new // _BLOCK != table.next_number // _BLOCK:
        outdated = list(state.directory.glob(f"{_MARK}*"))
        mark = state.directory / f"{_MARK}{(table.next_number // _BLOCK + 1) * _BLOCK}"
        mark.touch()
        for path in set(outdated) - {mark}:
            path.unlink()
    state.write("refs", table)


def _first_unreserved(state: FileStore) -> int:
    limits = (path.name.removeprefix(_MARK) for path in state.directory.glob(f"{_MARK}*"))
    return max((int(limit) for limit in limits if limit.isdecimal()), default=1)
