r"""Capitals that are numbers, as in counts of operations and in scaling laws.

(m + R - 1) \lceil H / m \rceil C K   ->   C and K are numbers too, and their product no matrix product
"""

from __future__ import annotations

from collections.abc import Iterator

from translator.diagnostics import Span
from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.vocabulary.definitions import Assignment, all_body_terms
from translator.meaning.vocabulary.givens import Givens
from translator.meaning.vocabulary.habits import is_capital, is_greek
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Add,
    Divide,
    Elementwise,
    Fold,
    FunctionCall,
    Neg,
    Norm,
    Num,
    Power,
    Product,
    Ref,
    Term,
    Times,
    Var,
    applies,
    factors_in,
    number_of,
    parts,
    refs_in,
    unsigned,
    walk,
)

CAPITALS = Topic("the capitals", Effect.TERMS)
_ARITHMETIC = Num | Ref | Var | Add | Neg | Divide | Product | Power | Elementwise | FunctionCall


def numbers_among_capitals(assignments: list[Assignment], givens: Givens, choices: Choices) -> set[Name]:
    bodies = [body for assignment in assignments for body in assignment.bodies]
    terms = all_body_terms(assignments)
    refs = [term for term in terms if type(term) is Ref]
    capitals = {ref.name for ref in refs if is_capital(ref.name) and not ref.name.font}
    if not capitals:
        return capitals
    sure = _before_sums(terms) | _losses(assignments) | _extents(terms) | _inverse_counts(terms)
    sure |= _added_constants(bodies)
    if not any(ref.name.font == "bold" and is_capital(ref.name) for ref in refs):
        if givens.directions or _are_all_numbers(terms, bodies[-1].span, givens, choices):
            return capitals
        return capitals & sure
    # Where matrices are bold, a plain capital is one only if it is used as one.
    measured = {ref for term in terms if applies(term, "sqrt") for ref in _compared(parts(term)[0])}
    unmeasured = {ref.name for ref in refs if ref not in measured}
    return capitals & ((capitals - unmeasured) | sure)


def _before_sums(terms: list[Term]) -> set[Name]:
    r"""The C of `C \sum_j x_j`."""
    products = (term.args for term in terms if type(term) is Product and type(term.args[1]) is Fold)
    return {left.name for left, _ in products if type(left) is Ref and left.name.is_just(LETTERS.constant)}


def _added_constants(bodies: list[Term]) -> set[Name]:
    r"""The C of `-\|x\|^2 + C`."""
    sums = (body.args for body in bodies if type(body) is Add)
    last = (terms[-1] for terms in sums if any(type(term) is Norm for term in walk(*terms[:-1])))
    return {term.name for term in last if type(term) is Ref and term.name.is_just(LETTERS.added_constant)}


def _inverse_counts(terms: list[Term]) -> set[Name]:
    r"""The M of `M^{-1} \sum_m x_m`."""
    found = set()
    for left, fold in (term.args for term in terms if type(term) is Product):
        base, *exponent = parts(left) if type(left) is Power else (left,)
        is_inverse = [number_of(term) for term in exponent] == [-1]
        if is_inverse and type(base) is Ref and type(fold) is Fold:
            found |= {base.name} & {Name(index.name.base.upper()) for index in fold.indices}
    return found


def _extents(terms: list[Term]) -> set[Name]:
    r"""The H and the W of `\frac{1}{HW}`."""
    divisors = (factors_in(term.args[1]) for term in terms if type(term) is Divide)
    products = ([factor for factor in factors if type(factor) is not Num] for factors in divisors)
    return {
        ref.name
        for factors in products
        if len(factors) > 1 and all(map(_is_extent, factors))
        for ref in refs_in(*factors)
    }


def _is_extent(term: Term) -> bool:
    return type(term) is Ref and term.name.base in LETTERS.extent | LETTERS.sample_count


def _losses(assignments: list[Assignment]) -> set[Name]:
    """Those that a loss or an objective adds up, as in `L = L_1 + L_2`."""
    totals = (a for a in assignments if a.definition.goal or a.name.base in LETTERS.loss_function)
    terms = (term for total in totals for body in total.bodies if type(body) is Add for term in body.args)
    names = (factor.name for term in terms for factor in factors_in(term)[-1:] if type(factor) is Ref)
    return {n for n in names if n.base in LETTERS.loss_function and n.sub not in LETTERS.time_label | {""}}


def _compared(term: Term) -> list[Ref]:
    return refs_in(term) if applies(term, "maximum", "minimum") or type(term) is Divide else []


