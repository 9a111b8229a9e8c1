"""`search="thorough"` beside rpart, the default, and optimal trees. Takes about four minutes.

Usage: python thorough.py [PYTHON], where PYTHON has pycontree and pystreed if this one has not.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from peers import rpart_predictions, rpart_seconds
from quality import held_out_masks
from tables import REAL, TIMED_SET_ASIDE, real
from timing import heading, one_thread, row

import weakestlink as wl

# The search's constants were chosen on REAL, with its first four splits. These had a say only in
# the number of folds.
CHECKED_ON = dict(
    [
        real("AER", "HMDA", "deny"),
        real("AER", "SwissLabor", "participation"),
        real("carData", "Chile", "vote"),
        real("carData", "TitanicSurvival", "survived"),
        real("MASS", "crabs", "sp", "index"),
        real("modeldata", "ad_data", "Class"),
        real("AER", "CPS1985", "wage"),
        real("Ecdat", "Computers", "price"),
        real("datasets", "quakes", "mag"),
        real("mosaicData", "SaratogaHouses", "price"),
    ]
)
SPLITS = slice(4, 8)
RATIOS = {
    "Error / rpart": ("thorough", "rpart"),
    "Default / rpart": ("default", "rpart"),
    "Refitted / rpart": ("refitted", "rpart"),
    "`paired_se` / rpart": ("paired", "rpart"),
    "Leaves / rpart": ("leaves", "rpart leaves"),
    "`paired_se` leaves / rpart": ("paired leaves", "rpart leaves"),
    "8 rules / default's": ("eight", "default eight"),
    "Half of rpart's leaves / rpart": ("half", "rpart"),
    "Time / rpart": ("seconds", "rpart seconds"),
}


def split_figures(table, test, rpart_leaves, rpart_predicted):
    """Errors are squared, or Brier scores."""
    train, x, y = table.rows(~test), table.features[test], table.target_codes()[test]
    has_classes = table.task == "classification"
    truth = np.eye(table.target.nunique())[y] if has_classes else y[:, None]

    def fit(**options):
        return wl.fit(train.features, train.target, task=table.task, **options)

    def predicted(model):
        return wl.predict_proba(model, x) if has_classes else wl.predict(model, x)[:, None]

    def error(predictions):
        return ((predictions - truth) ** 2).sum(axis=1).mean()

    start = time.process_time()
    own = fit(search="thorough")
    seconds = time.process_time() - start
    models = {
        "thorough": own,
        "default": fit(),
        "refitted": wl.refit(own, train.features.assign(**{table.target.name: train.target})),
        "paired": wl.choose(own.curve, rule=wl.paired_se),
        "eight": fit(search="thorough", max_rules=8),
        "default eight": fit(max_rules=8),
        "half": wl.choose(own.curve, max_rules=max(1, round(rpart_leaves / 2))),
    }
    return {
        **{name: error(predicted(model)) for name, model in models.items()},
        "accuracy": np.mean(predicted(models["eight"]).argmax(1) == y) if has_classes else np.nan,
        "rpart": error(rpart_predicted),
        "leaves": own.tree.n_leaves,
        "paired leaves": models["paired"].tree.n_leaves,
        "rpart leaves": rpart_leaves,
        "seconds": seconds,
    }


def table_figures(table):
    """Means over the splits, and the least times."""
    tests = held_out_masks(table)[SPLITS]
    pairs = zip(tests, rpart_predictions(table, tests), strict=True)
    found = pd.DataFrame([split_figures(table, test, *peer) for test, peer in pairs])
    peer_seconds = rpart_seconds(table.rows(~tests[0]), min_leaf=7, folds=10, cpu=True)
    return {**found.mean(), "seconds": found["seconds"].min(), "rpart seconds": peer_seconds}


def start_optimal(python, folder, tables):
    """Search for optimal trees on another core, with categories one-hot encoded."""
    files = [folder / f"{table.name}.npz" for table in tables]
    for table, file in zip(tables, files, strict=True):
        y = table.target_codes().astype(float if table.task == "regression" else int)
        x = pd.get_dummies(table.features).to_numpy(float)
        np.savez(file, x=x, y=y, tests=held_out_masks(table)[SPLITS])
    return subprocess.Popen([python, Path(__file__).with_name("optimal.py"), *files])


def show_ratios(title, found):
    heading(title, "Table", *RATIOS)
    ratios = pd.DataFrame({name: found[own] / found[peer] for name, (own, peer) in RATIOS.items()})
    for name, own in ratios.iterrows():
        row(name, *(f"{each:.3f}" for each in own))
    row("Geometric mean", *(f"**{geometric_mean(own):.3f}**" for _, own in ratios.items()))


def show_optimal(title, found, folder):
    peers = [np.load(folder / f"{name}.npz")["figures"].mean(axis=0) for name in found.index]
    found = found.join(pd.DataFrame(peers, found.index, ["peer", "cut short"]))
    columns = ("Tables", "Accuracy", "pycontree", "Tables", "Squared error / pystreed")
    heading(f"{title}: 8 rules beside optimal trees of depth 3", "Searches", *columns)
    for name, some in (("All", found), ("Finished", found[found["cut short"] == 0])):
        classes, means = some.dropna(subset="accuracy"), some[some["accuracy"].isna()]
        error = np.exp(np.log(means["eight"] / means["peer"]).mean())
        accuracies = (f"{classes[each].mean():.4f}" for each in ("accuracy", "peer"))
        row(name, len(classes), *accuracies, len(means), f"{error:.3f}")


def main(python=sys.executable):
    warnings.simplefilter("ignore", wl.UnseenLabelWarning)
    groups = {"Tuned on": REAL, "Checked on": CHECKED_ON, "Set aside": TIMED_SET_ASIDE}
    tables = {name: load() for group in groups.values() for name, load in group.items()}
    check = subprocess.run([python, "-c", "import pycontree, pystreed"], capture_output=True)
    with tempfile.TemporaryDirectory() as name, one_thread():
        search = None if check.returncode else start_optimal(python, Path(name), tables.values())
        found = pd.DataFrame(map(table_figures, tables.values()), list(tables))
        for title, group in groups.items():
            show_ratios(title, found.loc[list(group)])
        if search is None:
            print("\nOptimal trees are skipped: pycontree or pystreed is not installed.")
        elif search.wait():
            sys.exit("the search for optimal trees failed")
        else:
            for title, group in groups.items():
                show_optimal(title, found.loc[list(group)], Path(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
