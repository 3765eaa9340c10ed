"""The `target` argument: a ref, an id or a label that names exactly one element."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.formats.screen.cover import is_behind_dialog, largest_free_part, reachable_part
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.refs import REF
from droidloop.formats.screen.view import View

_MOST_LISTED = 5
_HIDE_KEYBOARD = 'Hide it with press_key {"key": "hide_keyboard"}, then try again.'


def folded(text: str) -> str:
    """Text without the differences that a reader does not see as such: case, spacing and direction marks."""
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFC", text) if unicodedata.category(each) != "Cf")
    return "".join(text.casefold().split())


def matching_nodes(view: View, target: str, *, field: bool = False) -> list[Node]:
    """One node for each element that a target could mean, of the best kind of match there is."""
    if REF.fullmatch(target):
        return [element.node for element in view.elements if element.ref == target]
    nodes = [node for window in view.by_window for node in window.nodes]
    if target.startswith("#") and len(target) > 1:
        with_id = [node for node in nodes if target[1:] in (node.resource_id, node.short_id)]
        if with_id:
            return _best(view, with_id)
    same: Callable[[str], str]
    for same in (str, folded):
        wanted = same(target)
        found = [node for node in nodes if any(label and same(label) == wanted for label in _labels(node))]
        if field:
            found = _fields_labelled_by(view, found)
        if found:
            return _best(view, found)
    # A field that holds text may have lost its hint, and its id is then all that names it.
    return [node for node in nodes if field and node.editable and wanted and folded(node.short_id) == wanted]


def find_target(view: View, target: str, *, field: bool = False) -> Node:
    nodes = matching_nodes(view, target, field=field)
    if len(nodes) == 1:
        return nodes[0]
    if nodes:
        candidates = [f"{view.name_of(node)} @{x},{y}" for node in nodes for x, y in [node.bounds.center]]
        raise AndroidError(
            Code.ELEMENT_AMBIGUOUS,
            f"{quoted(target, 80)} names {len(nodes)} elements: {'; '.join(candidates[:_MOST_LISTED])}.",
            "Use a ref, or a selector with instance.",
            details={"target": target, "candidates": candidates},
        )
    if REF.fullmatch(target):
        message = f"{target} is not on the screen now."
        raise AndroidError(Code.ELEMENT_STALE, message, "Use a ref of the current screen.", details={"target": target})
    raise not_found(view, target, f"{'field' if field else 'element'} {quoted(target, 80)}", {"target": target})


def not_found(view: View, text: str, what: str, details: dict[str, object]) -> AndroidError:
    misses = near_misses(view, text)
    advice = [f"Near misses: {'; '.join(misses)}."] if misses else []
    if text.startswith("#") and any("Compose" in node.class_name for node in view.screen.nodes):
        advice.append("A Compose test tag is an id only with testTagsAsResourceId = true.")
    elif any(element.role == "list" for element in view.elements):
        advice.append("If it is further along a list, use scroll with until.")
    next_step = " ".join(advice) or "If it is still to come, use wait_for_element."
    message = f"The screen has no {what}."
    return AndroidError(Code.ELEMENT_NOT_FOUND, message, next_step, details={**details, "near_misses": misses})


def near_misses(view: View, text: str) -> list[str]:
    from difflib import SequenceMatcher

    wanted = folded(text.removeprefix("#"))[:100]
    matcher = SequenceMatcher(b=wanted)
    scores: dict[str, float] = {}
    for element in view.elements if wanted else ():
        ids = [(member.short_id, f"#{member.short_id}") for member in element.members if member.short_id]
        for candidate, shown in [(label, label) for label in element.labels] + ids:
            matcher.set_seq1(other := folded(candidate)[:100])
            contained = wanted in folded(candidate) or (len(other) > 3 and other in wanted)
            score = matcher.ratio() if contained or matcher.quick_ratio() > 0.7 else 0
            if contained or score > 0.7:
                scores[f"{element.ref or ''} {quoted(shown, 60)}".lstrip()] = score
    return sorted(scores, key=scores.__getitem__, reverse=True)[:3]


def require_enabled(view: View, node: Node) -> None:
    element = view.element_of(node)
    if not (element.node if element and element.actionable else node).enabled:
        next_step = "Do what enables it first, or wait_for_element with state clickable."
        raise AndroidError(Code.ELEMENT_DISABLED, f"{view.name_of(node)} is disabled.", next_step)


def touch_point(view: View, node: Node) -> tuple[int, int]:
    """A point where a touch reaches the node itself: not another window, and not a control inside it."""
    area = reachable_part(view.screen, node)
    if area is None:
        raise _unreachable(view, node)
    if node.clickable or node.long_clickable:
        inner = [each.bounds for each in node.walk() if each.clickable and each.bounds != node.bounds]
        if any(bounds.contains(*area.center) for bounds in inner):
            area = largest_free_part(area, inner) or area
    return node.bounds.center if area == node.bounds else area.center


def _unreachable(view: View, node: Node) -> AndroidError:
    screen, name = view.screen, view.name_of(node)
    if not node.bounds.intersection(screen.bounds).area:
        return AndroidError(Code.ELEMENT_COVERED, f"{name} is off the screen.", "Use scroll with until.")
    keyboard = screen.keyboard
    if (
        keyboard
        and keyboard.bounds.intersection(node.bounds).area
        and not is_behind_dialog(screen, screen.window_of(node))
    ):
        return AndroidError(Code.ELEMENT_COVERED, f"{name} is under the keyboard.", _HIDE_KEYBOARD)
    return AndroidError(Code.ELEMENT_COVERED, f"{name} is under another window.", "Answer or close that window first.")


def _labels(node: Node) -> tuple[str, ...]:
    return (node.description, node.hint) if node.password else (node.text, node.description, node.hint)


def _best(view: View, nodes: list[Node]) -> list[Node]:
    """A title and a button often share a label, and only one of them can be meant."""
    by_element: dict[object, Node] = {}
    for node in nodes:
        by_element.setdefault(view.element_of(node) or node, node)

    def rank(node: Node) -> tuple[bool, ...]:
        element = view.element_of(node)
        in_reach = bool(node.bounds.area) and not is_behind_dialog(view.screen, view.screen.window_of(node))
        return in_reach, bool(element and element.actionable), not node.editable

    ranks = {node: rank(node) for node in by_element.values()}
    best = max(ranks.values())
    return [node for node, each in ranks.items() if each == best]


def _fields_labelled_by(view: View, labels: list[Node]) -> list[Node]:
    owners = [element.node for element in view.distinct_elements(labels)]
    if own := [node for node in owners if node.editable]:
        return own
    fields = [element.node for element in view.elements if element.node.editable]
    return list(dict.fromkeys(filter(None, (_field_next_to(label, fields, view) for label in labels))))


def _field_next_to(label: Node, fields: list[Node], view: View) -> Node | None:
    """The field on the label's line, else the one right below it, with no other element between."""
    _, y = label.bounds.center
    if beside := [field for field in fields if field.bounds.top <= y < field.bounds.bottom]:
        return min(beside, key=lambda field: (field.id < label.id, abs(field.id - label.id)))
    following = next((element.node for element in view.elements if element.node.id > label.last_id), None)
    return following if following and following.editable else None
