import shutil
from typing import get_args

import pytest

from langstate import Workspace, loads
from langstate.review.events import Event
from langstate.store.database import VERSION
from tests.running import PASSWORD
from tests.stored.making import FOLDER, contents


@pytest.fixture
def opened(tmp_path):
    return lambda version: Workspace(shutil.copy(FOLDER / f"format-{version}.db", tmp_path))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_database_of_each_format_opens_whole_and_can_be_worked_on(opened, version):
    with opened(version) as workspace:
        assert contents(workspace) == loads((FOLDER / f"format-{version}.json").read_bytes())
        assert workspace.check().rebuilt == 0
        assert workspace.accounts.verify("ana", PASSWORD).role == "admin"
        project = workspace.project("orders")
        assert project.attachment("a", "a.pdf").startswith(b"%PDF")
        assert project.undo(reviewer="ana")[1].status == "open"


def test_the_latest_has_every_kind_of_event(opened):
    with opened(VERSION) as workspace:
        sheets = [p.sheet(listed.id) for p in workspace.projects() for listed in p.sessions()]
    assert {type(s.event) for sheet in sheets for s in sheet.log.steps} == set(get_args(Event))
