"""Write exported records as a stream of bytes."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from langstate.formats.sheets import csv_export, xlsx_export


def _json_lines(records: Iterable[bytes]) -> Iterator[bytes]:
    return (record + b"\n" for record in records)


def _json_array(records: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for number, record in enumerate(records):
        yield (b",\n" if number else b"\n") + msgspec.json.format(record, indent=2)
    yield b"\n]\n"


class Writer(NamedTuple):
    title: str
    media_type: str
    write: Callable[[Iterable[bytes]], Iterator[bytes]]
    tabular: bool = False  # it takes nested canonical state, and nothing else


WRITERS = {
    "jsonl": Writer("JSON Lines", "application/jsonl", _json_lines),
    "json": Writer("JSON", "application/json", _json_array),
    "csv": Writer("CSV", "text/csv", csv_export.write, tabular=True),
    "xlsx": Writer(
        "Excel",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        xlsx_export.write,
        tabular=True,
    ),
}
