"""The process that runs a flow's scripts in QuickJS. It speaks JSON, a message to a line, on its standard streams.

QuickJS has no files, network or processes of its own. Whatever a script wants of the host is asked of the parent.
"""

import os
import queue
import sys
import threading
from pathlib import Path

import quickjs

_lines: queue.SimpleQueue[str] = queue.SimpleQueue()


def _read_input() -> None:
    for line in sys.stdin.buffer:
        _lines.put(line.decode())
    # The parent is gone, so an endless script must not keep this process alive.
    os._exit(0)


def _send(message: str) -> None:
    sys.stdout.buffer.write(f"{message}\n".encode())
    sys.stdout.buffer.flush()


def _ask_parent(message: str) -> str:
    _send(message)
    return _lines.get()


def main(memory_limit: int) -> None:
    threading.Thread(target=_read_input, daemon=True).start()
    context = quickjs.Context()
    context.set_memory_limit(memory_limit)
    context.add_callable("__host", _ask_parent)
    run = context.eval(Path(__file__).with_name("prelude.js").read_text("utf-8"))
    try:
        while True:
            _send(run(_lines.get()))
    except quickjs.JSException:
        # Only running out of memory gets past the prelude's own catch.
        os._exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
