"""`langstate import`."""

from pathlib import Path
from typing import Annotated

import typer

from langstate.cli.options import Db, ProjectName, open_workspace, progress_bar, say
from langstate.formats import inputs


def import_files(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, or folders.")],
    project: ProjectName,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="The format, if it is recognised wrongly.")
    ] = None,
    mutator: Annotated[
        str | None, typer.Option(metavar="ID", help="The extractor of evidence that names none.")
    ] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Import the good records despite bad ones.")
    ] = False,
    db: Db = None,
) -> None:
    """Import sessions, creating the project if it is new."""
    found = inputs.from_paths(files)
    with (
        open_workspace(context, db, create=True) as workspace,
        workspace.start_import(project, format=format, mutator=mutator) as job,
    ):
        with progress_bar("Checking") as progress:
            job.check(found, progress)
        with progress_bar("Importing") as progress:
            report = job.commit(skip_bad=skip_bad, progress=progress)
    for problem in report.problems:
        say(f"Skipped {problem}")
    if report.ignored:
        say(f"Keys that were not read: {', '.join(sorted(report.ignored)[:20])}")
    typer.echo(f"Imported into {project}: {report}")
