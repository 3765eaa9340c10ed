"""The build that previews are shown from: on the device, and no older than the sources."""

from __future__ import annotations

import time
from pathlib import Path

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.foreground import process_ids
from droidloop.device.apps.install import installed_build, mark_current
from droidloop.operations.app.install import InstallApk
from droidloop.operations.app.launch import install_swapped_build
from droidloop.operations.build.engine.choice import Choice, build_variant, built_apk, remember
from droidloop.project.compose.compiled import AppClasses, CompiledPreview
from droidloop.project.compose.model import Preview
from droidloop.project.gradle.classes import LIST_CLASSES, ClassList, is_current, read_class_list
from droidloop.project.gradle.outputs import BuiltApk, built_apks
from droidloop.project.source.changes import changed_since
from droidloop.project.source.files import read_source
from droidloop.project.source.lexer import SourceText
from droidloop.runtime.operation import Context

_MEMORY = "previews"


class _BuildCache(Struct):
    """What was read from one build's classes, cached for the next call."""

    apk: tuple[str, int, int]
    """Path, time and size."""
    functions: dict[str, list[CompiledPreview]] = {}
    value_counts: dict[str, int] = {}
    """By the class of a parameter provider."""


class PreviewBuild:
    def __init__(self, ctx: Context, choice: Choice, previews: list[Preview]) -> None:
        """Builds and installs the app if it must."""
        self._ctx = ctx
        self.build_ms: int | None = None
        self.stopped_the_app = False
        apk = self._installed(choice)
        if apk is None or not self._learn(apk, previews):
            apk = self._build(choice)
            if not self._learn(apk, previews):
                message = "The build did not list the app's classes, which is where previews are read from."
                raise AndroidError(Code.UNSUPPORTED, message, "Update the Android Gradle plugin to 7.4 or later.")
        self.apk = apk

    def compiled(self, preview: Preview) -> list[CompiledPreview]:
        """Empty if the function is not in the app."""
        return self._learned.functions[_key(preview)]

    def value_count(self, provider: str) -> int | None:
        return self._learned.value_counts.get(provider)

    def remember_value_count(self, provider: str, count: int) -> None:
        self._learned.value_counts[provider] = count
        self._ctx.workspace.state.write(_MEMORY, self._learned)

    def _installed(self, choice: Choice) -> BuiltApk | None:
        ctx, project = self._ctx, self._ctx.workspace.project
        builds = built_apks(project, choice.module)
        apk = next((each for each in builds if (each.module, each.variant) == (choice.module, choice.variant)), None)
        if apk is None:
            return None
        install_swapped_build(ctx, apk.application_id)
        installed = installed_build(ctx.device, apk.application_id)
        if installed is None or not any(str(file.path) in installed.apk_paths for file in apk.files):
            return None
        return None if changed_since(project, installed.built_at) else apk

    def _build(self, choice: Choice) -> BuiltApk:
        ctx, began = self._ctx, time.time()
        self.build_ms = build_variant(ctx, choice, LIST_CLASSES).duration_ms
        apk = built_apk(ctx, choice)
        was_running = bool(process_ids(ctx.device, apk.application_id))
        installed = ctx.call(InstallApk(module=apk.module, variant=apk.variant, skip_unchanged=True)).installed
        self.stopped_the_app = installed and was_running
        remember(ctx, choice)
        mark_current(ctx.device, apk.application_id, began)
        return apk

    def _learn(self, apk: BuiltApk, previews: list[Preview]) -> bool:
        """False if the classes of this APK are needed and are not at hand."""
        workspace, file = self._ctx.workspace, apk.files[0].path
        stamp = str(file), file.stat().st_mtime_ns, file.stat().st_size
        known = workspace.state.read(_MEMORY, _BuildCache)
        self._learned = learned = known if known and known.apk == stamp else _BuildCache(stamp)
        if missing := [preview for preview in previews if _key(preview) not in learned.functions]:
            classes = read_class_list(file, apk.variant)
            if not (classes and is_current(classes, file)):
                return False
            learned.functions |= _read_compiled(workspace.project, classes, missing)
            workspace.state.write(_MEMORY, learned)
        return True


def _read_compiled(project: Path, class_list: ClassList, previews: list[Preview]) -> dict[str, list[CompiledPreview]]:
    found = {}
    with AppClasses(project, class_list.classpath) as classes:
        for preview in previews:
            path, name = Path(preview.file_path), preview.multipreview
            code = SourceText(read_source(path) or "")
            written = [code.imports.get(name, f"{code.package}.{name}")] if name else []
            found[_key(preview)] = classes.previews(code.package, path.name, preview.function_name, written)
    return found


def _key(preview: Preview) -> str:
    return f"{preview.relative_path}:{preview.function_name}"
