"""A server stays in its first directory when the agent moves to a git worktree, so replies name the tree they used."""

from __future__ import annotations

from droidloop.core.errors import AndroidError
from droidloop.core.result import quoted
from droidloop.core.settings import Settings
from droidloop.dispatch.catalog import GROUPS
from droidloop.project.workspace import Workspace
from droidloop.project.worktrees import other_worktrees

_USE_THE_TREE = {
    *GROUPS["build"],
    *GROUPS["project"],
    *("install_apk", "run_maestro_flow", "list_maestro_flows", "validate_maestro_flow", "save_flow"),
}


def worktree_note(settings: Settings, operation: str, arguments: object) -> str:
    """A line to add to the reply, unless the call named its project or there is only one tree."""
    if operation not in _USE_THE_TREE or (isinstance(arguments, dict) and arguments.get("project")):
        return ""
    try:
        root = Workspace(settings).home
    except (AndroidError, OSError):
        return ""
    if not other_worktrees(root):
        return ""
    return f"\nproject {quoted(str(root))}; if you work in another git worktree, pass its path as project"
