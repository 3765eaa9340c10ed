"""Refs: short names for elements. sameness.py decides when an element keeps its ref."""

from __future__ import annotations

import re

from msgspec import Struct

from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.sameness import DIGITS, Keys, keys_of
from droidloop.formats.screen.view import View

REF = re.compile(r"e[1-9]\d{0,11}")
_REMEMBERED_KEYS = 4000
_REMEMBERED_FIELDS = 200


class RefTable(Struct):
    next_number: int = 1
    numbers: dict[str, int] = {}
    """By key, oldest first. A number that is forgotten is never given out again."""
    field_labels: dict[int, list[str]] = {}
    """What each field was called while it was empty. A placeholder goes once a field has text."""

    def assign(self, view: View) -> bool:
        """Give each control its ref, and each field the label that it has lost. True if the table changed."""
        keys, taken = keys_of(view), set[int]()
        known = {element: self._known_number(element, each) for element, each in keys.items()}
        # A field that has lost its label keeps its number, though a new field may now have that label.
        owners = {number: each for each, number in known.items() if number == self.numbers.get(keys[each].view or "")}
        changed = False
        # Listed elements go first, so that their numbers run without gaps.
        for element in sorted(keys, key=lambda each: bool(each.folded)):
            number = known[element]
            if number is None or number in taken or owners.get(number, element) is not element:
                number, self.next_number = self.next_number, self.next_number + 1
            taken.add(number)
            element.ref = f"e{number}"
            names = [keys[element].description, keys[element].view]
            if element.node.editable:
                labels, earlier = element.labels, self.field_labels.get(number)
                self._keep_label(element, number)
                changed |= self.field_labels.get(number) != earlier
                if element.labels != labels and not element.short_id:
                    # Without its label, its key would also fit the next field that is filled in.
                    del names[0]
            for key in filter(None, names):
                changed |= self.numbers.pop(key, None) != number
                self.numbers[key] = number
        if (excess := len(self.numbers) - 2 * len(keys) - _REMEMBERED_KEYS) > 0:
            self.numbers = dict(list(self.numbers.items())[excess:])
        if len(self.field_labels) > _REMEMBERED_FIELDS + len(keys):
            self.field_labels = dict(list(self.field_labels.items())[-_REMEMBERED_FIELDS - len(keys) :])
        return changed

    def _known_number(self, element: Element, keys: Keys) -> int | None:
        by_view, by_description = self.numbers.get(keys.view or ""), self.numbers.get(keys.description)
        if not element.node.editable:
            return by_description or by_view
        # A form may use one view for its next question.
        earlier = self.field_labels.get(by_view or 0)
        is_same = not (earlier and element.labels) or _have_a_label_in_common(earlier, element.labels)
        return by_view if by_view and is_same else by_description

    def _keep_label(self, field: Element, number: int) -> None:
        earlier = self.field_labels.pop(number, [])
        if field.node.text and earlier and not _have_a_label_in_common(earlier[:1], field.labels):
            field.labels = [earlier[0], *field.labels]
        if labels := (earlier if field.node.text else field.labels) or field.labels or earlier:
            self.field_labels[number] = labels


def _have_a_label_in_common(ones: list[str], others: list[str]) -> bool:
    """Loosely, since "Email" may become "Email is required", and "0/20" become "5/20"."""
    ones, others = ([DIGITS.sub("0", label.casefold()) for label in labels] for labels in (ones, others))
    return any(one in other or other in one for one in ones for other in others)
