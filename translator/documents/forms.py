"""What the form of a display shows, before any meaning is given to it."""

from __future__ import annotations

from itertools import pairwise, takewhile
from typing import NamedTuple

from translator.syntax import to_latex
from translator.syntax.commands import OPERATORS, RELATIONS
from translator.syntax.tree import (
    Accent,
    Fraction,
    Group,
    Item,
    Letter,
    Run,
    Scripted,
    Sign,
    Table,
    Word,
    runs_of,
    sign_of,
    walk,
)

_EQUALS = frozenset(("=", ":=", "approx", "equiv", "leftarrow"))
_ENDS_STATEMENT = frozenset((",", ";", ".", "where", "with", "and", "st", "for", "implies"))
_SPACING = frozenset(("break", "gap", "display"))
_BIG = ("sum", "prod", "int", "nabla")
_LAYERS = ("softmax", "tanh", "relu", "gelu", "sigmoid", "concat", "clip", "layernorm", "mlp", "conv")
_OPTIMA = ("min", "max", "argmin", "argmax", "sup", "inf")


class Form(NamedTuple):
    """Each chain is the members of one statement, `a = b = c`. None is empty."""

    items: Run
    chains: list[list[Run]]

    @property
    def equations(self) -> list[list[Run]]:
        return [members for members in self.chains if len(members) > 1]


def form_of(items: Run) -> Form:
    chains: list[list[list[Item]]] = [[[]]]
    for at, item in enumerate(items):
        sign, following = sign_of(item), sign_of(items[at + 1]) if at + 1 < len(items) else ""
        if sign in _SPACING and (following in RELATIONS | OPERATORS or sign_of(items[at - 1]) in OPERATORS):
            continue
        if sign in _SPACING | _ENDS_STATEMENT:
            chains.append([[]])
        elif sign in _EQUALS:
            chains[-1].append([])
        else:
            chains[-1][-1].append(item)
    return Form(items, [[tuple(member) for member in chain if member] for chain in chains if any(chain)])


def has_sign(form: Form, *names: str) -> bool:
    return any(sign_of(item) in names for item in walk(form.items))


def names_nothing(form: Form) -> bool:
    """`(a + b)^2 = ...`: no left side is a name or a function's head."""

    def is_arithmetic(left: Run) -> bool:
        first = left[0]
        is_ratio = isinstance(first, Fraction) and not _is_derivative(first)
        is_power = isinstance(first, Scripted) and isinstance(first.base, Group) and bool(first.sup)
        signs = {sign_of(_base(item)) for item in left}
        is_system = any(isinstance(_base(item), Table) for item in left[1:])
        return (
            is_ratio
            or is_power
            or is_system
            or not signs.isdisjoint(("+", "-", "sum", "prod", "int", "otimes"))
        )

    return bool(form.equations) and all(is_arithmetic(members[0]) for members in form.equations)


def describes_a_law(form: Form) -> bool:
    """The left side is an expectation, a variance, or the probability of an event."""
    if not form.equations:
        return False
    left = form.equations[0][0]
    head = _base(left[0])
    is_moment = _name(head) in ("Var", "Cov") or (
        isinstance(head, Letter) and head.text == "E" and head.font not in ("", "cal")
    )
    groups = (item for item in left if isinstance(item, Group))
    return is_moment or any(sign_of(inner) in RELATIONS for group in groups for inner in group.body)


def longest_chain(form: Form) -> int:
    """Its members that compute. One that only names the value, `f(x)`, does not count."""

    def computes(member: Run) -> bool:
        return len(member) > 2 or any(isinstance(item, Fraction) for item in member)

    return max((len(list(filter(computes, members[1:]))) for members in form.chains), default=0)


def continues_over_rows(form: Form) -> bool:
    return any(first == "break" and second in _EQUALS for first, second in pairwise(map(sign_of, form.items)))


def is_chain_rule(form: Form) -> bool:
    factors = [item for members in form.equations[:1] for item in members[-1] if not sign_of(item)]
    return bool(factors) and all(map(_is_derivative, factors))


