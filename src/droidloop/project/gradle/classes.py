"""An app's classes before dexing, as classes.init.gradle lists them."""

from __future__ import annotations

from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Struct

LIST_CLASSES = ("--init-script", str(Path(__file__).with_name("classes.init.gradle")))
"""Options for an assemble task."""


class ClassList(Struct):
    classpath: list[str]
    """Folders and jars, the app's own first."""
    apk_folder: str
    written_ns: int = 0


def read_class_list(apk: Path, variant: str) -> ClassList | None:
    """The list from the last build with LIST_CLASSES. `apk` is in the module's build folder."""
    for folder in apk.parents:
        path = folder / f"intermediates/droidloop/{variant}.json"
        try:
            classes = msgspec.json.decode(path.read_bytes(), type=ClassList)
        except (OSError, msgspec.DecodeError):
            continue
        classes.written_ns = path.stat().st_mtime_ns
        return classes
    return None


def is_current(classes: ClassList, apk: Path) -> bool:
    """Whether these are still the classes of `apk`. Another build may have changed either since."""
    entries = list(map(Path, classes.classpath))
    files = chain([apk], entries, *(entry.rglob("*") for entry in entries if entry.is_dir()))
    try:
        return apk.parent.samefile(classes.apk_folder) and all(
            file.stat().st_mtime_ns <= classes.written_ns for file in files
        )
    except FileNotFoundError:
        return False
