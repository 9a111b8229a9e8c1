"""Each feature through Python, the estimators and the command line."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from peers import rpart_seconds
from processes import run
from tables import REAL, generated
from timing import duration, heading, ratio, row, seconds

import weakestlink as wl
from weakestlink import report
from weakestlink.sklearn import PrunedTreeClassifier, PrunedTreeRegressor

_SIZES = (1_000, 100_000)
_WAYS = ("Python", "Estimator", "Command")

# What Python is given, the target's columns, and the same for the command line.
_FITS = {
    "The default": ("y", {}, "y", ""),
    "`max_rules`": ("y", {"max_rules": 8}, "y", "--max-rules 8"),
    "`monotone`": ("y", {"monotone": {"x1": 1}}, "y", "--monotone x1=up"),
    "`round_to`": ("y", {"round_to": {"x1": 0.5}}, "y", "--round-to x1=0.5"),
    "`by_significance`": ("y", {"chooser": wl.by_significance(0.05)}, "y", "--significance 0.05"),
    "The thorough search": ("y", {"search": "thorough"}, "y", "--search thorough"),
    "`counts`": ("y", {"counts": "copies"}, "y copies", "--counts copies"),
    "`rate`": (wl.rate("events", exposure="time"), {}, "events time", "--exposure time"),
    "`survival`": (wl.survival("time", "ended"), {}, "time ended", "--event ended"),
    "`uplift`": (wl.uplift("y", treated="ended"), {}, "y ended", "--treated ended"),
    "`quantile`": (wl.quantile("time", 0.5), {}, "time", "--quantile 0.5"),
    "`several`": (wl.several("time", "amount"), {}, "time amount", "--also amount"),
}


def interfaces():
    _makes_of_table()
    with tempfile.TemporaryDirectory() as folder:
        small, large = (dict(_times(size, Path(folder))) for size in _SIZES)
    columns = (f"{way}, {size:,} rows" for size in _SIZES for way in _WAYS)
    heading("Each feature through each interface", "Feature", *columns)
    for name, times in small.items():
        row(name, *(duration(time) if time else "" for time in (*times, *large[name])))


def _makes_of_table():
    makes = ("Array", "pandas", "Polars", "PyArrow", "Dict of lists", "Estimator")
    heading("The whole job from each make of table, against rpart", "Table", *makes)
    for table in (REAL["Pima.tr"](), REAL["credit_data"](), generated("generated", 30_000, 20)):
        frame, y = table.features, table.target.to_numpy()
        levels = [at for at, kind in enumerate(frame.dtypes) if kind == "category"]
        lists = {
            name: own.astype(object).where(own.notna(), None).tolist()
            for name, own in frame.items()
        }
        calls = [
            partial(wl.fit, table.codes(), table.target_codes(), categorical=levels),
            *(
                partial(wl.fit, own, y)
                for own in (frame, pl.DataFrame(lists), pa.table(lists), lists)
            ),
            partial(PrunedTreeClassifier().fit, frame, y),
        ]
        peer = rpart_seconds(table, min_leaf=7, folds=10)
        row(f"{table.name}, {table.shape}", *(ratio(peer / seconds(call)) for call in calls))


def _times(size, folder):
    """For each feature, its seconds each way that it can be reached."""
    table, rng = generated("", size, 10, levels=30), np.random.default_rng(0)
    x, y = table.features.round(4), table.target.cat.rename_categories(["no", "yes"])
    time = (rng.exponential(size=size) * np.exp(-x["x1"])).round(4) + 0.01
    outcomes = {
        "y": y,
        "time": time,
        "events": rng.poisson(time * np.exp(x["x3"] / 2)),
        "ended": rng.integers(0, 2, size),
        "copies": rng.integers(1, 4, size),
        "amount": x["x3"] + rng.normal(size=size).round(4),
    }
    file, saved = folder / "table.csv", folder / "model.json"
    for name, (target, options, columns, flags) in _FITS.items():
        frame = x.assign(**{column: outcomes[column] for column in columns.split()})
        frame.to_csv(file, index=False)
        estimator = None
        if columns == "y":
            estimator = partial(_estimator(options).fit, x, y)
        elif name == "`several`":
            estimator = partial(PrunedTreeRegressor().fit, x, frame[columns.split()])
        command = ("fit", file, "--target", columns.split()[0], *flags.split())
        yield name, _timed(partial(wl.fit, frame, target, **options), estimator, command)

    (frame := x.assign(y=y)).to_csv(file, index=False)
    model = PrunedTreeClassifier().fit(x, y)
    wl.save(result := wl.fit(frame, "y"), saved)
    uses = {
        "`predict`": (wl.predict, partial(model.predict, x), ("predict", saved, file)),
        "`reasons`": (wl.reasons, None, ("predict", saved, file, "--reasons", "3")),
        "`audit`": (wl.audit, None, ("audit", saved, file)),
    }
    for name, (function, estimator, command) in uses.items():
        yield name, _timed(partial(function, result, frame), estimator, command)
    decide, sql = partial(wl.decide, result, above=0.3), partial(wl.to_sql, result)
    yield "`decide`", _timed(decide, None, ("decide", saved, "--above", "30%"))
    yield "`to_sql`", _timed(sql, None, ("export", saved, "--to", "sql"))
    page = ("prune", saved, "--report", folder / "report.html")
    yield "The report", _timed(partial(report.to_html, result), None, page)
    yield "`verify`", _timed(None, None, ("verify", saved, file, "--dialect", "duckdb"))


def _estimator(options):
    names = {"max_rules": "max_rules", "monotone": "monotonic_cst"}
    own = {names[name]: value for name, value in options.items() if name in names}
    return PrunedTreeClassifier(**own or {"options": options})


def _timed(python, estimator, command):
    calls = python, estimator, partial(run, sys.executable, "-m", "weakestlink", *command)
    return [call and seconds(call, budget=0.5, fewest=2) for call in calls]
