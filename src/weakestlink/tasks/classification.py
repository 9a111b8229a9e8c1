"""A target that is one of some classes."""

import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from weakestlink.bulk import maker
from weakestlink.data.cells import Cells
from weakestlink.data.encoding import as_codes, levels_present, with_levels
from weakestlink.data.reading import Level
from weakestlink.data.rereading import reread_classes
from weakestlink.data.roles import refuse_gaps
from weakestlink.data.text.labels import trimmed
from weakestlink.measures import CLASS_WEIGHTS, Measure, entropy, gini, misclassification
from weakestlink.numerics import TOLERANCE, Array, Floats, Ints, cached_property, read_only
from weakestlink.tasks.columns import NO_AND_YES
from weakestlink.tasks.grouped import Grouped, Observed
from weakestlink.tasks.intervals import wilson
from weakestlink.tasks.outputs import Output, Value, Vote
from weakestlink.tasks.task import ScoredRows, Task
from weakestlink.wording import suggestion

MOST_CLASSES = 1000


def _levels(levels: Iterable[Level]) -> tuple[Level, ...]:
    return tuple(levels)


@frozen
class Classification(Task):
    """Predicts one of the sorted `classes` of the column `name`. A row's `y` is its class's index.

    `class_weights` multiply the weight of each class's rows; priors come down to these.
    `costs[true][predicted]` is the loss matrix.
    """

    name: str
    classes: tuple[Level, ...] = field(default=(), converter=_levels)
    class_weights: tuple[float, ...] | None = None
    costs: tuple[tuple[float, ...], ...] | None = None

    criterion = gini

    def __attrs_post_init__(self) -> None:
        """Kernels index these by class, and trust their sizes."""
        size = len(self.classes)
        if self.class_weights is not None and np.shape(self.class_weights) != (size,):
            raise ValueError(f"class_weights needs one number for each class of {self.classes}")
        if self.costs is not None and np.shape(self.costs) != (size, size):
            raise ValueError(f"costs needs a row and a column for each class of {self.classes}")

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    @cached_property
    def labels(self) -> Array:
        """The classes as an array of their own type; text is held as objects."""
        labels = np.array(self.classes, dtype=object)
        if not isinstance(self.classes[0], str):
            typed = np.array(self.classes)
            labels = typed if typed.tolist() == list(self.classes) else labels
        return read_only(labels)

    def index(self, label: Level) -> int:
        if label not in self.classes:
            hint = suggestion(reprlib.repr(label), map(str, self.classes))
            raise ValueError(f"target {self.name!r} has no class {reprlib.repr(label)}; {hint}")
        return self.classes.index(label)

    def learn(self, cells: Sequence[Cells]) -> tuple[Task, Floats]:
        refuse_gaps(cells[0], "target")
        classes = levels_present(own := trimmed(with_levels(cells[0])))
        if len(classes) > MOST_CLASSES:
            raise ValueError(
                f"target {self.name!r} has {len(classes):,} classes; the limit is {MOST_CLASSES:,}"
            )
        return evolve(self, classes=classes), as_codes(own, classes)

    def encode(self, cells: Sequence[Cells]) -> Floats:
        refuse_gaps(cells[0], "target")
        own = with_levels(cells[0])
        if not set(own.levels or ()) <= set(self.classes):
            own = with_levels(reread_classes(cells[0], self.classes))
            refuse_gaps(own, "target")
        for label in levels_present(own):
            if label not in self.classes:
                raise ValueError(
                    f"target {self.name!r} has the class {label!r}, which training did not have"
                )
        return as_codes(own, self.classes)

    def decode(self, y: Floats) -> list[Cells]:
        return [Cells(self.name, "text", y.astype(np.int64), np.isnan(y), self.classes)]

    def reweighed(self, y: Floats, weights: Floats) -> Floats:
        factors = self.class_weights
        return weights if factors is None else weights * np.array(factors)[y.astype(np.intp)]

    def strata(self, y: Floats) -> Ints:
        return y.astype(np.int16)

    def risk(self, criterion: Measure) -> Measure:
        return entropy if self.costs is None else misclassification

    def fits(self, measure: Measure) -> bool:
        return measure.statistics == CLASS_WEIGHTS

    def held_out_loss(self, measure: Measure) -> Measure:
        return measure if measure.loss or measure.priced else entropy

    def growth_scale(self, width: int) -> Floats:
        """Under a loss matrix, CART's altered priors."""
        return np.ones(width) if self.costs is None else np.sum(self.costs, axis=1)

    def plain_weights(self, sums: Floats, weights: Floats) -> Floats:
        return weights if self.class_weights is None else (sums / self.class_weights).sum(axis=-1)

    def decide(self, values: Floats) -> Ints:
        """The class of least expected cost; the earlier in a tie."""
        if self.costs is None:
            is_best = values >= values.max(axis=1, keepdims=True) * (1 - TOLERANCE)
        else:
            costs = values @ np.array(self.costs)
            is_best = costs <= costs.min(axis=1, keepdims=True) * (1 + TOLERANCE)
        return np.asarray(is_best.argmax(axis=1))

    def predictions(self, values: Floats, labels: Any) -> Array:
        return np.asarray(self.labels.take(labels))

    def as_values(self, values: Floats, labels: Any) -> list[Value]:
        names = map(self.classes.__getitem__, labels.tolist())
        return [*map(maker(Vote), names, zip(*values.T.tolist(), strict=True))]

    def as_arrays(self, values: Sequence[Any]) -> tuple[Floats, Ints]:
        width = len(self.classes)
        if not all(type(each) is Vote and len(each.probabilities) == width for each in values):
            raise ValueError(f"each node's value must be a Vote over the classes {self.classes}")
        codes = {label: self.index(label) for label in {value.label for value in values}}
        labels = np.array([codes[value.label] for value in values])
        return np.array([value.probabilities for value in values], np.float64), labels

    def base_value(self, value: Floats, n_rows: int) -> Floats:
        """A class that no training row has counts as one row."""
        if 0 not in value.tolist():
            return value
        value = np.where(value > 0, value, 1 / n_rows)
        return np.asarray(value / value.sum())

    def losses(self, loss: Measure, values: Floats, labels: Any, nodes: Ints, y: Floats) -> Floats:
        actual = y.astype(np.intp)
        if loss.loss is not None:
            cells: Ints = nodes * values.shape[1] + actual
            return loss.losses(values.shape, values).take(cells)
        predicted = labels.take(nodes)  # the label is scored, and costs may have moved it
        if self.costs is None:
            return np.asarray(predicted != actual, np.float64)
        return np.asarray(np.array(self.costs)[actual, predicted])

    def outputs(self, positive: Level | None = None) -> tuple[Output, ...]:
        def of_prediction(vote: Any) -> float:
            return float(vote.probabilities[self.index(vote.label)])

        label = Output("prediction", self.name, lambda vote: vote.label, self.classes)  # type: ignore[union-attr]
        if positive is None:
            return label, Output("probability", self.name, of_prediction, is_share=True)
        return label, self._probability("probability", self.index(positive))

    def probabilities(self) -> tuple[Output, ...]:
        names = (f"probability of {label}" for label in self.classes)
        return tuple(map(self._probability, names, range(len(self.classes))))

    def _probability(self, name: str, at: int) -> Output:
        def of(vote: Any) -> float:
            return vote.probabilities[at]  # type: ignore[no-any-return]

        return Output(name, self.name, of, is_share=True, about=self.classes[at])

    def interest(self, sums: Floats, positive: Level | None) -> int:
        """`positive`; else the yes of a yes and a no; else the rarest, the later in a tie."""
        if positive is not None:
            return self.index(positive)
        words = [str(label).lower() for label in self.classes]
        if len(words) == 2 and set(words) in NO_AND_YES:
            return words.index(max(words))
        weights = sums / (self.class_weights or 1.0)
        return int((weights <= min(weights.tolist()) * (1 + TOLERANCE)).nonzero()[0][-1])

    def reported(self, sums: Floats, positive: Level | None) -> int | None:
        is_fixed = len(self.classes) == 2 or positive is not None
        return self.interest(sums, positive) if is_fixed else None

    def headline(self, values: Floats, labels: Any, about: int | None) -> Floats:
        return values[np.arange(len(values)), labels] if about is None else values[:, about]

    def rule_figures(
        self, values: Floats, labels: Any, base: Floats, about: int | None
    ) -> list[Any]:
        predictions, bases = list(map(self.classes.__getitem__, labels.tolist())), base.tolist()
        subjects = labels.tolist() if about is None else [about] * len(values)
        rates = self.headline(values, labels, about).tolist()
        pairs = zip(rates, map(bases.__getitem__, subjects), strict=True)
        lifts = [rate / own if own else None for rate, own in pairs]
        probabilities = zip(*values.T.tolist(), strict=True)
        return [predictions, lifts, probabilities, map(self.classes.__getitem__, subjects), rates]

    def observe(self, rows: Grouped, level: float) -> Observed:
        groups, y, weights, sizes = rows.groups, rows.y, rows.weights, rows.sizes
        totals = np.bincount(groups, weights, len(sizes))
        rates = np.bincount(groups, weights * (y == rows.about.take(groups)), len(sizes)) / totals
        bases = (
            np.bincount(y.astype(np.intp), weights, len(self.classes))[rows.about] / totals.sum()
        )
        return rates, bases, *wilson(rates, sizes, level)

    def merged(self, nodes: Ints, y: Floats, weights: Floats) -> tuple[Ints, Floats, Floats]:
        totals = np.bincount(nodes * len(self.classes) + y.astype(np.intp), weights)
        nodes, classes = np.divmod(cells := totals.nonzero()[0], len(self.classes))
        return nodes, classes.astype(np.float64), np.asarray(totals[cells], np.float64)

    def gathered(self, y: Floats, weights: Floats, about: int | None) -> list[Floats]:
        return [weights, weights * (y == about), weights * (y != about)]

    def figures(self, rows: ScoredRows) -> dict[str, Floats]:
        mistakes = rows.mean_loss(misclassification, evolve(self, costs=None))
        figures = {"accuracy": (1 - mistakes).clip(0, 1)}
        figures |= {"brier": rows.mean_loss(gini), "log_loss": rows.mean_loss(entropy)}
        return figures | ({"mean_cost": rows.mean_loss(misclassification)} if self.costs else {})

    def loss_name(self, loss: Measure) -> str:
        return "mean cost" if self.costs and loss.loss is None else super().loss_name(loss)

    def confusion(self, labels: Ints, y: Floats, weights: Floats) -> Floats:
        width = len(self.classes)
        totals = np.bincount(y.astype(np.intp) * width + labels, weights, width**2)
        return np.asarray(totals, np.float64).reshape(width, width)
