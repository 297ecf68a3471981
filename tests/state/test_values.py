from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given

from langstate import InvalidInput, dumps, loads
from langstate.state.values import exact, from_text, gist, identity
from tests import samples


@pytest.mark.parametrize(
    "text",
    [
        '"00042"',
        "9007199254740993",
        "12345678901234567.89",
        "240.00",
        "0.00000012",
        "1e5",
        "-0.0",
        '"👩‍👩‍👧 发票\\r\\n"',
        '[{},[],false,0,""]',
    ],
)
def test_json_comes_out_as_it_went_in(text):
    assert dumps(loads(text)) == text
    assert dumps(exact(loads(text))) == text


@given(samples.values)
def test_any_value_reads_back(value):
    assert identity(loads(dumps(value))) == identity(value)


def test_true_one_and_the_text_one_differ_but_one_point_zero_is_one():
    assert len({identity(v) for v in (True, 1, "1", [1], [True], {"a": 1}, {"a": True})}) == 7
    assert identity([1]) == identity([Decimal("1.0")])


def test_text_agrees_across_case_and_spacing_but_not_across_digits():
    assert gist(" Fen  Ditton") == gist("fenditton")
    assert gist("1 1/2") != gist("11/2")


def test_python_objects_become_exact_values():
    assert exact((0.1, date(2027, 3, 14))) == [Decimal("0.1"), "2027-03-14"]


@pytest.mark.parametrize("value", [float("nan"), Decimal("Infinity"), "\ud800", {1: 2}, object()])
def test_what_json_cannot_hold_is_refused(value):
    with pytest.raises(InvalidInput):
        exact([value])


def test_typed_text_is_read_as_the_chosen_kind():
    assert from_text("00042", "text") == "00042"
    assert from_text(" 1.50 ", "number") == Decimal("1.50")
    assert from_text("False", "boolean") is False
    with pytest.raises(InvalidInput, match="not a number"):
        from_text("true", "number")
