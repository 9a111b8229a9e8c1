"""Rules and trees as plain text."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from weakestlink.display.arrivals import splits_at
from weakestlink.display.asking import asked_by
from weakestlink.display.cards import leaves_below
from weakestlink.display.node_rules import Model
from weakestlink.display.notes import notes_on
from weakestlink.display.outcomes import Voice
from weakestlink.display.phrases import condition_phrase
from weakestlink.display.tables import choice_sentence, curve_table
from weakestlink.rules.conditions import anything, divide
from weakestlink.rules.explaining import Explanations
from weakestlink.rules.rule import Rule, Rules, RulesOrFit, rules_of
from weakestlink.selection.curve import Curve
from weakestlink.tree.tree import Tree
from weakestlink.wording import counted

_MOST_LINES = 200
_DEEPEST = 30
_MOST_ROWS = 20
_SAID = attrgetter(
    "prediction", "n_rows", "lift", "about", "rate", "mean", "interval", "evidence", "expected"
)


def to_text(rules: RulesOrFit) -> str:
    """Numbered IF-THEN rules, with notes on values that training never saw.

    >>> from weakestlink import dataset, extract_rules, grow
    >>> data = dataset({"x": [1, 2, 8, 9, None], "y": ["a", "a", "b", "b", "a"]}, "y")
    >>> print(to_text(extract_rules(grow(data))))
    1. IF (x < 5 or missing)
       THEN y = b in 0.0% (3 rows, lift 0.00)
    2. IF x >= 5
       THEN y = b in 100.0% (2 rows, lift 2.5)
    """
    rules = rules_of(rules)
    listed = rules.in_full
    asked, numbers = asked_by(listed, rules.schema), [str(rule.number) for rule in listed]
    width = max(map(len, numbers), default=0)
    then = f"\n{'':{width}}  THEN "
    lines = [
        f"{number.rjust(width)}. {premise and 'IF '}{premise or _unasked(rule, rules)}{then}{said}"
        for rule, number, premise, said in zip(
            listed, numbers, asked.phrases(), conclusions(rules), strict=True
        )
    ] or ["No rules."]
    notes = notes_on(rules, asked)
    return "\n".join([*lines, "", *notes] if notes else lines)


def fit_text(tree: Tree, curve: Curve, rules: Rules, *, table: bool = False) -> str:
    """The rules of a fit, then how their tree was chosen: in a line, or with the whole `table`."""
    step = curve.path.step_of(tree)
    choice = curve_table(curve, chosen=step) if table else choice_sentence(curve, step)
    return f"{to_text(rules)}\n\n{choice}"


def explanations_text(explanations: Explanations) -> str:
    """The first rows, each with the rule that it met."""
    rules, shown = explanations.rules, list(explanations[:_MOST_ROWS])
    met = [rule for rule in shown if rule is not None]
    outcome = Voice.of(rules).in_full
    phrases = iter(premises(rules, met))
    lines = [
        f"row {row}: no rule"
        if rule is None
        else f"row {row}, rule {rule.number}: "
        f"{'IF ' if rule.conditions else ''}{next(phrases)} THEN {outcome(rule)}"
        for row, rule in enumerate(shown)
    ]
    rest = len(explanations) - len(shown)
    return "\n".join(lines + [f"... and {counted(rest, 'more row')}"] * (rest > 0))


def premises(rules: Rules, some: Sequence[Rule] | None = None) -> list[str]:
    """What each of the rules asks, or each of `some` of them; OTHERWISE or ALWAYS if nothing."""
    listed = rules.in_full if some is None else some
    pairs = zip(listed, asked_by(listed, rules.schema).phrases(), strict=True)
    return [premise or _unasked(rule, rules) for rule, premise in pairs]


def _unasked(rule: Rule, rules: Rules) -> str:
    return "OTHERWISE" if rule is rules.otherwise and len(rules) else "ALWAYS"


def conclusions(rules: Rules) -> list[str]:
    """What each of the rules concludes."""
    listed, say = rules.in_full, Voice.of(rules).in_full
    if listed and listed[0].expected is not None:
        return list(map(say, listed))
    known: dict[object, str] = {}  # the small leaves of an unpruned tree mostly say the same
    return [known.get(key := _SAID(rule)) or known.setdefault(key, say(rule)) for rule in listed]


def outline(tree: Tree) -> str:
    """A tree as an indented list of its nodes. A large one is shown down to the depth that fits."""
    counts = np.bincount(tree.depths).cumsum()
    deepest = min(_DEEPEST, max(1, int(counts.searchsorted(_MOST_LINES, side="right")) - 1))
    at = np.flatnonzero(tree.depths <= deepest).tolist()
    rules = Model(tree).rules_at(at)
    voice, lines, phrases = Voice.of(rules), [], {0: "all rows"}
    for index, split, rule, n_leaves in zip(
        at, splits_at(tree, at), rules, leaves_below(tree, at), strict=True
    ):
        line = f"{'  ' * tree.depths[index]}{phrases[index]}: {voice.in_full(rule, lift=False)}"
        if split is None:
            line += " *"
        elif tree.depths[index] == deepest:
            line += f" ... {counted(n_leaves, 'leaf', 'leaves')} below"
        else:
            column = tree.schema.column(split.column)
            sides = divide(anything(column), split, column)
            for child, side in zip(tree.children(index), sides, strict=True):
                phrases[child] = condition_phrase(side, column, gaps=True)
        lines.append(line)
    return "\n".join(lines)
