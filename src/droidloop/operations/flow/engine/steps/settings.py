"""Steps that change or check the device's settings."""

from __future__ import annotations

from droidloop.device import configuration
from droidloop.formats.maestro import commands, values
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.operations.device.configure import ConfigureDevice
from droidloop.operations.device.display import SetOrientation
from droidloop.operations.flow.engine.steps.step import Step


def set_orientation(step: Step, options: commands.SetOrientation) -> None:
    rotation = values.ORIENTATIONS[values.choice(options.orientation, values.ORIENTATIONS)]
    step.driver.act(SetOrientation(orientation=rotation, observe=False))


def set_airplane_mode(step: Step, options: commands.SetMode) -> None:
    step.driver.act(ConfigureDevice(observe=False, airplane_mode=_is_enabled(options)))


def toggle_airplane_mode(step: Step, options: commands.Options) -> None:
    step.driver.act(
        ConfigureDevice(observe=False, airplane_mode=not configuration.read_airplane_mode(step.driver.ctx.device))
    )


def set_dark_mode(step: Step, options: commands.SetMode) -> None:
    step.driver.act(ConfigureDevice(observe=False, dark_mode=_is_enabled(options)))


def toggle_dark_mode(step: Step, options: commands.Options) -> None:
    step.driver.act(ConfigureDevice(observe=False, dark_mode=not configuration.read_dark_mode(step.driver.ctx.device)))


def assert_mode(step: Step, options: commands.Options, dark: bool) -> None:
    if bool(configuration.read_dark_mode(step.driver.ctx.device)) != dark:
        raise FlowError(f"Dark mode is {'off' if dark else 'on'}.")


def _is_enabled(options: commands.SetMode) -> bool:
    return values.choice(options.value, values.SWITCH) == "enabled"
