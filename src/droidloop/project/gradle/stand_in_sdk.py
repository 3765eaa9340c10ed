"""A folder that the Android Gradle plugin accepts as an SDK, for machines that have none.

The plugin brings its own aapt2, D8, R8 and Lint. From the SDK it needs only `android.jar`, which is made here from
Robolectric's build of the framework and from the JDK. Unlike the real one it also has hidden APIs, so some code
compiles that should not, and Lint cannot check API levels. It has no adb, emulator, AIDL or NDK.
"""

from __future__ import annotations

import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from droidloop.core.sdk import EXE
from droidloop.project.gradle.class_files import as_stub, for_java_17
from droidloop.project.gradle.jdk import java_version
from droidloop.virtual.jvm import jars

API = 36
_LAYOUT = 2  # raise it with any change to what the folder holds
_FRAMEWORK = {
    "org.robolectric:android-all:16-robolectric-13921718": (
        "8b74a0a137330658d2f33f0dc715d42734f74ba8b2d7014fc2e95aa40d3f682d"
    )
}
_BUILD_TOOLS = ("34.0.0", "35.0.0", "36.0.0")  # the defaults of the plugin's versions 8.2 to 9.1
# The plugin checks that these files exist, but runs none of them for a Kotlin or Java project.
_UNUSED_TOOLS = (
    *("aapt", "aapt2", "aidl", "bcc_compat", "dexdump", "lld", "llvm-rs-cc", "split-select", "zipalign"),
    *(f"{target}-linux-android-ld" for target in ("aarch64", "i686", "mipsel", "x86_64")),
    "arm-linux-androideabi-ld",
)
_FRAMEWORK_PACKAGES = (
    *("android/", "dalvik/", "javax/microedition/", "javax/xml/", "org/json/", "org/w3c/", "org/xml"),
    *("com/android/internal/", "com/android/modules/", "libcore/"),  # hidden APIs name these, and R8 looks them up
)


def stand_in_sdk(
    jdk: Path, *, repositories: Sequence[str] = jars.REPOSITORIES, progress: jars.Progress | None = None
) -> Path:
    """The folder, in the user's cache. Making it takes one download of 197 MB, which may raise `jars.DownloadError`."""
    sdk = jars.default_cache().parent / "stand-in-sdk" / f"{_LAYOUT}-jdk{java_version(jdk)}"
    if not sdk.is_dir():
        [framework] = jars.download(_FRAMEWORK, repositories=repositories, progress=progress)
        sdk.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=sdk.parent) as scratch:
            _write_sdk(Path(scratch, "sdk"), framework, _java_classes(jdk, Path(scratch)))
            try:
                Path(scratch, "sdk").rename(sdk)
            except OSError:
                if not sdk.is_dir():  # else another process was quicker
                    raise
    return sdk


def _write_sdk(sdk: Path, framework_jar: Path, java: dict[str, bytes]) -> None:
    platform = sdk / f"platforms/android-{API}"
    _write_package(platform, "1", f"AndroidVersion.ApiLevel={API}", "Platform.Version=16", "Layoutlib.Api=15")
    with ZipFile(framework_jar) as framework:
        # R8 also looks up the JDK's internal classes, since the public ones name them.
        stubs = [(name, as_stub(data)) for name, data in java.items()]
        _write_jar(platform / "android.jar", [*stubs, *_framework_entries(framework)])
        framework.extract("build.prop", platform)
    public = [entry for entry in java.items() if entry[0].startswith(("java/", "javax/"))]
    _write_jar(platform / "core-for-system-modules.jar", public)
    (platform / "framework.aidl").touch()
    lambda_support = [entry for entry in java.items() if entry[0].startswith("java/lang/invoke/")]
    for version in _BUILD_TOOLS:
        tools = sdk / "build-tools" / version
        _write_package(tools, version)
        _write_jar(tools / "core-lambda-stubs.jar", lambda_support)
        for name in _UNUSED_TOOLS:
            (tools / (name + EXE)).touch()
    _write_package(sdk / "platform-tools", "36.0.0")  # or the plugin would try to download it


def _java_classes(jdk: Path, scratch: Path) -> dict[str, bytes]:
    """The JDK modules that Android shares. They come from the run-time image, as not every JDK has jmods."""
    options = ["--dir", str(scratch), "--include", r"regex:/java\.(base|logging|prefs|sql)/.*/.*"]
    subprocess.run([jdk / "bin/jimage", "extract", *options, jdk / "lib/modules"], check=True, capture_output=True)
    # The plugin runs jlink on these classes, which fails on finding ones that jlink itself generates.
    files = [file for file in sorted(scratch.glob("java.*/**/*.class")) if "$Species_" not in file.name]
    return {"/".join(file.relative_to(scratch).parts[1:]): for_java_17(file.read_bytes()) for file in files}


def _framework_entries(framework: ZipFile) -> Iterator[tuple[str, bytes]]:
    for name in framework.namelist():
        if name.endswith(".class") and name.startswith(_FRAMEWORK_PACKAGES):
            yield name, as_stub(for_java_17(framework.read(name)))
        elif name in ("AndroidManifest.xml", "resources.arsc"):
            yield name, framework.read(name)


def _write_package(folder: Path, revision: str, *properties: str) -> None:
    folder.mkdir(parents=True)
    (folder / "source.properties").write_text("\n".join((f"Pkg.Revision={revision}", *properties, "")))


def _write_jar(path: Path, entries: Iterable[tuple[str, bytes]]) -> None:
    with ZipFile(path, "w") as jar:
        for name, data in entries:
            jar.writestr(name, data)
