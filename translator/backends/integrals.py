"""Lowering an integral or a series, as a function of its variable that a helper calls at many points at once.

    def integrand(t):
        return np.exp(-t**2)

    y = _integral(integrand, 0, x, like=(x,))

The points lie along a new first axis, so to the integrand they are one more batch axis.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

from translator.backends.arranging import aligned, flattened
from translator.backends.code import Code, tuple_text
from translator.backends.scope import Line, Scope, name_for
from translator.backends.survey import survey
from translator.backends.values import Layout, Value, joined, ordered
from translator.calculus.landmarks import frequency, landmarks, watched
from translator.ir.dummies import Dummies, with_dummy_at
from translator.ir.nodes import Apply, Axis, Call, Integral, Node, Operand, Read, Series, Statement
from translator.ir.rebuild import bottom_up, fresh
from translator.ir.steps import names_read, substituted
from translator.ir.walk import children, walk
from translator.optimize.algebra import number
from translator.optimize.numbering import Numbering

# A supplied function may do anything anywhere, so it is looked at more closely.
_PANELS_FOR_THE_UNKNOWN = 32
_POINTS = "the points of "
# These underflow to 0 far from their peak.
_VANISHING = frozenset({"exp", "normal_pdf"})


def lower_integral(scope: Scope, node: Integral | Series, hint: Layout) -> Value:
    bounds, breaks = children(node)[1:], list(landmarks(node))
    sides = _endless_sides(node)
    waves = frequency(node) if isinstance(node, Integral) and sides else None
    inputs = [scope.variables[name] for name in sorted(names_read(node))]
    # The points differ along the axes of the bounds and break points, and are shared along the others.
    ends = [*bounds, *[one.value for one in breaks], *filter(None, [waves])]
    is_loose = any(scope.variables[name].loose for name in names_read(*ends))  # It may vary along any axis.
    moving = node.free if is_loose else {axis for point in ends for axis in point.free}
    varying = tuple([axis for axis in ordered(node.free, hint) if axis in moving])
    shared = tuple([axis for axis in ordered(node.free, hint) if axis not in moving])

    arguments = [aligned(scope, scope.lower(bound, varying), varying).text for bound in bounds]
    # Inside another integral, the precision is that of the outer points.
    outer = [scope.variables[name].text for name in sorted(names_read(node)) if name.startswith(_POINTS)]
    arguments.append(f"like={tuple_text(outer[:1] or scope.precision.models())}")
    if waves:
        arguments += [
            f"frequency={aligned(scope, scope.lower(waves, varying), varying).text}",
            f"sides={sides}",
        ]
    if breaks:
        arguments.append(f"breaks=[{', '.join(_points(scope, one, varying) for one in breaks)}]")
    if shared:
        arguments.append(f"axes={len(shared)}")
    arguments += _cautions(node)
    batch = frozenset([f"{_POINTS}{id(node)}"]).union(*[value.batch for value in inputs])
    points = Value("", layout=varying, batch=batch)
    stem = "integrand" if isinstance(node, Integral) else "term"
    function = _function(scope, stem, node, node.operand, points, (*varying, *shared))
    if isinstance(node, Integral) and (dips := watched(node, varying)):
        arguments.append(f"watch={_function(scope, 'dips_at_peaks', node, dips, points, varying)}")
    quadrature = "_oscillating" if waves else "_integral"
    helper = scope.module.respell(quadrature if isinstance(node, Integral) else "_series")
    return joined(Code(f"{helper}({function}, {', '.join(arguments)})"), inputs, (*varying, *shared))


def _endless_sides(node: Integral | Series) -> tuple[int, ...]:
    ends = ((-1, number(node.low)), (1, number(node.high) if isinstance(node, Integral) else math.inf))
    return tuple([side for side, end in ends if end == side * math.inf])


def _points(scope: Scope, points: Operand, varying: tuple[Axis, ...]) -> str:
    """One break point, or with a star one for each position of the core axes."""
    value = scope.lower(points.value, (*varying, *points.core))
    if not points.core:
        return aligned(scope, value, varying).text
    each = fresh(points.core[0])
    value = aligned(scope, flattened(scope, value, points.core, each), (*varying, each))
    is_first = len(value.layout) == 1 and not value.batch
    return f"*{(value if is_first else scope.call('move_axes', value, Code('-1'), Code('0'))).text}"


def _function(
    scope: Scope, stem: str, node: Integral | Series, operand: Node, points: Value, frame: Layout
) -> str:
    """Define the operand as a function of the node's variable, and give its name."""
    parameter = scope.names.fresh(node.variable.name if _is_a_fit_name(node.variable.name) else "t")
    read = Read(f"{_POINTS}{id(node)}", points.axes)
    scope.variables[read.name] = points._replace(text=parameter)
    outside = {part: _set_aside(scope, part) for part in _costly_constants(operand)}
    operand = with_dummy_at(substituted(operand, outside.get), node.variable, read)
    operand = bottom_up(operand, Numbering({}).representative)  # What is written twice is computed once.

    # What the function sets aside under a name is its own.
    lines, known, texts = len(scope.lines), len(scope.known), dict(scope.texts)
    scope.shared |= {part for part in survey([Statement("", (), operand)])[1] if children(part)}
    value = aligned(scope, scope.lower_real(operand, frame), frame)
    body = tuple(scope.lines[lines:])
    del scope.lines[lines:]
    scope.forget(lines, known)
    scope.texts = texts
    scope.names.release(parameter)
    name = scope.names.fresh(stem)
    scope.lines.append(Line(name, value.text, "", (parameter,), body))
    return name


def _is_a_fit_name(name: str) -> bool:
    """Linters object to l, I and O."""
    return name.isidentifier() and name.isascii() and name not in "lIO"


def _costly_constants(operand: Node) -> Iterator[Node]:
    """The largest parts that do not depend on the variable, if they are more than arithmetic."""
    dummies = Dummies()
    parts = [part for part in walk(operand) if dummies.of(part)]
    for part in dict.fromkeys([operand, *[child for parent in parts for child in children(parent)]]):
        if not dummies.of(part) and any(children(p) and not isinstance(p, Apply) for p in walk(part)):
            yield part


def _set_aside(scope: Scope, node: Node) -> Read:
    value = scope.lower(node)
    scope.known[node] = value = scope.named(value, name_for(node, value))
    read = Read(f"{value.text} of {id(node)}", value.axes)
    scope.variables[read.name] = value
    return read


def _cautions(node: Integral | Series) -> list[str]:
    """The helper's options, where the break points may not tell the whole story."""
    dummies = Dummies()
    parts = [part for part in walk(node.operand) if node.variable in dummies.of(part)]
    is_supplied = any(isinstance(part, Call) for part in parts)
    is_endless = isinstance(node, Series) or any(
        abs(number(end) or 0) == math.inf for end in children(node)[1:]
    )
    exponents = [part for part in parts if isinstance(part, Apply) and part.function in _VANISHING]
    # With the variable in several places, as in exp(a t - t^2), a peak need not be at a break point.
    is_tangled = any(
        max(Counter(c for p in walk(part) for c in children(p) if node.variable in dummies.of(c)).values())
        > 1
        for part in exponents
    )
    options = [f"panels={_PANELS_FOR_THE_UNKNOWN}"] * (is_supplied and isinstance(node, Integral))
    return options + ["may_hide=True"] * (is_tangled or (is_supplied and is_endless))
