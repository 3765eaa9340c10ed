"""`cmd` and `dumpsys`, which hand their arguments to a service of the system."""

from droidloop.virtual.shell.call import Call, Failure, cmd_service, command, dumpsys_service

FRONT_ENDS = {"am": "activity", "pm": "package", "wm": "window", "settings": "settings", "appops": "appops"}


class ServiceError(Exception):
    """A Java exception in a service, given as its class and message."""


@command("cmd", *FRONT_ENDS)
async def cmd(call: Call) -> int:
    if call.argv[0] == "cmd":
        call = call.shifted()
    name = FRONT_ENDS.get(call.argv[0], call.argv[0]) if call.argv else ""
    if name not in cmd_service or not call.arguments:
        raise call.unsupported()
    if not call.android.booted:
        raise missing_service(name)
    try:
        return await call.run(call.android.extensions.cmd_services.get(name, cmd_service[name]))
    except ServiceError as error:
        raise exception_report(call, str(error)) from None


@command("dumpsys")
async def dumpsys(call: Call) -> int:
    call = call.shifted(3 if call.argv[1:2] == ["-t"] else 1)
    if not call.argv or call.argv[0] not in dumpsys_service:
        raise call.unsupported()
    if not call.android.booted:
        raise Failure(f"Can't find service: {call.argv[0]}", 0)
    name = call.argv[0]
    return await call.run(call.android.extensions.dumpsys_services.get(name, dumpsys_service[name]))


def missing_service(name: str) -> Failure:
    return Failure(f"cmd: Can't find service: {name}", 20)


def exception_report(call: Call, exception: str) -> Failure:
    name = f" '{call.argv[1]}'" if call.android.api >= 30 else ""
    frames = (
        "\tat android.os.ShellCommand.exec(ShellCommand.java:38)\n\tat android.os.Binder.execTransact(Binder.java:1275)"
    )
    return Failure(f"\nException occurred while executing{name}:\n{exception}\n{frames}", 255)
