"""Rules as a DMN 1.3 decision table."""

import datetime as dt
import math
import re
import string
from collections.abc import Iterator
from decimal import Decimal
from html import escape
from typing import Literal

from attrs import evolve

from weakestlink._engine.deferring import collecting_later
from weakestlink.data.column import Column
from weakestlink.data.reading import PADDING, Level
from weakestlink.export import readings
from weakestlink.export.answers import RULE, Answer, answers_of
from weakestlink.export.checks import Check, tabulated, used_columns
from weakestlink.export.spelling import (
    XML_DECLARATION,
    attribute,
    check_for_xml,
    variables,
)
from weakestlink.rules.rule import Rules, RulesOrFit, rules_of

_MODEL = "https://www.omg.org/spec/DMN/20191111/MODEL/"
_CAMUNDA = "http://camunda.org/schema/1.0/dmn"
_DAYS_OF_HISTORY = 180
_TYPES = {"text": "string", "numbers": "number", "booleans": "boolean", "nothing": "Any"}
_ESCAPES = {ord(plain): f"\\{code}" for plain, code in zip('\\"\n\r\t', '\\"nrt', strict=True)}
_KEYWORDS = re.compile(
    r"\b(and|between|else|every|external|false|for|function|if|in|instance|not|null|of|or"
    r"|return|satisfies|some|then|true)\b"
)
_TAKEN = {
    "date",
    "time",
    "duration",
    "prediction",
    "rule",
    "probability",
    "decision",
    "readable",
    "place",
}


@collecting_later()
def to_dmn(rules: RulesOrFit, *, engine: Literal["camunda"] | None = None) -> str:
    """A DMN 1.3 file with one first-hit decision table, named `decision`.

    Its outputs are `prediction`, `rule` and, for classes, the `probability` of the class of
    interest. An input has its column's name, or if FEEL forbids that, has it as its label.
    For Camunda, names have no spaces, and dates come as text.
    """
    rules = rules_of(rules)
    if engine not in (None, "camunda"):
        raise ValueError(f"engine must be 'camunda' or None, not {engine!r}")
    columns, target, camunda = used_columns(rules), rules.schema.target, engine == "camunda"
    first, *rest = answers_of(rules)
    check_for_xml([*columns, evolve(first.column, name=target.name)], "DMN")
    names = variables(columns, lambda name: _is_usable(name) and not (camunda and " " in name))
    extension = f' xmlns:camunda="{_CAMUNDA}"' * camunda
    lines = [
        XML_DECLARATION,
        f'<definitions xmlns="{_MODEL}"{extension} id="rules" name={attribute(target.name)} '
        'namespace="urn:weakestlink:rules" exporter="weakestlink">',
    ]
    for at, column in enumerate(columns, 1):
        name = attribute(names[column.name])
        kind = "string" if camunda and column.content == "dates" else _type_of(column)
        lines += [
            f'  <inputData id="data_{at}" name={name} label={attribute(column.name)}>',
            f'    <variable name={name} typeRef="{kind}"/>',
            "  </inputData>",
        ]
    history = f' camunda:historyTimeToLive="{_DAYS_OF_HISTORY}"' * camunda
    lines += [
        f'  <decision id="decision" name="decision"{history}>',
        '    <variable name="decision"/>',
    ]
    lines += [
        f'    <informationRequirement><requiredInput href="#data_{at}"/></informationRequirement>'
        for at in range(1, len(columns) + 1)
    ]
    lines.append('    <decisionTable id="table" hitPolicy="FIRST">')
    table = _table(rules, columns, names, [first, RULE, *rest], camunda=camunda)
    lines += [f"      {line}" for line in table]
    return "\n".join([*lines, "    </decisionTable>", "  </decision>", "</definitions>\n"])


def _table(
    rules: Rules,
    columns: list[Column],
    names: dict[str, str],
    answers: list[Answer],
    *,
    camunda: bool,
) -> Iterator[str]:
    rows = list(tabulated(rules, _input_entries))
    doubled = {name for _, cells in rows for name, pair in cells.items() if pair[1] != _ANY}
    inputs = [(each, side) for each in columns for side in range(1 + (each.name in doubled))]
    for at, (column, _) in enumerate(inputs, 1):
        name = names[column.name]
        # Camunda's two engines name the types of dates differently, and both can do without.
        kind = None if camunda and column.content == "dates" else _type_of(column)
        yield _input(f"input_{at}", name, kind, _value(column, name, camunda=camunda))
    if tests := [_is_readable(each, names[each.name], camunda=camunda) for each in columns]:
        yield _input("readable", "readable", "boolean", " and ".join(tests))
    outputs = variables([answer.column for answer in answers], str.isidentifier)
    for answer in answers:
        name, kind = attribute(outputs[answer.name]), _type_of(answer.column)
        yield f'<output id={name} name={name} label={name} typeRef="{kind}"/>'
    for at, (rule, cells) in enumerate(rows, 1):
        yield f'<rule id="row_{at}">'
        yield from [cells.get(column.name, (_ANY, _ANY))[side] for column, side in inputs]
        yield from [_entry("input", "not(false)")] * bool(tests)
        yield from [_entry("output", _literal(answer.of(rule))) for answer in answers]
        yield "</rule>"


