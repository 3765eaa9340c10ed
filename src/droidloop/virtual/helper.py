"""Plays the on-device helper, as docs/helper.md describes it."""

import asyncio
import base64
import hashlib
import inspect
import json
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from droidloop.virtual.controls import Input
from droidloop.virtual.shell.call import Call, Failure
from droidloop.virtual.system.files import FileError
from droidloop.virtual.ui import paint
from droidloop.virtual.ui.dump import dump
from droidloop.virtual.ui.gestures import INJECT_REFUSED, RESTING_MS
from droidloop.virtual.ui.keys import CODES
from droidloop.virtual.ui.views import Field, View, utf16_length
from droidloop.virtual.wire.transport import Stream

HELPER_CLASS = "droidloop.Helper"
ALREADY_REGISTERED = (
    "java.lang.IllegalStateException: UiAutomationService "
    "android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@5d1e0b7already registered!"
)
STEP_MILLISECONDS = 5
FRAME_SECONDS = 0.017
ACTIONS = (
    *("click", "focus", "dismiss", "expand", "collapse", "show-on-screen", "set-progress"),
    *(f"scroll-{way}" for way in ("forward", "backward", "up", "down", "left", "right")),
)

Answer = dict[str, Any]


class _JavaError(Exception):
    """Its arguments are the Java class and the message."""


async def run_helper(call: Call) -> None:
    android = call.android
    if len(call.arguments) != 2:
        raise call.unsupported()
    await asyncio.sleep(android.faults.helper_start_seconds)
    if android.faults.helper_start_error:
        raise Failure(android.faults.helper_start_error)
    if not android.take_automation(call.process):
        raise Failure(ALREADY_REGISTERED)
    await Helper(call).live()


