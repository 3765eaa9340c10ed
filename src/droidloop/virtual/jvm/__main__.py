"""Runs one JVM device until it is shut down. `start_emulator` starts this program."""

import argparse
import asyncio
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

from droidloop.virtual.jvm.daemon import ADDRESS_FILE, Daemon
from droidloop.virtual.jvm.phone import JvmPhone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--api", type=int, required=True)
    parser.add_argument("--directory", type=Path, required=True, help="a private folder, named as the device's serial")
    parser.add_argument("--java", type=Path, required=True)
    parser.add_argument("--idle-seconds", type=float, required=True)
    parser.add_argument("--temporary", action="store_true", help="stop when stdin closes, and delete the folder")
    parser.add_argument("jars", type=Path, nargs="+")
    options = parser.parse_args()

    phone = JvmPhone(options.api, options.directory / "storage", options.java, options.jars)
    phone.listens = False
    try:
        with phone:
            daemon = Daemon(phone, options.directory.name, options.directory, options.idle_seconds)
            asyncio.run(_serve(daemon, watch_stdin=options.temporary))
        if options.temporary:
            shutil.rmtree(options.directory, ignore_errors=True)
    finally:
        # Last of all, so that a client that sees this file gone knows that the JVMs are gone too.
        (options.directory / ADDRESS_FILE).unlink(missing_ok=True)


async def _serve(daemon: Daemon, *, watch_stdin: bool) -> None:
    loop = asyncio.get_running_loop()

    def stop(*_: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(daemon.stop)

    def stop_when_stdin_closes() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop()

    signal.signal(signal.SIGTERM, stop)
    if watch_stdin:
        threading.Thread(target=stop_when_stdin_closes, daemon=True).start()
    await daemon.run()


if __name__ == "__main__":
    main()
