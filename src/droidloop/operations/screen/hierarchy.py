"""The screen as XML."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.core.result import DeviceResult, Reply, quoted
from droidloop.device.ui.session import Session
from droidloop.runtime.operation import Context, Effect, ScreenOperation


class Hierarchy(DeviceResult, kw_only=True):
    xml: str
    bytes: int
    saved_path: str | None = None

    def describe(self, reply: Reply) -> None:
        if self.saved_path:
            reply.line(f"saved {self.bytes} bytes to {quoted(self.saved_path)}")
        else:
            reply.verbatim(self.xml, more="pass save, compressed or max_depth")


class GetUiHierarchy(ScreenOperation[Hierarchy], kw_only=True):
    """The raw UI tree as XML. inspect_screen is far shorter."""

    compressed: Annotated[bool, Meta(description="Leave out nodes that only lay others out")] = False
    max_depth: Annotated[int, Meta(ge=0)] | None = None
    save: bool = False

    effect = Effect.READ

    def run(self, ctx: Context) -> Hierarchy:
        from droidloop.formats.screen.xml import tidy_dump

        session = Session(ctx.device)
        session.read()
        assert session.last
        xml = tidy_dump(session.last.dump.xml, compressed=self.compressed, max_depth=self.max_depth)
        xml = ctx.device.typed_passwords.hide(xml)
        result = Hierarchy(serial=ctx.device.serial, xml=xml, bytes=len(xml.encode()))
        if self.save:
            result.saved_path = str(ctx.workspace.save_artifact(ctx.device.serial, "screen.xml", xml.encode()))
        return result
