"""Printing lowered programs as functions, and gathering them into a module that stands alone."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from translator.backends.arguments import conversions
from translator.backends.blocks.coalescing import coalesced
from translator.backends.blocks.draws import GENERATORS
from translator.backends.checks import check_statement
from translator.backends.code import literal, names_in, tuple_text
from translator.backends.helpers import helpers_of
from translator.backends.libraries import IMPORTS, STANDARD_IMPORTS, Library
from translator.backends.lowering import Body, lower
from translator.backends.names import Globals, names_of
from translator.backends.scope import Options
from translator.backends.values import NUMBER
from translator.backends.wrapping import WIDTH, commented, filled, wrapped
from translator.ir.nodes import Input, Program

_MOST_FORMULA_LINES = 40
# Linters object to these names, but they are the paper's.
_AMBIGUOUS = frozenset("lIO")


class Definition(NamedTuple):
    """`blocks` are top-level statements; `code` is their text without docstrings and comments."""

    blocks: list[str]
    code: str


def function_definition(program: Program, options: Options, module: Globals, title: str = "") -> Definition:
    body = lower(program, options, module, {})
    library = options.library
    check = check_statement(program, module, {}) if options.checks else ""
    result, returned = result_type(program, body, library, module)
    lines, code = body_lines(program, body, check, returned, "    ")
    parameters = ", ".join(signature(program.inputs, library, _only_checked(program, body, code)))
    header = wrapped(f"def {program.name}({parameters}) -> {returned}:")
    function = "\n".join([header, docstring(program, body, program.inputs, "    ", title), *lines])
    return Definition([result, function], "\n".join([result, header, code]))


def _only_checked(program: Program, body: Body, code: str) -> set[str]:
    """The last arguments, if they are sizes that only check what a supplied function returns."""
    last = list(takewhile(lambda a: a.role == "size" and not a.shape, reversed(program.inputs)))
    if not last:
        return set()
    asked = (size for aliases in body.scope.aliases.values() for sizes in aliases for size in sizes)
    computed = [size for size in asked if not size.isidentifier()]
    needed = names_in("\n".join([*computed, *(row for row in code.splitlines() if "_returning(" not in row)]))
    return {size.name for size in takewhile(lambda size: size.name not in needed, last)}


def signature(arguments: Sequence[Input], library: Library, optional: Container[str] = ()) -> list[str]:
    """The parameters. One that is required after one that is optional can only be a keyword."""
    parameters = [
        f"{argument.name}: int | None = None" if argument.name in optional else declared(argument, library)
        for argument in arguments
    ]
    for place in range(1, len(parameters)):
        if " = " in parameters[place - 1] and " = " not in parameters[place]:
            return [*parameters[:place], "*", *parameters[place:]]
    return parameters


def declared(argument: Input, library: Library) -> str:
    typed = f"{argument.name}: {_annotation(argument, library)}"
    if argument.may_be_none or argument.role == "random":
        return f"{typed} | None = None"
    if argument.default is None:
        return typed
    if typed.endswith(": int"):
        return f"{typed} = {int(argument.default)}"
    number = literal(float(argument.default)).text
    return f"{typed} = {number}" if typed.endswith(": float") else f"{typed} | float = {number}"


def _annotation(argument: Input, library: Library) -> str:
    if argument.role == "random":
        return GENERATORS[library.name]
    if argument.role == "function":
        return f"Callable[..., {library.array}]"
    if argument.shape and argument.role == "size":
        return "tuple[int, ...]"
    if argument.shape or argument.role in ("data", "parameter"):
        return library.array
    numbers = {"real": "float", "complex": "complex"} if argument.role == "constant" else {}
    return numbers.get(argument.dtype, "int")


def class_name(name: str) -> str:
    words = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
    return words if words.isidentifier() else "Formula"


def result_type(program: Program, body: Body, library: Library, module: Globals) -> tuple[str, str]:
    """The named tuple's definition, if there are several outputs, and the annotation of the result."""
    types = [
        library.array if result.form != NUMBER else "complex" if result.kind == "complex" else "float"
        for result in body.results
    ]
    if len(types) == 1:
        return "", types[0]
    name = module.fresh(class_name(program.name) * module.is_shared + "Result")
    fields = (f"    {output.name}: {kind}" for output, kind in zip(program.outputs, types, strict=True))
    return "\n".join([f"class {name}(NamedTuple):", *fields]), name


