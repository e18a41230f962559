"""The options of the command, which the notebook magic shares."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import NoReturn

from translator.version import VERSION

ROLES = ("data", "parameter", "constant", "size", "index", "function", "random")
PORT = 8723  # fixed, so that a link to the page works on another machine too

_USAGE = """tex2tensor [FORMULA] [options]
       tex2tensor --file PAPER [--list | --equation LABEL | --algorithm LABEL] [--html REPORT] [options]
       tex2tensor [FORMULA | --file PAPER] --serve [PORT]"""
_EXAMPLES = r"""examples:
  tex2tensor 'y = W^\top x + b' --backend torch
  tex2tensor 'y = W x' --shape 'W=m n' --explain
  tex2tensor --file paper/main.tex -o model.py --html report.html
  tex2tensor --file paper/main.tex --equation eq:norm --check model.py:layer_norm
  tex2tensor --file paper/main.tex --serve

exit status: 0 done, 1 not translatable, 2 bad usage, 3 the code differs from the formula"""
_OPTION = re.compile(r"-[ho]|--|--[a-z][a-z-]+(=.*)?|-o[\w./-]*\.\w+", re.S)
_FOR_ONE_FORMULA = {
    "shape": "--shape", "role": "--role", "reading": "--reading", "outputs": "--return",
    "name": "--name", "module": "--module", "example": "--example", "check": "--check",
    "optimizer": "--optimizer",
}  # fmt: skip
_NOT_ON_THE_PAGE = ("explain", "check", "json", "output", "list", "definitions", "html")


class UsageError(Exception):
    """The options make no sense."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    # argparse takes any word with a space in it for a value, so a formula may begin with a minus sign.
    marked = [
        f" {word}" if word.startswith("-") and word != "-" and not _OPTION.fullmatch(word) else word
        for word in words
    ]
    options = _parser().parse_args(marked)
    if options.serve is not None:
        _take_port(options)
    if options.formula in marked and options.formula not in words:
        options.formula = options.formula[1:]
    _check(options)
    return options


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="tex2tensor",
        usage=_USAGE,
        description="Compile a LaTeX formula into shape-checked, batched NumPy, PyTorch or JAX code.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "formula", nargs="?", metavar="FORMULA", help="LaTeX; read from standard input if absent"
    )
    parser.add_argument("--version", action="version", version=f"tex2tensor {VERSION}")

    add = parser.add_argument_group("code").add_argument
    add("--backend", choices=("numpy", "torch", "jax"), help="the array library (default: numpy)")
    add("--module", action="store_true", help="write a torch.nn.Module class")
    add("--optimizer", action="store_true", help="write a torch.optim.Optimizer class")
    add("--name", help="the name of the function or class")
    add("--no-checks", dest="checks", action="store_false", help="leave out the shape checks")
    add("--no-optimize", dest="optimize", action="store_false", help="follow the formula literally")

    add = parser.add_argument_group("reading").add_argument
    add(
        "--shape",
        action="append",
        type=_shape,
        metavar="SYMBOL=SIZES",
        help="as in 'W=m n', or 'a=' for a scalar",
    )
    add(
        "--example",
        action="append",
        type=_example,
        metavar="SYMBOL=SIZES",
        help="a real input's shape, batch axes included",
    )
    add("--batch-axes", type=int, metavar="N", help="how many leading axes of the examples are batch")
    add("--scan", metavar="LETTER", help="run a formula of one step over the whole of this letter")
    add("--log", action="append", metavar="SYMBOL", help="pass this array or function as its logarithm")
    add("--role", action="append", type=_role, metavar="SYMBOL=ROLE", help=", ".join(ROLES))
    add("--reading", action="append", type=_pair, metavar="QUESTION=ANSWER", help="settle an assumption")
    add(
        "--return",
        dest="outputs",
        action="append",
        metavar="SYMBOL",
        help="return this symbol; may be repeated",
    )
    add("--macros", action="append", metavar="FILE", help="a file of LaTeX macro definitions")
    add("--strict", action="store_true", help="refuse to assume anything")

    add = parser.add_argument_group("output").add_argument
    add("--explain", action="store_true", help="print the table of symbols in place of the code")
    add(
        "--check",
        type=_code,
        metavar="FILE.py:NAME",
        help="run this file, and hold its function or module to the formula",
    )
    add("--json", action="store_true", help="print symbols, assumptions and code, or the error, as JSON")
    add("-o", "--output", metavar="FILE", help="write to this file, which a failure leaves as it was")
    add(
        "--serve",
        nargs="?",
        const=str(PORT),
        metavar="PORT",
        help=f"open a live page on 127.0.0.1 (default port: {PORT}; 0 for any free one)",
    )

    add = parser.add_argument_group("papers").add_argument
    add("--file", metavar="PAPER", help="a .tex, .md, .ipynb or text file, a folder, or an archive")
    add("--list", action="store_true", help="list its equations and algorithm boxes")
    add("--equation", metavar="LABEL_OR_NUMBER", help="translate one of its equations")
    add("--algorithm", metavar="LABEL_OR_NUMBER", help="translate one of its algorithm boxes")
    add("--definitions", action="store_true", help="leave out the steps of its derivations")
    add("--settings", metavar="FILE", help="a TOML file of your corrections for it")
    add("--html", metavar="REPORT", help="write a report of them all")
    return parser


