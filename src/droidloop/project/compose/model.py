"""Previews and the codebase overview as typed data."""

from __future__ import annotations

from droidloop.core.result import Record


class PreviewOptions(Record, kw_only=True):
    """A text that is not a literal is given as written, such as `Devices.PIXEL_4`."""

    preview_name: str | None = None
    group: str | None = None
    device: str | None = None
    show_background: bool | None = None
    font_scale: float | None = None
    width_dp: int | None = None
    height_dp: int | None = None
    ui_mode: str | None = None
    locale: str | None = None
    other_arguments: dict[str, str] = {}
    multipreview: str | None = None
    """The annotation that brought this preview. One from a library stands for all the previews in it."""


class Preview(PreviewOptions, kw_only=True):
    function_name: str
    file_path: str
    relative_path: str
    start_line: int
    end_line: int
    snippet: str


class Symbol(Record):
    name: str
    path: str
    line: int
    uses: int
    """How often the code calls or names it, imports and tests apart."""


class ColorLiteral(Record):
    value: str
    """`#RRGGBB`, or `#AARRGGBB` if it is not opaque."""
    count: int
    path: str
    """With `line`, the first place that has it."""
    line: int


class Overview(Record):
    """Each list has the most used first."""

    composables: list[Symbol]
    data_classes: list[Symbol]
    resources: list[Symbol]
    colors: list[ColorLiteral]
    skipped: list[str]
