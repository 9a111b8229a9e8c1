"""What the command writes: results, notes, progress and the words of an error."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from weakestlink.storage.drafts import drafted

_NEEDED_FOR = {
    "duckdb": "read Parquet files",
    "python_calamine": "read spreadsheets",
    "xlsxwriter": "write spreadsheets",
}
_KEYWORDS = (
    "task|when|ignore|categorical|ordered|criterion|positive|output|min_leaf|max_rules|max_rows"
)
_KEYWORD = re.compile(rf"(?<=\s)({_KEYWORDS})=(?:'(\w+)'|(\w+))?")
_COUNT = re.compile(r"^(folds|repeats|seed|min_leaf|max_rules|max_depth)(?= must )")
_PHRASES = {
    "monotone=": "--monotone",
    "round_to=": "--round-to ",
    "round_to ": "--round-to ",
    "class_weights, priors and costs need": "--balanced needs",
    "Name it as categorical": "Name it in --categorical",
}
_LONGEST_MESSAGE = 600
_SECONDS_A_LOOK = 0.2


class LimitPassed(Exception):
    """An audit was made, and goes past a limit that the user set."""


def show(*paragraphs: str) -> None:
    """Print text for a person to read."""
    print("\n\n".join(filter(None, paragraphs)), flush=True)


def tell(notes: Iterable[str]) -> None:
    """Print notes beside a result that a program may be reading."""
    for note in notes:
        print(note, file=sys.stderr)


def deliver(content: str, file: str | None) -> None:
    """Write a result to `file`, or else to standard output: as UTF-8, unless that is a terminal."""
    deliver_pieces([content], file)


def deliver_pieces(pieces: Iterable[str], file: str | None) -> None:
    """As `deliver`, a piece at a time. A file is compressed if its name says so."""
    if file is not None and file != "-":
        from weakestlink.reading.files.text import COMPRESSORS  # slow to import

        packing = COMPRESSORS.get(Path(file).suffix.lower())
        with drafted(file) as draft, draft.open("wb") as stream:
            # gzip would record the draft's name, were it given the stream itself.
            sink = SimpleNamespace(write=stream.write, flush=stream.flush)
            with import_module(packing).open(sink, "wb") if packing else stream as packed:
                packed.writelines(map(str.encode, pieces))
    elif sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        sys.stdout.writelines(pieces)
    else:
        for piece in pieces:
            rest = memoryview(piece.encode())
            while rest:  # an unbuffered stream may take only a part
                rest = rest[sys.stdout.buffer.write(rest) :]
    if file in (None, "-"):
        sys.stdout.flush()


def check_outputs(outputs: Mapping[str, str | None], inputs: Iterable[str | None]) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would destroy an input."""
    taken = {Path(file): "an input" for file in inputs if file and file != "-"}
    for option, file in outputs.items():
        if file is None or (file == "-" and option == "--output"):
            continue
        path = Path(file)
        if path.is_dir() or file == "-":
            raise ValueError(f"{option} needs the name of a file, which {file!r} is not")
        if not (folder := path.resolve().parent).is_dir():
            raise ValueError(f"{option} {file}: there is no folder {path.parent}")
        if not os.access(path if path.exists() else folder, os.W_OK):
            raise ValueError(f"{option} {file}: permission denied")
        for other, role in taken.items():
            both_exist = path.exists() and other.exists()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise ValueError(f"{option} {file} would overwrite {role}; choose another name")
        taken[path] = f"the file of {option}"


@contextmanager
def progress() -> Iterator[Callable[[int, int], None] | None]:
    """A count on standard error that is wiped when the work ends; None if that is no terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return

    from weakestlink.selection.executors import show_progress  # slow to import

    def count(done: int, total: int) -> None:
        if done < total:
            show_progress(done, total)

    print("Growing...", end="", file=sys.stderr, flush=True)
    try:
        yield count
    finally:
        print(f"\r{'':30}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def counting_rows(
    verb: str, total: int = 0, *, shown: bool = True
) -> Iterator[Callable[[int], None]]:
    """As `progress`, for the rows that are done, of a `total` if that is known."""
    shown, longest = shown and sys.stderr is not None and sys.stderr.isatty(), 0

    def count(done: int) -> None:
        nonlocal longest
        if shown:
            line = f"{verb} {done:,}{f' of {total:,}' if total else ''} rows"
            longest = max(longest, len(line))
            print(f"\r{line:{longest}}", end="", file=sys.stderr, flush=True)

    try:
        yield count
    finally:
        if longest:
            print(f"\r{'':{longest}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def watching(label: str, percent_done: Callable[[], float]) -> Iterator[None]:
    """As `progress`, for work that must be asked how far it is. It says -1 while it is idle."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield
        return
    is_over = threading.Event()

    def watch() -> None:
        shown = ""
        while not is_over.wait(_SECONDS_A_LOOK) or shown:
            done = -1 if is_over.is_set() else percent_done()
            line = f"{one_line(label)}: {done:.0f}%" if 0 <= done < 100 else ""
            if line != shown:
                print(f"\r{'':{max(30, len(shown))}}\r{line}", end="", file=sys.stderr, flush=True)
            shown = line

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()


def explained(error: BaseException) -> str:
    """What went wrong, for someone who is not writing Python."""
    if isinstance(error, ImportError) and error.name in _NEEDED_FOR:
        return f"to {_NEEDED_FOR[error.name]}, run: pip install 'weakestlink[cli]'"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'the output'}: {error.strerror.lower()}"
    if isinstance(error, MemoryError):
        return "out of memory; use fewer rows, or leave columns out with --ignore"
    if isinstance(error, ValueError):
        return as_options(str(error))
    return f"unexpected {type(error).__name__}: {error}; please report this as a bug"


def as_options(message: str) -> str:
    """A message of the library's, with its keywords as the command line spells them.

    >>> as_options("say task='regression', or name it in ignore=")
    'say --task regression, or name it in --ignore'
    """

    def option(found: re.Match[str]) -> str:
        name = "--answer" if found[1] == "output" else "--" + found[1].replace("_", "-")
        return " ".join([name, *filter(None, found.groups()[1:])])

    for phrase, replacement in _PHRASES.items():
        message = message.replace(phrase, replacement)
    return _COUNT.sub(option, _KEYWORD.sub(option, message))


def one_line(message: str) -> str:
    """A message that fits on a line or two and cannot move the cursor."""
    line = "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in message)
    half = _LONGEST_MESSAGE // 2
    return line if len(line) <= _LONGEST_MESSAGE else f"{line[:half]} ... {line[-half:]}"
