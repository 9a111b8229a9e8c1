"""The compile cache never gives the wrong code, and its failures only cost a compile."""

import os
import subprocess
import sys
from collections import namedtuple

import pytest

from weakestlink._engine.cache import fingerprint, read_entry, write_entry
from weakestlink._engine.jit import macro, on_demand, routine

RISKS = """
import sys, numpy as np, weakestlink as wl
from weakestlink.measures.compiling import total_risks
for name in sys.argv[1:]:
    print(name, total_risks(getattr(wl, name), np.array([[1.0, 3.0]])).round(3).item())
"""
RIGHT = {"gini 1.5", "entropy 2.249"}


def start(folder, *names):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-c", RISKS, *names]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def answers(*runs):
    return {line for run in runs for line in run.communicate()[0].splitlines()}


def test_first_runs_at_once_and_then_damage(tmp_path):
    assert answers(start(tmp_path, "gini"), start(tmp_path, "entropy")) == RIGHT
    written = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.nbc")}
    assert answers(start(tmp_path, "gini", "entropy")) == RIGHT
    assert written == {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.nbc")}

    kernel, one, other = sorted(written)
    other.write_bytes(one.read_bytes())
    one.write_bytes(b"")
    kernel.unlink()
    kernel.mkdir()  # not even root can write there
    assert answers(start(tmp_path, "entropy", "gini")) == RIGHT


def test_an_entry_that_was_cut_short_is_refused(tmp_path):
    write_entry(file := tmp_path / "code.nbc", b"machine code")
    assert read_entry(file) == b"machine code"
    assert list(tmp_path.iterdir()) == [file]
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(ValueError, match="damaged"):
        read_entry(file)


def test_the_key_covers_callees_and_their_constants():
    def key(source):
        scope = {"__name__": "weakestlink.example"}
        exec(f"def outer(): return inner()\n{source}", scope)
        return fingerprint(scope["outer"])

    sources = [f"K = {k}\ndef inner(): return K {sign} 1" for k in (1, 2) for sign in "+-"]
    assert len(set(map(key, sources * 2))) == 4


def test_the_key_covers_how_a_callee_is_linked():
    def key(mark, result):
        scope = {"__name__": "weakestlink.example", "mark": mark}
        exec(f"def outer(): return inner()\n@mark\ndef inner() -> {result}: return 1", scope)
        return fingerprint(scope["outer"])

    ways = [(routine, "int"), (macro, "int"), (on_demand, "int"), (on_demand, "float")]
    assert len({key(*way) for way in ways * 2}) == 4


def test_the_key_covers_the_fields_of_a_tuple_that_is_made_inside():
    def key(fields):
        scope = {"__name__": "weakestlink.example", "Pair": namedtuple("Pair", fields)}
        exec("def outer(): return Pair(1, 2).left", scope)
        return fingerprint(scope["outer"])

    assert key("left right") == key("left right") != key("right left")
