"""The %%tex2tensor cell magic, which `%load_ext translator` adds to IPython."""

from __future__ import annotations

import shlex
from argparse import Namespace
from contextlib import suppress
from typing import Any

from translator.command import formulas, terminal
from translator.command.arguments import UsageError, parse_arguments
from translator.command.running import translate_with
from translator.diagnostics import TranslationError
from translator.display import formula_html


def load_ipython_extension(shell: Any) -> None:
    from IPython.core.error import UsageError as MagicUsageError
    from IPython.core.magic import no_var_expand

    def tex2tensor(line: str, cell: str) -> None:
        """Define the cell's formula as a function. Takes the command's options: see %%tex2tensor --help."""
        try:
            # --help and --version print, and then end by exiting.
            with suppress(SystemExit):
                _define(shell.user_ns, _options(line), cell.strip("\n"))
        except (UsageError, OSError) as misuse:
            raise MagicUsageError(str(misuse)) from None
        except TranslationError as failure:
            raise failure.with_traceback(None) from None

    # Braces and dollars on the magic's line are LaTeX, not Python variables.
    shell.register_magic_function(no_var_expand(tex2tensor), "cell", "tex2tensor")


def _options(line: str) -> Namespace:
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        # The cell stands for the formula, as standard input does for the command.
        options = parse_arguments(["-", *words])
    except ValueError as unbalanced:
        raise UsageError(f"{unbalanced} in the options") from None
    if options.serve is not None:
        raise UsageError("--serve is for a terminal")
    return options


def _define(namespace: dict[str, Any], options: Namespace, latex: str) -> None:
    from IPython.display import display

    from translator.runtime import load_class, load_function, load_optimizer

    formula = translate_with(latex, options)
    code, further = formulas.code_of(formula, options) if formula.outputs else ("", ())
    if code:
        if options.module or options.optimizer:
            defined = load_class(code) if options.module else load_optimizer(code)
        else:
            defined = load_function(code, formula.name, options.backend)
        namespace[defined.__name__] = defined
    if options.output or options.json or options.explain or options.check:
        formulas.print_formula(formula, options)
    else:
        terminal.show_assumptions(further, latex)
        html = formula_html(latex, formula._macros, formula._analysis, code)
        display({"text/html": html, "text/plain": code or formula.explain()}, raw=True)
