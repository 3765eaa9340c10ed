"""The OkHttpClient that mock_http puts into an app. An APK has no class files, so it comes from Gradle's cache."""

from __future__ import annotations

import zipfile
from io import BytesIO
from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.core.store import short_hash, write_atomically
from droidloop.formats.bytecode.okhttp import announcing_calls
from droidloop.project.gradle.dex import dex_class
from droidloop.runtime.operation import Context

_CLIENT = "okhttp3/OkHttpClient.class"


def changed_client(ctx: Context, version: str) -> bytes:
    """A class file for a JVM device, else a dex file."""
    device = ctx.device
    saved = device.state.directory / f"okhttp-{short_hash(version)}"
    if not saved.exists():
        code = announcing_calls(_client_class(ctx, version))
        project = ctx.workspace.project_or_none
        write_atomically(saved, code if device.is_jvm else dex_class(ctx.settings, project, code, ctx.deadline))
    return saved.read_bytes()


def _client_class(ctx: Context, version: str) -> bytes:
    home = Path(ctx.settings.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle")
    for path in sorted(home.glob("caches/modules-2/files-2.1/com.squareup.okhttp3/okhttp*/*/*/*.[aj]ar")):
        if path.parents[1].name == version:
            with zipfile.ZipFile(path) as archive:
                jar = zipfile.ZipFile(BytesIO(archive.read("classes.jar"))) if path.suffix == ".aar" else archive
                if _CLIENT in jar.namelist():
                    return jar.read(_CLIENT)
    raise AndroidError(Code.NOT_FOUND, f"Gradle's cache in {home} does not have the app's version of OkHttp.")
