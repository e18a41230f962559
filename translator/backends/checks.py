"""The function that checks the arguments' shapes, printed apart from the arithmetic."""

from __future__ import annotations

from translator.backends.code import SizePrinter, names_in, template, tuple_text
from translator.backends.libraries import Library
from translator.backends.names import Globals, Names, names_of
from translator.ir.nodes import Dimension, Input, Node, Program, Size
from translator.ir.walk import walk


def is_checked(argument: Input) -> bool:
    return not argument.loose and argument.role not in ("function", "size")


def check_function(
    program: Program, name: str, library: Library, module: Globals, given: str
) -> tuple[str, list[str]]:
    """The source and the arguments of the function, or nothing if no check could fail.

    `given` says, in a message, where the sizes that are arguments come from.
    """
    checked = [argument for argument in program.inputs if is_checked(argument)]
    lines = _Checks(program, checked, given).lines(module)
    if not lines:
        return "", []
    mentioned = names_in("\n".join(lines))
    shaped = [argument.name for argument in checked if argument.name in mentioned]
    others = [a.name for a in program.inputs if a.name in mentioned and not is_checked(a)]
    shape = 'tuple(getattr({}, "shape", ()))' if library.name == "torch" else 'getattr({}, "shape", ())'
    if len(shaped) == 1:
        lines.insert(0, f"{shaped[0]} = {shape.format(shaped[0])}")
    elif shaped:
        each, listed = Names(names_of(program)).fresh("array"), ", ".join(shaped)
        lines.insert(0, f"{listed} = [{shape.format(each)} for {each} in ({listed})]")
    arguments = shaped + others
    return "\n".join([f"def {name}({', '.join(arguments)}):", *(f"    {line}" for line in lines)]), arguments


def _escaped(text: str) -> str:
    """Text as it must stand inside a double-quoted f-string."""
    return (
        repr(text + "\"'")[1:-4].replace("\\'", "'").replace('"', '\\"').replace("{", "{{").replace("}", "}}")
    )


class _Checks:
    """In these lines an array's name stands for its shape."""

    def __init__(self, program: Program, checked: list[Input], given: str) -> None:
        self._program = program
        self._checked = {argument.name: argument for argument in checked}
        self._sizes = SizePrinter({}, "{}[{}]", {a.name: len(a.shape) for a in program.inputs})
        self._origins = {a.name: given for a in program.inputs if a.role == "size"}
        self._ranked: set[str] = set()
        self._settled: set[tuple[str, int]] = set()  # axes that a size was read from, and so cannot be wrong

    def lines(self, module: Globals) -> list[str]:
        bindings: list[tuple[str, list[str]]] = []
        for binding in self._program.sizes:
            sources = [node.input for node in walk(binding.value) if isinstance(node, Dimension)]
            bindings += [
                ("", self._rank(self._checked[name])) for name in sources if name not in self._ranked
            ]
            code = self._sizes.integer(binding.value).text
            bindings.append((binding.name, [f"{binding.name} = {code}"]))
            self._origins[binding.name] = (
                f"is from {' and '.join(dict.fromkeys(sources))}" if sources else f"= {code}"
            )
            if isinstance(binding.value, Dimension):
                size = self._checked[binding.value.input].shape[binding.value.axis]
                if isinstance(size, Size) and size.name == binding.name:
                    self._settled.add((binding.value.input, binding.value.axis))
        lines = []
        for requirement in self._program.requirements:
            sizes = ", ".join(f"{name} = {{{name}}}" for name in _sizes_in(requirement.condition))
            failed = template("not {0}").fill(self._sizes.code(requirement.condition))
            lines += _refusal(failed.text, _escaped(requirement.message) + (f" ({sizes})" if sizes else ""))
        for argument in self._checked.values():
            lines += self._shape(argument)
        data = [argument for argument in self._checked.values() if argument.batched]
        if len(data) > 1:
            batches = (f"{a.name}={a.name}" + (f"[:{-len(a.shape)}]" if a.shape else "") for a in data)
            lines.append(f"{module.respell('_match_batches')}({', '.join(batches)})")
        mentioned = names_in("\n".join(lines))
        for name, group in reversed(bindings):
            if not name or name in mentioned:
                lines[:0] = group
                mentioned |= names_in(group[0]) if name else set()
        return lines

    def _rank(self, argument: Input) -> list[str]:
        self._ranked.add(argument.name)
        expected = _shape_text(argument, [self._sizes.code(size).text for size in argument.shape])
        failed = f"len({argument.name}) {'<' if argument.batched else '!='} {len(argument.shape)}"
        return _refusal(failed, f"{argument.name} has shape {{{argument.name}}}, expected {expected}")

    def _shape(self, argument: Input) -> list[str]:
        name, rank = argument.name, len(argument.shape)
        open_sizes = [size for n, size in enumerate(argument.shape) if (name, n) not in self._settled]
        if not open_sizes and (rank or argument.batched):
            return []
        sizes = [self._sizes.integer(size).text for size in argument.shape]
        failed = f"{name}{f'[{-rank}:]' if argument.batched else ''} != {tuple_text(sizes)}"
        expected = _shape_text(argument, [size if size.isdigit() else f"{{{size}}}" for size in sizes])
        origins = ", ".join(f"{size} {self._origins[size]}" for size in _sizes_in(*open_sizes))
        reason = origins or ("as declared" if rank else "a scalar")
        return _refusal(failed, f"{name} has shape {{{name}}}, expected {expected}: {reason}")


def _sizes_in(*nodes: Node) -> list[str]:
    return list(dict.fromkeys(node.name for node in walk(*nodes) if isinstance(node, Size)))


def _shape_text(argument: Input, sizes: list[str]) -> str:
    return tuple_text(["..."] * argument.batched + sizes)


def _refusal(condition: str, message: str) -> list[str]:
    has_fields = "{" in message.replace("{{", "")
    text = f'f"{message}"' if has_fields else f'"{message.format()}"'
    return [f"if {condition}:", f"    raise ValueError({text})"]
