"""One call of render_preview, from names to pictures."""

from __future__ import annotations

from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import counted, quoted
from droidloop.formats.logs.events import Event
from droidloop.formats.screen.contact_sheet import Tile, contact_sheet
from droidloop.operations.build.engine.choice import choose
from droidloop.operations.build.previews.build import PreviewBuild
from droidloop.operations.build.previews.host import PreviewHost
from droidloop.operations.build.previews.renderer import Renderer, result_for
from droidloop.operations.build.previews.results import RenderedPreview, RenderedPreviews
from droidloop.operations.build.previews.selection import select_previews
from droidloop.project.compose.model import Preview
from droidloop.project.gradle.layout import module_path
from droidloop.project.scripts.structure import read_structure
from droidloop.runtime.fatal import raise_if_fatal
from droidloop.runtime.operation import Context
from droidloop.runtime.scanning import folder_of

MAX_PREVIEWS = 40
_MAX_SEPARATE_PICTURES = 6


def render_previews(
    ctx: Context, functions: str, module: str | None, variant: str | None, *, refs: bool
) -> RenderedPreviews:
    library = module if module and _is_library(ctx, module) else None
    previews = select_previews(ctx, functions, folder_of(ctx, library))
    _check_count(len(previews))
    build = PreviewBuild(ctx, choose(ctx, None if library else module, variant), previews)
    _check_count(sum(len(each.variants) for preview in previews for each in build.compiled(preview)))
    device, package = ctx.device, build.apk.application_id
    result = RenderedPreviews(serial=device.serial, package=package, previews=[], build_ms=build.build_ms)
    refused = [result_for(preview, reason) for preview in previews if (reason := _refusal(build, preview))]
    crashes: list[Event] = []
    if len(refused) < len(previews):
        with device.lock(), PreviewHost(ctx, package) as host:
            renderer = Renderer(ctx, build, host, refs=refs)
            for preview in previews:
                for compiled in build.compiled(preview):
                    result.previews += renderer.render(preview, compiled) if compiled.variants else []
        result.events, result.notes, crashes = renderer.events, renderer.log.notes, renderer.crashes
    result.previews += refused
    if build.stopped_the_app or crashes:
        cause = "installing the new build" if build.stopped_the_app else "the crash"
        result.notes.append(f"{cause} ended the app's process; run_app with resume goes back to your screen")
    if len(result.paths) > (1 if len(previews) > 1 else _MAX_SEPARATE_PICTURES):
        result.contact_sheet = _save_sheet(ctx, result.previews)
    _raise_if_any_failed(result, crashes, refused)
    return result


def _is_library(ctx: Context, module: str) -> bool:
    modules = read_structure(ctx.workspace.project).modules
    return any(each.name == module_path(module) and each.type not in ("android-app", "unknown") for each in modules)


def _check_count(count: int) -> None:
    if count > MAX_PREVIEWS:
        message = f"That is {count} previews, and one call takes {MAX_PREVIEWS}."
        raise AndroidError(Code.INVALID_INPUT, message, "Name fewer functions.")


def _refusal(build: PreviewBuild, preview: Preview) -> str | None:
    compiled = build.compiled(preview)
    if not compiled:
        return f"{quoted(preview.relative_path, 300)} is not compiled into {build.apk}; pass the app that has it"
    if not any(each.variants for each in compiled):
        return f"it is a @{compiled[0].foreign}, and only previews of Compose UI can be shown on a device"
    return None


def _save_sheet(ctx: Context, previews: list[RenderedPreview]) -> str:
    tiles = [Tile(each.title, Path(each.path).read_bytes()) for each in previews if each.path]
    return str(ctx.workspace.save_artifact("previews", "sheet.png", contact_sheet(tiles)))


def _raise_if_any_failed(result: RenderedPreviews, crashes: list[Event], refused: list[RenderedPreview]) -> None:
    failed = [each for each in result.previews if each.error]
    if not failed:
        return
    summary = f"{len(failed)} of {counted(len(result.previews), 'preview')} failed"
    try:
        raise_if_fatal(crashes, summary, result)
    except AndroidError as error:
        if error.code is Code.APP_CRASHED:
            error.next_step = "Fix the cause, then render_preview again."
        raise
    code = Code.UNSUPPORTED if len(failed) == len(refused) else Code.LAUNCH_FAILED
    raise AndroidError(code, f"{summary}.", "The reply gives the reason for each.", result=result)
