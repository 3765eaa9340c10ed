"""Plays the SDK's `emulator` program: a virtual phone with a console, announced to adb as a real emulator is."""

import os
import socket
import sys
from pathlib import Path

LIFETIME_SECONDS = 60


def main(arguments):
    sdk = Path(os.environ["ANDROID_HOME"])
    if arguments == ["-list-avds"]:
        print("INFO    | Storing crashdata in: /tmp/emu-crash.db, detection is enabled for process: 1")
        print(*(sdk / "avds").read_text().split(), sep="\r\n")
        return
    avd = arguments[1]
    with (sdk / "starts").open("a") as starts:
        print(os.getpid(), *arguments, file=starts)
    if avd == "Broken":
        sys.exit("ERROR   | x86_64 emulation currently requires hardware acceleration!")
    console, phone = listen_on_neighbouring_ports()
    phone.run(lambda android: android.reboot(LIFETIME_SECONDS if avd == "Stuck" else 0.5))
    with socket.create_connection(("127.0.0.1", int(os.environ["ANDROID_ADB_SERVER_PORT"]))) as server:
        request = f"host:emulator:{phone.port}"
        server.sendall(f"{len(request):04x}{request}".encode())
        server.recv(4)
    console.settimeout(LIFETIME_SECONDS)
    while serve_console(console.accept()[0], avd):
        pass
    phone.__exit__(None, None, None)


def listen_on_neighbouring_ports():
    from droidloop.virtual.phone import VirtualPhone

    while True:
        console = socket.create_server(("127.0.0.1", 0))
        try:
            return console, VirtualPhone(port=console.getsockname()[1] + 1).__enter__()
        except OSError:
            console.close()


def serve_console(connection, avd):
    """False once it was told to shut down."""
    with connection, connection.makefile("rb") as lines:
        connection.sendall(b"Android Console: Authentication required\r\nOK\r\n")
        connection.sendall(b"Android Console: type 'help' for a list of commands\r\nOK\r\n")
        commands = list(iter(lambda: lines.readline().strip() or b"quit", b"quit"))
        if b"avd name" in commands:
            connection.sendall(f"{avd}\r\nOK\r\n".encode())
        if b"kill" in commands:
            connection.sendall(b"OK: killing emulator, bye bye\r\nOK\r\n")
    return b"kill" not in commands


if __name__ == "__main__":
    main(sys.argv[1:])
