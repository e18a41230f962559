"""The command with --check."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping
from functools import partial

from translator.checking import command
from translator.command import records, terminal
from translator.formula import Formula


def print_check(formula: Formula, options: Namespace, place: Mapping[str, object]) -> int:
    """The exit status."""
    code = formula.code(options.backend)  # the user's file does not run for a formula that has no code
    result = command.check_file(partial(formula.check, backend=options.given_backend), *options.check)
    if options.json:
        fields = records.formula(formula, code)
        text = records.dump(**place, backend=options.backend, **fields, check=command.record(result))
    else:
        text = result._report() + "\n"
        terminal.show_assumptions(formula.assumptions, formula._latex)
    terminal.write(text, options.output)
    if result._traceback and not options.json:
        terminal.say(result._traceback.rstrip())
    return command.status(result)
