"""Every example in the README and the manual runs, in order, in an empty folder.

A `pycon` block is a doctest. A `python` block must run. In a `console` block, each line that starts
with `$ weakestlink` is run, and any output shown under it must match, with `...` for any text.
"""

import doctest
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("papers/*.md"))]
BLOCK = re.compile(r"^```(pycon|python|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (weakestlink .*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def check_session(source, scope, page):
    test = doctest.DocTestParser().get_doctest(source, scope, page.name, str(page), 0)
    report = []
    failed = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not failed.failed, "".join(report)
    scope.update(test.globs)


def check_commands(source):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in COMMAND.findall(source):
        run = subprocess.run(
            command,
            shell=True,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert run.returncode == 0 or shown.startswith("error"), run.stdout
        assert not shown or doctest.OutputChecker().check_output(shown, run.stdout, FLAGS), (
            run.stdout
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    scope = {"__name__": "__main__"}
    for language, source in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "pycon":
            check_session(source, scope, page)
        elif language == "python":
            exec(compile(source, str(page), "exec"), scope)
        else:
            check_commands(source)


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    file = page.parent / name if name else page
    if not (anchor and file.exists()):
        return file.exists()
    headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)]+)", prose)
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_api_reference_is_up_to_date():
    page = runpy.run_path(str(ROOT / "docs" / "make_api.py"))["page"]()
    assert page == (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), "run docs/make_api.py"
