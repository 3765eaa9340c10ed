"""Mistakes in the project's XML for which the Android plugin gives no line, or names only its own copy of the file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.parsers import expat

from droidloop.project.gradle.messages import plain_path
from droidloop.project.gradle.model import CompileError
from droidloop.project.source.files import inside, read_source
from droidloop.project.source.resources import parse_values

_UNPARSED = re.compile(r"(?:Failed to parse XML file '|Error parsing )(.+\.xml)")
_RESOURCE_NAME = re.compile(r"(?:for resource '|Found item \w+/)([\w.]+)")


def malformed_files(project: Path, failure: str, module_folders: Sequence[Path]) -> Iterator[CompileError]:
    """An error for each source of the file that Gradle's `failure` says it could not parse."""
    found = _UNPARSED.search(failure)
    if not found or "\0" in found[1]:
        return
    named = Path(plain_path(found[1]))
    is_manifest = named.name == "AndroidManifest.xml"
    resource_folders = (each for folder in module_folders for each in folder.glob("src/*/res/*"))
    for file in [named] if is_manifest else sorted(folder / named.name for folder in resource_folders):
        text = read_source(file) if inside(project, file) else None
        try:
            if text is not None:
                expat.ParserCreate(namespace_separator=" ").Parse(text, True)
        except expat.ExpatError as error:
            yield CompileError(
                source="manifest" if is_manifest else "aapt2",
                severity="error",
                file=str(file),
                line=error.lineno,
                column=error.offset + 1,
                message=f"Malformed XML: {expat.ErrorString(error.code)}.",
            )


def explain_resource(project: Path, error: CompileError) -> None:
    """Complete an error that names a values file and a resource in it."""
    name = _RESOURCE_NAME.search(error.message)
    if not name or not error.file or "\0" in error.file or not inside(project, project / error.file):
        return
    values = [value for value in parse_values(read_source(project / error.file) or "") if value.name == name[1]]
    if values:
        error.line = error.line or values[-1].line
        # The plugin calls this an invalid unicode escape sequence.
        if "flatten" in error.message and re.search(r"(?<!\\)'", values[-1].raw_text):
            error.message += r". An apostrophe must be written as \'."
