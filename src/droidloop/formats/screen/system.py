"""Telling Android's own screens from an app's."""

from __future__ import annotations

import re

from droidloop.formats.screen.model import Screen

_SYSTEM_UI = re.compile(
    r"android|com\.android\.systemui|com\.miui\.home|.*\.(\w*launcher\d?|permissioncontroller|packageinstaller)"
)


def is_system_ui(package: str) -> bool:
    """The launcher, the shade or a system dialog: in front at times, but never the app under test."""
    return _SYSTEM_UI.fullmatch(package) is not None


def permission_request(screen: Screen) -> str | None:
    """The question of a runtime permission dialog, if one is up."""
    if screen.front is None or not is_system_ui(screen.package):
        return None
    return next((node.text for node in screen.front.nodes if node.short_id == "permission_message"), None)
