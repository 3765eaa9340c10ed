"""Private copies of an app's classes, so that a later build cannot change an app that is installed or running."""

import hashlib
import shutil
import zipfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path


def copy_classes(classpath: Iterable[Path], store: Path) -> list[str]:
    """The names in `store` of one jar for each jar or folder. What has not changed since its last copy is reused."""
    store.mkdir(parents=True, exist_ok=True)
    return [_copy(source, store) for source in classpath]


def remove_unused(store: Path, used: Collection[str]) -> None:
    for path in store.glob("*"):
        if path.name not in used:
            # Windows refuses while a JVM that is ending has it open. The next install tries again.
            with suppress(OSError):
                path.unlink()


def _copy(source: Path, store: Path) -> str:
    files = sorted(path for path in source.rglob("*") if path.is_file()) if source.is_dir() else [source]
    stamps = [(str(path), (status := path.stat()).st_size, status.st_mtime_ns) for path in files]
    target = store / f"{hashlib.sha256(repr(stamps).encode()).hexdigest()[:24]}.jar"
    if not target.exists():
        draft = target.with_suffix(".part")
        if source.is_dir():
            with zipfile.ZipFile(draft, "w", strict_timestamps=False) as jar:
                for path in files:
                    jar.write(path, path.relative_to(source).as_posix())
        else:
            shutil.copyfile(source, draft)
        draft.replace(target)
    return target.name
