"""Paths and values, as people read them."""

import re
from functools import lru_cache

from langstate.schema.schema import Schema
from langstate.state import paths, values

_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
_WORD_BREAK = re.compile(r"_|(?<=[a-z0-9])(?=[A-Z])")


@lru_cache(maxsize=1 << 14)
def _in_words(segment: paths.Segment) -> str:
    """`ticket_price` and `ticketPrice` read "Ticket price". Rows count from 1."""
    if isinstance(segment, int):
        return str(segment + 1)
    if not _IDENTIFIER.fullmatch(segment):
        return segment or "“”"
    words = " ".join(w if w.isupper() else w.lower() for w in _WORD_BREAK.split(segment))
    return words[0].upper() + words[1:]


def shown(value: values.Value, quoted: bool = False) -> str:
    """Text goes in quotes where it could be taken for another value, or for none."""
    if value is None:
        return "no value"
    if isinstance(value, str) and (quoted or value in ("", "no value") or value != value.strip()):
        return f"“{value}”"
    return values.as_text(value)


def labels(path: str, schema: Schema | None) -> list[str]:
    """One for each segment: the schema's title, or else the key in words."""
    steps = zip(paths.lineage(path), paths.split(path), strict=True)
    return [
        (schema and isinstance(segment, str) and schema.at(place).title) or _in_words(segment)
        for place, segment in steps
    ]
