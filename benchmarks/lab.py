"""A scratch directory, virtual phones in a process of their own, and environments that reach nothing else."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from multiprocessing.managers import BaseManager
from pathlib import Path

from benchmarks.clients import Place
from benchmarks.device.phones import Phones
from benchmarks.options import Options
from benchmarks.peers.phones import JvmPhones
from droidloop.core.sdk import find_adb
from droidloop.core.settings import Settings
from droidloop.virtual.server import ISOLATION


class _PhonesProcess(BaseManager):
    """In the client's process, the phones would compete with it for the GIL."""


_PhonesProcess.register("Phones", Phones)
_PhonesProcess.register("JvmPhones", JvmPhones)


class Lab:
    def __init__(self, scratch: Path, adb: Path, phones: Phones, verbose: bool) -> None:
        self.phones = phones
        self._scratch, self._adb, self._verbose = scratch, adb, verbose

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def place(self, serial: str = "", directory: Path | None = None) -> Place:
        """A new home and state, and none of the user's variables."""
        home, port = self.folder(), self.phones.adb_port()
        environ = ISOLATION | {
            "HOME": str(home),
            "TMPDIR": str(self.folder()),
            "LANG": "C.UTF-8",
            "PATH": os.pathsep.join([str(self._adb.parent), os.defpath]),
            "ADB_SERVER_SOCKET": f"tcp:127.0.0.1:{port}",
            # The peers' adbutils reads only this one.
            "ANDROID_ADB_SERVER_PORT": str(port),
            "ANDROID_MCP_DEFAULT_SERIAL": serial,
            "XDG_STATE_HOME": str(home / "state"),
            "ANDROID_MCP_ARTIFACTS_DIR": str(home / "artifacts"),
        }
        return Place(directory or self.folder(), environ, self._verbose)


@contextmanager
def open_lab(options: Options, kind: type[Phones] = Phones) -> Iterator[Lab]:
    adb = find_adb(Settings())
    with (
        tempfile.TemporaryDirectory(prefix="droidloop-benchmarks-") as scratch,
        _PhonesProcess(ctx=get_context("spawn")) as process,
    ):
        phones = getattr(process, kind.__name__)(adb)
        try:
            yield Lab(Path(scratch).resolve(), adb, phones, options.verbose)
        finally:
            phones.close()
            # An INTERNAL_ERROR names this file, which is about to go.
            for log in Path(scratch).glob("*/state/droidloop/errors.log"):
                print(log.read_text(encoding="utf-8"), file=sys.stderr)
