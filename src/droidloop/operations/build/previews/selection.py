"""Which previews a call means."""

from __future__ import annotations

import re

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.result import quoted
from droidloop.project.compose.model import Preview
from droidloop.project.compose.previews import scan_previews
from droidloop.runtime.operation import Context

_LISTED_CANDIDATES = 10


def select_previews(ctx: Context, functions: str, folder: str) -> list[Preview]:
    """One entry for each function. `functions` is a list such as `Name, File.kt:Name, File.kt`."""
    names = list(dict.fromkeys(name.strip() for name in functions.split(",") if name.strip()))
    if not names:
        raise AndroidError(Code.INVALID_INPUT, "No function is named.", "list_compose_previews names them.")

    def select(mentioning: list[str]) -> list[Preview]:
        scanned = scan_previews(ctx.workspace.project, ctx.deadline, [folder], mentioning=mentioning).previews
        previews = list({(each.relative_path, each.function_name): each for each in scanned}.values())
        return list({id(preview): preview for name in names for preview in _named(previews, name)}.values())

    try:
        return select([re.split(r"[:/\\]", name)[-1] for name in names])
    except AndroidError as error:
        if error.code is not Code.NOT_FOUND:
            raise
    # Parsing every file is slow in a large project, but lets the error suggest a name.
    return select([""])


def _named(previews: list[Preview], name: str) -> list[Preview]:
    file, _, function = (name, "", "") if name.endswith(".kt") else name.rpartition(":")
    ending = "/" + file.replace("\\", "/").removeprefix("./").lstrip("/")
    in_file = [each for each in previews if not file or f"/{each.file_path}".replace("\\", "/").endswith(ending)]
    exact = [each for each in in_file if name.endswith(".kt") or each.function_name == function]
    found = exact or [each for each in in_file if each.function_name.lower() == function.lower()]
    if not found:
        hint = did_you_mean(function, (each.function_name for each in in_file)) or "list_compose_previews names them."
        raise AndroidError(Code.NOT_FOUND, f"There is no preview {quoted(name, 200)}.", hint)
    paths = list(dict.fromkeys(each.relative_path for each in found))
    if len(paths) > 1:
        candidates = [f"{path}:{function}" if function else path for path in paths]
        raise AndroidError(
            Code.INVALID_INPUT,
            f"{quoted(name, 200)} fits previews in {len(paths)} files.",
            f"Pass one of: {', '.join(candidates[:_LISTED_CANDIDATES])}.",
            details={"candidates": candidates},
        )
    return found
