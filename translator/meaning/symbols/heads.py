"""The left side of an equation: a name, a function head, a tuple, or only a description."""

from __future__ import annotations

from dataclasses import dataclass

from translator.meaning.choices.weights import LETTERS
from translator.meaning.operators import is_known
from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.mentions import mention_of
from translator.meaning.vocabulary.habits import is_divergence, is_greek
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, ARGUMENT_SEPARATORS, reduction_of
from translator.meaning.vocabulary.surface import (
    bracket,
    core,
    descend,
    has,
    is_letter,
    runs_in,
    sign,
    spell,
    split,
    unwrap,
    word,
)
from translator.syntax.tree import Group, Item, Letter, Run, Scripted, Table


@dataclass(frozen=True)
class Head:
    """`symbol(arguments)_{subscript}`, where all but the symbol may be missing."""

    symbol: Item
    arguments: Group | None = None
    subscript: Run = ()


def head_of(run: Run) -> Head | None:
    run = unwrap(run, ("",))
    if not run or len(run) > 2:
        return None
    first, last = run[0], run[-1]
    subscript = last.sub if type(last) is Scripted and not last.sup and bracket(last, ("(", "[")) else None
    if len(run) == 1 and subscript:  # [H]_{ij}
        inner = bracket(last, ("(", "["))
        head = head_of(inner.body) if inner else None
        return head and Head(head.symbol, head.arguments, subscript)
    mention = mention_of(first)
    if (
        mention is None
        or mention.exponent
        or mention.transposed
        or mention.conjugated
        or reduction_of(first, last if run[1:] else None)
    ):
        return None
    if len(run) == 1:
        return Head(first)
    arguments = bracket(last)
    if arguments is None or (type(last) is Scripted and not subscript):
        return None
    if is_known(word(first)) and any(bracket(item) for item in arguments.body):
        return None  # `log(f(x))` describes the result, and defines no logarithm
    product = has(arguments.body, ADDITIVE) and not has(arguments.body, ARGUMENT_SEPARATORS)
    return None if product and not _steps_on(arguments.body) else Head(first, arguments, subscript or ())


def _steps_on(run: Run) -> bool:
    """`x(t + 1)`."""
    return len(run) == 3 and type(run[0]) is Letter and run[0].text in LETTERS.head_step


def tuple_of(run: Run) -> list[Item] | None:
    """The names in `(q, k, v)`, `q, k, v` or a column of names."""
    inner = unwrap(run, ("", "(", "["))
    if len(inner) == 1 and type(inner[0]) is Table and min(len(inner[0].rows), len(inner[0].rows[0])) == 1:
        parts = list(runs_in(inner[0]))
    else:
        parts = split(inner, (",", ";"))
    heads = [head_of(part) for part in parts]
    names = [head.symbol for head in heads if head and not head.arguments and not head.subscript]
    return names if len(names) == len(parts) > 1 else None


def target_of(equation: Equation) -> int | None:
    """Which member is defined, or describes the result."""
    members = equation.members
    if len(members) == 1 or 0 in equation.goals:
        return None
    if head_of(members[0]) or tuple_of(members[0]):
        return 0
    middle = head_of(members[1]) if len(members) > 2 else None
    if middle and not middle.arguments and any(sign(core(item)) == "each" for item in descend(members[0])):
        return 1
    last = head_of(members[-1])
    if last and not last.arguments and len(members) - 1 not in equation.goals:
        earlier = {stem_of(item) for member in members[:-1] for item in descend(member)}
        if stem_of(last.symbol) not in earlier and not is_letter(core(last.symbol), LETTERS.identity):
            return len(members) - 1
    return 0


def argument_items(group: Group) -> list[Item | None]:
    """Each argument if it is one symbol, else None."""
    parts = [unwrap(part, ("",)) for part in split(group.body, ARGUMENT_SEPARATORS)]
    return [part[0] if len(part) == 1 and stem_of(part[0]) else None for part in parts]


def overload(name: Name, group: Group) -> Name:
    """`p(x)` and `p(y | x)` are two functions: densities are told apart by their arguments' letters."""
    if name.base not in LETTERS.density or name.font in ("bold", "cal") or has(group.body, ("to",)):
        return name
    parts = split(group.body, ARGUMENT_SEPARATORS)
    stems = [next((stem.letter for item in part if (stem := stem_of(item))), "") for part in parts]
    ranged = [any(sign(item) == ":" for item in descend(part)) for part in parts]
    stems = [f"{stem}s" if several else stem for stem, several in zip(stems, ranged, strict=True)]
    bars = [sign(item) for item in group.body if sign(item) in ARGUMENT_SEPARATORS]
    given = ["_given_" if bar == "mid" else "_" for bar in bars]
    return name._replace(detail="".join(stem + bar for stem, bar in zip(stems, [*given, ""], strict=True)))


def takes_square_brackets(name: Name, group: Group) -> bool:
    """Square brackets make a call only after a name that is surely a function."""
    worded = len(name.base) > 2 and name.base[0].isupper() and name.base not in LETTERS.capital_greek
    lettered = name.base in LETTERS.square_call and not name.font
    compares = name.is_just(LETTERS.distance if has(group.body, (",", ";")) else LETTERS.entropy)
    return group.open == "[" and (
        worded or compares or lettered or name.font in ("cal", "bb") or is_divergence(name)
    )


def same_arguments(first: Group, second: Group) -> bool:
    return spell(first.body) == spell(second.body)


def subscript_parameter(symbol: Item) -> Name | None:
    r"""The β of `\text{Swish}_\beta(x)`."""
    sub = symbol.sub or () if type(symbol) is Scripted else ()
    name = plain_name(sub[0]) if len(sub) == 1 else None
    return name if name and (is_greek(name) or len(name.base) == 1) else None
