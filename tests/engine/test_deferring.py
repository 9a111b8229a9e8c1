"""Names are imported on first use, and behave as if they had been there all along."""

import ast
import gc
import pickle
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import weakestlink as wl
from weakestlink._engine.deferring import imported


def modules_after(code):
    command = [sys.executable, "-c", f"import sys, weakestlink as wl; {code}; print(*sys.modules)"]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_a_start_imports_only_what_it_uses():
    assert "numpy" not in modules_after("dir(wl); import weakestlink.cli as c; c.main(['--help'])")
    assert not modules_after("wl.fit") & {"weakestlink.export.dmn", "weakestlink.storage"}
    found = modules_after("import weakestlink.cli as c; c.main(['fit', '--help'])")
    assert "weakestlink.cli.commands.fit" in found
    assert "weakestlink.cli.commands.export" not in found


def test_each_name_is_the_one_that_type_checkers_see():
    steps = ast.walk(ast.parse(Path(wl.__file__).read_text(encoding="utf-8")))
    branch = next(step for step in steps if isinstance(step, ast.If))
    declared = {
        alias.name: getattr(import_module(step.module), alias.name)
        for step in branch.orelse
        for alias in step.names
    }
    exec("from weakestlink import *", starred := {})
    del starred["__builtins__"]
    assert starred == declared
    assert set(declared) <= set(dir(wl))
    assert pickle.loads(pickle.dumps(wl.fit)) is wl.fit
    with pytest.raises(AttributeError, match="'weakestlink' has no attribute 'fitt'"):
        _ = wl.fitt


def test_the_collector_is_left_as_the_program_set_it():
    imported("weakestlink.wording")
    assert gc.isenabled()
    gc.disable()
    gc.freeze()
    try:
        imported("weakestlink.wording")
        assert not gc.isenabled()
        assert gc.get_freeze_count()
    finally:
        gc.unfreeze()
        gc.enable()


def test_a_pause_that_starts_as_another_threads_ends_leaves_the_collector_on(monkeypatch):
    def off_until_now():
        gc.enable()
        return False

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", off_until_now)
        imported("weakestlink.wording")
    is_on = gc.isenabled()
    gc.enable()
    assert is_on
