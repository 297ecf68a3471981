"""Map other tools' field names to the project's paths."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec.structs import replace

from langstate.state import paths
from langstate.state.evidence import Annotation, Evidence, Record

_T = TypeVar("_T", Evidence, Annotation)


def renamed(record: Record, names: Mapping[str, str]) -> Record:
    """Evidence keeps the name that it came with, as its `origin`."""
    if not names:
        return record
    known = {paths.pattern(old.replace("*", "0")): new for old, new in names.items()}

    def rename(item: _T) -> _T:
        path = paths.standard(item.path)
        place = next((p for p in reversed(paths.lineage(path)) if paths.pattern(p) in known), None)
        if place is None:
            return item
        rows = (str(segment) for segment in paths.split(place) if isinstance(segment, int))
        new = ".".join(
            next(rows, "0") if part == "*" else part
            for part in known[paths.pattern(place)].split(".")
        )
        origin = {"origin": item.path} if isinstance(item, Evidence) else {}
        return replace(item, path=new + path[len(place) :], **origin)

    return replace(
        record,
        evidence=tuple(map(rename, record.evidence)),
        annotations=tuple(map(rename, record.annotations)),
    )
