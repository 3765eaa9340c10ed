"""Booting an emulator."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.params import matching
from droidloop.core.result import Reply, Result, quoted
from droidloop.core.sdk import find_sdk_tool
from droidloop.core.settings import Settings
from droidloop.core.textfile import read_tail
from droidloop.runtime.operation import Context, Operation

if TYPE_CHECKING:
    from subprocess import Popen

    from droidloop.device.emulator import Emulators

_LOG_TAIL_BYTES = 2000


class Emulator(Result, kw_only=True):
    serial: str | None = None
    avd: str | None = None
    started: bool = False
    """False for one that was running or booting already."""
    avds: list[str]
    log_path: str | None = None
    log_tail: str | None = None

    def describe(self, reply: Reply) -> None:
        if self.serial:
            reply.line(f"{self.avd or 'the emulator'} {'booted' if self.started else 'is ready'} as {self.serial}")
        elif self.log_path:
            reply.verbatim(self.log_tail or "", more="see the log", keep="last")
            reply.line(f"log: {self.log_path}")
        else:
            reply.line(f"AVDs: {', '.join(self.avds) or 'none'}")


class StartEmulator(Operation[Emulator], kw_only=True):
    """Boot an emulator, or wait for one that is booting, until it is usable. Or list the AVDs.

    With no `avd` it takes the emulator that is running, else the only AVD. An AVD is never started twice. The
    emulator outlives the call, even one that runs out of time; release_device with `shutdown` ends it.
    """

    avd: Annotated[str, matching(r"[\w.][\w.-]*", 255)] | None = None
    list_only: bool = False
    headless: bool = False
    cold_boot: bool = False
    timeout: Annotated[float, Meta(gt=0, le=1800)] = 300

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def run(self, ctx: Context) -> Emulator:
        from droidloop.device.emulator import Emulators, list_avds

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
        options = [
            "-no-boot-anim",
            *["-no-window", "-no-audio"] * self.headless,
            *["-no-snapshot-load"] * self.cold_boot,
        ]
        process = emulators.start(program, avd, options, log)
        return _await_boot(ctx, emulators, Emulator(avd=avd, started=True, avds=avds, log_path=str(log)), process)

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
    raise AndroidError(Code.EMULATOR_FAILED, message, "Install it with the SDK Manager, or set ANDROID_HOME.")


def _await_boot(ctx: Context, emulators: Emulators, result: Emulator, process: Popen[bytes] | None = None) -> Emulator:
    from droidloop.device.emulator import POLL_SECONDS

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
