"""What a call hides in text that comes from an app."""

from __future__ import annotations

from typing import TYPE_CHECKING

from droidloop.runtime.operation import Context

if TYPE_CHECKING:
    from droidloop.formats.logs.redact import Redactor


def redactor(ctx: Context, *, on_device: bool = True) -> Redactor:
    from droidloop.formats.logs.redact import Redactor

    typed = [ctx.device.typed_passwords] if on_device else []
    return Redactor(ctx.settings.known_secrets, *typed)
