"""Printing a rule as a torch.optim.Optimizer that stands alone.

The formula's names are local to the static methods, and only keywords elsewhere, so they clash with nothing.
"""

from __future__ import annotations

from collections.abc import Iterable

from translator.backends.libraries import LIBRARIES
from translator.backends.names import Globals
from translator.backends.printer import Definition, class_name, declared, module_source, quoted, text_lines
from translator.backends.wrapping import WIDTH, commented
from translator.ir.nodes import Program
from translator.optimizers.foreach import suits_foreach
from translator.optimizers.in_place import foreach_lines
from translator.optimizers.per_tensor import Functions, table
from translator.optimizers.rule import LR, STEP_KEY, Rule

_TORCH = LIBRARIES["torch"]
_INDENT = "    "
# Options of torch.optim's own classes, which a group could carry here to no effect.
_FOREIGN = ("weight_decay", "betas", "eps", "momentum", "maximize")
_SHAPES = {2: "matrices"}

_STEP = """\
@torch.no_grad()
def step(self, closure=None):
    loss = None
    if closure is not None:
        with torch.enable_grad():
            loss = closure()
    for group in self.param_groups:"""

_EACH_PARAMETER = """\
for p in group["params"]:
    if p.grad is None:
        continue
    if p.grad.is_sparse:
        raise RuntimeError("this optimizer does not take sparse gradients")
    state = self.state[p]"""

_LOADING = """\
def load_state_dict(self, state_dict) -> None:
    for group in state_dict["param_groups"]:
        if missing := [key for key in [{}] if key not in group]:
            raise ValueError(f"this is the state of another optimizer: it lacks {{missing}}")
    super().load_state_dict(state_dict)"""

_SAVED = """\
def __getstate__(self):
    return super().__getstate__() | {}"""


def class_source(rule: Rule, *, optimize: bool = True) -> str:
    """`optimize` allows spellings that are faster but further from the formula."""
    return _Printer(rule, optimize).source(class_name(rule.name))


def _indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    return [_INDENT * depth + line for text in lines for line in text.split("\n")]


