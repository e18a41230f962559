"""Classes of signs, and how binders such as sums and expectations are recognised."""

from __future__ import annotations

from translator.limits import MAX_LABEL_DEPTH
from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.habits import is_counter
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    has,
    is_letter,
    only,
    runs_in,
    scripts_of,
    sign,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.meaning.vocabulary.terms import Folding
from translator.syntax.tree import Accent, Group, Item, Letter, Run, Scripted, Sign, Word

DEFINES = frozenset({"=", ":=", "=:", "leftarrow", "equiv", "approx"})
COMPARISONS = {"<": "lt", ">": "gt", "<=": "le", ">=": "ge", "=": "eq", "!=": "ne", "equiv": "eq"}
RARE_RELATIONS = ("uparrow", "downarrow", "relation")
RELATIONS = DEFINES | {
    *COMPARISONS,
    *RARE_RELATIONS,
    "sim",
    "propto",
    "in",
    "notin",
    "subset",
    "to",
    "mapsto",
}
CONNECTIVES = frozenset({"where", "and", "with", "or", "if", "otherwise", "for", "forall", "st", "implies"})
BREAKS = frozenset({"break", "display", "gap"})
PUNCTUATION = frozenset({",", ";", "."})
SEPARATORS = CONNECTIVES | BREAKS | PUNCTUATION
ARGUMENT_SEPARATORS = frozenset({",", ";", "mid", "parallel"})
ADDITIVE = frozenset({"+", "-", "pm"})
MULTIPLICATIVE = frozenset(
    {"cdot", "times", "*", "/", "odot", "circ", "otimes", "oslash", "star", "convolve", "@", "mod"}
)
OPERATORS = ADDITIVE | MULTIPLICATIVE | {"oplus"}
SUCH_THAT = frozenset({"mid", ":", "forall", "for"})
SET_OPERATORS = frozenset({"cup", "cap", "setminus"})
CALL_BRACKETS = ("(", "[", "{", "")

NOT_COMPUTATIONS = {
    "lim": "a limit", "limsup": "a limit", "liminf": "a limit", "sup": "a supremum", "inf": "an infimum",
}  # fmt: skip

# Dots are rewritten with "each" and with these, which no text can hold.
BACKWARDS = {"prod_reversed": Folding.PRODUCT, "each_reversed": Folding.EACH}
_BIG_SIGNS = {
    "sum": Folding.SUM, "prod": Folding.PRODUCT, "bigodot": Folding.POINTWISE_PRODUCT,
    "each": Folding.EACH, **BACKWARDS,
}  # fmt: skip
# These bind only with a subscript.
_SCRIPTED_SIGNS = {"parallel": Folding.CONCAT, "bigoplus": Folding.CONCAT}
_SCRIPTED_WORDS = {"avg": Folding.MEAN} | {
    word: Folding(word)
    for word in ("max", "min", "argmax", "argmin", "mean", "median", "logsumexp", "concat", "var", "sum")
}


def is_expectation(item: Item, following: Item | None) -> bool:
    stem = stem_of(item)
    if stem is None or stem.base not in LETTERS.expectation or set(stem.accents) - {"hat"} or not following:
        return False
    if stem.font == "bb" or has(scripts_of(item)[0], ("sim",)):
        return True
    drawn = {plain_name(part) for part in scripts_of(item)[0][:1] if is_letter(part, LETTERS.drawn)}
    is_norm = bracket(following, ("||",)) and not drawn.isdisjoint(names_in((following,)))
    is_of_loss = bool(is_norm or (drawn and word(following) == "log"))
    return stem.font in ("", "bold", "sans") and (is_of_loss or bracket(following, ("[",)) is not None)


def reduction_of(item: Item, following: Item | None) -> Folding | None:
    """What an item binds indices for, if it is a binder."""
    base = core(item)
    if sign(base) in _BIG_SIGNS:
        return _BIG_SIGNS[sign(base)]
    if type(item) is not Scripted or not item.sub or following is None:
        return None
    if is_expectation(item, following):
        return Folding.MEAN
    if type(base) is not Letter:
        return _SCRIPTED_SIGNS.get(sign(base)) or _SCRIPTED_WORDS.get(word(base))
    if base.text in LETTERS.typed_sum and has(item.sub, ("=", "in")):
        return Folding.SUM
    return Folding.PRODUCT if base.text in LETTERS.typed_product and has(item.sub, ("=", "in")) else None


