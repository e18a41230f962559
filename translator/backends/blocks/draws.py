"""Lowering random draws, which come from the caller's generator.

rng, key = jax.random.split(rng)
z = jax.random.normal(key, (*batch, d), dtype)
"""

from __future__ import annotations

from translator.backends.arranging import aligned
from translator.backends.blocks.flow import Flow
from translator.backends.code import Code
from translator.backends.scope import Line, Scope
from translator.backends.statements import lower_alone
from translator.backends.values import Value
from translator.ir.blocks import Block, Draw
from translator.ir.steps import all_steps

GENERATORS = {"numpy": "np.random.Generator", "torch": "torch.Generator", "jax": "jax.Array"}

# Of the generator, the shape, and any parameters. Only normal draws are fine enough in half precision.
_SPELLINGS = {
    "numpy": {
        "normal": "{0}.standard_normal({1}).astype({dtype})",
        "uniform": "{0}.random({1})",
        "gumbel": "{0}.gumbel(size={1})",
        "beta": "{0}.beta({2}, {3}, {1})",
    },
    "torch": {
        "normal": "torch.randn({1}, {like}, generator={0})",
        "uniform": "torch.rand({1}, {device}, dtype={wide}, generator={0})",
        "gumbel": "_gumbel_draw({0}, {1}, {device}, dtype={wide})",
        "beta": "_beta_draw({0}, {2}, {3}, {1}, {device}, dtype={wide})",
    },
    "jax": {
        "normal": "jax.random.normal({0}, {1}, {dtype})",
        "uniform": "jax.random.uniform({0}, {1})",
        "gumbel": "jax.random.gumbel({0}, {1})",
        "beta": "jax.random.beta({0}, {2}, {3}, {1})",
    },
}
_OPENINGS = {"numpy": "{0} = np.random.default_rng({0})", "jax": '{0} = _key({0}, "{0}")'}


def generators(scope: Scope) -> list[str]:
    """The line that readies the generator, which the caller may have left out."""
    opening = _OPENINGS.get(scope.library.name)
    names = [given.name for given in scope.inputs.values() if given.role == "random"]
    return [scope.module.respell(opening).format(name) for name in names if opening]


def keys_for(flow: Flow, block: Block) -> list[str]:
    """The key that a traced body must be handed, if it draws."""
    draws = flow.is_traced and any(isinstance(step, Draw) for step in all_steps(block))
    return [_generator(flow.scope)] if draws else []


def split_off(flow: Flow) -> str:
    """The name of a key that nothing else will use."""
    scope = flow.scope
    generator, key = _generator(scope), scope.names.fresh("key")
    scope.lines.append(Line(f"{generator}, {key}", f"jax.random.split({generator})"))
    return key


def lower_draw(flow: Flow, draw: Draw, needed: set[str]) -> None:
    scope = flow.scope
    data = [given for given in scope.inputs.values() if given.batched]
    # What only a supplied function sees may have any shape, so it tells the batch only if nothing else does.
    data = [given for given in data if not scope.usage.is_opaque(given)] or data
    batch = frozenset(given.name for given in data)
    values = [lower_alone(scope, node, node.free) for node in draw.parameters]
    parameters = [aligned(scope, scope.real(value), draw.axes) for value in values]
    shape = flow.shape(batch, [scope.size(axis).text for axis in draw.axes])
    source = split_off(flow) if flow.is_traced else _generator(scope)
    code = scope.spell(
        _SPELLINGS[scope.library.name][draw.distribution], Code(source), Code(shape), *parameters
    )
    loose = bool(data) and not draw.axes and all(given.loose for given in data)
    wide = draw.distribution != "normal"
    value = Value(code.text, layout=draw.axes, batch=batch, loose=loose, wide=wide)
    scope.variables[draw.name] = scope.assign(draw.name, value)


def _generator(scope: Scope) -> str:
    return next(given.name for given in scope.inputs.values() if given.role == "random")
