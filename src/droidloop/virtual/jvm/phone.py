"""The JVM device: the virtual device's adbd, shell, packages and log, with real apps in JVMs."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from droidloop.virtual.jvm.android import JvmAndroid
from droidloop.virtual.jvm.commands import replace_commands
from droidloop.virtual.jvm.process import Runtime
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.system.android import Android


class JvmPhone(VirtualPhone):
    """`directory` is its private storage. `jars` are Robolectric's, with Android's framework last."""

    def __init__(self, api: int, directory: Path, java: Path, jars: Sequence[Path]) -> None:
        self._directory = directory.resolve()
        super().__init__(api, serial_number=f"JVM{hashlib.sha256(bytes(self._directory)).hexdigest()[:10].upper()}")
        self._runtime = Runtime(api, java, jars, self._directory / "tmp")
        replace_commands(self._extensions)

    def __exit__(self, *details: object) -> None:
        self._loop.wait(self._android.zygote.close())
        super().__exit__(*details)

    def _new_android(self) -> Android:
        self._android = JvmAndroid(self.serial_number, self._extensions, self._directory, self._runtime)
        self._android.boot()
        self._android.zygote.prepare()
        return self._android
