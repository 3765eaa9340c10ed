"""Giving a control that has no label the text that serves as one."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.model import Node
from droidloop.formats.screen.roles import TOGGLES

# A title, a summary and one more line.
_MOST_CAPTIONS = 3


def tie_captions(elements: list[Element]) -> list[Element]:
    """Returns the elements without the texts that have become labels."""
    tied: set[Element] = set()
    for control, texts in (*_declared(elements), *_beside(elements)):
        if texts and not control.labels and tied.isdisjoint(texts):
            control.labels = [label for text in texts for label in text.labels]
            control.captions = [member for text in texts for member in text.members]
            tied.update(texts)
    _lend_row_labels(elements)
    return [element for element in elements if element not in tied]


def _lend_row_labels(elements: list[Element]) -> None:
    rows = {each.node: each for each in elements if each.role == "button" and each.labels}
    for toggle in elements:
        if toggle.role in TOGGLES and not (toggle.labels or toggle.short_id):
            row = next(filter(None, map(rows.get, toggle.node.ancestors())), None)
            if row and row.node.bounds.height <= toggle.node.bounds.height * 3:
                toggle.labels, toggle.borrows_label = row.labels[:1], True


def _declared(elements: list[Element]) -> Iterator[tuple[Element, list[Element]]]:
    """By `labelFor`."""
    if controls := [element for element in elements if element.node.labeled_by and element.actionable]:
        texts = {each.node.identity: each for each in elements if each.role == "text"}
        yield from ((each, [texts[each.node.labeled_by]]) for each in controls if each.node.labeled_by in texts)


def _beside(elements: list[Element]) -> Iterator[tuple[Element, list[Element]]]:
    for index, control in enumerate(elements):
        if control.role not in TOGGLES or control.labels:
            continue
        before = _on_its_line(control, elements[max(0, index - 12) : index][::-1])
        after = _on_its_line(control, elements[index + 1 : index + 13])
        preceding, following = _stacked_texts(before)[::-1], _stacked_texts(after)
        if preceding and following:
            yield control, following if _labels_follow(control, before, after) else preceding
        else:
            yield control, preceding or following


def _on_its_line(control: Element, others: list[Element]) -> list[Element]:
    box, scroller = control.node.bounds, control.node.scroller

    def is_level(other: Element) -> bool:
        bounds = other.node.bounds
        overlap = min(box.bottom, bounds.bottom) - max(box.top, bounds.top)
        return overlap * 4 > min(box.height, bounds.height) > 0 and other.node.scroller is scroller

    return list(takewhile(is_level, others))


def _stacked_texts(neighbours: list[Element]) -> list[Element]:
    """The nearest text, with those above or below it."""
    texts = list(takewhile(lambda each: each.role == "text", neighbours[:_MOST_CAPTIONS]))
    return list(takewhile(lambda each: _share_a_column(each.node, texts[0].node), texts))


def _share_a_column(one: Node, other: Node) -> bool:
    return one.bounds.intersection(other.bounds).width > 0


def _labels_follow(control: Element, before: list[Element], after: list[Element]) -> bool:
    """With text on both sides: a line that starts with a toggle has its labels after them, and the reverse."""
    if (before[-1].role in TOGGLES) != (after[-1].role in TOGGLES):
        return before[-1].role in TOGGLES
    box = control.node.bounds
    return box.intersection(after[0].node.bounds).width >= box.intersection(before[0].node.bounds).width
