"""From an element on the screen to the code that defines it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from droidloop.core.result import Reply, Result, counted
from droidloop.project.source.frames import Definition
from droidloop.runtime.operation import Context, DeviceOperation, Effect, ProjectName
from droidloop.runtime.scanning import SCAN_SECONDS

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

    A ref is looked up on the device's screen, and searched for by its id and all its labels; code that also has the
    elements around it comes first. An id or a label needs no device. Format arguments, plurals, string templates and
    translations are understood. Tests are left out.
    """

    effect = Effect.READ
    allowed_seconds = SCAN_SECONDS

    target: Annotated[str, Meta(min_length=1, max_length=2000, description="A ref (e7), #id or label")]
    project: ProjectName | None = None

    def run(self, ctx: Context) -> FoundSource:
        from droidloop.operations.project.engine.finding import find_element

        element, definitions = find_element(ctx, self.target)
        return FoundSource(
            resource_id=element.resource_id, labels=element.labels, count=len(definitions), definitions=definitions
        )


def _definition_lines(definition: Definition) -> Iterator[str]:
    what = definition.name if definition.kind == "resource" else definition.kind.replace("_", " ")
    how = "" if definition.match == "exact" else f" ({definition.match.replace('_', ' ')})"
    yield f"{what}{how} {definition.path}:{definition.line}  {definition.text}"
    for use in definition.uses[:_USES_SHOWN]:
        yield f"  used at {use.path}:{use.line}  {use.text}"
    if len(definition.uses) > _USES_SHOWN:
        yield f"  and in {counted(len(definition.uses) - _USES_SHOWN, 'more place')}"
