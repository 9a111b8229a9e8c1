"""The checks on the columns of a target."""

import numpy as np

from weakestlink.data.cells import Cells
from weakestlink.data.encoding import as_floats, exact_floats, levels_present, with_levels
from weakestlink.data.reading import Level
from weakestlink.data.roles import LARGEST, refuse_gaps
from weakestlink.numerics import Floats
from weakestlink.wording import listed

NO_AND_YES = [{"0", "1"}, {"false", "true"}, {"no", "yes"}, {"n", "y"}, {"f", "t"}]


def check_names(task: str, *names: object) -> None:
    """Refuse a task's columns unless they are different names."""
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"{task} takes the names of columns, not {type(name).__name__}")
        if names.count(name) > 1:
            raise ValueError(f"{task} needs different columns, but names {name!r} twice")


def read_numbers(cells: Cells, task: str) -> Floats:
    """A target's column of numbers."""
    refuse_gaps(cells, "target")
    if cells.content not in ("numbers", "booleans"):
        raise ValueError(f"target {cells.name!r} holds {cells.content}; {task} needs numbers")
    is_plain = cells.levels is None and cells.content == "numbers"
    y = np.array((exact_floats if is_plain else as_floats)(cells))
    largest = np.abs(y).max(initial=0)
    if largest == np.inf:
        raise ValueError(
            f"target {cells.name!r} has an infinite value at index {np.abs(y).argmax()}"
        )
    if largest > LARGEST or 0 < largest < 1 / LARGEST:
        raise ValueError(
            f"target {cells.name!r} reaches {largest:g}; rescale it to between 1e-100 and 1e100"
        )
    return y


def read_amounts(cells: Cells, task: str) -> Floats:
    """A target's column of numbers of at least 0."""
    if (negative := (amounts := read_numbers(cells, task)) < 0).any():
        raise ValueError(f"target {cells.name!r} has a negative value at index {negative.argmax()}")
    return amounts


def read_flags(cells: Cells, yes: Level | None, hint: str) -> Floats:
    """1 where a column holds `yes`. Without that it must say yes or no, or the `hint` is given."""
    refuse_gaps(cells, "target")
    if cells.content == "dates":
        raise ValueError(f"target {cells.name!r} holds dates, where yes or no is wanted")
    own = with_levels(cells)
    wanted = {max(pair) for pair in NO_AND_YES} if yes is None else {_word(yes)}
    if yes is None and not words_in(own) <= set[str]().union(*NO_AND_YES):
        found = listed(levels_present(own))
        raise ValueError(f"target {cells.name!r} holds {found} and not yes or no; {hint}")
    return np.array([_word(level) in wanted for level in own.levels or ()], float)[own.values]


def flag_cells(name: str, flags: Floats, yes: Level | None) -> Cells:
    """The inverse of `read_flags`."""
    return Cells(name, "text", flags.astype(np.int64), np.isnan(flags), flag_levels(yes))


def flag_levels(yes: Level | None) -> tuple[str, str]:
    """Words that `read_flags` takes for no and for yes."""
    word = _word(True if yes is None else yes)
    return "0" if word != "0" else "1", word


def words_in(cells: Cells) -> set[str]:
    """The values of a column, whatever their case, padding or type."""
    return set(map(_word, levels_present(with_levels(cells))))


def _word(level: Level) -> str:
    word = str(level).strip().lower().removesuffix(".0")
    return {"false": "0", "true": "1"}.get(word, word)
