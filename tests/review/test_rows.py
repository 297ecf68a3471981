from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langstate import Conflict, flatten, loads
from tests.samples import claim, record_of

A, B, C, D = (
    {"name": name, "amount": n, "unit": "kg"} for n, name in enumerate(["ash", "elm", "oak", "yew"])
)
ids = map(str, count())


def table(session, column="name"):
    """Each row's candidates in one column, with how many mutators gave them."""
    cells = (field for path, field in session.fields.items() if path.endswith(column))
    return [
        {candidate.value: candidate.support for candidate in field.candidates} for field in cells
    ]


def give(add, mutator, *rows, id="s"):
    return add(id=id, data={"items": list(rows)}, mutator_id=mutator)


def test_rows_are_matched_by_content_whatever_their_order(add):
    give(add, "m1", A, C, D)
    give(add, "m2", D, {**C, "amount": "99"}, A)
    session = give(add, "m3", A, B, {**C, "amount": "2.00"})
    assert table(session) == [{"ash": 3}, {"elm": 1}, {"oak": 3}, {"yew": 2}]
    assert {c.path for c in session.fields["items.0.name"].evidence.values()} == {
        "items.0.name",
        "items.2.name",
    }


def test_rows_that_only_share_a_common_value_stay_apart_and_twins_stay_two(add):
    give(add, "m1", A, A, B)
    assert table(give(add, "m2", A, A, C)) == [{"ash": 2}, {"ash": 2}, {"oak": 1}, {"elm": 1}]


def test_rows_match_however_their_values_are_written_but_not_by_a_quantity_alone(add):
    give(
        add,
        "m1",
        {"name": "2027-03-14", "n": 5},
        {"name": "2027-03-15", "n": 5},
        {"name": "fig", "n": 1},
    )
    session = give(add, "m2", {"name": "oil", "n": 1}, {"name": "15 March 2027", "n": "5"})
    assert table(session) == [
        {"oil": 1},
        {"2027-03-14": 1},
        {"2027-03-15": 1, "15 March 2027": 1},
        {"fig": 1},
    ]


def test_where_the_schema_gives_positions_a_meaning_they_are_kept(add, configure):
    number = {"type": ["integer", "null"]}
    configure(schema=record_of(items={"prefixItems": [number] * 3}))
    give(add, "m1", 10, None, 20)
    session = give(add, "m2", 20, None, 30)
    assert table(session, "") == [{10: 1, 20: 1}, {None: 2}, {20: 1, 30: 1}]
    for position, value in enumerate([10, None, 30]):
        session.confirm(f"items.{position}", value, reviewer="ana")
    assert session.data == {"items": [10, None, 30]}


def test_with_nothing_else_to_go_by_rows_are_matched_by_position(add):
    give(add, "m1", {"name": "Tim"})
    assert table(give(add, "m2", {"name": "Bob"})) == [{"Tim": 1, "Bob": 1}]


def test_a_mutators_later_remark_goes_to_the_row_that_it_meant(add):
    give(add, "m1", A, B)
    give(add, "m2", B, A)
    session = add(claim("items.1.unit", "t", by="m2"), claim("items.1.name", "elm", 0.1, by="m2"))
    assert table(session, "unit") == [{"kg": 2, "t": 1}, {"kg": 2}]


def test_matching_never_moves_a_decision_or_brings_a_removed_row_back(add):
    session = give(add, "m1", B, C, D)
    session.confirm("items.1.amount", 77, reviewer="ana")
    session.remove_row("items.2", reviewer="ana")
    session = give(add, "m2", A, B, C, D)
    assert [(f.path, f.value) for f in session.fields.values() if f.decision] == [
        ("items.2.amount", 77)
    ]
    assert table(session) == [{"ash": 1}, {"elm": 2}, {"oak": 2}]


@given(
    st.lists(
        st.lists(st.sampled_from([A, B, C, D]), min_size=1, max_size=5), min_size=1, max_size=4
    )
)
def test_every_row_that_anyone_gave_is_there_as_often_as_anyone_gave_it(add, workspace, lists):
    name = next(ids)
    for _ in range(2):  # the second time, nothing is new
        for number, rows in enumerate(lists):
            session = give(add, f"m{number}", *rows, id=name)
    expected = [
        row["name"] for row in (A, B, C, D) for _ in range(max(r.count(row) for r in lists))
    ]
    assert sorted(name for cell in table(session) for name in cell) == expected
    assert len(workspace.project("p").sheet(name).log.steps) == len(lists)


def test_rows_can_be_added_moved_removed_and_confirmed_whole(add):
    give(add, "m1", A, B, C)
    give(add, "m2", A, B)
    session = give(add, "m3", A, B)
    session.confirm_rest("items.2", reviewer="ana")
    session.move_row("items.2", 0, reviewer="ana")
    session.remove_row("items.1", reviewer="ana")
    session.add_row("items", reviewer="ana")
    session.confirm("items.2.name", "fir", reviewer="ana")
    session.confirm_rest(reviewer="ana")
    assert (session.status, session.data) == ("complete", {"items": [C, B, {"name": "fir"}]})


def test_a_position_that_someone_else_has_shifted_is_a_conflict(add, workspace):
    first = give(add, "m1", A, B)
    second = workspace.project("p").session("s")
    first.remove_row("items.0", reviewer="ana")
    with pytest.raises(Conflict, match="have moved"):
        second.confirm("items.0.name", "ash", reviewer="bo")


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def test_confirming_public_labels_exports_exactly_those_labels(workspace, public):
    folder = public / "docubench"
    for file in sorted(folder.glob("labels/*.json")):
        results = sorted(folder.glob(f"results/*/{file.name}"))
        workspace.import_files(file.stem, *results, schema=folder / "schemas" / file.name)
        project, labels = workspace.project(file.stem), without_nulls(loads(file.read_bytes()))
        session = project.session(file.stem)
        assert len(project.sheet(file.stem).log.mutators) == 6
        for path, value in flatten(labels).items():
            session.confirm(path, value, reviewer="ana")
        for path, field in session.fields.items():
            if field.status == "open":
                session.leave_empty(path, reviewer="ana")
        assert [record["data"] for record in project.export()] == [labels]
