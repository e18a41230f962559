r"""Derivatives, evaluation bars and integrals as terms.

\nabla_x f(2a)   ->   Evaluated(Derivative(f(p), p), p = 2a)
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import features
from translator.meaning.operators import is_known
from translator.meaning.statements.calculus import (
    DIFFERENTIATING,
    MAX_ORDER,
    integrated_over,
    is_evaluation_bar,
)
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.statements.derivatives import without_transpose
from translator.meaning.symbols.candidates.reach import REACH, term_end
from translator.meaning.symbols.heads import argument_items
from translator.meaning.terms.cursor import Cursor
from translator.meaning.terms.scripts import raise_to
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import CALL_BRACKETS, is_binder, is_transpose
from translator.meaning.vocabulary.surface import (
    Kind,
    at,
    bracket,
    core,
    descend,
    extent,
    only,
    scripts_of,
    show,
    sign,
    split,
    whole_number,
    word,
)
from translator.meaning.vocabulary.terms import (
    Add,
    Builtin,
    Derivative,
    Elementwise,
    Evaluated,
    FunctionCall,
    Integral,
    Neg,
    Op,
    Ref,
    Running,
    Subscript,
    Term,
    Transpose,
    parts,
    refs_in,
    symbol_of,
)
from translator.syntax.tree import Group, Run

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

SQUARED_NABLA = Topic("the squared nabla", Effect.TERMS)
VARIABLE = Topic("the variable of {}", Effect.NUMBERS)


def read_calculus(reader: Reader, cursor: Cursor) -> Term | None:
    item = cursor.run[cursor.position]
    if not sign(core(item)):
        return None
    if sign(core(item)) in DIFFERENTIATING and cursor.following is not None:
        return _derivative(reader, cursor)
    sub, sup = scripts_of(item)
    if sign(core(item)) != "int" or sign(at(sub, 1)) != "=" or not bracket(cursor.following, ("",)):
        return None
    start, _, body = cursor.position, cursor.take(), cursor.take()
    span, variable = cursor.since(start), plain_name(sub[0])
    if variable is None or variable.font:
        raise not_a_computation("an integral over several variables", span)
    return Integral(span, reader.each(((body,), sub[2:], sup), span), variable)


def _derivative(reader: Reader, cursor: Cursor) -> Term:
    start, operator = cursor.position, cursor.take()
    (sub, sup), nabla = scripts_of(operator), sign(core(operator)) == "nabla"
    traced = nabla and sign(cursor.item) == "cdot" and bool(cursor.take())
    written = [_without_transpose(part) for part in split(sub, (",",)) if part]
    order = whole_number(sup) if sup else max(len(written), 1)
    if not nabla and len(written) == 1 and (order is None or order > MAX_ORDER):
        return _of_any_order(reader, cursor, start, written[0], sup)
    if (
        order is None
        or order > MAX_ORDER
        or (len(written) > 1 and order != len(written))
        or (nabla and len(written) > 1 and not sup)
    ):
        raise error(
            "not-supported",
            "cannot read the order of this derivative",
            operator.span,
            "write one variable, and a number for the order",
        )
    run, turned = _subject(reader, cursor, {stem_of(part[0]) for part in written})
    span, term = cursor.since(start), reader.expression(run, operator.span)
    if nabla and order == 2 and len(written) < 2:
        present = features("laplacian", base=True, variable=written)
        traced = reader.choices.whether(SQUARED_NABLA.about(), span, "the Laplacian", "the Hessian", present)
    variables: list[Term | None] = [*reader.each(written, span)] or [None]
    term = _by_each(reader, term, variables * (order // len(variables)), span, nabla and not traced)
    term = Builtin(span, (term,), "trace") if traced else term
    return Transpose(span, (term,)) if turned else term


def _of_any_order(reader: Reader, cursor: Cursor, start: int, variable: Run, order: Run) -> Term:
    run, _ = _subject(reader, cursor, {stem_of(variable[0])})
    span = cursor.since(start)
    operand, point, count = reader.each((run, variable, order), span)
    if type(point) is not Ref:
        raise error("not-supported", "this derivative must be by a whole symbol", point.span)
    running = Running(span, (), -span.start - 1)  # Integrals count their sites from 1.
    operand = Evaluated(span, (operand, running), (point.name,))
    return Builtin(span, (operand, point, count, running), "derivative_of_any_order")


def _without_transpose(run: Run) -> Run:
    return (*run[:-1], without_transpose(run[-1]))


def _subject(reader: Reader, cursor: Cursor, variables: set[Name | None]) -> tuple[Run, bool]:
    """What a derivative's sign applies to, and whether the result is then transposed."""
    run, start = cursor.run, cursor.position
    first = start
    while sign(core(run[first])) in DIFFERENTIATING or (
        is_known(word(run[first])) and not bracket(at(run, first + 1))
    ):
        if (first := first + 1) == len(run):
            raise error(
                "malformed", "there is nothing to differentiate", cursor.last_span, "complete the expression"
            )
    item, end = run[first], term_end(run, start)
    name, called = (
        plain_name(core(item)),
        stem_of(item) is not None and bracket(at(run, first + 1), CALL_BRACKETS),
    )
    named = name is not None and any(
        name.base == other.base for other in (*reader.lexicon.values, *reader.lexicon.functions)
    )
    close = first + 1 + bool(called)
    whole = run[start:close] != _without_transpose(run[start:close]) and not (called or named)
    uses_later = not variables.isdisjoint(map(stem_of, descend(run[close:end])))
    if is_binder(item) or whole or not (called or named or type(core(item)) is Group):
        close = end
    elif uses_later and not named and not any(map(is_evaluation_bar, run[close:end])):
        question = REACH.about(show(run[start - 1 : start]))
        present = features("reach", whole_product=True, nabla=sign(core(run[start - 1])) == "nabla")
        if reader.choices.whether(
            question, extent(run[start:end]), "the whole product", "one factor", present
        ):
            close = end
    cursor.position = close
    subject = _without_transpose(run[start:close]) if close == first + 1 + bool(called) else run[start:close]
    return subject, subject != run[start:close]