def is_rate_of_change(form: Form) -> bool:
    """A differential equation: the left side is a derivative in time, or has `d/dx` before a function."""
    if not form.equations:
        return False
    first, *rest = form.equations[0][0]
    if isinstance(first, Scripted) and sign_of(first.base) == "partial":
        return to_latex(first.sub or ()) == "t"
    return (
        isinstance(first, Fraction)
        and _is_derivative(first)
        and (bool(rest) or _name(first.denominator[-1]) == "t")
    )


def is_abstract_problem(form: Form) -> bool:
    """A supremum, or an optimum whose variable is itself called. A game between two networks is a loss."""
    for members in form.chains:
        for optimum, *body in members:
            if isinstance(optimum, Scripted) and _is_optimum(optimum) and not any(map(_is_optimum, body[:1])):
                variable = _name((optimum.sub or (optimum,))[0])
                if _name(optimum) in ("sup", "inf") or variable in map(_name, _called(tuple(body))):
                    return True
    return False


def only_names_its_objective(form: Form) -> bool:
    r"""`\arg\min_f L(f)`, where the display does not go on to say what L is."""
    last = form.chains[-1][-1] if form.chains else ()
    is_call = (
        len(last) == 3 and isinstance(last[2], Group) and bool(_name(last[1])) and not _is_optimum(last[1])
    )
    is_least = is_call and _name(last[0]) in ("min", "argmin", "minimize", "maximize")
    return is_least and OPERATORS.isdisjoint(map(sign_of, walk(last[2:])))


def restates_its_function(form: Form) -> bool:
    """`p(x, y) = p(x) p(y | x)`, or a fixed point: the function on the left is called on the right.

    `h(t) = f(h(t - 1))` is a recurrence.
    """
    heads = [
        members
        for members in form.equations
        if len(members[0]) == 2 and isinstance(members[0][1], Group) and to_latex(members[0][1].body) != "t"
    ]
    return not has_sign(form, "leftarrow") and any(
        to_latex(members[0][:1]) == to_latex([function])
        for members in heads
        for function in _called(members[-1])
    )


def conditions(form: Form) -> bool:
    """As in `E[R | s]` and `P(a | s = 1)`, or a set of all points that meet a condition."""
    for run in _runs(form.items):
        for before, group in pairwise((None, *run)):
            signs = {sign_of(inner) for inner in group.body} if isinstance(group, Group) else set()
            if isinstance(group, Group) and _is_set_of_positions(group):
                continue
            is_expectation = before is not None and _name(before) == "E"
            if not signs.isdisjoint(("mid", ":")) and (is_expectation or not signs.isdisjoint(RELATIONS)):
                return True
    return False


def _is_set_of_positions(group: Group) -> bool:
    r"""`\{j : y_j > 0\}`."""
    scripts = (item.sub or () for item in walk(group.body) if isinstance(item, Scripted))
    letters = {_name(item) for script in scripts for item in script}
    return group.open == "{" and bool(group.body) and _name(group.body[0]) in letters - {""}


def has_event(form: Form) -> bool:
    """`P(s = 1)`, but not an indicator, which computes."""
    pairs = (pair for run in _runs(form.items) for pair in pairwise(run))
    groups = (group for before, group in pairs if _name(before) in ("P", "Pr") and isinstance(group, Group))
    return any(sign_of(item) in RELATIONS for group in groups for item in group.body)


def differentiates(form: Form) -> bool:
    return any(_is_derivative(members[0][0]) for members in form.equations)


def states_a_distribution(form: Form) -> bool:
    heads = (members[-1][0] for members in form.equations if len(members[-1]) == 2)
    return any(isinstance(head, Letter) and (head.text, head.font) == ("N", "cal") for head in heads)


def compares(form: Form) -> bool:
    """Its first statement is a bound or a proportion, and not merely the range of an index.

    A loss is often given as proportional to a logarithm.
    """
    first = list(
        takewhile(lambda item: sign_of(item) not in _ENDS_STATEMENT | {"gap", "if", ":="}, form.items)
    )
    proportions = () if any(_name(item) in ("log", "ln") for item in first[:3]) else ("propto",)
    return any(sign_of(item) in ("<", ">", "<=", ">=", *proportions) for item in first)


