"""`weakestlink audit`: a model's rules on new files, against training."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from weakestlink.cli import arguments
from weakestlink.cli.commands.models import load_model, model_rules
from weakestlink.cli.console import LimitPassed, check_outputs, deliver, show
from weakestlink.cli.new_rows import open_new_rows
from weakestlink.display.outcomes import subject_of
from weakestlink.display.phrases import percent
from weakestlink.fitting import Fit
from weakestlink.lazy.recounting import audit
from weakestlink.reading.options import options_of
from weakestlink.rules.auditing import Audit
from weakestlink.rules.auditing.periods import Span
from weakestlink.wording import counted


def declare(command: ArgumentParser) -> None:
    """Add the arguments."""
    command.usage = "%(prog)s MODEL FILE... [options]"
    add = command.add_argument
    add("model", metavar="MODEL", help=arguments.MODEL_HELP)
    add("files", nargs="+", metavar="FILE", help=f"{arguments.FILE_HELP}; outcomes are optional")
    add("--by", metavar="COLUMN", help="a column whose values are periods")
    add("--every", choices=get_args(Span), type=str.lower, help="gather the dates of --by")
    add("--positive", metavar="CLASS", help="the class of interest (default: the model's)")
    add("--report", metavar="FILE", help="write the model's report, with this audit in it")
    arguments.add_max_rows(command, "DuckDB counts them")
    add = command.add_argument_group("limits, past which the exit status is 3").add_argument
    add("--max-psi", type=arguments.alpha, metavar="INDEX", help="in any period, such as 0.25")
    add("--max-marked", type=arguments.whole(0), metavar="N", help="rules that no longer hold")
    add(
        "--max-unseen",
        type=arguments.rate,
        metavar="SHARE",
        help="of a period's rows, with an unseen label or a new gap in any one column",
    )
    arguments.add_reading(command)


def run(said: Namespace) -> None:
    """Write and print the whole audit, and only then fail."""
    check_outputs({"--report": said.report}, [said.model, *said.files])
    if said.every and not said.by:
        raise ValueError("--every gathers the dates of a column, so name that in --by")
    model, options = load_model(said.model, said.positive), options_of(said)
    if said.report and not isinstance(model, Fit):
        raise ValueError(f"--report needs a fit, which {said.model} does not hold")
    rules, files = model_rules(model), list(dict.fromkeys(said.files))
    if said.positive is not None and subject_of(rules) is None:
        raise ValueError(f"{said.model} holds only rules, which give the rate of another class")
    names = [Path(file).name for file in files]
    tables, notes = {}, []
    names = names if len(set(names)) == len(files) else files
    with ExitStack() as stack:
        for name, file in zip(names, files, strict=True):
            tables[name], own = stack.enter_context(
                open_new_rows(file, rules, options, said.max_rows, by=said.by, needs_outcomes=False)
            )
            notes += [f"{name}: {note}" for note in own]
        found, written = audit(rules, tables, by=said.by, every=said.every), ""
    if said.max_marked is not None and not any(period.n_known for period in found.periods):
        raise ValueError("--max-marked needs outcomes, and no row has one")
    if said.report and isinstance(model, Fit):
        from weakestlink.report import to_html

        deliver(to_html(model, audit=found), said.report)
        written = f"Wrote the report to {said.report}."
    show("\n".join(notes), str(found), written)
    if passed := list(_limits_passed(found, said)):
        raise LimitPassed("; ".join(passed))


def _limits_passed(found: Audit, said: Namespace) -> Iterator[str]:
    if said.max_psi is not None and found.psi > said.max_psi:
        worst = max(found.periods, key=lambda period: period.psi or 0)
        yield f"the PSI of {worst.name} is {found.psi:.3g}, over --max-psi {said.max_psi:g}"
    if said.max_marked is not None and len(found.marked) > said.max_marked:
        marked = counted(len(found.marked), "rule no longer holds", "rules no longer hold")
        yield f"{marked}, over --max-marked {said.max_marked}"
    for period in found.periods if said.max_unseen is not None else ():
        for name in {**period.unseen, **period.new_gaps}:
            share = (period.unseen.get(name, 0) + period.new_gaps.get(name, 0)) / period.n_rows
            if share > said.max_unseen:
                yield (
                    f"{name!r} is unseen or missing in {percent(share)} of {period.name}, "
                    f"over --max-unseen {said.max_unseen:g}"
                )
