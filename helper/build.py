"""Builds the helper's dex: `uv run python helper/build.py`. It needs a JDK, 17 or later.

The compiler and the dexer are pinned in tools.toml, so every JDK and system gives the same bytes.
"""

import os
import subprocess
import tempfile
import tomllib
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from urllib.request import urlopen

from platformdirs import user_cache_path

from droidloop.core.store import short_hash, write_atomically
from droidloop.device.ui.helper import files

HERE = Path(__file__).resolve().parent
CACHE = user_cache_path("droidloop", appauthor=False) / "helper-tools"
_MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"
_COMPILER = "org.eclipse.jdt.internal.compiler.batch.Main"
_DEXER = "com.android.dx.command.Main"
# The jar's own code, and the androidx.test that Robolectric needs. The rest is libraries that the helper never loads.
_JAR_PACKAGES = (
    "L(com/wetest|com/genymobile|uiautomator|mirror|proxy|utils|androidx/tracing"
    "|androidx/test/(uiautomator|platform|runner|internal))/.*"
)


def tools(group: str) -> list[Path]:
    """The files of one table of tools.toml, downloaded once."""
    pins = tomllib.loads((HERE / "tools.toml").read_text(encoding="utf-8"))[group]
    return [_download(coordinate, checksum) for coordinate, checksum in pins.items()]


def class_path(paths: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, paths))


def java(paths: Iterable[Path], *arguments: object) -> None:
    # These runs last seconds, so the optimising compiler would only cost time.
    subprocess.run(["java", "-XX:TieredStopAtLevel=1", "-cp", class_path(paths), *map(str, arguments)], check=True)


def dex_to_classes(dex: bytes, pattern: str = ".*") -> Path:
    """A jar of JVM classes made from Android's bytecode."""
    jar = CACHE / f"classes-{short_hash(sha256(dex).hexdigest() + pattern)}.jar"
    converter = tools("dex2jar")
    if not jar.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            source, converted = Path(scratch, "source"), Path(scratch, "converted.jar")
            source.write_bytes(dex)
            java(converter, HERE / "tools" / "DexToClasses.java", source, converted, pattern)
            converted.replace(jar)
    return jar


def jar_classes() -> Path:
    """The pinned u2.jar, to compile against."""
    return dex_to_classes(files.read_jar(), _JAR_PACKAGES)


def build_dex() -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        classes, dex = Path(scratch, "classes"), Path(scratch, "helper.dex")
        libraries = class_path([*tools("android"), jar_classes()])
        options = ["--release", "8", "-encoding", "UTF-8", "-proc:none", "-g:lines,source", "-warn:-deprecation"]
        java(tools("compiler"), _COMPILER, *options, "-cp", libraries, "-d", classes, HERE / "src")
        # At its default API level dx refuses lambdas, which it could not make work on a device.
        class_files = sorted(map(str, classes.rglob("*.class")))
        java(tools("dexer"), _DEXER, "--dex", "--no-strict", f"--output={dex}", *class_files)
        return dex.read_bytes()


def _download(coordinate: str, checksum: str) -> Path:
    group, artifact, version, extension = [*coordinate.split(":"), "jar"][:4]
    name = f"{artifact}-{version}.{extension}"
    path = CACHE / checksum[:16] / name
    if not path.exists():
        with urlopen(f"{_MAVEN_CENTRAL}/{group.replace('.', '/')}/{artifact}/{version}/{name}", timeout=60) as reply:
            content = reply.read()
        if (found := sha256(content).hexdigest()) != checksum:
            raise ValueError(f"{name} has the SHA-256 {found}, not the one in tools.toml")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    return path


if __name__ == "__main__":
    files.DEX.write_bytes(build_dex())
    print(f"{files.DEX}: {files.DEX.stat().st_size:,} bytes, version {files.version()}")
