"""Source maps (JSR 45). Kotlin numbers inlined code past the end of the file, and maps it back with one."""

from __future__ import annotations

import re

from msgspec import Struct

Origin = tuple[str, str, int]
"""Package, file name and line."""

_FILE = re.compile(r"^\+ (\d+) (.+)\n(.+)", re.MULTILINE)
_RANGE = re.compile(r"^(\d+)(?:#(\d+))?(?:,(\d+))?:(\d+)(?:,(\d+))?$", re.MULTILINE)


class _Range(Struct):
    package: str
    file: str
    first_line: int
    count: int
    first_output: int
    step: int
    """How many lines of the class each source line became."""


class SourceMap(Struct):
    origins: list[_Range]
    call_sites: list[_Range]

    def origin(self, number: int) -> Origin | None:
        """Where a line of the class was written."""
        return _look_up(self.origins, number)

    def call_site(self, number: int) -> Origin | None:
        """The line that called the inline function which a line of the class came from."""
        return _look_up(self.call_sites, number)

    def lines_of(self, package: str, file: str, line: int) -> set[int]:
        """The lines of the class that a line of source became."""
        return {
            each.first_output + (line - each.first_line) * each.step
            for each in self.origins
            if (each.package, each.file) == (package, file) and 0 <= line - each.first_line < each.count
        }


def parse_source_map(text: str) -> SourceMap:
    strata = {name: body for name, _, body in (part.partition("\n") for part in text.split("*S ")[1:])}
    return SourceMap(_ranges(strata.get("Kotlin", "")), _ranges(strata.get("KotlinDebug", "")))


def _ranges(stratum: str) -> list[_Range]:
    # Kotlin writes the class's name where the format has the file's path.
    files = {key: (path.rpartition("/")[0].replace("/", "."), name) for key, name, path in _FILE.findall(stratum)}
    ranges, file = [], ("", "")
    for first, key, count, output, step in _RANGE.findall(stratum):
        file = files.get(key, file)
        ranges.append(_Range(*file, int(first), int(count or 1), int(output), int(step or 1)))
    return ranges


def _look_up(ranges: list[_Range], number: int) -> Origin | None:
    for each in ranges:
        if 0 <= number - each.first_output < each.count * each.step:
            return each.package, each.file, each.first_line + (number - each.first_output) // each.step
    return None
