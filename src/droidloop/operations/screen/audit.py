"""Accessibility faults of a screen."""

from __future__ import annotations

from functools import cache
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import HostPath
from droidloop.core.result import Record, Reply, Result, counted
from droidloop.formats.screen.audit import SMALLEST_TARGET_DP, Fault, Rule, audit, dp
from droidloop.formats.screen.elements import Element
from droidloop.runtime.operation import Context, Effect, ProjectName, ScreenOperation
from droidloop.runtime.screen_source import load_view

_SEARCH_SECONDS = 5
_SHOWN_OTHERS = 5
_HEADINGS: dict[Rule, str] = {
    "unlabelled": "no label for a screen reader; add a contentDescription",
    "small_target": f"touch target under {SMALLEST_TARGET_DP} dp",
    "duplicate_label": "controls that a screen reader cannot tell apart",
    "overlap": "overlapping controls",
}


class Finding(Record, kw_only=True):
    rule: Rule
    ref: str | None
    element: str
    bounds: list[int]
    size_dp: list[int] | None = None
    others: list[str] = []
    source: str | None = None
    """`path:line` in the project."""

    def __str__(self) -> str:
        words = [self.element]
        if self.size_dp:
            words.append("{}x{} dp".format(*self.size_dp))
        if self.others:
            words.append(f"with {', '.join(self.others[:_SHOWN_OTHERS])}")
        if len(self.others) > _SHOWN_OTHERS:
            words.append(f"and {len(self.others) - _SHOWN_OTHERS} more")
        if self.source:
            words.append(f"at {self.source}")
        return " ".join(words)


class Audit(Result, kw_only=True):
    serial: str | None = None
    package: str
    findings: list[Finding]
    count: int
    density: int | None = None
    unchecked: list[str] = []

    def describe(self, reply: Reply) -> None:
        reply.line(counted(self.count, "finding"))
        for rule, heading in _HEADINGS.items():
            if lines := [f"  {finding}" for finding in self.findings if finding.rule == rule]:
                reply.lines([f"{heading}:", *lines])
        for part in self.unchecked:
            reply.line(f"not checked: {part}")


class AuditScreen(ScreenOperation[Audit], kw_only=True):
    """Audit accessibility only: unlabelled controls, targets under 48 dp, duplicate labels, overlaps.

    `file` reads a saved dump. That does not state its density, so sizes are judged only if `density` is given.
    """

    effect = Effect.READ

    file: HostPath | None = None
    density: Annotated[int, Meta(ge=72, le=1000, description="The file's dpi")] | None = None
    project: ProjectName | None = None

    def run(self, ctx: Context) -> Audit:
        from droidloop.device.display import read_density

        view = load_view(ctx, self.file)
        density = self.density or (None if self.file else read_density(ctx.device))
        faults = audit(view, density)
        sources = _sources(ctx, [fault.element for fault in faults], view.screen.package)
        unchecked = [] if density else ["sizes; pass density"]
        if any(node.short_class == "WebView" for node in view.screen.nodes):
            unchecked.append("web content")
        return Audit(
            serial=None if self.file else ctx.serial,
            package=view.screen.package,
            findings=[_finding(fault, density, sources.get(fault.element)) for fault in faults],
            count=len(faults),
            density=density,
            unchecked=unchecked,
        )


def _finding(fault: Fault, density: int | None, source: str | None) -> Finding:
    bounds = fault.element.node.bounds
    return Finding(
        rule=fault.rule,
        ref=fault.element.ref,
        element=fault.element.name,
        bounds=list(bounds),
        size_dp=[dp(bounds.width, density), dp(bounds.height, density)]
        if density and fault.rule == "small_target"
        else None,
        others=[other.name for other in fault.others],
        source=source,
    )


def _sources(ctx: Context, elements: list[Element], package: str) -> dict[Element, str | None]:
    """Where the project defines each, for as many as a few seconds allow."""
    project = ctx.workspace.project_or_none
    if not (project and elements):
        return {}
    from droidloop.project.gradle.outputs import built_packages
    from droidloop.project.source.definitions import ElementQuery, SourceSearch

    if package not in (built_packages(project) or {package}):
        return {}
    deadline = ctx.deadline.within(min(_SEARCH_SECONDS, ctx.deadline.remaining / 2))

    search = cache(lambda: SourceSearch(project, deadline))

    @cache
    def place(resource_id: str, labels: tuple[str, ...]) -> str | None:
        found = search().find(ElementQuery(resource_id or None, list(labels))) if resource_id or labels else []
        best = next((each for each in found if each.match == "exact"), None)
        # A string resource is not where the control's size is set, but its only use is.
        line = best.uses[0] if best and best.kind == "resource" and len(best.uses) == 1 else best
        return f"{line.path}:{line.line}" if line else None

    sources = {}
    try:
        for element in elements:
            sources[element] = place(element.node.resource_id, tuple(element.labels[:1]))
    except AndroidError as error:
        if error.code is not Code.TIMEOUT:
            raise
    return sources
