"""What the whole text shows about its letters: which are indices, and which script slots are axes."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.heads import (
    Head,
    head_of,
    takes_square_brackets,
    target_of,
    tuple_of,
)
from translator.meaning.symbols.keys import Keys
from translator.meaning.symbols.mentions import Mention, Piece, mention_of, subscript_pieces
from translator.meaning.symbols.scopes import Scope, is_class_label, is_compound, letters_in, may_count
from translator.meaning.symbols.seeds import seeds_of
from translator.meaning.vocabulary.conventions import (
    INDEX_LETTERS,
    SMALL_GREEK,
    SURE_INDICES,
)
from translator.meaning.vocabulary.known import is_known
from translator.meaning.vocabulary.names import COUNTER, Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    candidates,
    implied_indices,
    is_bare_sum,
    listing_range,
    names_in,
    reduction_of,
    set_builder,
)
from translator.meaning.vocabulary.surface import at, bracket, descend, has, runs_in, sign, word
from translator.syntax.tree import Group, Item, Letter, Run, Scripted

Slot = tuple[Name, str, int, int]


class Survey:
    """The names that the options give are evidence too."""

    def __init__(self, equations: list[Equation], keys: Keys, declared: set[Name]) -> None:
        self.declared = declared
        self.bare: set[Name] = set()  # names that stand without brackets after them
        self.called: set[Name] = set()
        self.applied: set[Name] = set()  # to one symbol, which nobody brackets for a product
        self.written: set[Name] = set()  # every name, with all scripts taken as labels
        self.sets: set[Name] = set()
        self.nested: set[int] = set()  # mentions inside another's script, like the τ_i of α_{τ_i}
        self.class_labels: set[int] = set()  # class labels used as positions, like the y_i of f_{y_i}
        self.slots: set[Slot] = set()
        self.mentions: dict[int, Mention] = {}
        self.scopes = [self._scope(equation) for equation in equations]
        keys.recognise(self.written | {mention.stem for mention in self.mentions.values()})
        self.keys = keys.names()
        self.defined = {mention.name() for scope in self.scopes for mention in self._defined_in(scope)}
        self.labels: dict[Name, set[str]] = defaultdict(set)
        for scope in self.scopes:
            for mention in (*scope.left, *scope.right):
                self.labels[mention.stem].update(label(p.run) for p in mention.pieces if p.place == "sub")
                self.labels[mention.stem].update([mention.name().sub] * mention.name().sub.isalpha())
        self._sort_binders()
        self.steps = self._steps()
        for scope in self.scopes:
            scope.indices |= keys.names("index") | (seeds_of(self, scope) - self.steps - scope.samples)
        self._spread()

    def mention(self, item: Item) -> Mention | None:
        known = self.mentions.get(id(item))
        return known if known and known.item is item else mention_of(item)

    def _defined_in(self, scope: Scope) -> list[Mention]:
        return [mention for head in scope.heads if (mention := self.mention(head.symbol))]

    def _scope(self, equation: Equation) -> Scope:
        scope = Scope(equation, target_of(equation))
        for position, member in enumerate(equation.members):
            self._collect(member, scope, scope.left if position == scope.target else scope.right)
        if scope.target is not None:
            left = equation.members[scope.target]
            head = head_of(left)
            scope.heads = [head] if head else [Head(item) for item in tuple_of(left) or ()]
            pieces = [piece for mention in scope.left for piece in mention.pieces if piece.place != "mark"]
            names = [name for piece in pieces for name in piece.names]
            names += _outcomes(left)
            scope.free = sorted(dict.fromkeys(names), key=lambda name: (_first_place(name, pieces), name))
        for run in equation.ranges:
            scope.in_bounds.update(candidates(run)[0])
        return scope

    def _collect(self, run: Run, scope: Scope, found: list[Mention]) -> None:
        for position, item in enumerate(run):
            following = at(run, position + 1)
            if is_bare_sum(item):
                scope.in_bounds |= names_in(item.sup or () if type(item) is Scripted else ())
                scope.bound.update(implied_indices(run[position + 1 : position + 40]))
            elif type(item) is Scripted and (reduction := reduction_of(item, following)):
                sub = item.sub or ()
                self.sets.update(n for a, b in pairwise(sub) if sign(a) == "in" and (n := plain_name(b)))
                counted = (bracket(part, ("|",)) for part in item.sup or ())
                self.sets.update(n for bars in counted if bars and (n := plain_name(at(bars.body, 0))))
                sure, possible = candidates(item.sub or ())
                (scope.samples if reduction == "mean" else scope.bound).update(sure or possible)
                scope.in_bounds |= names_in((item.sub or ()) + (item.sup or ())) - set(sure)
                count = len(found)
                for part in (item.sub or (), item.sup or ()):
                    self._collect(tuple(i for i in part if type(i) is not Letter), scope, found)
                self.class_labels.update(id(inner) for inner in found[count:] if is_class_label(inner.name()))
            elif mention := mention_of(item):
                group = bracket(following, ("(", "["))
                called = group is not None and (
                    group.open == "(" or takes_square_brackets(mention.name(), group)
                )
                if group and called and len(group.body) == 1 and stem_of(group.body[0]):
                    self.applied.add(mention.name())
                self._add(mention, called, scope, found)
            elif type(item) is Scripted and (listed := listing_range(item)):
                scope.bound.update(candidates(listed)[0])
                self._collect((item.base,), scope, found)
            else:
                if type(item) is Group and (listed := listing_range(item)):
                    scope.bound.update(name for names in candidates(listed) for name in names)
                if members := set_builder(item):
                    scope.bound.add(members[0])
                if type(item) is Scripted and item.sub and _takes_indices(item):
                    found.append(Mention(item, Name(""), subscript_pieces(item.sub)))
                    scope.indices.update(name for piece in found[-1].pieces for name in letters_in(piece))
                for inner in runs_in(item):
                    self._collect(inner, scope, found)

    def _add(self, mention: Mention, called: bool, scope: Scope, found: list[Mention]) -> None:
        self.mentions[id(mention.item)] = mention
        found.append(mention)
        raised = {n for n, piece in enumerate(mention.pieces) if piece.place == "raised"}
        name = mention.name()
        self.written.add(name)
        if not (mention.stem.base == "e" and mention.exponent):
            (self.called if called else self.bare).update((name, mention.name(raised)))
        if mention.stem.font == "bold":
            self.bare.update((name, mention.name(raised)))
        if not called and found is scope.right:
            scope.values.update((name, mention.name(raised)))
        self._collect(mention.exponent, scope, found)
        for piece in mention.pieces:
            count = len(found)
            self._collect(tuple(item for item in piece.run if is_compound(item)), scope, found)
            self.class_labels.update(id(inner) for inner in found[count:] if is_class_label(inner.name()))
            if found is scope.left or mention.stem.base in SMALL_GREEK:
                self.nested.update(id(inner) for inner in found[count:])

    def _sort_binders(self) -> None:
        """A binder's variable is an index if scripts use it, and otherwise runs over a stack of samples."""
        scripted = {
            name
            for scope in self.scopes
            for mention in scope.right
            for p in mention.pieces
            for name in p.names
        }
        for scope in self.scopes:
            for name in scope.bound | scope.samples:
                if name.sub in SURE_INDICES and name.stem not in scripted:  # over x_i, for every i
                    scope.indices.add(Name(name.sub))
                counter = name.base in INDEX_LETTERS | {COUNTER} or name not in scope.values
                drawn = name in scope.samples and (len(scope.samples) > 1 or name in scope.values)
                if (
                    name.font
                    or name.letter in ("theta", "phi", "pi")
                    or (drawn and name.base not in SURE_INDICES)
                ):
                    continue
                if (name in scripted and counter) or (
                    name in scope.bound and name.base in INDEX_LETTERS and name.sup in ("", "prime")
                ):
                    scope.indices.add(name)
            drawn_from, scope.samples = scope.samples, (scope.bound | scope.samples) - scope.indices
            scope.bound = (scope.bound | drawn_from) & scope.indices

    def _steps(self) -> set[Name]:
        """Letters that count the steps of a recurrence: `h_t` is defined beside `h_{t-1}`."""
        spellings: dict[tuple[Slot, Name], set[str]] = defaultdict(set)
        defined = {mention.stem for scope in self.scopes for mention in self._defined_in(scope)}
        bound = {name for scope in self.scopes for name in scope.bound}
        steps = set()
        for scope in self.scopes:
            for mention in (*scope.left, *scope.right):
                for position, piece in enumerate(mention.pieces):
                    shifted = (
                        piece.variable is None and has(piece.run, ("+", "-")) and piece.place != "bracket"
                    )
                    for name in letters_in(piece) if len(piece.names) == 1 else ():
                        if mention.stem in defined:
                            spellings[mention.slot(position), name].add(label(piece.run))
                        if shifted and name.base not in SURE_INDICES and len(piece.run) == 3:
                            steps.add(name)
        strided = {
            key for key, texts in spellings.items() if any(text[0].isdigit() for text in texts if text)
        }
        recurrent = {key[1] for key, texts in spellings.items() if len(texts) > 1 and key not in strided}
        summed = {name for scope in self.scopes for name in scope.in_bounds}
        summed |= {
            n for s in self.scopes for m in s.right for p in m.pieces if p.names & s.bound for n in p.names
        }
        return (recurrent | (steps - summed)) - bound

    def _spread(self) -> None:
        """A slot that holds an index is an axis, and a letter in such a slot is an index."""
        for _ in range(8):
            before = len(self.slots) + sum(len(scope.indices) for scope in self.scopes)
            for scope in self.scopes:
                for mention in (*scope.left, *scope.right):
                    if mention.pieces:
                        self._spread_through(mention, scope)
            if before == len(self.slots) + sum(len(scope.indices) for scope in self.scopes):
                return

    def _spread_through(self, mention: Mention, scope: Scope) -> None:
        chosen = self.index_pieces(mention, scope)
        for position, piece in enumerate(mention.pieces):
            if position in chosen:
                self.slots.add(mention.slot(position))
                siblings = [p for p in mention.pieces if p.place == piece.place]
                near = {name for p in siblings for name in letters_in(p) if name.base.islower()}
                scope.indices.update(name for name in near - self.steps - scope.samples if name in scope.free)
            elif (
                piece.place != "raised"
                and mention.slot(position) in self.slots
                and not self._is_named(mention)
            ):
                lower = [n for n in letters_in(piece) if n.base.islower() and len(n.base) == 1]
                weights = mention.stem.base in ("W", "U", "b")  # their letters are mostly labels
                lower = [
                    n
                    for n in lower
                    if n in scope.free
                    or (n.base in INDEX_LETTERS | {"y"} and not weights)
                    or n in scope.values
                ]
                if piece.variable or all(n.base in INDEX_LETTERS for n in lower):
                    scope.indices.update(set(lower) - self.steps - scope.samples)

    def is_keyed(self, mention: Mention) -> bool:
        """With its subscripts, whatever power it has."""
        raised = {position for position, piece in enumerate(mention.pieces) if piece.place == "raised"}
        return mention.name() in self.keys or (
            len(raised) < len(mention.pieces) and mention.name(raised) in self.keys
        )

    def _is_named(self, mention: Mention) -> bool:
        sizes = self.labels[mention.stem] <= {"k", "v", "q", "h", "model"}
        head_size = mention.stem == Name("d") and mention.name().sub in ("k", "v") and sizes
        whole = self.is_keyed(mention) and all(piece.place != "bracket" for piece in mention.pieces)
        return head_size or whole

    def index_pieces(self, mention: Mention, scope: Scope) -> set[int]:
        """The pieces that are indices. Raised ones are left to the lexicon."""
        if not mention.pieces or (
            mention.stem.base and is_known(word(mention.item)) and mention.name() in self.called
        ):
            return set()
        named = self._is_named(mention)
        chosen = set()
        for position, piece in enumerate(mention.pieces):
            argument = piece.variable in scope.free and piece.variable not in scope.indices
            if (piece.place == "bracket" and not argument) or not mention.stem.base:
                chosen.add(position)
            elif piece.place in ("sub", "paren") and not piece.names.isdisjoint(scope.indices):
                summed = not piece.names.isdisjoint(scope.bound) and mention.stem.base != "d"
                kept = any(
                    mention.name({n}) in self.keys for n in range(len(mention.pieces)) if n != position
                )
                if summed or not (named or (kept and mention.name({position}) not in self.keys)):
                    chosen.add(position)
        for cluster in {mention.pieces[position].cluster for position in chosen} - {0}:
            members = {n for n, piece in enumerate(mention.pieces) if piece.cluster == cluster}
            members -= {n for n in members - chosen if mention.pieces[n].variable in self.steps}
            plain = (mention.pieces[n] for n in members - chosen if not is_compound(mention.pieces[n].run[0]))
            names = [name for piece in plain for name in piece.names]
            together = all(may_count(name, scope) for name in names) or not mention.stem.base
            chosen = chosen | members if together else chosen - members
        return chosen


def _first_place(name: Name, pieces: list[Piece]) -> int:
    return next((position for position, piece in enumerate(pieces) if name in piece.names), len(pieces))


def _outcomes(left: Run) -> list[Name]:
    """The k of `p(y = k | x)`."""
    bodies = [item.body for item in descend(left) if type(item) is Group]
    after = [body[n + 1] for body in bodies for n, item in enumerate(body[:-1]) if sign(item) == "="]
    return [name for item in after if (name := plain_name(item))]


def _takes_indices(item: Scripted) -> bool:
    """A subscript on a bracket indexes it, unless it names a norm or a positive part."""
    group = bracket(item, ("(", "[", ""))
    return (
        group is not None
        and any(stem_of(part) for part in item.sub or ())
        and not has(item.sub or (), ("=",))
    )
