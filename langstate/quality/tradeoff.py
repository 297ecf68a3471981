"""An estimate of the trade between the error allowed and the work left."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from langstate.quality.learning import examples, fit
from langstate.review.chances import Model, Text, options
from langstate.review.sheet import Sheet

_FEWEST = 50  # answers


@dataclass
class Tradeoff:
    """Each point is an error among accepted fields, and the share of fields left for people."""

    answers: int = 0
    sessions: list[str] = field(default_factory=list)  # that the answers are from
    points: list[tuple[float, float]] = field(default_factory=list)


def tradeoff(reviewed: Mapping[str, Sheet], sample: Iterable[Sheet]) -> Tradeoff:
    taught = {name: list(examples(sheet, sheet.log.rulings)) for name, sheet in reviewed.items()}
    answers = [answer for found in taught.values() for answer in found]
    result = Tradeoff(len(answers), [name for name, found in taught.items() if found])
    if len(answers) < _FEWEST:
        return result
    model, risks = Model(fit(answers)), []
    for sheet in sample:
        text = Text(sheet.log.sources)
        offered = (options(f.question, text) for f in sheet.fields.values() if f.candidates)
        risks += [1 - next(model.ranked(each))[0] for each in offered]
    totals = list(accumulate(sorted(risks)))
    counts = sorted({-(-len(totals) * step // 50) for step in range(1, 51)} - {0})
    result.points = [(totals[count - 1] / count, 1 - count / len(totals)) for count in counts]
    return result
