"""The labels of a training file, and which of their spellings are one label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np
from attrs import evolve

from weakestlink.data.cells import labelled
from weakestlink.data.native import Coded
from weakestlink.data.reading import PADDING, Level, Reading
from weakestlink.data.text.parsed import BadCell, Parsed
from weakestlink.reading.options import Options

_TRUTHS = {"true": True, "false": False}
_REGIONS = {"EMEA", "APAC", "LATAM"}
_FEWEST_NAMES = 10


def read_labels(
    raw: Coded, gaps: set[str], options: Options, *, keep_apart: bool, remark: str = ""
) -> Parsed:
    """The column as labels. Those that are nearly alike are merged, refused or kept apart."""
    given = dict(zip(raw.levels, np.bincount(raw.codes).tolist(), strict=True))
    counts = Counter[str]()
    for cell, count in given.items():
        counts[cell.strip()] += count
    labels = {cell: unicodedata.normalize("NFC", cell) for cell in counts if cell not in gaps}
    doubtful = gaps.intersection(counts) - options.missing
    if "NA" in doubtful and _are_places(labels):
        labels["NA"], remark = "NA", "NA is a label"
    if "?" in doubtful and any(not re.search(r"\w", label) for label in labels):
        labels["?"] = "?"
    meant: Mapping[str, Level] = labels
    if labels and all(cell.lower() in _TRUTHS for cell in labels):
        meant = {cell: _TRUTHS[cell.lower()] for cell in labels}
    elif options.merge_labels or not (keep_apart or are_distinct(counts, gaps)):
        meant = _merged(labels, counts, at_any_cost=options.merge_labels)
        if joined := [cell for cell in labels if meant[cell] != labels[cell]]:
            more = f" and {len(joined) - 1:,} more" if joined[1:] else ""
            merger = f"{joined[0]!r} read as {meant[joined[0]]!r}{more}"
            remark = ", ".join(filter(None, [remark, merger]))
    label_of = {cell: meant.get(cell.strip()) for cell in given}
    spellings = {
        (cell.strip(PADDING), label)
        for cell, label in label_of.items()
        if isinstance(label, str) and cell.strip(PADDING) != label
    }
    cells = labelled("", list(label_of.values())).take(raw.codes)
    return Parsed(evolve(cells, reading=Reading(spellings=tuple(sorted(spellings)))), remark)


def are_distinct(counts: Mapping[str, int], gaps: Collection[str]) -> bool:
    """Whether nearly every row has a label of its own, as with names or keys."""
    sizes = [count for cell, count in counts.items() if cell not in gaps]
    return len(sizes) >= max(_FEWEST_NAMES, 0.9 * sum(sizes))


def _merged(labels: dict[str, str], counts: Counter[str], *, at_any_cost: bool) -> dict[str, str]:
    """Each cell's commonest spelling."""
    usual: dict[str, str] = {}
    merged = {
        cell: usual.setdefault(_likeness(cell).removesuffix("."), labels[cell])
        for cell in sorted(labels, key=counts.__getitem__, reverse=True)
    }
    doubtful = [cell for cell in labels if not _is_same(labels[cell], merged[cell])]
    if doubtful and not at_any_cost:
        raise BadCell(
            doubtful[0],
            f"is {merged[doubtful[0]]!r} spelled another way; correct it, join such labels with "
            "--merge-labels, or keep them apart by naming the column in --categorical",
            doubtful[1:],
        )
    return merged


def _is_same(one: str, other: str) -> bool:
    """Whether two like labels are surely one. Case tells codes such as `mS` or `AaBb` apart."""
    if one == other or _likeness(one, folded=False) == _likeness(other, folded=False):
        return True
    if (word := _likeness(one)) != _likeness(other):
        return False
    is_code = sum(map(str.isalpha, word)) <= 2 and word != "no"
    is_odd = any(re.fullmatch(r"([A-Z][a-z]){2,}|[a-z]{1,2}[A-Z]\w{,2}", x) for x in (one, other))
    return not (is_code or is_odd)


def _are_places(labels: Collection[str]) -> bool:
    """Whether NA stands among codes like itself, and so is Namibia or North America."""
    return (
        all(re.fullmatch("[A-Z]{2,5}", label) for label in labels)
        and any(len(label) == 2 or label in _REGIONS for label in labels)
        and not {"YES", "OFF", "DOWN", "FAIL", "NOK"}.intersection(labels)
    )


def _likeness(label: str, *, folded: bool = True) -> str:
    """What is left of a label without width, invisible marks or spacing, and perhaps case."""
    plain = unicodedata.normalize("NFKC", label)
    if not plain.isascii():
        plain = re.sub("[\u200b\u200e\u200f\u2060\ufeff]", "", plain).replace("\u2019", "'")
    return " ".join((plain.casefold() if folded else plain).split())
