"""Decision trees that are grown too big and pruned back."""

import sys as _sys
from typing import TYPE_CHECKING

from weakestlink._engine.deferring import deferred_imports as _deferred_imports

if not TYPE_CHECKING:  # each import below is made when its name is first used
    __getattr__, __dir__ = _deferred_imports(_sys._getframe())
else:
    from weakestlink.data.column import Column
    from weakestlink.data.dataset import Dataset
    from weakestlink.data.reading import Reading
    from weakestlink.data.rereading import UnseenLabelWarning
    from weakestlink.data.samples import sample
    from weakestlink.data.schema import Monotone, Schema
    from weakestlink.data.screening import identifiers
    from weakestlink.display.dot import to_dot
    from weakestlink.display.frames import to_frame
    from weakestlink.display.markdown import to_markdown
    from weakestlink.display.text import to_text
    from weakestlink.editing.rounding import tidy_cuts
    from weakestlink.editing.splitting import competing_splits, force_split, regrow
    from weakestlink.editing.surrogates import Surrogate, Surrogates, surrogate_splits
    from weakestlink.export.csv import to_csv
    from weakestlink.export.dmn import to_dmn
    from weakestlink.export.pmml import to_pmml
    from weakestlink.export.python import to_python
    from weakestlink.export.sql import to_sql
    from weakestlink.export.verification import Difference, Verification, verify
    from weakestlink.fitting import ChoiceOptions, Fit, FitOptions, advise, choose, fit
    from weakestlink.fitting.thorough import grow_thoroughly
    from weakestlink.growth.definition import grow_plainly
    from weakestlink.growth.grower import GrowOptions, auto_min_leaf, grow, root_site
    from weakestlink.growth.looking_ahead import LookAhead, look_ahead
    from weakestlink.growth.proposals import Proposal
    from weakestlink.growth.significance import BySignificance, by_significance
    from weakestlink.growth.sites import Chooser, Site
    from weakestlink.growth.stopping import (
        Candidate,
        max_depth,
        max_purity,
        min_gain,
        min_impurity,
        min_relative_gain,
        min_split,
        min_weight,
        never,
    )
    from weakestlink.interop.importing import from_sklearn
    from weakestlink.lazy.predictions import with_predictions
    from weakestlink.lazy.recounting import audit, refit, remeasure, score, score_path
    from weakestlink.measures import (
        Measure,
        Stats,
        entropy,
        gini,
        impurity,
        measure,
        misclassification,
        poisson,
        squared_error,
    )
    from weakestlink.measures.split_scores import SplitScore, split_score
    from weakestlink.pruning.best_size import best_subtree
    from weakestlink.pruning.capping import path_through
    from weakestlink.pruning.comparing import cost, is_subtree
    from weakestlink.pruning.definition import link_strength, plain_path
    from weakestlink.pruning.depth import DepthPath, depth_path
    from weakestlink.pruning.merging import merge_leaves
    from weakestlink.pruning.path import Path, collapse, prune, pruning_path, weakest_links
    from weakestlink.pruning.pessimistic import pessimistic_prune
    from weakestlink.pruning.shrinkage import shrink
    from weakestlink.pruning.subtrees import Subtrees
    from weakestlink.pruning.truncation import truncate, why_leaf
    from weakestlink.rules.auditing import Audit, Period, RuleAudit
    from weakestlink.rules.conditions import Interval, NoValue, OneOf
    from weakestlink.rules.deciding import decide
    from weakestlink.rules.explaining import Explanations, explain
    from weakestlink.rules.extraction import extract_rules
    from weakestlink.rules.predicting import apply, predict, predict_proba
    from weakestlink.rules.reasons import Reason, Reasons, reasons
    from weakestlink.rules.rule import Rule, Rules
    from weakestlink.rules.shortening import shorten
    from weakestlink.scoring.curves import outcome_curves
    from weakestlink.scoring.lift import LiftTable, gains, lift_at, lift_table
    from weakestlink.scoring.scores import PathScores, Scores
    from weakestlink.selection.comparison import Comparison, Outcome, compare
    from weakestlink.selection.curve import Curve, minimum, one_se, paired_se, select
    from weakestlink.selection.executors import show_progress
    from weakestlink.selection.holdout import split_rows
    from weakestlink.selection.reduced_error import reduced_error_path, reduced_error_prune
    from weakestlink.selection.validation import ValidationOptions, cross_validate, validate
    from weakestlink.storage.saving import load, save
    from weakestlink.tasks.classification import Classification
    from weakestlink.tasks.curves import Curves, Line, RowsInLeaves
    from weakestlink.tasks.cutoffs import Cutoff
    from weakestlink.tasks.datasets import DatasetOptions, dataset
    from weakestlink.tasks.grouped import Grouped
    from weakestlink.tasks.outputs import Output, Vote
    from weakestlink.tasks.quantile import Quantile, quantile
    from weakestlink.tasks.rate import Rate, rate
    from weakestlink.tasks.regression import Regression
    from weakestlink.tasks.several import Several, several
    from weakestlink.tasks.survival import Survival, log_rank, survival
    from weakestlink.tasks.targets import Target
    from weakestlink.tasks.task import Task
    from weakestlink.tasks.uplift import Uplift, uplift
    from weakestlink.tree.importance import importance
    from weakestlink.tree.nodes import Branch, Leaf
    from weakestlink.tree.rebuilding import replace_at
    from weakestlink.tree.splits import Cut, Presence, Subsets
    from weakestlink.tree.traversal import fold, leaves, node_at, walk
    from weakestlink.tree.tree import Tree

