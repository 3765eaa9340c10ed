"""An overview of the code that draws the UI."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

from msgspec import Meta

from droidloop.core.result import Reply, Result
from droidloop.project.compose.model import ColorLiteral, Symbol
from droidloop.runtime.operation import Context
from droidloop.runtime.scanning import NARROW, ModuleFilter, ScanOperation, describe_skipped, folder_of


class ComposeCodebase(Result, kw_only=True):
    composable_count: int
    composables: list[Symbol]
    data_class_count: int
    data_classes: list[Symbol]
    resource_counts: dict[str, int]
    resources: list[Symbol]
    color_count: int
    colors: list[ColorLiteral]
    skipped: list[str] = []

    def describe(self, reply: Reply) -> None:
        describe_skipped(self.skipped, reply)
        kinds = ", ".join(f"{count} {kind}" for kind, count in self.resource_counts.items())
        sections = (
            (f"composables: {self.composable_count}", self.composable_count, self.composables),
            (f"data classes: {self.data_class_count}", self.data_class_count, self.data_classes),
            (f"resources: {kinds or 0}", sum(self.resource_counts.values()), self.resources),
        )
        for heading, total, symbols in sections:
            reply.line(heading + _shown(len(symbols), total))
            lines = (f"  {each.name} x{each.uses} {each.path}:{each.line}" for each in symbols)
            reply.lines(lines, more=NARROW)
        reply.line(f"colour literals: {self.color_count}{_shown(len(self.colors), self.color_count)}")
        reply.lines((f"  {each.value} x{each.count} {each.path}:{each.line}" for each in self.colors), more=NARROW)


class DescribeComposeCodebase(ScanOperation[ComposeCodebase], kw_only=True):
    """Map the UI code: composables, data classes, XML resources and colour literals, the most used first.

    Tests and preview functions are left out, and so are the colours of vector drawables.
    """

    module_filter: ModuleFilter | None = None
    max_results: Annotated[int, Meta(ge=1, le=100_000, description="Of each kind")] = 15

    def run(self, ctx: Context) -> ComposeCodebase:
        from droidloop.project.compose.overview import read_overview

        overview = read_overview(ctx.workspace.project, ctx.deadline, folder_of(ctx, self.module_filter))
        kinds = Counter(resource.name.partition("/")[0] for resource in overview.resources)
        return ComposeCodebase(
            composable_count=len(overview.composables),
            composables=overview.composables[: self.max_results],
            data_class_count=len(overview.data_classes),
            data_classes=overview.data_classes[: self.max_results],
            resource_counts=dict(kinds.most_common()),
            resources=overview.resources[: self.max_results],
            color_count=len(overview.colors),
            colors=overview.colors[: self.max_results],
            skipped=overview.skipped,
        )


def _shown(shown: int, total: int) -> str:
    return f" (the top {shown}; max_results gives more)" if shown < total else ""
