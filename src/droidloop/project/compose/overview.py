"""What a UI is made of: composables, data classes, resources and colours, each ranked by use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from droidloop.core.deadline import Deadline
from droidloop.project.compose.declarations import declarations
from droidloop.project.compose.model import ColorLiteral, Overview, Symbol
from droidloop.project.source.files import ProjectFile, walk
from droidloop.project.source.lexer import SourceText, lex
from droidloop.project.source.resources import parse_values, resource_folder, without_comments

_TYPE = re.compile(r"^([ \t]*+)[\w@ ]{0,80}?\b(data class|class|interface|object) (\w+)", re.MULTILINE)
_IMPORT_LINE = re.compile(r"\nimport .*")
_TYPE_NAME = re.compile(r"\b([A-Z]\w*+)(?=(\.[A-Z]\w*+)|)")
_CALL = re.compile(r"\b(\w++)(?: ?[({])")
_CODE_REFERENCE = re.compile(r"R(?:es)?\.([a-z]+)\.(\w+)")
_XML_REFERENCE = re.compile(r"@([a-z]+)/([\w.]+)")
_CODE_COLOR = re.compile(r'Color\(\s*(?:color\s*=\s*)?0x([0-9a-fA-F_]{8,11})[uUL]*\s*\)|"#([0-9a-fA-F]{6,8})"')
_XML_COLOR = re.compile(r"""["'>]\s*#([0-9a-fA-F]{3,8})\s*["'<]""")

Place = tuple[str, int]


class _Declared(NamedTuple):
    name: str
    key: str
    """What its uses are counted under."""
    path: str
    line: int


def read_overview(project: Path, deadline: Deadline, under: str = "") -> Overview:
    tally = _Tally()
    for file in walk(project, tests=False):
        if not under or file.path.startswith(f"{under}/"):
            deadline.check()
            if file.name.endswith((".kt", ".java")):
                tally.add_code(file)
            else:
                tally.add_resource(file)
    return tally.overview()


class _Tally:
    def __init__(self) -> None:
        self._composables: dict[tuple[str, str], _Declared] = {}
        self._data_classes: list[_Declared] = []
        self._resources: dict[str, Place] = {}
        self._colors: dict[str, ColorLiteral] = {}
        self._uses: Counter[str] = Counter()
        self._skipped: list[str] = []

    def add_code(self, file: ProjectFile) -> None:
        code = lex(self._read(file), file.name)
        body = _IMPORT_LINE.sub("", code.masked)
        wildcards = [name.removesuffix(".*") for name in code.imports if name.endswith(".*")]
        for name, count in Counter(_CALL.findall(body)).items():
            imported = code.imports.get(name)
            for meant in [imported] if imported else [f"{package}.{name}" for package in (code.package, *wildcards)]:
                self._uses[f"{meant}()"] += count
        names = _TYPE_NAME.findall(body)
        self._uses.update([name for name, _ in names] + [name + member for name, member in names if member])
        self._uses.update(map("/".join, _CODE_REFERENCE.findall(body)))
        for function in declarations(code) if "Composable" in body else ():
            is_preview = any("Preview" in annotation.name for annotation in function.annotations)
            if function.is_function and function.has("Composable") and not is_preview:
                key = f"{code.package}.{function.name}()"
                place = (file.path, code.line_at(function.name_end))
                self._composables.setdefault((key, file.path), _Declared(function.name, key, *place))
                self._uses[key] -= function.name not in code.imports
        for name, offset in _data_classes(code) if "data class" in body else ():
            self._data_classes.append(_Declared(name, name, file.path, code.line_at(offset)))
            self._uses[name] -= "." not in name
        for found in _CODE_COLOR.finditer(code.plain) if "0x" in body or '"#' in code.text else ():
            self._add_color((found[1] or found[2]).replace("_", ""), (file.path, code.line_at(found.start())))

    def add_resource(self, file: ProjectFile) -> None:
        folder = resource_folder(file)
        if folder and folder.type != "values":
            self._resources.setdefault(f"{folder.type}/{file.name.partition('.')[0]}", (file.path, 1))
        is_translation = folder and folder.qualified and ("string" in file.name or "translation" in file.name)
        if is_translation or not (file.name == "AndroidManifest.xml" or (folder and file.name.endswith(".xml"))):
            return
        text = without_comments(self._read(file))
        self._uses.update(f"{kind}/{name.replace('.', '_')}" for kind, name in _XML_REFERENCE.findall(text))
        for value in parse_values(text) if folder and folder.type == "values" else ():
            self._resources.setdefault(f"{value.type}/{value.name.replace('.', '_')}", (file.path, value.line))
        # An illustration's many shades are not the app's palette.
        for number, line in enumerate(text.split("\n") if "#" in text and "<vector" not in text else (), 1):
            for digits in _XML_COLOR.findall(line):
                self._add_color(digits, (file.path, number))

    def overview(self) -> Overview:
        return Overview(
            composables=self._ranked(self._composables.values()),
            data_classes=self._ranked(self._data_classes),
            resources=self._ranked(_Declared(name, name, *place) for name, place in self._resources.items()),
            colors=sorted(self._colors.values(), key=lambda color: (-color.count, color.value)),
            skipped=self._skipped,
        )

    def _ranked(self, declared: Iterable[_Declared]) -> list[Symbol]:
        symbols = (Symbol(name, path, line, max(0, self._uses[key])) for name, key, path, line in declared)
        return sorted(symbols, key=lambda symbol: (-symbol.uses, symbol.name))

    def _add_color(self, digits: str, place: Place) -> None:
        if len(digits) in (3, 4):
            digits = "".join(digit * 2 for digit in digits)
        if len(digits) in (6, 8):
            value = "#" + (digits.upper().removeprefix("FF") if len(digits) == 8 else digits.upper())
            self._colors.setdefault(value, ColorLiteral(value, 0, *place)).count += 1

    def _read(self, file: ProjectFile) -> str:
        text = file.read()
        if text is None:
            self._skipped.append(file.path)
        return text or ""


def _data_classes(code: SourceText) -> Iterator[tuple[str, int]]:
    """A nested one is named with its owner, since every screen has a `Success` of its own."""
    owners: list[tuple[int, str]] = []
    for found in _TYPE.finditer(code.masked):
        while owners and owners[-1][0] >= len(found[1]):
            owners.pop()
        if found[2] == "data class":
            yield f"{owners[-1][1]}.{found[3]}" if owners else found[3], found.end()
        owners.append((len(found[1]), found[3]))
