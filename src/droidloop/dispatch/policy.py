"""The safety rules. An operation declares what a call needs, and the dispatcher checks it here."""

from __future__ import annotations

from typing import assert_never

from droidloop.core.errors import AndroidError, Code
from droidloop.runtime.operation import Context, Dangerous, FlowScripts, Need, OwnApp, ShellAccess

_DANGEROUS = "ANDROID_MCP_ENABLE_DANGEROUS=true"
_SHELL_SYNTAX = frozenset("|&;<>$()`'\"\n\r")


def check(need: Need, ctx: Context) -> None:
    settings = ctx.settings
    match need:
        case Dangerous():
            if not settings.enable_dangerous:
                raise _denied(f"{need.action} is off by default.", f"The user can allow it with {_DANGEROUS}.")
        case OwnApp():
            if not settings.enable_dangerous and (reason := _why_not_own(need, ctx)):
                raise _denied(
                    f"{need.action} is allowed only for your project's app, and {reason}.",
                    f"The user can add it to ANDROID_MCP_OWN_PACKAGES, or allow any app with {_DANGEROUS}.",
                )
        case ShellAccess():
            check(Dangerous("run_shell"), ctx)
            if any(_SHELL_SYNTAX.intersection(word) for word in need.argv):
                raise _denied("The command holds shell syntax.", "Give one plain command, a word to a list item.")
            if not any(need.argv[: len(prefix)] == prefix for prefix in settings.shell_allowlist):
                raise _denied(
                    "The command does not start with an allowed prefix.",
                    "The user can add one to ANDROID_MCP_SHELL_ALLOWLIST.",
                )
        case FlowScripts():
            if not settings.allow_flow_scripts:
                raise _denied(
                    f"The flow has a script that can reach the network and upload host files ({need.where}).",
                    "The user can allow it with ANDROID_MCP_ALLOW_FLOW_SCRIPTS=true.",
                )
        case _:
            assert_never(need)


def _why_not_own(need: OwnApp, ctx: Context) -> str | None:
    if need.package in ctx.settings.own_packages:
        return None
    from droidloop.device.apps.packages import find_package
    from droidloop.project.gradle.outputs import built_packages

    project = ctx.workspace.project_or_none
    if project is None or need.package not in built_packages(project):
        return f"no build output of the project names {need.package}"
    installed = find_package(ctx.device, need.package, any_user=True)
    if installed and not installed.debuggable:
        return f"the installed {need.package} is not debuggable, so it may be a store copy with real data"
    return None


def _denied(message: str, next_step: str) -> AndroidError:
    return AndroidError(Code.PERMISSION_DENIED, message, next_step)
