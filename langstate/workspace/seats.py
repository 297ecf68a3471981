"""Who has what open, so that the queue gives no two reviewers the same work.

It is kept in the server's memory: a claim means nothing once its holder's connection has gone.
"""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeAlias

Claim: TypeAlias = tuple[str, str]  # a session, and a field in it or "" for all of it

HANDOVER = 5  # seconds in which a desk must take up what it was given
IDLE = 15 * 60  # seconds after which a desk that has said nothing holds nothing


class Holder(NamedTuple):
    project: str
    person: str
    tab: str


@dataclass
class _Seat:
    shown: str | None = None
    connected: bool = False
    held: dict[Claim, float] = field(default_factory=dict)  # with when each lapses
    given: dict[Claim, float] = field(default_factory=dict)


class Seats:
    def __init__(self) -> None:
        self._seats: dict[Holder, _Seat] = {}
        self._lock = threading.RLock()

    def take(
        self, holder: Holder, wanted: Iterable[Claim], count: int, lease: float = HANDOVER
    ) -> list[Claim]:
        """The first so many that nobody else holds."""
        with self._lock:
            others, now = self.held_by_others(holder), time.monotonic()
            entered = {(session, "") for session, _ in others}
            free = (c for c in wanted if c not in others and c not in entered)
            free = (c for c in free if (c[0], "") not in others)
            taken = list(islice(free, count))
            seat = self._seats.setdefault(holder, _Seat())
            seat.given = {c: end for c, end in seat.given.items() if end > now}
            seat.given |= dict.fromkeys(taken, now + lease)
            return taken

    def sit(self, holder: Holder, shown: str | None, claims: Iterable[Claim]) -> None:
        """A desk says what it shows, and all that it holds."""
        with self._lock:
            seat = self._seats.setdefault(holder, _Seat())
            seat.shown, seat.connected = shown, True
            seat.held = dict.fromkeys(claims, time.monotonic() + IDLE)
            seat.given = {c: end for c, end in seat.given.items() if c not in seat.held}

    def leave(self, holder: Holder) -> None:
        with self._lock:
            self._seats.pop(holder, None)

    def company(self, holder: Holder, session: str | None) -> list[str]:
        """The other people who have the session on screen."""
        seats = self._others(holder) if session else {}
        return sorted({h.person for h, s in seats.items() if s.shown == session} - {holder.person})

    def count(self, holder: Holder) -> int:
        """Of other desks in the project."""
        return len(self._others(holder))

    def held_by_others(self, holder: Holder) -> set[Claim]:
        with self._lock:
            now, seats = time.monotonic(), self._others(holder).values()
            ends = (item for seat in seats for item in (*seat.held.items(), *seat.given.items()))
            return {claim for claim, end in ends if end > now}

    def _others(self, holder: Holder) -> dict[Holder, _Seat]:
        with self._lock:
            now = time.monotonic()
            for each, seat in list(self._seats.items()):
                if not seat.connected and max(seat.given.values(), default=0) <= now:
                    del self._seats[each]
            return {
                h: s for h, s in self._seats.items() if h.project == holder.project and h != holder
            }
