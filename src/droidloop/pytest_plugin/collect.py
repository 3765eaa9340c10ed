"""Flows as tests."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest
from msgspec import structs

from droidloop.core.errors import AndroidError
from droidloop.core.settings import Settings
from droidloop.formats.maestro.suite import has_wanted_tags, read_settings, suite_files
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.project.flows import open_library
from droidloop.project.workspace import Workspace
from droidloop.service import AndroidService


class FlowFolder:
    """The suite under the flows root. A file that does not parse stays in it, to fail as a test."""

    def __init__(self, working_dir: Path) -> None:
        try:
            self._library = library = open_library(Workspace(Settings.from_env(working_dir=working_dir)))
            self._settings = read_settings(library, library.root)
            self._files = set(suite_files(library, library.root, self._settings))
        except (AndroidError, FlowError) as error:
            raise pytest.UsageError(str(error)) from None
        self.root = library.root
        if library.findings.errors or not self._files:
            raise pytest.UsageError("\n".join(library.findings.errors) or f"There are no flows in {self.root}.")

    def apply_to(self, settings: Settings) -> Settings:
        return structs.replace(settings, flows_root=self.root)

    def collector(self, path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if path not in self._files:
            return None
        flow = self._library.load(path)
        if flow and not has_wanted_tags(flow, self._settings.include_tags, self._settings.exclude_tags):
            return None
        collector = FlowFile.from_parent(parent, path=path)
        collector.flow_name = path.relative_to(self.root).as_posix()
        collector.extra_keyword_matches.update(flow.header.tags if flow else ())
        return collector


class FlowFile(pytest.File):
    flow_name: str

    def collect(self) -> Iterator[pytest.Item]:
        # A function, so that the project's own fixtures apply to a flow as they do to any test.
        def run_flow(android: AndroidService, android_flow_params: dict[str, str]) -> None:
            try:
                android.run_maestro_flow(name=self.flow_name, params=android_flow_params)
            except AndroidError as error:
                raise pytest.fail.Exception(android.text(error), pytrace=False) from None

        yield FlowTest.from_parent(self, name=self.path.stem, callobj=run_flow)


class FlowTest(pytest.Function):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
