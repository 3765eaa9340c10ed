"""Parameter types that several operations share. An identifier's pattern also keeps it from becoming an option."""

from typing import Annotated

from msgspec import Meta

_NAME = r"[A-Za-z][A-Za-z0-9_]*"


def matching(pattern: str, max_length: int) -> Meta:
    """A text that is the pattern and nothing else. `$` alone would admit a line break after it."""
    return Meta(pattern=rf"^{pattern}$(?!\n)", max_length=max_length)


Package = Annotated[str, matching(rf"{_NAME}(\.{_NAME})*", 255)]
Process = Annotated[str, matching(rf"{_NAME}(\.{_NAME})*(:[\w.]+)?", 255)]
Activity = Annotated[str, matching(r"([\w.]+/)?[\w.$]+", 512)]
Uri = Annotated[str, matching(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x1f]*", 8192)]
# An empty one, as from a script's unset variable, names no device.
Serial = Annotated[str, matching(r"[^\x00-\x1f]*", 255)]
Clean = Annotated[bool, Meta(description="Erases the app's data")]
HostPath = Annotated[str, matching(r"[^\x00]+", 4096)]
Coordinate = Annotated[int, Meta(ge=0, le=100_000)]
Seconds = Annotated[float, Meta(ge=0, le=1800)]

# For builds. No pattern admits a character that cmd.exe would act on.
Task = Annotated[str, matching(r"[\w:][\w:.-]*", 128)]
GradleArgument = Annotated[str, matching(r"[\w .=:/+#,*$\[\]-]+", 256)]
Module = Annotated[str, matching(r"[\w:][\w:./-]*", 128)]
Variant = Annotated[str, matching(r"\w[\w-]*", 128)]
BuildSeconds = Annotated[float, Meta(gt=0, le=1800)]
TailBytes = Annotated[int, Meta(ge=1, le=2 * 1024 * 1024)]

# For flows.
FlowName = Annotated[str, matching(r"[^\x00-\x1f]+", 512)]
_Variable = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", 64)]
_Value = Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=8192)]
Params = Annotated[dict[_Variable, _Value], Meta(max_length=200)]
