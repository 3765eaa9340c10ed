"""Where the project defines an element that has a resource id, a test tag or a label."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from html import unescape
from pathlib import Path
from typing import NamedTuple

from droidloop.core.deadline import Deadline
from droidloop.project.source.files import ProjectFile, walk
from droidloop.project.source.frames import Definition, DefinitionKind, source_line
from droidloop.project.source.labels import FORMAT_ARGUMENT, TEMPLATE, Fit, Label
from droidloop.project.source.lexer import SourceText, lex
from droidloop.project.source.resources import (
    ResourceFolder,
    parse_values,
    resource_folder,
    shown_text,
    without_comments,
)

_TEXT_TYPES = ("string", "plurals", "array")
_XML_LABEL = re.compile(
    r"""(?<!tools):(?:text\w{0,3}|hint|title|summary\w{0,3}|label|contentDescription)\s*=\s*("[^"]*"|'[^']*')"""
)
_CONSTANT = re.compile(r"\b(?:val|String)\s+(\w+)\s*(?::\s*String\s*)?=\s*(?:\w*Tag\()?\"$")
_SETS_TAG = re.compile(r"(?i)tag\s*(?:\(|=)\s*[\w.\"]*$")
_CONTEXT = 120
_MAX_FOLLOWED = 50
_MAX_USES = 1000


class _Source(NamedTuple):
    path: str
    text: str
    folder: ResourceFolder | None
    is_xml: bool
    is_whole: bool


class _Found(NamedTuple):
    by_label: bool
    fit: Fit
    kind: DefinitionKind
    is_translation: bool
    path: str
    line: int
    name: str


class ElementQuery(NamedTuple):
    """What the screen shows of one element. `resource_id` may be whole, short or a test tag."""

    resource_id: str | None
    labels: list[str]


def _rank(found: _Found) -> tuple[bool, Fit, bool, bool]:
    return found.by_label, found.fit, found.kind == "literal", found.is_translation


def _without_weak_literals(found: list[_Found]) -> list[_Found]:
    """Code is full of keys and log messages that resemble a label, so a literal counts only among the best matches."""
    best = min((_rank(each)[:2] for each in found), default=None)
    return [each for each in found if each.kind != "literal" or _rank(each)[:2] == best]


def _code_files(definitions: list[Definition]) -> set[str]:
    """Leaves out where a resource is declared, since one file holds the strings of every screen."""
    declared = {definition.path for definition in definitions if definition.kind != "resource"}
    return declared | {use.path for definition in definitions for use in definition.uses}


def _load(file: ProjectFile, deadline: Deadline) -> _Source | None:
    is_xml = file.name.endswith(".xml")
    folder = resource_folder(file) if is_xml else None
    if folder and folder.type in ("drawable", "mipmap", "raw"):
        return None
    if not (folder or file.name.endswith((".kt", ".java")) or file.name == "AndroidManifest.xml"):
        return None
    deadline.check()
    text = file.read()
    return _Source(file.path, text or "", folder, is_xml, is_whole=text is not None and "\ufffd" not in text)


