"""`langstate check`."""

import typer

from langstate.cli.options import Db, open_workspace


def check(context: typer.Context, db: Db = None) -> None:
    """Verify the database, and rebuild from the log whatever disagrees with it."""
    with open_workspace(context, db) as workspace:
        typer.echo(workspace.check())
