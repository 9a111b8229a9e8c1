"""Rules as one SQL expression, or as a whole statement."""

import re
from collections.abc import Callable, Sequence

from toolz import partition_all

from weakestlink.data.reading import Level
from weakestlink.export.answers import answers_of
from weakestlink.export.checks import spelled, used_columns
from weakestlink.export.dialects import Dialect, dialect_named
from weakestlink.export.sql_writer import SqlWriter
from weakestlink.rules.rule import Rule, Rules, RulesOrFit, rules_of

LONGEST_CHAIN = 50  # each AND is a level of the parse tree, and engines stop at about 1,000
UNREADABLE = "unreadable_column"
_TERM = re.compile(r"'(?:[^']|'')*+'|\[(?:[^]]|]])*+]|\b\d[\w.]*|\w+_read\b")


def to_sql(
    rules: RulesOrFit,
    *,
    dialect: str = "sqlite",
    output: str | Sequence[str] | None = None,
    positive: Level | None = None,
    table: str | Sequence[str] | None = None,
    keep: Sequence[str] | None = None,
) -> str:
    """SQL that gives each row the model's answer, or NULL if no rule fits or a cell is unreadable.

    `dialect` is sqlite, duckdb, postgres, mysql, sqlserver, spark, bigquery or snowflake. `output`
    is "rule" or one of the task's: the "prediction" by default, or for classes the "probability"
    of `positive`, by default the class of interest.

    It is one flat `CASE` expression. Given a `table`, it is a statement that cleans each column
    once, is quicker and easier to read, and may have several outputs. They follow the columns in
    `keep`, by default all of the table's and the cleaned ones.

    >>> from weakestlink import dataset, extract_rules, grow
    >>> data = dataset({"x": [1, 2, 8, 9, None], "y": ["a", "a", "b", "b", "a"]}, "y")
    >>> print(to_sql(extract_rules(grow(data)), dialect="duckdb", table="t"))
    WITH cleaned_rows AS (
    ...
      CASE
        WHEN unreadable_column IS NOT NULL THEN NULL
        WHEN (x_read < 5e0 OR x_read IS NULL) THEN 'a'
        WHEN x_read >= 5e0 THEN 'b'
      END AS "prediction"
    FROM checked_rows
    """
    rules = rules_of(rules)
    output = answers_of(rules)[0].name if output is None else output
    outputs = [output] if isinstance(output, str) else list(dict.fromkeys(output))
    engine = dialect_named(dialect)
    if table is None and (len(outputs) > 1 or keep is not None):
        raise ValueError("an expression has one output and keeps no columns; add table=")
    if not outputs:
        raise ValueError("output must name at least one answer, such as 'prediction'")
    if positive is not None and "probability" not in outputs:
        raise ValueError("positive= names the class of a probability; add output='probability'")
    writer = SqlWriter(rules, engine, None if table is None else _aliases(rules, engine))
    answers = {name: writer.answers(name, positive) for name in outputs}
    if table is None:
        lines = _lines(writer, answers[outputs[0]])
        sql = _case(
            [*(line for name in writer.cleanings for line in refusals(writer, name)), *lines]
        )
    else:
        sql = _statement(writer, answers, table, [keep] if isinstance(keep, str) else keep)
    _check_size(sql, engine)
    return sql


def refusals(writer: SqlWriter, name: str) -> list[str]:
    """The lines of an expression that give no answer where a cell of this column is unreadable."""
    return [f"WHEN {guard} THEN NULL" for guard in writer.guards(name)]


def _lines(writer: SqlWriter, answer: Callable[[Rule], str]) -> list[str]:
    lines: list[str] = []
    for rule, checks in spelled(writer.rules, writer.check):
        if rule is writer.rules.otherwise and lines:
            lines.append(f"ELSE {answer(rule)}")
        else:
            lines.append(f"WHEN {_all_of(checks)} THEN {answer(rule)}")
    return lines


def _case(lines: list[str], start: str = "CASE", margin: str = "") -> str:
    """Lines are indented one by one, since a line break may stand inside a literal."""
    if not lines:
        return "NULL"
    return f"\n{margin}  ".join([start, *lines[:-1], f"{lines[-1]}\n{margin}END"])


