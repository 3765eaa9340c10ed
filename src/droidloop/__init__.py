"""Build, install, drive and debug Android apps."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from droidloop.core.errors import AndroidError, Code
    from droidloop.core.settings import Settings
    from droidloop.dispatch.dispatcher import OperationDispatcher
    from droidloop.formats.screen.selector import Selector
    from droidloop.service import AndroidService

__all__ = ["AndroidError", "AndroidService", "Code", "OperationDispatcher", "Selector", "Settings"]

_MODULES = {
    "AndroidError": "core.errors",
    "AndroidService": "service",
    "Code": "core.errors",
    "OperationDispatcher": "dispatch.dispatcher",
    "Selector": "formats.screen.selector",
    "Settings": "core.settings",
}


def __getattr__(name: str) -> object:
    # On demand, since every CLI call and every pytest run imports this file.
    if name not in _MODULES:
        raise AttributeError(f"module 'droidloop' has no attribute {name!r}")
    return getattr(import_module(f"droidloop.{_MODULES[name]}"), name)
