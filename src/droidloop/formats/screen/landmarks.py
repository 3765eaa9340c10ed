"""Recognising a screen again after a restart or a rebuild, when its data and some of its details have changed."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec import structs

from droidloop.core.result import Record, quoted
from droidloop.core.store import short_hash
from droidloop.formats.screen.elements import Element
from droidloop.formats.screen.folding import BEHIND
from droidloop.formats.screen.sameness import is_in_snackbar, subject
from droidloop.formats.screen.view import View

_MOST_MARKS = 40
_LONGEST_TITLE = 80
_DIGITS = re.compile(r"\d+")
# As in "Order 1041", and unlike a time, a price or a small count.
_RECORD_NUMBER = re.compile(r"(?<![\d:.,])\d{3,}(?![\d:]|[.,]\d)")


class Landmarks(Record, kw_only=True):
    """What does not scroll on a screen, as hashes."""

    package: str
    is_dialog: bool = False
    title: str = ""
    """For messages only."""
    required: list[str] = []
    """What says which screen it is: the title, a dialog's message, the selected tab, the number of a record."""
    others: list[str] = []


def landmarks_of(view: View) -> Landmarks:
    front = view.screen.front
    elements = _in_sight(view)
    is_dialog = bool(front and view.is_dialog(front))
    fixed = [each for each in elements if not _scrolls(each)]
    texts = [each.labels[0] for each in fixed if each.role == "text"]
    headings = texts[: 2 if is_dialog else 1]
    # "3 items" stays the same title as "4 items", but "Delete 3 items?" is another question than "Delete 4 items?".
    required = [
        *(headings if is_dialog else map(subject, headings)),
        *filter(_RECORD_NUMBER.search, map(subject, texts)),
    ]
    required += [f"selected {_name(each)}" for each in fixed if each.node.selected and each.role in ("button", "tab")]
    # A form's fields tell it from the screen before it, though they scroll. With no title, so must everything else.
    others = [each for each in elements if each.node.editable or not (texts and _scrolls(each))]
    names = (_name(each) for each in others if each.labels[:1] != headings[:1] or each.role != "text")
    return Landmarks(
        package=view.screen.package,
        is_dialog=is_dialog,
        title=texts[0] if texts and len(texts[0]) <= _LONGEST_TITLE else "",
        required=_marks(required),
        others=_marks(names),
    )


def with_title(recorded: Landmarks, title: str) -> Landmarks:
    """The same screen after its title was renamed."""
    old, new = (_mark(text if recorded.is_dialog else subject(text)) for text in (recorded.title, title))
    return structs.replace(recorded, title=title, required=[new if mark == old else mark for mark in recorded.required])


def screen_difference(recorded: Landmarks, view: View, ignoring: Iterable[str] = ()) -> str | None:
    """Why this is not the recorded screen; None if it is. `ignoring` are labels and `#id`s that prove nothing."""
    now = landmarks_of(view)
    if now.package != recorded.package:
        return f"{now.package or 'no app'} is in front, not {recorded.package}"
    texts = (subject(each.labels[0]) for each in _in_sight(view) if each.role == "text" and not _scrolls(each))
    has_required = set(recorded.required) <= {*now.required, *map(_mark, texts)}
    ignored = {_mark(form) for name in ignoring for form in (name, _DIGITS.sub("0", name))}
    then, current = set(recorded.others) - ignored, set(now.others) - ignored
    only_gained = bool(then and recorded.required) and then <= current
    half_shared = 4 * len(then & current) >= len(then) + len(current)
    if now.is_dialog == recorded.is_dialog and has_required and (only_gained or half_shared):
        return None
    if recorded.title and now.title and recorded.title != now.title:
        return f"the screen is {quoted(now.title)}, not {quoted(recorded.title)}"
    return "the screen is not the one that was recorded"


def _in_sight(view: View) -> list[Element]:
    """The front window's elements, without a snackbar's, or those behind a sheet or a drawer."""
    elements = view.by_window.get(view.screen.front, []) if view.screen.front else []
    return [
        each for each in elements if each.node.bounds.area and each.folded != BEHIND and not is_in_snackbar(each.node)
    ]


def _scrolls(element: Element) -> bool:
    return any(each.scrollable or each.is_list for each in element.node.ancestors())


def _name(element: Element) -> str:
    if element.short_id and element.role != "text":
        return f"#{element.short_id}"
    # A field's hint can come and go with its content.
    return element.role if element.node.editable or not element.labels else _DIGITS.sub("0", element.labels[0])


def _mark(name: str) -> str:
    return short_hash(name)[:8]


def _marks(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(_mark, names)))[:_MOST_MARKS]
