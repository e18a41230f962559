"""Classes of signs, and how binders such as sums and expectations are recognised."""

from __future__ import annotations

from translator.meaning.vocabulary.conventions import INDEX_LETTERS
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    has,
    runs_in,
    sign,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.syntax.tree import Group, Item, Letter, Run, Scripted

DEFINES = frozenset({"=", ":=", "=:", "leftarrow", "equiv", "approx"})
COMPARISONS = {"<": "lt", ">": "gt", "<=": "le", ">=": "ge", "=": "eq", "!=": "ne", "equiv": "eq"}
RELATIONS = DEFINES | {*COMPARISONS, "sim", "propto", "in", "notin", "subset", "to", "mapsto", "relation"}
CONNECTIVES = frozenset({"where", "and", "with", "or", "if", "otherwise", "for", "forall", "st", "implies"})
BREAKS = frozenset({"break", "display", "gap"})
SEPARATORS = CONNECTIVES | BREAKS | {",", ";", "."}
ADDITIVE = frozenset({"+", "-", "pm"})
MULTIPLICATIVE = frozenset(
    {"cdot", "times", "*", "/", "odot", "circ", "otimes", "oslash", "star", "@", "mod"}
)

_BIG_SIGNS = {
    "sum": "sum", "prod": "prod", "prod_reversed": "prod_reversed", "bigodot": "pointwise_prod",
    "each": "each", "each_reversed": "each_reversed",
}  # fmt: skip
_SCRIPTED_SIGNS = {"parallel": "concat", "bigoplus": "concat"}
_SCRIPTED_WORDS = {
    "max": "max", "min": "min", "argmax": "argmax", "argmin": "argmin", "mean": "mean", "avg": "mean",
    "median": "median", "logsumexp": "logsumexp", "concat": "concat", "var": "var", "sum": "sum",
}  # fmt: skip


def is_expectation(item: Item, following: Item | None) -> bool:
    base = stem_of(item)
    if base is None or base.base != "E" or set(base.accents) - {"hat"} or following is None:
        return False
    sub = item.sub if type(item) is Scripted else None
    if base.font == "bb" or (sub and has(sub, ("sim",))):
        return True
    return base.font in ("", "bold", "sans") and bracket(following, ("[",)) is not None


def reduction_of(item: Item, following: Item | None) -> str:
    """What an item binds indices for, or "" if it is no binder."""
    base = core(item)
    if sign(base) in _BIG_SIGNS:
        return _BIG_SIGNS[sign(base)]
    if type(item) is not Scripted or not item.sub or following is None:
        return ""
    if is_expectation(item, following):
        return "mean"
    if type(base) is Letter:
        ranged = base.text in ("Sigma", "Pi") and has(item.sub, ("=", "in"))
        return {"Sigma": "sum", "Pi": "prod"}[base.text] if ranged else ""
    return _SCRIPTED_SIGNS.get(sign(base)) or _SCRIPTED_WORDS.get(word(base), "")


def range_parts(sub: Run) -> list[Run]:
    """The comma-separated parts under a binder, with `i = 1, ..., n` and `i = 1:n` kept whole."""
    parts: list[Run] = []
    pieces = split(sub, (",", ";", ":", "mid", "and", "land", "st", "where", "with"))
    end = -1
    for position, piece in enumerate(pieces):
        separator, end = at(sub, end), end + len(piece) + 1
        listed = any(has(near, ("dots",)) for near in pieces[max(position - 1, 0) : position + 3])
        open_range = separator and parts and has(parts[-1], ("=",)) and not has(piece, RELATIONS)
        if separator and open_range and (listed or sign(separator) == ":"):
            parts[-1] += (separator, *piece)
        elif piece:
            parts.append(piece)
    return parts


def variables_in(run: Run) -> list[Name]:
    """The names in `i`, `ij`, `(x, y)` or `x_0`; none if the run is anything else."""
    names = [plain_name(item) for item in unwrap(run) if sign(item) != ","]
    return [name for name in names if name] if all(names) else []


