"""Count rules afresh on other rows."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
from attrs import evolve

from weakestlink._engine.deferring import collecting_later
from weakestlink.data.dataset import Dataset
from weakestlink.data.tables import Table
from weakestlink.growth.groups import stats_by_group
from weakestlink.numerics import Floats, Ints
from weakestlink.rules.extraction import has_evidence
from weakestlink.rules.rule import MEASURED, REARRANGED, Rule, Rules, RulesOrFit, rules_of
from weakestlink.rules.totals import Totals, met_rows
from weakestlink.scoring.ranking import share_phrase
from weakestlink.tasks.grouped import Grouped
from weakestlink.wording import counted


@collecting_later()
def remeasure(
    rules: RulesOrFit, data: Dataset | Table, *, weights: Any = None, confidence: float = 0.95
) -> Rules:
    """The same rules, with the rows, support, rate or mean, and lift that they have in `data`.

    `data` is a dataset, or a table that holds the target. Each rule gains a confidence `interval`:
    Wilson's for a rate, Student's for a mean. What the rules predict does not change.

    >>> from weakestlink import dataset, extract_rules, grow
    >>> rules = extract_rules(grow(dataset({"x": [1, 2, 8, 9], "y": [0, 0, 1, 1]}, "y")))
    >>> rule = remeasure(rules, {"x": [1, 6, 7, 8, 9], "y": [0, 0, 1, 1, 1]})[1]
    >>> rule.n_rows, rule.support, rule.rate, rule.lift, rule.interval
    (4, 0.8, 0.75, 1.25, (0.3006..., 0.9544...))
    """
    rules = rules_of(rules)
    check_confidence(confidence)
    return measured_by(rules, met_rows(rules, data, weights=weights).totals(), confidence)


def measured_by(rules: Rules, totals: Totals, confidence: float) -> Rules:
    """`remeasure`, from the totals of the rows."""
    sizes = totals.known
    means, bases, *bounds = observed(rules, totals, confidence)
    has_lift = rules.schema.target.has_lift and means.ndim == 1 and np.nanmin(means) >= 0
    with np.errstate(invalid="ignore", divide="ignore"):
        lifts = means / bases if has_lift else np.full(len(means), np.nan)
    figures = sizes.n_rows, sizes.weights / sizes.weights.sum(), means, lifts, *bounds
    columns = (each.tolist() for each in figures)
    measured = list(map(_with_figures, rules.in_full, _evidence(rules, totals), *columns))
    note = (
        f"{MEASURED}{counted(int(sizes.n_rows.sum()), 'row')}; "
        f"square brackets hold {share_phrase(confidence)} confidence intervals."
    )
    notes = [each for each in rules.notes if each != REARRANGED and not each.startswith(MEASURED)]
    otherwise = None if rules.otherwise is None else measured.pop()
    return evolve(rules, rules=tuple(measured), otherwise=otherwise, notes=(*notes, note))


def observed(rules: Rules, totals: Totals, level: float) -> tuple[Floats, Floats, Floats, Floats]:
    """Each rule's rate or mean, that of all rows, and bounds; NaN where no row met the rule.

    The last of each is for the rows that met no rule.
    """
    target, about = rules.schema.target, subjects(rules)
    cells = totals.groups, totals.y, totals.weights, totals.counts
    with np.errstate(invalid="ignore", divide="ignore"):
        return target.observe(Grouped(*cells, totals.known.effective, about), level)


def subjects(rules: Rules) -> Ints:
    """The index of the class that each rule reports on, and last that for the rows of no rule."""
    target = rules.schema.target
    about = np.full(len(rules) + 1, 0 if rules.positive is None else target.index(rules.positive))
    for position, rule in enumerate(rules.in_full):
        if rule.probabilities:
            about[position] = target.index(rule.prediction if rule.about is None else rule.about)
    return about


def check_confidence(confidence: object) -> None:
    """Refuse anything but a level of confidence."""
    if not isinstance(confidence, float) or not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, such as 0.95, not {confidence!r}")


def _evidence(rules: Rules, totals: Totals) -> Iterable[str]:
    """The task's words on each rule's rows, from the sums of its own criterion."""
    target, size = rules.schema.target, len(rules) + 1
    if not has_evidence(target):
        return repeat("")
    stats = stats_by_group(target, totals.groups, totals.y, totals.weights, totals.counts, size)
    return (target.evidence(each) if each.n_rows else "" for each in stats)


def _with_figures(
    rule: Rule,
    evidence: str,
    n_rows: int,
    support: float,
    mean: Any,
    lift: float,
    low: float,
    high: float,
) -> Rule:
    seen: Any = None if not n_rows else tuple(mean) if isinstance(mean, list) else mean
    return Rule(
        rule.number,
        rule.conditions,
        rule.prediction,
        n_rows,
        support,
        lift if lift == lift else None,
        rule.probabilities,
        rule.about,
        rate=seen if rule.probabilities else None,
        mean=None if rule.probabilities else seen,
        interval=(low, high) if n_rows and low == low else None,
        evidence=evidence,
        expected=rule.expected,
        spread=rule.spread,
    )
