"""Parameters that the build operations share. No pattern admits a character that cmd.exe would act on."""

from typing import Annotated

from msgspec import Meta

_END = r"$(?!\n)"

Task = Annotated[str, Meta(pattern=rf"^[\w:][\w:.-]*{_END}", max_length=128)]
GradleArgument = Annotated[str, Meta(pattern=rf"^[\w .=:/+#,*$\[\]-]+{_END}", max_length=256)]
Module = Annotated[str, Meta(pattern=rf"^[\w:][\w:./-]*{_END}", max_length=128)]
Variant = Annotated[str, Meta(pattern=rf"^\w[\w-]*{_END}", max_length=128)]
BuildSeconds = Annotated[float, Meta(gt=0, le=1800)]
TailBytes = Annotated[int, Meta(ge=1, le=2 * 1024 * 1024)]
