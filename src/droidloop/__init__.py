"""Build, install, drive and debug Android apps."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from droidloop.dispatcher import OperationDispatcher
    from droidloop.errors import AndroidError, Code
    from droidloop.screen.selector import Selector
    from droidloop.service import AndroidService
    from droidloop.settings import Settings

__all__ = ["AndroidError", "AndroidService", "Code", "OperationDispatcher", "Selector", "Settings"]

_MODULES = {
    "AndroidError": "errors",
    "AndroidService": "service",
    "Code": "errors",
    "OperationDispatcher": "dispatcher",
    "Selector": "screen.selector",
    "Settings": "settings",
}


def __getattr__(name: str) -> object:
    # On demand, since every CLI call and every pytest run imports this file.
    if name not in _MODULES:
        raise AttributeError(f"module 'droidloop' has no attribute {name!r}")
    return getattr(import_module(f"droidloop.{_MODULES[name]}"), name)
