"""A project's structure as typed data."""

from __future__ import annotations

from typing import Literal

from droidloop.core.result import Record

ModuleType = Literal[
    "android-app", "android-feature", "android-test", "kmm-shared", "android-library", "jvm-library", "unknown"
]


class Variant(Record):
    name: str
    build_type: str
    debuggable: bool | None
    application_id: str | None
    """Null, like `debuggable`, where the files cannot tell."""


class Module(Record, kw_only=True):
    name: str
    relative_path: str | None
    """Null for a folder that is computed, or lies outside the project and so is not read."""
    type: ModuleType
    source_sets: list[str]
    multiplatform: bool = False
    namespace: str | None = None
    application_id: str | None = None
    version_code: int | None = None
    version_name: str | None = None
    compile_sdk: int | None = None
    min_sdk: int | None = None
    target_sdk: int | None = None
    build_types: list[str] | None = None
    flavors: list[str] | None = None
    variants: list[Variant] | None = None
    """An app's. Absent when only Gradle can tell."""
    unknown: list[str] = []
    """The fields that the files cannot tell, and `included` if code decides whether and how the build includes it."""


class Structure(Record):
    modules: list[Module]
    modules_computed: bool
    included_builds: list[str]
    has_kmm: bool
    has_compose_multiplatform: bool
    android_gradle_plugin_version: str | None
    kotlin_version: str | None
    gradle_version: str | None
    problems: list[str]


def capitalised(variant: str) -> str:
    """A variant as task names spell it."""
    return variant[:1].upper() + variant[1:]
