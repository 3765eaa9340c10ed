"""adbd's `reverse:` service. It keeps the list and carries no traffic: the virtual apps open no sockets, and those of
the JVM device are the host's already."""

from droidloop.virtual.wire.transport import Stream


async def serve_reverse(reverses: dict[str, str], request: str, stream: Stream) -> None:
    action, _, ends = request.partition(":")
    device_end, _, host_end = ends.partition(";")
    if action == "list-forward":
        stream.write(_counted("".join(f"host {end} {other}\n" for end, other in reverses.items())))
    elif action == "forward" and host_end:
        reverses[device_end] = host_end
        stream.write(b"OKAY")
    elif action == "killforward":
        stream.write(b"OKAY" if reverses.pop(ends, None) else b"FAIL" + _counted(f"listener '{ends}' not found"))
    else:
        stream.write(b"FAIL" + _counted("not a reverse forwarding command"))


def _counted(text: str) -> bytes:
    return b"%04x%s" % (len(text.encode()), text.encode())
