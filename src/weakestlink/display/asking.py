"""What some rules ask of each column. Rules share their conditions, so each is handled once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from weakestlink.data.column import Column
from weakestlink.data.schema import Schema
from weakestlink.display.phrases import condition_phrases
from weakestlink.rules.conditions import Condition
from weakestlink.rules.rule import Rule


class Asked(NamedTuple):
    """The distinct conditions of `rules` on each of some `columns`, in the schema's order.

    `keys` has the identity of every condition, rule after rule.
    """

    rules: Sequence[Rule]
    columns: list[tuple[Column, list[Condition]]]
    keys: list[int]

    def phrases(self) -> list[str]:
        """Each rule's conditions in words; nothing if it has none."""
        known: dict[int, str] = {}
        for column, conditions in self.columns:
            words = condition_phrases(conditions, column, gaps=column.has_missing)
            known.update(zip(map(id, conditions), words, strict=True))
        words, end = list(map(known.__getitem__, self.keys)), 0
        return [" AND ".join(words[end : (end := end + len(r.conditions))]) for r in self.rules]


def asked_by(rules: Sequence[Rule], schema: Schema) -> Asked:
    """Gather the conditions of some rules by column."""
    every: list[Condition] = []
    for rule in rules:
        every += rule.conditions
    keys, by_name = list(map(id, every)), defaultdict(list)
    for condition in dict(zip(keys, every, strict=True)).values():
        by_name[condition.column].append(condition)
    columns = map(schema.columns.__getitem__, sorted(map(schema.position, by_name)))
    return Asked(rules, [(column, by_name[column.name]) for column in columns], keys)
