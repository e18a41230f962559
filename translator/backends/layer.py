"""Printing a program as a torch.nn.Module: data and indices go to `forward`, the rest to the constructor."""

from __future__ import annotations

from dataclasses import replace

from translator.backends.checks import check_statement
from translator.backends.code import tuple_text
from translator.backends.initialisation import Start, starts
from translator.backends.lowering import lower
from translator.backends.names import Globals
from translator.backends.precision import LAYER_ANCHOR
from translator.backends.printer import (
    Definition,
    body_lines,
    class_name,
    declared,
    docstring,
    result_type,
    signature,
)
from translator.backends.scope import Options
from translator.backends.sizes import SizePrinter, measured_in, sizes_in
from translator.backends.wrapping import wrapped
from translator.ir.dtypes import FLOATS
from translator.ir.nodes import Apply, Input, Program, SizeBinding
from translator.ir.reserved import RESERVED

_PLACE = "device=device, dtype=dtype"
_COMPLEX = "torch.promote_types(dtype or torch.get_default_dtype(), torch.complex64)"
_LONGEST_REPR = 84


def layer_definition(program: Program, options: Options, module: Globals) -> Definition:
    parameters = [a for a in program.inputs if a.role == "parameter" and a.dtype in FLOATS]
    given, derived = _constructor_sizes(program, parameters)
    passed = tuple(argument for argument in program.inputs if _is_passed(argument))
    placed = {argument.name for argument in (*passed, *parameters)}
    keywords = [*given, *(argument for argument in program.inputs if argument.name not in placed)]
    program = _with_fixed_sizes(program, [*given, *(Input(binding.name, "size") for binding in derived)])
    held = {a.name: f"self.{a.name}" for a in program.inputs if not _is_passed(a)}

    body = lower(program, options, module, held, held)
    if not (converted := body.scope.precision.converted).isdisjoint(held):
        # A constant that must become a tensor is a local variable from then on.
        body = lower(program, options, module, {n: held[n] for n in held if n not in converted}, held)
    check = check_statement(_trusting(program, parameters), module, held) if options.checks else ""
    result, returned = result_type(program, body, options.library, module)
    lines, code = body_lines(program, body, check, returned, " " * 8)
    arguments = ", ".join(["self", *signature(passed, options.library)])
    header = wrapped(f"    def forward({arguments}) -> {returned}:")

    typed = [declared(keyword, options.library) for keyword in keywords]
    constructor = [
        f"def __init__({', '.join(['self', '*', *typed, 'device=None', 'dtype=None'])}) -> None:",
        "super().__init__()",
        *_attributes(keywords, derived, parameters),
    ]
    if LAYER_ANCHOR in code:
        name = LAYER_ANCHOR.removeprefix("self.")
        constructor.append(f'self.register_buffer("{name}", torch.empty(0, {_PLACE}), persistent=False)')
    before = [[*constructor, "self.reset_parameters()"], _reset(starts(program, parameters), held)]
    shown = [f"{a.name}={{self.{a.name}}}" for a in keywords if a.role != "function" and not _is_buffer(a)]
    listed = f'f"{", ".join(shown)}"'
    if len(listed) > _LONGEST_REPR:
        listed = '", ".join([' + ", ".join(f'f"{item}"' for item in shown) + "])"
    after = [["def extra_repr(self) -> str:", f"return {listed}"]] if shown else []

    opening = f"class {_name(program)}(torch.nn.Module):\n{docstring(program, body, passed, '    ')}"
    first, last = ([_method(method) for method in methods] for methods in (before, after))
    layer = "\n\n".join([opening, *first, "\n".join([header, *lines]), *last])
    return Definition([result, layer], "\n".join([result, "torch", *first, header, code]))


def _is_passed(argument: Input) -> bool:
    is_optional_constant = argument.role == "constant" and argument.may_be_none
    return argument.role in ("data", "index", "random") or is_optional_constant


def _name(program: Program) -> str:
    name = class_name(program.name)
    return f"{name}Layer" if len(name) <= 2 or name in RESERVED else name


def _is_buffer(keyword: Input) -> bool:
    return bool(keyword.shape) and keyword.role != "size"


def _method(lines: list[str]) -> str:
    return wrapped("\n".join([f"    {lines[0]}", *(f"        {line}" for line in lines[1:])]))


def _constructor_sizes(program: Program, parameters: list[Input]) -> tuple[list[Input], list[SizeBinding]]:
    """The sizes that parameters need: those otherwise read from arrays, and those that follow from them."""
    needed = set(sizes_in(*(size for parameter in parameters for size in parameter.shape)))
    given, derived = [], []
    for binding in reversed(program.sizes):
        if binding.name in needed and measured_in(binding.value):
            given.append(Input(binding.name, "size"))
        elif binding.name in needed:
            derived.append(binding)
            needed.update(sizes_in(binding.value))
    return given[::-1], derived[::-1]


def _with_fixed_sizes(program: Program, fixed: list[Input]) -> Program:
    names = {size.name for size in fixed}
    inputs = (a if a.batched else replace(a, row=False, column=False) for a in program.inputs)
    sizes = tuple(binding for binding in program.sizes if binding.name not in names)
    return replace(program, inputs=(*inputs, *fixed), sizes=sizes)


def _trusting(program: Program, parameters: list[Input]) -> Program:
    """The program without checks on the parameters, which the constructor made in their shapes."""
    trusted = {parameter.name for parameter in parameters}
    return replace(
        program, inputs=tuple(replace(a, loose=True) if a.name in trusted else a for a in program.inputs)
    )


def _attributes(keywords: list[Input], derived: list[SizeBinding], parameters: list[Input]) -> list[str]:
    sizes = SizePrinter()
    lines = []
    for keyword in keywords:
        name = keyword.name
        if not _is_buffer(keyword):
            lines.append(f"self.{name} = {name}")
            continue
        dtype = {
            "real": "dtype or torch.get_default_dtype()",
            "complex": _COMPLEX,
            "integer": "torch.long",
            "boolean": "torch.bool",
        }
        value = f"torch.as_tensor({name}, device=device, dtype={dtype[keyword.dtype]}).clone()"
        lines.append(f'self.register_buffer("{name}", {value})')
    lines += [f"self.{b.name} = {b.name} = {sizes.integer(b.value).text}" for b in derived]
    for parameter in parameters:
        shape = tuple_text([sizes.integer(size).text for size in parameter.shape])
        place = f"device=device, dtype={_COMPLEX}" if parameter.dtype == "complex" else _PLACE
        lines.append(f"self.{parameter.name} = torch.nn.Parameter(torch.empty({shape}, {place}))")
    return lines


def _reset(found: dict[str, Start], held: dict[str, str]) -> list[str]:
    sizes = SizePrinter(spelling=held)
    groups: dict[str, list[str]] = {"": []}
    for name, start in found.items():
        if start.method == "uniform":
            bound = f"bound = 1 / math.sqrt({sizes.code(Apply('mul', start.fan_in)).text})"
            groups.setdefault(bound, [bound]).append(f"torch.nn.init.uniform_(self.{name}, -bound, bound)")
        elif start.stacked:
            groups[""].append(f"self.{name}.detach().copy_(torch.eye(self.{name}.shape[-1]))")
        else:
            groups[""].append(f"torch.nn.init.{start.method}_(self.{name})")
    lines = [line for group in groups.values() for line in group]
    return ["def reset_parameters(self) -> None:", *(lines or ['"""There are none."""'])]
