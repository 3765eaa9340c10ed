"""The `target` argument: a ref, an id or a label that names exactly one element."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.refs import REF
from droidloop.formats.screen.touch import is_blocked
from droidloop.formats.screen.view import View

_MOST_LISTED = 5
_MOST_CAPTIONS = 50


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
    out_of_reach: list[Node] = []
    for wanted, forms in ((target, _as_it_is), (folded(target), _folded_whole), (folded(target), _folded_lines)):
        found = _labelled(view, nodes, wanted, forms) if wanted else []
        if field:
            found = _fields_labelled_by(view, found)
        best = _best(view, found) if found else []
        if any(_is_in_reach(view, node) for node in best):
            return best
        out_of_reach = out_of_reach or best
    if out_of_reach:
        return out_of_reach
    # A field that holds text may have lost its hint, and its id is then all that names it.
    return [node for node in nodes if field and node.editable and wanted and folded(node.short_id) == wanted]


def _as_it_is(label: str) -> list[str]:
    return [label]


def _folded_whole(label: str) -> list[str]:
    return [folded(label)]


def _folded_lines(label: str) -> list[str]:
    """Flutter joins a control's texts with line breaks, as in "Orders\\nTab 2 of 3"."""
    return [folded(line) for line in label.splitlines()] if "\n" in label else []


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


def _labelled(view: View, nodes: list[Node], wanted: str, forms: Callable[[str], Iterable[str]]) -> list[Node]:
    found = [node for node in nodes if any(wanted in forms(label) for label in _labels(node) if label)]
    controls = {caption: element.node for element in view.elements for caption in element.captions}
    # An element also has labels that none of its nodes has: one without its icon glyph, or a field's lost placeholder.
    named = (each for each in view.elements if not each.borrows_label)
    whole = [each.node for each in named if any(wanted in forms(label) for label in each.labels)]
    return [controls.get(node, node) for node in found] + whole


def _labels(node: Node) -> tuple[str, ...]:
    return ("" if node.password else node.text, node.description, node.hint, node.tooltip)


def _is_in_reach(view: View, node: Node) -> bool:
    element = view.element_of(node)
    return bool((element.node if element else node).bounds.area) and not is_blocked(view, node)


def _best(view: View, nodes: list[Node]) -> list[Node]:
    """A title and a button often share a label, and only one of them can be meant."""
    by_element: dict[object, Node] = {}
    for node in nodes:
        by_element.setdefault(view.element_of(node) or node, node)

    def rank(node: Node) -> tuple[bool, ...]:
        element = view.element_of(node)
        return _is_in_reach(view, node), bool(element and element.actionable), not node.editable

    ranks = {node: rank(node) for node in by_element.values()}
    best = max(ranks.values())
    return [node for node, each in ranks.items() if each == best]


def _fields_labelled_by(view: View, labels: list[Node]) -> list[Node]:
    """Sliders count as fields, since input_text sets them."""
    owners = view.distinct_elements(labels)
    if own := [node for element in owners for node in element.members if _takes_input(view, node)]:
        return own
    if hidden := next(filter(None, (field_behind(view, label) for label in labels[:_MOST_CAPTIONS])), None):
        return [hidden]
    return list(dict.fromkeys(filter(None, (_field_next_to(view, element) for element in owners[:_MOST_CAPTIONS]))))


def field_behind(view: View, box: Node) -> Node | None:
    """The hidden field that a box of a one-time code stands for. A box shows one character at most."""
    if len("".join(node.text for node in box.walk()).strip()) > 1:
        return None
    hidden = [node for node in view.screen.window_of(box).nodes if node.is_hidden_input]
    return hidden[0] if len(hidden) == 1 else None


def _takes_input(view: View, node: Node) -> bool:
    element = view.element_of(node)
    return node.editable or bool(element and element.node is node and element.role == "slider")


def _field_next_to(view: View, label: Element) -> Node | None:
    """The field on the label's line, else the one right after it, with no other element between."""
    if label not in view.elements:
        return None
    at, (_, y) = view.elements.index(label), label.node.bounds.center
    fields = {index: each.node for index, each in enumerate(view.elements) if _takes_input(view, each.node)}
    if beside := [index for index, field in fields.items() if field.bounds.top <= y < field.bounds.bottom]:
        return fields[min(beside, key=lambda index: (index < at, abs(index - at)))]
    return fields.get(at + 1)
