"""Compose previews: as a list, by module, and one function's source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from droidloop.core.credentials import redact
from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.params import HostPath
from droidloop.core.result import Record, Reply, Result, counted, quoted
from droidloop.project.compose.model import Preview
from droidloop.project.scripts.modules import ModuleType
from droidloop.runtime.operation import Context
from droidloop.runtime.scanning import (
    NARROW,
    ModuleFilter,
    ScanOperation,
    describe_skipped,
    folder_of,
    path_in_project,
)

if TYPE_CHECKING:
    from droidloop.project.compose.previews import PreviewScan

MaxFiles = Annotated[int, Meta(ge=1, le=1_000_000)]
_MAX_CANDIDATES = 20


class PreviewFunction(Record):
    function_name: str
    variant_count: int
    variants: list[Preview]


class PreviewFile(Record):
    relative_path: str
    preview_count: int
    functions: list[PreviewFunction]


class PreviewModule(Record):
    module_name: str
    relative_path: str
    type: ModuleType
    preview_count: int
    files: list[PreviewFile]


class PreviewGroup(Record):
    group: str
    count: int


class Scanned(Result, kw_only=True):
    function_count: int
    truncated: bool
    skipped: list[str] = []

    def describe_totals(self, count: int, reply: Reply) -> None:
        reply.line(f"{counted(count, 'preview')} in {counted(self.function_count, 'function')}")
        if self.truncated:
            reply.line("stopped at max_files; raise it to scan the rest")
        describe_skipped(self.skipped, reply)


class PreviewList(Scanned, kw_only=True):
    count: int
    previews: list[Preview]

    def describe(self, reply: Reply) -> None:
        self.describe_totals(self.count, reply)
        reply.lines((line for file in _by_file(self.previews) for line in _file_lines(file)), more=NARROW)


class ListComposePreviews(ScanOperation[PreviewList], kw_only=True):
    """List the Compose @Preview functions, with their files, lines and options. render_preview shows one.

    There is one entry for each @Preview, also for those that the project's multipreview annotations bring. A
    library's multipreview annotation, such as @PreviewLightDark, gives one entry.
    """

    module_filter: ModuleFilter | None = None
    max_files: MaxFiles | None = None

    def run(self, ctx: Context) -> PreviewList:
        previews, truncated, skipped = _scan(ctx, [folder_of(ctx, self.module_filter)], self.max_files)
        return PreviewList(
            count=len(previews),
            function_count=_function_count(previews),
            previews=previews,
            truncated=truncated,
            skipped=skipped,
        )


class PreviewTree(Scanned, kw_only=True):
    total_count: int
    modules: list[PreviewModule]
    group_summary: list[PreviewGroup]
    orphans: list[Preview]
    """Previews in files that belong to no module."""

    def describe(self, reply: Reply) -> None:
        self.describe_totals(self.total_count, reply)
        if any(each.group != "default" for each in self.group_summary):
            reply.line("groups: " + ", ".join(f"{quoted(each.group, 60)} {each.count}" for each in self.group_summary))
        owners = [(module.module_name, module.files) for module in self.modules]
        if self.orphans:
            owners.append(("no module", _by_file(self.orphans)))
        # The overview comes whole before any detail, since a large project's tree does not fit.
        reply.lines((f"{name} {sum(file.preview_count for file in files)}" for name, files in owners), more=NARROW)
        reply.lines((_file_summary(name, file) for name, files in owners for file in files), more=NARROW)


class GetComposePreviewsTree(ScanOperation[PreviewTree], kw_only=True):
    """The same previews as list_compose_previews, nested by module and file, with counts by group."""

    module_filter: ModuleFilter | None = None
    max_files: MaxFiles | None = None

    def run(self, ctx: Context) -> PreviewTree:
        from droidloop.project.scripts.structure import read_structure

        previews, truncated, skipped = _scan(ctx, [folder_of(ctx, self.module_filter)], self.max_files)
        modules = {each.relative_path: each for each in read_structure(ctx.workspace.project).modules}
        owned: dict[str | None, list[PreviewFile]] = {}
        for file in _by_file(previews):
            folders = map(str, PurePosixPath(file.relative_path).parents)
            owned.setdefault(next((folder for folder in folders if folder in modules), None), []).append(file)
        groups = Counter(preview.group or "default" for preview in previews)
        return PreviewTree(
            total_count=len(previews),
            function_count=_function_count(previews),
            modules=[
                PreviewModule(module.name, folder, module.type, sum(file.preview_count for file in files), files)
                for folder, module in modules.items()
                if folder and (files := owned.get(folder))
            ],
            group_summary=[PreviewGroup(group, count) for group, count in groups.most_common()],
            orphans=[each for file in owned.get(None, ()) for function in file.functions for each in function.variants],
            truncated=truncated,
            skipped=skipped,
        )


class PreviewSource(Result):
    source: str
    resolved_relative_path: str
    matched_function_name: str
    start_line: int
    end_line: int

    def describe(self, reply: Reply) -> None:
        reply.line(f"{self.resolved_relative_path}:{self.start_line}-{self.end_line} {self.matched_function_name}")
        reply.verbatim(self.source, more="read those lines of the file")


class GetComposePreviewSource(ScanOperation[PreviewSource], kw_only=True):
    """The source of one Compose preview function, with its annotations.

    The end of a file's path is enough when only one file has such a preview. The function's name may be in any case.
    """

    file_path: HostPath
    function_name: Annotated[str, Meta(min_length=1, max_length=512)]

    def run(self, ctx: Context) -> PreviewSource:
        from droidloop.project.source.files import read_source

        previews = _scan(ctx, self._paths(ctx)).previews
        exact = [each for each in previews if each.function_name == self.function_name]
        matches = exact or [each for each in previews if each.function_name.lower() == self.function_name.lower()]
        if not matches:
            names = list(dict.fromkeys(preview.function_name for preview in previews))
            listed = f"Its previews: {', '.join(names[:_MAX_CANDIDATES]) or 'none'}."
            message = f"{quoted(self.file_path, 200)} has no preview {quoted(self.function_name, 200)}."
            raise AndroidError(Code.NOT_FOUND, message, listed, details={"previews": names})
        if len(paths := list(dict.fromkeys(each.relative_path for each in matches))) > 1:
            raise _several_files(self.file_path, paths)
        found = matches[0]
        lines = (read_source(ctx.workspace.project / found.relative_path) or "").split("\n")
        source = redact("\n".join(lines[found.start_line - 1 : found.end_line]))
        return PreviewSource(source, found.relative_path, found.function_name, found.start_line, found.end_line)

    def _paths(self, ctx: Context) -> list[str]:
        from droidloop.project.source.files import walk

        wanted = path_in_project(ctx, self.file_path)
        files = [file for file in walk(ctx.workspace.project, resources=False) if file.name.endswith(".kt")]
        paths = [file.path for file in files if f"/{file.path}".endswith(f"/{wanted}")]
        if not paths:
            hint = did_you_mean(wanted.rpartition("/")[2], {file.name for file in files})
            message = f"The project has no Kotlin file {quoted(self.file_path, 200)}."
            raise AndroidError(Code.NOT_FOUND, message, hint or "list_compose_previews gives the paths.")
        return [wanted] if wanted in paths else paths


def _scan(ctx: Context, under: list[str], max_files: int | None = None) -> PreviewScan:
    from droidloop.project.compose.previews import scan_previews

    return scan_previews(ctx.workspace.project, ctx.deadline, under, max_files)


def _several_files(file_path: str, paths: list[str]) -> AndroidError:
    message = f"{quoted(file_path, 200)} fits {len(paths)} files with that preview."
    next_step = f"Pass one of: {', '.join(paths[:_MAX_CANDIDATES])}."
    return AndroidError(Code.NOT_FOUND, message, next_step, details={"candidates": paths})


def _function_count(previews: list[Preview]) -> int:
    return len({(each.relative_path, each.start_line, each.function_name) for each in previews})


def _by_file(previews: list[Preview]) -> list[PreviewFile]:
    files = []
    for path, in_file in groupby(previews, key=lambda each: each.relative_path):
        grouped = [list(group) for _, group in groupby(in_file, lambda each: (each.start_line, each.function_name))]
        functions = [PreviewFunction(variants[0].function_name, len(variants), variants) for variants in grouped]
        files.append(PreviewFile(path, sum(map(len, grouped)), functions))
    return files


def _file_lines(file: PreviewFile) -> Iterator[str]:
    yield file.relative_path
    for function in file.functions:
        labels = Counter(map(_label, function.variants))
        options = "; ".join(_times(label, count) for label, count in labels.items())
        yield f"  {function.variants[0].start_line} {function.function_name} {options}".rstrip()


def _times(text: str, count: int) -> str:
    return f"{text} x{count}" if count > 1 else text


def _label(preview: Preview) -> str:
    if preview.multipreview:
        return f"@{preview.multipreview}"
    options = {
        "group": preview.group,
        "device": preview.device,
        "ui_mode": preview.ui_mode,
        "locale": preview.locale,
        "font_scale": preview.font_scale,
        "width_dp": preview.width_dp,
        "height_dp": preview.height_dp,
    }
    given = (f"{name}={quoted(v, 80) if isinstance(v, str) else v}" for name, v in options.items() if v is not None)
    return " ".join([*([quoted(preview.preview_name, 80)] if preview.preview_name else []), *given])


def _file_summary(module: str, file: PreviewFile) -> str:
    functions = (_times(each.function_name, each.variant_count) for each in file.functions)
    return f"{module} {file.relative_path.rpartition('/')[2]}: {', '.join(functions)}"
