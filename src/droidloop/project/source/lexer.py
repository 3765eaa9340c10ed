"""Kotlin, Java and Groovy with comments and strings blanked out, so that plain patterns find only real code."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from typing import Literal

# A string with no quotes or braces inside its templates, the usual case, is taken whole.
_SIMPLE_STRING = r'''"(?:[^"\\$\n]++|\\.|\$\{[^{}"'/\n]*+\}|\$(?!\{))*+"'''
# Backticks are Kotlin's quoted names, which may hold apostrophes.
_TOKENS = rf"""//[^\n]*|/\*|\"\"\"|{_SIMPLE_STRING}|"|'''|'(?:[^'\\\n]|\\.)*+'?|`[^`\n]*`"""
_IN_CODE = re.compile(_TOKENS)
_IN_TEMPLATE = re.compile(_TOKENS + "|[{}]")
_IN_STRING = {
    '"': re.compile(r'\\.|\$++\{?|"|\n'),
    '"""': re.compile(r'\$++\{?|"{3,}'),
    "'''": re.compile("'''"),
}
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_BRACKET = re.compile(r"[][(){}]")
_SEPARATOR = re.compile(r"[\[({,+]")
_PACKAGE = re.compile(r"^[ \t]*package[ \t]+([\w.`]+)", re.MULTILINE)

_IMPORT = re.compile(r"import(?<![^\s;]import)[ \t]++(?:static[ \t]++)?([\w.*]++)(?:[ \t]++as[ \t]++(\w++))?")


Span = tuple[int, int]


class SourceText:
    """One file. `masked` and `plain` are as long as `text`, so an offset means the same in all three."""

    def __init__(self, text: str, *, kotlin: bool = True) -> None:
        self.text = text
        self.comments: list[Span] = []
        self.strings: list[Span] = []
        """What lies between each pair of quotes. A string in a template comes before the string around it."""
        self._kotlin = kotlin
        self._closers: dict[int, int] = {}
        self._scan()

    @cached_property
    def plain(self) -> str:
        """Without comments, line for line."""
        return _blanked(self.text, self.comments, _blank_lines)

    @cached_property
    def masked(self) -> str:
        """Without comments, and with nothing but spaces between quotes."""
        return _blanked(self.text, self.comments + self.strings, lambda text: " " * len(text))

    @cached_property
    def package(self) -> str:
        found = _PACKAGE.search(self.masked)
        return found[1].replace("`", "") if found else ""

    @cached_property
    def imports(self) -> dict[str, str]:
        """Full names by the name that this file uses. A wildcard import stands under its whole text."""
        found = _IMPORT.findall(self.masked)
        return {alias or (name if name[-1] == "*" else name.rpartition(".")[2]): name for name, alias in found}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line_at(self, offset: int) -> int:
        """The number of the line that holds an offset, from 1."""
        return bisect_right(self._line_starts, offset)

    def line_start(self, number: int) -> int:
        return self._line_starts[number - 1] if number <= len(self._line_starts) else len(self.text)

    def after_bracket(self, opening: int) -> int:
        """The offset just past the bracket that closes the one at `opening`, or the end of a file cut short."""
        if opening not in self._closers:
            opened = []
            for found in _BRACKET.finditer(self.masked, opening):
                if found[0] in "([{":
                    opened.append(found.start())
                elif opened:
                    self._closers[opened.pop()] = found.end()
                if not opened:
                    break
            self._closers.update(dict.fromkeys(opened, len(self.text)))
        return self._closers.get(opening, len(self.text))

    def split(self, start: int, end: int, separator: Literal[",", "+"] = ",") -> list[str]:
        """The parts of a stretch of code that no bracket joins, such as a call's arguments."""
        text = self.plain if self.text.find("/", start, end) >= 0 else self.text
        parts = []
        at = start
        while found := _SEPARATOR.search(self.masked, at, end):
            at = self.after_bracket(found.start()) if found[0] in "([{" else found.end()
            if found[0] == separator:
                parts.append(text[start : found.start()])
                start = at
        return [stripped for part in (*parts, text[start:end]) if (stripped := part.strip())]

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines[:-1]], initial=0))

    def _scan(self) -> None:
        text = self.text
        # Strings that are not closed yet, and the braces of the templates in them: (opener, start, dollars).
        nest: list[tuple[str, int, int]] = []
        at = 0
        while True:
            opener, start, dollars = nest[-1] if nest else ("", 0, 0)
            found = (_IN_STRING.get(opener) or (_IN_TEMPLATE if nest else _IN_CODE)).search(text, at)
            if not found:
                break
            token, at = found[0], found.end()
            if opener in _IN_STRING:
                if token[0] in "\"'\n":
                    self.strings.append((start, at - len(opener)))
                    nest.pop()
                elif token[0] == "$" and token[-1] == "{" and 0 < dollars < len(token):
                    nest.append(("{", at, 0))
            elif token[0] == "/":
                at = self._comment_end(at) if token == "/*" else at
                self.comments.append((found.start(), at))
            elif token in _IN_STRING or token == "{":
                # In Kotlin's $$"…" a template starts with that many dollars.
                before = text[max(0, found.start() - 8) : found.start()]
                nest.append((token, at, len(before) - len(before.rstrip("$")) or 1))
            elif token == "}":
                nest.pop()
            elif token[0] != "`":
                self.strings.append((found.start() + 1, at - (len(token) > 1)))
        if nest:
            self.strings.append((nest[0][1], len(text)))

    def _comment_end(self, at: int) -> int:
        if not self._kotlin:
            end = self.text.find("*/", at)
            return end + 2 if end >= 0 else len(self.text)
        depth = 1
        for edge in _COMMENT_EDGE.finditer(self.text, at):
            depth += 1 if edge[0] == "/*" else -1
            if not depth:
                return edge.end()
        return len(self.text)


def lex(text: str, file_name: str) -> SourceText:
    return SourceText(text, kotlin=file_name.endswith((".kt", ".kts")))


def _blank_lines(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _blanked(text: str, spans: list[Span], blank: Callable[[str], str]) -> str:
    parts: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start >= at:
            parts += (text[at:start], blank(text[start:end]))
            at = end
    return "".join(parts) + text[at:]