def only_names(form: Form) -> bool:
    """`x = (x_1, ..., x_n)` or `y = f(x)`: it has symbols and calls of single letters, and no arithmetic."""
    parts = [_base(item) for members in form.chains for run in _runs(members[-1]) for item in run]
    is_plain = all(isinstance(part, Letter | Group | Accent | Sign) and _name(part) != "E" for part in parts)
    rights = [members[-1] for members in form.equations]
    has_product = any(len(right) > 1 and not isinstance(right[1], Group) for right in rights)
    return is_plain and not has_product and OPERATORS.union(_BIG).isdisjoint(map(sign_of, parts))


def equates_nothing(form: Form) -> bool:
    """A bare expression that is not an objective."""
    is_objective = has_sign(form, "propto") or any(_is_optimum(members[0][0]) for members in form.chains)
    return not form.equations and not is_objective


def has_product_on_its_left(form: Form) -> bool:
    r"""`q^\top k = ...` or `\langle q, k \rangle = ...`. Letters that are typed together may be one name."""

    def is_product(left: Run) -> bool:
        first = _base(left[0])
        is_bracketed = isinstance(first, Group) and first.open in ("<", "|", "||")
        follows_a_script = any(
            isinstance(before, Scripted | Group) and isinstance(_base(after), Letter)
            for before, after in pairwise(left)
        )
        return is_bracketed or (follows_a_script and not sign_of(first))

    return bool(form.equations) and all(is_product(members[0]) for members in form.equations)


def has_layer(form: Form) -> bool:
    return any(_name(item).lower() in _LAYERS for run in _runs(form.items) for item in run)


def has_order_of_growth(form: Form) -> bool:
    return any(
        _name(function) == "O" and not isinstance(function, Scripted) for function in _called(form.items)
    )


def has_infinite_sum(form: Form) -> bool:
    sums = (item for item in walk(form.items) if isinstance(item, Scripted) and sign_of(item.base) == "sum")
    return any("infty" in map(sign_of, item.sup or ()) for item in sums)


def has_arithmetic_in_its_head(form: Form) -> bool:
    """`f(a x + b) = ...` or `f(g(x)) = ...` is a property of f. What follows a bar is only a condition."""
    groups = (item for members in form.equations[:1] for item in members[0][1:] if isinstance(item, Group))
    parts = (item for group in groups for item in takewhile(lambda item: sign_of(item) != "mid", group.body))
    return any(sign_of(item) in ("+", "-", "times") or isinstance(item, Fraction | Group) for item in parts)


def averages_over_data(form: Form) -> bool:
    r"""`x \sim \mathcal{D}` or `x \sim p_{data}` in a subscript."""
    subscripts = (item.sub for item in walk(form.items) if isinstance(item, Scripted) and item.sub)
    sources = (after for sub in subscripts for sign, after in pairwise(sub) if sign_of(sign) == "sim")
    return any(_name(source) == "D" or "data" in to_latex([source]) for source in sources)


def has_several_definitions(form: Form) -> bool:
    return len({to_latex(members[0]) for members in form.equations if len(members[0]) == 1}) > 2


def _runs(run: Run) -> list[Run]:
    """The run and all within it, but for scripts."""
    runs = [run]
    for outer in runs:
        runs += [inner for item in outer for inner in runs_of(_base(item))]
    return runs


def _called(run: Run) -> list[Item]:
    pairs = (pair for inner in _runs(run) for pair in pairwise(inner))
    return [
        first for first, second in pairs if _name(first) and isinstance(second, Group) and second.open == "("
    ]


def _is_optimum(item: Item) -> bool:
    return isinstance(item, Scripted) and _name(item) in _OPTIMA


def _is_derivative(item: Item) -> bool:
    marks = [run[0] for run in (item.numerator, item.denominator)] if isinstance(item, Fraction) else []
    return bool(marks) and all(sign_of(_base(mark)) == "partial" or _name(mark) == "d" for mark in marks)


def _name(item: Item) -> str:
    base = _base(item)
    return base.text if isinstance(base, Letter | Word) else ""


def _base(item: Item) -> Item:
    return item.base if isinstance(item, Scripted) else item
