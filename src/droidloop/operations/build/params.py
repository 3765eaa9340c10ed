"""Parameters that the build operations share. No pattern admits a character that cmd.exe would act on."""

from typing import Annotated

from msgspec import Meta

from droidloop.core.params import matching

Task = Annotated[str, matching(r"[\w:][\w:.-]*", 128)]
GradleArgument = Annotated[str, matching(r"[\w .=:/+#,*$\[\]-]+", 256)]
Module = Annotated[str, matching(r"[\w:][\w:./-]*", 128)]
Variant = Annotated[str, matching(r"\w[\w-]*", 128)]
BuildSeconds = Annotated[float, Meta(gt=0, le=1800)]
TailBytes = Annotated[int, Meta(ge=1, le=2 * 1024 * 1024)]
