"""The commands."""

from argparse import Action, ArgumentParser
from typing import Any, NoReturn

from weakestlink._engine.deferring import imported
from weakestlink.cli.console import show

_COMMANDS = {
    "fit": "find cross-validated rules in a file",
    "decide": "give a model a cut-off, and shorten or re-measure its rules",
    "audit": "compare each rule's rows and rate in new files with training",
    "predict": "add a model's answers to the rows of a file",
    "export": "write a model's rules as SQL, Python and more",
    "verify": "run a model's SQL on a file, and compare it with the model",
    "prune": "choose another size of a model, without refitting",
}


class UsageError(Exception):
    """The command line itself is wrong."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.removeprefix('argument ')}; see {self.prog} --help")


class _Command(_Parser):
    """The options of a command, whose module is imported only if it is the one asked for."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if not self.get_default("run"):
            module = imported(f"weakestlink.cli.commands.{self.prog.split()[-1]}")
            self.set_defaults(run=module.run)
            module.declare(self)
        return super().parse_known_args(args, namespace)


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        show(f"weakestlink {version('weakestlink')}")
        parser.exit()


def parser() -> ArgumentParser:
    """The parser of the whole command line. What it returns has the command as `run`."""
    top = _Parser(
        prog="weakestlink",
        description="Grow a decision tree too big, prune it back, and read it as rules.",
        epilog="Try: weakestlink fit --sample credit",
    )
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    top.set_defaults(run=lambda _: top.print_help())
    commands = top.add_subparsers(title="commands", metavar="COMMAND", parser_class=_Command)
    for name, purpose in _COMMANDS.items():
        description = f"{purpose[0].upper()}{purpose[1:]}."
        commands.add_parser(name, help=purpose, description=description, allow_abbrev=False)
    return top