def is_transpose(item: Item | None) -> bool:
    return sign(item) == "top" or (
        type(item) is Letter and item.text in LETTERS.transpose and bool(item.font)
    )


def may_be_transpose(item: Item | None) -> bool:
    """A sure transpose, or a plain T."""
    return is_transpose(item) or is_letter(item, LETTERS.plain_transpose)


def with_modulus_opened(run: Run) -> Run:
    r"""`a \pmod{n}` as `a \bmod n`; any other run itself."""
    group = bracket(run[-1]) if len(run) > 1 and type(run[-1]) is Group else None
    if group is None or "mod" not in (sign(at(group.body, 0)), word(at(group.body, 0))):
        return run
    if len(group.body) < 2 or bracket(group.body[1]):  # (mod(a, n)) is a call
        return run
    return (*run[:-1], Sign(group.body[0].span, "mod"), *group.body[1:])


def are_homogeneous(entries: list[Run]) -> bool:
    """The coordinates of a point, and then a 1."""
    stems = (stem_of(only(entry)) for entry in entries[:-1])
    letters = "".join(stem.base if stem and not stem.font else "?" for stem in stems)
    return letters in LETTERS.point_coordinates and whole_number(entries[-1]) == 1


def between_bars(item: Item | None) -> Name | None:
    """The V of `|V|`."""
    bars = bracket(item, ("|",))
    return plain_name(only(bars.body)) if bars else None


def is_binder(item: Item | None) -> bool:
    return item is not None and reduction_of(item, item) is not None


def range_parts(sub: Run) -> list[Run]:
    """The comma-separated parts under a binder, with `i = 1, ..., n`, `i = 1, 2` and `i = 1:n` kept whole."""
    parts: list[Run] = []
    pieces = split(sub, (",", ";", ":", "mid", "and", "land", "st", "where", "with"))
    end = -1
    for position, piece in enumerate(pieces):
        separator, end = at(sub, end), end + len(piece) + 1
        dotted = any(has(near, ("dots",)) for near in pieces[max(position - 1, 0) : position + 3])
        goes_on = dotted or sign(separator) == ":" or whole_number(piece) is not None
        if separator and goes_on and parts and has(parts[-1], ("=",)) and not has(piece, RELATIONS):
            parts[-1] += (separator, *piece)
        elif piece:
            parts.append(piece[1:] if piece[1:] and sign(piece[0]) == "forall" else piece)
    return parts


def variables_in(run: Run) -> list[Name]:
    """The names in `i`, `ij`, `(x, y)` or `x_0`; none if the run is anything else."""
    items = [item for item in unwrap(run) if sign(item) != ","]
    if len(items) == 2 and type(items[0]) is Word and type(items[1]) is Letter and not has(run, (",",)):
        items = items[1:]  # "run i"
    listed = bracket(items[0], ("{",)) if len(items) == 1 and listing_range(items[0]) else None
    names = [stem_of(item) for item in listed.body] if listed else [plain_name(item) for item in items]
    return [name for name in names if name] if all(names) else []


def binder_variables(sub: Run) -> tuple[list[Name], list[Name]]:
    """The variables that a binder surely binds, and those in its conditions, which it may bind."""
    sure: list[Name] = []
    possible: list[Name] = []
    if named := named_before_condition(sub):
        return named, []
    for part in range_parts(sub):
        sides = split(part, RELATIONS)
        relation = sign(at(part, len(sides[0])))
        if relation == "notin" and bracket(only(sides[0])):  # a pair is bound whole
            relation = "in"
        if calls := densities_in(part):
            sure += [name for call in calls for name in variables_in(split(call.body, ("mid", ";"))[0])]
        elif is_described(part):
            sure += variables_in(part[:1])
        elif relation in ("in", "notin") and (tested := tested_index(part)):
            possible.append(tested)
        elif len(sides) == 1 or relation in ("in", "sim") or (relation == "=" and not _is_element(sides[0])):
            sure += variables_in(sides[0])
        elif len(sides) > 2:
            sure += [name for side in sides[1:-1] for name in variables_in(side)]
        elif compared := _indices_of_elements(sides):
            possible += compared
        else:
            possible += [n for side in sides if len(side) == 1 for n in variables_in(side) if not n.sub]
    first, *others = split(sub, (",",))  # `i < j, k` binds all three
    if (
        sure
        and others
        and has(first, ("<", "<=", "!=", ">"))
        and not any(has(part, RELATIONS) for part in others)
    ):
        sure[:0] = compared_variables([name for name in possible if name.is_just(LETTERS.paired_index)])
    return list(dict.fromkeys(sure)), list(dict.fromkeys(possible))