def body_lines(program: Program, body: Body, check: str, result: str, indent: str) -> tuple[list[str], str]:
    """The lines of a function's body, and their code without comments."""
    opening = [*conversions(program, body), *filter(None, [check]), *body.prologue]
    values = ", ".join(value.text for value in body.results)
    rows = [row for line in body.lines for row in line.rows()]
    rows.append((f"return {values}" if len(body.results) == 1 else f"return {result}({values})", ""))
    if any(line.body and not line.name for line in body.lines):
        rows = coalesced(rows, {part.name for parts in (program.inputs, program.sizes) for part in parts})
    code = [(line, "") for line in opening] + rows
    lines = [commented(indent + line, comment) if line else "" for line, comment in code]
    if len(opening) > 2 or (opening and len(code) > len(opening) + 1):
        lines.insert(len(opening), "")
    return lines, "\n".join(line for line, _ in code)


def docstring(
    program: Program, body: Body, arguments: tuple[Input, ...], indent: str, title: str = ""
) -> str:
    width = WIDTH - len(indent)
    lines = text_lines(program.latex, width - 4)
    if title:
        lines = [*text_lines(title, width - 4), "", *lines]
    for remark in program.remarks:
        lines += ["", *text_lines(remark, width)]
    shapes = [_shape_of(argument, body) for argument in arguments if argument.shape or argument.batched]
    results = [body.scope.shape_text(value) for value in body.results]
    if len(results) > 1:
        results = [f"{output.name}: {shape}" for output, shape in zip(program.outputs, results, strict=True)]
    if shapes or any(value.layout for value in body.results):
        results[0] = f"-> {results[0]}"
        halves = [filled([f"{item}," for item in half[:-1]] + half[-1:], width) for half in (shapes, results)]
        lines += [
            "",
            *(filled(halves[0] + halves[1], width) if len(halves[0]) == 1 else halves[0] + halves[1]),
        ]
    return quoted(lines, indent)


def _shape_of(argument: Input, body: Body) -> str:
    sizes = [body.scope.size_text(size) for size in argument.shape]
    return f"{argument.name}: {tuple_text(['...'] * argument.batched + sizes)}"


def text_lines(text: str, width: int) -> list[str]:
    """The user's text as lines that are printable, trimmed and not too long or too many."""
    lines: list[str] = []
    shown = text[: _MOST_FORMULA_LINES * width]
    for line in shown.splitlines():
        line = (line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)).strip()
        words = [line] if 0 < len(line) <= width else line.split()
        lines += filled([word[n : n + width] for word in words for n in range(0, len(word), width)], width)
    cut = len(lines) > _MOST_FORMULA_LINES or len(shown) < len(text)
    return (lines[:_MOST_FORMULA_LINES] + ["..."] * cut) or ["A formula."]


def quoted(lines: list[str], indent: str) -> str:
    """Lines as a docstring, which nothing in them can end."""
    text = "\n".join(indent + line if line else "" for line in lines).lstrip()
    raw = "\\" in text
    if '"""' in text or text.startswith('"'):
        text, raw = text.replace("\\", "\\\\").replace('"', '\\"'), False
    on_one_line = len(lines) == 1 and text[-1] not in '"\\' and len(indent + text) + 7 <= WIDTH
    return f'{indent}{"r" * raw}"""{text}' + ('"""' if on_one_line else f'\n{indent}"""')


@lru_cache(maxsize=256)
def _names_in_helper(source: str) -> frozenset[str]:
    return frozenset(names_in(source.replace('"""', '"')))


def module_source(
    programs: list[Program], definitions: list[Definition], library: Library, module: Globals
) -> str:
    """The definitions, with the imports and the helpers that they mention."""
    mentioned = names_in("\n".join(definition.code for definition in definitions))
    helpers = helpers_of(library.name)
    if module.renamed:
        helpers = {module.respell(name): source for name, source in helpers.items()}
    carried: dict[str, str] = {}
    while wanted := (mentioned & helpers.keys()) - carried.keys():
        for name in wanted:
            carried[name] = module.respell(helpers[name])
            mentioned |= _names_in_helper(carried[name])
    groups = [
        "\n".join(
            module.importing(name, line)
            for name, line in imports.items()
            if module.respell(name) in mentioned
        )
        for imports in (STANDARD_IMPORTS, IMPORTS)
    ]
    codes = ["E741"] * any(not _AMBIGUOUS.isdisjoint(names_of(program)) for program in programs)
    codes += ["E743"] * any(program.name in _AMBIGUOUS for program in programs)
    top = (
        f"# ruff: noqa: {', '.join(codes)}, RUF100\n" * bool(codes) + "\n\n".join(filter(None, groups))
    ).strip()
    blocks = [
        top,
        *(block for definition in definitions for block in definition.blocks),
        *(carried[n] for n in helpers if n in carried),
    ]
    return "\n\n\n".join(filter(None, blocks)) + "\n"
