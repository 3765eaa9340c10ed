"""Redacting log entries, in which a secret can be spread over several lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec import structs

from droidloop.core.credentials import redact
from droidloop.core.secrets import REDACTED, Secrets
from droidloop.formats.logs.entry import Entry, Writer

# Flutter wraps a line at 800 characters, the others later.
_SHORTEST_SPLIT_LINE = 800


class Redactor:
    """Applies `redact` with one set of known secrets."""

    def __init__(self, *known: Secrets) -> None:
        self._known = known

    def text(self, text: str) -> str:
        return redact(text, *self._known)

    def entries(self, entries: Sequence[Entry]) -> list[Entry]:
        """Each thread's lines are read as one text, since a name and its value can be lines apart."""
        positions: defaultdict[Writer, list[int]] = defaultdict(list)
        for position, entry in enumerate(entries):
            positions[entry.writer].append(position)
        redacted = list(entries)
        for run in positions.values():
            lines = self.text("\n".join(self._across_splits([entries[at].message for at in run]))).split("\n")
            # A known secret may have held line breaks.
            lines += [""] * (len(run) - len(lines))
            for at, line in zip(run, lines, strict=True):
                if line != entries[at].message:
                    redacted[at] = structs.replace(entries[at], message=line)
        return redacted

    def groups(self, groups: Collection[list[Entry]]) -> list[list[Entry]]:
        lines = iter(self.entries([entry for group in groups for entry in group]))
        return [[next(lines) for _ in group] for group in groups]

    def _across_splits(self, lines: list[str]) -> Iterator[str]:
        """Loggers cut a long line anywhere, also in the middle of a secret or of its name."""
        pieces: list[str] = []
        for number, line in enumerate(lines, 1):
            pieces.append(line)
            if len(line) >= _SHORTEST_SPLIT_LINE and number < len(lines):
                continue
            if len(pieces) > 1:
                whole, pieces = self.text("".join(pieces)), list(map(self.text, pieces))
                if whole != "".join(pieces):
                    pieces = list(_cut_like(whole, pieces))
            yield from pieces
            pieces = []


def _cut_like(whole: str, pieces: list[str]) -> Iterator[str]:
    """`whole` in as many pieces, of about the same lengths, with no marker cut in two."""
    start = 0
    for piece in pieces[:-1]:
        end = start + len(piece)
        marker = whole.find(REDACTED, max(start, end - len(REDACTED)), end + len(REDACTED))
        end = end if marker < 0 else marker + len(REDACTED) + whole.startswith('"', marker + len(REDACTED))
        yield whole[start:end]
        start = end
    yield whole[start:]
