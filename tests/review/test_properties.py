from contextlib import suppress
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from langstate import LangStateError
from tests.samples import claim

PATHS = ["a", "b", "b.x", "rows.0.x", "rows.1.x", "rows.2.x", "total"]
paths = st.sampled_from(PATHS)
steps = st.lists(
    st.tuples(st.just("confirm"), paths, st.sampled_from([1, 2, "1", None]))
    | st.tuples(st.just("reopen"), paths)
    | st.tuples(st.just("move_field"), paths, paths)
    | st.tuples(st.just("remove_row"), st.sampled_from(["rows.0", "rows.1"]))
    | st.sampled_from([("add_row", "rows"), ("move_row", "rows.1", 0), ("confirm_rest", "rows.0")])
    | st.sampled_from([("confirm_rest",), ("undo",), ("redo",), ("reject", "no"), ("restore",)]),
    max_size=12,
)
ids = map(str, count())


def picture(session):
    return session.status, [(p, f.status, f.value) for p, f in session.fields.items()]


def play(add, moves):
    edges = [{"sources": ["a", "rows"], "target": "total"}]
    evidence = (claim(path, 1) for path in ("a", "b.x", "rows.0.x", "total"))
    session = add(*evidence, id=next(ids), dependencies=edges)
    for name, *arguments in moves:
        before = picture(session)
        try:
            getattr(session, name)(*arguments, reviewer="ana")
        except LangStateError:
            assert picture(session) == before
    return session


@given(steps, paths)
def test_undo_restores_every_status_and_redo_restores_the_step(add, moves, path):
    session = play(add, moves)
    before = picture(session)
    with suppress(LangStateError):
        session.confirm(path, 3, reviewer="ana")
    if (after := picture(session)) != before:
        session.undo(reviewer="ana")
        assert picture(session) == before
        session.redo(reviewer="ana")
        assert picture(session) == after


@given(steps)
def test_exports_and_counts_agree_with_the_log(add, workspace, moves):
    session, project = play(add, moves), workspace.project("p")
    (exported,) = project.export(status="all", session=session.id)
    assert (exported["status"], exported["data"]) == (session.status, session.data)
    assert session.canonical.to_nested() == session.data
    assert project.progress().complete == len(project.sessions(status="complete"))
