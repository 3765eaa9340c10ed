"""Every preview in a project, with multipreview annotations expanded where their source is at hand."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from posixpath import commonpath
from typing import NamedTuple

from droidloop.core.credentials import redact
from droidloop.core.deadline import Deadline
from droidloop.project.compose.declarations import Annotation, Declaration, declarations, function_end
from droidloop.project.compose.model import Preview, PreviewOptions
from droidloop.project.source.files import walk
from droidloop.project.source.lexer import SourceText

_SNIPPET_LINES = 4
_SNIPPET_CHARACTERS = 2000
_PARAMETERS = (
    *("name", "group", "apiLevel", "widthDp", "heightDp", "locale", "fontScale", "showSystemUi", "showBackground"),
    *("backgroundColor", "uiMode", "device", "wallpaper"),
)
_TEXT_FIELDS = {"name": "preview_name", "group": "group", "device": "device", "uiMode": "ui_mode", "locale": "locale"}
_NAMED = re.compile(r"(\w++)\s*+=(?!=)\s*+(.*)", re.DOTALL)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')
# Annotations of libraries that say "Preview" and add none.
_NOT_A_PREVIEW = re.compile(r"Preview(Parameter|Test|Wrapper\w*|Api)$|^(Experimental|Internal|Flow)|Showkase")


class KotlinFile(NamedTuple):
    path: str
    code: SourceText


class PreviewScan(NamedTuple):
    previews: list[Preview]
    truncated: bool
    skipped: list[str]
    """Files that are too large, or that we may not read."""


def scan_previews(
    project: Path,
    deadline: Deadline,
    under: list[str],
    max_files: int | None = None,
    *,
    mentioning: Sequence[str] = ("",),
) -> PreviewScan:
    """The previews in some folders or files. The annotations that they use may be declared anywhere in the project.

    Only the files whose path or text has one of `mentioning`, in any case, are parsed.
    """
    texts: dict[str, str] = {}
    paths = []
    prefixes = tuple(path and f"{path}/" for path in under)
    for file in walk(project, resources=False):
        if file.name.endswith(".kt"):
            deadline.check()
            if (text := file.read()) is not None:
                texts[file.path] = text if "@" in text or "annotation" in text else ""
            if f"{file.path}/".startswith(prefixes):
                paths.append(file.path)
    annotations = _AnnotationClasses(texts)
    hint = re.compile("|".join(["Preview", *annotations.multipreview_names()]))
    previews: list[Preview] = []
    for path in paths[:max_files]:
        text = texts.get(path, "")
        if hint.search(text) and _mentions(f"{path} {text}".lower(), mentioning):
            deadline.check()
            previews += _previews_in(project, KotlinFile(path, SourceText(text)), annotations)
    skipped = [path for path in paths[:max_files] if path not in texts]
    return PreviewScan(previews, max_files is not None and len(paths) > max_files, skipped)


def _mentions(text: str, words: Sequence[str]) -> bool:
    return any(word.lower() in text for word in words)


class _AnnotationClasses:
    def __init__(self, texts: dict[str, str]) -> None:
        self._by_name: defaultdict[str, list[tuple[KotlinFile, Declaration]]] = defaultdict(list)
        self._resolve = cache(self._nearest)
        for path, text in texts.items():
            if "annotation class" in text:
                file = KotlinFile(path, SourceText(text))
                for declaration in declarations(file.code):
                    if not declaration.is_function:
                        self._by_name[declaration.name].append((file, declaration))

    def multipreview_names(self) -> list[str]:
        return [name for name, found in self._by_name.items() if any(self.expand(*each) for each in found)]

    def expand(self, file: KotlinFile, declaration: Declaration) -> list[PreviewOptions]:
        """One entry for each @Preview that a declaration has or inherits, and for each multipreview of a library."""
        options = []
        seen = set()
        pending: list[tuple[KotlinFile, Annotation, str | None]] = [
            (file, each, None) for each in reversed(declaration.annotations)
        ]
        while pending:
            user, annotation, through = pending.pop()
            full_name = user.code.imports.get(annotation.name, annotation.name)
            name = full_name.rpartition(".")[2]
            if name == "Preview":
                options.append(_options(user.code, annotation, through))
            elif found := self._resolve(full_name, user):
                owner, multipreview = found
                if (owner.path, multipreview.start) not in seen:
                    seen.add((owner.path, multipreview.start))
                    pending += ((owner, each, through or name) for each in reversed(multipreview.annotations))
            elif "Preview" in name and not _NOT_A_PREVIEW.search(name):
                options.append(PreviewOptions(multipreview=name))
        return options

    def _nearest(self, full_name: str, user: KotlinFile) -> tuple[KotlinFile, Declaration] | None:
        qualifier, _, name = full_name.rpartition(".")
        visible = []
        for file, declaration in self._by_name.get(name, ()):
            package = file.code.package
            if qualifier:
                # What is left after the package is the class or object that it is nested in.
                outer = f"{qualifier}.".removeprefix(package and f"{package}.")
                is_visible = not outer or outer[0].isupper()
            else:
                is_visible = package == user.code.package or f"{package}.*" in user.code.imports
            if is_visible:
                visible.append((file, declaration))
        # Modules that do not see each other may declare the same name.
        return max(visible, key=lambda each: len(commonpath([each[0].path, user.path])), default=None)


def _previews_in(project: Path, file: KotlinFile, annotations: _AnnotationClasses) -> Iterator[Preview]:
    code = file.code
    file_path = str(project / file.path)
    for function in declarations(code):
        if not function.is_function or not (variants := annotations.expand(file, function)):
            continue
        start_line = code.line_at(function.start)
        end_line = code.line_at(function_end(code, function) - 1)
        last_shown = min(end_line, code.line_at(code.after_bracket(function.name_end) - 1) + _SNIPPET_LINES)
        snippet = code.text[code.line_start(start_line) : code.line_start(last_shown + 1)][:_SNIPPET_CHARACTERS]
        for options in variants:
            yield Preview(
                function_name=function.name,
                file_path=file_path,
                relative_path=file.path,
                start_line=start_line,
                end_line=end_line,
                snippet=redact(snippet.rstrip("\n")),
                **{field: getattr(options, field) for field in options.__struct_fields__},
            )


def _options(code: SourceText, annotation: Annotation, multipreview: str | None) -> PreviewOptions:
    options = PreviewOptions(multipreview=multipreview)
    for index, argument in enumerate(code.split(*annotation.arguments) if annotation.arguments else ()):
        named = _NAMED.fullmatch(argument)
        name, value = named.groups() if named else (_PARAMETERS[min(index, len(_PARAMETERS) - 1)], argument)
        literal = _STRING.fullmatch(value)
        value = re.sub(r"""\\(["'$\\])""", r"\1", literal[1]) if literal else " ".join(value.split())
        if not _set_option(options, name, value):
            options.other_arguments[name] = value
    return options


def _set_option(options: PreviewOptions, name: str, value: str) -> bool:
    if name in _TEXT_FIELDS:
        setattr(options, _TEXT_FIELDS[name], value)
    elif name == "showBackground" and value in ("true", "false"):
        options.show_background = value == "true"
    elif name == "fontScale" and re.fullmatch(r"\d{0,9}\.?\d{1,9}[fF]?", value):
        options.font_scale = float(value.rstrip("fF"))
    elif name in ("widthDp", "heightDp") and re.fullmatch(r"-?\d[\d_]{0,9}", value):
        setattr(options, name.replace("Dp", "_dp"), int(value.replace("_", "")))
    else:
        return False
    return True
