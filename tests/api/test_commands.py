from uuid import uuid4

import pytest

from tests.samples import claim


@pytest.fixture
def project(shared):
    name = f"a/b?{uuid4().hex}"
    shared.workspace.import_records(name, [{"id": "s", "evidence": [claim("a", 1), claim("b", 2)]}])
    return shared.workspace.project(name)


@pytest.fixture
def send(shared, project):
    def send(**commands):
        place = {"project": project.name, "session": "s"}
        batch = [{"id": name, **place, "command": command} for name, command in commands.items()]
        reply = shared.http.post("/api/v1/commands", json={"commands": batch})
        return reply.raise_for_status().json()["outcomes"]

    return send


def decide(text, version=None, **more):
    return {"type": "decide", "field": "a", "text": text, "version": version, **more}


def test_a_batch_sent_again_changes_nothing(send, project):
    batch = {"c1": decide("1"), "c2": decide("9007199254740993", "c1"), "c3": {"type": "undo"}}
    assert send(**batch) == send(**batch)
    assert len(project.sheet("s").log.steps) == 4
    assert project.session("s").data == {"a": 1}


def test_a_refused_command_does_not_stop_the_others(send, project):
    outcomes = send(c1=decide("1"), c2=decide("2"), c3=decide("3", field="b"))
    assert [outcome.get("conflict", False) for outcome in outcomes] == [False, True, False]
    assert project.session("s").data == {"a": 1, "b": 3}


@pytest.mark.parametrize(
    "command", [decide("NaN"), decide("ten", kind="number"), decide("1", field="a." * 40)]
)
def test_a_value_that_the_page_refuses_is_refused_here(send, project, command):
    assert "error" in send(c1=command)[0]
    assert project.session("s").data == {}


def test_new_evidence_does_not_conflict_but_a_source_that_was_not_seen_stales(
    send, shared, project
):
    seen = project.sheet("s").log.head
    later = {"id": "s", "text": "make it 5", "evidence": [claim("a", 5)]}
    shared.workspace.import_records(project.name, [later])
    assert "error" not in send(c1=decide("1", seen=seen))[0]
    assert project.session("s").fields["a"].status == "stale"


def test_commands_meant_for_another_database_are_refused(shared):
    reply = shared.http.post("/api/v1/commands", json={"database": "other", "commands": []})
    assert reply.status_code == 409


def test_a_download_is_named_safely_and_has_the_commands_bytes(shared, project):
    reply = shared.http.get("/api/v1/export", params={"project": project.name, "status": "all"})
    assert reply.content == b"".join(project.export(status="all").stream())
    assert "a%2Fb%3F" in reply.headers["content-disposition"]


@pytest.mark.parametrize("wanted", [False, True])
def test_the_review_pages_views_come_only_when_asked_for(shared, project, wanted):
    envelope = {"id": "c", "project": project.name, "session": "s", "command": decide("1")}
    reply = shared.http.post("/api/v1/commands", json={"commands": [envelope], "views": wanted})
    assert [view["id"] for view in reply.json()["views"]] == ["s"] * wanted
