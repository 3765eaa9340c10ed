"""Seeing a Compose preview."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.core.params import BuildSeconds, Module, Variant
from droidloop.core.settings import Settings
from droidloop.operations.build.previews.results import RenderedPreviews
from droidloop.runtime.operation import Context, DeviceOperation, Effect, ProjectName


class RenderPreview(DeviceOperation[RenderedPreviews], kw_only=True):
    """Render Compose @Preview functions on the device: a picture and its text for each. Builds first if needed.

    `function` is a name, `File.kt:Name`, or `File.kt` for all in a file. Several, with commas between them, give a
    contact sheet. `module` is the app to build, or the library that holds the preview. The app needs Compose's
    ui-tooling library. The device's settings are put back, and the app's own screen too unless it had to be installed.
    """

    effect = Effect.DESTROY

    function: Annotated[str, Meta(min_length=1, max_length=4096, description="Name or File.kt; commas for several")]
    module: Module | None = None
    variant: Variant | None = None
    refs: bool = False
    timeout: BuildSeconds = 900
    project: ProjectName | None = None

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def run(self, ctx: Context) -> RenderedPreviews:
        from droidloop.operations.build.previews.run import render_previews

        return render_previews(ctx, self.function, self.module, self.variant, refs=self.refs)
