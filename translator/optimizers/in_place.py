"""Printing `torch._foreach` operations, in place wherever nothing needs the old value.

m_1 = lerp(m, g, w);  r = sqrt(m_1);  d = add(r, e)   ->   lerp_(m, g, w);  r = sqrt(m);  add_(r, e)

A gradient is never written to, and a state only on the way to its own next value.
"""

from __future__ import annotations

from collections.abc import Iterator

from translator.backends.names import Names
from translator.optimizers.foreach import Branch, Instruction, Lowering, Operation, Tensors
from translator.optimizers.rule import Rule

# What PyTorch has no operation on lists for.
_BY_HAND = {
    "full_like": "[torch.full_like({each}, {1}) for {each} in {0}]",
    "clone": "[{each}.clone() for {each} in {0}]",
}


def foreach_lines(rule: Rule) -> list[str]:
    """They update the lists of tensors that are named for the parameter and the states."""
    states = [state for state in rule.carried if state.name in rule.tensors]
    arguments = {name: Tensors(name) for name in (rule.gradient, *(state.name for state in states))}
    lowering = Lowering(rule, dict(arguments))
    lowering.block(rule.body)
    results = {arguments[state.name]: lowering.result(state) for state in states}
    return _Printer(rule, list(arguments.values()), results).lines(lowering.instructions)


def _read_by(instruction: Instruction) -> Iterator[Tensors]:
    if isinstance(instruction, Operation):
        yield from (argument for argument in instruction.arguments if isinstance(argument, Tensors))
    elif isinstance(instruction, Branch):
        yield from (value for arm in instruction.arms for inner in arm for value in _read_by(inner))
        yield from (value for _, *values in instruction.merges for value in values)


class _Printer:
    def __init__(self, rule: Rule, arguments: list[Tensors], results: dict[Tensors, Tensors]) -> None:
        """`results` has each state's next value."""
        self._arguments, self._results = arguments, results
        numbers = (name for name in rule.names if name not in rule.tensors)
        self._names = Names([*numbers, *(argument.name for argument in arguments)])
        self._each = self._names.fresh("tensor")
        self._spelling = {argument: argument.name for argument in arguments}
        # The values that first took the memory in which a value may lie. After a branch there may be several.
        self._memory = {argument: {argument} for argument in arguments}
        self._destination = {result: state for state, result in results.items()}

    def lines(self, instructions: list[Instruction]) -> list[str]:
        self._trace(instructions)
        lines = self._block(instructions, set(self._results.values()))
        moved = {state: result for state, result in self._results.items() if self._memory[result] != {state}}
        while moved:  # A state is overwritten only after every copy from it.
            sources = {state: self._memory[result] - {state} for state, result in moved.items()}
            if free := [state for state in moved if not any(state in read for read in sources.values())]:
                lines.append(f"torch._foreach_copy_({free[0].name}, {self._spelling[moved.pop(free[0])]})")
            else:
                state = next(state for state in moved if not sources[state].isdisjoint(moved))
                kept = Operation(Tensors("kept"), "clone", (moved[state],))
                moved[state] = kept.result
                lines.append(self._assigned(kept))
        return lines

    def _trace(self, instructions: list[Instruction]) -> None:
        """Pass each result's destination back to the values that it could overwrite."""
        for instruction in reversed(instructions):
            if isinstance(instruction, Branch):
                for result, *values in instruction.merges:
                    self._hand_back(result, *values)
                for arm in instruction.arms:
                    self._trace(arm)
            elif isinstance(instruction, Operation):
                self._hand_back(instruction.result, next(_read_by(instruction)))

    def _hand_back(self, result: Tensors, *values: Tensors) -> None:
        for value in values if result in self._destination else ():
            self._destination.setdefault(value, self._destination[result])

    def _block(self, instructions: list[Instruction], wanted: set[Tensors]) -> list[str]:
        lines = []
        for place, instruction in enumerate(instructions):
            later = wanted | {value for other in instructions[place + 1 :] for value in _read_by(other)}
            if isinstance(instruction, Branch):
                lines += self._branch(instruction, later)
            elif isinstance(instruction, Operation):
                can_reuse = self._can_overwrite(instruction, later)
                lines.append(self._in_place(instruction) if can_reuse else self._assigned(instruction))
            else:
                lines.append(instruction)
        return lines

    def _can_overwrite(self, operation: Operation, later: set[Tensors]) -> bool:
        memory = self._memory[next(_read_by(operation))]
        is_needed = any(memory & self._memory.get(value, set()) for value in later)
        is_foreign = memory.intersection(self._arguments) - {self._destination.get(operation.result)}
        return not (is_needed or is_foreign or operation.method in _BY_HAND)

    def _in_place(self, operation: Operation) -> str:
        first = next(_read_by(operation))
        self._spelling[operation.result], self._memory[operation.result] = (
            self._spelling[first],
            self._memory[first],
        )
        return f"torch._foreach_{operation.method}_({', '.join(self._spelt(operation))})"

    def _assigned(self, operation: Operation) -> str:
        name = self._spelling[operation.result] = self._names.fresh(operation.result.name)
        self._memory[operation.result] = {operation.result}
        arguments = self._spelt(operation)
        if operation.method in _BY_HAND:
            return f"{name} = {_BY_HAND[operation.method].format(*arguments, each=self._each)}"
        return f"{name} = torch._foreach_{operation.method}({', '.join(arguments)})"

    def _spelt(self, operation: Operation) -> list[str]:
        return [part if isinstance(part, str) else self._spelling[part] for part in operation.arguments]

    def _branch(self, branch: Branch, later: set[Tensors]) -> list[str]:
        then = self._block(branch.arms[0], later | {value for _, value, _ in branch.merges})
        otherwise = self._block(branch.arms[1], later | {value for _, _, value in branch.merges})
        for result, first, second in branch.merges:
            self._memory[result] = self._memory[first] | self._memory[second]
            if self._spelling[first] == self._spelling[second]:
                self._spelling[result] = self._spelling[first]
            else:
                name = self._spelling[result] = self._names.fresh(result.name)
                then.append(f"{name} = {self._spelling[first]}")
                otherwise.append(f"{name} = {self._spelling[second]}")
        arms = {f"if {branch.condition}:": then or ["pass"], "else:": otherwise}
        return [line for head, arm in arms.items() if arm for line in (head, *(f"    {own}" for own in arm))]
