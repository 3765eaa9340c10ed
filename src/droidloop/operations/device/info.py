"""Which devices there are, and what is on them."""

from __future__ import annotations

import re

from droidloop.adb.devices import DeviceEntry
from droidloop.core.result import DeviceResult, Record, Reply, Result, quoted
from droidloop.device.apps.foreground import App, current_app
from droidloop.device.display import read_display
from droidloop.device.jvm.servers import NOT_ANDROID
from droidloop.runtime.default_app import with_pid
from droidloop.runtime.operation import Context, DeviceOperation, Effect, Operation


class DeviceList(Result):
    devices: list[DeviceEntry]
    count: int

    def describe(self, reply: Reply) -> None:
        reply.lines(map(_device_line, self.devices) if self.devices else ["no devices"], more="see `adb devices`")


def _device_line(entry: DeviceEntry) -> str:
    kind = f"({NOT_ANDROID})" if entry.jvm else entry.model or ""
    also = f", also connected as {' and '.join(map(quoted, entry.other_serials))}" if entry.other_serials else ""
    return f"{quoted(entry.serial)} {entry.state} {kind}".rstrip() + also


class ListDevices(Operation[DeviceList], kw_only=True):
    """List connected devices, ready or not."""

    effect = Effect.READ

    def run(self, ctx: Context) -> DeviceList:
        devices = ctx.runner.devices.entries(ctx.deadline)
        return DeviceList(devices, len(devices))


class UiAutomatorInfo(Record, rename="camel"):
    """The facts of UIAutomator's `deviceInfo`, under its names. They come from the shell, which every version has."""

    current_package_name: str | None
    display_width: int
    display_height: int
    display_rotation: int
    display_size_dp_x: int
    display_size_dp_y: int
    product_name: str
    natural_orientation: bool
    screen_on: bool
    sdk_int: int


class DeviceInfo(DeviceResult, kw_only=True):
    manufacturer: str
    model: str
    android_version: str
    api_level: str
    density: int
    battery_percent: int | None = None
    uiautomator: UiAutomatorInfo
    jvm: bool = False

    def describe(self, reply: Reply) -> None:
        ui = self.uiautomator
        reply.line(f"{quoted(f'{self.manufacturer} {self.model}')} Android {self.android_version} (API {ui.sdk_int})")
        if self.jvm:
            reply.line(NOT_ANDROID)
        reply.line(
            f"screen {'on' if ui.screen_on else 'off'}, {ui.display_width}x{ui.display_height} px, "
            f"{self.density} dpi, rotated {ui.display_rotation * 90}°"
        )
        if self.battery_percent is not None:
            reply.line(f"battery {self.battery_percent}%")


class GetDeviceInfo(DeviceOperation[DeviceInfo], kw_only=True):
    """Model, Android version, display and battery."""

    effect = Effect.READ

    def run(self, ctx: Context) -> DeviceInfo:
        device = ctx.device
        properties = dict(re.findall(r"^\[(.+?)\]: \[(.*)\]", device.adb.run("getprop"), re.MULTILINE))
        battery = re.search(r"^ *level: (\d+)", device.adb.shell("dumpsys", "battery").text, re.MULTILINE)
        display = read_display(device)
        return DeviceInfo(
            serial=device.serial,
            manufacturer=properties.get("ro.product.manufacturer", ""),
            model=properties.get("ro.product.model", ""),
            android_version=properties.get("ro.build.version.release", ""),
            api_level=str(device.api),
            density=display.density,
            jvm=device.is_jvm,
            battery_percent=int(battery[1]) if battery else None,
            uiautomator=UiAutomatorInfo(
                current_package_name=current_app(device).package,
                display_width=display.width,
                display_height=display.height,
                display_rotation=display.rotation,
                display_size_dp_x=round(display.width * 160 / display.density),
                display_size_dp_y=round(display.height * 160 / display.density),
                product_name=properties.get("ro.product.name", ""),
                natural_orientation=display.rotation in (0, 2),
                screen_on=display.on,
                sdk_int=device.api,
            ),
        )


class CurrentApp(DeviceResult, kw_only=True):
    package: str | None
    activity: str | None
    pid: int | None = None

    def describe(self, reply: Reply) -> None:
        reply.line(str(App(self.package, self.activity)) + (f" pid {self.pid}" if self.pid else ""))


class GetCurrentApp(DeviceOperation[CurrentApp], kw_only=True):
    """The package and activity in front."""

    effect = Effect.READ

    def run(self, ctx: Context) -> CurrentApp:
        app = with_pid(ctx, current_app(ctx.device))
        return CurrentApp(serial=ctx.device.serial, package=app.package, activity=app.activity, pid=app.pid)
