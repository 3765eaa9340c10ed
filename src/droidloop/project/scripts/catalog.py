"""Version catalogs."""

from __future__ import annotations

import tomllib

from droidloop.project.scripts.values import Value, accessor


class Catalog:
    """A version catalog. Raises ValueError if the text is not TOML."""

    def __init__(self, name: str, text: str) -> None:
        self.names: dict[str, Value] = {}
        """Versions and plugin ids under their accessors, such as `libs.plugins.android.library`."""
        self.versions: dict[str, str] = {}
        """By plugin id, and by a library's `group:name`."""
        try:
            data = tomllib.loads(text)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        self._declared = _table(data.get("versions"))
        for key, version in self._declared.items():
            self.names[f"{name}.versions.{accessor(key)}"] = _plain_version(version)
        for key, entry in _table(data.get("plugins")).items():
            self.names[f"{name}.plugins.{accessor(key)}"] = self._record(entry, parts=1)
        for entry in _table(data.get("libraries")).values():
            self._record(entry, parts=2)

    def _record(self, entry: object, parts: int) -> str:
        """Note an entry's version, and return its id or coordinates."""
        if isinstance(entry, str):
            pieces = entry.split(":")
            identity, version = ":".join(pieces[:parts]), "".join(pieces[parts:]) or None
        else:
            fields = _table(entry)
            identity = str(fields.get("id") or fields.get("module") or f"{fields.get('group')}:{fields.get('name')}")
            reference = _table(fields.get("version")).get("ref")
            version = _plain_version(self._declared.get(str(reference)) if reference else fields.get("version"))
        if version:
            self.versions.setdefault(identity, version)
        return identity


def _table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _plain_version(version: object) -> str | None:
    rich = _table(version)
    plain = rich.get("prefer") or rich.get("strictly") or rich.get("require") or version
    return plain if isinstance(plain, str) else None
