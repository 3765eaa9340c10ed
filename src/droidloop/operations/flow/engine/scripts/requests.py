"""A script's `http`, with Maestro's options and its shape of response."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

import urllib3
from urllib3.fields import RequestField

from droidloop.core.errors import AndroidError
from droidloop.core.result import quoted
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.runtime.operation import Context

_MAX_BODY_BYTES = 20_000_000
_REQUEST_SECONDS = 300
# Redirects are followed, but a request is never sent twice.
_RETRIES = urllib3.Retry(
    total=None, connect=0, read=0, other=0, status=0, redirect=20, respect_retry_after_header=False
)


def send_request(ctx: Context, method: str, url: str, options: Mapping[str, Any], folder: Path) -> dict[str, object]:
    if not url.lower().startswith(("http://", "https://")):
        raise FlowError("The URL must start with http:// or https://.")
    headers = urllib3.HTTPHeaderDict({name: str(value) for name, value in _map(options, "headers").items()})
    body = options["body"].encode() if isinstance(options.get("body"), str) else None
    if form := _map(options, "multipartForm"):
        parts = [_form_part(ctx, name, value, folder) for name, value in form.items()]
        body, headers["Content-Type"] = urllib3.encode_multipart_formdata(parts)
    seconds = min(_REQUEST_SECONDS, ctx.deadline.remaining + 1)
    response: Future[dict[str, object]] = Future()

    def exchange() -> None:
        try:
            response.set_result(_exchange(method, url, headers, body, seconds))
        except Exception as error:
            response.set_exception(error)

    # In a thread, so that a silent server cannot hold up a cancellation.
    threading.Thread(target=exchange, daemon=True).start()
    while not response.done():
        wait([response], ctx.deadline.next_wait())
    return response.result()


def _exchange(
    method: str, url: str, headers: urllib3.HTTPHeaderDict, body: bytes | None, seconds: float
) -> dict[str, object]:
    try:
        with (
            urllib3.PoolManager(retries=_RETRIES, timeout=seconds) as pool,
            pool.request(method, url, body=body, headers=headers, preload_content=False) as response,
        ):
            data = response.read(_MAX_BODY_BYTES + 1)
    except (urllib3.exceptions.HTTPError, ValueError) as error:
        # The library's own message quotes the URL or a header, which may hold a token.
        cause = getattr(error, "reason", None) or error
        detail = getattr(cause.__cause__, "strerror", None) or type(cause).__name__
        raise FlowError(f"The {method} request failed: {detail}.") from None
    if len(data) > _MAX_BODY_BYTES:
        raise FlowError(f"The response is over the limit of {_MAX_BODY_BYTES:,} bytes.")
    return {
        "ok": 200 <= response.status < 300,
        "status": response.status,
        "body": data.decode(errors="replace"),
        "headers": {name.lower(): ",".join(response.headers.getlist(name)) for name in response.headers},
    }


def _map(options: Mapping[str, Any], key: str) -> dict[str, Any]:
    value = options.get(key)
    return value if isinstance(value, dict) else {}


def _form_part(ctx: Context, name: str, value: object, folder: Path) -> RequestField:
    if isinstance(value, dict) and value.get("filePath"):
        path = _upload_path(ctx, str(value["filePath"]), folder)
        part = RequestField(name, path.read_bytes(), path.name)
        part.make_multipart(content_type=value.get("mediaType"))
    else:
        part = RequestField(name, str(value).lower() if isinstance(value, bool) else str(value))
        part.make_multipart()
    return part


def _upload_path(ctx: Context, name: str, folder: Path) -> Path:
    """A file beside the script, or else in the working directory. It must be under the flows root or an allowed one."""
    try:
        path = next(each for each in (folder / name, ctx.settings.working_dir / name) if each.is_file()).resolve()
        flows_root = ctx.settings.flows_root
        if not (flows_root.is_absolute() and path.is_relative_to(flows_root.resolve())):
            ctx.workspace.confine(path)
    except (StopIteration, OSError):
        raise FlowError(f"There is no file {quoted(name, 200)} to upload.") from None
    except AndroidError as error:
        raise FlowError(error.message) from None
    if path.stat().st_size > _MAX_BODY_BYTES:
        raise FlowError(f"{quoted(name, 200)} is over the limit of {_MAX_BODY_BYTES:,} bytes.")
    return path
