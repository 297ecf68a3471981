"""Cut sources into runs of text, each with the candidates that it is evidence for."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TypeAlias

from msgspec import Struct

from langstate.state.evidence import Source
from langstate.state.locating import Span

Owner: TypeAlias = tuple[str, str]  # a field's key, and a value as JSON


class SourceView(Struct):
    id: str
    role: str | None
    runs: list[tuple[str, list[Owner]]]
    pages: int  # if it is a PDF or an image


def marked(sources: Mapping[str, Source], marks: Iterable[tuple[Span, Owner]]) -> list[SourceView]:
    """The cutting is done here because browsers count UTF-16 units, not code points."""
    edges: dict[str, dict[int, list[tuple[Owner, int]]]] = {source: {} for source in sources}
    for span, owner in marks:
        edges[span.source].setdefault(span.start, []).append((owner, 1))
        edges[span.source].setdefault(span.end, []).append((owner, -1))
    return [
        SourceView(s.id, s.role, _runs(s.text, edges[s.id]), len(s.pages)) for s in sources.values()
    ]


def _runs(text: str, edges: dict[int, list[tuple[Owner, int]]]) -> list[tuple[str, list[Owner]]]:
    runs, depth = [], dict[Owner, int]()
    for start, end in pairwise(sorted({0, len(text), *edges})):
        for owner, change in edges.get(start, ()):
            depth[owner] = depth.get(owner, 0) + change
            if not depth[owner]:
                del depth[owner]
        runs.append((text[start:end], list(depth)))
    return runs
