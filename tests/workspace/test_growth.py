import sqlite3

import pytest

from langstate import Workspace
from tests.samples import claim


def records(prefix, count):
    return [{"id": f"{prefix}{n}", "evidence": [claim("a", n, 0.5)]} for n in range(count)]


WORK = {
    "import": lambda workspace, _: workspace.import_records("p", records("new", 20)),
    "list": lambda _, project: (project.sessions(status="open", limit=15), project.progress()),
    "open": lambda _, project: project.session("s7").fields,
    "save": lambda _, project: project.session("s7").confirm("a", 1, reviewer="ana"),
    "next": lambda _, project: project.next_session("s7", order="doubt"),
}


@pytest.fixture
def instructions(monkeypatch):
    """Grows by one for each instruction that SQLite runs."""
    counted, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: counted.append(None), 1)
        return connection

    monkeypatch.setattr(sqlite3, "connect", counting)
    return counted


def test_everyday_work_takes_no_more_of_the_database_in_a_large_project(instructions):
    costs = {name: [] for name in WORK}
    for size in (20, 2000):
        with Workspace(":memory:") as workspace:
            workspace.import_records("p", records("s", size))
            for name, work in WORK.items():
                instructions.clear()
                work(workspace, workspace.project("p"))
                costs[name].append(len(instructions))
    assert {name: cost for name, cost in costs.items() if not 0 < cost[1] <= 1.1 * cost[0]} == {}
