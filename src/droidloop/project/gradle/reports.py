"""The reports and pictures that belong to one run of Gradle, as opposed to what earlier runs left behind."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from droidloop.core.errors import AndroidError
from droidloop.project.gradle.junit import Suite, read_junit
from droidloop.project.gradle.layout import ModuleFolders, find_modules
from droidloop.project.gradle.lint import read_lint
from droidloop.project.gradle.model import LintFinding
from droidloop.project.gradle.output import MAX_FINDINGS

_LINT_TASK = re.compile(r"lint(?!Vital|Analyze|Fix)(?:Report)?(\w*)")
_PICTURE_TASK = re.compile("screenshot|preview|paparazzi|roborazzi", re.IGNORECASE)
_PICTURES_IN_SOURCES = (
    "screenshotTest*/reference",
    "*/screenshotTest/reference",
    "test*/snapshots",
    "test*/screenshots",
)
_PICTURES_IN_BUILD = ("outputs/screenshotTest-results", "outputs/roborazzi", "paparazzi/failures")

_FilesOf = Callable[[ModuleFolders, Mapping[str, str]], Iterator[Path]]


def module_of(task: str) -> str:
    return task.rpartition(":")[0] or ":"


class Reports:
    def __init__(self, project: Path, tasks: Mapping[str, str], started_ns: int) -> None:
        """`tasks` maps paths to outcomes. `started_ns` must come from the file system's clock."""
        self._started_ns = started_ns
        self._outcomes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for task, outcome in tasks.items():
            if outcome not in ("SKIPPED", "NO-SOURCE"):
                self._outcomes[module_of(task)][task.rpartition(":")[2]] = outcome
        # With --quiet Gradle names no task, and a report's age is all there is to go by.
        self._quiet = not tasks
        reporting = {module for module, names in self._outcomes.items() if any(map(_may_report, names))}
        self.modules = find_modules(project, reporting - {":buildSrc"}) if reporting or self._quiet else {}
        self.unreadable: list[str] = []

    def test_suites(self) -> list[Suite]:
        suites: list[Suite] = []
        for module, path in self._each_module(self._test_files):
            try:
                found = read_junit(path)
            except AndroidError as error:
                self.unreadable.append(error.message)
                continue
            for suite in found:
                suite.module = module.name
            suites += found
        return suites

    def lint_findings(self) -> list[tuple[ModuleFolders, LintFinding]]:
        findings: list[tuple[ModuleFolders, LintFinding]] = []
        for module, path in self._each_module(self._lint_files):
            try:
                findings += ((module, finding) for finding in islice(read_lint(path), MAX_FINDINGS))
            except AndroidError as error:
                self.unreadable.append(error.message)
        return findings

    def new_pictures(self) -> list[Path]:
        return [path for _, path in self._each_module(self._picture_files)]

    def _each_module(self, files_of: _FilesOf) -> Iterator[tuple[ModuleFolders, Path]]:
        for name, module in sorted(self.modules.items()):
            for path in sorted(set(files_of(module, self._outcomes.get(name, {})))):
                yield module, path

    def _test_files(self, module: ModuleFolders, outcomes: Mapping[str, str]) -> Iterator[Path]:
        for build_dir in module.build_dirs:
            for folder in (build_dir / "test-results").glob("*"):
                # A task that failed may not have got as far as replacing its report.
                stands = outcomes.get(folder.name, "FAILED") != "FAILED"
                if folder.name in outcomes or self._quiet:
                    yield from (path for path in folder.rglob("TEST-*.xml") if stands or self._is_new(path))
            if self._quiet or any(name.endswith(("AndroidTest", "DeviceTest")) for name in outcomes):
                yield from self._new((build_dir / "outputs/androidTest-results").rglob("TEST-*.xml"))

    def _lint_files(self, module: ModuleFolders, outcomes: Mapping[str, str]) -> Iterator[Path]:
        tasks = (_LINT_TASK.fullmatch(name) for name, outcome in outcomes.items() if outcome != "FAILED")
        standing = {f"lint-results-{task[1].lower()}.xml" for task in tasks if task}
        if self._quiet or any(name.startswith("lint") for name in outcomes):
            for build_dir in module.build_dirs:
                paths = (build_dir / "reports").glob("lint-results*.xml")
                yield from (path for path in paths if path.name.lower() in standing or self._is_new(path))

    def _picture_files(self, module: ModuleFolders, outcomes: Mapping[str, str]) -> Iterator[Path]:
        if self._quiet or any(map(_PICTURE_TASK.search, outcomes)):
            for pattern in _PICTURES_IN_SOURCES:
                yield from self._new(module.folder.glob(f"src/{pattern}/**/*.png"))
            for build_dir in module.build_dirs:
                for folder in _PICTURES_IN_BUILD:
                    yield from self._new((build_dir / folder).rglob("*.png"))

    def _new(self, paths: Iterable[Path]) -> Iterator[Path]:
        return filter(self._is_new, paths)

    def _is_new(self, path: Path) -> bool:
        return path.lstat().st_mtime_ns >= self._started_ns


def _may_report(task: str) -> bool:
    return "test" in task.lower() or task.startswith("lint") or bool(_PICTURE_TASK.search(task))
