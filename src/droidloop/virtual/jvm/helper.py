"""The helper as a client sees it. Its socket is the device's, so it outlives any app.

While an app has the screen, requests go to the real helper's code in that app's JVM. Otherwise the virtual device's
helper answers. Events and toasts are counted here, so they run on from one process to the next.
"""

import asyncio
import json
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from droidloop.virtual.helper import ALREADY_REGISTERED, Answer, Helper
from droidloop.virtual.jvm.process import JvmEndedError
from droidloop.virtual.shell.call import Call, Failure
from droidloop.virtual.ui.keys import CODES

if TYPE_CHECKING:
    from droidloop.virtual.jvm.android import JvmAndroid

_READS = ("dump", "get_text", "characters", "screenshot")
_SYSTEM_KEYS = {CODES[name] for name in ("HOME", "POWER", "SLEEP", "WAKEUP", "APP_SWITCH")}
_DRAWING_SECONDS = 45
_READING_SECONDS = 120


async def run_helper(call: Call) -> None:
    if len(call.arguments) != 2:
        raise call.unsupported()
    if not call.android.take_automation(call.process):
        raise Failure(ALREADY_REGISTERED)
    await _Relay(call).live()


async def ask_app(android: "JvmAndroid", request: Answer) -> Answer | None:
    """The answer of the helper in the app that has the screen, or None if the request is not for an app."""
    method = request["method"]
    if method == "key" and request.get("code") in _SYSTEM_KEYS:
        return None
    while app := android.screen.app:
        # A phone shows a starting window meanwhile, and holds input back.
        await app.wait(lambda: app.drawn, app.blank_since + _DRAWING_SECONDS - time.monotonic())
        if android.screen.app is not app:
            continue
        reply = app.jvm.ask("helper", request=request)
        if method not in _READS:
            try:
                return await reply
            except JvmEndedError:
                return {"done": True}
        # A read of a blocked app takes seconds, and is of no use once the system's dialog covers the app.
        covered = asyncio.ensure_future(app.wait(lambda: False, _READING_SECONDS))
        either: list[asyncio.Future[Any]] = [reply, covered]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            covered.cancel()
        if android.screen.app is app:
            with suppress(JvmEndedError):
                return await reply
    return None


class _Relay(Helper):
    async def _answer(self, line: bytes) -> tuple[str, Answer]:
        try:
            request = json.loads(line)
        except ValueError:
            request = None
        if not isinstance(request, dict) or request.get("method", "ping") in ("ping", "wait_event"):
            return await super()._answer(line)
        self._running += 1
        try:
            async with self._one_at_a_time:
                answer = await self._relay(request)
        finally:
            self._running -= 1
            self._last_request = time.monotonic()
        return await super()._answer(line) if answer is None else (request["method"], answer)

    async def _relay(self, request: Answer) -> Answer | None:
        android = cast("JvmAndroid", self._android)
        if request["method"] != "dump" or android.screen.app is None:
            return await ask_app(android, request)
        quiet_ms, timeout_ms = request.get("quiet_ms", 0), request.get("timeout_ms", 0)
        quiet = await self._screen.wait_for_quiet(quiet_ms / 1000, timeout_ms / 1000)
        events = self._screen.events - self._first_event
        answer = await ask_app(android, request | {"quiet_ms": 0, "timeout_ms": 0})
        if answer is None or "error" in answer:
            return answer
        toasts = (await self._dump())["toasts"]
        return answer | {"quiet": quiet, "events": events, "toasts": toasts}
