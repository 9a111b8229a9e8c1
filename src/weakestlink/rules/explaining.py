"""The rule that each row meets."""

from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np
from attrs import evolve, frozen

from weakestlink._engine.deferring import collecting_later
from weakestlink.data.conforming import open_rows
from weakestlink.data.dataset import Dataset
from weakestlink.data.encoding import encode_columns
from weakestlink.data.tables import Table
from weakestlink.numerics import Ints
from weakestlink.rules.extraction import extract_rules
from weakestlink.rules.matching import first_met, used_positions
from weakestlink.rules.rule import Rule, Rules, RulesOrFit, rules_of
from weakestlink.tree.prediction import apply
from weakestlink.tree.tree import Tree
from weakestlink.wording import counted


@frozen(eq=False, repr=False)
class Explanations(Sequence[Rule | None]):
    """For each row of a table, the one of `rules` that it met, or None if it met none."""

    rules: Rules
    _positions: Ints

    @property
    def numbers(self) -> Ints:
        """The number of each row's rule, or 0 if it met none."""
        numbers = np.array([*(rule.number for rule in self.rules.in_full), 0])
        return numbers.take(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Rule | None]:
        return map((*self.rules, self.rules.otherwise).__getitem__, self._positions.tolist())

    @overload
    def __getitem__(self, row: int) -> Rule | None: ...
    @overload
    def __getitem__(self, row: slice) -> "Explanations": ...
    def __getitem__(self, row: int | slice) -> "Rule | Explanations | None":
        if isinstance(row, slice):
            return evolve(self, positions=self._positions[row])
        position = int(self._positions[row])
        return self.rules[position] if position < len(self.rules) else self.rules.otherwise

    def __repr__(self) -> str:
        return f"Explanations({counted(len(self), 'row')}, {self.rules!r})"

    def __str__(self) -> str:
        from weakestlink.display.text import explanations_text  # a display hook may import upwards

        return explanations_text(self)


@collecting_later()
def explain(rules: RulesOrFit | Tree, table: Table) -> Explanations:
    """The rule that each row meets, among some rules or those of a tree.

    >>> from weakestlink import dataset, grow
    >>> tree = grow(dataset({"x": [1, 2, 8, 9], "y": ["a", "a", "b", "b"]}, "y"))
    >>> print(explain(tree, {"x": [7]}))
    row 0, rule 2: IF x >= 5 THEN y = b in 100.0% (2 rows, lift 2.0)
    """
    if isinstance(rules, Tree):
        return Explanations(extract_rules(rules), apply(rules, table) - 1)
    rules = rules_of(rules)
    return Explanations(rules, positions_met(rules, table))


def positions_met(rules: Rules, table: Table) -> Ints:
    """For each row of a table or a dataset, its first rule's position, or else `len(rules)`."""
    schema = rules.schema
    if isinstance(table, Dataset) and table.schema.columns == schema.columns:
        cells, rows, held = table.store.x, table.rows, list(range(len(schema.columns)))
    else:
        columns = open_rows(table, schema)
        held = used_positions(rules)
        cells = np.array(encode_columns(columns, schema, held)).reshape(len(held), columns.n_rows)
        rows = np.arange(columns.n_rows)
    starts = {schema.columns[at].name: line * cells.shape[1] for line, at in enumerate(held)}
    return first_met(rules, cells.ravel(), rows, starts)
