"""What lists, searches and exports need of a session, so that none of them has to fold it."""

from itertools import islice
from typing import NamedTuple

from langstate.review.log import Log
from langstate.review.sheet import SessionStatus, Sheet
from langstate.state.values import as_text, dumps

_PREVIEW = 200


class Summary(NamedTuple):
    status: SessionStatus
    fields: int
    decided: int
    stale: int
    preview: str
    data: str
    flat: str
    words: str  # the decided values, for searching
    seen: bool
    settings: int  # the version that it was worked out with


def summarize(sheet: Sheet) -> Summary:
    log, decided = sheet.log, sheet.decided
    return Summary(
        sheet.status,
        sum(not f.folded for f in sheet.fields.values()) if decided else _count_open(log),
        len(decided),
        sum(field.status == "stale" for field in decided),
        _preview(log),
        dumps(sheet.data),
        dumps(sheet.flat),
        searchable("\n".join(as_text(f.value) for f in decided if f.value is not None)),
        log.seen,
        sheet.settings.version,
    )


def search_text(session_id: str, log: Log) -> str:
    """The id, the sources and the candidates, for searching."""
    offered = {as_text(claim.value): None for claim in log.evidence if claim.value is not None}
    texts = (source.text for source in log.sources.values())
    return searchable("\n".join((session_id, *texts, *offered)))


def searchable(text: str) -> str:
    return text.casefold()


def _count_open(log: Log) -> int:
    """Without laying the session out, which would slow an import down."""
    return sum(map(bool, log.claims.values()))


def _preview(log: Log) -> str:
    if rejection := log.rejection():
        return rejection.note[:_PREVIEW]
    for source in log.sources.values():
        return source.text[:_PREVIEW]
    firsts = (log.evidence[numbers[0]].value for numbers in log.claims.values() if numbers)
    return " · ".join(islice((as_text(v) for v in firsts if v is not None), 8))[:_PREVIEW]
