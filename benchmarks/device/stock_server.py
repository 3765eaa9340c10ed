"""Plays u2.jar's own HTTP server, as far as the peers use it.

It shares the helper's dump writer, caches and delays. A selector query is charged as a small request, though on a
phone it walks the tree as a dump does.
"""

import base64
import io
import json
from collections.abc import Awaitable, Callable
from typing import Any

from PIL import Image

from droidloop.virtual import latency
from droidloop.virtual.controls import Input
from droidloop.virtual.helper import ALREADY_REGISTERED, STEP_MILLISECONDS
from droidloop.virtual.shell.call import Call, Failure, forever
from droidloop.virtual.system.android import Android
from droidloop.virtual.ui.dump import dump
from droidloop.virtual.ui.keys import CODES
from droidloop.virtual.ui.paint import screenshot
from droidloop.virtual.ui.views import View, Window
from droidloop.virtual.wire.transport import Stream

MAIN_CLASS = "com.wetest.uia2.Main"
_CLICK_HOLD_MILLISECONDS = 100
_SELECTOR_FRAME = ("mask", "childOrSibling", "childOrSiblingSelector", "instance")

Selector = dict[str, Any]


class _NotFound(Exception):
    pass


async def run_stock_server(call: Call) -> None:
    android, port = call.android, call.options("p:")[0].get("-p", "9008")
    await android.delay(latency.SERVER_START)
    if not android.take_automation(call.process):
        raise Failure(ALREADY_REGISTERED)
    android.listen(f"tcp:{port}", call.process, _Server(android).serve)
    call.print(f"[server] INFO: http server listening on *:{port}")
    await forever()


class _Server:
    def __init__(self, android: Android) -> None:
        self._android, self._screen = android, android.screen
        self._methods: dict[str, Callable[..., Awaitable[object]]] = {
            "dumpWindowHierarchy": self._dump,
            "takeScreenshot": self._screenshot,
            "click": self._click,
            "swipe": self._swipe,
            "pressKey": self._press,
            "count": self._count,
            "exist": self._exists,
            # No journey waits for an element that is still to come, so the first look settles it.
            "waitForExists": self._exists,
            "objInfo": self._describe,
            "setText": self._set_text,
        }

    async def serve(self, stream: Stream) -> None:
        """One request a stream, which is how the client works."""
        request_line, length = await stream.incoming.read_line(), 0
        while header := (await stream.incoming.read_line()).strip().lower():
            if header.startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
        if request_line.startswith(b"GET /ping "):
            await self._android.delay(latency.SERVER_REQUEST)
            body = b"pong"
        else:
            request = json.loads(await stream.incoming.read(length))
            answer = {"jsonrpc": "2.0", "id": request["id"]} | await self._answer(request["method"], request["params"])
            body = json.dumps(answer, ensure_ascii=False).encode()
        stream.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    async def _answer(self, method: str, parameters: list[Any]) -> dict[str, object]:
        if method not in self._methods:
            self._android.record.refused.append(f"u2.jar {method}")
            return {"error": {"code": -32601, "message": "method not found"}}
        try:
            return {"result": await self._methods[method](*parameters)}
        except _NotFound:
            return {"error": {"code": -32001, "message": "androidx.test.uiautomator.UiObjectNotFoundException"}}

    async def _dump(self, compressed: bool, max_depth: int = 50) -> str:
        await self._android.delay(latency.SERVER_DUMP)
        return dump(self._android, "u2")

    async def _screenshot(self, scale: float, quality: int) -> str:
        def jpeg() -> bytes:
            output = io.BytesIO()
            Image.open(io.BytesIO(screenshot(self._android) or b"")).convert("RGB").save(
                output, "JPEG", quality=quality
            )
            return output.getvalue()

        await self._android.delay(latency.SERVER_SCREENSHOT)
        return base64.b64encode(self._screen.cached(f"jpeg {quality}", jpeg)).decode()

    async def _click(self, x: float, y: float, hold: int = _CLICK_HOLD_MILLISECONDS) -> bool:
        await self._android.delay(latency.SERVER_INPUT + hold / 1000)
        self._screen.gestures.touch(int(x), int(y), hold)
        return True

    async def _swipe(self, x1: int, y1: int, x2: int, y2: int, steps: int) -> bool:
        await self._android.delay(latency.SERVER_INPUT + steps * STEP_MILLISECONDS / 1000)
        self._screen.gestures.swipe(x1, y1, x2, y2, steps * STEP_MILLISECONDS)
        return True

    async def _press(self, name: str) -> bool:
        await self._android.delay(latency.SERVER_INPUT)
        self._screen.keys.press(CODES[name.upper()])
        return True

    async def _count(self, selector: Selector) -> int:
        return len(await self._matches(selector))

    async def _exists(self, selector: Selector, timeout: int = 0) -> bool:
        return bool(await self._matches(selector))

    async def _describe(self, selector: Selector) -> dict[str, object]:
        return _info(*await self._first(selector))

    async def _set_text(self, selector: Selector, text: str) -> bool:
        """Both peers give an instance. That picks the legacy engine, which does not tap the field first."""
        _, view = await self._first(selector)
        if view.input:
            self._android.record.inputs.append(Input("set_text", (text,)))
            view.input.replace(text)
            self._screen.changed()
        return view.input is not None

    async def _first(self, selector: Selector) -> tuple[Window, View]:
        if not (matches := await self._matches(selector)):
            raise _NotFound
        return matches[0]

    async def _matches(self, selector: Selector) -> list[tuple[Window, View]]:
        await self._android.delay(latency.SERVER_REQUEST)
        wanted = [(name, value) for name, value in selector.items() if name not in _SELECTOR_FRAME]
        matches = [
            (window, view)
            for window in self._screen.windows
            for view in window.root.walk()
            if all(_SELECTOR_FIELDS[name](window, view) == value for name, value in wanted)
        ]
        return matches[selector["instance"] :][:1] if "instance" in selector else matches


_SELECTOR_FIELDS: dict[str, Callable[[Window, View], str]] = {
    "text": lambda window, view: view.text,
    "className": lambda window, view: view.kind,
    "resourceId": Window.resource_id,
}


def _info(window: Window, view: View) -> dict[str, object]:
    states = ("checkable", "checked", "clickable", "focusable", "focused", "scrollable", "selected")
    return {state: state in view.states for state in states} | {
        "enabled": "disabled" not in view.states,
        "longClickable": "long-clickable" in view.states,
        "text": view.text or None,
        "contentDescription": view.description or None,
        "resourceName": window.resource_id(view) or None,
        "className": view.kind,
        "packageName": window.package,
        "childCount": len(view.children),
        "bounds": view.bounds._asdict(),
        "visibleBounds": view.bounds._asdict(),
    }
