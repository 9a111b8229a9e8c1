"""The pieces of SQL that a model's conditions and answers become."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

from weakestlink.data.column import Column
from weakestlink.data.reading import Level
from weakestlink.export.answers import RULE, answers_of
from weakestlink.export.checks import Check
from weakestlink.export.cleaning import VALUE, Cleaning, among, cleaning
from weakestlink.export.dialects import Dialect
from weakestlink.export.spelling import refuse_characters, texts_of
from weakestlink.rules.rule import Rule, Rules
from weakestlink.wording import listed

_NOT_IN_SQL = re.compile("[\x00\ud800-\udfff]")


class SqlWriter:
    """Spells one export's checks and answers, and remembers the columns that it has met.

    Checks clean their column themselves, unless `aliases` name the columns as already cleaned.
    """

    def __init__(
        self, rules: Rules, dialect: Dialect, aliases: dict[str, str] | None = None
    ) -> None:
        self.rules, self.dialect, self.aliases = rules, dialect, aliases or {}
        self.double, self.bound = cache(dialect.double), cache(self._bound)
        self._unless_false = dialect.unless_false.split("{}")
        self.cleanings: dict[str, Cleaning] = {}
        self.values: dict[str, str] = {}
        self.namesakes: dict[object, list[str]] = defaultdict(list)
        for column in rules.schema.columns:
            if not _NOT_IN_SQL.search(column.name):
                self.namesakes[dialect.name_key(column.name)].append(column.name)

    def answers(self, output: str, positive: Level | None = None) -> Callable[[Rule], str]:
        target = self.rules.schema.target.name
        known = {each.name: each for each in [*answers_of(self.rules, positive), RULE]}
        if output not in known:
            raise ValueError(
                f"for the target {target!r}, output must be one of {listed(known)}, not {output!r}"
            )
        answer = known[output]
        if answer is RULE:
            return lambda rule: str(rule.number)
        if not answer.levels:
            return lambda rule: self.double(float(answer.of(rule)))
        refuse_characters(_NOT_IN_SQL, "SQL", target, answer.levels)
        labels = {label: self.literal(label) for label in answer.levels}
        return lambda rule: labels[answer.of(rule)]

    def literal(self, value: Level) -> str:
        if isinstance(value, str):
            return self.dialect.text(value)
        if isinstance(value, bool):
            return self.dialect.booleans[value]
        return self.double(float(value)) if isinstance(value, float) else str(value)

    def check(self, column: Column, check: Check) -> str:
        return self.template(column, check, self.values.get(column.name) or self.value_of(column))

    def value_of(self, column: Column) -> str:
        """The expression for a column's cleaned value."""
        if column.name not in self.cleanings:
            self.refuse_unwritable(column)
            self.cleanings[column.name] = cleaning(column, self.dialect)
            self.values[column.name] = self.value(column.name)
        return self.values[column.name]

    def template(self, column: Column, check: Check, value: str = VALUE) -> str:
        """A check, by default with `VALUE` in place of the column's value."""
        form, values, gap_passes = check
        if column.name not in self.cleanings:
            self.value_of(column)
        if form == "all":
            return f"{value} IS NOT NULL"
        if form == "none":
            return f"{value} IS NULL" if gap_passes else "1 = 0"
        if form == "range":
            name, (low, high) = column.name, values
            above = "" if low is None else f"{value} >= {self.bound(name, low)}"
            below = "" if high is None else f"{value} < {self.bound(name, high)}"
            test = f"{above} AND {below}" if above and below else above or below
        else:
            literals = self.cleanings[column.name].literals
            spelled = [literal for level in values for literal in literals[level]]
            test = among(value, spelled, negated=form == "not in")
        if not gap_passes:
            return test
        if self.aliases:
            return f"({test} OR {value} IS NULL)"
        return test.join(self._unless_false)

    def value(self, name: str) -> str:
        return self.aliases.get(name) or self.cleanings[name].value

    def guards(self, name: str) -> list[str]:
        """Tests for a cell that cannot be read, in a column that some check has asked about."""
        return [guard.replace(VALUE, self.value(name)) for guard in self.cleanings[name].guards]

    def _bound(self, name: str, bound: Any) -> str:
        if not isinstance(bound, float):
            return self.dialect.moment(bound)
        exact = self.double(bound)
        if self.dialect.misreads_text and exact != repr(bound) and float(f"{bound:.15g}") == bound:
            is_text = self.dialect.is_text.format(self.dialect.name(name))
            return f"iif({is_text}, {bound!r}, {exact})"
        return exact

    def name(self, name: str, role: str = "column") -> str:
        dialect = self.dialect
        refuse_characters(_NOT_IN_SQL, "SQL", name, [name])
        if dialect.not_in_names:
            refuse_characters(dialect.not_in_names, f"a {dialect.title} name", name, [name])
        if not name:
            raise ValueError(f"SQL cannot name the {role} ''; rename it")
        return dialect.name(name)

    def refuse_unwritable(self, column: Column) -> None:
        name = column.name
        refuse_characters(_NOT_IN_SQL, "SQL", name, texts_of(column))
        self.name(name)
        if len(alike := self.namesakes[self.dialect.name_key(name)]) > 1:
            raise ValueError(
                f"{self.dialect.title} cannot tell the columns {listed(alike)} apart; "
                "rename one and fit again"
            )
