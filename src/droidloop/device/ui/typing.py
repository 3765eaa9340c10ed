"""Putting text into a field, and checking on the settled screen that it arrived."""

from __future__ import annotations

import time

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import counted, quoted
from droidloop.device.ui.backend import FocusedField
from droidloop.device.ui.keys import KEY_CODES
from droidloop.device.ui.session import Session, Settled
from droidloop.formats.screen.model import Node, Screen
from droidloop.formats.screen.view import View

# React Native and slow view models update a field some frames after it accepts its text.
_READ_BACK_SECONDS = 1.0
_FEWEST_BOXES = 3
_ALIGNMENT_PIXELS = 4
FIELD_HAS_GONE = "not read back, since the field has gone"


class TextEntry:
    """Types one text into one field."""

    def __init__(self, session: Session, field: FocusedField, text: str, *, keys: bool, secret: bool) -> None:
        self._session, self._ui = session, session.ui
        self._field, self._text = field, text
        self._keys = keys
        self._secret = secret or field.password
        self._before: View | None = None
        self.settled: Settled | None = None
        """The screen that the text was read back from."""

    def enter(self, screen: Screen, before: View | None, *, replace: bool) -> str | None:
        """Returns a note if the text could not be read back, or the field shows it in another form.

        `screen` is the one on which the field has the focus, and `before` the one that the action began on.
        """
        self._before = before
        field, text = self._field, self._text
        if self._ui.is_plain and not text.isascii():
            message = f"Plain ADB cannot type outside ASCII, and it is in use because {self._ui.limitation}."
            raise AndroidError(Code.UNSUPPORTED, message, "Run doctor to get the helper going.")
        boxes = self._boxes(screen)
        if boxes and replace and all(len(box.text) == 1 for box in boxes):
            # An app checks the code whenever every box is full, and must not be given half an old one.
            self._clear(boxes)
        if replace or not field.text:
            head = tail = ""
        elif field.selection and not field.password:
            head, tail = field.text[: min(field.selection)], field.text[max(field.selection) :]
        else:
            # A password reads as dots, so its old content cannot be written back around the new.
            type_keys(self._session, text)
            return self._read_back(text, whole=False)
        if self._keys or not self._ui.set_text(head + text + tail, len(head + text), field.identity):
            if replace and field.text and not self._ui.set_text("", identity=field.identity):
                for key in ("del", "forward_del") * len(field.text):
                    self._ui.press_key(KEY_CODES[key])
            type_keys(self._session, text)
        return self._read_back(head + text + tail, whole=True)

    def _read_back(self, wanted: str, *, whole: bool) -> str | None:
        """After settling, since Flutter reports any text that was set until its next frame, even text it refuses."""
        give_up, may_fill_boxes = time.monotonic() + _READ_BACK_SECONDS, True
        while True:
            self.settled = self._session.settle(self._before, expect_change=False)
            screen = self.settled.view.screen
            field, boxes = self._field_on(screen), self._boxes(screen)
            if boxes and all(_holds(FocusedField.of(box), each) for box, each in zip(boxes, self._text, strict=True)):
                return "typed one character into each box"
            if field is None:
                return FIELD_HAS_GONE
            if _holds(field, wanted) if whole else _contains(field, wanted):
                return None
            if not field.password and is_formatted(wanted, field.text):
                return "the field shows it with other spacing or case" if self._secret else _shown_as(field)
            if not wanted and self._ui.is_plain and not field.hint:
                return "not read back, since this Android reports an empty field's hint as its text"
            if may_fill_boxes and boxes and all(len(box.text) <= 1 and box.identity for box in boxes):
                self._fill(boxes)
                give_up, may_fill_boxes = time.monotonic() + _READ_BACK_SECONDS, False
            elif time.monotonic() > give_up:
                raise self._mismatch(field, wanted)
            else:
                self._session.wait_for_change(give_up - time.monotonic())
                self._session.mark_acted()

    def _field_on(self, screen: Screen) -> FocusedField | None:
        if node := self._node_on(screen):
            return FocusedField.of(node)
        # It may be hidden, or the app may have put a new view in its place.
        focused = None if self._ui.is_plain else self._ui.focused_field()
        if focused is None or focused.identity == self._field.identity:
            return focused
        is_replacement = focused.bounds == self._field.bounds and is_same_field(focused, self._field)
        return focused if is_replacement and focused.text else None

    def _node_on(self, screen: Screen) -> Node | None:
        fields = [node for node in screen.nodes if node.editable]
        if self._field.identity:
            return next((node for node in fields if node.identity == self._field.identity), None)
        return next(
            (node for node in fields if node.focused and is_same_field(FocusedField.of(node), self._field)), None
        )

    def _boxes(self, screen: Screen) -> list[Node]:
        """The row of similar fields around this one, if it has one for each character, as for a one-time code."""
        node = self._node_on(screen)
        if node is None or len(self._text) < _FEWEST_BOXES:
            return []
        row = [each for each in screen.window_of(node).nodes if each.editable and _are_aligned(each, node)]
        return sorted(row, key=lambda box: box.bounds.left) if len(row) == len(self._text) else []

    def _fill(self, boxes: list[Node]) -> None:
        self._clear(boxes)
        for box, character in zip(boxes, self._text, strict=True):
            assert box.identity
            # Flutter takes text only in a focused field.
            self._ui.perform(box.identity, "focus")
            self._ui.set_text(character, identity=box.identity)

    def _clear(self, boxes: list[Node]) -> None:
        for box in reversed(boxes):
            if box.text and box.identity:
                self._ui.set_text("", identity=box.identity)

    def _mismatch(self, field: FocusedField, wanted: str) -> AndroidError:
        if self._secret:
            kind = "password field" if field.password else "field"
            message = f"The {kind} holds {counted(len(field.text), 'character')}, not the {len(wanted)} typed."
        else:
            message = f"The field holds {quoted(field.text, 200)}, which is not what was typed."
        return AndroidError(Code.TEXT_MISMATCH, message, "It may limit its length or characters; else try keys: true.")