def _take_port(options: argparse.Namespace) -> None:
    """The word after --serve is its port, or else the formula."""
    word = options.serve
    if options.formula is None and not re.fullmatch(r"\s*-?[\d.:]*|localhost.*", word):
        options.formula, word = word, str(PORT)
    if not re.fullmatch(r"[0-9]{1,5}", word) or int(word) > 65535:
        raise UsageError(f"--serve takes a port from 0 to 65535, not {word.strip()!r}")
    options.serve = int(word)


def _check(options: argparse.Namespace) -> None:
    for name in _NOT_ON_THE_PAGE if options.serve is not None else ():
        if getattr(options, name):
            raise UsageError(f"--serve shows a page, and takes no --{name}")
    if options.module and options.backend not in (None, "torch"):
        raise UsageError("--module needs the torch back end")
    if options.check and (options.explain or options.module):
        raise UsageError("--check prints its result, and takes neither --explain nor --module")
    if options.optimizer and (options.module or options.check or options.backend not in (None, "torch")):
        raise UsageError("--optimizer needs the torch back end, and takes neither --module nor --check")
    options.given_backend = options.backend
    options.backend = options.backend or ("torch" if options.module or options.optimizer else "numpy")
    options.chosen = options.algorithm if options.equation is None else options.equation
    selections = (options.formula, options.list or None, options.equation, options.algorithm)
    whole = options.chosen is None and options.formula is None
    if options.file is None:
        for name in ("list", "equation", "algorithm", "definitions", "settings", "html"):
            if getattr(options, name):
                raise UsageError(f"--{name} needs --file PAPER")
    elif len([selection for selection in selections if selection is not None]) > 1:
        raise UsageError("give only one of FORMULA, --list, --equation and --algorithm")
    elif options.html and options.formula is not None:
        raise UsageError("--html reports on the paper's own equations, and takes no FORMULA")
    elif options.definitions and not whole:
        raise UsageError("--definitions is for a whole paper")
    elif whole and options.serve is None:
        for name, flag in _FOR_ONE_FORMULA.items():
            if getattr(options, name):
                otherwise = "" if name in ("check", "optimizer") else ", or use --settings"
                raise UsageError(f"{flag} is for one equation: choose it with --equation{otherwise}")


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.rpartition("=")
    if not equals or not key.strip():
        raise argparse.ArgumentTypeError(f"{text!r} needs a name, then =, then a value")
    return key.strip(), value.strip()


def _code(text: str) -> tuple[str, str]:
    file, _, name = text.rpartition(":")
    if not file or not all(part.isidentifier() for part in name.split(".")):
        raise argparse.ArgumentTypeError(
            f"{text!r} needs a file, then :, then a name, as in model.py:layer_norm"
        )
    return file.removesuffix(":"), name  # pytest has taught people to write ::


def _role(text: str) -> tuple[str, str]:
    key, role = _pair(text)
    if role not in ROLES:
        raise argparse.ArgumentTypeError(f"{role!r} is not a role: choose from {', '.join(ROLES)}")
    return key, role


def _example(text: str) -> tuple[str, tuple[int, ...]]:
    key, sizes = _pair(text)
    if not re.fullmatch(r"[(\[]?(?:\d{1,18}\b[ ,]*|\d{1,18} ?[x×] ?)*[)\]]?", sizes):
        raise argparse.ArgumentTypeError(f"{text!r} needs whole numbers, as in 'x=8 3 32 32'")
    return key, tuple(map(int, re.findall(r"\d+", sizes)))


def _shape(text: str) -> tuple[str, str | tuple[int | str, ...]]:
    """Sizes are set apart by spaces, or as in "(m, n)", "3x4" and "m × n"."""
    key, sizes = _pair(text)
    if re.fullmatch(r"\([^()]*\)|\[.*\]", sizes):
        sizes = sizes[1:-1]
    parts = [part.strip() for part in re.split(r",|×|\\times|(?<=\d)x(?=\d)", sizes)]
    if len(parts) == 1 and parts[0]:
        return key, sizes
    return key, tuple(int(part) if part.isdecimal() and len(part) < 19 else part for part in parts if part)