class _Printer:
    def __init__(self, rule: Rule, optimize: bool) -> None:
        self.rule = rule
        self.start = rule.program(rule.opening, (state.start for state in rule.states))
        self.update = rule.program(rule.body, (state.update for state in rule.carried))
        self.module = Globals([self.start, self.update], "torch")
        self.functions = Functions(rule, self.module, optimize)
        self.is_foreach = optimize and suits_foreach(rule)
        self.numbers = [state for state in rule.states if state.name not in rule.tensors]
        self.objects = [setting.name for setting in rule.settings if setting not in rule.constants]

    def source(self, name: str) -> str:
        keys = ", ".join(f'"{self._key(constant.name)}"' for constant in self.rule.constants)
        methods = [self._constructor(), self._add_param_group(), [_LOADING.format(keys)]]
        methods += [self._step(), self._start(), self._update()]
        if self.objects:
            methods.append([_SAVED.format(table((f"_{own}", f"self._{own}") for own in self.objects))])
        code = "\n\n".join("\n".join(map(_wrapped, _indented(method))) for method in methods if method)
        lines = text_lines(self.rule.latex, WIDTH - 8)
        lines += ["", *(line for remark in self.rule.remarks for line in text_lines(remark, WIDTH - 4))]
        text = f"class {name}(torch.optim.Optimizer):\n{quoted(lines, _INDENT)}\n\n{code}"
        bare = "\n".join(line.partition("# ")[0] for line in code.split("\n"))
        return module_source([self.start, self.update], [Definition([text], bare)], _TORCH, self.module)

    def _key(self, constant: str) -> str:
        return LR if constant == self.rule.step_size else constant

    def _constructor(self) -> list[str]:
        rule = self.rule
        settings = sorted(rule.settings, key=lambda setting: setting.name != rule.step_size)
        params = rule.new_names().first_free("params", "tensors")
        keywords = ", ".join(declared(setting, _TORCH) for setting in settings)
        defaults = table((self._key(s.name), s.name) for s in settings if s in rule.constants)
        held = [f"self._{name} = {name}" for name in self.objects]
        body = [*held, f"super().__init__({params}, {defaults})"]
        return [f"def __init__(self, {params}, *, {keywords}) -> None:", *_indented(body)]

    def _add_param_group(self) -> list[str]:
        rule, rank = self.rule, len(self.rule.parameter.axes)
        names = {constant.name for constant in rule.constants}
        foreign = ", ".join(f'"{option}"' for option in _FOREIGN if option not in names)
        lines = [f"for key in param_group.keys() & {{{foreign}}}:"]
        lines += ['    raise ValueError(f"{key} is not an option here: use {list(self.defaults)}")']
        if rule.step_size != LR:
            lines += [f'if "{rule.step_size}" in param_group:']
            lines += [f'    param_group["{LR}"] = param_group.pop("{rule.step_size}")']
        lines += [
            "super().add_param_group(param_group)",
            f'if not param_group["{LR}"] >= 0:',
            f"    raise ValueError(f\"the step size is {{param_group['{LR}']}}, and must be at least 0\")",
            'for p in param_group["params"]:',
            "    if p.is_complex():",
            '        raise ValueError("this optimizer does not take complex parameters")',
        ]
        if rank > 1:
            wanted = _SHAPES.get(rank, f"tensors with {rank} axes")
            lines += [f"    if p.ndim != {rank}:"]
            lines += [f'        raise ValueError(f"this optimizer is for {wanted}, not {{tuple(p.shape)}}")']
        return ["def add_param_group(self, param_group) -> None:", *_indented(lines)]

    def _arguments(self, program: Program, many: bool = False) -> str:
        """With `many`, for all of `params` at once."""
        rule, flat = self.rule, ".reshape(-1)" * (len(self.rule.parameter.axes) == 1)
        spelling = {
            rule.parameter.name: "params" if many else f"p{flat}",
            rule.gradient: "[p.grad for p in params]" if many else f"p.grad{flat}",
            rule.counter: f'state["{STEP_KEY}"]',
        }
        for state in rule.states:
            is_list = many and state not in self.numbers
            spelling[state.name] = (
                f'[self.state[p]["{state.key}"] for p in params]' if is_list else f'state["{state.key}"]'
            )
        spelling |= {constant.name: f'group["{self._key(constant.name)}"]' for constant in rule.constants}
        spelling |= {name: f"self._{name}" for name in self.objects}
        return ", ".join(f"{name}={spelling[name]}" for name in self._parameters(program))

    def _parameters(self, program: Program) -> list[str]:
        names = [given.name for given in program.inputs]
        if program is self.update and self.is_foreach:  # it writes to every state, whether it reads it or not
            names += [s.name for s in self.rule.states if s not in self.numbers and s.name not in names]
        return names

    def _step(self) -> list[str]:
        begin = [f"    state.update(self._start({self._arguments(self.start)}))"] * bool(self.rule.states)
        counting = ["if not state:", f'    state["{STEP_KEY}"] = 0', *begin, f'state["{STEP_KEY}"] += 1']
        each = [_EACH_PARAMETER, *_indented(counting)]
        return [
            _STEP,
            *_indented(self._together(each) if self.is_foreach else self._in_turn(each), 2),
            "    return loss",
        ]

    def _together(self, each: list[str]) -> list[str]:
        shared = ", ".join(f'state["{key}"]' for key in (STEP_KEY, *(state.key for state in self.numbers)))
        call = f"self._update({self._arguments(self.update, many=True)})"
        updating = [f"numbers = {call}", "for p in params:", "    self.state[p].update(numbers)"]
        return [
            "alike = {}  # the parameters that one call can update",
            *each,
            f"    alike.setdefault((p.device, p.dtype, {shared}), []).append(p)",
            "for params in alike.values():",
            *_indented(["state = self.state[params[0]]"] * ('state["' in call)),
            *_indented(updating if self.numbers else [call]),
        ]

    def _in_turn(self, each: list[str]) -> list[str]:
        call = f"self._update({self._arguments(self.update)})"
        shaped = "new.reshape(p.shape)" if len(self.rule.parameter.axes) == 1 else "new"
        if not self.rule.states:
            return [*each, f"    new = {call}", f"    p.copy_({shaped})"]
        return [*each, f"    new, updated = {call}", "    state.update(updated)", f"    p.copy_({shaped})"]

    def _static(self, name: str, program: Program, lines: list[str]) -> list[str]:
        return ["@staticmethod", f"def {name}({', '.join(self._parameters(program))}):", *_indented(lines)]

    def _start(self) -> list[str]:
        return self._static("_start", self.start, self.functions.start()) if self.rule.states else []

    def _update(self) -> list[str]:
        if not self.is_foreach:
            return self._static("_update", self.update, self.functions.update())
        returned = [f"return {table((s.key, s.update) for s in self.numbers)}"] if self.numbers else []
        return self._static("_update", self.update, [*foreach_lines(self.rule), *returned])


def _wrapped(line: str) -> str:
    code, _, comment = line.partition("  # ")
    return commented(code, comment) if code.strip() else line.rstrip()
