"""Trying an app under other device settings, and going back."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Package, matching
from droidloop.core.result import Reply
from droidloop.device import configuration
from droidloop.device.apps.packages import require_package
from droidloop.device.device import Device
from droidloop.device.location import Point, check_location, parse_point, set_location
from droidloop.device.ports import reverse_port, reversed_ports
from droidloop.device.restore import restore_settings, waiting_settings
from droidloop.runtime.action import Action, ActionContext
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.observer import Observation
from droidloop.runtime.operation import Context

_Locale = Annotated[str, matching(r"[A-Za-z]{2,}([,_-][A-Za-z0-9]+)*", 100)]
_Port = Annotated[int, Meta(ge=1, le=65535)]
_SWITCH = {True: "on", False: "off", None: "automatic"}


class Configuration(Observation, kw_only=True):
    dark_mode: bool | None
    """None when a schedule or the light decides."""
    font_scale: float
    animations: bool
    airplane_mode: bool
    package: str | None = None
    locale: str | None = None
    reverse_ports: list[int] = []
    location: Point | None = None
    """The one that this call set."""
    restored: list[str] | None = None

    def describe(self, reply: Reply) -> None:
        if self.summary:
            reply.line(self.summary)
        if self.restored is not None:
            reply.line(f"restored {', '.join(self.restored)}" if self.restored else "nothing to restore")
        reply.line(
            f"dark mode {_SWITCH[self.dark_mode]}, font scale {self.font_scale:g}, "
            f"animations {_SWITCH[self.animations]}, airplane mode {_SWITCH[self.airplane_mode]}"
        )
        if self.locale:
            reply.line(f"locale of {self.package}: {self.locale}")
        if self.location:
            reply.line(f"location {self.location[0]}, {self.location[1]}")
        if self.reverse_ports:
            reply.line(f"ports reversed to this machine: {' '.join(map(str, self.reverse_ports))}")
        Observation.describe(structs.replace(self, summary=None), reply)


class ConfigureDevice(Action[Configuration], kw_only=True):
    """Set dark mode, font scale, locale, animations, airplane mode or location; or restore. No arguments: report.

    Each value is read back. `restore` puts back every setting that any operation changed, in an earlier process too,
    before the other arguments apply. `location` needs Android 12.
    `locale` needs Android 13, and `system` resets it. Airplane mode is refused
    where it would cut adb's own wireless link. A change is reported like any action, since Android recreates the
    activity in front and apps often crash then.
    """

    dark_mode: bool | None = None
    font_scale: Annotated[float, Meta(ge=0.5, le=3)] | None = None
    locale: Annotated[_Locale, Meta(description="Such as fr-CA, or system")] | None = None
    package: Package | None = None
    animations: bool | None = None
    airplane_mode: bool | None = None
    reverse_ports: Annotated[list[_Port], Meta(max_length=32, description="Host ports for the app's localhost")] = []
    location: Annotated[str, Meta(max_length=64, description="latitude,longitude")] | None = None
    restore: bool = False

    def __post_init__(self) -> None:
        if self.location is not None:
            parse_point(self.location)

    def run(self, ctx: Context) -> Configuration:
        if self._sets_something or self.restore:
            return super().run(ctx)
        return _read(ctx.device, self._checked_package(ctx))

    @property
    def _sets_something(self) -> bool:
        values = (self.dark_mode, self.font_scale, self.locale, self.animations, self.airplane_mode, self.location)
        return any(value is not None for value in values) or bool(self.reverse_ports)

    def perform(self, action: ActionContext) -> Configuration:
        device = action.device
        package = self._checked_package(action.ctx)
        if package:
            action.follow(package)
        locale = self.locale and self.locale.replace("_", "-")
        if self.airplane_mode is not None:
            configuration.check_airplane_mode(device, self.airplane_mode)
        if self.location:
            check_location(device)
        action.glance()
        restored = _restore(device) if self.restore else None
        if self.dark_mode is not None:
            configuration.set_dark_mode(device, self.dark_mode)
        if self.font_scale is not None:
            configuration.set_font_scale(device, self.font_scale)
        if package and locale:
            configuration.set_locale(device, package, locale)
        if self.animations is not None:
            configuration.set_animations(device, self.animations)
        if self.airplane_mode is not None:
            configuration.set_airplane_mode(device, self.airplane_mode)
        if self.location:
            set_location(device, parse_point(self.location))
        for port in self.reverse_ports:
            reverse_port(device, port)
        result = _read(device, package)
        result.restored, result.location = restored, parse_point(self.location) if self.location else None
        action.at_rest = not (restored or self._sets_something)
        if self.restore and self.airplane_mode is None and "airplane_mode" in waiting_settings(device):
            result.notes = ["airplane mode was not restored, since it could cut adb's link; restore again over USB"]
        if ignored := self._ignored(result):
            message = f"The device did not take {' or '.join(ignored)}."
            raise AndroidError(Code.ADB_COMMAND_FAILED, message, "Change it in Settings.", result=result)
        return result

    def _checked_package(self, ctx: Context) -> str | None:
        if not (self.locale or self.package):
            return None
        if self.locale:
            configuration.check_locale(ctx.device)
        return require_package(ctx.device, resolve_package(ctx, self.package)).package

    def _ignored(self, now: Configuration) -> list[str]:
        values = {
            "dark_mode": (self.dark_mode, now.dark_mode),
            "font_scale": (self.font_scale, now.font_scale),
            "locale": (_folded(self.locale), _folded(now.locale)),
            "animations": (self.animations, now.animations),
            "airplane_mode": (self.airplane_mode, now.airplane_mode),
        }
        return [name for name, (wanted, actual) in values.items() if wanted is not None and wanted != actual]


def _read(device: Device, package: str | None) -> Configuration:
    return Configuration(
        serial=device.serial,
        dark_mode=configuration.read_dark_mode(device),
        font_scale=configuration.read_font_scale(device),
        animations=configuration.read_animations(device),
        airplane_mode=configuration.read_airplane_mode(device),
        reverse_ports=reversed_ports(device),
        package=package,
        locale=package and configuration.read_locale(device, package),
    )


def _restore(device: Device) -> list[str]:
    # Going back into airplane mode would cut a wireless link, so that waits for a cable.
    cuts_link = configuration.is_wireless(device) and not configuration.read_airplane_mode(device)
    return restore_settings(device, keep=["airplane_mode"] if cuts_link else [])


def _folded(locale: str | None) -> str | None:
    return locale and locale.replace("_", "-").lower()
