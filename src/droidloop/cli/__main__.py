"""The process around a CLI call. Most of its life is imports, which leave no garbage worth collecting."""

import gc
import sys


def run() -> None:
    gc.set_threshold(100_000)
    from droidloop.cli.main import main

    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
