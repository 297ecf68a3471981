"""Measure reducing a project beside importing it, and the preview of a policy."""

import tempfile
from pathlib import Path

from langstate import Threshold, Workspace
from tests.benchmarks import ours, workload
from tests.benchmarks.measuring import timed


def main():
    for count in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            work, db = (
                workload.write_sessions(Path(folder, "work.jsonl"), count),
                Path(folder, "r.db"),
            )
            figures = {"import": ours.command("import", work, "-p", "p", "--db", db)}
            with Workspace(db) as workspace:
                preview = timed(workspace.project("p").preview, Threshold(0.5))
            figures["reduce"] = ours.command("reduce", "-p", "p", "--threshold", 0.5, "--db", db)
            figures["export"] = ours.command("export", "-p", "p", "--db", db)
        commands = (
            f"{name} {seconds:.2f} s, {mb:.0f} MB" for name, (seconds, mb) in figures.items()
        )
        print(f"{count:,} sessions: {'; '.join(commands)}; preview {preview:.2f} s")


if __name__ == "__main__":
    main()
