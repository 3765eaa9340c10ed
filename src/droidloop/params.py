"""Parameter types that several operations share. An identifier's pattern also keeps it from becoming an option."""

from typing import Annotated

from msgspec import Meta

_NAME = r"[A-Za-z][A-Za-z0-9_]*"
_END = r"$(?!\n)"

Package = Annotated[str, Meta(pattern=rf"^{_NAME}(\.{_NAME})*{_END}", max_length=255)]
Process = Annotated[str, Meta(pattern=rf"^{_NAME}(\.{_NAME})*(:[\w.]+)?{_END}", max_length=255)]
Activity = Annotated[str, Meta(pattern=rf"^([\w.]+/)?[\w.$]+{_END}", max_length=512)]
Uri = Annotated[str, Meta(pattern=rf"^[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x1f]*{_END}", max_length=8192)]
# An empty one, as from a script's unset variable, names no device.
Serial = Annotated[str, Meta(pattern=rf"^[^\x00-\x1f]*{_END}", max_length=255)]
HostPath = Annotated[str, Meta(pattern=rf"^[^\x00]+{_END}", max_length=4096)]
Coordinate = Annotated[int, Meta(ge=0, le=100_000)]
Seconds = Annotated[float, Meta(ge=0, le=1800)]
