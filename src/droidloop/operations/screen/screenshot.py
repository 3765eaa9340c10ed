"""Screenshots of the screen or of one element, and their comparison with a picture."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import HostPath
from droidloop.core.result import DeviceResult, Record, Reply, quoted
from droidloop.device.ui.screenshot import capture, shows_secure_window
from droidloop.device.ui.session import Session
from droidloop.formats.screen.match import find_target
from droidloop.formats.screen.model import Node, Rect
from droidloop.formats.screen.view import View
from droidloop.runtime.comparing import Compared, compare_screen
from droidloop.runtime.element import Target
from droidloop.runtime.operation import Context, Effect, ScreenOperation

if TYPE_CHECKING:
    from PIL.Image import Image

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
    element: str | None = None
    bounds: list[int] | None = None
    """Where the target is on the screen."""
    comparison: Compared | None = None

    def describe(self, reply: Reply) -> None:
        saved = f", saved to {quoted(self.saved_path)}" if self.saved_path else ""
        place = f": {self.element} from {self.bounds[0]},{self.bounds[1]}" if self.bounds else ""
        reply.line(f"screenshot of {self.width}x{self.height} device pixels{place}{saved}")
        if self.note:
            reply.line(self.note)
        if self.comparison:
            reply.lines(self.comparison.lines(), more="pass target")

    def illustrate(self, reply: Reply) -> None:
        if self.png is None:
            return
        from droidloop.formats.screen.picture import show

        size, scale = show(reply, self.png.data)
        if scale > 1:
            reply.line(f"shown at {size[0]}x{size[1]}: multiply by {scale:.4g} for device pixels")
        if self.comparison and self.comparison.diff_path:
            # The text still names a file that has been removed meanwhile.
            with suppress(OSError):
                show(reply, Path(self.comparison.diff_path).read_bytes())


class TakeScreenshot(ScreenOperation[Screenshot], kw_only=True):
    """Take a screenshot, or one of target. refs draws the refs on it; path_only saves it and returns no image.

    The saved file and the CLI's `png` are lossless and full size. MCP gets a smaller picture and its scale. `compare`
    scales a picture, such as a design, to the screen or the target, and gives the share that differs, the elements
    there and a diff. Anti-aliasing and the system's bars do not count. A difference is not an error.
    """

    save: bool = False
    path_only: bool = False
    refs: bool = False
    target: Target | None = None
    compare: Annotated[HostPath, Meta(description="An image file; says what differs")] | None = None

    effect = Effect.READ

    def run(self, ctx: Context) -> Screenshot:
        reference = self._reference(ctx)
        session = Session(ctx.device)
        view = session.read() if self.refs or self.target or self.compare else None
        node = _shown_node(view, self.target) if view and self.target else None
        shot = capture(session)
        png = shot.png
        result = Screenshot(serial=ctx.device.serial, width=shot.width, height=shot.height, png=None, saved_path=None)
        if len(png) * _BLANK_PIXELS_PER_BYTE < shot.width * shot.height and shows_secure_window(session):
            result.note = "a window with FLAG_SECURE is blacked out; inspect_screen still reads it"
        if view:
            from droidloop.formats.screen.picture import draw_refs, encode_png, open_png

            image, area = open_png(png), Rect(0, 0, shot.width, shot.height)
            if node:
                area = area.intersection(node.bounds)
                result.element, result.bounds = view.name_of(node), list(area)
                result.width, result.height = area.width, area.height
            if reference:
                result.comparison = compare_screen(ctx, view, image, area, reference)
            if self.refs:
                draw_refs(image, view.elements, area)
            if self.refs or node:
                png = encode_png(image.crop(area))
        if self.save or self.path_only:
            result.saved_path = str(ctx.workspace.save_artifact(ctx.device.serial, "screen.png", png))
        if not self.path_only:
            result.png = Png("base64", "image/png", png)
        return result

    def _reference(self, ctx: Context) -> Image | None:
        if self.compare is None:
            return None
        from droidloop.formats.screen.comparison import open_reference

        return open_reference(ctx.workspace.readable(self.compare))


def _shown_node(view: View, target: str) -> Node:
    """A label stands for the whole button or row that it is part of."""
    node = find_target(view, target)
    element = view.element_of(node)
    node = element.node if element else node
    if not node.bounds.intersection(view.screen.bounds).area:
        message = f"{view.name_of(node)} is off the screen."
        raise AndroidError(Code.ELEMENT_NOT_FOUND, message, "Bring it into view with scroll and until.")
    return node