def _all_of(checks: list[str]) -> str:
    while len(checks) > LONGEST_CHAIN:
        checks = [f"({' AND '.join(some)})" for some in partition_all(LONGEST_CHAIN, checks)]
    return " AND ".join(checks) or "1 = 1"


def _aliases(rules: Rules, dialect: Dialect) -> dict[str, str]:
    """A name for each cleaned column. Its ending makes it no keyword, so few need quotes."""
    taken, aliases = {column.name.lower() for column in rules.schema.columns}, {}
    for at, column in enumerate(used_columns(rules), 1):
        stem = "_".join(re.findall(r"[^\W_]+", column.name))
        if not stem[:1].isalpha() or len(stem.encode()) > 50:
            stem = f"column_{at}"
        while (alias := f"{stem}_read").lower() in taken:
            stem += f"_{at}"
        taken.add(alias.lower())
        aliases[column.name] = alias if alias.isascii() else dialect.name(alias)
    return aliases


def _statement(
    writer: SqlWriter,
    answers: dict[str, Callable[[Rule], str]],
    table: str | Sequence[str],
    keep: Sequence[str] | None,
) -> str:
    """Steps that each add columns: the cleaned cells, the first unreadable one, and the answers."""
    dialect, is_single = writer.dialect, len(answers) == 1
    lines = _lines(writer, next(iter(answers.values())) if is_single else writer.answers("rule"))
    values = [f"{each.value} AS {writer.value(name)}" for name, each in writer.cleanings.items()]
    guards = [
        f"WHEN {guard} THEN {dialect.text(name)}"
        for name in writer.cleanings
        for guard in writer.guards(name)
    ]
    lines = [f"WHEN {UNREADABLE} IS NOT NULL THEN NULL"] * bool(guards) + lines
    steps = {
        "cleaned_rows": values,
        "checked_rows": [f"{_case(guards, margin='    ')} AS {UNREADABLE}"] * bool(guards),
        "matched_rows": [f"{_case(lines, margin='    ')} AS rule_met"] * (not is_single),
    }
    shown = "*" if keep is None else ", ".join(map(writer.name, keep))
    needed = "given.*"
    if keep is not None:
        names = {dialect.name_key(name): name for name in [*keep, *writer.cleanings]}
        needed = ", ".join(map(writer.name, names.values()))
    source, parts = f"{table_name(table, writer)} AS given", []
    for step, added in steps.items():
        if added:
            fence = f"\n  {dialect.fence}" if dialect.fence and step != "checked_rows" else ""
            parts.append(f"{step} AS (\n  {_select(needed, added, source, '  ')}{fence}\n)")
            source, needed = step, "*"
    results = []
    for name, answer in answers.items():
        if is_single:
            result = _case(lines, margin="  ")
        elif name == "rule":
            result = "rule_met"
        else:
            pairs = [f"WHEN {rule.number} THEN {answer(rule)}" for rule in writer.rules.in_full]
            result = _case(pairs, "CASE rule_met", "  ")
        results.append(f"{result} AS {dialect.name(name)}")
    start = "WITH " + ",\n".join(parts) + "\n" if parts else ""
    return start + _select(shown, results, source, "")


def _select(kept: str, added: list[str], source: str, margin: str) -> str:
    columns = ",".join(f"\n{margin}  {each}" for each in added)
    return f"SELECT{f' {kept},' if kept else ''}{columns}\n{margin}FROM {source}"


def table_name(table: str | Sequence[str], writer: SqlWriter) -> str:
    """A table's name, or its parts. Dots part a schema from a table, but not those of ./a.csv."""
    parts = table.split(".") if isinstance(table, str) else list(table) or [""]
    if isinstance(table, str) and (not all(parts) or "/" in table or len(parts) > 3):
        parts = [table]
    return ".".join(writer.name(part, "table") for part in parts)


def _check_size(sql: str, dialect: Dialect) -> None:
    if dialect.most_terms and (count := sum(1 for _ in _TERM.finditer(sql))) > dialect.most_terms:
        raise ValueError(
            f"{dialect.title} takes {dialect.most_terms:,} names and constants in a query, and "
            f"these rules need {count:,}; use table=, which needs fewer, or keep fewer rules"
        )