__all__ = [
    "Audit",
    "Branch",
    "BySignificance",
    "Candidate",
    "ChoiceOptions",
    "Chooser",
    "Classification",
    "Column",
    "Comparison",
    "Curve",
    "Curves",
    "Cut",
    "Cutoff",
    "Dataset",
    "DatasetOptions",
    "DepthPath",
    "Difference",
    "Explanations",
    "Fit",
    "FitOptions",
    "Grouped",
    "GrowOptions",
    "Interval",
    "Leaf",
    "LiftTable",
    "Line",
    "LookAhead",
    "Measure",
    "Monotone",
    "NoValue",
    "OneOf",
    "Outcome",
    "Output",
    "Path",
    "PathScores",
    "Period",
    "Presence",
    "Proposal",
    "Quantile",
    "Rate",
    "Reading",
    "Reason",
    "Reasons",
    "Regression",
    "RowsInLeaves",
    "Rule",
    "RuleAudit",
    "Rules",
    "Schema",
    "Scores",
    "Several",
    "Site",
    "SplitScore",
    "Stats",
    "Subsets",
    "Subtrees",
    "Surrogate",
    "Surrogates",
    "Survival",
    "Target",
    "Task",
    "Tree",
    "UnseenLabelWarning",
    "Uplift",
    "ValidationOptions",
    "Verification",
    "Vote",
    "advise",
    "apply",
    "audit",
    "auto_min_leaf",
    "best_subtree",
    "by_significance",
    "choose",
    "collapse",
    "compare",
    "competing_splits",
    "cost",
    "cross_validate",
    "dataset",
    "decide",
    "depth_path",
    "entropy",
    "explain",
    "extract_rules",
    "fit",
    "fold",
    "force_split",
    "from_sklearn",
    "gains",
    "gini",
    "grow",
    "grow_plainly",
    "grow_thoroughly",
    "identifiers",
    "importance",
    "impurity",
    "is_subtree",
    "leaves",
    "lift_at",
    "lift_table",
    "link_strength",
    "load",
    "log_rank",
    "look_ahead",
    "max_depth",
    "max_purity",
    "measure",
    "merge_leaves",
    "min_gain",
    "min_impurity",
    "min_relative_gain",
    "min_split",
    "min_weight",
    "minimum",
    "misclassification",
    "never",
    "node_at",
    "one_se",
    "outcome_curves",
    "paired_se",
    "path_through",
    "pessimistic_prune",
    "plain_path",
    "poisson",
    "predict",
    "predict_proba",
    "prune",
    "pruning_path",
    "quantile",
    "rate",
    "reasons",
    "reduced_error_path",
    "reduced_error_prune",
    "refit",
    "regrow",
    "remeasure",
    "replace_at",
    "root_site",
    "sample",
    "save",
    "score",
    "score_path",
    "select",
    "several",
    "shorten",
    "show_progress",
    "shrink",
    "split_rows",
    "split_score",
    "squared_error",
    "surrogate_splits",
    "survival",
    "tidy_cuts",
    "to_csv",
    "to_dmn",
    "to_dot",
    "to_frame",
    "to_markdown",
    "to_pmml",
    "to_python",
    "to_sql",
    "to_text",
    "truncate",
    "uplift",
    "validate",
    "verify",
    "walk",
    "weakest_links",
    "why_leaf",
    "with_predictions",
]
