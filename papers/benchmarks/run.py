"""Run the benchmarks and print their tables as Markdown. Needs the `bench` extra, R and rpart."""

import argparse
import os
import platform
import warnings
from functools import partial
from importlib.metadata import version

import csv_files
import features
import interfaces
import monotone
import policy
import processes
import quality
import significance
import speed
import targets
from peers import rpart_version
from tables import TIMED, TIMED_SET_ASIDE, spam

import weakestlink as wl


def for_each_group(part, options):
    """Run a part on each group of tables, which are loaded one at a time."""
    tuned = {**TIMED, **({"spam": partial(spam, options.data)} if options.data else {})}
    names = options.tables or [*tuned, *TIMED_SET_ASIDE]
    if unknown := set(names) - {*tuned, *TIMED_SET_ASIDE}:
        raise SystemExit(f"there is no table {unknown.pop()}")
    for title, group in (("tuned on", tuned), ("set aside", TIMED_SET_ASIDE)):
        if loaders := [group[name] for name in names if name in group]:
            part(title, (load() for load in loaders))


def main():
    warnings.simplefilter("ignore", wl.UnseenLabelWarning)  # held-out rows often have some
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="default: all of them")
    parser.add_argument("--tables", nargs="+", help="for job and grow: only these")
    parser.add_argument("--data", help="a folder with spam.csv, the `spam` table of R's kernlab")
    options = parser.parse_args()
    parts = {
        "job": partial(for_each_group, speed.job, options),
        "grow": partial(for_each_group, speed.grow, options),
        "interfaces": interfaces.interfaces,
        "predict": features.predict,
        "large": features.against_sklearn,
        "methods": features.methods,
        "own": features.own_code,
        "processes": processes.processes,
        "reading": csv_files.reading,
        "scaling": processes.scaling,
        "quality": quality.quality,
        "significance": significance.significance,
        "targets": targets.targets,
        "monotone": monotone.monotone,
        "expected": policy.expected,
        "marks": policy.marks,
        "levels": quality.levels,
    }
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(parts)}")
    packages = ("numba", "numpy", "pandas", "polars", "scikit-learn", "lightgbm", "ydf")
    print(f"{os.cpu_count()} cores, {platform.machine()}; Python {platform.python_version()};")
    print(*(f"{name} {version(name)}," for name in packages), f"rpart {rpart_version()}.")
    for name in options.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
