"""From the typed program to Python source: one lowering and one printer, with a table for each library."""

from __future__ import annotations

from collections.abc import Sequence

from translator.backends.defaults import with_sure_sizes
from translator.backends.helpers.arguments import FROM_THE_CALLER, FROM_THE_CONSTRUCTOR
from translator.backends.libraries import LIBRARIES
from translator.backends.names import Globals
from translator.backends.printer import function_definition, module_source
from translator.backends.scope import Options
from translator.ir.nodes import Program
from translator.optimize.blocks import plain

__all__ = ["generate", "generate_many"]


def generate(
    program: Program, backend: str, *, module: bool = False, checks: bool = True, optimize: bool = True
) -> str:
    """The source of a module that defines one function, or with `module` one torch.nn.Module class.

    `optimize` allows spellings that are faster but further from the formula.
    """
    if not module:
        return generate_many([(program, "")], backend, checks=checks, optimize=optimize)
    from translator.backends.layer import layer_definition

    options = Options(LIBRARIES[backend], checks, optimize)
    program = _prepared(program)
    names = Globals([program], backend)
    source = module_source([program], [layer_definition(program, options, names)], options.library, names)
    return source.replace(f"{{size}} {FROM_THE_CALLER}", f"{{size}} {FROM_THE_CONSTRUCTOR}")


def generate_many(
    programs: Sequence[tuple[Program, str]], backend: str, *, checks: bool = True, optimize: bool = True
) -> str:
    """One module with a function for each program. The text beside a program opens its docstring."""
    options = Options(LIBRARIES[backend], checks, optimize)
    programs = [(_prepared(program), title) for program, title in programs]
    untitled = [program for program, _ in programs]
    names = Globals(untitled, backend)
    definitions = [function_definition(program, options, names, title) for program, title in programs]
    return module_source(untitled, definitions, options.library, names)


def _prepared(program: Program) -> Program:
    return plain(with_sure_sizes(program))
