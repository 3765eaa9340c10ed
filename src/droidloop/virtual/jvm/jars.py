"""The jars that the JVM device runs on: downloaded once for each user, and checked against jars.toml."""

import shutil
import tempfile
import tomllib
import zipfile
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from http.client import HTTPException, HTTPResponse, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from platformdirs import user_cache_path

# The oldest JDK that Robolectric runs each API level on.
JDK_FOR_API = {34: 17, 35: 17, 36: 21}
# The androidx libraries are published only in the second.
REPOSITORIES = ("https://repo.maven.apache.org/maven2", "https://dl.google.com/dl/android/maven2")
_SILENCE_SECONDS = 30
_CHUNK_BYTES = 1 << 20

Progress = Callable[[str, int, int], None]
"""Called with a file's name, the bytes received and its size (0 if unknown). It may raise, to stop the download."""


class DownloadError(Exception):
    """A file could not be downloaded whole."""


class WrongHashError(DownloadError):
    """A file is not the one that was pinned."""


def default_cache() -> Path:
    return user_cache_path("droidloop", appauthor=False) / "jars"


def pins(table: str) -> dict[str, str]:
    """One table of jars.toml."""
    return dict(tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[table])


def fetch(
    api: int,
    *,
    repositories: Sequence[str] = REPOSITORIES,
    cache: Path | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Robolectric and its dependencies, then Android's framework for `api`, which is always last."""
    wanted = pins("robolectric") | pins(f"android-{api}")
    return download(wanted, repositories=repositories, cache=cache, progress=progress)


def download(
    wanted: Mapping[str, str],
    *,
    repositories: Sequence[str] = REPOSITORIES,
    cache: Path | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """The file of each coordinate in `wanted`, which maps coordinates to SHA-256. An AAR gives its classes.jar.

    A file gets its place in the cache only when it is whole and checked, so several processes may do this at once.
    """
    paths = []
    for coordinate, checksum in wanted.items():
        group, artifact, version, extension = [*coordinate.split(":"), "jar"][:4]
        name = f"{artifact}-{version}.{extension}"
        path = (cache or default_cache()) / checksum[:16] / name
        if extension == "aar":
            path = path.with_suffix(".jar")
        if not path.exists():
            urls = [
                f"{base.rstrip('/')}/{group.replace('.', '/')}/{artifact}/{version}/{name}" for base in repositories
            ]
            download_file(name, urls, checksum, path, progress)
        paths.append(path)
    return paths


def download_file(name: str, urls: list[str], checksum: str, path: Path, progress: Progress | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Bytes go to a file with no name, so that a killed download leaves nothing behind.
    with tempfile.TemporaryFile(dir=path.parent) as received:
        digest = sha256()
        try:
            with _open_first(urls) as reply:
                size = int(reply.headers.get("Content-Length") or 0)
                while chunk := reply.read1(_CHUNK_BYTES):
                    received.write(chunk)
                    digest.update(chunk)
                    if progress:
                        progress(name, received.tell(), size)
                if received.tell() < size:
                    raise IncompleteRead(b"")
        except IncompleteRead:
            raise DownloadError(f"The download of {name} was cut after {received.tell():,} bytes.") from None
        except (OSError, HTTPException, ValueError) as error:
            raise DownloadError(f"{name} could not be downloaded: {getattr(error, 'reason', error)}.") from None
        if digest.hexdigest() != checksum:
            raise WrongHashError(f"{name} has the SHA-256 {digest.hexdigest()}, not the pinned {checksum}.")
        received.seek(0)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            whole = Path(scratch, path.name)
            if name.endswith(".aar"):
                whole.write_bytes(zipfile.ZipFile(received).read("classes.jar"))
            else:
                with whole.open("wb") as target:
                    shutil.copyfileobj(received, target)
            if not path.exists():
                whole.replace(path)


def _open_first(urls: list[str]) -> HTTPResponse:
    """The reply of the first repository that has the file."""
    url, *others = urls
    try:
        reply: HTTPResponse = urlopen(url, timeout=_SILENCE_SECONDS)
    except HTTPError as error:
        error.close()
        if error.code == 404 and others:
            return _open_first(others)
        raise
    return reply
