"""Finds HTTP calls among the interleaved lines of a log."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import chain

from droidloop.formats.logs.entry import Entry, Writer
from droidloop.formats.logs.http import captured, dio, ktor, okhttp
from droidloop.formats.logs.http.exchange import Exchange, Exchanges, Part, Reader

# How many later calls may begin before an earlier one gets its last line.
_OPEN_CALLS = 500
_LOGGERS = {"okhttp": okhttp, "ktor": ktor, "dio": dio}


class HttpLog:
    """Keeps the latest `limit` calls that are `wanted`. Give it every entry, in order."""

    def __init__(
        self,
        log_format: str,
        tags: Collection[str],
        limit: int,
        wanted: Callable[[Exchange], bool] = lambda exchange: True,
        read_records: captured.RecordReader | None = None,
    ) -> None:
        """With no `tags`, calls are found under any. A saved log comes without our interceptor's records."""
        self.lines = 0
        """How many lines belonged to calls."""
        self._starts = tuple(chain(*(each.STARTS for name, each in _LOGGERS.items() if log_format in (name, "auto"))))
        self._tags = tags
        self._limit = limit
        self._wanted = wanted
        self._read_records = read_records
        self._exchanges = Exchanges()
        self._readers: dict[Writer, Reader] = {}

    @property
    def exchanges(self) -> list[Exchange]:
        return list(filter(self._wanted, captured.without_doubles(self._exchanges.all)))[-self._limit :]

    def add(self, entries: Sequence[Entry]) -> None:
        readers, starts, tags = self._readers, self._starts, self._tags
        records = captured.load_records(entries, self._read_records) if self._read_records else {}
        for entry in entries:
            if records and entry.tag == captured.TAG and entry.message in records:
                exchange = captured.add_exchange(entry, records[entry.message], self._exchanges)
                reader: Reader | None = Reader(exchange, Part(entry))
            elif (
                entry.message.startswith(starts) and (not tags or entry.tag in tags) and (reader := self._begin(entry))
            ):
                readers[entry.writer] = reader
                reader.part.measure(entry)
            elif readers and (reader := readers.get((entry.pid, entry.tid, entry.tag))):
                reader.part.measure(entry)
                if not reader.add(entry):
                    del readers[entry.writer]
            else:
                continue
            self.lines += 1
            if reader and reader.exchange:
                reader.exchange.last_line = self.lines
        self._forget_old()

    def _begin(self, entry: Entry) -> Reader | None:
        logger = next(each for each in _LOGGERS.values() if entry.message.startswith(each.STARTS))
        reader: Reader | None = logger.begin(entry, self._exchanges)
        return reader

    def _forget_old(self) -> None:
        exchanges = self._exchanges
        old, recent = exchanges.all[:-_OPEN_CALLS], exchanges.all[-_OPEN_CALLS:]
        if old:
            exchanges.all = list(filter(self._wanted, old))[-self._limit :] + recent
        self._readers = dict(list(self._readers.items())[-_OPEN_CALLS:])
        exchanges.pending = dict(list(exchanges.pending.items())[-_OPEN_CALLS:])