def type_keys(session: Session, text: str) -> None:
    if not session.ui.type_keys(text):
        raise AndroidError(
            Code.UNSUPPORTED,
            "The text has to be typed key by key here, and one of its characters has no key.",
            "Replace the whole content: give a target, and leave keys off.",
        )


def is_same_field(one: FocusedField, other: FocusedField) -> bool:
    """As far as can be told with no identity and no position, which the keyboard can shift."""
    hints_agree = one.hint == other.hint or not (one.hint and other.hint)
    return hints_agree and (one.resource_id, one.password) == (other.resource_id, other.password)


def is_formatted(typed: str, shown: str) -> bool:
    """Whether a field changed only the text's case, spacing and punctuation, as it does with a phone number."""
    wanted = list(reversed("".join(typed.casefold().split())))
    for character in shown.casefold():
        if wanted and character == wanted[-1]:
            wanted.pop()
        elif character.isalnum() or not typed:
            return False
    return not wanted


def _holds(field: FocusedField, text: str) -> bool:
    if not field.password:
        return field.text == text
    # Android counts a password in UTF-16 units, and Compose in characters.
    return len(field.text) in (len(text), len(text.encode("utf-16-le")) // 2)


def _contains(field: FocusedField, text: str) -> bool:
    return len(field.text) >= len(text) if field.password else text in field.text


def _shown_as(field: FocusedField) -> str:
    return f"the field shows it as {quoted(field.text, 200)}"


def _are_aligned(one: Node, other: Node) -> bool:
    differences = (one.bounds.top - other.bounds.top, one.bounds.width - other.bounds.width)
    return bool(one.bounds.area) and max(map(abs, differences)) <= _ALIGNMENT_PIXELS
