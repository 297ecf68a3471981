"""Work out what an incoming record adds to a session, or why it cannot be taken."""

from collections.abc import Hashable
from functools import lru_cache

from msgspec.structs import astuple

from langstate import limits
from langstate.errors import InvalidInput
from langstate.review.events import Received
from langstate.review.log import Log
from langstate.state import paths, values
from langstate.state.evidence import Dependency, Evidence, Record, Source


class Intake:
    """Takes in the records of one session. Apply each event to the log before the next record."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._known = set(map(_fingerprint, log.evidence))
        self._counted = len(log.evidence)

    def receive(self, record: Record) -> Received | None:
        """What is new in the record, if anything is."""
        log = self._log
        if not log.steps:
            parts = (record.sources, record.evidence, record.blanks, record.dependencies)
            return self._checked(Received(*parts, record.mutators))
        self._known.update(map(_fingerprint, log.evidence[self._counted :]))
        self._counted = len(log.evidence)
        if record.id_is_guess:
            self._refuse_namesake(record)
        event = Received(
            tuple(filter(self._is_new, record.sources)),
            tuple(claim for claim in record.evidence if _fingerprint(claim) not in self._known),
            tuple(b for b in record.blanks if b not in log.blanks.values()),
            tuple(edge for edge in record.dependencies if edge not in log.dependencies),
            tuple(mutator for mutator in record.mutators if mutator not in log.mutators),
        )
        return self._checked(event) if any(astuple(event)) else None

    def _is_new(self, source: Source) -> bool:
        known = self._log.sources.get(source.id)
        if known and known.text != source.text:
            raise InvalidInput(
                f"the session already has a source “{source.id}” with other text. Give a new "
                "message its own source id, or another record its own session id"
            )
        return not known

    def _refuse_namesake(self, record: Record) -> None:
        for mutator in self._log.mutators.keys() & record.mutators:
            old, new = (
                {_fingerprint(claim) for claim in claims if claim.mutator_id == mutator}
                for claims in (self._log.evidence, record.evidence)
            )
            if old != new:
                raise InvalidInput(
                    f"the session “{record.id}” already has other content from “{mutator}”. "
                    "If this is another record, rename it; if it is another extractor's view "
                    "of the same record, name that extractor (--mutator)"
                )

    def _checked(self, event: Received) -> Received:
        log, named = self._log, event.paths
        if len(log.evidence) + len(event.evidence) > limits.EVIDENCE:
            raise InvalidInput(f"a session holds at most {limits.EVIDENCE:,} pieces of evidence")
        if len(log.claims) + sum(path not in log.claims for path in named) > limits.FIELDS:
            raise InvalidInput(f"a session holds at most {limits.FIELDS:,} fields")
        sources = (*log.sources.values(), *event.sources) if event.sources else ()
        if sum(len(source.text.encode()) for source in sources) > limits.TEXT:
            raise InvalidInput(f"a session holds at most {limits.TEXT // 10**6} MB of text")
        for path in named:
            check_path(path)
        if event.dependencies:
            _refuse_cycles((*log.dependencies, *event.dependencies))
        return event


def check_path(path: str) -> None:
    try:
        first = paths.split(path)[0]
    except InvalidInput as error:
        raise InvalidInput(f"{path[:80]}: {error}") from None
    if isinstance(first, int):
        raise InvalidInput(
            f"{path}: a record is an object, so a path cannot start with a list position. "
            f"For a key made of digits, write \\{path}"
        )


def _fingerprint(claim: Evidence) -> Hashable:
    path, value, *rest = astuple(claim)
    return (path, values.identity(value), *rest)


@lru_cache(maxsize=256)  # the sessions of a project mostly share their dependencies
def _refuse_cycles(dependencies: tuple[Dependency, ...]) -> None:
    from langstate.state.canonical import CanonicalState  # networkx is slow to load

    state = CanonicalState()
    for dependency in dependencies:
        state.add_dependency(dependency.sources, dependency.target)
