r"""Where and how each name occurs. These are facts about the text, from which candidates draw their features.

y_i = \sum_j W_{ij} f(x_j)   ->   free: i;  bound: j;  called: f;  bare: y_i, W_ij, x_j
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from translator.diagnostics import Span
from translator.meaning.choices.weights import LETTERS
from translator.meaning.operators import is_known
from translator.meaning.statements.clauses import NO_LINE, Equation
from translator.meaning.symbols.heads import (
    Head,
    argument_items,
    head_of,
    takes_square_brackets,
    target_of,
    tuple_of,
)
from translator.meaning.symbols.mentions import (
    INDEX_PLACES,
    Mention,
    Piece,
    Place,
    is_class_label,
    is_compound,
    mention_of,
    subscript_pieces,
)
from translator.meaning.vocabulary.habits import is_capital, is_greek, is_model
from translator.meaning.vocabulary.names import Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    COMPARISONS,
    SET_OPERATORS,
    SUCH_THAT,
    binder_variables,
    implied_indices,
    is_bare_sum,
    listing_range,
    names_in,
    range_parts,
    reduction_of,
    set_builder,
    variables_in,
)
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    descend,
    has,
    is_letter,
    only,
    runs_in,
    runs_within,
    scripts_of,
    sign,
    spell,
    split,
    word,
)
from translator.meaning.vocabulary.terms import Folding
from translator.syntax.tree import Group, Item, Letter, Number, Root, Run, Scripted, Sign

_MAX_IMPLIED = 40  # items after a bare sum that may show its index
_COMPARING = {"-", ",", "cdot", "<", ">", "<=", ">="}
_OR_EQUATING = _COMPARING | {"=", "!="}


@dataclass
class Stated:
    """What the options and declarations say, by name with every script as a label."""

    keys: set[Name] = field(default_factory=set)
    declared: set[Name] = field(default_factory=set)  # by the text itself
    arrays: set[Name] = field(default_factory=set)  # with a shape, from anywhere
    oblong: set[Name] = field(default_factory=set)  # declared with a shape that no square matrix has
    scalars: set[Name] = field(default_factory=set)  # declared as numbers
    values: set[Name] = field(default_factory=set)  # with a role other than a function's
    data: set[Name] = field(default_factory=set)  # with that role, which a function may have too
    functions: set[Name] = field(default_factory=set)
    indices: set[Name] = field(default_factory=set)
    sizes: set[Name] = field(default_factory=set)
    random: set[Name] = field(default_factory=set)


@dataclass(eq=False)
class EquationFacts:
    """`target` is the member that is defined.

    `indices` are the letters that count as indices in the equation.
    """

    equation: Equation
    target: int | None
    heads: list[Head] = field(default_factory=list)
    left: list[Mention] = field(default_factory=list)
    right: list[Mention] = field(default_factory=list)
    bound: set[Name] = field(default_factory=set)
    samples: set[Name] = field(default_factory=set)
    in_bounds: set[Name] = field(default_factory=set)
    tupled: set[Name] = field(default_factory=set)  # bound together, as in a sum over (h, r, t)
    values: set[Name] = field(default_factory=set)  # operands on the right
    indices: set[Name] = field(default_factory=set)
    free: list[Name] = field(default_factory=list)  # the names in the left side's scripts, in order

    @property
    def mentions(self) -> list[Mention]:
        return self.left + self.right

    @property
    def familiar(self) -> set[Name]:
        """The letters that have a part in the equation other than as a label."""
        return self.indices | self.values | self.in_bounds | set(self.free)

    def rows_of(self, argument: Name) -> Name | None:
        """The z of a `C(Z)` whose right side speaks only of the rows z_i."""
        written = {name for mention in self.right for name in (mention.stem, mention.name())}
        if argument in written or not is_capital(argument):
            return None
        rows = [argument._replace(base=argument.base.lower(), font=font) for font in ("", "bold")]
        members = {
            m.name({n}) for m in self.right for n, p in enumerate(m.pieces) if p.place is not Place.RAISED
        }
        return next((name for name in rows if name in members), None)

    def spells_label(self, mention: Mention, piece: Piece) -> bool:
        r"""In `L_{sim} = \sum_i x_i`, the i is no index, since the right side lacks its neighbours."""
        cluster = [name for other in mention.cluster_of(piece) for name in other.names]
        if not cluster or mention not in self.left or (len(cluster) < 3 and self.bound.isdisjoint(cluster)):
            return False
        used = {name for other in self.right for part in other.pieces for name in part.names}
        absent = set(cluster) - used - self.values - self.in_bounds - self.equation.counters
        return any(name.base not in LETTERS.sure_index for name in absent)

    def runs(self) -> Iterator[Run]:
        return (run for member in self.equation.members for run in runs_within(member))


class Occurrences:
    def __init__(self, equations: list[Equation]) -> None:
        self.stated = Stated()
        self.written: set[Name] = set()  # every name, with all scripts taken as labels
        self.bare: set[Name] = set()  # without brackets after them
        self.called: set[Name] = set()
        self.applied: set[Name] = set()  # to one symbol, which nobody brackets for a product
        self.sets: set[Name] = set()
        self.complemented: set[Name | None] = set()  # sets that a sum runs outside of
        self.named_for_members: set[int] = set()  # the item Ω_k of a sum over k in Ω_k, where k is a label
        self._compared_in_bounds: set[Name] = set()
        self.factors: set[Mention] = set()  # side by side with another operand
        self.gated: set[Mention] = set()  # beside the sign for a product element by element
        self.nested: set[Mention] = set()  # inside another's script, like the τ_i of α_{τ_i}
        self.class_labels: set[Mention] = set()  # used as positions, like the y_i of f_{y_i}
        self.ends: dict[Name, set[Name]] = defaultdict(set)  # for each index, the names in its upper bounds
        self._mentions: dict[int, Mention] = {}
        self.equations = [self._facts(equation) for equation in equations]
        self.mentions = [mention for eq in self.equations for mention in eq.mentions]
        self.heads = [
            mention for eq in self.equations for head in eq.heads if (mention := self.mention(head.symbol))
        ]
        self.defined = {mention.name() for mention in self.heads}
        self.values = {name for eq in self.equations for name in eq.values}
        self.labels: dict[Name, set[str]] = defaultdict(set)
        for mention in (mention for mention in self.mentions if mention.pieces):
            self.labels[mention.stem].update(label(piece.run) for piece in mention.at(Place.SUB))
            self.labels[mention.stem].update(filter(str.isalpha, [mention.name().sub]))

    def mention(self, item: Item) -> Mention | None:
        known = self._mentions.get(id(item))
        return known if known and known.item is item else mention_of(item)

    @cached_property
    def named(self) -> set[Name]:
        """Names that something vouches for, scripts and all."""
        return self.stated.keys | self.defined | self.stated.arrays | self.stated.sizes

    @cached_property
    def whole(self) -> set[Name]:
        return self.bare | self.stated.arrays | self.stated.keys

    @cached_property
    def sizes(self) -> set[Name]:
        return self.stated.sizes.union(*(eq.in_bounds for eq in self.equations))

    @cached_property
    def range_ends(self) -> set[Name]:
        r"""The n of `s = 1, \dots, n`."""
        runs = (run for eq in self.equations for run in eq.equation.ranges if binder_variables(run)[0])
        return {name for run in runs for name in names_in(run) - set(binder_variables(run)[0])}

    @cached_property
    def is_box(self) -> bool:
        return any(eq.equation.line != NO_LINE for eq in self.equations)

    @cached_property
    def operands(self) -> set[Name]:
        """Values and bounds, but not the s of a bound `n_s`."""
        bounds = {name for eq in self.equations for name in eq.in_bounds}
        return self.values | (bounds - {Name(name.sub) for name in bounds})

    @cached_property
    def bound(self) -> set[Name]:
        return {name for eq in self.equations for name in eq.bound}

    @cached_property
    def arguments(self) -> set[Name]:
        """Those of the functions that the text defines."""
        groups = [head.arguments for eq in self.equations for head in eq.heads if head.arguments]
        return {name for group in groups for item in argument_items(group) if (name := plain_name(item))}

    def runs(self) -> Iterator[Run]:
        return (run for eq in self.equations for run in eq.runs())

    @cached_property
    def neighbours(self) -> list[tuple[Item, Item]]:
        return [pair for run in self.runs() for pair in pairwise(run)]

    @cached_property
    def lone_words(self) -> set[str]:
        """Words that somewhere have no operand after them."""
        pairs = (pair for run in self.runs() for pair in pairwise((*run, None)))
        return {word(item) for item, after in pairs if after is None or sign(after)}

    @cached_property
    def only_passed(self) -> set[Name]:
        """Names that stand without a bracket only as whole arguments, as a function may."""
        pairs = [pair for run in self.runs() for pair in pairwise((*run, None))]
        lists = (group for item, after in pairs if stem_of(item) and (group := bracket(after)))
        exempt = {id(argument) for group in lists for argument in argument_items(group)}
        exempt |= {id(item) for item, after in pairs if bracket(after)}
        others = [mention for mention in self.mentions if id(mention.item) not in exempt]
        return self.written - {name for mention in others for name in (mention.name(), mention.unraised())}

    @cached_property
    def compared(self) -> set[Name]:
        r"""Names set against their own members: the x of `x - x_i`, `K(x_i, x)` and `f(x_i)^\top f(x)`."""
        found, counted = set(self._compared_in_bounds), self.bound | {Name(name.sub) for name in self.bound}
        # δ(x = x_i) only says where the samples lie.
        masses = (bracket(b) for a, b in self.neighbours if is_letter(a, LETTERS.kronecker))
        of_masses = {id(group.body) for group in masses if group}
        for run in self.runs():
            signs = _COMPARING if id(run) in of_masses else _OR_EQUATING
            operands = [item for item in run if sign(item) not in signs]
            for first, second in (*pairwise(operands), *_arguments_of_twin_calls(operands)):
                pair = [m for m in map(self._mentions.get, map(id, (first, second))) if m]
                if len(pair) == 2 and pair[0].stem == pair[1].stem:
                    whole, member = sorted(pair, key=lambda mention: len(mention.at(*INDEX_PLACES)))
                    if any(piece.variable in counted for piece in member.at(*INDEX_PLACES)):
                        found.add(whole.unraised())
        return found

    @cached_property
    def under_logarithms(self) -> set[Span]:
        r"""The bracket of `\log p(x)`."""
        triples = (triple for run in self.runs() for triple in zip(run, run[1:], run[2:], strict=False))
        return {last.span for first, _, last in triples if word(first) in ("log", "ln")}

    @cached_property
    def under_roots(self) -> set[int]:
        return {id(inner) for item in self.items if type(item) is Root for inner in descend(item.body)}

    @cached_property
    def passed(self) -> set[int]:
        """The items that are whole arguments of supplied functions."""
        calls = (bracket(b) for a, b in self.neighbours if stem_of(a) and not is_known(word(a)))
        return {id(argument) for group in calls if group for argument in argument_items(group)}

    @cached_property
    def seen_by_supplied(self) -> set[Name]:
        r"""The names among those items, but for the covariance in `\mathcal{N}(0, I)`."""
        calls = ((stem, bracket(after)) for item, after in self.neighbours if (stem := stem_of(item)))
        of_laws = {
            id(argument)
            for stem, group in calls
            if group and (stem.base in LETTERS.normal or stem.base.lower() in LETTERS.normal_law)
            for argument in argument_items(group)
        }
        passed = self.passed - of_laws
        return {mention.name() for mention in self.mentions if id(mention.item) in passed}

    @cached_property
    def outcomes(self) -> set[Name | None]:
        r"""The y of `\pi_\theta(y \mid x)`."""
        calls = (bracket(after) for item, after in self.neighbours if _is_language_model(item, after))
        return {plain_name(group.body[0]) for group in calls if group and sign(at(group.body, 1)) == "mid"}

    @cached_property
    def iterations(self) -> set[Name]:
        r"""The letters on a model's parameters that are an argument: the i of `Q(s; \theta_i)`."""
        lists = (group for item, after in self.neighbours if stem_of(item) and (group := bracket(after)))
        later = (plain_name(item) for group in lists for item in argument_items(group)[1:])
        return {Name(name.sub) for name in later if name and name.letter in LETTERS.model_label}

    @cached_property
    def masks(self) -> dict[Name, set[Name]]:
        r"""For each letter, its names that stand beside `\cap`, `\cup` or `\setminus`."""
        found: dict[Name, set[Name]] = defaultdict(set)
        for pair in self.neighbours:
            for name in filter(None, map(plain_name, pair)) if has(pair, SET_OPERATORS) else ():
                found[name.stem].add(name)
        return dict(found)

    @cached_property
    def items(self) -> list[Item]:
        return [item for eq in self.equations for item in eq.equation.items()]

    def is_keyed(self, mention: Mention) -> bool:
        """With its subscripts, whatever power it has."""
        subscripted = len(mention.at(Place.RAISED)) < len(mention.pieces)
        return mention.name() in self.stated.keys or (subscripted and mention.unraised() in self.stated.keys)

    def _facts(self, equation: Equation) -> EquationFacts:
        eq = EquationFacts(equation, target_of(equation))
        for position, member in enumerate(equation.members):
            self._collect(member, eq, eq.left if position == eq.target else eq.right)
        if eq.target is not None:
            left = equation.members[eq.target]
            head = head_of(left)
            if head and len(left) == 1 and head.subscript and _is_operation(head, eq):
                eq.indices -= names_in(head.subscript)
                head, eq.left = None, []
            eq.heads = [head] if head else [Head(item) for item in tuple_of(left) or ()]
            pieces = [
                piece for mention in eq.left for piece in mention.pieces if piece.place is not Place.MARK
            ]
            in_scripts = [name for piece in pieces for name in sorted(piece.names)]
            eq.free = list(dict.fromkeys([*in_scripts, *sorted(_outcomes(left))]))
        for run in equation.ranges:
            eq.in_bounds.update(binder_variables(run)[0])
        return eq

    def _collect(self, run: Run, eq: EquationFacts, found: list[Mention]) -> None:
        for position, item in enumerate(run):
            if type(item) is Number or (type(item) is Sign and not is_bare_sum(item)):
                continue
            following = at(run, position + 1)
            if is_bare_sum(item):
                eq.in_bounds |= names_in(scripts_of(item)[1])
                eq.bound.update(implied_indices(run[position + 1 : position + _MAX_IMPLIED]))
            elif type(item) is Scripted and (reduction := reduction_of(item, following)):
                self._add_binder(item, reduction, eq, found)
            elif mention := mention_of(item):
                self._add(mention, following, eq, found)
                beside = {sign(near) for near in (at(run, position - 1), following) if near}
                if "" in beside:
                    self.factors.add(mention)
                if not beside.isdisjoint(("odot", "circ")):
                    self.gated.add(mention)
            else:
                self._add_compound(item, eq, found)

    def _add_binder(
        self, item: Scripted, reduction: Folding, eq: EquationFacts, found: list[Mention]
    ) -> None:
        sub, sup = scripts_of(item)
        self.sets.update(name for a, b in pairwise(sub) if sign(a) == "in" and (name := plain_name(b)))
        if len(sub) == 3 and stem_of(sub[0]) and spell(scripts_of(sub[2])[0]) == spell(sub[:1]):
            self.named_for_members.update(() if scripts_of(sub[2])[1] else [id(sub[2])])
        self.complemented.update(plain_name(b) for a, b in pairwise(sub) if sign(a) == "notin")
        counted = (bracket(part, ("|",)) for part in sup)
        self.sets.update(name for bars in counted if bars and (name := plain_name(at(bars.body, 0))))
        sure, possible = binder_variables(sub)
        (eq.samples if reduction is Folding.MEAN else eq.bound).update(sure or possible)
        if len(sure) == 1:
            self.ends[sure[0]].update(filter(None, map(plain_name, sup)))
        tests = (pair for part in sub if (built := set_builder(part)) for pair in pairwise(built[1]))
        laws = pairwise(sub) if reduction is Folding.MEAN else ()
        called = {plain_name(name) for name, after in (*tests, *laws) if bracket(after)}
        eq.in_bounds |= names_in(sub + sup) - set(sure) - called
        self._compared_in_bounds.update(filter(None, map(_set_against_members, range_parts(sub))))
        together = bracket(at(sub, 0)) if sure and reduction is not Folding.MEAN else None
        eq.tupled.update(variables_in((together,)) if together else ())
        if reduction is Folding.SUM and has(sub, (",",)) and any(n.base in LETTERS.drawn for n in sure):
            eq.tupled.update(variables_in(sub))
        for script in (sub, sup):
            parts = (part for part in script if type(part) is not Letter)
            parts = (part for part in parts if is_compound(part) or not scripts_of(part)[1])
            self._inside_script(tuple(part for part in parts if part is not together), eq, found)

    def _add_compound(self, item: Item, eq: EquationFacts, found: list[Mention]) -> None:
        listed = listing_range(item)
        if listed and type(item) is Scripted:
            eq.bound.update(binder_variables(listed)[0])
            self._collect((item.base,), eq, found)
            return
        eq.bound.update(name for names in binder_variables(listed) for name in names)
        if type(item) is Group and has(listed, ("in",)):
            over = Scripted(item.span, item, listed, None)
            self._add_binder(over, Folding.EACH, eq, found)
            self._collect(split(item.body, SUCH_THAT)[0], eq, found)
            return
        if members := set_builder(item):
            eq.bound.add(members[0])
        if type(item) is Scripted and item.sub and _takes_indices(item):
            found.append(Mention(item, Name(""), subscript_pieces(item.sub)))
            eq.indices.update(name for piece in found[-1].pieces for name in piece.letters)
        for inner in runs_in(item):
            self._collect(inner, eq, found)

    def _add(self, mention: Mention, following: Item | None, eq: EquationFacts, found: list[Mention]) -> None:
        self._mentions[id(mention.item)] = mention
        found.append(mention)
        names = (mention.name(), mention.unraised())
        group = bracket(following, ("(", "["))
        called = group is not None and (group.open == "(" or takes_square_brackets(names[0], group))
        self.written.add(names[0])
        if group and called and stem_of(only(group.body)):
            self.applied.add(names[0])
        if not (mention.stem.base in LETTERS.euler and mention.exponent):
            (self.called if called else self.bare).update(names)
        if mention.stem.font == "bold":
            self.bare.update(names)
        if not called and found is eq.right:
            eq.values.update(names)
        self._collect(mention.exponent, eq, found)
        for piece in mention.pieces:
            inner = self._inside_script(tuple(filter(is_compound, piece.run)), eq, found)
            if found is eq.left or is_greek(mention.stem):
                self.nested.update(inner)

    def _inside_script(self, run: Run, eq: EquationFacts, found: list[Mention]) -> list[Mention]:
        count = len(found)
        self._collect(run, eq, found)
        self.class_labels.update(inner for inner in found[count:] if is_class_label(inner.name()))
        return found[count:]


