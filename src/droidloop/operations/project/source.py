"""From an element on the screen to the code that defines it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Reply, Result, counted, quoted
from droidloop.operations.project.scope import SCAN_SECONDS
from droidloop.project.source.frames import Definition
from droidloop.runtime.operation import Context, DeviceOperation, Effect, ProjectName

_MAX_LABELS = 8
_USES_SHOWN = 6


class FoundSource(Result, kw_only=True):
    resource_id: str | None = None
    labels: list[str] = []
    count: int
    definitions: list[Definition]

    def describe(self, reply: Reply) -> None:
        lines = (line for definition in self.definitions for line in _definition_lines(definition))
        reply.lines(lines)


class FindSource(DeviceOperation[FoundSource], kw_only=True):
    """Find the code that defines an element: by resource id, test tag, string resource or literal, with its uses.

    A ref is looked up on the device's screen, and searched for by its id and all its labels. An id or a label needs
    no device. Format arguments, plurals, string templates and translations are understood. Tests are left out.
    """

    effect = Effect.READ
    allowed_seconds = SCAN_SECONDS

    target: Annotated[str, Meta(min_length=1, max_length=2000, description="A ref (e7), #id or label")]
    project: ProjectName | None = None

    def run(self, ctx: Context) -> FoundSource:
        from droidloop.project.source.definitions import find_definitions

        project = ctx.workspace.project
        resource_id, labels = self._clues(ctx)
        definitions = find_definitions(project, resource_id, labels, ctx.deadline)
        if not definitions and resource_id and self.target.startswith("#"):
            # As on the screen, "#1 pick" is a label when nothing has that id.
            definitions = find_definitions(project, None, [self.target], ctx.deadline)
        if not definitions:
            sought = " or ".join(quoted(each, 80) for each in (resource_id, *labels) if each)
            message = (
                f"Nothing in the project defines {sought}." if sought else f"{self.target} has no id and no label."
            )
            next_step = "It may come from data, a library or another app. Try a fixed label next to it."
            raise AndroidError(Code.NOT_FOUND, message, next_step)
        return FoundSource(resource_id=resource_id, labels=labels, count=len(definitions), definitions=definitions)

    def _clues(self, ctx: Context) -> tuple[str | None, list[str]]:
        from droidloop.formats.screen.refs import REF

        if self.target.startswith("#") and len(self.target) > 1:
            return self.target[1:], []
        if not REF.fullmatch(self.target):
            return None, [self.target]
        from droidloop.formats.screen.match import find_target
        from droidloop.runtime.screen_source import load_view

        view = load_view(ctx, None)
        (element,) = view.distinct_elements([find_target(view, self.target)])
        resource_id = next(filter(None, (member.resource_id for member in element.members)), None)
        return resource_id, element.labels[:_MAX_LABELS]


def _definition_lines(definition: Definition) -> Iterator[str]:
    what = definition.name if definition.kind == "resource" else definition.kind.replace("_", " ")
    how = "" if definition.match == "exact" else f" ({definition.match.replace('_', ' ')})"
    yield f"{what}{how} {definition.path}:{definition.line}  {definition.text}"
    for use in definition.uses[:_USES_SHOWN]:
        yield f"  used at {use.path}:{use.line}  {use.text}"
    if len(definition.uses) > _USES_SHOWN:
        yield f"  and in {counted(len(definition.uses) - _USES_SHOWN, 'more place')}"
