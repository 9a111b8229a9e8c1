"""When two cells are the same label, and which of a model's levels a cell stands for."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve

from weakestlink.data.cells import Cells
from weakestlink.data.column import Column
from weakestlink.data.reading import PADDING, Level, Reading
from weakestlink.data.text.gaps import as_number, gap_words
from weakestlink.data.text.parsed import BadCell, Stray

STRICT, LENIENT = Reading(), Reading(trims=True, folds_case=True)
TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}
_MOST_RESPELT = 1000


def trimmed(cells: Cells) -> Cells:
    """A column of text, in which a padded label and its bare form are one level."""
    if cells.content != "text" or cells.levels is None:
        return cells
    return cells.relabelled([str(level).strip(PADDING) for level in cells.levels])


def lenient(reading: Reading, levels: Sequence[Level]) -> Reading:
    """`reading`, blind to padding and to case wherever that keeps `levels` and gaps apart."""
    if not levels or not isinstance(levels[0], str):
        return reading
    texts = list(map(str, levels))
    is_usual = (reading is STRICT or reading == STRICT) and "".join(texts).isascii()
    if is_usual and len({text.strip(PADDING).lower() for text in texts}) == len(texts):
        return LENIENT
    if reading.spellings:
        present = set(texts)
        reading = evolve(reading, spellings=tuple(p for p in reading.spellings if p[1] in present))
    meanings: dict[str, Level | None] = dict.fromkeys(gap_words(reading.missing))
    meanings |= {**dict(reading.spellings), **dict(zip(texts, texts, strict=True))}
    for folds_case in (True, False):
        wider = evolve(reading, trims=True, folds_case=folds_case)
        keys = list(map(wider.key, meanings))
        known = dict(zip(keys, meanings.values(), strict=True))
        if list(map(known.__getitem__, keys)) == list(meanings.values()):
            needed = (p for p in wider.spellings if wider.key(p[0]) != wider.key(str(p[1])))
            wider = evolve(wider, spellings=tuple(needed)) if wider.spellings else wider
            return _respelt(wider, texts, known) if folds_case else wider
    return reading


def _respelt(reading: Reading, levels: list[str], known: Mapping[str, object]) -> Reading:
    """Keys fold only A to Z, so the other cases of a label such as `Léon` are spelled out."""
    foreign = [level for level in levels if not level.isascii()]
    if not foreign or len(foreign) > _MOST_RESPELT:
        return reading
    claims: dict[str, dict[str, str]] = {}
    for level in foreign:
        forms = [unicodedata.normalize(form, level) for form in ("NFC", "NFD")]
        for text in (level.upper(), level.lower(), level.capitalize(), level.title(), *forms):
            if (key := reading.key(text)) not in known:
                claims.setdefault(key, {}).setdefault(level, text)
    added = [(t, level) for own in claims.values() if len(own) == 1 for level, t in own.items()]
    return evolve(reading, spellings=tuple(sorted([*reading.spellings, *added])))


def levels_meant(labels: Sequence[Level], column: Column) -> list[Level]:
    """The level of a column of text or booleans that each label stands for, or else the label.

    Labels may be numbers or booleans, as loaders make them of codes and of `yes` and `no`.
    """
    if isinstance(column.levels[0], bool):
        truths = [TRUTHS.get(LENIENT.key(str(label)).removesuffix(".0")) for label in labels]
        if strays := [str(x) for x, truth in zip(labels, truths, strict=True) if truth is None]:
            raise Stray(strays, "truth value")
        return list(map(bool, truths))
    if labels and not isinstance(labels[0], str):
        return _typed_as_text(labels, column)
    codes, key = column.codes, column.reading.key
    meant = [x if x in codes else column.keys.get(key(str(x)), x) for x in labels]
    _refuse_lost_zeros([str(x).strip(PADDING) for x in meant if x not in codes], column)
    return meant


def _typed_as_text(labels: Sequence[Level], column: Column) -> list[Level]:
    are_truths = isinstance(labels[0], bool)
    texts: dict[object, list[Level]] = {}
    for key, level in column.keys.items():
        text = LENIENT.key(key)
        value = TRUTHS.get(text) if are_truths else as_number(text)
        if text.isascii() and text.isdecimal() and len(text) < 40 and not are_truths:
            value = int(text)
        if value is not None and level not in texts.setdefault(value, []):
            texts[value].append(level)
    if not texts or (are_truths and not set(labels) <= set(texts) and len(column.levels) > 1):
        held = "booleans" if are_truths else "numbers"
        raise ValueError(f"column {column.name!r} held text in training, but holds {held} here")
    for label in labels:
        if len(found := texts.get(label, [])) > 1:
            problem = f"may be the model's {found[0]!r} or {found[1]!r}; load the column as text"
            raise BadCell(str(label), problem)
    return [texts.get(label, [str(label)])[0] for label in labels]


def _refuse_lost_zeros(unknown: Iterable[str], column: Column) -> None:
    """A spreadsheet that has opened the file shows the code 007 as 7."""
    if digits := [text for text in unknown if text.isdecimal()]:
        levels = map(str, column.levels)
        padded = {text.lstrip("0"): text for text in levels if text[:1] == "0" and text[1:]}
        if lost := [text for text in digits if text.lstrip("0") in padded]:
            code = padded[lost[0].lstrip("0")]
            problem = f"is not the model's code {code!r}; restore the leading zeros"
            raise BadCell(lost[0], problem, lost[1:])
