import pytest
from hypothesis import given
from hypothesis import strategies as st

from langstate import InvalidInput, flatten, nest
from langstate.state.paths import join, split
from tests import samples


@given(st.lists(samples.keys | st.integers(0, 99), min_size=1, max_size=5))
def test_segments_survive_a_path(segments):
    assert split(join(segments)) == tuple(segments)


@given(samples.records)
def test_nested_json_survives_flattening(record):
    assert nest(flatten(record)) == record


def test_dots_stars_and_digit_keys_are_escaped():
    nested = {"a.b": {"2027": ["x"], "*": []}}
    assert flatten(nested) == {r"a\.b.\2027.0": "x", r"a\.b.\*": []}


def test_a_list_closes_up_over_absent_rows():
    assert nest({"a.10": "z", "a.2": "y"}) == {"a": ["y", "z"]}


@pytest.mark.parametrize("flat", [{"a": 1, "a.b": 2}, {"a.b": 2, "a": {}}, {"a.0": 1, "a.b": 2}])
def test_values_that_no_json_could_hold_together_are_refused(flat):
    with pytest.raises(InvalidInput, match="together"):
        nest(flat)
