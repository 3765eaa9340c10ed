"""The JVM device's file system. Its shared storage is a real folder, so that apps and the shell see the same files."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from droidloop.virtual.system.files import FileError, Files

if TYPE_CHECKING:
    from droidloop.virtual.system.android import Android

SHARED_STORAGE = "sdcard"
_SHARED_PATH = re.compile(r"/storage/emulated/0(?:/(.*))?", re.DOTALL)


class JvmFiles(Files):
    def __init__(self, android: "Android", directory: Path) -> None:
        super().__init__(android)
        self.shared_storage = directory / SHARED_STORAGE
        for name in ("DCIM", "Documents", "Download", "Movies", "Pictures"):
            (self.shared_storage / name).mkdir(parents=True, exist_ok=True)

    def _host_path(self, path: str, uid: int) -> Path | None:
        if not (match := _SHARED_PATH.fullmatch(path)):
            return super()._host_path(path, uid)
        # On Windows these could lead out of the folder. Android's shared storage refuses them too.
        if re.search(r"[\\:\0]", path):
            raise FileError("Invalid argument")
        return self.shared_storage / (match[1] or "")
