import json
import os
import subprocess
import time

import pytest

from tests.benchmarks.workload import write_sessions
from tests.running import LANGSTATE, Server
from tests.samples import claim

EXACT = (
    '{"n":9007199254740993,"d":12345678901234567.89,"s":"00042",'
    '"t":"发票\\r\\n","l":[{"z":0},[]],"f":false,"e":""}'
)


def test_values_are_exported_exactly_as_they_were_imported(cli, workspace, tmp_path):
    (tmp_path / "doc.json").write_text(EXACT, "utf-8")
    assert "1 new session" in cli("import", "doc.json", "--project", "p").stdout
    workspace.project("p").session("doc").confirm_rest(reviewer="ana")
    exported = cli("export", "--project", "p").stdout
    assert exported == f'{{"id":"doc","status":"complete","data":{EXACT}}}\n'
    cli("export", "--project", "p", "--format", "json", "-o", "out.json")
    assert "12345678901234567.89" in (tmp_path / "out.json").read_text("utf-8")
    assert json.loads((tmp_path / "out.json").read_bytes()) == [json.loads(exported)]


def test_export_tells_how_many_sessions_it_left_out(cli, add):
    add(claim("a.b", 1), claim("c", 1)).leave_empty("a.b", reviewer="ana")
    result = cli("export", "--project", "p")
    assert result.stdout == ""
    assert "Left out 1 that are not complete" in result.stderr
    flat = cli("export", "--project", "p", "--status", "all", "--flat").stdout
    assert json.loads(flat) == {"id": "s", "status": "open", "data": {"a.b": None}}


@pytest.mark.parametrize("content", ["interpretive", "graph"])
def test_the_other_exports_import_again(cli, add, workspace, content):
    add(claim("a.b", 1, 0.5)).confirm("a.b", 1, reviewer="ana")
    exported = cli("export", "-p", "p", "--content", content).stdout
    cli("import", "/dev/stdin", "-p", "copy", input=exported)
    assert workspace.project("copy").session("s").interpretive.get_best_value("a.b").value == 1


def test_a_bad_record_stops_the_import_unless_it_is_skipped(cli, workspace, tmp_path):
    lines = [json.dumps({"id": str(n), "evidence": [claim("a", 1, n)]}) for n in (1, 96)]
    (tmp_path / "f.jsonl").write_text("\n".join(lines))
    assert "f.jsonl, line 2, a:" in cli("import", "f.jsonl", "-p", "p", ok=False).stderr
    assert workspace.projects() == []
    assert "line 2" in cli("import", "f.jsonl", "-p", "p", "--skip-bad").stderr
    assert [session.id for session in workspace.project("p").sessions()] == ["1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("import nowhere.json -p p", "no such file"),
        ("import junk.db -p p --format xml", "no format"),
        ("export -p typo", "The projects are: p"),
        ("export -p p --db nowhere.db", "no database"),
        ("export -p p --db junk.db", "not a database"),
        ("export -p p -o no/folder.json", "No such file"),
        ("serve --host 0.0.0.0", "other machines"),
    ],
)
def test_a_failure_is_a_message(cli, add, tmp_path, arguments, message):
    add()
    (tmp_path / "junk.db").write_text("junk " * 100)
    assert message in cli(*arguments.split(), ok=False).stderr


def test_running_an_import_again_after_a_crash_finishes_it(cli, workspace, tmp_path):
    file = write_sessions(tmp_path / "many.jsonl", 4000)
    project = workspace.project("p", create=True)
    with subprocess.Popen([LANGSTATE, "import", file, "-p", "p", "--db", workspace.path]) as job:
        while not project.progress().total and job.poll() is None:
            time.sleep(0.002)
        job.kill()
    assert 0 < project.progress().total < 4000
    cli("import", file, "-p", "p")
    assert [s.id for s in project.sessions()] == [f"REC-{n:06d}" for n in range(4000)]
    assert len(project.sheet("REC-000000").log.evidence) == 36


def test_a_new_default_database_gets_the_demo(tmp_path):
    env = {**os.environ, "XDG_DATA_HOME": str(tmp_path), "HOME": str(tmp_path), "LANGSTATE_DB": ""}
    with Server(LANGSTATE, "--no-browser", "--port", env=env) as server:
        query = {"project": "Registrations (made-up demo)"}
        assert server.http.post("/api/v1/next", params=query).json()["session"] == "reg-001"


def test_the_demo_leaves_nothing_behind(tmp_path):
    env = {**os.environ, "TMPDIR": str(tmp_path), "LANGSTATE_DB": str(tmp_path / "mine.db")}
    with Server(LANGSTATE, "demo", "--no-browser", "--port", env=env) as server:
        assert list(tmp_path.glob("*/demo.db"))
        server.process.terminate()
        server.process.wait()
    assert not list(tmp_path.rglob("*.db"))


def test_real_conversations_import_and_export(cli, workspace, public):
    cli("import", public / "multiwoz/sessions.jsonl", "-p", "woz")
    project = workspace.project("woz")
    assert sum(session.fields for session in project.sessions()) == 8356
    project.session("sng0073").confirm_rest(reviewer="ana")
    gold = json.loads((public / "multiwoz/gold.jsonl").read_text().splitlines()[0])
    assert json.loads(cli("export", "-p", "woz", "--flat").stdout)["data"] == gold["data"]


def test_a_text_file_in_another_encoding_is_refused_in_plain_words(cli, tmp_path):
    (tmp_path / "zoe.txt").write_bytes("Zoë is here".encode("cp1252"))
    assert "zoe.txt: it is not UTF-8" in cli("import", "zoe.txt", "-p", "p", ok=False).stderr


def test_the_database_may_be_named_before_the_command(cli, tmp_path):
    cli("--db", "other.db", "user", "add", "ana", "--no-password")
    assert cli("user", "list", "--db", "other.db").stdout == "ana\tadmin\n"
