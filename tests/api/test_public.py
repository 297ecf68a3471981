import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

import pytest

from langstate import InterpretiveStateSchema, loads
from tests.samples import claim, record_of

FUZZER = Path(__file__).parents[2] / ".venv-fuzz/bin/st"
RECORD = {"id": "a/1", "text": "It is 5", "evidence": [claim("total", 5, 0.9)]}


@pytest.fixture
def call(team):
    name = f"p/?{uuid4().hex}"

    def call(method, route, body=None, role="admin", **query):
        given = {"content": body} if isinstance(body, str) else {"json": body}
        params, headers = {"project": name, **query}, team.headers[role]
        return team.http.request(
            method, f"/api/v1/{route}", params=params, headers=headers, **given
        )

    call("PUT", "project", {}).raise_for_status()
    call.project = team.workspace.project(name)
    return call


def test_a_record_goes_in_is_decided_and_comes_out_exactly(call):
    assert call("POST", "sessions", RECORD, "reviewer").json()["new"] == 1
    assert call("POST", "sessions", RECORD).json()["unchanged"] == 1
    exact = '{"path": "total", "value": 12345678901234567.890}'
    call("POST", "evidence", f"[{exact}]", session="a/1", mutator="m2").raise_for_status()
    assert [e["mutator_id"] for e in call("GET", "evidence", session="a/1").json()] == [
        "import",
        "m2",
    ]
    assert call("GET", "result", session="a/1").status_code == 409
    assert call("POST", "decisions", exact, session="a/1").json()["status"] == "complete"
    reply = call("GET", "result", role="viewer", session="a/1")
    assert '"action_data":{"total":12345678901234567.890}' in reply.text
    assert (
        InterpretiveStateSchema.model_validate(loads(reply.content)["state"]).root["total"].values
    )
    assert call("GET", "decisions", session="a/1").json()[-1]["reviewer"] == "admin"
    assert call("GET", "sessions", status="complete").json()[0]["id"] == "a/1"


def test_a_decision_can_be_sent_again_but_replaces_another_only_by_its_version(call):
    call("POST", "sessions", RECORD)
    first = {"path": "total", "value": 5, "id": "once"}
    assert [call("POST", "decisions", first, session="a/1").status_code for _ in "12"] == [200, 200]
    second = {"path": "total", "value": 6}
    assert "admin changed total" in call("POST", "decisions", second, session="a/1").json()["error"]
    version = call("GET", "session", session="a/1").json()["fields"]["total"]["version"]
    reply = call("POST", "decisions", second | {"version": version}, session="a/1")
    assert reply.json()["data"] == {"total": 6}


@pytest.mark.parametrize(("session", "value"), [("a/1", 6), ("other", 5)])
def test_an_id_that_another_step_has_used_is_refused(call, session, value):
    call("POST", "sessions", [RECORD, RECORD | {"id": "other"}])
    call("POST", "decisions", {"path": "total", "value": 5, "id": "1"}, session="a/1")
    reply = call("POST", "decisions", {"path": "total", "value": value, "id": "1"}, session=session)
    assert reply.status_code == 409 and "belongs to another step" in reply.json()["error"]


def test_nobody_is_given_a_session_in_which_a_colleague_holds_a_field(call):
    call("POST", "sessions", RECORD)
    assert call("POST", "desk/field", tab="1", field="total").json()["items"]
    assert call("POST", "next", tab="2").json() == {"session": None}


def test_what_the_page_refuses_is_refused_here_and_a_bad_batch_leaves_nothing(call):
    call("PUT", "project", {"schema": record_of(total="integer")})
    reply = call("POST", "sessions", [RECORD, {"id": "b", "evidence": [claim("total", 1, 96)]}])
    assert "confidence 96" in reply.json()["error"] and call("GET", "sessions").json() == []
    call("POST", "sessions", RECORD)
    reply = call("POST", "decisions", {"path": "total", "value": "many"}, session="a/1")
    assert (reply.status_code, call.project.session("a/1").data) == (422, {})


def test_settings_over_http_cannot_name_a_file_on_the_server(call):
    for setting in ("schema", "policy"):
        assert call("PUT", "project", {setting: "pyproject.toml"}).status_code == 422


def test_the_feed_announces_each_turn_of_a_session_whatever_caused_it(call):
    call("POST", "sessions", RECORD)
    session = call.project.session("a/1")
    session.confirm("total", 5, reviewer="ana")
    session.confirm("total", 6, reviewer="ana")
    call.project.configure(schema=record_of(total="string"))
    session.reject("no", reviewer="ana")
    call.project.configure(schema=None, policy={"type": "threshold", "minimum": 0.5})
    call("POST", "sessions", RECORD | {"id": "b"})
    changes = call("GET", "changes").json()["changes"]
    kinds = ["completed", "changed", "reopened", "rejected", "completed"]
    assert [change["kind"] for change in changes] == kinds
    assert call("GET", "changes", after=changes[3]["cursor"]).json()["changes"] == changes[4:]


def test_a_long_poll_misses_nothing_of_what_several_writers_do(call):
    call("POST", "sessions", [RECORD | {"id": f"s{n}"} for n in range(40)])

    def review(number):
        session = call.project.session(f"s{number}")
        session.confirm_rest(reviewer="ana")
        session.undo(reviewer="ana")

    seen, cursor = [], 0
    with ThreadPoolExecutor(4) as pool:
        pool.map(review, range(40))
        while len(seen) < 80:
            reply = call("GET", "changes", after=cursor, wait=20, limit=7).json()
            seen, cursor = seen + reply["changes"], reply["cursor"]
    for number in range(40):
        assert [c["kind"] for c in seen if c["session"] == f"s{number}"] == [
            "completed",
            "reopened",
        ]


def test_next_gives_no_session_twice_and_a_claim_lapses(call):
    call("POST", "sessions", [RECORD | {"id": f"s{n}"} for n in range(20)])
    with ThreadPoolExecutor(10) as pool:
        given = list(pool.map(lambda n: call("POST", "next", tab=n).json()["session"], range(21)))
    assert sorted(given, key=str) == [None, *sorted(f"s{n}" for n in range(20))]
    tab = given.index("s3")
    assert call("POST", "next", tab=tab, lease=0.001).json() == {"session": "s3"}
    assert call("POST", "next", tab="other").json() == {"session": "s3"}


@pytest.mark.skipif(not FUZZER.exists(), reason="make test installs schemathesis")
def test_schemathesis_finds_no_server_error(team, tmp_path):
    team.workspace.import_records("fuzzed", [RECORD])
    (tmp_path / "schemathesis.toml").write_text('[parameters]\nproject = "fuzzed"\nsession = "a/1"')
    command = [FUZZER, "run", f"{team.url}/api/v1/openapi.json"]
    command += ["--header", f"authorization: {team.headers['admin']['authorization']}"]
    command += ["--checks", "not_a_server_error,response_schema_conformance", "--seed", "1"]
    command += ["--phases", "coverage,fuzzing", "--max-examples", "15"]
    command += ["--exclude-method", "DELETE", "--exclude-path", "/changes"]  # which would wait
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:]
