"""Putting text into the focused field, and checking that it arrived."""

from __future__ import annotations

import time

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import counted, quoted
from droidloop.device.ui.backend import FocusedField
from droidloop.device.ui.session import Session

# Compose and React Native update a field a frame or two after they accept its text.
_READ_BACK_SECONDS = 1.0


def enter_text(session: Session, field: FocusedField, text: str, *, replace: bool, keys: bool) -> str | None:
    """Type, then read the field back. Returns a note if it could not be read, or shows the text in another form."""
    ui = session.ui
    if ui.limitation and not text.isascii():
        message = f"Plain ADB cannot type outside ASCII, and it is in use because {ui.limitation}."
        raise AndroidError(Code.UNSUPPORTED, message, "Run doctor to get the helper going.")
    # A password reads as dots, so its old content cannot be written back around the new.
    can_splice = field.selection is not None and not field.password
    if replace or not field.text:
        before = after = ""
    elif can_splice and field.selection:
        before, after = field.text[: min(field.selection)], field.text[max(field.selection) :]
    else:
        _type_keys(session, text)
        return _read_back(session, field, text, whole=False)
    if keys or not ui.set_text(before + text + after, len(before + text)):
        if replace and field.text and not ui.set_text(""):
            _erase_with_keys(session, field)
        _type_keys(session, text)
    return _read_back(session, field, before + text + after, whole=True)


def is_same_field(one: FocusedField, other: FocusedField) -> bool:
    """As far as can be told without its position, which the keyboard can shift."""
    hints_agree = one.hint == other.hint or not (one.hint and other.hint)
    return hints_agree and (one.resource_id, one.password) == (other.resource_id, other.password)


def _type_keys(session: Session, text: str) -> None:
    if not session.ui.type_keys(text):
        raise AndroidError(
            Code.UNSUPPORTED,
            "The text has to be typed key by key here, and one of its characters has no key.",
            "Replace the whole content: give a target, and leave keys off.",
        )


def _erase_with_keys(session: Session, field: FocusedField) -> None:
    from droidloop.device.ui.keys import KEY_CODES

    for key in ("del", "forward_del") * len(field.text):
        session.ui.press_key(KEY_CODES[key])


def _read_back(session: Session, typed_into: FocusedField, wanted: str, *, whole: bool) -> str | None:
    give_up = time.monotonic() + _READ_BACK_SECONDS
    while True:
        field = session.ui.focused_field()
        if field is None or not is_same_field(field, typed_into):
            return "not read back, since the focus moved on"
        if field.password:
            # Android counts a password in UTF-16 units, and Compose in characters.
            lengths = (len(wanted), len(wanted.encode("utf-16-le")) // 2)
            if len(field.text) in lengths if whole else len(field.text) >= len(wanted):
                return None
        elif field.text == wanted if whole else wanted in field.text:
            return None
        elif is_formatted(wanted, field.text):
            return f"the field shows it as {quoted(field.text, 200)}"
        elif not wanted and session.ui.limitation and not field.hint:
            return "not read back, since this Android reports an empty field's hint as its text"
        if time.monotonic() > give_up:
            raise _mismatch(field, wanted)
        session.device.deadline.sleep(0.05)


def is_formatted(typed: str, shown: str) -> bool:
    """Whether a field only dressed the text up, as with a phone number: case, spacing and added punctuation."""
    wanted = list(reversed("".join(typed.casefold().split())))
    for character in shown.casefold():
        if wanted and character == wanted[-1]:
            wanted.pop()
        elif character.isalnum() or not typed:
            return False
    return not wanted


def _mismatch(field: FocusedField, wanted: str) -> AndroidError:
    if field.password:
        message = f"The password field holds {counted(len(field.text), 'character')}, not {len(wanted)}."
    else:
        message = f"The field holds {quoted(field.text, 200)}, which is not what was typed."
    return AndroidError(Code.TEXT_MISMATCH, message, "It may limit its length or characters; else try keys: true.")
