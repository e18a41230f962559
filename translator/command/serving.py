"""The command with --serve."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from urllib.parse import urlencode

from translator.command import formulas, terminal
from translator.command.arguments import UsageError
from translator.documents import overview
from translator.documents.settings import KEYS
from translator.meaning import Options

_EXTRA = ("starlette", "uvicorn", "tomlkit")


def run_server(options: Namespace) -> int:
    """The exit status."""
    first = dict(_first_state(options))
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        terminal.say(f"tex2tensor: --serve needs the extra 'web', and {missing[0]} is not installed")
        terminal.say("install it from the project's folder: pip install '.[web]'")
        return 1

    from translator.web import server
    from translator.web.app import application
    from translator.web.paper import Paper

    try:
        listener = server.listen(options.serve)
    except server.PortError as refusal:
        terminal.say(f"tex2tensor: {refusal}")
        return 1
    with listener:
        macros, paper = formulas.macros(options), None
        if options.file is not None:
            with terminal.progress() as progress:
                paper = Paper(options.file, options.settings, macros, progress)
            if options.chosen is not None:
                chosen = overview.choose(paper.last.document, options.chosen, box=bool(options.algorithm))
                first["equation"] = overview.short_name(chosen)
            terminal.say(f"corrections are saved in {paper.settings_path}")
        page = server.address(listener) + (f"#{urlencode(first, errors='replace')}" if first else "")
        app = application(paper, macros, tuple(options.macros or ()))
        terminal.say(f"the page is at {page} (Ctrl-C stops it)")
        server.serve(app, listener, page)
    return 0


def _first_state(options: Namespace) -> Iterator[tuple[str, str]]:
    """As the page keeps it in its address."""
    reading = formulas.reading(options)
    if options.formula is not None:
        yield "latex", formulas.formula_text(options)
        yield from _corrections(reading)
    elif reading != Options():
        raise UsageError("with --serve, an option of the reading needs a FORMULA: or set it on the page")
    if options.module or options.optimizer:
        yield "form", "module" if options.module else "optimizer"
    elif options.backend != "numpy":
        yield "backend", options.backend
    yield from ((name, "no") for name in ("checks", "optimize") if not getattr(options, name))


def _corrections(reading: Options) -> Iterator[tuple[str, str]]:
    for key, given in vars(reading).items():
        if isinstance(given, Mapping):
            yield from ((f"{key}.{subject}", _text(value)) for subject, value in given.items())
        elif KEYS[key].container is list:
            yield from ((f"{key}.{subject}", "") for subject in given)
        elif given != getattr(Options(), key):
            yield key, _text(given)


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return "".join(f"{size}," for size in value)
    return "" if value is True else str(value)
