"""Parameters that the flow operations share."""

from typing import Annotated

from msgspec import Meta

from droidloop.core.params import matching

FlowName = Annotated[str, matching(r"[^\x00-\x1f]+", 512)]
_Variable = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", 64)]
_Value = Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=8192)]
Params = Annotated[dict[_Variable, _Value], Meta(max_length=200)]