class SourceSearch:
    def __init__(self, project: Path, deadline: Deadline) -> None:
        self._deadline = deadline
        sources = (_load(file, deadline) for file in walk(project, tests=False))
        self._sources = {source.path: source for source in sources if source}
        self._lexed: dict[str, SourceText] = {}
        self._tags_with = cache(self._is_used_as_tag)

    @property
    def texts(self) -> list[str]:
        return [source.text for source in self._sources.values()]

    @property
    def unreadable(self) -> list[str]:
        """The files that are too large, or not wholly UTF-8 or UTF-16."""
        return [source.path for source in self._sources.values() if not source.is_whole]

    def find(self, element: ElementQuery, around: Sequence[ElementQuery] = ()) -> list[Definition]:
        """The likeliest first, each with its uses. A file counts for more the more it has of the elements `around`."""
        definitions = self._definitions(element)
        if len(definitions) > 1 or any(len(definition.uses) > 1 for definition in definitions):
            shared = Counter(path for clue in around for path in _code_files(self._definitions(clue)))
            for definition in definitions:
                definition.uses.sort(key=lambda use: -shared[use.path])
            definitions.sort(
                key=lambda each: (
                    each.kind not in ("id", "test_tag"),
                    -max((shared[path] for path in _code_files([each])), default=0),
                )
            )
        listed = {(definition.path, definition.line) for definition in definitions}
        for definition in definitions:
            definition.uses = [use for use in definition.uses if (use.path, use.line) not in listed]
            listed.update((use.path, use.line) for use in definition.uses)
        return definitions

    def _definitions(self, clue: ElementQuery) -> list[Definition]:
        found = _without_weak_literals(list(self._by_id(clue.resource_id))) if clue.resource_id else []
        for label in dict.fromkeys(clue.labels):
            found += _without_weak_literals(list(self._by_label(Label(label))))
        return self._with_uses(sorted(found, key=_rank))

    def _by_id(self, resource_id: str) -> Iterator[_Found]:
        package, is_view, name = resource_id.rpartition(":id/")
        prefix = "android:" if package == "android" else r"\+?"
        in_xml = rf"""android:id\s*=\s*["']@{prefix}id/{re.escape(name)}["']"""
        for source in self._sources.values():
            if source.is_xml and name in source.text:
                lines = self._lines_with(re.compile(in_xml), source)
                if source.folder and source.folder.type == "values" and package != "android":
                    lines += [each.line for each in parse_values(source.text) if (each.type, each.name) == ("id", name)]
                yield from (_Found(False, Fit.EXACT, "id", False, source.path, line, f"id/{name}") for line in lines)
        # Compose gives a test tag as the whole id, so an id with a package is a View's.
        tag = Label(resource_id)
        for source, fit, start in () if is_view else self._literals(tag):
            code = self._code(source)
            before = code.masked[max(0, start - _CONTEXT) : start]
            constant = _CONSTANT.search(before)
            named_as_tag = constant and ("tag" in f"{constant[1]}{source.path}".lower() or self._tags_with(constant[1]))
            if fit is not Fit.IGNORING_CASE and (named_as_tag or _SETS_TAG.search(before)):
                yield _Found(
                    False, fit, "test_tag", False, source.path, code.line_at(start), constant[1] if constant else ""
                )
            elif fit is Fit.EXACT:
                yield _Found(True, fit, "literal", False, source.path, code.line_at(start), "")

    def _by_label(self, label: Label) -> Iterator[_Found]:
        for source in self._sources.values():
            if source.is_xml and label.may_be_in(source.text):
                self._deadline.check()
                is_values = source.folder and source.folder.type == "values"
                yield from self._in_values(label, source) if is_values else self._in_layout(label, source)
        for source, fit, start in self._literals(label):
            code = self._code(source)
            constant = _CONSTANT.search(code.masked, max(0, start - _CONTEXT), start)
            name = constant[1] if constant and constant[1].isupper() else ""
            yield _Found(True, fit, "literal", False, source.path, code.line_at(start), name)

    def _with_uses(self, found: list[_Found]) -> list[Definition]:
        # A resource counts once, however many translations and quantities have the same words.
        distinct: dict[object, _Found] = {}
        for each in found:
            distinct.setdefault(each.name if each.kind == "resource" else (each.path, each.line), each)
        definitions = []
        for index, each in enumerate(distinct.values()):
            self._deadline.check()
            place = source_line(each.path, self._lines(each.path), each.line)
            uses = self._uses(each) if each.name and index < _MAX_FOLLOWED else []
            lines = [source_line(path, self._lines(path), line) for path, line in uses[:_MAX_USES]]
            definitions.append(
                Definition(
                    each.kind, each.fit.name.lower(), place.path, place.line, place.text, each.name or None, lines
                )
            )
        return definitions

    def _in_values(self, label: Label, source: _Source) -> Iterator[_Found]:
        is_translation = bool(source.folder and source.folder.qualified)
        for value in parse_values(source.text):
            if value.type in _TEXT_TYPES and label.may_be_in(value.raw_text):
                fit = label.fit(shown_text(value.raw_text), FORMAT_ARGUMENT)
                if fit is not None:
                    name = f"{value.type}/{value.name}"
                    yield _Found(True, fit, "resource", is_translation, source.path, value.line, name)

    def _in_layout(self, label: Label, source: _Source) -> Iterator[_Found]:
        for number, line in enumerate(without_comments(source.text).split("\n"), 1):
            for value in _XML_LABEL.findall(line):
                if (fit := label.fit(shown_text(unescape(value[1:-1])), FORMAT_ARGUMENT)) is not None:
                    yield _Found(True, fit, "literal", False, source.path, number, "")

    def _literals(self, label: Label) -> Iterator[tuple[_Source, Fit, int]]:
        for source in self._sources.values():
            if not source.is_xml and '"' in source.text and label.may_be_in(source.text):
                self._deadline.check()
                placeholder = TEMPLATE if source.path.endswith(".kt") else FORMAT_ARGUMENT
                for start, end in self._code(source).strings:
                    text = source.text[start:end]
                    if label.may_be_in(text) and (fit := label.fit(shown_text(text), placeholder)) is not None:
                        yield source, fit, start

    def _uses(self, found: _Found) -> list[tuple[str, int]]:
        kind, _, name = found.name.rpartition("/")
        field = name.replace(".", "_")
        names = [name, field]
        pattern = rf"\b{re.escape(field)}\b"
        if kind:
            # Projects alias R.string, so after any dot a name such as action_save is taken to be the resource.
            owner = r"(?<!drawable)(?<!id)(?<!layout)(?<!color)" if "_" in field and kind != "id" else f"(?i:{kind})s?"
            pattern = rf"{owner}\.{re.escape(field)}\b|@{kind}/{re.escape(name)}(?![\w.])"
        if kind == "id":
            names.append(re.sub("_+(.)", lambda letter: letter[1].upper(), field))
            pattern += rf"|[bB]inding[?!]*\.{re.escape(names[-1])}\b"
        return [use for use in self._search(re.compile(pattern), names) if use != (found.path, found.line)]

    def _is_used_as_tag(self, constant: str) -> bool:
        return bool(self._search(re.compile(rf"[tT]ag\s*[(=]\s*(\w+\.)*{constant}\b"), [constant]))

    def _search(self, pattern: re.Pattern[str], names: list[str]) -> list[tuple[str, int]]:
        sources = (source for source in self._sources.values() if any(name in source.text for name in set(names)))
        return [(source.path, line) for source in sources for line in self._lines_with(pattern, source)]

    def _lines_with(self, pattern: re.Pattern[str], source: _Source) -> list[int]:
        text = without_comments(source.text) if source.is_xml else self._code(source).plain
        lines = text.split("\n") if pattern.search(text) else []
        return [
            number for number, line in enumerate(lines, 1) if pattern.search(line) and not line.startswith("import ")
        ]

    def _lines(self, path: str) -> list[str]:
        return self._code(self._sources[path]).lines

    def _code(self, source: _Source) -> SourceText:
        if source.path not in self._lexed:
            self._lexed[source.path] = lex(source.text, source.path)
        return self._lexed[source.path]
