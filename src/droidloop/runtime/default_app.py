"""Which app a call is about when it does not say."""

from __future__ import annotations

from msgspec import structs

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.foreground import App, current_app, process_ids
from droidloop.formats.screen.system import is_system_ui
from droidloop.runtime.operation import Context


def resolve_package(ctx: Context, package: str | None) -> str:
    """`package`, else the project's app. Away from an app project: the app in front, else the app last launched."""
    if package:
        return package
    built = project_apps(ctx)
    if len(built) == 1:
        return built[0]
    if not built and _has_app_module(ctx):
        raise AndroidError(Code.NOT_FOUND, "Your project's app is not built.", "Use run_app, or pass package.")
    front = current_app(ctx.device).package
    # After a crash the launcher is in front, and it is not what the caller is asking about.
    known = [name for name in (front, last_launched(ctx)) if name and not is_system_ui(name)]
    chosen = next((name for name in known if name in built), None) if built else next(iter(known), front)
    if chosen:
        return chosen
    choices = f": the project builds {', '.join(built)}" if built else ""
    raise AndroidError(Code.INVALID_INPUT, f"It is not clear which app is meant{choices}.", "Pass package.")


def with_pid(ctx: Context, app: App) -> App:
    pids = process_ids(ctx.device, app.package) if app.package else []
    return structs.replace(app, pid=next(iter(pids), None))


def project_apps(ctx: Context) -> list[str]:
    if not ctx.workspace.projects:
        return []
    from droidloop.project.gradle.outputs import built_apps

    return sorted({apk.application_id for project in ctx.workspace.projects for apk in built_apps(project)})


def _has_app_module(ctx: Context) -> bool:
    if not ctx.workspace.projects:
        return False
    from droidloop.project.scripts.structure import read_structure

    modules = (module for project in ctx.workspace.projects for module in read_structure(project).modules)
    return any(module.type in ("android-app", "unknown") for module in modules)


def last_launched(ctx: Context) -> str | None:
    return ctx.journal.state.read("launched", str)


def remember_launch(ctx: Context, package: str) -> None:
    ctx.journal.state.write("launched", package)