def is_described(part: Run) -> bool:
    r"""Whether words follow a variable, as in `i \text{ even}`."""
    return len(part) == 2 and type(core(part[0])) is Letter and type(part[1]) is Word


def densities_in(part: Run) -> list[Group]:
    """The brackets of `q(z | x)` or `p(x) p(y)`; none if the part is anything else."""
    calls = [call for item in part[1::2] if (call := bracket(item))]
    return calls if len(part) == 2 * len(calls) and all(map(stem_of, part[2::2])) else []


def named_before_condition(sub: Run) -> list[Name]:
    r"""`j : (i, j) \in E` binds j alone."""
    is_pair = sign(at(sub, 1)) in (":", "mid") and bracket(at(sub, 2)) and sign(at(sub, 3)) == "in"
    return variables_in(sub[:1]) if is_pair else []


def _is_element(side: Run) -> bool:
    """`y_i = k` is a condition; `i_1 = 1` is a range."""
    return any(type(item) is Letter for item in scripts_of(at(side, 0))[0])


def tested_index(part: Run) -> Name | None:
    r"""The i of `y_i \in \{1, 2\}` or `y_i \in [a, b]`, which only test an element."""
    if len(part) != 3 or sign(part[1]) not in ("in", "notin") or not stem_of(part[0]):
        return None
    values, index = bracket(part[2], ("{", "[", "(", "[)", "(]")), plain_name(only(scripts_of(part[0])[0]))
    is_listed = values is not None and has(values.body, (",",)) and not has(values.body, ("dots",))
    return index if is_listed and index and is_counter(index) else None


def _indices_of_elements(sides: list[Run]) -> list[Name]:
    r"""A condition on elements binds their indices: `x_i > 0`, `t > t_i` and `|i - j| < 2`."""
    first, second = sides
    is_count = len(first) == 1 and is_letter(core(first[0]), LETTERS.length)  # n_i > j
    name = plain_name(only(first))
    if is_count or (name and not name.sub and name != stem_of(only(second))):
        return []
    scripts = [scripts_of(item)[0] for item in descend(first + second) if stem_of(item)]
    letters = [letter for sub in scripts for letter in sorted(names_in(sub)) if is_counter(letter)]
    bars = bracket(only(first), ("|",))
    return letters or sorted(
        n for n in names_in(bars.body if bars else ()) if n.is_just(LETTERS.paired_index)
    )


def compared_variables(names: list[Name]) -> list[Name]:
    r"""Of those in a condition, the ones that it binds: `i \ne j` binds both, and `j \ne i` only j."""
    pair = len(names) == 2 and names == sorted(names) and all(n.base in LETTERS.paired_index for n in names)
    return names if pair else names[:1]


def bound_by(sub: Run) -> list[Name]:
    """What a binder binds, whatever is around it."""
    sure, possible = binder_variables(sub)
    return sure or compared_variables(possible)


def listing_range(item: Item) -> Run:
    r"""The range of `\{x_i\}_{i=1}^n` or `\{x_i \mid 1 \le i \le n\}`; empty for anything else."""
    group = bracket(item, ("{", "(", "["))
    if group is None:
        return ()
    if type(item) is Scripted:
        return item.sub if item.sub and has(item.sub, ("=", "in", "<=")) else ()
    sides = split(group.body, SUCH_THAT) if group.open == "{" and not set_builder(item) else []
    sides = [side for side in sides if side]
    return sides[1] if len(sides) == 2 and has(sides[1], ("=", "in", "<=", "<")) else ()


