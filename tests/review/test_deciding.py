from decimal import Decimal

import pytest

from langstate import Conflict, InvalidInput, LangStateError
from tests.samples import claim, statuses


def offered(session, path="a"):
    return [candidate.value for candidate in session.fields[path].candidates]


def test_evidence_is_not_fact(add):
    session = add(claim("a", "x", 1.0))
    assert session.interpretive.get_best_value("a").value == "x"
    assert session.canonical.get_filled_fields() == []
    assert (session.status, session.data) == ("open", {})


def test_candidates_go_by_confidence_then_mutators_then_first_seen(add):
    session = add(
        claim("a", "against", -0.5, "m1"),
        claim("a", "repeated", None, "m1"),
        claim("a", "repeated", None, "m1"),
        claim("a", "later", None, "m3"),
        claim("a", "Shared", None, "m2"),
        claim("a", " shared", None, "m3"),
        claim("a", "scored", 0.1, "m1"),
    )
    assert offered(session) == ["scored", "Shared", " shared", "repeated", "later", "against"]
    assert [v.confidence for v in session.interpretive.get_field("a").values[:2]] == [0.1, 0.0]


def test_a_decision_records_the_evidence_of_the_candidate_that_was_chosen(add):
    session = add(claim("a", "likely", 0.9), claim("a", "unlikely", 0.1))
    session.confirm("a", "unlikely", reviewer="ana")
    field = session.fields["a"]
    assert [field.evidence[n].confidence for n in field.decision.choice.evidence] == [0.1]
    assert (field.decision.step.actor, session.status) == ("ana", "complete")


def test_a_typed_value_replaces_a_confirmed_one_and_is_no_vote(add):
    session = add(claim("a", "x"))
    session.confirm("a", "x", reviewer="ana")
    session.confirm("a", 19.99, reviewer="ana")
    assert session.data == {"a": Decimal("19.99")}
    assert offered(session) == ["x"]
    assert [entry.text for entry in session.history("a")][1:] == [
        "set a to “x” (picked a candidate)",
        "set a to 19.99 (typed it)",
    ]


def test_no_value_is_a_decision_that_nested_exports_leave_out(add, workspace):
    session = add(claim("rows.0.x", "a"), claim("rows.1.x", "b"), claim("open", 1))
    session.leave_empty("rows.0.x", reviewer="ana")
    session.confirm("rows.1.x", "b", reviewer="ana")
    assert session.data == {"rows": [{"x": "b"}]}
    (flat,) = workspace.project("p").export(content="flat", status="all")
    assert flat["data"] == {"rows.0.x": None, "rows.1.x": "b"}


def test_a_missed_field_or_row_can_be_added_and_undone(add):
    session = add(claim("guests.0.name", "Tom"))
    session.confirm("guests.1.name", "Eve", reviewer="ana")
    assert list(session.fields) == ["guests.0.name", "guests.1.name"]
    with pytest.raises(InvalidInput, match=r"the next new row is guests\.2"):
        session.confirm("guests.5.name", "Zed", reviewer="ana")
    session.undo(reviewer="ana")
    assert list(session.fields) == ["guests.0.name"]


def test_a_path_and_its_descendants_cannot_both_have_a_value(add):
    session = add(claim("guests", []), claim("guests.0.name", "Tom"))
    with pytest.raises(InvalidInput, match="clear first candidate"):
        session.confirm_rest(reviewer="ana")
    session.confirm("guests", [], reviewer="ana")
    with pytest.raises(InvalidInput, match="leave one side empty"):
        session.confirm("guests.0.name", "Tom", reviewer="ana")
    session.leave_empty("guests", reviewer="ana")
    session.confirm("guests.0.name", "Tom", reviewer="bo")
    with pytest.raises(InvalidInput, match="leave one side empty"):
        session.undo(reviewer="ana")
    assert session.data == {"guests": [{"name": "Tom"}]}


def test_confirming_the_rest_skips_what_needs_a_look_and_is_one_step(add):
    everyone = ("m1", "m2", "m3")
    session = add(
        *(claim("clear", 1, None, by) for by in everyone),
        *(claim("empty", None, None, by) for by in everyone),
        *(claim("tied", value, 0.5, by) for by in everyone for value in "xy"),
        *(claim("negative", 1, -0.2, by) for by in everyone),
        claim("lonely", 1, 0.99, "m1"),
    )
    session.confirm_rest(reviewer="ana")
    assert [p for p, s in statuses(session).items() if s == "confirmed"] == ["clear", "empty"]
    session.undo(reviewer="ana")
    assert set(statuses(session).values()) == {"open"}


def test_reopening_undoing_and_redoing(add):
    session = add(claim("a", 1), claim("b", 2))
    session.confirm("a", 1, reviewer="ana")
    session.confirm("b", 2, reviewer="bo")
    session.reopen("a", reviewer="ana")
    seen = []
    for step in (session.undo, session.undo, session.redo, session.redo):
        step(reviewer="ana")
        seen.append(session.data)
    assert seen == [{"a": 1, "b": 2}, {"b": 2}, {"a": 1, "b": 2}, {"b": 2}]
    with pytest.raises(LangStateError, match="nothing to redo"):
        session.redo(reviewer="ana")


def test_a_new_step_ends_what_can_be_redone(add):
    session = add(claim("a", 1))
    session.confirm("a", 1, reviewer="ana")
    session.undo(reviewer="ana")
    session.confirm("a", 2, reviewer="ana")
    with pytest.raises(LangStateError, match="nothing to redo"):
        session.redo(reviewer="ana")


def test_the_second_of_two_reviewers_sees_the_conflict_and_chooses(add, workspace):
    first = add(claim("a", 1), claim("b", 1))
    second = workspace.project("p").session("s")
    first.confirm("a", 1, reviewer="ana")
    second.confirm("b", 1, reviewer="bo")
    with pytest.raises(Conflict, match="ana changed a before you: it is now 1"):
        second.confirm("a", 2, reviewer="bo")
    assert first.data["a"] == 1
    second.confirm("a", 2, reviewer="bo")
    assert first.data["a"] == 2


def test_a_rejected_session_needs_a_note_and_can_be_restored(add):
    session = add(claim("a", 1))
    with pytest.raises(InvalidInput):
        session.reject(" ", reviewer="ana")
    session.reject("spam", reviewer="ana")
    with pytest.raises(InvalidInput, match="Restore"):
        session.confirm("a", 1, reviewer="ana")
    assert session.status == "rejected"
    session.restore(reviewer="ana")
    assert session.status == "open"


def test_a_session_without_a_decision_is_not_complete(add):
    assert add(text="nothing was found").status == "open"
