"""Which mapping retraces a stack from a file or a paste, where no device can say which build it came from."""

from __future__ import annotations

from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.formats.logs.stack import Frame
from droidloop.formats.retrace.frames import map_id_of
from droidloop.formats.retrace.mapping import Mapping, is_mapping_of, read_mapping
from droidloop.project.gradle.outputs import version_codes_of
from droidloop.runtime.installed_mapping import project_mappings
from droidloop.runtime.operation import Context

_PASS_MAPPING = "pass that build's mapping.txt as mapping"


class SavedMappings:
    def __init__(self, ctx: Context, given: str | None, all_frames: list[Frame]) -> None:
        """`all_frames` are those of every stack that will be asked about, so that each mapping is read once."""
        self.notes: list[str] = []
        self._workspace = ctx.workspace
        self._given = ctx.workspace.readable(given) if given else None
        self._class_names = {frame.class_name or "" for frame in all_frames}
        self._read: dict[Path, Mapping] = {}

    def choose(self, frames: list[Frame], version_code: int | None) -> Path | None:
        map_id, minified = map_id_of(frames), _minified(frames)
        if self._given and any(frame.class_name for frame in frames):
            if map_id and is_mapping_of(self._given, map_id) is False:
                raise from_another_build(map_id)
            return self._noting(self._given, f"retraced with {self._given}")
        if not (map_id or minified):
            return None
        project = self._workspace.project_or_none
        known = [self._workspace.confine(path) for path in project_mappings(project)] if project else []
        if map_id:
            if path := next((path for path in known if is_mapping_of(path, map_id)), None):
                return self._noting(path, f"retraced with {path}")
            return self._noting(None, f"not retraced: no mapping here has the id {quoted(map_id, 64)}; {_PASS_MAPPING}")
        # Two versions that differ little can have the same minified names for different code.
        of_its_version = [path for path in known if _may_be_of_version(path, version_code)]
        if known and not of_its_version:
            return self._noting(
                None, f"not retraced: no mapping here is of version code {version_code}; {_PASS_MAPPING}"
            )
        fitting = [path for path in of_its_version if self._covers(path, minified)]
        if len(fitting) == 1:
            caution = f"the trace names no build, so if it is from another one, {_PASS_MAPPING}"
            return self._noting(fitting[0], f"retraced with {fitting[0]}; {caution}")
        problem = "several mappings here fit it" if fitting else "no mapping here fits it"
        return self._noting(None, f"not retraced: the trace is minified, and {problem}; {_PASS_MAPPING}")

    def _covers(self, path: Path, frames: list[Frame]) -> bool:
        """Whether it has each frame's class, method and line. Another build's mapping seldom does."""
        if path not in self._read:
            self._read[path] = read_mapping(path, self._class_names)
        for frame in frames:
            owner = self._read[path].classes.get(frame.class_name or "")
            spans = owner.methods.get(frame.method, []) if owner else []
            if not any(span.lines is None or not frame.line or frame.line in span.lines for span in spans):
                return False
        return True

    def _noting(self, path: Path | None, note: str) -> Path | None:
        if note not in self.notes:
            self.notes.append(note)
        return path


def from_another_build(map_id: str) -> AndroidError:
    return AndroidError(
        Code.INVALID_INPUT,
        f"The trace is from another build: its mapping has the pg_map_id {quoted(map_id, 64)}.",
        "Pass that build's mapping.txt. Any other would give wrong names.",
    )


def _may_be_of_version(mapping: Path, version_code: int | None) -> bool:
    built = version_codes_of(mapping) if version_code else set()
    return not built or version_code in built


def _minified(frames: list[Frame]) -> list[Frame]:
    """The app's frames that lost their file's name. A debug build has some too, but among frames that kept it."""
    own = [frame for frame in frames if frame.class_name and not frame.native and not frame.is_framework()]
    # The library that brings newer Java to old devices is minified apart from the app.
    own = [frame for frame in own if not (frame.class_name or "").startswith("j$.")]
    if any((frame.file or "").endswith((".kt", ".java")) for frame in own):
        return [frame for frame in own if frame.file == "SourceFile"]
    return [frame for frame in own if frame.file in (None, "SourceFile")]
