"""Where the product runs: its own files, the user's database, and the user's name."""

import getpass
import os
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent

# app.py, pages/ and data/ are inside the package once installed, and beside it in a checkout.
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent


def default_database() -> Path:
    return user_data_path("langstate", appauthor=False) / "review.db"


def database() -> Path:
    """The database to use when none is named."""
    return Path(os.environ.get("LANGSTATE_DB") or default_database())


@cache
def local_user() -> str:
    """Only this machine is served, so steps are recorded under whoever runs the program."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "reviewer"