def _is_language_model(function: Item, brackets: Item) -> bool:
    r"""`p_\theta(\cdot)`, or a `\pi` of y."""
    name, group = plain_name(function), bracket(brackets)
    if name is None or group is None:
        return False
    outcome = stem_of(at(group.body, 0))
    return is_model(name) or (
        name.letter in LETTERS.circle and outcome is not None and outcome.base.upper() in LETTERS.sentence
    )


def _set_against_members(condition: Run) -> Name | None:
    r"""The t of `t_i \le t`."""
    names = sorted(filter(None, (plain_name(only(side)) for side in split(condition, COMPARISONS))))
    return names[0] if len(names) == 2 and names[1].sub and names[1]._replace(sub="") == names[0] else None


def _arguments_of_twin_calls(run: list[Item]) -> Iterator[tuple[Item, Item]]:
    """The a and the b of `f(a) f(b)`."""
    for f, a, g, b in zip(run, run[1:], run[2:], run[3:], strict=False):
        first, second = bracket(a), bracket(b)
        if (
            first
            and second
            and len(first.body) == len(second.body) == 1
            and stem_of(f) == stem_of(g) is not None
        ):
            yield first.body[0], second.body[0]


def _is_operation(head: Head, eq: EquationFacts) -> bool:
    """`(z)_m` names no element of z, if z and m are only numbers on the right."""
    scripted = {name for mention in eq.right for piece in mention.pieces for name in piece.names}
    letters = names_in(head.subscript)
    return plain_name(head.symbol) in eq.values and letters <= eq.values and letters.isdisjoint(scripted)


def _outcomes(left: Run) -> list[Name]:
    """The k of `p(y = k | x)`."""
    pairs = (pair for item in descend(left) if type(item) is Group for pair in pairwise(item.body))
    return [name for before, item in pairs if sign(before) == "=" and (name := plain_name(item))]


def _takes_indices(item: Scripted) -> bool:
    """A subscript on a bracket indexes it, unless it names a norm or a positive part."""
    sub = item.sub or ()
    return bracket(item, ("(", "[", "")) is not None and any(map(stem_of, sub)) and not has(sub, ("=",))
