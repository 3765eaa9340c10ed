"""What the command line asks of every part."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    only: str
    repeat: int
    verbose: bool

    def wants(self, row: str) -> bool:
        return self.only.lower() in row.lower()
