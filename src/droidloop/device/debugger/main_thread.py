"""Running code on an app's main thread. JDWP can call a method only on a thread that an event has stopped."""

from __future__ import annotations

import time
from functools import cached_property

from droidloop.adb.shell import command_line
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.device.debugger.vm import Vm
from droidloop.device.debugger.wire import Location, Value, ids
from droidloop.device.device import Device

_CALL_STATIC, _CONSTRUCT, _CALL = (3, 3), (3, 4), (9, 6)
_CLASS_TAG = 1
_STOP_SECONDS = 10
Argument = Value | str


class AppThrew(AndroidError):
    """A method that we called in the app threw."""

    def __init__(self, method: str, exception: str, message: str) -> None:
        text = f"{method} threw {exception} inside the app: {quoted(message, 200)}"
        super().__init__(Code.DEBUGGER_FAILED, text, "Restart the app with run_app, then try again.")
        self.exception = exception


class MainThread:
    """The stopped thread. It goes on at the latest when the debugger detaches."""

    def __init__(self, vm: Vm, thread: int) -> None:
        self.vm = vm
        self._thread = thread

    @cached_property
    def app_loader(self) -> Value:
        return self.call(Value("t", self._thread), "getContextClassLoader()")

    def resume(self) -> None:
        self.vm.resume(self._thread)

    def load(self, name: str, loader: Value | None = None, *, initialize: bool = True) -> int:
        """A class of the app or of Android, whether or not it was loaded."""
        for_name = "forName(Ljava/lang/String;ZLjava/lang/ClassLoader;)"
        arguments = (name, Value("Z", initialize), loader or self.app_loader)
        loaded = self.call_static(self.vm.classes_named("java.lang.Class")[0], for_name, *arguments)
        return self.vm.reflected_class(loaded.id)

    def call(self, target: Value, method: str, *arguments: Argument) -> Value:
        """`method` is a name with the signature of its parameters, as in `get(I)`."""
        owner, method_id = _find_method(self.vm, self.vm.class_of(target.id), method)
        return self._invoke(_CALL, ids(target.id, self._thread, owner, method_id), method, arguments)

    def call_static(self, class_id: int, method: str, *arguments: Argument) -> Value:
        owner, method_id = _find_method(self.vm, class_id, method)
        return self._invoke(_CALL_STATIC, ids(owner, self._thread, method_id), method, arguments)

    def construct(self, class_id: int, parameters: str, *arguments: Argument) -> Value:
        _, method_id = _find_method(self.vm, class_id, f"<init>{parameters}")
        return self._invoke(_CONSTRUCT, ids(class_id, self._thread, method_id), self.vm.name_of(class_id), arguments)

    def _invoke(self, command: tuple[int, int], target: bytes, method: str, arguments: tuple[Argument, ...]) -> Value:
        vm = self.vm
        values = [self._pinned(Value("s", vm.new_text(each))) if isinstance(each, str) else each for each in arguments]
        result, thrown = vm.invoke(command, target, values)
        if thrown.id:
            message = vm.read_field(thrown.id, "detailMessage")
            text = vm.text(message.id) if message and message.id else ""
            raise AppThrew(method.partition("(")[0], vm.name_of(vm.class_of(thrown.id)), text)
        return self._pinned(result)

    def _pinned(self, value: Value) -> Value:
        if value.is_object and value.id:
            self.vm.pin(value.id)
        return value


def stop_running(device: Device, package: str, vm: Vm) -> MainThread:
    """Stop the main thread between two messages."""
    _break_once(vm, "android.os.Handler", "dispatchMessage(")
    # An idle app handles no message, and asking for its activities' state sends it one.
    with device.adb.start(command_line("dumpsys", "activity", package)):
        return _stopped(device, vm)


def stop_starting(device: Device, vm: Vm) -> MainThread:
    """Stop a process that waits for a debugger, just before its Application and content providers run."""
    _break_once(vm, "android.app.Application", "attach(")
    return _stopped(device, vm)


def _break_once(vm: Vm, name: str, method: str) -> None:
    looper = vm.read_static(vm.classes_named("android.os.Looper")[0], "sMainLooper")
    thread = vm.read_field(looper.id, "mThread")
    assert thread
    owner, method_id = _find_method(vm, vm.classes_named(name)[0], method)
    vm.break_at(Location(_CLASS_TAG, owner, method_id, 0), once_on=thread.id)


def _stopped(device: Device, vm: Vm) -> MainThread:
    give_up = time.monotonic() + _STOP_SECONDS
    while not (events := vm.next_events(device.deadline.next_wait())):
        if time.monotonic() > give_up:
            raise AndroidError(
                Code.APP_NOT_RESPONDING,
                f"The app's main thread handled no message for {_STOP_SECONDS} s.",
                "Bring the app to the front with launch_app. If it is frozen, see pull_anr_traces.",
            )
    return MainThread(vm, events[0].thread)


def _find_method(vm: Vm, class_id: int, method: str) -> tuple[int, int]:
    for owner in vm.ancestry(class_id):
        for member in vm.methods(owner):
            if (member.name + member.signature).startswith(method):
                return owner, member.id
    message = f"{vm.name_of(class_id)} has no method {method.partition('(')[0]} in this app."
    raise AndroidError(Code.UNSUPPORTED, message, "Use a debug build that is not minified.")
