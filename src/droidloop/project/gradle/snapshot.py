"""What went into one build of an app, kept so that the next build can be compared with it."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from droidloop.project.gradle.classes import ClassList

_DEX = re.compile(r"classes\d*\.dex")
# Signatures, and what the build tools record about themselves.
_BY_PRODUCT = re.compile(r"META-INF/([^/]+\.(SF|RSA|DSA|EC|MF|kotlin_module)|.*version-control-info.*)")


class BuildSnapshot(Struct):
    apk_hash: str
    files: dict[str, int]
    """The checksum of each file in the APK that is not code."""
    dex_files: dict[str, int]
    libraries: list[str]
    classes: dict[str, bytes]
    """The project's own, by name."""


def take_snapshot(project: Path, apk: Path, apk_hash: str, class_list: ClassList) -> BuildSnapshot:
    with zipfile.ZipFile(apk) as archive:
        checksums = {entry.filename: entry.CRC for entry in archive.infolist()}
    snapshot = BuildSnapshot(apk_hash, {}, {}, [], {})
    for name, checksum in checksums.items():
        if not _BY_PRODUCT.fullmatch(name):
            (snapshot.dex_files if _DEX.fullmatch(name) else snapshot.files)[name] = checksum
    root = project.resolve()
    # The first class of a name is the one that runs.
    for entry in map(Path, reversed(class_list.classpath)):
        if entry.name == "R.jar":
            # Large, and it changes only with the resources.
            continue
        if entry.is_dir() or entry.is_relative_to(root):
            snapshot.classes.update(_classes_in(entry))
        else:
            snapshot.libraries.append(f"{entry} {entry.stat().st_size} {entry.stat().st_mtime_ns}")
    return snapshot


def other_than_code(old: BuildSnapshot, new: BuildSnapshot) -> str | None:
    """What changed apart from the project's classes, in words."""
    changed = {name for name, _ in old.files.items() ^ new.files.items()}
    if "AndroidManifest.xml" in changed:
        return "the manifest changed"
    if changed:
        return "resources changed" if "resources.arsc" in changed else f"{min(changed)} changed"
    return "a library changed" if old.libraries != new.libraries else None


def _classes_in(entry: Path) -> Iterator[tuple[str, bytes]]:
    if entry.is_dir():
        for file in entry.rglob("*.class"):
            yield _class_name(file.relative_to(entry).as_posix()), file.read_bytes()
        return
    with zipfile.ZipFile(entry) as jar:
        yield from ((_class_name(name), jar.read(name)) for name in jar.namelist() if name.endswith(".class"))


def _class_name(path: str) -> str:
    return path.removesuffix(".class").replace("/", ".")
