from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from langstate import Schema
from langstate.schema.typed import readings
from langstate.state.values import as_text
from tests.samples import record_of

SCHEMA = Schema.from_document(
    record_of(
        number="number",
        integer="integer",
        boolean="boolean",
        string="string",
        date={"type": "string", "format": "date"},
        moment={"type": "string", "format": "date-time"},
        enum={"enum": ["gluten-free", "IN_PROGRESS", "A-1", "A1"]},
    )
)


def read(field, text, locale=None):
    """The valid readings, as text."""
    shape = SCHEMA.at(field)
    return [as_text(value) for value in readings(text, shape, locale) if not shape.problem(value)]


@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("number", "$1,234.50", "1234.50"),
        ("number", "1.234,50 €", "1234.50"),
        ("number", "1\u202f234,5", "1234.5"),
        ("number", "CHF 1'234.50", "1234.50"),
        ("number", "₹12,34,567", "1234567"),
        ("number", "(45.00)", "-45.00"),
        ("number", "-$45", "-45"),
        ("number", "45.00-", "-45.00"),
        ("number", "١٢٣٫٥", "123.5"),
        ("number", "１２，０００，０００円", "12000000"),
        ("number", "0.125", "0.125"),
        ("number", "$.50", "0.50"),
        (
            "number",
            "$12,345,678,901,234,567,890,123,456,789,012.34",
            "12345678901234567890123456789012.34",
        ),
        ("integer", "1,234", "1234"),
        ("integer", "3.0", "3"),
        ("integer", "007", "7"),
        ("boolean", " Yes", "true"),
        ("boolean", "N", "false"),
        ("string", "$1,234.50", "$1,234.50"),
        ("date", "14 March 2027", "2027-03-14"),
        ("date", "Mar 14th, 2027", "2027-03-14"),
        ("date", "14. März 2027", "2027-03-14"),
        ("date", "2027年3月14日", "2027-03-14"),
        ("date", "14/03/2027", "2027-03-14"),
        ("date", "Sa., 13.03.2027", "2027-03-13"),
        ("number", "1.234,-", "1234.00"),
        ("moment", "14 March 2027 at 9:30 pm GMT+02:00", "2027-03-14T21:30:00+02:00"),
        ("date", "3/3/2027", "2027-03-03"),
        ("moment", "2027-03-14 09:30 +01:00", "2027-03-14T09:30:00+01:00"),
        ("enum", "Gluten Free", "gluten-free"),
        ("enum", "in progress", "IN_PROGRESS"),
        ("enum", "a1", "A1"),
    ],
)
def test_text_is_read_as_the_fields_type(field, text, expected):
    assert read(field, text) == [expected]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        *(("number", text) for text in ("5k", "2 kg", "1,23,4", "12 34", "1-2", "(45", "NaN", "")),
        *(
            ("date", text)
            for text in ("14 March", "March 2027", "tomorrow", "31/02/2027", "5 days ago")
        ),
        ("integer", "2.5"),
        ("number", "5²"),
        ("number", "12 ft"),
        ("date", "14-15 March 2027"),
        ("date", "03/04/2027 UTC"),
        ("moment", "14 March 2027 10:00 IST"),
        ("moment", "14 March 2027 UTC"),
        ("boolean", "maybe"),
        ("moment", "2027-03-14 09:30"),
        ("string", 42),
    ],
)
def test_nothing_is_made_up_for_text_that_does_not_say_it(field, text):
    assert read(field, text) == []


@pytest.mark.parametrize(
    ("field", "text", "american", "german"),
    [
        ("date", "03/04/2027", "2027-03-04", "2027-04-03"),
        ("date", "Sat 03/04/2027", "2027-03-04", "2027-04-03"),
        ("number", "1,234", "1234", "1.234"),
        ("number", "1.234", "1.234", "1234"),
    ],
)
def test_only_a_locale_settles_what_is_ambiguous(field, text, american, german):
    assert sorted(read(field, text)) == sorted([american, german])
    assert (read(field, text, "en_US"), read(field, text, "de_DE")) == ([american], [german])


@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "pt_BR", "sv_SE", "nl_NL"]),
    st.sampled_from(["standard", "accounting"]),
)
def test_money_reads_back_however_a_locale_writes_it(amount, locale, style):
    text = format_currency(amount, "EUR", locale=locale, format_type=style)
    assert list(map(Decimal, read("number", text))) == [amount]