def _are_all_numbers(terms: list[Term], span: Span, givens: Givens, choices: Choices) -> bool:
    if not all(isinstance(term, _ARITHMETIC) for term in terms):
        return False
    products = [term for term in terms if type(term) is Product]
    discounted = any(map(_is_discounted, terms)) and all(len(_capitals_in(p)) < 2 for p in products)
    if not discounted and any(type(term) is FunctionCall for term in terms):
        return False
    names = {term.name for term in terms if type(term) is Ref}
    if any(name.font or any(given.shape for given in givens.shapes_of(name)) for name in names):
        return False
    numbers = {ref.name for term in terms for ref in _used_as_numbers(term) if is_capital(ref.name)}
    counts = any(map(_has_count, products))
    sizes = any(len({n for n in _capitals_in(p) if n.base in LETTERS.extent}) > 2 for p in products)
    area = any(map(_is_area, products)) and any(name.is_just(LETTERS.extent) for name in names)
    sizes = sizes or sum(p.sign is Times.CROSS and bool(_capitals_in(p)) for p in products) > 1
    scaling = any(type(term) is Divide and _is_scaling_law(term) for term in terms)
    multiplied = any(map(_capitals_in, products))
    current = any(name.is_just(LETTERS.identity) for product in products for name in _capitals_in(product))
    current = current and any(name.is_just(LETTERS.beside_current) for name in names)
    law = any(map(_is_force_law, terms))
    divided_square = any(map(_divides_square, terms))
    if not (scaling or area or law or divided_square) and not (
        multiplied and (numbers or counts or sizes or discounted or current)
    ):
        return False
    present = features(
        "capitals",
        base=True,
        one_number=numbers,
        more_numbers=len(numbers) > 1,
        powers_of_counts=counts,
        extents=sizes,
        scaling_law=scaling,
        current=current,
        area=area,
        divided_square=divided_square,
        force_law=law,
        discounted=discounted,
        vectors=any(name.base in LETTERS.sample_vector for name in names),
        inverses=any(type(t) is Power and number_of(t.args[1]) == -1 for t in terms) and len(numbers) < 2,
    )
    return choices.whether(CAPITALS.about(), span, "numbers", "matrices", present)


def _divides_square(term: Term) -> bool:
    """`G^2 / (H + a)`, which nobody writes of matrices."""
    above, below = parts(term) if type(term) is Divide else (None, None)
    is_square = type(above) is Power and number_of(above.args[1]) == 2
    return is_square and all(
        side and any(is_capital(r.name) for r in refs_in(side)) for side in (above, below)
    )


def _used_as_numbers(term: Term) -> Iterator[Ref]:
    operands: list[Term] = []
    if type(term) is Divide:
        divisor = term.args[1]
        operands = list(divisor.args) if _is_harmonic(term) and type(divisor) is Add else factors_in(divisor)
    elif type(term) is Power and any(is_greek(ref.name) for ref in refs_in(term.args[1])):
        operands = [term]
    elif applies(term, "floor", "ceil", "log2", "log10"):
        operands = list(refs_in(term))
    elif type(term) is Add and any(number_of(part) is not None for part in term.args[1:]):
        operands = list(term.args)
    for operand in operands:
        base = parts(operand)[0] if type(operand) is Power else operand
        if type(base) is Ref:
            yield base


def _is_harmonic(quotient: Divide) -> bool:
    """`2 P R / (P + R)`."""
    above, below = ({ref.name for ref in refs_in(side)} for side in quotient.args)
    return below <= above


def _is_scaling_law(quotient: Divide) -> bool:
    r"""`A / N^\alpha` or `N_c / N`."""
    top, bottom = quotient.args
    base, *exponent = parts(bottom) if type(bottom) is Power else (bottom,)
    if type(top) is not Ref or type(base) is not Ref or not (is_capital(top.name) and is_capital(base.name)):
        return False
    return base.name.is_just(LETTERS.size) and (top.name.stem == base.name or bool(refs_in(*exponent)))


def _is_force_law(term: Term) -> bool:
    r"""`G M m / r^2`, `K (\theta - \theta_0)^2` or `K (1 + \cos\phi)`."""
    if type(term) is Divide:
        base = parts(term.args[1])[0] if type(term.args[1]) is Power else term.args[1]
        has_mass = any(ref.name.base in LETTERS.mass for ref in refs_in(term.args[0]))
        return has_mass and type(base) is Ref and base.name.is_just(LETTERS.radius)
    if type(term) is not Product or {n.base for n in _capitals_in(term)} <= LETTERS.layer_weight:
        return False
    match term.args[1]:
        case Power(args=(Add(), Num(value=2))):
            return True
        case Add(args=(Num(value=1), wave)):
            return applies(unsigned(wave), "sin", "cos")
    return False


def _is_discounted(term: Term) -> bool:
    r"""`\gamma V_{t+1}` or `e^{-rT}`."""
    if applies(term, "exp"):
        return {ref.name.python for ref in refs_in(term)} >= LETTERS.rate_and_term
    if type(term) is not Product:
        return False
    first, values = factors_in(term)[0], _capitals_in(term)
    is_value = (
        len(values) == 1 and values[0].base in LETTERS.discounted and values[0].sub in LETTERS.time_label
    )
    return is_value and type(first) is Ref and first.name.is_just(LETTERS.discount)


def _is_area(product: Product) -> bool:
    """`h w C^2`, as in the cost of a layer."""
    names = (factor.name for factor in factors_in(product) if type(factor) is Ref)
    return {name.python for name in names} >= LETTERS.area


def _has_count(product: Product) -> bool:
    """`d^2`, as in the cost of a layer."""
    powers = (factor.args for factor in factors_in(product) if type(factor) is Power)
    return any(
        type(base) is Ref and base.name.is_just(LETTERS.count) and type(n) is Num for base, n in powers
    )


def _capitals_in(product: Product) -> list[Name]:
    return [factor.name for factor in factors_in(product) if type(factor) is Ref and is_capital(factor.name)]
