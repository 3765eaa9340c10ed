"""A preview as the compiler saw it: its JVM names, and the values of its annotations, those from libraries too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Self
from zipfile import ZipFile

from msgspec import Struct

from droidloop.formats.bytecode.annotations import AnnotatedClass, AnnotatedMethod, Annotation, read_annotations

_COMPOSABLE = "androidx.compose.runtime.Composable"
_PREVIEW_PACKAGES = ("androidx.compose.", "org.jetbrains.compose.")
# Not worth a search through every library's jar.
_NEVER_MULTIPREVIEWS = ("kotlin.", "java.", "androidx.compose.runtime.", "androidx.annotation.", "org.jetbrains.annot")


class CompiledPreview(Struct):
    composable: str
    """Class and method, as PreviewActivity takes them."""
    variants: list[dict[str, str]]
    """The arguments of each @Preview."""
    provider: str | None = None
    """The class of its @PreviewParameter."""
    limit: int | None = None
    foreign: str | None = None
    """Its annotation, if that belongs to another toolkit, such as Glance."""


class AppClasses:
    """The classes that an app was built from. A jar is opened only when it is needed."""

    def __init__(self, project: Path, classpath: Iterable[str]) -> None:
        root = project.resolve()
        self._entries = sorted(map(Path, classpath), key=lambda entry: not entry.is_relative_to(root))
        self._open_jars = ExitStack()
        self._jar = cache(lambda entry: self._open_jars.enter_context(ZipFile(entry)))
        self._class_named = cache(self._find_class)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open_jars.close()

    def previews(self, package: str, file_name: str, function: str, written: Iterable[str]) -> list[CompiledPreview]:
        """The functions of this name in a source file. None, if that file is not in the app.

        `written` names the classes that the annotations in the source may mean. The compiler drops those that have
        source retention.
        """
        found = self._composables(package, file_name, function)
        marked = [each for owner, method in found if (each := self._preview(owner, method, method.annotations))]
        if marked or not found:
            return marked
        owner, method = min(found, key=lambda each: len(each[1].signature))
        annotations = [Annotation(name, {}) for name in written]
        return [self._preview(owner, method, annotations) or CompiledPreview(f"{owner}.{method.name}", [{}])]

    def _composables(self, package: str, file_name: str, function: str) -> list[tuple[str, AnnotatedMethod]]:
        for entry in self._entries:
            classes = (read_annotations(data) for data in self._in_package(entry, package) if function.encode() in data)
            found = [
                (owner.name, method)
                for owner in classes
                if owner.source_file == file_name
                for method in owner.methods
                if _is_compiled_from(method.name, function) and any(a.name == _COMPOSABLE for a in method.annotations)
            ]
            if found:
                return found
        return []

    def _preview(self, owner: str, method: AnnotatedMethod, annotations: list[Annotation]) -> CompiledPreview | None:
        found = list(self._expanded(annotations, set()))
        if not found:
            return None
        variants = [each.values for each in found if each.name.startswith(_PREVIEW_PACKAGES)]
        preview = CompiledPreview(f"{owner}.{method.name}", variants, foreign=None if variants else found[0].name)
        for annotation in method.parameter_annotations:
            if annotation.name.endswith(".PreviewParameter"):
                limit = annotation.values.get("limit")
                preview.provider, preview.limit = annotation.values["provider"], int(limit) if limit else None
        return preview

    def _expanded(self, annotations: list[Annotation], seen: set[str]) -> Iterator[Annotation]:
        """Each @Preview, also from the annotations of these annotations."""
        for annotation in annotations:
            name = annotation.name
            if name.endswith(".Preview") and name.startswith(("androidx.", *_PREVIEW_PACKAGES)):
                yield annotation
            elif name not in seen and not name.startswith(_NEVER_MULTIPREVIEWS) and not name.endswith("$Container"):
                seen.add(name)
                if multipreview := self._class_named(name):
                    yield from self._expanded(multipreview.annotations, seen)

    def _find_class(self, name: str) -> AnnotatedClass | None:
        path = f"{name.replace('.', '/')}.class"
        for entry in self._entries:
            if (entry / path).is_file():
                return read_annotations((entry / path).read_bytes())
            if entry.is_file() and path in self._jar(entry).NameToInfo:
                return read_annotations(self._jar(entry).read(path))
        return None

    def _in_package(self, entry: Path, package: str) -> Iterator[bytes]:
        folder = package.replace(".", "/")
        if entry.is_dir():
            yield from (file.read_bytes() for file in sorted((entry / folder).glob("*.class")))
            return
        for name in self._jar(entry).namelist():
            if name.endswith(".class") and name.rpartition("/")[0] == folder:
                yield self._jar(entry).read(name)


def _is_compiled_from(method: str, function: str) -> bool:
    """Kotlin adds `-hash` for a parameter of a value class, and `$module` to an internal member."""
    return method == function or (method.startswith((f"{function}-", f"{function}$")) and "$lambda" not in method)
