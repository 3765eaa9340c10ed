"""What a call hides in text that comes from an app."""

from __future__ import annotations

from droidloop.formats.logs.redact import Redactor
from droidloop.runtime.operation import Context


def redactor(ctx: Context, *, on_device: bool = True) -> Redactor:

    typed = [ctx.device.typed_passwords] if on_device else []
    return Redactor(ctx.settings.known_secrets, *typed)
