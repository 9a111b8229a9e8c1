"""Numbers, however they are spelled.

A column has few shapes, such as `9,999.99`, however many cells it has. The shapes are what is
examined, and the cells are then converted all at once as one string.
"""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

import numpy as np
from attrs import evolve

from weakestlink.data.cells import Cells
from weakestlink.data.reading import Reading
from weakestlink.data.text.parsed import Ambiguous, BadCell, Parsed, Stray, is_most
from weakestlink.numerics import Floats

JOINT = "\0"
"""Stands between cells where a column is held as one string."""
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN)"
_SPACERS = " \u00a0\u202f\u2009'\u2019"
_MINUS = "\u2212"
TO_SHAPE = str.maketrans("012345678", "9" * 9)
_WITHOUT_PLAIN = str.maketrans("", "", f"0123456789.+-eE{JOINT}")
_SIGN = f"[-+{_MINUS}]"
_SHAPE = re.compile(
    rf"(?P<open>\()?(?P<sign>{_SIGN})?(?:(?P<currency>{_CURRENCY})\s?(?P<late>{_SIGN})?)?"
    rf"(?P<digits>[.,]?9(?:[9.,{_SPACERS}]*9)?\.?)(?P<power>[eE][-+]?9+)?(?P<last>-)?"
    rf"(?P<unit>\s?(?:%|{_CURRENCY}|°?[^\W\d_]+(?:/[^\W\d_]+)?))?(?(open)\))"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:9*|9{{1,3}}([{other}{_SPACERS}])(?:999\1)*999|9?9(?:{lakh}99)+,999)(?:[{mark}]9*)?"
    )
    for mark, other, lakh in ((".", ",", ","), (",", ".", "(?!)"))
}
_OTHER = {".": ",", ",": "."}
_INFINITE = re.compile(rf"([-+{_MINUS}]?)(?:inf|infinity|∞)", re.IGNORECASE)
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0xFFE5: ord("¥")}
_EITHER = re.compile(r"9{1,3}[.,]999")


def read_numbers(
    cells: list[str], gaps: Collection[str], decimal: str | None, *, forced: bool
) -> Parsed | None:
    """The column as numbers, or None if most of it is something else and it is not `forced`."""
    text = JOINT.join(cells)
    if text.count(JOINT) >= max(len(cells), 1):
        raise Stray([cell for cell in cells if JOINT in cell], "number")
    has_infinity = any(word in text for word in ("nf", "NF", "∞"))
    if not has_infinity and (text.isascii() or not re.search("[\uff01-\uffe5]", text)):
        return _read_finite(cells, text, gaps, decimal, forced=forced)
    # Infinities and full-width forms are rare, so they are rewritten and the rest never meets them.
    signs = {cell: found[1] for cell in set(cells) if (found := _INFINITE.fullmatch(cell))}
    signs = {cell: sign for cell, sign in signs.items() if cell not in gaps}
    plain = ["" if cell in signs or cell in gaps else cell.translate(_WIDE) for cell in cells]
    try:
        parsed = _read_finite(plain, JOINT.join(plain), gaps, decimal, forced=forced)
    except BadCell as bad:
        given = dict(zip(plain, cells, strict=True))
        bad.cell, bad.others = given[bad.cell], [given[cell] for cell in bad.others]
        raise
    if parsed is None or not signs:
        return parsed and evolve(
            parsed, remark=parsed.remark or "full-width digits" * (not has_infinity)
        )
    values = parsed.values.values.copy()
    for at, cell in enumerate(cells):
        if cell in signs:
            values[at] = np.inf if signs[cell] in "+" else -np.inf
    return evolve(parsed, values=evolve(parsed.values, values=values, missing=np.isnan(values)))


def may_be_number(cell: str) -> bool:
    """A test that every number passes, and few labels."""
    return bool(_INFINITE.fullmatch(cell) or _parse(cell.translate(_WIDE).translate(TO_SHAPE)))


def is_money(unit: str) -> bool:
    """Whether a unit is a currency."""
    return bool(re.fullmatch(_CURRENCY, unit))


