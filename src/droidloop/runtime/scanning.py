"""What the operations that scan source files share."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.params import HostPath
from droidloop.core.result import Reply, counted, quoted
from droidloop.runtime.operation import Context, Effect, ProjectOperation, R_co

# A first scan of a large project on a slow disk takes longer than a device call may.
SCAN_SECONDS = 120
NARROW = "narrow it with module_filter"

ModuleFilter = Annotated[HostPath, Meta(description="A module (:a:b) or a folder")]


class ScanOperation(ProjectOperation[R_co], kw_only=True):
    effect = Effect.READ
    allowed_seconds = SCAN_SECONDS


def folder_of(ctx: Context, module_filter: str | None) -> str:
    """The folder that a filter means, from the project's root. Empty for the whole project."""
    from droidloop.project.scripts.structure import read_structure

    project = ctx.workspace.project
    if module_filter is None:
        return ""
    if not module_filter.startswith(":"):
        path = path_in_project(ctx, module_filter)
        if (project / path).is_dir():
            return path
    folders = {module.name: module.relative_path for module in read_structure(project).modules}
    name = ":" + module_filter.removeprefix(":")
    if folder := folders.get(name):
        return "" if folder == "." else folder
    next_step = did_you_mean(name, folders) or "get_project_structure lists the modules."
    raise AndroidError(Code.NOT_FOUND, f"The project has no module or folder {quoted(module_filter, 200)}.", next_step)


def path_in_project(ctx: Context, path: str) -> str:
    from droidloop.project.source.files import inside

    project = ctx.workspace.project
    relative = inside(project, project / path.replace("\\", "/"))
    if relative is None:
        message = f"{quoted(path, 200)} is outside the project."
        raise AndroidError(Code.PERMISSION_DENIED, message, f"Give a path under {project}.")
    return "" if relative == "." else relative


def describe_skipped(skipped: list[str], reply: Reply) -> None:
    if skipped:
        reply.line(f"skipped {counted(len(skipped), 'file')} over 4 MB or unreadable: {', '.join(skipped[:3])}")
