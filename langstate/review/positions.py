"""Between keys, which name list rows by permanent id, and paths, which name them by position."""

from collections.abc import Iterable

from langstate.errors import InvalidInput
from langstate.review.log import Log
from langstate.state import paths


def row_id(row: str) -> int:
    return int(row.rpartition(".")[2])


def list_of(row: str) -> str:
    return row.rpartition(".")[0]


class Positions:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.lists: dict[str, list[str]] = {}  # each list's rows, in order
        for row in sorted(log.rows(), key=row_id):
            self.lists.setdefault(list_of(row), []).append(row)
        self._of = {row: at for rows in self.lists.values() for at, row in enumerate(rows)}

    def path(self, key: str) -> str:
        if not paths.rows(key):
            return key
        steps = zip(paths.lineage(key), paths.split(key), strict=True)
        return paths.join(self._of.get(place, segment) for place, segment in steps)

    def key(self, path: str) -> str:
        """The position just past the end of a list names a new row."""
        key = None
        for segment in paths.split(path):
            if key is None or isinstance(segment, str):
                key = paths.child(key, segment)
                continue
            rows = self.lists.get(key, [])
            if segment > len(rows):
                following = f"{self.path(key)}.{len(rows)}"
                raise InvalidInput(f"{path} would leave a hole: the next new row is {following}")
            key = rows[segment] if segment < len(rows) else self.new_row(key)
        assert key is not None
        return key

    def new_row(self, list_key: str) -> str:
        used = (row_id(row) for row in self._log.known_rows() if list_of(row) == list_key)
        return f"{list_key}.{max(used, default=-1) + 1}"

    def in_order(self, keys: Iterable[str]) -> list[str]:
        """As first mentioned, but with each group together and rows by position."""
        rank: dict[str, int] = dict(self._of)
        places = {
            key: [rank.setdefault(place, len(rank)) for place in paths.lineage(key)] for key in keys
        }
        return sorted(places, key=places.__getitem__)
