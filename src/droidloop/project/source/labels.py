"""Whether a text in the source, perhaps with placeholders, can be what a screen shows."""

from __future__ import annotations

import re
from enum import IntEnum

from droidloop.formats.screen.match import folded

FORMAT_ARGUMENT = re.compile(r"%(?:\d{1,3}\$)?[-#+0,(]{0,4}\d{0,3}(?:\.\d{1,3})?(?:[tT]?[a-zA-Z]|%)|\{\w{1,40}\}")
TEMPLATE = re.compile(rf"\$\{{[^{{}}]{{0,300}}\}}|\$[^\W\d]\w*|{FORMAT_ARGUMENT.pattern}")
# In scripts that put no spaces between words, each character has to stand for a word.
_WORD = re.compile(r"[a-z]+|[^\W\d_a-z]")


class Fit(IntEnum):
    """The best comes first."""

    EXACT = 0
    IGNORING_CASE = 1
    FORMATTED = 2


class Label:
    def __init__(self, text: str) -> None:
        self.text = text
        self._folded = folded(text)
        words = _WORD.findall(text.casefold())
        telling = [word for word in words if len(word) > 2 or not word.isascii()] or words or text.split()
        escapes = [] if text.isascii() else ["\\u"]
        self._clues = re.compile("|".join(map(re.escape, {*telling, *escapes})))

    def may_be_in(self, text: str) -> bool:
        """A quick test that lets most files go unparsed."""
        return bool(self._folded) and self._clues.search(text.casefold()) is not None

    def fit(self, source: str, placeholder: re.Pattern[str]) -> Fit | None:
        if source == self.text:
            return Fit.EXACT
        if folded(source) == self._folded:
            return Fit.IGNORING_CASE
        pieces = [""]
        numeric: list[bool] = []
        at = 0
        for found in placeholder.finditer(source):
            pieces[-1] += source[at : found.start()]
            at = found.end()
            is_number = found[0][0] == "%" and found[0][-1] in "df"
            if found[0] in ("%%", "%n"):
                pieces[-1] += "%" if found[0] == "%%" else ""
            elif numeric and not pieces[-1].strip():
                # Nothing tells where one argument ends and the next begins.
                pieces[-1], numeric[-1] = "", numeric[-1] and is_number
            else:
                numeric.append(is_number)
                pieces.append("")
        pieces[-1] += source[at:]
        return Fit.FORMATTED if at and self._fills([folded(piece) for piece in pieces], numeric) else None

    def _fills(self, pieces: list[str], numeric: list[bool]) -> bool:
        """Whether the label is these fixed pieces with something between them."""
        label = self._folded
        if not numeric:
            return pieces == [label]
        fixed = "".join(pieces)
        # "%1$s: %2$s" would fit half of all labels.
        letters = sum(map(str.isalpha, fixed))
        telling = len(fixed) * 6 >= len(label) and letters >= (2 if fixed.isascii() else 1)
        if not (telling or (fixed and all(numeric))) or not (
            label.startswith(pieces[0]) and label.endswith(pieces[-1])
        ):
            return False
        at = len(pieces[0])
        for index, piece in enumerate(pieces[1:], 1):
            start = len(label) - len(piece) if index == len(numeric) else label.find(piece, at + 1)
            argument = label[at:start]
            if start <= at or (numeric[index - 1] and any(map(str.isalpha, argument))):
                return False
            at = start + len(piece)
        return True
