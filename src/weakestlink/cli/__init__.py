"""The `weakestlink` command."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from weakestlink.cli.console import LimitPassed, explained, one_line
from weakestlink.cli.parser import UsageError, parser

# As a shell reports a process that these signals ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Stopped(BaseException):
    """Another process has asked this one to end, by the signal that is the argument."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. A failure is one line, never a traceback."""
    if argv is None:  # the process is ours, and need not look for garbage as it ends
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments = parser().parse_args(argv)
        with _stopping_cleanly():
            arguments.run(arguments)
    except SystemExit:  # --help and --version
        return 0
    except BrokenPipeError:
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    except _Stopped as stop:
        return _fail("stopped", 128 + stop.args[0])
    except LimitPassed as error:
        return _fail(str(error), 3)
    except UsageError as error:
        return _fail(str(error), 2)
    except BaseException as error:  # a panic in a compiled reader is no Exception
        return _fail(explained(error), 1)
    finally:
        _drop_unwritable_output()
    return 0


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Let `kill` or a closed terminal unwind the work as Ctrl-C does, which removes any draft."""

    def stop(number: int, _: object) -> None:
        raise _Stopped(number)

    is_main = threading.current_thread() is threading.main_thread()
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [each for each in known if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, stop)
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def _fail(message: str, status: int) -> int:
    print(f"error: {one_line(message)}", file=sys.stderr)
    return status


def _drop_unwritable_output() -> None:
    """Python flushes once more at exit, and would complain of a closed pipe or a full disk."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