def _read_finite(
    cells: list[str], text: str, gaps: Collection[str], decimal: str | None, *, forced: bool
) -> Parsed | None:
    if not forced and _has_no_number(cells, gaps):
        return None
    if any(gap[0] in text and gap in text for gap in gaps if gap not in ("", ".")) or "." in cells:
        cells = ["" if cell in gaps else cell for cell in cells]
        text = JOINT.join(cells)
    if decimal != "," and (plain := _read_plain(cells, text, decimal)):
        return plain
    shapes = text.translate(TO_SHAPE).split(JOINT)
    counts = Counter(shapes)
    del counts[""]

    def example(shape: str) -> str:
        return cells[shapes.index(shape)]

    parts = {shape: found for shape in counts if (found := _parse(shape))}
    units = Counter[str]()
    for shape, found in parts.items():
        units[_unit(found)] += counts[shape]
    unit = max(units, key=units.__getitem__, default="")
    money = next((each for each in units if is_money(each)), None)
    fitting = {"", money} if unit in ("", money) else {unit}
    parts = {shape: found for shape, found in parts.items() if _unit(found) in fitting}
    if not forced and not _is_numeric(cells, shapes, counts, parts, unit):
        return None
    if len(parts) < len(counts):
        strays = (c for c, shape in zip(cells, shapes, strict=True) if c and shape not in parts)
        raise Stray(list(dict.fromkeys(strays)), f"number in {unit}" if unit else "number")

    marks = {shape: _marks(found["digits"]) for shape, found in parts.items()}
    shown = _mark_shown(marks, counts, text)
    # Prices have no three decimals beside whole hundreds, whatever the rest of the file has.
    mark = decimal or shown or (_mark_implied(parts, text) if money else None)
    if mark is None and (open_ := [s for s in parts if _EITHER.fullmatch(parts[s]["digits"])]):
        ways, say = "decimals or thousands", "--decimal point or --decimal comma"
        raise Ambiguous(example(open_[0]), ways, say, "decimal", _mark_implied(parts, text))
    mark = mark or "."
    misfits = [example(shape) for shape in parts if mark not in marks[shape]]
    if misfit := misfits[0] if misfits else _below_one(text, _OTHER[mark]):
        name = "point" if mark == "." else "comma"
        problem = f"does not fit a column with a decimal {name}; correct it"
        raise BadCell(misfit, problem, misfits[1:])
    unit = unit or money or ""
    values = _convert(text, mark, unit)
    if (endless := np.isinf(values)).any():
        raise BadCell(cells[endless.argmax()], "is too large a number; correct it")
    digits = "".join(found["digits"] for found in parts.values())
    is_grouped = bool(set(digits) - {"9", mark})
    remarks = [
        "decimal comma" if mark == "," and mark in digits else "",
        "thousands separated" if is_grouped else "",
        "1% is 0.01" if unit == "%" else f"in {unit}" if unit else "",
    ]
    shows = {"decimal": shown} if shown else {}
    is_fragile = mark == "," and "." in digits and "," not in digits
    reading = Reading(
        decimal="," if mark == "," else ".", unit=unit, thousands=is_grouped, fragile=is_fragile
    )
    return Parsed(_cells(values, reading), ", ".join(filter(None, remarks)), shows)


def _cells(values: Floats, reading: Reading) -> Cells:
    return Cells("", "numbers", values, np.isnan(values), reading=reading)


def _has_no_number(cells: list[str], gaps: Collection[str]) -> bool:
    """A quick way out for labels and dates. The first cells spare most numbers the search."""

    def are_words(some: list[str]) -> bool:
        text = JOINT.join(set(some).difference(gaps))
        return bool(text) and not any(map(_parse, set(text.translate(TO_SHAPE).split(JOINT))))

    return are_words(cells[:100]) and are_words(cells)


