"""The annotated functions and the annotation classes of a Kotlin file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from droidloop.project.source.lexer import SourceText, Span

# `this@Outer` and `return@label` are not annotations. A lone literal comes first, which makes the search quick.
_ANNOTATED = re.compile(r"@(?<!\w@)")
_ANNOTATED_OR_CLASS = re.compile(rf"{_ANNOTATED.pattern}|annotation\s+class\b")
_ANNOTATION = re.compile(r"\s*+@([\w.]++)")
_MODIFIER = re.compile(
    r"\s*+(?:private|internal|public|protected|override|open|final|abstract|inline|suspend|operator|infix|actual"
    r"|expect|external|context(?=\())\b"
)
_ANNOTATION_CLASS = re.compile(r"\s*+annotation\s++class\s++(\w++)")
_FUNCTION = re.compile(r"\s*+fun\b[^(){}=`]{0,300}?(`[^`\n]++`|\b\w++)\s*+(?=\()")
_BODY_TOKEN = re.compile(r"[][(){};=\n]|\bfun\b")
_CONTINUED = re.compile(r"\s*+(\??\.|\?:|[:={]|&&|\|\||(else|where|catch|finally)\b)")


class Annotation(NamedTuple):
    name: str
    """As written, with or without its package."""
    arguments: Span | None


class Declaration(NamedTuple):
    name: str
    is_function: bool
    annotations: list[Annotation]
    start: int
    """Where its first annotation is."""
    name_end: int

    def has(self, annotation: str) -> bool:
        return any(each.name.rpartition(".")[2] == annotation for each in self.annotations)


def declarations(code: SourceText) -> Iterator[Declaration]:
    masked = code.masked
    at = 0
    starts = _ANNOTATED_OR_CLASS if "annotation " in masked else _ANNOTATED
    while start := starts.search(masked, at):
        at = start.start()
        annotations = []
        while found := _ANNOTATION.match(masked, at) or _MODIFIER.match(masked, at):
            at = code.after_bracket(found.end()) if masked.startswith("(", found.end()) else found.end()
            if found.re is _ANNOTATION:
                annotations.append(Annotation(found[1], (found.end() + 1, at - 1) if at > found.end() else None))
        if named := _FUNCTION.match(masked, at) or _ANNOTATION_CLASS.match(masked, at):
            at = named.end()
            yield Declaration(named[1].strip("`"), named.re is _FUNCTION, annotations, start.start(), at)
        at = max(at, start.end())


def function_end(code: SourceText, function: Declaration) -> int:
    """The offset just past a function's body, be that a block or an expression."""
    masked = code.masked
    at = end = code.after_bracket(function.name_end)
    is_expression = False
    while found := _BODY_TOKEN.search(masked, at):
        token = found[0]
        if before := masked[at : found.start()].rstrip():
            end = at + len(before)
        if token in "([{":
            at = end = code.after_bracket(found.start())
            if token == "{" and not is_expression:
                return end
        elif token == "=":
            at = end = found.end()
            is_expression = True
        elif token == "\n" and (continued := _CONTINUED.match(masked, found.end())):
            at = continued.start(1)
        elif token == "\n" and masked[end - 1] == "=":
            at = found.end()
        else:
            return end
    return max(end, len(masked.rstrip()))
