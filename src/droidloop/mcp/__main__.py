"""The process around the server. Its imports make a great many objects and no garbage."""

import gc


def run() -> None:
    gc.disable()
    from droidloop.mcp.server import main

    gc.freeze()
    gc.enable()
    main()


if __name__ == "__main__":
    run()
