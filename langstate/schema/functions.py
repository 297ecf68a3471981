"""Python functions that the operator registers, for settings to call by name."""

import os
import runpy
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from langstate.errors import InvalidInput

_F = TypeVar("_F", bound=Callable[..., Any])
_registered: dict[str, Callable[..., Any]] = {}


def register(function: _F) -> _F:
    """Make a function callable under its own name, in this process. Works as a decorator."""
    _registered[function.__name__] = function
    return function


def registered(name: str) -> Callable[..., Any]:
    """Settings hold only names, so that no database or upload can bring code with it."""
    _load(os.environ.get("LANGSTATE_FUNCTIONS"))
    if name not in _registered:
        raise InvalidInput(
            f"there is no function “{name}”. Register it in the file that LANGSTATE_FUNCTIONS names"
        )
    return _registered[name]


@cache
def _load(file: str | None) -> None:
    try:
        if file:
            runpy.run_path(file)
    except Exception as error:
        raise InvalidInput(f"LANGSTATE_FUNCTIONS: {file}: {error!r}") from None