def set_builder(item: Item) -> tuple[Name, Run] | None:
    r"""The variable and the condition of `\{k : x_k > 0\}` or `\{k \in A : x_k > 0\}`."""
    if type(item) is not Group or item.open != "{" or (name := plain_name(at(item.body, 0))) is None:
        return None
    after = sign(at(item.body, 1))
    if after in (":", "mid"):
        return (
            (name, item.body[2:])
            if len(name.base) == 1
            and name.base.islower()
            and name == Name(name.base)
            and has(item.body[2:], RELATIONS)
            else None
        )
    parts = split(item.body, (":", "mid", ",", "st"))
    if after != "in" or len(parts) < 2 or name.sub:
        return None
    return name, tuple(part for run in parts for part in (*run, Sign(item.span, "and")))[:-1]


def counts_positions(letter: Name, condition: Run) -> bool:
    r"""Whether it is an index in a script, as the k of `x_k > 0` and of `\sum_{i=1}^k x_i > 0` are."""
    scripts = (scripts_of(item)[sign(core(item)) in ("sum", "prod")] for item in descend(condition))
    is_plain = letter == Name(letter.base) and len(letter.base) == 1 and letter.base.islower()
    return is_plain and any(letter in names_in(script) for script in scripts)


def is_bare_sum(item: Item) -> bool:
    r"""`\sum` or `\sum_1^n`, which name no index."""
    if sign(core(item)) not in ("sum", "prod"):
        return False
    sub, _ = scripts_of(item)
    return not sub or whole_number(sub) is not None


def implied_indices(rest: Run) -> list[Name]:
    r"""What a bare `\sum` may run over: the index letters after it, and time only as a last resort."""
    subs = [item.sub for item in descend(rest) if type(item) is Scripted and item.sub and not sign(item.base)]
    letters = [name for sub in subs for name in sorted(names_in(sub)) if is_counter(name)]
    return list(dict.fromkeys([name for name in letters if name.base not in LETTERS.time] or letters))


def names_in(run: Run) -> set[Name]:
    """The names that a run may be using as indices. Neither `k'` nor an accented k counts as `k`."""
    found: set[Name] = set()
    marked: set[int] = set()
    for item in descend(run):
        name = None if id(item) in marked or is_too_deep(item) else plain_name(item)
        if name is None:
            continue
        found.add(name)
        if type(item) is Accent:
            marked.update(map(id, item.body))
        if type(item) is Scripted and sign(at(item.sup or (), 0)) == "prime":
            marked.add(id(item.base))
            found.add(name._replace(sup="prime"))
        elif type(item) is Scripted:
            found.add(name._replace(sup=""))
    return found


def is_too_deep(item: Item, depth: int = MAX_LABEL_DEPTH) -> bool:
    """Whether it nests further than any index or label does."""
    return not depth or any(is_too_deep(inner, depth - 1) for run in runs_in(item) for inner in run)


def uses(run: Run, names: set[Name]) -> bool:
    """Whether a run uses one of these indices, without binding it anew."""
    for position, item in enumerate(run):
        sub, sup = scripts_of(item)
        if sub and reduction_of(item, at(run, position + 1)):
            names = names - set(bound_by(sub))
        if is_bare_sum(item):
            names = names - set(implied_indices(run[position + 1 :]))
        may_bind = stem_of(item) is None or any(sign(core(part)) in _BIG_SIGNS for part in descend(sup))
        if may_bind and not sign(core(item)):
            if any(uses(inner, names) for inner in runs_in(item)):
                return True
        elif not names.isdisjoint(names_in((item,))):
            return True
    return False


def listed_values(sub: Run) -> list[Run]:
    r"""Of `x \in \{a, b\}`."""
    if len(sub) != 3 or sign(sub[1]) != "in" or type(sub[2]) is not Group or not bracket(sub[2], ("{",)):
        return []
    values = split(sub[2].body, (",",))
    spelt_out = all(values) and not has(sub[2].body, ("dots", ".", *RELATIONS, *SUCH_THAT))
    return values if spelt_out and len(values) > 1 else []