def candidates(sub: Run) -> tuple[list[Name], list[Name]]:
    """The variables that a binder surely binds, and those in its conditions, which it may bind."""
    sure: list[Name] = []
    possible: list[Name] = []
    for part in range_parts(sub):
        sides = split(part, RELATIONS)
        relation = sign(at(part, len(sides[0])))
        if len(part) == 2 and (call := bracket(part[1])):  # a density, as in q(z | x)
            sure += variables_in(split(call.body, ("mid", ";"))[0])
        elif len(sides) == 1 or relation in ("in", "sim") or (relation == "=" and not _both_scripted(sides)):
            sure += variables_in(sides[0])
        elif len(sides) > 2:
            sure += [name for side in sides[1:-1] for name in variables_in(side)]
        else:
            possible += [n for side in sides if len(side) == 1 for n in variables_in(side) if not n.sub]
    return list(dict.fromkeys(sure)), list(dict.fromkeys(possible))


def _both_scripted(sides: list[Run]) -> bool:
    """`y_i = y_j` and `y_i = k` are conditions; `i_1 = 1` is a range."""
    first = at(sides[0], 0)
    return type(first) is Scripted and any(type(item) is Letter for item in first.sub or ())


def bound_by(sub: Run) -> list[Name]:
    r"""Whatever is around it: `i \ne j` binds both, and `j \ne i` only j."""
    sure, possible = candidates(sub)
    pair = (
        len(possible) == 2 and possible == sorted(possible) and all(name.base in "ijkl" for name in possible)
    )
    return sure or (possible if pair else possible[:1])


def listing_range(item: Item) -> Run:
    r"""The range of `\{x_i\}_{i=1}^n` or `\{x_i \mid 1 \le i \le n\}`; empty for anything else."""
    group = bracket(item, ("{", "(", "["))
    if group and type(item) is Scripted:
        return item.sub if item.sub and has(item.sub, ("=", "in", "<=")) else ()
    sides = split(group.body, ("mid", ":")) if group and group.open == "{" else []
    return sides[1] if len(sides) == 2 and has(sides[1], ("=", "in", "<=", "<")) else ()


def set_builder(item: Item) -> tuple[Name, Run] | None:
    r"""The index and the condition of `\{k : x_k > 0\}`."""
    if type(item) is not Group or item.open != "{" or sign(at(item.body, 1)) not in (":", "mid"):
        return None
    name = plain_name(item.body[0])
    return (name, item.body[2:]) if name and name.base in INDEX_LETTERS and not name.sub else None


def is_bare_sum(item: Item) -> bool:
    r"""`\sum` or `\sum_1^n`, which name no index."""
    sub = item.sub if type(item) is Scripted else None
    return sign(core(item)) in ("sum", "prod") and (not sub or whole_number(sub) is not None)


def implied_indices(rest: Run) -> list[Name]:
    r"""What a bare `\sum` may run over: the index letters in the subscripts after it."""
    subs = [item.sub for item in descend(rest) if type(item) is Scripted and item.sub and not sign(item.base)]
    letters = [name for sub in subs for name in sorted(names_in(sub)) if name.base in INDEX_LETTERS]
    sure = [name for name in letters if name.base != "t"]
    return list(dict.fromkeys(sure or letters))


def names_in(run: Run) -> set[Name]:
    """The names that a run may be using as indices. `k'` does not count as `k`."""
    found: set[Name] = set()
    skipped: set[int] = set()
    for item in descend(run):
        if id(item) not in skipped and (name := plain_name(item)):
            found.add(name)
            if type(item) is Scripted:
                primed = sign(at(item.sup or (), 0)) == "prime"
                skipped.update([id(item.base)] if primed else [])
                found.add(name._replace(sup="prime" * primed))
    return found


def uses(run: Run, names: set[Name]) -> bool:
    """Whether a run uses one of these indices, without binding it anew."""
    for position, item in enumerate(run):
        if type(item) is Scripted and item.sub and reduction_of(item, at(run, position + 1)):
            names = names - set(bound_by(item.sub))
        if is_bare_sum(item):
            names = names - set(implied_indices(run[position + 1 :]))
        nested = type(item) is Scripted and any(
            sign(core(part)) in _BIG_SIGNS for part in descend(item.sup or ())
        )
        if (stem_of(item) is None or nested) and not sign(core(item)):
            if any(uses(inner, names) for inner in runs_in(item)):
                return True
        elif not names.isdisjoint(names_in((item,))):
            return True
    return False
