"""Names that generated code picks for itself, clear of the formula's own."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Sequence

from translator.backends.helpers import helpers_of
from translator.ir.nodes import Program
from translator.ir.reserved import RESERVED
from translator.ir.steps import assigned

# Imports, and keywords of helpers, that a formula may use too.
_OUR_NAMES = ("F", "sliding_window_view", "functools", "checkpoint", "derived", "required")
_BUILTINS_OF_LOOPS = ("zip", "reversed")


class Names:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._counts: dict[str, int] = {}

    def fresh(self, stem: str) -> str:
        count = self._counts.get(stem, 1)
        name = stem if count == 1 else f"{stem}_{count}"
        while name in self._taken or name in RESERVED:
            count += 1
            name = f"{stem}_{count}"
        self._counts[stem] = count
        self._taken.add(name)
        return name

    def release(self, name: str) -> None:
        self._taken.discard(name)
        stem, _, count = name.rpartition("_")
        if count.isdigit() and stem in self._counts:
            self._counts[stem] = min(self._counts[stem], max(int(count) - 1, 1))


def names_of(program: Program) -> list[str]:
    given = [part.name for parts in (program.inputs, program.sizes) for part in parts]
    return given + assigned(program.statements)


class Globals(Names):
    """The names at the top of a generated module. Any that is not reserved makes way for a formula's."""

    def __init__(self, programs: Sequence[Program], library: str) -> None:
        super().__init__(name for program in programs for name in (program.name, *names_of(program)))
        self.is_shared = len(programs) > 1
        clashes = [name for name in (*_OUR_NAMES, *helpers_of(library)) if name in self._taken]
        self.renamed = {name: self.fresh("functional" if name == "F" else name) for name in clashes}
        hidden = [program.name for program in programs if hasattr(builtins, program.name)]
        hidden += [name for name in _BUILTINS_OF_LOOPS if name in self._taken]
        self.renamed |= {name: f"builtins.{name}" for name in hidden}

    def respell(self, code: str) -> str:
        """Our own code, with those names changed."""
        if not self.renamed:
            return code
        return re.sub(r'"[^"\n]*"|(?<![\w.])\w+', lambda found: self.renamed.get(found[0], found[0]), code)

    def importing(self, name: str, line: str) -> str:
        """The line that imports `name`, under its new name if it has one."""
        return f"{line.removesuffix(f' as {name}')} as {self.renamed[name]}" if name in self.renamed else line
