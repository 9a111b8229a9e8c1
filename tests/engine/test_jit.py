"""Our short cuts through numba give what Python gives, and compile only what is reached."""

import gc
import os
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress

import numba
import numpy as np
import pytest

import weakestlink as wl
from weakestlink._engine import jit
from weakestlink._engine.compiler import loading
from weakestlink._engine.growing.buffers import Source
from weakestlink.threads import spread, stop_if_cancelled

RISK = """
import numpy as np, weakestlink as wl
from weakestlink.measures.compiling import total_risks
print(total_risks(wl.gini, np.ones((1, {}))).round().item())
"""
INTERRUPTED = f"""
import signal
from numba.core.typing.context import BaseContext
signal.signal(signal.SIGINT, signal.default_int_handler)
insert = BaseContext.insert_attributes

def interrupted(context, template):
    if type(template).__name__ == "ArrayAttribute":
        signal.raise_signal(signal.SIGINT)
    insert(context, template)

BaseContext.insert_attributes = interrupted
try:
    exec({RISK.format(2)!r})
except KeyboardInterrupt:
    print("interrupted")
BaseContext.insert_attributes = insert
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
import numba, numpy
assert numba.njit(lambda array: array.shape)(numpy.ones(2)) == (2,)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "_surroundings", lambda: (tmp_path, ""))
    return tmp_path


def walk(start, stop, step):
    total, at = 0, -99
    for at in range(start, stop, step):
        total = 3 * total + at
    return total, at


def test_ranges():
    compiled = jit.kernel(walk)
    for ends in [(0, 5), (5, 0), (3, 3), (-4, 7), (7, -4)]:
        for step in (1, 2, 20, -1, -3):
            assert compiled(*ends, step) == walk(*ends, step)


def shuffle(table, places):
    for at in range(len(places)):
        if at % 2:
            last = table[-1, places[at]]
        table[np.uint8(at), -at] += table[places[at]][0] + (last if at else 0)
    table[1:][0, 0] = places[-1]


@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1, ::2]])
@pytest.mark.parametrize("order", "CF")
def test_elements_in_every_layout(view, order):
    ours, theirs = (np.arange(40.0).reshape(5, 8).copy(order) for _ in range(2))
    places = np.array([2, -1, 0, -3], np.int32)
    jit.kernel(shuffle)(ours[view], places)
    shuffle(theirs[view], places)
    assert ours.tolist() == theirs.tolist() != np.arange(40.0).reshape(5, 8).tolist()


@jit.on_demand
def seldom(source: Source, at: int) -> float:
    return source.y[at] + source.x[0, at]


@jit.routine
def either(one, other, at):
    return seldom(one if at % 2 else other, at) if at else -1.0


def calls_seldom(one, other, at):
    return either(one, other, at)


def source(start):
    return Source._make(
        np.arange(start, start + 3.0).reshape((1, 3) if name == "x" else 3)
        for name in Source._fields
    )


def test_a_routine_on_demand_is_compiled_when_reached_and_may_be_interrupted(folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    compiled, sources = jit.kernel(calls_seldom), (source(0), source(10))
    assert compiled(*sources, 0) == -1
    assert not list(folder.glob("seldom*"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(jit, "loaded", interrupt)
        compiled(*sources, 1)
    assert [compiled(*sources, at) for at in (1, 2)] == [2, 24]
    assert len(list(folder.glob("seldom*"))) == 1


def test_threads_that_reach_a_routine_together_compile_it_once(monkeypatch):
    lock, asking, compiled = jit.global_compiler_lock, threading.Semaphore(0), []

    class Announced:
        def __enter__(self):
            asking.release()
            lock.acquire()

        def __exit__(self, *_):
            lock.release()

    def load(function, *_):
        compiled.append(function)
        assert all(asking.acquire(timeout=60) for _ in range(3))
        return loading.Loaded(7, None, None, None)

    monkeypatch.setattr(jit, "global_compiler_lock", Announced())
    monkeypatch.setattr(jit, "loaded", load)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: jit._address_of(load, (), None), range(3))) == [7] * 3
    assert len(compiled) == 1


def test_a_thread_starts_no_compile_after_another_has_met_ctrl_c(folder, monkeypatch):
    monkeypatch.setenv("WEAKESTLINK_THREADS", "2")
    meeting = threading.Barrier(2, timeout=60)

    def work(item):
        meeting.wait()
        if item:
            raise KeyboardInterrupt
        with suppress(CancelledError):
            while True:
                stop_if_cancelled()
        jit.kernel(walk)(0, 1, 1)

    with pytest.raises(KeyboardInterrupt):
        spread(work, range(2))
    assert not list(folder.iterdir())


def test_only_the_engines_tuples_are_passed_in_our_own_way():
    """Else a user's cached function and its new caller could disagree, and crash."""
    jit.kernel(walk)(0, 1, 1)

    def is_by_address(kind):
        model = numba.core.datamodel.default_manager[numba.typeof(kind)]
        return model.get_argument_type() == model.get_value_type().as_pointer()

    assert is_by_address(source(0))
    assert not is_by_address(wl.Grouped._make([1.0, *range(1, len(wl.Grouped._fields))]))


def test_a_failed_compile_leaves_numba_and_python_as_they_were():
    before = numba.types.Function.get_call_type
    with pytest.raises(jit.COMPILE_ERRORS):
        jit.kernel(walk)(0, 1.5, np.ones(2))
    assert gc.isenabled()
    assert numba.types.Function.get_call_type is before
    assert numba.njit(lambda n: np.ones(n).sum() + min(n, 2))(3) == 5


def run(folder, width, before="", **streams):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-c", before + RISK.format(width)]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True, **streams)


def test_a_formula_too_wide_to_unroll_loads_from_the_disk_and_a_pipe_is_told_nothing(folder):
    for _ in range(2):
        done = run(folder, 900, stderr=subprocess.PIPE)
        assert (done.stdout.strip(), done.stderr) == (b"899.0", b"")


def test_a_session_survives_ctrl_c_while_numba_loads_its_definitions(folder):
    assert run(folder, 2, before=INTERRUPTED).stdout.split() == [b"interrupted", b"1.0"]


def test_kernels_are_compiled_where_a_user_has_switched_numba_off(folder, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert run(folder, 900).stdout.strip() == b"899.0"


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_a_terminal_is_told_once_that_the_first_run_compiles(folder):
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", 0) as shown, os.fdopen(terminal, "wb", 0) as stream:
        for _ in range(2):
            run(folder, 2, stderr=stream)
        stream.write(b"end")
        text = b""
        while not text.endswith(b"end"):
            text += shown.read(1000)
    assert text.decode().split() == [*loading.NOTICE.split(), "end"]
