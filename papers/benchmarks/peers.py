"""rpart, scikit-learn, YDF and LightGBM, run on the same tables."""

import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import ydf
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from timing import seconds

_MOST_ALPHAS = 20


def sklearn_tree(table, **options):
    kind = DecisionTreeClassifier if table.task == "classification" else DecisionTreeRegressor
    return kind(random_state=0, **options)


def sklearn_tuned(table, x, y, *, min_leaf, **options):
    """A tree with `ccp_alpha` chosen from its own path by 10-fold squared error or Brier score."""
    tree = sklearn_tree(table, min_samples_leaf=min_leaf, **options)
    alphas = np.unique(tree.cost_complexity_pruning_path(x, y).ccp_alphas.clip(0))[::-1]
    between = np.append(np.sqrt(alphas[:-1] * alphas[1:]), 0)
    picks = np.unique(np.geomspace(1, len(between), _MOST_ALPHAS).astype(int)) - 1

    def score(model, x, y):
        if table.task == "regression":
            return -np.mean((model.predict(x) - y) ** 2)
        probabilities, truth = model.predict_proba(x), y[:, None] == model.classes_
        return -np.mean((probabilities * (probabilities - 2 * truth)).sum(axis=1))

    folds = KFold(10, shuffle=True, random_state=0)
    search = GridSearchCV(tree, {"ccp_alpha": between[picks]}, scoring=score, cv=folds)
    return search.fit(x, y).best_estimator_


def ydf_seconds(table, *, min_leaf):
    """One unpruned CART on all cores, under the faster of its two ways to sort."""
    columns = {
        name: own.astype(object).fillna("").to_numpy("S") if own.dtype == "category" else own.values
        for name, own in table.features.items()
    }
    columns |= {"target": table.target_codes()}
    columns |= {} if table.weights is None else {"weights": table.weights}
    learner = partial(
        ydf.CartLearner,
        label="target",
        task=ydf.Task[table.task.upper()],
        weights=None if table.weights is None else "weights",
        min_examples=min_leaf,
        max_depth=-1,
        validation_ratio=0.0,
    )
    return min(
        seconds(partial(learner(sorting_strategy=way).train, columns, verbose=0))
        for way in ("IN_NODE", "PRESORT")
    )


def lightgbm_seconds(table, *, min_leaf, n_leaves):
    """One tree on 255 bins, on all cores or on one. For over two classes it has no single tree."""
    if table.task == "classification" and table.target.nunique() > 2:
        return None
    x, y = table.codes(), table.target_codes().astype(float)  # squared error on 0 and 1 is Gini
    levels = [at for at, kind in enumerate(table.features.dtypes) if kind == "category"]
    options = {"num_leaves": min(n_leaves, 2**17), "min_data_in_leaf": min_leaf, "verbose": -1}

    def train(threads):
        data = lightgbm.Dataset(x, y, weight=table.weights, categorical_feature=levels)
        lightgbm.train({**options, "num_threads": threads}, data, 1, keep_training_booster=True)

    return min(seconds(partial(train, threads)) for threads in (0, 1))


def rpart_seconds(table, *, min_leaf, folds, cpu=False):
    """The least time of one call of rpart, measured inside R."""
    with written(table) as folder:
        return float(rscript("rpart.R", folder, "cpu" if cpu else "time", min_leaf, folds))


def rpart_predictions(table, tests):
    """For each mask of test rows, the leaves and predictions of rpart at its least xerror."""
    with written(table) as folder:
        np.array(tests, float).tofile(folder / "tests")
        rscript("rpart.R", folder, "quality")
        results = [np.fromfile(folder / f"split{split + 1}") for split in range(len(tests))]
    return [
        (own[0], own[1:].reshape(test.sum(), -1)) for own, test in zip(results, tests, strict=True)
    ]


def rpart_version():
    code = 'cat(format(packageVersion("rpart")), "on R", format(getRversion()))'
    return subprocess.run(
        ["Rscript", "-e", code], capture_output=True, text=True, check=True
    ).stdout


@contextmanager
def written(table):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.vstack([table.target_codes(), table.codes().T]).astype(float).tofile(folder / "cells")
        kinds = [table.target.dtype, *table.features.dtypes]
        np.array([kind == "category" for kind in kinds], float).tofile(folder / "factors")
        if table.weights is not None:
            table.weights.tofile(folder / "weights")
        yield folder


def rscript(script, *arguments):
    """What one of the scripts in this folder prints."""
    command, here = ["Rscript", script, *map(str, arguments)], Path(__file__).parent
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, cwd=here).stdout
