"""Read dates as documents write them: 14 March 2027, 03/04/2027 or 2027年3月14日."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, time
from functools import lru_cache

_NUMERIC = re.compile(
    r"(\d{1,4}) ?[-./年 ] ?(\d{1,2}) ?[-./月 ] ?(\d{1,4})[.日]?(?:[T ,]+(\d\d?:.*))?"
)
_ORDERS = ("dmy", "mdy", "ymd")
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl")
# Only what the text itself says: no "tomorrow", and no missing part filled in from today.
_STRICT = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}


def read_date(text: str, locale: str | None = None) -> list[str]:
    """Every ISO date that the text can mean. A locale settles the order of day and month."""
    return [m.date().isoformat() for m in _moments(text, locale) if m.time() == time()]


def read_moment(text: str, locale: str | None = None) -> list[str]:
    """The same for a date and time. None without a zone, which would have to be made up."""
    return [moment.isoformat() for moment in _moments(text, locale) if moment.tzinfo]


@lru_cache(maxsize=1 << 14)
def _moments(text: str, locale: str | None) -> tuple[datetime, ...]:
    text = unicodedata.normalize("NFKC", text).strip()
    if not (match := _NUMERIC.fullmatch(text)):
        return _worded(text, locale)
    found = {}
    for order in _ORDERS:
        year = "%Y" if len(match[order.index("y") + 1]) == 4 else "%y"
        with suppress(ValueError):
            pattern = "/".join(year if part == "y" else f"%{part}" for part in order)
            found[order] = datetime.strptime("/".join(match.groups()[:3]), pattern)
    if locale and (own := _order_of(locale)) in found:
        found = {own: found[own]}
    days = tuple(dict.fromkeys(found.values()))
    if not match[4]:
        return days
    return tuple(m for day in days for m in _worded(f"{day:%d %B %Y} {match[4]}", None))


def _worded(text: str, locale: str | None) -> tuple[datetime, ...]:
    if len(text) > 60 or not (re.search(r"\d", text) and re.search(r"[^\W\d]{3}", text)):
        return ()
    import dateparser  # slow to load, and seldom needed

    languages = [*([locale.partition("_")[0]] if locale else []), *_LANGUAGES]
    # With two short numbers, as in "14 Mar 27", the day is taken to come before the year.
    with suppress(ValueError, OverflowError):
        if moment := dateparser.parse(text, languages=languages, settings=_STRICT):
            return (moment,)
    return ()


def _order_of(locale: str) -> str:
    from babel.dates import get_date_format

    pattern = get_date_format("short", locale).pattern.lower()
    return "".join(sorted("dmy", key=pattern.find))
