"""Steps that take screenshots and recordings."""

from __future__ import annotations

import io
import time

from droidloop.core.errors import AndroidError, Code
from droidloop.device.ui.screenshot import capture
from droidloop.formats.maestro import commands
from droidloop.operations.flow.engine.steps.step import FlowState, Step
from droidloop.operations.screen.record import MAX_SECONDS, RecordScreen
from droidloop.runtime.operation import Context


def take_screenshot(step: Step, options: commands.TakeScreenshot) -> None:
    crop = step.driver.find(options.crop_on).bounds if options.crop_on else None
    png = capture(step.driver.session).png
    path = step.driver.ctx.workspace.new_artifact("flows", f"{step.state.hidden.hide(options.path)}.png", keep=True)
    if crop:
        from PIL import Image

        Image.open(io.BytesIO(png)).crop(crop).save(path)
    else:
        path.write_bytes(png)
    step.state.artifacts.append(str(path))


def start_recording(step: Step, options: commands.Capture) -> None:
    try:
        step.driver.ctx.call(RecordScreen(mode="start"))
    except AndroidError as error:
        # A start that was cut short may have got as far as running the recorder.
        if error.code in (Code.CANCELLED, Code.TIMEOUT):
            step.state.recording_since = time.monotonic()
        raise
    step.state.recording_since = time.monotonic()


def stop_recording(ctx: Context, state: FlowState) -> None:
    if state.recording_since is None:
        return
    if time.monotonic() - state.recording_since > MAX_SECONDS:
        state.warn(f"the recording has only the first {MAX_SECONDS} s, which is Android's limit")
    state.artifacts.append(str(ctx.call(RecordScreen(mode="stop")).local_path))
    state.recording_since = None
