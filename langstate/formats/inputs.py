"""The things that an import reads: files, the files in folders, uploads and pasted text."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from langstate.errors import InvalidInput

TEXT_SUFFIXES = (".txt", ".md")
SUFFIXES = (".json", ".jsonl", ".ndjson", *TEXT_SUFFIXES)


@dataclass(frozen=True)
class Input:
    name: str  # as messages show it
    open: Callable[[], IO[bytes]]
    size: int
    stem: str | None = None  # the id of its record, if it has only one and that has none
    mutator: str | None = None


def from_bytes(name: str, content: bytes, stem: str | None = None) -> Input:
    return Input(name, partial(io.BytesIO, content), len(content), stem)


def from_paths(given: Iterable[Path]) -> list[Input]:
    """Files that lie in several folders are taken to come from one mutator for each folder."""
    files = [file for path in given for file in _files(path)]
    several = len({file.absolute().parent for file in files}) > 1
    return [_input(file, file.absolute().parent.name if several else None) for file in files]


def _input(file: Path, mutator: str | None) -> Input:
    if not file.is_file():  # a pipe, such as /dev/stdin
        return from_bytes(str(file), file.read_bytes())
    return Input(str(file), lambda: file.open("rb"), file.stat().st_size, file.stem, mutator)


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InvalidInput(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in SUFFIXES
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    # Beside records, text files are more likely notes than sessions.
    found = [file for file in found if file.suffix.lower() not in TEXT_SUFFIXES] or found
    if not found:
        raise InvalidInput(f"{path}: the folder has no {', '.join(SUFFIXES)} file")
    return found