def _read_plain(cells: list[str], text: str, decimal: str | None) -> Parsed | None:
    """The common case, which needs no shapes: numbers as a program writes them."""
    if text[:1000].translate(_WITHOUT_PLAIN) or text.translate(_WITHOUT_PLAIN):
        return None
    has_point = "." in text
    if has_point and not decimal and not re.search(r"\.(?!\d{3}(?!\d))|(?<!\d)0\.", text):
        return None
    with suppress(ValueError):
        values = _floats(cells)
        if not np.isinf(values).any():
            shows = {"decimal": "."} if has_point else {}
            return Parsed(_cells(values, Reading()), "", shows)
    return None


def _parse(shape: str) -> re.Match[str] | None:
    found = _SHAPE.fullmatch(shape)
    if not found or not _marks(found["digits"]):
        return None
    n_signs = sum(bool(found[sign]) for sign in ("open", "sign", "late", "last"))
    is_doubled = found["unit"] and (found["currency"] or found["power"])
    return None if n_signs > 1 or is_doubled else found


def _unit(found: re.Match[str]) -> str:
    return (found["currency"] or found["unit"] or "").strip()


def _marks(digits: str) -> str:
    """The decimal marks under which these digits are a number."""
    return "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))


def _is_numeric(
    cells: list[str],
    shapes: list[str],
    counts: Counter[str],
    parts: dict[str, re.Match[str]],
    unit: str,
) -> bool:
    if not parts or len(parts) == len(counts) and not unit[-1:].isalpha():  # noqa: RUF021
        return bool(parts) or not counts
    rows = Counter(filter(None, cells))
    numbers = {cell for cell, shape in zip(cells, shapes, strict=True) if shape in parts}
    if unit[-1:].isalpha():
        # A few values such as 3G and 4G are labels, and so is one such as "1 year" among others.
        is_joined = all(re.fullmatch(rf"9+{re.escape(unit)}", shape) for shape in parts)
        if len(numbers) <= 10 and (is_joined or len(numbers) < len(rows)):
            return False
    return is_most(rows, numbers)


def _mark_shown(marks: dict[str, str], counts: Counter[str], text: str) -> str | None:
    """The decimal mark of most of the cells that can have only one."""
    votes = Counter[str]()
    for shape, possible in marks.items():
        if len(possible) == 1:
            votes[possible] += counts[shape]
    if votes:
        return max(votes, key=votes.__getitem__)
    return next((mark for mark in ".," if _below_one(text, mark)), None)


def _mark_implied(parts: dict[str, re.Match[str]], text: str) -> str | None:
    """Whoever wrote 1.2 as 1,200 would write 800 as 800,000; beside 800, it is thousands.

    999 does not count, being a common code for no value.
    """
    digits = {found["digits"] for found in parts.values()}
    has_hundreds = re.search(r"(?<![\d.,])(?!999)\d{3}(?![\d.,])", text)
    is_grouped = has_hundreds and not any(re.fullmatch("9{4,}", each) for each in digits)
    found = re.search(r"([.,])\d\d0", text) if is_grouped else None
    return found and _OTHER[found[1]]


def _below_one(text: str, mark: str) -> str | None:
    """A cell such as 0.125, whose mark cannot separate thousands."""
    if f"0{mark}" not in text or not (found := re.search(rf"(?<![\d.,])0[{mark}]\d", text)):
        return None
    return text[text.rfind(JOINT, 0, found.start()) + 1 :].partition(JOINT)[0]


def _convert(text: str, mark: str, unit: str) -> Floats:
    if unit:
        text = text.replace(unit, "e-2" if unit == "%" else "")
    dropped = dict.fromkeys(f".,)\t\n\r{_SPACERS}")
    text = text.translate(str.maketrans({**dropped, mark: ".", "(": "-", _MINUS: "-"}))
    if re.search(r"-(?<=[\d.]-)", text):
        text = re.sub(r"([\d.]+(?:[eE][-+]?\d+)?)-", r"-\1", text)
    return _floats(text.split(JOINT))


def _floats(cells: list[str]) -> Floats:
    filled = [cell or "nan" for cell in cells] if "" in cells else cells
    return np.fromiter(map(float, filled), np.float64, len(cells))
