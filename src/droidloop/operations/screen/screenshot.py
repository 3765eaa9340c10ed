"""Screenshots."""

from __future__ import annotations

from droidloop.core.result import DeviceResult, Record, Reply, quoted
from droidloop.device.ui.screenshot import capture, shows_secure_window
from droidloop.device.ui.session import Session
from droidloop.runtime.operation import Context, Effect, ScreenOperation

# A black PNG packs this many pixels into a byte; a screen with anything on it does not.
_BLANK_PIXELS_PER_BYTE = 60


class Png(Record):
    encoding: str
    mime_type: str
    data: bytes


class Screenshot(DeviceResult, kw_only=True):
    width: int
    height: int
    png: Png | None
    saved_path: str | None
    note: str | None = None

    def describe(self, reply: Reply) -> None:
        saved = f", saved to {quoted(self.saved_path)}" if self.saved_path else ""
        reply.line(f"screenshot of {self.width}x{self.height} device pixels{saved}")
        if self.note:
            reply.line(self.note)

    def illustrate(self, reply: Reply) -> None:
        if self.png is None:
            return
        from droidloop.formats.screen.picture import show

        size, scale = show(reply, self.png.data)
        reply.line(f"shown at {size[0]}x{size[1]}: multiply by {scale:.4g} for device pixels")


class TakeScreenshot(ScreenOperation[Screenshot], kw_only=True):
    """Take a screenshot. refs draws the refs on it; path_only saves it and returns no image.

    The saved file and the CLI's `png` are lossless and full size. MCP gets a smaller picture and its scale.
    """

    save: bool = False
    path_only: bool = False
    refs: bool = False

    effect = Effect.READ

    def run(self, ctx: Context) -> Screenshot:
        session = Session(ctx.device)
        view = session.read() if self.refs else None
        shot = capture(session)
        png, note, saved_path = shot.png, None, None
        if len(png) * _BLANK_PIXELS_PER_BYTE < shot.width * shot.height and shows_secure_window(session):
            note = "a window with FLAG_SECURE is blacked out; inspect_screen still reads it"
        if view:
            from droidloop.formats.screen.picture import draw_refs, encode_png, open_png

            image = open_png(png)
            draw_refs(image, view.elements)
            png = encode_png(image)
        if self.save or self.path_only:
            saved_path = ctx.workspace.save_artifact(ctx.device.serial, "screen.png", png)
        return Screenshot(
            serial=ctx.device.serial,
            width=shot.width,
            height=shot.height,
            png=None if self.path_only else Png("base64", "image/png", png),
            saved_path=str(saved_path) if saved_path else None,
            note=note,
        )
