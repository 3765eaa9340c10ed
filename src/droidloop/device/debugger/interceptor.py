"""Loading our OkHttp interceptor into an app: into one that runs, or into one that is starting."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from droidloop.adb.shell import command_line
from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.foreground import process_ids
from droidloop.device.apps.users import user_option
from droidloop.device.debugger.attach import attached
from droidloop.device.debugger.injected import load_injected
from droidloop.device.debugger.main_thread import AppThrew, MainThread, stop_running, stop_starting
from droidloop.device.debugger.mock_rules import Mocks, save_mocks
from droidloop.device.debugger.wire import Value
from droidloop.device.device import Device

T = TypeVar("T")
ClientCode = Callable[[str], bytes]
"""For a version of OkHttp, the OkHttpClient that tells our event listener of each call."""

_HOOKS = "droidloop.http.Hooks"
_PROCESS_SECONDS = 15
_POLL_SECONDS = 0.02


def load_into_running(device: Device, package: str, pid: int, mocks: Mocks, client_code: ClientCode) -> None:
    with attached(device, pid) as vm:
        mocks.gap = _hook_clients(stop_running(device, package, vm), package, client_code)
    _remember_process(device, package, pid, mocks)


def load_at_start(
    device: Device, package: str, mocks: Mocks, client_code: ClientCode, start_waiting: Callable[[], T]
) -> T:
    """Load it before any of the app's code runs. `start_waiting` runs `am start -D`, and its result is returned."""
    with ThreadPoolExecutor(1) as pool:
        with _stopped_unless_released(device, package):
            started = pool.submit(start_waiting)

            def new_process() -> list[int]:
                if started.done():
                    started.result()
                return process_ids(device, package)

            pids = device.deadline.poll(new_process, _PROCESS_SECONDS, _POLL_SECONDS)
            if not pids:
                raise AndroidError(Code.LAUNCH_FAILED, f"{package} did not start.", "See get_logcat for the cause.")
            with attached(device, pids[0]) as vm:
                mocks.gap = _hook_clients(stop_starting(device, vm), package, client_code)
        _remember_process(device, package, pids[0], mocks)
        return started.result()


@contextmanager
def _stopped_unless_released(device: Device, package: str) -> Iterator[None]:
    """Android waits for a debugger without a limit. If we fail or die first, this shell ends the waiting process."""
    script = f"trap '' HUP; read released || {command_line('am', 'force-stop', *user_option(device), package)}"
    with device.adb.start(script) as guard:
        yield
        guard.send_stdin(b"released\n")
        guard.result()


def _hook_clients(main: MainThread, package: str, client_code: ClientCode) -> str | None:
    """Returns why a later client that has its own event listener will be missed, if it will."""
    vm = main.vm
    client = _okhttp_class(main, package, "okhttp3.OkHttpClient")
    listener = _okhttp_class(main, package, "okhttp3.EventListener")
    hooks = load_injected(main, _HOOKS)
    vm.write_static(listener, "NONE", main.construct(hooks, "()").id)
    for instance in vm.instances(client):
        main.call_static(hooks, "add(", Value("L", instance))
    try:
        vm.redefine({client: client_code(vm.text(main.call_static(hooks, "okHttpVersion(").id))})
    except AndroidError as error:
        if error.code not in (Code.NOT_FOUND, Code.UNSUPPORTED, Code.DEBUGGER_FAILED):
            raise
        return error.message
    return None


def _okhttp_class(main: MainThread, package: str, name: str) -> int:
    try:
        # Initialising the client's class needs a context in OkHttp 5, and a starting app has none yet.
        return main.load(name, initialize=name != "okhttp3.OkHttpClient")
    except AppThrew as error:
        if error.exception != "java.lang.ClassNotFoundException":
            raise
        raise AndroidError(
            Code.UNSUPPORTED,
            f"{package} has no OkHttp (3.9 or later), or its classes were renamed, so its calls cannot be mocked.",
            "Use a debug build that is not minified. For other HTTP clients, configure_device can set airplane_mode.",
        ) from None


def _remember_process(device: Device, package: str, pid: int, mocks: Mocks) -> None:
    mocks.process = device.connection.boot_id, pid
    save_mocks(device, package, mocks)
