"""Small pieces of the text that people read: names, counts and tables."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

_RESERVED = {"if", "then", "and", "or", "not", "in", "is", "missing", "true", "false", "always"}
# What would break a line, a file or the order of the words around it. The spaces and joiners that
# scripts are written with are not among these.
_UNSHOWABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


@lru_cache(maxsize=4096)
def quoted(text: str) -> str:
    """A name or level as it stands in a rule: bare if it is one plain word, else in quotes.

    >>> print(quoted("rent"), quoted("a,b"), quoted("missing"), quoted("7"))
    rent "a,b" "missing" "7"
    """
    if text.isidentifier() and text.isprintable() and text.lower() not in _RESERVED:
        return text
    in_quotes = json.dumps(text, ensure_ascii=False)
    return _UNSHOWABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", in_quotes)


def is_showable(text: str) -> bool:
    """Whether text can stand on one line as it is."""
    return not _UNSHOWABLE.search(text)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "leaf", "leaves")
    ('1 row', '1,200 leaves')
    """
    figures = str(count) if 0 <= count < 1000 else f"{count:,}"  # a format takes longer
    return f"{figures} {noun if count == 1 else plural or noun + 's'}"


def listed(values: Iterable[object], *, most: int = 8) -> str:
    """The first few of `values`, for a message."""
    shown = [repr(value) for value in values]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def series(words: Sequence[str]) -> str:
    """Words as a sentence lists them.

    >>> series(["4"]), series(["4", "8", "9"])
    ('4', '4, 8 and 9')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def suggestion(name: str, names: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else a list."""
    by_lower_case = {known.lower(): known for known in names}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    return f"there are {listed(by_lower_case.values())}" if by_lower_case else "there are none"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of cells as a table whose columns are aligned on the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            " " * (width - _width(cell)) + cell for cell, width in zip(row, widths, strict=True)
        )
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def _width(text: str) -> int:
    """The cells that a terminal gives some text: two for a wide letter, and none for a mark."""
    if text.isascii():
        return len(text)
    spacing = (each for each in text if unicodedata.category(each) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in spacing)
