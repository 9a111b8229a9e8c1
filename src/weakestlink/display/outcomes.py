"""What a rule concludes, in words and figures, known only by its task's named outputs."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from attrs import frozen

from weakestlink.data.reading import Level
from weakestlink.display.phrases import (
    amount_words,
    digits_for,
    fenced,
    percent,
    shortened,
    spelled,
)
from weakestlink.rules.rule import Rule, Rules
from weakestlink.tasks.cutoffs import cutoff_of
from weakestlink.tasks.outputs import Output
from weakestlink.tasks.task import Task
from weakestlink.wording import counted, is_showable

_LONGEST_NAME = 24
_UNKNOWN = "unknown"


class Gauge(NamedTuple):
    """One output that is a number, and its `title` in words.

    `words` spells a value of it, and `plain` does so with no commas between its thousands.
    """

    output: Output
    title: str
    words: Callable[[float], str]
    plain: Callable[[float], str]

    def of(self, rule: Rule) -> float:
        """A rule's own rate, if it reports one, or else the output."""
        return float(self.output.of(rule.value)) if rule.rate is None else rule.rate


@frozen
class Voice:
    """Says what the rules of one model conclude.

    The first of the `gauges` colours a picture. Beside a `label` it is the rate of a class: of
    `about`, or if that is None, of the one that each rule predicts. If the rates `decide`, no costs
    or cut-off move the prediction.
    """

    target: Task
    label: Output | None
    gauges: tuple[Gauge, ...]
    about: Level | None
    decide: bool

    @classmethod
    def of(cls, rules: Rules) -> "Voice":
        """The voice that suits these rules."""
        target, about = rules.schema.target, subject_of(rules)
        label, gauges = None, []
        for output in target.outputs(about):
            if not output.levels:
                gauges.append(_gauge(output, target, rules.in_full))
            elif label is None:
                label = output
        decide = target.costs is None and cutoff_of(target) is None
        return cls(target, label, tuple(gauges), about, decide)

    @property
    def shades_by_label(self) -> bool:
        """Whether there is no one figure that all rules report."""
        return self.label is not None and self.about is None

    def subject(self, most: int = _LONGEST_NAME) -> str:
        """What the first gauge measures."""
        title = shortened(self.gauges[0].title, most)
        if self.about is None:
            return title
        return f"rate of {title} = {shortened(spelled(self.about), most)}"

    def in_full(self, rule: Rule, *, lift: bool = True) -> str:
        """The conclusion, what it rests on, and any prediction that it does not imply."""
        n_rows, rate, rests_on = rule.n_rows, rule.rate, rule.evidence and f", {rule.evidence}"
        events = expected = decision = ""
        if rule.expected is not None and (rate is not None or self.label is None):
            expected = f", expect {self.gauges[0].plain(rule.expected)}"
            # Weights or shrinkage can make the rate no count of rows.
            if rate is not None and abs(rate * n_rows - (count := round(rate * n_rows))) <= 1e-6:
                events = f"{count:,} of "
        if rate is not None:
            decision = self.decision(rule)
        lifted = f", lift {lift_phrase(rule.lift)}" if lift and rule.lift is not None else ""
        rows = counted(n_rows, "row")
        return f"{self.conclusion(rule)} ({events}{rows}{rests_on}{expected}{lifted}){decision}"

    def conclusion(self, rule: Rule) -> str:
        """Each output by name, with what was measured afresh and any confidence interval."""
        first = self.gauges[0]
        bounds = f" [{', '.join(map(first.plain, rule.interval))}]" if rule.interval else ""
        if self.label is not None:
            if rule.about is None or rule.rate is None:
                return f"{first.title} = {spelled(rule.prediction)}"
            return f"{first.title} = {spelled(rule.about)} in {percent(rule.rate)}{bounds}"
        said = ""
        for gauge in self.gauges:
            said += f"{said and '; '}{gauge.title} = {gauge.plain(gauge.of(rule))}"
            if rule.mean is not None:
                seen = gauge.plain(float(gauge.output.of(rule.mean)))
                said += f", measured {seen}{bounds if gauge is first else ''}"
        return said

    def decision(self, rule: Rule) -> str:
        """`, predict ...` if the rate alone does not tell the prediction."""
        if self.label is None or rule.rate is None:
            return ""
        is_plain = rule.prediction == rule.about
        if len(self.label.levels) == 2:
            is_plain = (rule.rate > 0.5) == is_plain
        return "" if is_plain and self.decide else f", predict {spelled(rule.prediction)}"

    def in_brief(self, rules: Iterable[Rule], *, whole: bool = False) -> list[str]:
        """Conclusions for the boxes of a picture. Unless `whole`, long names are cut short."""
        known: dict[object, str] = {}  # the small nodes of a big tree mostly say the same
        return [
            known.get(key := (rule.prediction, rule.about, rule.rate))
            or known.setdefault(key, self._in_brief(rule, whole))
            for rule in rules
        ]

    def _in_brief(self, rule: Rule, whole: bool) -> str:
        def cut(words: str, most: int = _LONGEST_NAME) -> str:
            return words if whole else shortened(words, most)

        first = self.gauges[0]
        if rule.about is not None:
            head = cut(spelled(rule.about))
            if not isinstance(rule.about, str):  # "1 in 20%" would read as odds
                head = f"{cut(first.title)} = {head}"
            return f"{head} in {first.words(first.of(rule))}{cut(self.decision(rule), 48)}"
        if len(self.gauges) == 1 and first.output.title == self.target.name:  # the root names it
            return first.words(first.of(rule))
        return "; ".join(f"{cut(g.title)} = {g.words(g.of(rule))}" for g in self.gauges)


def subject_of(rules: Rules) -> Level | None:
    """The class that all of `rules` report on, if it is their class of interest."""
    positive = rules.positive
    return None if positive is None or {rule.about for rule in rules} - {positive} else positive


def lift_phrase(lift: float) -> str:
    """A lift to two figures or more."""
    return f"{lift:.2f}" if lift < 0.995 else f"{lift:.1f}"


def title_words(title: str, target: Task) -> str:
    """A title is a column's name, and is spelled as one, or else the task's own words."""
    return spelled(title) if title in target.columns or not is_showable(title) else fenced(title)


def _gauge(output: Output, target: Task, rules: Sequence[Rule]) -> Gauge:
    title = title_words(output.title, target)
    if output.is_share:
        return Gauge(output, title, _share, _share)
    values: list[Any] = [output.of(rule.value) for rule in rules]
    digits = digits_for(filter(math.isfinite, values))
    return Gauge(output, title, *(amount_words(digits, way, _UNKNOWN) for way in (True, False)))


def _share(number: float) -> str:
    return percent(number) if number == number else _UNKNOWN
