import json

from tests.samples import claim, record_of

MODELS = """
from __future__ import annotations
from pydantic import BaseModel, model_validator

class Invoice(BaseModel):
    lines: list[Line]

    @model_validator(mode="after")
    def adds_up(self): ...

class Line(BaseModel):
    amount: int
"""


def test_import_takes_a_pydantic_model_and_says_what_it_left_behind(cli, workspace, tmp_path):
    (tmp_path / "models.py").write_text(MODELS)
    (tmp_path / "s.json").write_text('{"lines": [{"amount": "1,000,000"}]}')
    arguments = ("import", "s.json", "-p", "p", "--schema", "models.py")
    assert "Invoice, Line" in cli(*arguments, ok=False).stderr
    assert "Invoice.adds_up is not carried over" in cli(*arguments, "--root", "Invoice").stderr
    assert workspace.project("p").session("s").fields["lines.0.amount"].candidates[0].value == 10**6


def test_settings_show_their_effect_first(cli, add, workspace, tmp_path):
    add(claim("a", "x")).confirm_rest(reviewer="ana")
    (tmp_path / "new.json").write_text(json.dumps(record_of(a="integer")))
    arguments = (
        "settings",
        "-p",
        "p",
        "--schema",
        "new.json",
        "--rule",
        "a > 0",
        "--locale",
        "de_DE",
    )
    assert "Sessions that reopen: 1" in cli(*arguments, "--dry-run").stderr
    assert workspace.project("p").progress().complete == 1
    assert "Rule: a > 0" in cli(*arguments).stdout
    assert workspace.project("p").progress().complete == 0
    assert json.loads(cli("settings", "-p", "p", "--draft").stdout)["properties"] == {
        "a": {"type": "string"}
    }


def test_the_operators_functions_come_from_the_environment(cli, add, tmp_path, monkeypatch):
    add(claim("a", 1)).confirm_rest(reviewer="ana")
    (tmp_path / "mine.py").write_text(
        "from langstate import register\n@register\ndef big(n): return n > 9"
    )
    assert "no function “big”" in cli("settings", "-p", "p", "--rule", "big(a)", ok=False).stderr
    monkeypatch.setenv("LANGSTATE_FUNCTIONS", "mine.py")
    assert "break a rule: 1" in cli("settings", "-p", "p", "--rule", "big(a)").stderr


def test_paths_that_real_extractors_invented_are_visible(cli, workspace, public):
    folder = public / "multiwoz"
    cli("import", folder / "sessions.jsonl", "-p", "woz", "--schema", folder / "schema.json")
    project = workspace.project("woz")
    sheets = (project.sheet(session.id) for session in project.sessions())
    invented = [field for sheet in sheets for field in sheet.fields.values() if field.outside]
    assert invented
    assert {field.status for field in invented} == {"open"}
