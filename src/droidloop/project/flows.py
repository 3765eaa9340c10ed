"""The project's folder of flows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from droidloop.project.workspace import Workspace

if TYPE_CHECKING:
    from droidloop.formats.maestro.library import Library


def open_library(workspace: Workspace) -> Library:
    from droidloop.formats.maestro.library import Library

    setting = workspace.settings.flows_root
    # The user may put the root anywhere, but a link in a cloned project must not lead out of the allowed roots.
    root = setting.resolve() if setting.is_absolute() else workspace.confine(workspace.home / setting)
    return Library(root, workspace.confine)
