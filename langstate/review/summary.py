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


def summarize(sheet: Sheet) -> Summary:
    log, decided = sheet.log, sheet.decided
    return Summary(
        sheet.status,
        len(log.keys()),
        len(decided),
        sum(field.status == "stale" for field in decided),
        _preview(log),
        dumps(sheet.data),
        dumps(sheet.flat),
        searchable("\n".join(as_text(f.value) for f in decided if f.value is not None)),
    )


def search_text(session_id: str, log: Log) -> str:
    """The id, the sources and the candidates, for searching."""
    offered = {as_text(claim.value): None for claim in log.evidence if claim.value is not None}
    texts = (source.text for source in log.sources.values())
    return searchable("\n".join((session_id, *texts, *offered)))


def searchable(text: str) -> str:
    return text.casefold()


def _preview(log: Log) -> str:
    if rejection := log.rejection():
        return rejection.note[:_PREVIEW]
    for source in log.sources.values():
        return source.text[:_PREVIEW]
    firsts = (log.evidence[numbers[0]].value for numbers in log.claims.values() if numbers)
    return " · ".join(islice((as_text(v) for v in firsts if v is not None), 8))[:_PREVIEW]