def _input(key: str, label: str, kind: str | None, feel: str) -> str:
    typed = f' typeRef="{kind}"' if kind else ""
    expression = (
        f"<inputExpression{typed}><text>{escape(feel, quote=False)}</text></inputExpression>"
    )
    return f'<input id="{key}" label={attribute(label)}>{expression}</input>'


def _value(column: Column, name: str, *, camunda: bool) -> str:
    """FEEL for a cell as the model reads it."""
    content, codes = column.content, []
    if content == "text":
        return _level(column, name)
    if content == "numbers":
        codes = [_literal(code) for code in readings.gap_numbers(column) if math.isfinite(code)]
    elif content == "dates":
        codes = [_bound(code, column) for code in readings.gap_moments(column)]
        if camunda:
            name = f"(if {name} = null then null else {_type_of(column)}({name}))"
    is_code = " or ".join(f"{name} = {code}" for code in codes)
    return f"if {is_code} then null else {name}" if codes else name


def _level(column: Column, name: str) -> str:
    """Rules keep the levels' own spelling, for engines that skip an input's expression."""
    reading, keys, key = column.reading, column.keys, name
    if reading.trims:
        key = f'replace({key}, {_literal(f"^[{PADDING}]+|[{PADDING}]+$")}, "")'
    if reading.folds_case and all(map(str.isascii, keys)):
        key = f"lower case({key})"
    elif reading.folds_case:  # `lower case` would fold more than A to Z
        for letter in sorted(set("".join(keys)).intersection(string.ascii_lowercase)):
            key = f'replace({key}, "{letter.upper()}", "{letter}")'
    if any(text != level for text, level in keys.items()):
        texts, levels = (", ".join(map(_literal, each)) for each in (keys, keys.values()))
        key = f"(for place in index of([{texts}], {key}) return [{levels}][place])[1]"
    return name if key == name else f"if {name} instance of string then {key} else null"


def _is_readable(column: Column, name: str, *, camunda: bool) -> str:
    """FEEL takes a value of another type for null, which would pass for a missing one."""
    kind = _type_of(column)
    test = f"{name} instance of {kind}"
    if camunda and column.content == "dates":
        test = f"{kind}({name}) != null"
    elif column.reading.unit == "%":  # a bare 5 may be 5% or 500%
        share = _value(column, name, camunda=camunda)
        test = f"({test}) and (({share}) = null or abs({name}) <= 1)"
    return f"({name} = null or ({test}))"


def _entry(side: str, feel: str) -> str:
    return f"  <{side}Entry><text>{escape(feel, quote=False)}</text></{side}Entry>"


_ANY = _entry("input", "-")


def _input_entries(column: Column, check: Check) -> list[str]:
    return [_entry("input", tests) for tests in _tests(column, check)]


def _tests(column: Column, check: Check) -> tuple[str, str]:
    """Two unary tests that a value must both pass. The second is nearly always `-`."""
    form, values, gap_passes = check
    if form == "all":
        return "not(null)", "-"
    if form == "none":
        return "null", "-" if gap_passes else "not(null)"
    if form != "range":  # null equals no level, which is just what both forms ask
        levels = ",".join(map(_literal, values))
        return levels if form == "in" else f"not({levels})", "-"
    low, high = (value if value is None else _bound(value, column) for value in values)
    gap = "null," if gap_passes else ""
    if low is None or high is None:
        return gap + (f"< {high}" if low is None else f">= {low}"), "-"
    # One engine drops an interval that shares a list with null, and says nothing.
    return (f"null,>= {low}", f"null,< {high}") if gap_passes else (f"[{low}..{high})", "-")


def _bound(value: float | dt.date, column: Column) -> str:
    if not isinstance(value, dt.date):
        return _literal(value)
    if column.kind == "datetime":
        return f'date and time("{value.isoformat().replace("+00:00", "Z")}")'
    if isinstance(value, dt.datetime):  # FEEL compares a date only with a date
        value = value.date() + dt.timedelta(days=1)
    return f'date("{value}")'


def _literal(value: Level) -> str:
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPES)}"'
    text = str(value).lower()
    return f"{Decimal(text):f}" if "e-" in text or "e+" in text else text.removesuffix(".0")


def _type_of(column: Column) -> str:
    if column.kind in ("date", "datetime"):
        return "date" if column.kind == "date" else "date and time"
    return _TYPES[column.content]


def _is_usable(name: str) -> bool:
    is_words = all(word.isidentifier() for word in name.split(" "))
    return is_words and name not in _TAKEN and not _KEYWORDS.search(name)
