"""`langstate export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from langstate.cli.options import Db, ProjectName, open_workspace, progress_bar, say
from langstate.formats.writing import WRITERS


def export(
    context: typer.Context,
    project: ProjectName,
    format: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(WRITERS)}.")
    ] = "jsonl",
    flat: Annotated[
        bool, typer.Option("--flat", help="Map each decided path to its value.")
    ] = False,
    content: Annotated[
        Literal["nested", "flat", "interpretive", "graph"],
        typer.Option(help="Canonical state, the candidates, or the graph of the fields."),
    ] = "nested",
    status: Annotated[
        Literal["complete", "open", "rejected", "all"], typer.Option(help="Which sessions.")
    ] = "complete",
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this session.")] = None,
    seen: Annotated[
        bool, typer.Option("--seen", help="Only sessions that a person has worked on.")
    ] = False,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="Add who or what decided each field.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Else standard output.")
    ] = None,
    db: Db = None,
) -> None:
    """Export sessions, in the order that they were imported."""
    if flat and content not in ("nested", "flat"):
        raise typer.BadParameter(f"--flat cannot go with --content {content}")
    with open_workspace(context, db) as workspace:
        chosen = workspace.project(project)
        records = chosen.export(
            content="flat" if flat else content,
            status=status,
            session=session,
            seen=seen,
            decisions=decisions,
        )
        with progress_bar("Exporting", shown=bool(output) or not sys.stdout.isatty()) as progress:
            if output:
                records.save(output, format, progress)
            else:
                sys.stdout.buffer.writelines(records.stream(format, progress))
        sys.stdout.flush()
    why = (
        f"not {status}, or that no person has seen"
        if seen
        else f"not {status}; --status all includes them"
    )
    left_out = f" Left out {records.left_out:,} that are {why}."
    say(f"Sessions exported: {records.written:,}.{left_out if records.left_out else ''}")
