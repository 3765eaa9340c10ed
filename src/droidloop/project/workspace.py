"""The host side of a call: which project it is about, which files it may read, and where it may write."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from droidloop.core.cached import cached_property
from droidloop.core.errors import AndroidError, Code
from droidloop.core.settings import Settings, expand_home
from droidloop.core.store import FileStore, short_hash, write_atomically
from droidloop.project.artifacts import DisposableFiles
from droidloop.project.worktrees import other_worktrees

SETTINGS_FILES = ("settings.gradle.kts", "settings.gradle")


def is_gradle_root(directory: Path) -> bool:
    """A build of one module needs no settings file, so there its wrapper shows where it starts."""

    def has(*names: str) -> bool:
        # Unlike Path.is_file, this answers False for a directory that we may not enter.
        return any(os.path.isfile(directory / name) for name in names)  # noqa: PTH113

    return has(*SETTINGS_FILES) or (has("gradlew", "gradlew.bat") and has("build.gradle", "build.gradle.kts"))


def _is_android(project: Path) -> bool:
    """Whether one of its modules has a manifest."""
    return any(any(project.glob(f"{module}src/*/AndroidManifest.xml")) for module in ("", "*/", "*/*/", "*/*/*/"))


class Workspace:
    def __init__(self, settings: Settings, project: str | None = None) -> None:
        self.settings = settings
        self._picked = project
        host_project = settings.environ.get("CLAUDE_PROJECT_DIR")
        self.base = (settings.project_root or settings.working_dir / (host_project or "")).resolve()

    @cached_property
    def _candidates(self) -> list[Path]:
        """The Gradle root at or above the base, else those just below it, as in React Native and Flutter."""
        above = [self.base] if self.settings.project_root else [self.base, *self.base.parents]
        if root := next(filter(is_gradle_root, above), None):
            return [root]
        if self._base_is_too_wide or not self.base.is_dir():
            return []
        return sorted(child for child in self.base.iterdir() if is_gradle_root(child) and not child.is_symlink())

    @property
    def projects(self) -> list[Path]:
        """Those that a call may be about: the one that it named, else all that are here."""
        return [self.project_or_none] if self.project_or_none else self._candidates

    @property
    def key(self) -> str:
        """The same for every call from this place, whichever project it names. Empty away from any project."""
        return "\n".join(map(str, self._candidates))

    @cached_property
    def project_or_none(self) -> Path | None:
        if self._picked is None:
            meant = list(filter(_is_android, self._candidates)) if len(self._candidates) > 1 else self._candidates
            return meant[0] if len(meant) == 1 else None
        picked = self.confine(self.base / expand_home(self._picked))
        if not is_gradle_root(picked):
            raise self._no_project(f"{picked} has no settings.gradle or settings.gradle.kts.")
        return picked

    @property
    def project(self) -> Path:
        if self.project_or_none is None:
            how_many = "are several Gradle projects" if self._candidates else "is no Gradle project"
            raise self._no_project(f"There {how_many} at {self.base}.")
        return self.project_or_none

    @property
    def home(self) -> Path:
        """What relative settings, such as the flows root, are relative to."""
        return self.project_or_none or self.base

    @cached_property
    def artifacts_dir(self) -> Path:
        if self.settings.artifacts_dir:
            return self.settings.artifacts_dir.resolve()
        if len(self._candidates) == 1:
            # Not resolved: a link of this name in a cloned project must not widen the allowed roots.
            return self._candidates[0] / ".droidloop"
        return self.settings.state_root().resolve() / "artifacts"

    @cached_property
    def roots(self) -> list[Path]:
        roots = [root.resolve() for root in self.settings.allowed_host_roots]
        if not roots:
            roots = self._candidates + ([] if self._base_is_too_wide else [self.base]) + self._picked_worktree()
        return list(dict.fromkeys([*roots, *self._candidates, self.artifacts_dir]))

    @cached_property
    def state(self) -> FileStore:
        """What is remembered about the project, such as the variant last run."""
        return FileStore(self.settings.state_root() / "projects" / short_hash(str(self.project)))

    def confine(self, path: Path) -> Path:
        """The real path, if that lies under an allowed root."""
        resolved = Path(os.path.realpath(path))
        if not any(resolved.is_relative_to(root) for root in self.roots):
            raise AndroidError(
                Code.PERMISSION_DENIED,
                f"{resolved} is outside the allowed roots: {', '.join(map(str, self.roots))}.",
                "Copy it into the project, or add its folder to ANDROID_MCP_ALLOWED_HOST_ROOTS.",
            )
        return resolved

    def readable(self, path: str) -> Path:
        """An existing file under the allowed roots. A relative path starts at the working directory or the project."""
        starts = (self.settings.working_dir, self.base, self.home)
        tried = [start / expand_home(path) for start in starts]
        file = self.confine(next((candidate for candidate in tried if candidate.exists()), tried[-1]))
        if not file.is_file():
            raise AndroidError(Code.INVALID_INPUT, f"{file} is not a file.", "Check the path.")
        return file

    def new_artifact(self, folder: str, name: str, *, keep: bool = False) -> Path:
        """Create an empty file with a fresh, time-stamped name under the artifacts directory.

        The oldest are deleted as the directory fills. `keep` exempts one that the user named.
        """
        directory = self._artifact_folder(folder)
        stamp = time.strftime("%Y%m%d-%H%M%S")
        for attempt in count(1):
            path = directory / f"{stamp}{f'-{attempt}' if attempt > 1 else ''}-{_file_name(name)}"
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
        if not keep:
            self._dispose_later(path)
        return path

    def replace_private_artifact(self, folder: str, name: str, source: Path) -> Path:
        """Keep a copy of `source` that only this user can read, in place of the last one under that name."""
        import shutil
        from tempfile import mkstemp

        directory = self._artifact_folder(folder)
        path = directory / f"{short_hash(name)[:8]}-{_file_name(name.rpartition('/')[2])}"
        descriptor, draft = mkstemp(dir=directory)
        try:
            with os.fdopen(descriptor, "wb") as copy, source.open("rb") as original:
                shutil.copyfileobj(original, copy)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
        self._dispose_later(path)
        return path

    def save_artifact(self, folder: str, name: str, data: bytes) -> Path:
        """A new artifact with this content. A full disk leaves no part of it."""
        path = self.new_artifact(folder, name)
        try:
            write_atomically(path, data)
        except OSError:
            path.unlink()
            raise
        return path

    def _artifact_folder(self, folder: str) -> Path:
        directory = self.confine(self.artifacts_dir / _file_name(folder))
        if not self.artifacts_dir.exists():
            self.artifacts_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                write_atomically(self.artifacts_dir / ".gitignore", b"*\n")
            except OSError:
                # Left without that file, the directory would end up in the user's commits.
                self.artifacts_dir.rmdir()
                raise
        directory.mkdir(exist_ok=True)
        return directory

    def _dispose_later(self, path: Path) -> None:
        index = self.settings.state_root() / "disposable" / short_hash(str(self.artifacts_dir))
        disposable = DisposableFiles(self.artifacts_dir, index)
        # The call has its file. Tidying up is no reason to fail it.
        with suppress(OSError):
            disposable.add(path)
            disposable.prune()

    def _picked_worktree(self) -> list[Path]:
        """The project that the call named, if it is ours in another of the repository's git worktrees."""
        if self._picked is None:
            return []
        picked = Path(os.path.realpath(self.base / expand_home(self._picked)))
        return [picked] if any(picked in other_worktrees(project) for project in self._candidates) else []

    @property
    def _base_is_too_wide(self) -> bool:
        # Desktop hosts start servers in /, the home directory or System32.
        home = Path(self.settings.environ.get("HOME") or Path.home()).resolve()
        system = self.settings.environ.get("SYSTEMROOT")
        return (
            home.is_relative_to(self.base)
            or self.base == self.base.parent
            or bool(system and self.base.is_relative_to(system))
        )

    def _no_project(self, message: str) -> AndroidError:
        names = [candidate.name for candidate in self._candidates]
        next_step = "Run from the project's folder, or set ANDROID_MCP_PROJECT_ROOT."
        if len(names) > 1:
            next_step = f"Pass project: one of {', '.join(names)}."
        return AndroidError(Code.PROJECT_NOT_FOUND, message, next_step, details={"projects": names})


def _file_name(text: str) -> str:
    """A name that is legal on every system: a serial such as `host:port` is not, on Windows."""
    return re.sub(r"[^\w.-]", "_", text)[-60:].strip(".") or "_"
