"""An update rule: what one step of an optimizer does to one parameter."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from translator.diagnostics import NOWHERE, Diagnostic, Span, TranslationError, error
from translator.ir.blocks import Block, Draw, If, Scan, While
from translator.ir.nodes import Axis, Call, Input, Node, Output, Program, Read, Size, SizeBinding
from translator.ir.steps import all_nodes, all_steps, assigned, axes_by_name, reads, results
from translator.ir.walk import walk
from translator.optimize.blocks.naming import NewNames
from translator.optimize.blocks.pruning import pruned

# The keys of the step size in a group, and of the counter in a state, as in torch.optim.
LR, STEP_KEY = "lr", "step"


class Start(Enum):
    """What the text says of a state's first value."""

    GIVEN = auto()
    UNSAID = auto()  # zero, unless the state turns out to be an iterate
    ASKED_FOR = auto()  # a constant, with the same proviso
    SHARED = auto()  # the number that the text starts the parameter at, with the same proviso


@dataclass(frozen=True)
class State:
    """The body reads it as `name`, and it is saved under `key`.

    `start` is a statement of the opening. `update` is a name that the body assigns or reads.
    """

    name: str
    key: str
    axes: tuple[Axis, ...]
    start: str
    update: str
    told: Start = Start.GIVEN


@dataclass(frozen=True)
class Rule:
    """Both blocks read the parameter, the gradient and the `settings`. The body also reads the states,
    and the `counter`, which is 1 at the first step.

    A parameter without axes is updated element by element. `remarks` are sentences for the docstring.
    """

    name: str
    latex: str
    parameter: State
    states: tuple[State, ...]
    gradient: str
    counter: str
    opening: Block
    body: Block
    span: Span
    settings: tuple[Input, ...] = ()  # numbers, functions and the generator
    sizes: tuple[SizeBinding, ...] = ()
    step_size: str = ""
    remarks: tuple[str, ...] = ()
    assumptions: tuple[Diagnostic, ...] = ()

    @property
    def carried(self) -> tuple[State, ...]:
        return (self.parameter, *self.states)

    @property
    def constants(self) -> list[Input]:
        return [setting for setting in self.settings if setting.role in ("constant", "size")]

    @cached_property
    def tensors(self) -> frozenset[str]:
        """The names that are not plain numbers, which are the same for every parameter."""
        block = (*self.opening, *self.body)
        found = {self.parameter.name, self.gradient, *(s.name for s in self.states if s.axes)}
        found |= {step.name for step in all_steps(block) if isinstance(step, Draw)}
        found |= {setting.name for setting in self.settings if setting.role == "function"}
        found |= {name for name, axes in axes_by_name(as_program(block)).items() if axes}
        blocks = [
            block,
            *(
                arm
                for step in all_steps(block)
                if isinstance(step, If)
                for arm in (step.then, step.otherwise)
            ),
        ]
        sources = {
            name: mentioned(needed_for(own, [name]))
            for own in blocks
            for step in own
            for name in results(step)
        }
        # What a loop assigns within itself is taken to depend on all that the loop reads.
        loops = (step for step in all_steps(block) if isinstance(step, Scan | While))
        sources = {name: mentioned((loop,)) for loop in loops for name in assigned((loop,))} | sources
        sources |= {state.name: {state.start, state.update} for state in self.states}
        while more := {name for name, read in sources.items() if read & found} - found:
            found |= more
        return frozenset(found)

    def is_number(self, node: Node) -> bool:
        return not any(isinstance(part, Read) and part.name in self.tensors for part in walk(node))

    def is_like_parameter(self, state: State) -> bool:
        ours, theirs = ([getattr(axis.size, "name", "") for axis in s.axes] for s in (state, self.parameter))
        return ours == theirs

    def program(self, block: Block, names: Iterable[str]) -> Program:
        """A function that computes these names. It takes the parameter, and whatever else it needs."""
        wanted = list(names)
        block = needed_for(block, wanted)
        used = {self.parameter.name, *wanted, *mentioned(block)}
        used |= {size.name for binding in self.sizes for size in walk(binding.value) if type(size) is Size}
        used |= {s.name for s in self.settings if s.role == "random" and has_draws(block)}
        arguments = [
            self._argument(self.parameter.name, self.parameter.axes),
            self._argument(self.gradient, self.parameter.axes),
            *(self._argument(state.name, state.axes) for state in self.states),
            Input(self.counter, "size", dtype="integer"),
            *self.settings,
        ]
        inputs = tuple(
            argument for argument in arguments if argument.name in used.difference(assigned(block))
        )
        outputs = tuple(Output(name, name) for name in wanted)
        return Program(self.name, self.latex, inputs, self.sizes, (), block, outputs)

    def _argument(self, name: str, axes: tuple[Axis, ...]) -> Input:
        if name not in self.tensors:
            return Input(name, "constant")
        if not self.parameter.axes:  # its elements are the samples of a batch
            return Input(name, "data", loose=True)
        return Input(name, "parameter", tuple(axis.size for axis in axes if axis.size))

    @property
    def names(self) -> list[str]:
        given = (part.name for parts in (self.carried, self.settings, self.sizes) for part in parts)
        return [self.gradient, self.counter, *given, *assigned((*self.opening, *self.body))]

    def new_names(self) -> NewNames:
        return NewNames(replace(as_program(()), inputs=tuple(Input(name, "data") for name in self.names)))

    def remarking(self, *sentences: str) -> Rule:
        return replace(self, remarks=(*self.remarks, *sentences))


def as_program(block: Block, wanted: Iterable[str] = ()) -> Program:
    return Program("", "", (), (), (), block, tuple(Output(name, name) for name in wanted))


def name_of(node: Node | None) -> str:
    """Empty unless the node only reads a name."""
    return node.name if isinstance(node, Read) else ""


def needed_for(block: Block, wanted: Iterable[str]) -> Block:
    return pruned(as_program(block, wanted)).statements


def mentioned(block: Block) -> set[str]:
    """The names that a block reads or calls, with the sizes of its axes."""
    nodes = list(all_nodes(block))
    axes = {axis for node in nodes for axis in node.free}
    axes |= {axis for own in axes_by_name(as_program(block)).values() for axis in own}
    axes |= {axis for step in all_steps(block) if (axis := getattr(step, "axis", None))}
    nodes += walk(*(axis.size for axis in axes if axis.size))
    names = {node.name for node in nodes if isinstance(node, Size)}
    return reads(block) | names | {node.function for node in nodes if isinstance(node, Call)}


def has_draws(block: Block) -> bool:
    return any(isinstance(step, Draw) for step in all_steps(block))


def not_an_optimizer(reason: str, span: Span = NOWHERE, help: str = "") -> TranslationError:
    example = (
        r"an optimizer updates a parameter from its gradient: \theta \gets \theta - \eta \nabla_\theta L"
    )
    return error("not-supported", f"this is no optimizer: {reason}", span, help or example)


def unsupported(what: str, span: Span, help: str) -> TranslationError:
    return error("not-supported", f"cannot make an optimizer {what}", span, help)
