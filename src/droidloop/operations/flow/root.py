"""Where a workspace keeps its flows, and the parameters that the flow operations share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from droidloop.params import matching
from droidloop.project.workspace import Workspace

if TYPE_CHECKING:
    from droidloop.flows.library import Library

ELEMENT_SECONDS = 17

FlowName = Annotated[str, matching(r"[^\x00-\x1f]+", 512)]
_Variable = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", 64)]
_Value = Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=8192)]
Params = Annotated[dict[_Variable, _Value], Meta(max_length=200)]


def open_library(workspace: Workspace) -> Library:
    from droidloop.flows.library import Library

    setting = workspace.settings.flows_root
    # The user may put the root anywhere, but a link in a cloned project must not lead out of the allowed roots.
    root = setting.resolve() if setting.is_absolute() else workspace.confine(workspace.home / setting)
    return Library(root, workspace.confine)