class Helper:
    def __init__(self, call: Call) -> None:
        self._android = call.android
        self._screen = call.android.screen
        self._process = call.process
        self._address_file, self._version = call.path(f"{call.argv[1]}/address"), call.argv[2]
        self._first_event, self._started = self._screen.events, time.monotonic()
        self._last_request, self._running = self._started, 0
        self._token = secrets.token_hex(16)
        self._one_at_a_time = asyncio.Lock()
        self._methods: dict[str, Callable[..., Awaitable[Answer]]] = {
            "ping": self._ping,
            "dump": self._dump,
            "wait_event": self._wait_event,
            "tap": self._tap,
            "swipe": self._swipe,
            "key": self._key,
            "get_text": self._get_text,
            "set_text": self._set_text,
            "submit": self._submit,
            "perform": self._perform,
            "set_range": self._set_range,
            "type_keys": self._type_keys,
            "characters": self._characters,
            "screenshot": self._screenshot,
        }
        self._signatures = {name: inspect.signature(method) for name, method in self._methods.items()}

    async def live(self) -> None:
        android, process = self._android, self._process
        name = f"droidloop-{secrets.token_hex(16)}"
        android.listen(f"localabstract:{name}", process, self._serve)
        android.files.write(
            self._address_file, f"{name} {process.pid} {self._version} {self._token}\n".encode(), process.uid
        )
        while process.frozen or self._running or self._idle_seconds < android.helper_idle_seconds:
            await asyncio.sleep(min(1, android.helper_idle_seconds / 4))
        with suppress(FileError):
            self._android.files.remove(self._address_file, self._process.uid)

    @property
    def _idle_seconds(self) -> float:
        return time.monotonic() - self._last_request

    async def _serve(self, stream: Stream) -> None:
        if not self._process.frozen:
            _send(stream, {"version": self._version, "pid": self._process.pid, "token": self._token})
        while (line := await stream.incoming.read_line()) and self._process.status is None:
            if self._process.frozen:
                continue
            method, answer = await self._answer(line)
            if method and method == self._android.faults.cut_after_request:
                self._android.faults.cut_after_request = None
                stream.abort()
            _send(stream, answer)

    async def _answer(self, line: bytes) -> tuple[str, Answer]:
        self._running += 1
        method = ""
        try:
            method, parameters = self._parse(line)
            if method in ("ping", "wait_event"):
                return method, await self._methods[method](**parameters)
            async with self._one_at_a_time:
                return method, await self._methods[method](**parameters)
        except _JavaError as error:
            return method, {"error": {"type": error.args[0], "message": error.args[1]}}
        finally:
            self._running -= 1
            self._last_request = time.monotonic()

    def _parse(self, line: bytes) -> tuple[str, dict[str, Any]]:
        try:
            request = json.loads(line)
        except ValueError:
            request = None
        if not isinstance(request, dict) or "method" not in request:
            raise _JavaError("org.json.JSONException", "The request is not a JSON object with a method")
        self._android.record.helper_requests.append(request)
        if (method := str(request["method"])) not in self._methods:
            raise _JavaError("java.lang.IllegalArgumentException", f"Unknown method {method}")
        parameters = {}
        for name, parameter in self._signatures[method].parameters.items():
            parameters[name] = request.get(name, parameter.default)
            if not isinstance(parameters[name], parameter.annotation):
                raise _JavaError("org.json.JSONException", f"No value for {name}")
        return method, parameters

    async def _characters(self) -> Answer:
        """The virtual apps lay out no text, so they answer like views that do not offer it."""
        return {"texts": {}}

    async def _ping(self) -> Answer:
        return {}

    async def _dump(self, quiet_ms: int = 0, timeout_ms: int = 0, known: str = "", thumbnail: bool = False) -> Answer:
        screen = self._screen
        quiet = await screen.wait_for_quiet(quiet_ms / 1000, timeout_ms / 1000)
        if screen.frozen:
            await asyncio.sleep(0.5)
        now = time.monotonic()
        toasts = [
            {"id": toast.id, "text": toast.text, "package": toast.package, "age_ms": int((now - toast.time) * 1000)}
            for toast in screen.toasts
            if toast.time >= self._started
        ]
        xml, events = dump(self._android, "helper"), screen.events - self._first_event
        digest = hashlib.sha1(xml.encode(errors="replace")).hexdigest()
        return {
            "xml": "" if digest == known else xml,
            "digest": digest,
            "thumbnail": await self._thumbnail() if thumbnail and not screen.frozen else None,
            "quiet": quiet,
            "events": events,
            "toasts": toasts,
            "unresponsive": screen.frozen,
            "width": screen.display.right,
            "height": screen.display.bottom,
        }

    async def _thumbnail(self) -> Answer | None:
        cells = paint.thumbnail(self._android)
        return {"columns": paint.COLUMNS, "cells": base64.b64encode(cells).decode()} if cells else None

    async def _wait_event(self, after: int, timeout_ms: int) -> Answer:
        deadline = time.monotonic() + timeout_ms / 1000
        while self._screen.events - self._first_event == after and (left := deadline - time.monotonic()) > 0:
            await self._screen.wait_for_event(left)
        return {"events": self._screen.events - self._first_event}

    def _require_permission_to_inject(self) -> None:
        if self._android.faults.inject_refused:
            raise _JavaError("java.lang.SecurityException", INJECT_REFUSED)

    async def _tap(self, x: int, y: int, hold_ms: int) -> Answer:
        self._require_permission_to_inject()
        self._screen.gestures.touch(x, y, hold_ms)
        return {"done": True}

    async def _swipe(
        self, x1: int, y1: int, x2: int, y2: int, steps: int, hold_ms: int = 0, rest_ms: int = 0
    ) -> Answer:
        milliseconds = hold_ms + steps * STEP_MILLISECONDS
        self._require_permission_to_inject()
        self._screen.gestures.swipe(x1, y1, x2, y2, milliseconds, fling=not hold_ms, rests=rest_ms >= RESTING_MS)
        return {"done": True}

    async def _key(self, code: int, meta: int = 0) -> Answer:
        self._require_permission_to_inject()
        self._screen.keys.press(code, meta)
        return {"done": True}

    async def _type_keys(self, text: str) -> Answer:
        self._require_permission_to_inject()
        return {"done": self._screen.keys.type(text)}

    async def _get_text(self) -> Answer:
        field, window = self._screen.focused_field, self._screen.active_window
        view = next((view for view in window.root.walk() if view.input is field), None) if window else None
        if not (field and window and view):
            return {"found": False}
        return {
            "found": True,
            "node": window.identity(view),
            "text": field.shown,
            "hint": field.hint,
            "hint_shown": bool(field.hint and not field.text),
            "password": field.password,
            "resource_id": window.resource_id(view),
            "bounds": view.bounds,
            "selection_start": utf16_length(field.text[: field.start]) if field.text else -1,
            "selection_end": utf16_length(field.text[: field.end]) if field.text else -1,
        }

    async def _set_text(self, text: str, cursor: int = -1, node: str = "") -> Answer:
        view = self._view(node)
        field = (view.input if view else None) if node else self._screen.focused_field
        if field is None or self._android.faults.set_text_refused:
            return {"done": False}
        self._android.record.inputs.append(Input("set_text", (text,)))
        if field.echoes:
            field.echo = text
            self._screen.invalidate()
            asyncio.get_running_loop().call_later(FRAME_SECONDS, self._put, field, text, cursor)
        else:
            self._put(field, text, cursor)
        return {"done": True}

    def _put(self, field: Field, text: str, cursor: int) -> None:
        field.echo = None
        field.replace(text)
        if cursor >= 0:
            before = field.text.encode("utf-16-le", errors="surrogatepass")[: 2 * cursor]
            field.move_to(len(before.decode("utf-16-le", errors="ignore")))
        self._screen.changed()

    async def _submit(self) -> Answer:
        return await self._key(CODES["ENTER"])

    async def _perform(self, node: str, action: str) -> Answer:
        """Of the actions, the virtual views know only `focus`."""
        if action not in ACTIONS:
            raise _JavaError("java.lang.IllegalArgumentException", f"Unknown action {action}")
        view, activity = self._view(node), self._screen.activity
        if not (action == "focus" and view and view.input and activity) or "disabled" in view.states:
            return {"done": False}
        activity.focused = view.input
        self._screen.changed()
        return {"done": True}

    async def _set_range(self, node: str, value: int | float, x1: int, y1: int, x2: int, y2: int) -> Answer:
        self._require_permission_to_inject()
        view = self._view(node)
        if view is None or view.on_set_range is None:
            return {"done": False}
        view.on_set_range(value)
        self._screen.changed()
        return {"done": True}

    def _view(self, identity: str) -> View | None:
        views = ((window, view) for window in self._screen.windows for view in window.root.walk())
        return next((view for window, view in views if window.identity(view) == identity), None)

    async def _screenshot(self) -> Answer:
        png = paint.screenshot(self._android)
        return {"png": base64.b64encode(png).decode() if png else None}


def _send(stream: Stream, message: Answer) -> None:
    stream.write(json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n")
