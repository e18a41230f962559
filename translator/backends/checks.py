"""The function that checks the arguments' shapes, printed apart from the arithmetic."""

from __future__ import annotations

from translator.backends.code import tuple_text
from translator.backends.libraries import Library
from translator.backends.names import Globals, Names, names_of
from translator.backends.sizes import SizePrinter, measured_in, needed, sizes_in
from translator.ir.nodes import Apply, Const, Dimension, Input, Node, Program, Size

_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def check_function(
    program: Program, name: str, library: Library, module: Globals, given: str
) -> tuple[str, list[str]]:
    """The source and the arguments of the function, or nothing if no check could fail.

    `given` says, in a message, where the sizes that are arguments come from.
    """
    checks = _Checks(program, library, given)
    lines = checks.lines(module)
    if not lines:
        return "", []
    shaped = [argument.name for argument in program.inputs if argument.name in checks.arrays]
    sizes = [a.name for a in program.inputs if a.name in checks.sizes and a.name not in checks.arrays]
    lines[:0] = [f'{checks.shapes[array]} = getattr({array}, "shape", ())' for array in shaped]
    return "\n    ".join([f"def {name}({', '.join(shaped + sizes)}):", *lines]), shaped + sizes


class _Checks:
    def __init__(self, program: Program, library: Library, given: str) -> None:
        self.arrays: set[str] = set()  # the inputs and the sizes that the lines mention
        self.sizes: set[str] = set()
        self._program = program
        names = Names(names_of(program))
        self.shapes = {a.name: names.fresh(f"{a.name}_shape") for a in program.inputs if a.role != "size"}
        self._printer = SizePrinter(program.inputs, self.shapes, shape="")
        self._bindings = {binding.name: binding.value for binding in program.sizes}
        self._given = given
        self._shown = "{{" + library.shown_shape + "}}"

    def lines(self, module: Globals) -> list[str]:
        program = self._program
        checked = [a for a in program.inputs if not a.loose and a.role not in ("function", "size")]
        lines = []
        for requirement in program.requirements:
            values = ", ".join(f"{name} = {{{name}}}" for name in self._mention(requirement.condition))
            failed = self._printer.code(_negated(requirement.condition))
            lines += _refusal(failed.text, _escaped(requirement.message) + (f" ({values})" if values else ""))
        for argument in checked:
            lines += self._shape(argument)
        data = [argument for argument in checked if argument.batched]
        if len(data) > 1:
            batches = (
                f"{a.name}={self.shapes[a.name]}" + (f"[:{-len(a.shape)}]" if a.shape else "") for a in data
            )
            lines.append(f"{module.respell('_match_batches')}({', '.join(batches)})")
            self.arrays.update(argument.name for argument in data)
        bindings = needed(program.sizes, self.sizes)
        self._mention(*[binding.value for binding in bindings if not isinstance(binding.value, Dimension)])
        measured = {name for binding in program.sizes for name in measured_in(binding.value)}
        ranks = [line for a in program.inputs if a.name in measured for line in self._rank(a)]
        return ranks + self._printer.assignments(bindings) + lines

    def _mention(self, *nodes: Node) -> list[str]:
        names = sizes_in(*nodes)
        self.sizes.update(names)
        return names

    def _rank(self, argument: Input) -> list[str]:
        self.arrays.add(argument.name)
        expected = _shape_text(argument, [self._printer.code(size).text for size in argument.shape])
        shape = self.shapes[argument.name]
        failed = f"len({shape}) {'<' if argument.batched else '!='} {len(argument.shape)}"
        return _refusal(failed, f"{argument.name} has shape {self._shown.format(shape)}, expected {expected}")

    def _shape(self, argument: Input) -> list[str]:
        name, shape, rank = argument.name, self.shapes[argument.name], len(argument.shape)
        doubtful = [size for axis, size in enumerate(argument.shape) if not self._is_read(size, name, axis)]
        if not doubtful and (rank or argument.batched):
            return []
        self.arrays.add(name)
        self._mention(*argument.shape)
        sizes = [self._printer.integer(size).text for size in argument.shape]
        failed = f"{shape}{f'[{-rank}:]' if argument.batched else ''} != {tuple_text(sizes)}"
        if argument.batched and rank == 1:
            failed = f"not {shape} or {shape}[-1] != {sizes[0]}"  # Slicing a torch.Size is slow.
        expected = _shape_text(argument, [size if size.isdigit() else f"{{{size}}}" for size in sizes])
        reason = ", ".join(map(self._origin, sizes_in(*doubtful))) or ("as declared" if rank else "a scalar")
        return _refusal(
            failed, f"{name} has shape {self._shown.format(shape)}, expected {expected}: {reason}"
        )

    def _is_read(self, size: Node, name: str, axis: int) -> bool:
        """Whether the size is read from this very axis, which therefore cannot be wrong."""
        source = self._bindings.get(size.name) if isinstance(size, Size) else None
        return isinstance(source, Dimension) and (source.input, source.axis) == (name, axis)

    def _origin(self, size: str) -> str:
        value = self._bindings.get(size)
        if value is None:
            return f"{size} {self._given}"
        sources = measured_in(value)
        return (
            f"{size} is from {' and '.join(sources)}"
            if sources
            else f"{size} = {self._printer.code(value).text}"
        )


def _negated(condition: Node) -> Node:
    if not isinstance(condition, Apply) or condition.function not in _OPPOSITES:
        return Apply("not", (condition,))
    function, (left, right) = _OPPOSITES[condition.function], condition.arguments
    if isinstance(left, Const):
        return Apply(_MIRRORED.get(function, function), (right, left))
    return Apply(function, (left, right))


def _shape_text(argument: Input, sizes: list[str]) -> str:
    return tuple_text(["..."] * argument.batched + sizes)


def _escaped(text: str) -> str:
    """Text as it must stand inside a double-quoted f-string."""
    plain = "".join(character if character.isprintable() else " " for character in text)
    return plain.replace("\\", "\\\\").replace('"', '\\"').replace("{", "{{").replace("}", "}}")


def _refusal(condition: str, message: str) -> list[str]:
    has_fields = "{" in message.replace("{{", "")
    text = f'f"{message}"' if has_fields else f'"{message.format()}"'
    return [f"if {condition}:", f"    raise ValueError({text})"]
