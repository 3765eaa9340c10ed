"""The steps of find_source."""

from __future__ import annotations

from math import dist

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.match import find_target
from droidloop.formats.screen.refs import REF
from droidloop.project.source.definitions import ElementQuery, SourceSearch
from droidloop.project.source.files import MAX_SOURCE_BYTES
from droidloop.project.source.frames import Definition
from droidloop.project.source.near_misses import near_misses
from droidloop.runtime.operation import Context
from droidloop.runtime.screen_source import load_view

_MAX_LABELS = 8
_NEIGHBOURS = 8
_FILES_NAMED = 3


def find_element(ctx: Context, target: str) -> tuple[ElementQuery, list[Definition]]:
    project = ctx.workspace.project
    is_id = target.startswith("#") and len(target) > 1
    element, around = ElementQuery(target[1:], []) if is_id else ElementQuery(None, [target]), list[ElementQuery]()
    if REF.fullmatch(target):
        element, around = _from_screen(ctx, target)
    search = SourceSearch(project, ctx.deadline)
    # As on the screen, "#1 pick" is a label when nothing has that id.
    definitions = search.find(element, around) or (search.find(ElementQuery(None, [target])) if is_id else [])
    if not definitions:
        raise _not_found(ctx, search, target, element)
    return element, definitions


def _from_screen(ctx: Context, ref: str) -> tuple[ElementQuery, list[ElementQuery]]:
    view = load_view(ctx, None)
    (element,) = view.distinct_elements([find_target(view, ref)])
    in_window = next((elements for elements in view.by_window.values() if element in elements), [])
    nearest = sorted(in_window, key=lambda other: dist(other.node.bounds.center, element.node.bounds.center))
    own, around = _clue(element), list[ElementQuery]()
    for clue in map(_clue, nearest):
        if any(clue) and clue not in (own, *around) and len(around) < _NEIGHBOURS:
            around.append(clue)
    return own, around


def _clue(element: Element) -> ElementQuery:
    resource_id = next(filter(None, (member.resource_id for member in element.members)), None)
    return ElementQuery(resource_id, element.labels[:_MAX_LABELS])


def _not_found(ctx: Context, search: SourceSearch, target: str, element: ElementQuery) -> AndroidError:
    next_step = "It may come from data, a library or another app. Try a fixed label next to it."
    sought = " or ".join(quoted(each, 80) for each in (element.resource_id, *element.labels) if each)
    if not sought:
        return AndroidError(Code.NOT_FOUND, f"{target} has no id and no label.", next_step)
    message = f"Nothing in the project defines {sought}."
    nearest = near_misses(
        element.labels[0] if element.labels else f"#{element.resource_id}", search.texts, ctx.deadline
    )
    if nearest:
        next_step = f"Did you mean {' or '.join(map(quoted, nearest))}? {next_step}"
    if unreadable := search.unreadable:
        named = ", ".join(unreadable[:_FILES_NAMED]) + (", …" if len(unreadable) > _FILES_NAMED else "")
        message = f"{sought} was not found, but some files could not be read whole: {named}."
        next_step = f"Save them as UTF-8, and under {MAX_SOURCE_BYTES // 1_000_000} MB. {next_step}"
    return AndroidError(Code.NOT_FOUND, message, next_step, details={"near_misses": nearest})
