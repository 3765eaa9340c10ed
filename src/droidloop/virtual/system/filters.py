"""Intent filters, matched as `IntentFilter.match` does."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit


@dataclass(frozen=True)
class IntentFilter:
    """`data` has the values of the `<data>` attributes, by their names. One from the resources, `@…`, matches all."""

    actions: Collection[str]
    categories: Collection[str]
    data: dict[str, list[str]]

    def matches(self, action: str | None, categories: Collection[str], uri: str | None, mime: str | None) -> bool:
        wanted = action in self.actions if action else bool(self.actions)
        return wanted and set(categories) <= set(self.categories) and self._takes_uri(uri) and self._takes_type(mime)

    def _takes_type(self, mime: str | None) -> bool:
        types = self.data.get("mimeType", [])
        if not (mime and types):
            return not (mime or types)
        return any(_is_resource(each) or fnmatchcase(mime, each) or fnmatchcase(each, mime) for each in types)

    def _takes_uri(self, uri: str | None) -> bool:
        try:
            parts = urlsplit(uri or "")
            port = str(parts.port)
        except ValueError:
            return False
        scheme = (uri or "").partition(":")[0]
        if not self.data.get("scheme"):
            return not uri or (bool(self.data.get("mimeType")) and scheme in ("content", "file"))
        if not uri or not any(each == scheme or _is_resource(each) for each in self.data["scheme"]):
            return False
        if not (hosts := self.data.get("host")):
            return True
        if not any(_is_resource(host) or fnmatchcase(parts.hostname or "", host.lower()) for host in hosts):
            return False
        return port in (self.data.get("port") or [port]) and self._takes_path(unquote(parts.path))

    def _takes_path(self, path: str) -> bool:
        verdicts = [
            _is_resource(value) or _path_matches(kind, value, path)
            for kind, values in self.data.items()
            if kind.startswith("path")
            for value in values
        ]
        return any(verdicts) or not verdicts


def _is_resource(value: str) -> bool:
    return value.startswith("@")


def _path_matches(kind: str, value: str, path: str) -> bool:
    match kind:
        case "pathPrefix":
            return path.startswith(value)
        case "pathSuffix":
            return path.endswith(value)
        case "pathPattern":
            # Only a dot, a star and a backslash are special.
            pattern = re.sub(r"\\.|[^.*]", lambda part: re.escape(part[0][-1]), value)
        case "pathAdvancedPattern":
            pattern = value
        case _:
            return path == value
    try:
        return re.fullmatch(pattern, path) is not None
    except re.error:
        return False