def _by_each(reader: Reader, operand: Term, variables: list[Term | None], span: Span, nabla: bool) -> Term:
    """A function of other values than the variables is differentiated by its own arguments."""
    points: dict[Name, Term] = {}
    if type(operand) is Evaluated and all(variable is None for variable in variables):  # as in f''(x)
        inner = _by_each(reader, operand.args[0], [Ref(span, operand.names[0])] * len(variables), span, nabla)
        return replace(operand, args=(inner, *operand.args[1:]))
    found = []
    for variable in variables:
        if variable and (symbol_of(variable) is None or type(variable) is Transpose):
            raise error(
                "not-supported",
                "cannot differentiate by an expression",
                variable.span,
                "name it, and write the function in terms of that name",
            )
        if type(operand) is Derivative and variable is None:
            found.append(operand.args[1])
        elif (place := _argument_meant(reader, operand, variable, span)) is None:
            found.append(variable or _first_parameter(reader, operand, span))
        else:
            arguments, point = (
                list(parts(operand)),
                Name("point", kind=Kind.RESULT, detail=f"{span.start}_{place}"),
            )
            points.setdefault(point, arguments[place])
            arguments[place] = Ref(arguments[place].span, point)
            operand = replace(cast(Op, operand), args=tuple(arguments))
            found.append(_by_point(variable, arguments[place]))
    for variable in found:
        operand = Derivative(span, (operand, variable), nabla)
    return Evaluated(span, (operand, *points.values()), tuple(points)) if points else operand


def _by_point(variable: Term | None, point: Term) -> Term:
    """The same element of the point as the variable is of its symbol."""
    return replace(variable, args=(point, *variable.args[1:])) if type(variable) is Subscript else point


def _argument_meant(reader: Reader, operand: Term, variable: Term | None, span: Span) -> int | None:
    """None if the variable is simply a symbol of the operand."""
    if not isinstance(operand, FunctionCall | Elementwise) or not operand.args:
        return None
    if variable is None:
        if len(operand.args) > 1:
            reader.choices.assume(VARIABLE.about("the gradient"), span, "the first argument")
        return 0
    symbol = symbol_of(variable)
    if symbol is None or type(operand) is not FunctionCall:
        return None
    holding = [
        number
        for number, argument in enumerate(operand.args)
        if type(argument) is not Subscript and any(ref.name == symbol.name for ref in refs_in(argument))
    ]
    if len(holding) == 1 and _is_by_argument(reader, operand.args[holding[0]], symbol, span):
        return holding[0]
    if holding or type(variable) is not Ref:
        return None
    head, _ = reader.lexicon.functions.get(operand.name, (None, None))
    formal = argument_items(head.arguments) if head and head.arguments else []
    alike = [n for n, item in enumerate(formal) if plain_name(item) == variable.name] or [
        n
        for n, argument in enumerate(operand.args)
        if (symbol := symbol_of(argument)) and symbol.name.stem == variable.name
    ]
    return alike[0] if len(alike) == 1 and alike[0] < len(operand.args) else None


def _is_by_argument(reader: Reader, argument: Term, variable: Ref, span: Span) -> bool:
    r"""`\nabla_x f(a x + b)` may mean the gradient of f at that point. After a mere shift, both are one."""
    terms = [term for term in parts(argument) if any(ref.name == variable.name for ref in refs_in(term))]
    if type(argument) is not Add or (len(terms) == 1 and type(terms[0]) is Ref):
        return False
    running = integrated_over(item for run in reader.eq.runs() for item in run)
    present = features(
        "argument_of_derivative", base=True, path=running & {r.name for r in refs_in(argument)}
    )
    question = VARIABLE.about(f"the derivative by {variable.name.python}")
    return reader.choices.whether(
        question, span, "the function's argument", "the symbol, by the chain rule", present
    )


def _first_parameter(reader: Reader, operand: Term, span: Span) -> Term:
    head, _ = (
        reader.lexicon.functions.get(operand.name, (None, None)) if type(operand) is Ref else (None, None)
    )
    parameters = argument_items(head.arguments) if head and head.arguments else []
    if not parameters or (name := plain_name(parameters[0])) is None:
        raise error("not-supported", "this derivative names no variable", span, r"write it as \nabla_x")
    if len(parameters) > 1:
        reader.choices.assume(VARIABLE.about("the gradient"), span, "the first argument")
    return Ref(span, name)


def read_evaluation(reader: Reader, term: Term, sub: Run, sup: Run, span: Span) -> Term:
    """`u |_{x = a}`; with a value above too, the difference between the two."""
    sides = [split(part, ("=",)) for part in split(sub, (",",)) if part]
    variables = [reader.expression(side[0], span) for side in sides]
    if any(len(side) != 2 for side in sides) or not all(type(variable) is Ref for variable in variables):
        raise error(
            "not-supported",
            f"cannot evaluate at {show(sub)}",
            extent(sub),
            "give whole symbols their values, as in |_{x = a}",
        )
    names = tuple(ref.name for ref in refs_in(*variables))
    below = Evaluated(span, (term, *reader.each((side[1] for side in sides), span)), names)
    if len(names) > 1 or not sup or is_transpose(only(sup)):
        return raise_to(reader, below, sup, span)
    above = Evaluated(span, (term, reader.expression(split(sup, ("=",))[-1], span)), names)
    return Add(span, (above, Neg(span, (below,))))
