"""The queries on people and their tokens."""

from typing import NamedTuple

from langstate.people import Person
from langstate.store.events import Events, now

_ID = 10  # characters of a token's hash, by which it is listed and revoked


class Token(NamedTuple):
    id: str
    person: str
    label: str
    created: str


class Accounts(Events):
    def has_people(self) -> bool:
        return bool(self._one("SELECT 1 FROM people LIMIT 1"))

    def people(self) -> list[Person]:
        return list(map(Person._make, self._run("SELECT name, role FROM people ORDER BY folded")))

    def account(self, name: str) -> tuple[Person, str | None] | None:
        """The person, in any letter case, and the hash of their password."""
        sql = "SELECT name, role, password FROM people WHERE folded = ?"
        row = self._run(sql, [name.casefold()]).fetchone()
        return (Person(*row[:2]), row[2]) if row else None

    def put_person(self, person: Person, password: str | None) -> None:
        sql = """
            INSERT INTO people VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET role = excluded.role, password = excluded.password"""
        self._run(sql, [person.name, person.name.casefold(), person.role, password])

    def remove_person(self, name: str) -> None:
        self._run("DELETE FROM people WHERE name = ?", [name])

    def bearer(self, digest: str) -> Person | None:
        sql = """
            SELECT name, role FROM tokens JOIN people ON name = person
            WHERE hash = ? AND (expires IS NULL OR expires > ?)"""
        return next(map(Person._make, self._run(sql, [digest, now()])), None)

    def add_token(self, digest: str, name: str, label: str, expires: str | None) -> None:
        self._run("DELETE FROM tokens WHERE expires < ?", [now()])
        row = (digest, name, label, now(), expires)
        self._run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", row)

    def api_tokens(self) -> list[Token]:
        sql = f"""
            SELECT substr(hash, 1, {_ID}), person, label, created FROM tokens
            WHERE expires IS NULL ORDER BY created"""
        return list(map(Token._make, self._run(sql)))

    def remove_token(self, digest_or_id: str) -> bool:
        sql = f"DELETE FROM tokens WHERE ? IN (hash, substr(hash, 1, {_ID}))"
        return bool(self._run(sql, [digest_or_id]).rowcount)

    def sign_out_everywhere(self, name: str) -> None:
        self._run("DELETE FROM tokens WHERE person = ? AND expires NOT NULL", [name])
