"""The sizes of pictures. This needs no Pillow, which is slow to import."""

from __future__ import annotations

import struct

# Hosts shrink anything larger themselves, which would shift coordinates without saying so.
_LONGEST_SIDE, _MOST_PIXELS = 1568, 1_150_000


def png_size(png: bytes) -> tuple[int, int]:
    width, height = struct.unpack(">II", png[16:24])
    return width, height


def scale_for_model(width: int, height: int) -> float:
    """How many times smaller a picture must be for MCP hosts to pass it on unchanged."""
    scale: float = max(1, max(width, height) / _LONGEST_SIDE, (width * height / _MOST_PIXELS) ** 0.5)
    # A whole factor is sharper and quicker, and easier to multiply by.
    return 2 if 1.5 <= scale < 2 else scale
