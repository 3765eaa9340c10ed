"""Which of a folder's flows make up its suite, and in what order: Maestro's config.yaml, and tags."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from droidloop.formats.maestro.commands import Flow
from droidloop.formats.maestro.library import SUFFIXES, Library, read_flow_text
from droidloop.formats.maestro.parse import Parser
from droidloop.formats.maestro.patterns import matches_whole
from droidloop.formats.maestro.yaml_tree import FlowError, Item, read_documents

_SETTINGS_KEYS = {
    *("flows", "includeTags", "excludeTags", "executionOrder", "local", "platform", "testOutputDir"),
    *("notifications", "disableRetries", "baselineBranch", "targetBranch"),
}
_GLOB_TOKENS = {"**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")", "[!": "[^", "[": "[", "]": "]"}


class ExecutionOrder(Struct, rename="camel"):
    flows_order: list[str] = []
    continue_on_failure: bool = True


class SuiteSettings(Struct, rename="camel"):
    flows: list[str] | None = None
    include_tags: list[str] = []
    exclude_tags: list[str] = []
    execution_order: ExecutionOrder | None = None


class Suite(Struct):
    flows: list[Flow]
    chained: int = 0
    """How many flows at the start depend on each other. After one of them fails, the others are skipped."""


def read_settings(library: Library, folder: Path) -> SuiteSettings:
    path = next(filter(Path.is_file, (folder / f"config{suffix}" for suffix in SUFFIXES)), None)
    if path is None:
        return SuiteSettings()
    parser = Parser(library.label(path), library.findings)
    try:
        documents = read_documents(read_flow_text(library.referenced(path.name, path)))
        if not documents or documents[0].value is None:
            return SuiteSettings()
        for key, item in documents[0].value.items() if isinstance(documents[0].value, dict) else ():
            if key in ("flows", "includeTags", "excludeTags") and isinstance(item.value, str):
                item.value = [Item(item.value, item.line)]
        return parser.struct(documents[0], SuiteSettings, path.name)
    except FlowError as error:
        parser.report(error)
        return SuiteSettings()


def suite_files(library: Library, folder: Path, settings: SuiteSettings) -> list[Path]:
    """By default only the folder's own files, since subfolders hold subflows."""
    globs = settings.flows or ["*"]
    wanted = [_glob_pattern(glob) for glob in globs if not glob.startswith("!")]
    unwanted = [_glob_pattern(glob[1:]) for glob in globs if glob.startswith("!")]

    def is_among(path: Path, patterns: list[str]) -> bool:
        return any(matches_whole(pattern, path.relative_to(folder).as_posix()) for pattern in patterns)

    chosen = (path for path in library.files(folder) if is_among(path, wanted) and not is_among(path, unwanted))
    return [path for path in chosen if not holds_settings(path)]


def holds_settings(path: Path) -> bool:
    """Whether a file holds suite settings like config.yaml, and so is not a flow."""
    try:
        text = read_flow_text(path)
        documents = [] if "\n---" in text else read_documents(text)
    except FlowError:
        return False
    return bool(documents) and isinstance(documents[0].value, dict) and documents[0].value.keys() <= _SETTINGS_KEYS


def has_wanted_tags(flow: Flow, include: Collection[str], exclude: Collection[str]) -> bool:
    tags = set(flow.header.tags)
    return tags.isdisjoint(exclude) and not (include and tags.isdisjoint(include))


def load_suite(library: Library, path: Path, include: Collection[str] = (), exclude: Collection[str] = ()) -> Suite:
    """A folder's suite, or a file as a suite of one. What is wrong goes to the library's findings."""
    settings = read_settings(library, path) if path.is_dir() else SuiteSettings()
    include, exclude = [*include, *settings.include_tags], [*exclude, *settings.exclude_tags]
    try:
        files = suite_files(library, path, settings) if path.is_dir() else [path]
        if not files:
            raise FlowError(f"No flow in the folder matches {', '.join(settings.flows or ['*'])}.")
        flows = [flow for flow in map(library.load, files) if flow and has_wanted_tags(flow, include, exclude)]
        if not flows and not library.findings.errors:
            raise FlowError(f"No flow is left by the tags (include {include}, exclude {exclude}).")
    except FlowError as error:
        library.findings.errors.append(f"{library.label(path)}: {error.message}")
        return Suite([])
    order = settings.execution_order or ExecutionOrder()
    # A flow that is named twice keeps its first place.
    position = {name: index for index, name in enumerate(dict.fromkeys(order.flows_order))}
    flows.sort(key=lambda flow: position.get(flow.name, len(order.flows_order)))
    return Suite(flows, 0 if order.continue_on_failure else sum(flow.name in position for flow in flows))


def _glob_pattern(glob: str) -> str:
    """Java's globs, in which ** crosses folders and {a,b} is a choice."""
    tokens = re.findall(r"\*\*|\[!|.", glob.removeprefix("./"), re.DOTALL)
    return (
        f"(?-i:{''.join(_GLOB_TOKENS.get(token) or (token if token == '-' else re.escape(token)) for token in tokens)})"
    )
