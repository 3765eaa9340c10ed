"""The flow files under a root: finding them, and loading them with all that they refer to."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.result import quoted
from droidloop.core.textfile import read_text
from droidloop.formats.maestro.commands import AddMedia, Command, Flow, RunScript, ScriptFile, Subflow
from droidloop.formats.maestro.parse import Findings, parse_flow
from droidloop.formats.maestro.variables import has_variables, identifiers
from droidloop.formats.maestro.yaml_tree import FlowError, read_documents

MAX_FILE_BYTES = 200_000
MAX_SCRIPT_BYTES = 2_000_000
MAX_FILES = 2000
MAX_SUBFLOW_DEPTH = 16
SUFFIXES = (".yaml", ".yml")
_MEDIA_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".mp4")


class Library:
    def __init__(self, root: Path, confine: Callable[[Path], Path]) -> None:
        """`confine` decides on files outside the root: it gives the real path, or raises."""
        self.root = root
        self.findings = Findings()
        self._confine = confine
        self._loaded: dict[Path, Flow | None] = {}
        self._scripts: dict[Path, ScriptFile] = {}
        self._stamps = {root: _stamp(root)}

    def is_current(self) -> bool:
        """Whether the loaded files and their folders are unchanged."""
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    def label(self, path: Path) -> str:
        shown = path.relative_to(self.root) if path.is_relative_to(self.root) else path
        return quoted(shown.as_posix())[1:-1]

    def files(self, folder: Path) -> list[Path]:
        """The YAML files in and below a folder, without Maestro's settings. Links are not followed."""
        found: list[Path] = []
        for directory, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
            paths = (Path(directory, name) for name in names if name.lower().endswith(SUFFIXES))
            found += (path for path in paths if path.stem != "config" and path.is_file() and not path.is_symlink())
            if len(found) > MAX_FILES:
                raise AndroidError(
                    Code.INVALID_INPUT, f"{folder} holds over {MAX_FILES:,} YAML files.", "Use a narrower folder."
                )
        return sorted(found)

    def under_root(self, name: str) -> Path:
        path = Path(os.path.realpath(self.root / name.replace("\\", "/")))
        if not path.is_relative_to(self.root):
            raise AndroidError(
                Code.PERMISSION_DENIED,
                f"{quoted(name, 200)} is outside the flows root, {self.root}.",
                "Give a path under it, or set ANDROID_MCP_FLOWS_ROOT.",
            )
        return path

    def find(self, name: str) -> Path:
        """A file or folder by its path under the root; else the one flow with that file name or `name:`."""
        as_given = self.under_root(name)
        tried = [as_given] if name.endswith("/") else [*(self.under_root(name + each) for each in SUFFIXES), as_given]
        if found := next(filter(os.path.exists, tried), None):
            return found
        files = self.files(self.root)
        matches = [path for path in files if name in (path.stem, path.name)]
        matches = matches or [path for path in files if _declared_name(path) == name]
        if len(matches) > 1:
            listed = ", ".join(map(self.label, matches[:10]))
            raise AndroidError(
                Code.INVALID_INPUT, f"Several flows are named {quoted(name)}.", f"Give a path: {listed}."
            )
        if not matches:
            hint = did_you_mean(name, (self.label(path.with_suffix("")) for path in files))
            message = f"There is no flow {quoted(name, 200)} in {self.root}."
            raise AndroidError(Code.NOT_FOUND, message, hint or "list_maestro_flows names them; save_flow makes one.")
        return matches[0]

    def load(self, path: Path, callers: tuple[Path, ...] = ()) -> Flow | None:
        """A flow with its subflows. It is complete only if `findings` has no errors."""
        if path not in self._loaded:
            self._stamps |= {each: _stamp(each) for each in (path, path.parent)}
            try:
                flow = parse_flow(read_flow_text(path), path, self.label(path), self.findings)
            except FlowError as error:
                self.findings.errors.append(f"{self.label(path)}:1: {error.message}")
                flow = None
            for command in flow.all_commands if flow else ():
                try:
                    self._link(command, (*callers, path))
                except FlowError as error:
                    self.findings.errors.append(f"{command.where}: {error.message}")
            if flow:
                sources = {command.script.source for command in flow.all_commands if command.script}
                flow.variables.update(*map(identifiers, sources))
            self._loaded[path] = flow
        return self._loaded[path]

    def referenced(self, name: str, flow_path: Path) -> Path:
        """The real path of a file that a flow names."""
        if "\0" in name:
            raise FlowError("A path holds a NUL character.")
        path = Path(os.path.realpath(flow_path.parent / name))
        try:
            return path if path.is_relative_to(self.root) else self._confine(path)
        except AndroidError as error:
            raise FlowError(f"{error.message} {error.next_step}") from None

    def _link(self, command: Command, callers: tuple[Path, ...]) -> None:
        match command.options:
            case Subflow(file=str(name)):
                path = self._existing(name, callers[-1])
                if path in callers:
                    cycle = " > ".join(map(self.label, (*callers[callers.index(path) :], path)))
                    raise FlowError(f"These flows call each other in a cycle: {cycle}.")
                if len(callers) >= MAX_SUBFLOW_DEPTH:
                    raise FlowError(f"Subflows nest deeper than the limit of {MAX_SUBFLOW_DEPTH}.")
                # Maestro would start its relative paths beside the link, and so run files that were not checked.
                if path != Path(os.path.normpath(callers[-1].parent / name)):
                    raise FlowError(f"{quoted(name, 200)} leads through a link. Give the file's real path.")
                command.subflow = self.load(path, callers)
            case RunScript(file=name):
                path = self._existing(name, callers[-1])
                if path not in self._scripts:
                    self._scripts[path] = ScriptFile(path, read_flow_text(path, MAX_SCRIPT_BYTES))
                command.script = self._scripts[path]
            case AddMedia(files=names):
                for name in names:
                    if not has_variables(name):
                        self._existing(name, callers[-1], _MEDIA_SUFFIXES)

    def _existing(self, name: str, flow_path: Path, suffixes: tuple[str, ...] = ("",)) -> Path:
        path = self.referenced(name, flow_path)
        if not os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it answers for a name that is too long
            beside = (each.name for each in path.parent.iterdir()) if os.path.isdir(path.parent) else ()  # noqa: PTH112
            raise FlowError(f"There is no file {quoted(name, 200)}. {did_you_mean(path.name, beside) or ''}".strip())
        if not path.name.lower().endswith(suffixes):
            raise FlowError(f"{quoted(name, 200)} is not one of: {', '.join(suffixes)}.")
        return path


def read_flow_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    if not path.is_file():
        raise FlowError("This is not a regular file.")
    try:
        return read_text(path, max_bytes)
    except AndroidError as error:
        raise FlowError(f"{error.message} {error.next_step}") from None


def with_subflows(flows: Iterable[Flow]) -> Iterator[Flow]:
    """Each flow and each file that it can reach, once."""
    pending = list(flows)
    seen = set(pending)
    for flow in pending:
        yield flow
        for command in flow.all_commands:
            if command.subflow and command.subflow not in seen:
                seen.add(command.subflow)
                pending.append(command.subflow)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _declared_name(path: Path) -> object:
    try:
        header = read_documents(read_flow_text(path).partition("\n---")[0])
    except FlowError:
        return None
    name = header[0].value.get("name") if header and isinstance(header[0].value, dict) else None
    return name and name.value
