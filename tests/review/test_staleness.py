import pytest

from tests.samples import claim, statuses

EDGE = {"sources": ["price", "guests"], "target": "total"}


@pytest.fixture
def session(add):
    return add(
        claim("price", 10),
        claim("guests.0.name", "Tom"),
        claim("total", 20),
        claim("words", "twenty"),
        sources=[{"id": "m1", "text": "first"}],
        dependencies=[EDGE, {"sources": ["total"], "target": "words"}],
    )


def test_a_changed_decision_stales_its_direct_dependents_and_undo_restores_them(session):
    session.confirm_rest(reviewer="ana")
    session.confirm("price", 12, reviewer="ana")
    assert session.fields["total"].doubt == "price changed from 10 to 12"
    assert (statuses(session)["words"], session.status) == ("confirmed", "open")
    assert session.data["total"] == 20
    session.undo(reviewer="ana")
    assert session.status == "complete"


def test_a_first_decision_stales_nothing_but_a_change_to_it_does(session):
    session.confirm("total", 20, reviewer="ana")
    session.confirm("guests.0.name", "Tim", reviewer="ana")
    assert statuses(session)["total"] == "confirmed"
    session.reopen("guests.0.name", reviewer="ana")
    session.leave_empty("guests.0.name", reviewer="ana")
    assert statuses(session)["total"] == "stale"


def test_keeping_the_value_ends_the_doubt_until_that_is_undone(session):
    session.confirm_rest(reviewer="ana")
    session.confirm("price", 12, reviewer="ana")
    session.confirm("total", 20, reviewer="ana")
    assert session.status == "complete"
    session.undo(reviewer="ana")
    assert statuses(session)["total"] == "stale"


def test_undoing_what_a_colleague_relied_on_stales_their_decision(session):
    session.confirm("price", 10, reviewer="ana")
    session.confirm("price", 12, reviewer="ana")
    session.confirm("total", 24, reviewer="bo")
    session.undo(reviewer="ana")
    assert session.fields["total"].doubt == "price changed from 12 to 10"


def test_a_new_row_stales_what_depends_on_its_list(session):
    session.confirm_rest(reviewer="ana")
    session.confirm("guests.1.name", "Eve", reviewer="ana")
    assert session.fields["total"].doubt == "guests gained a row"


@pytest.mark.parametrize(
    ("evidence", "status"),
    [
        (claim("price", 15, message_id="m2"), "stale"),
        (claim("price", 15), "stale"),
        (claim("price", 10, message_id="m2"), "confirmed"),
        (claim("price", 15, -0.9, message_id="m2"), "confirmed"),
        (claim("price", 15, by="other", message_id="m1"), "confirmed"),
    ],
)
def test_only_another_value_from_a_later_source_stales_a_decision(session, add, evidence, status):
    session.confirm_rest(reviewer="ana")
    add(evidence, sources=[{"id": "m2", "text": "second"}])
    assert (statuses(session)["price"], session.data["price"]) == (status, 10)
