"""Starting an emulator or a JVM device."""

from __future__ import annotations

import re
from pathlib import Path
from subprocess import Popen
from typing import Annotated, Literal

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.params import matching
from droidloop.core.result import Reply, Result, quoted
from droidloop.core.sdk import find_sdk_tool
from droidloop.core.settings import Settings
from droidloop.core.textfile import read_tail
from droidloop.device.emulator import POLL_SECONDS, Emulators, list_avds
from droidloop.device.jvm.servers import NOT_ANDROID
from droidloop.runtime.operation import Context, Operation

_LOG_TAIL_BYTES = 2000
# It is part of a folder's name, on file systems that may ignore case.
_JVM_NAME = re.compile(r"[a-z0-9_-]{1,40}")


class Emulator(Result, kw_only=True):
    serial: str | None = None
    avd: str | None = None
    started: bool = False
    """False for one that was running or booting already."""
    avds: list[str]
    log_path: str | None = None
    log_tail: str | None = None
    jvm: bool = False
    api: int | None = None
    """Given for a JVM device."""

    def describe(self, reply: Reply) -> None:
        if self.jvm:
            state = "started" if self.started else "is running"
            reply.line(f"{self.serial} {state}, API {self.api}: {NOT_ANDROID}. Use run_app to run your project's app")
        elif self.serial:
            reply.line(f"{self.avd or 'the emulator'} {'booted' if self.started else 'is ready'} as {self.serial}")
        elif self.log_path:
            reply.verbatim(self.log_tail or "", more="see the log", keep="last")
            reply.line(f"log: {self.log_path}")
        else:
            reply.line(f"AVDs: {', '.join(self.avds) or 'none'}")


class StartEmulator(Operation[Emulator], kw_only=True):
    """Boot an emulator until it is usable, or list the AVDs. jvm needs no emulator, only a JDK.

    With no `avd` it takes the emulator that is running, else the only AVD. An AVD is never started twice. The
    emulator outlives the call, even one that runs out of time; release_device with `shutdown` ends it.

    `jvm` starts a [JVM device](jvm-device.md), which runs your project's app on Android's framework code. Its first
    start downloads about 400 MB. `api` defaults to the newest that the JDK can run, and each `avd` name gives one more
    device.
    """

    avd: Annotated[str, matching(r"[\w.][\w.-]*", 255)] | None = None
    jvm: Annotated[bool, Meta(description="Run the project's app on a JVM; not Android")] = False
    api: Literal[34, 35, 36] | None = None
    list_only: bool = False
    headless: bool = False
    cold_boot: bool = False
    timeout: Annotated[float, Meta(gt=0, le=1800)] = 300

    def __post_init__(self) -> None:
        if self.api and not self.jvm:
            raise AndroidError(Code.INVALID_INPUT, "api is for a JVM device.", "Pass jvm: true, or choose an avd.")
        if self.jvm and self.list_only:
            raise AndroidError(Code.INVALID_INPUT, "list_only lists AVDs.", "list_devices shows the JVM devices.")
        if self.jvm and self.avd and not _JVM_NAME.fullmatch(self.avd):
            message = f"{quoted(self.avd)} cannot name a JVM device."
            raise AndroidError(Code.INVALID_INPUT, message, "Use up to 40 lower-case letters, digits, - and _.")

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def run(self, ctx: Context) -> Emulator:
        if self.jvm:
            return self._start_jvm(ctx)
        program = _find_emulator(ctx)
        avds = list_avds(program, ctx.settings, ctx.deadline)
        if self.list_only:
            return Emulator(avds=avds)
        emulators = Emulators(ctx.runner.devices.server, ctx.settings, ctx.deadline)
        running = emulators.running()
        if self.avd is None and len(running) == 1:
            return _await_boot(ctx, emulators, Emulator(avd=next(iter(running.values())), avds=avds))
        if self.avd and self.avd in running.values():
            return _await_boot(ctx, emulators, Emulator(avd=self.avd, avds=avds))
        avd = self._choose(avds, several_running=bool(running))
        log = ctx.workspace.new_artifact("emulator", f"{avd}.log")
        options = ["-no-boot-anim"]
        if self.headless:
            options += ["-no-window", "-no-audio"]
        if self.cold_boot:
            options.append("-no-snapshot-load")
        process = emulators.start(program, avd, options, log)
        return _await_boot(ctx, emulators, Emulator(avd=avd, started=True, avds=avds, log_path=str(log)), process)

    def _start_jvm(self, ctx: Context) -> Emulator:
        from droidloop.operations.device.jvm.start import start_jvm_device

        project = ctx.workspace.project_or_none
        device = start_jvm_device(ctx.settings, project, ctx.deadline, ctx.progress, api=self.api, name=self.avd)
        return Emulator(serial=device.serial, avd=self.avd, started=device.started, avds=[], jvm=True, api=device.api)

    def _choose(self, avds: list[str], *, several_running: bool) -> str:
        if not avds:
            raise AndroidError(Code.NOT_FOUND, "There is no AVD.", "Create one in Android Studio's Device Manager.")
        if self.avd is None and len(avds) == 1 and not several_running:
            return avds[0]
        if self.avd is None:
            message = "It is not clear which emulator is meant."
            raise AndroidError(Code.INVALID_INPUT, message, "Pass avd.", result=Emulator(avds=avds))
        if self.avd not in avds:
            message = f"There is no AVD {quoted(self.avd)}."
            raise AndroidError(Code.NOT_FOUND, message, did_you_mean(self.avd, avds), result=Emulator(avds=avds))
        return self.avd


def _find_emulator(ctx: Context) -> Path:
    if program := find_sdk_tool(ctx.settings, "emulator", "emulator", ctx.workspace.project_or_none):
        return program
    message = "The Android Emulator is not installed."
    next_step = "Install it with the SDK Manager, or set ANDROID_HOME. Or pass jvm: true, which needs only a JDK."
    raise AndroidError(Code.EMULATOR_FAILED, message, next_step)


def _await_boot(ctx: Context, emulators: Emulators, result: Emulator, process: Popen[bytes] | None = None) -> Emulator:
    ctx.progress(f"waiting for {result.avd or 'the emulator'} to boot")
    try:
        while process is None or process.poll() is None:
            serials = [serial for serial, avd in emulators.running().items() if result.avd in (avd, None)]
            if usable := next(filter(emulators.is_usable, serials), None):
                result.serial = usable
                return result
            if process is None and not serials:
                break
            ctx.deadline.sleep(POLL_SECONDS)
    except AndroidError as error:
        if error.code is not Code.TIMEOUT:
            raise
        raise AndroidError(
            Code.TIMEOUT,
            f"The emulator was not usable within {ctx.deadline.seconds:.3g} s, and is left running.",
            "Call again to keep waiting. If it is stuck, close it and pass cold_boot.",
            result=_with_log(result),
        ) from None
    message = "The emulator exited before it had booted."
    next_step = "Its log says why. With no display pass headless; with a broken snapshot, cold_boot."
    raise AndroidError(Code.EMULATOR_FAILED, message, next_step, result=_with_log(result))


def _with_log(result: Emulator) -> Emulator:
    if result.log_path:
        result.log_tail = read_tail(Path(result.log_path), _LOG_TAIL_BYTES)
    return result
