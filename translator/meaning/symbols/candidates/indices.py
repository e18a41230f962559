"""A letter in a script that nothing binds: an index, or a label.

    y_i = 2 x_i   ->   y and x are arrays;      v_t = 2 u_t   ->   v_t and u_t are names

The answers feed each other: a slot that holds an index is an axis, and a letter there may be an index.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, Features, features
from translator.meaning.operators import is_known
from translator.meaning.statements.clauses import NO_LINE
from translator.meaning.symbols.candidates.index_features import Evidence, evidence_for_indices, may_count
from translator.meaning.symbols.mentions import INDEX_PLACES, Mention, Piece, Place, Slot, is_compound
from translator.meaning.symbols.occurrences import EquationFacts, Occurrences
from translator.meaning.vocabulary.habits import is_counter, is_greek
from translator.meaning.vocabulary.names import COUNTER, Name, label, plain_name
from translator.meaning.vocabulary.notation import ADDITIVE, binder_variables, is_binder, names_in
from translator.meaning.vocabulary.surface import at, has, scripts_of, sign, whole_number, word

LETTER = Topic("the letter {}", Effect.TERMS)
RUNS_OVER = Topic("what {} runs over", Effect.TERMS)
REPEATED = Topic("the repeated index {}", Effect.TERMS)
_INDEX, LABEL = "an index", "a label"
_MAX_ROUNDS = 8


class Indices:
    """Fills in each equation's `indices`.

    `axes` are the slots that hold one, and `arrays` the names that have one. `step_slots` hold the letter
    of a loop, and `state_slots` are those of them that a loop defines.
    """

    def __init__(self, text: Occurrences, choices: Choices) -> None:
        self.text, self.choices = text, choices
        self.axes: set[Slot] = set()
        self.arrays: set[Name] = set()
        self._free_indices: set[Name] = set()
        in_scripts = {
            name for eq in text.equations for m in eq.right for piece in m.pieces for name in piece.names
        }
        for eq in text.equations:
            eq.indices |= eq.equation.counters
            eq.bound |= eq.equation.counters
            self._sort_binders(eq, in_scripts)
            eq.indices |= text.stated.indices
        self.step_slots, self.state_slots = (
            self._slots_of_loops(text.mentions),
            self._slots_of_loops(text.heads),
        )
        self.raised_states = {stem for stem, place, _, _ in self.step_slots if place < Place.SUB}
        lettered = any(piece.names for mention in text.mentions for piece in mention.pieces)
        self._steps = steps_in(text) if lettered else set()
        self._open = {eq: self._open_letters(eq) for eq in text.equations}
        for _ in range(_MAX_ROUNDS):
            known = len(self.axes)
            news = [self._spread(eq) for eq in text.equations]
            if not any(news) and known == len(self.axes):
                break
        for eq, letters in self._open.items():
            for letter in list(letters):
                self._ask(eq, letter)

    def _slots_of_loops(self, mentions: list[Mention]) -> set[Slot]:
        counters = {name for eq in self.text.equations for name in eq.equation.counters}
        pieces = (
            (mention, n, piece) for mention in mentions if counters for n, piece in enumerate(mention.pieces)
        )
        return {mention.slot(n) for mention, n, piece in pieces if not piece.names.isdisjoint(counters)}

    def _sort_binders(self, eq: EquationFacts, in_scripts: set[Name]) -> None:
        """A binder's variable runs over positions, or over a stack of samples."""
        for name in sorted((eq.bound | eq.samples) - eq.equation.counters):
            if name.sub in LETTERS.sure_index and name.stem not in in_scripts:  # over x_i, for every i
                eq.indices.add(Name(name.sub))
            drawn = name in eq.samples and (len(eq.samples) > 1 or name in eq.values)
            drawn = drawn or (name in eq.tupled & eq.values and in_scripts.isdisjoint(eq.tupled))
            present = features(
                "binder",
                base=True,
                in_script=name in in_scripts
                and (
                    is_counter(name)
                    or name.base == COUNTER
                    or name not in eq.values
                    or _has_a_start(name, eq)
                    or _shares_a_subscript(name, eq)
                    or (name.is_just(LETTERS.node) and name in eq.in_bounds)
                ),
                index_letter=name in eq.bound and is_counter(name) and name.sup in ("", "prime"),
                in_record=name in eq.tupled
                and in_scripts.isdisjoint(eq.tupled)
                and not all(map(is_counter, eq.tupled)),
                only_passed=name.base in LETTERS.choice
                and not (name in in_scripts or self.text.ends.get(name)),
                array=name.font or name.letter in LETTERS.model,
                drawn=drawn and name.base not in LETTERS.sure_index,
            )
            if self.choices.whether(
                RUNS_OVER.about(name.python), eq.equation.span, "positions", "samples", present
            ):
                eq.indices.add(name)
        variables = eq.bound | eq.samples
        eq.samples, eq.bound = variables - eq.indices, variables & eq.indices

    def _open_letters(self, eq: EquationFacts) -> dict[Name, Evidence]:
        letters = evidence_for_indices(self.text, eq)
        for letter in (self._steps | eq.equation.labels | self._of_wholes(eq)) & letters.keys():
            letters[letter].add(features("index", step=True))
        return {letter: found for letter, found in letters.items() if letter not in eq.equation.bounds}

    def _of_wholes(self, eq: EquationFacts) -> set[Name]:
        """The t of the elements `w_{t,i}`, where another line defines a bold `w_t`."""
        pairs = (m for m in eq.right if len(m.pieces) == 2 and not m.stem.font)
        wholes = {m.name({1})._replace(font="bold") for m in pairs}
        defined = (mention.name() for mention in self.text.heads if wholes and mention not in eq.left)
        return {Name(name.sub) for name in defined if name in wholes and name.sub in LETTERS.time}

    def _ask(self, eq: EquationFacts, letter: Name) -> None:
        evidence = self._open[eq].pop(letter)
        for span in evidence.spans:
            if self.choices.whether(LETTER.about(letter.python), span, _INDEX, LABEL, evidence.features):
                eq.indices.add(letter)

    def _spread(self, eq: EquationFacts) -> bool:
        """Note the equation's axes, and say whether they made any letter an index."""
        letters = self._open[eq]
        for letter in letters.keys() & self._free_indices.intersection(eq.free):
            letters[letter].add(features("index", on_another_left=not eq.equation.origin))
        news = self._promote(eq)
        self._free_indices.update(() if eq.equation.origin else filter(is_counter, eq.indices & set(eq.free)))
        for mention in eq.mentions:
            chosen = self.index_pieces(mention, eq)
            if chosen:
                self.axes.update(map(mention.slot, chosen))
                self.arrays.add(mention.name(chosen))
            for letter, present in self._beside_axes(mention, chosen, eq) if letters else ():
                if letter in letters:
                    letters[letter].add(present)
        return self._promote(eq) or news

    def _promote(self, eq: EquationFacts) -> bool:
        letters = self._open[eq]
        likely = [
            n for n in letters if self.choices.inclined(LETTER.about(n.python), _INDEX, letters[n].features)
        ]
        for letter in likely:
            self._ask(eq, letter)
        return bool(likely)

    def _beside_axes(
        self, mention: Mention, chosen: set[int], eq: EquationFacts
    ) -> Iterator[tuple[Name, Features]]:
        for position, piece in enumerate(mention.pieces):
            if position in chosen:
                siblings = (name for other in mention.at(piece.place) for name in other.letters)
                free = (
                    name
                    for name in siblings
                    if name.base.islower() and name in eq.free and not self._is_idle_size(name, eq)
                )
                free = (name for name in free if not _names_one_sample(name, eq))
                yield from ((name, features("index", beside_index=True)) for name in free)
            elif (
                piece.place is not Place.RAISED
                and mention.slot(position) in self.axes
                and not self._is_named(mention)
            ):
                letters = [name for name in piece.letters if _may_fill_axis(name, mention, eq)]
                if piece.variable or all(map(is_counter, letters)):
                    yield from ((name, features("index", on_axis=True)) for name in letters)

    def _is_size(self, mention: Mention) -> bool:
        return self.text.is_keyed(mention) or mention.name() in self.text.sizes

    def _is_idle_size(self, letter: Name, eq: EquationFacts) -> bool:
        """The n of `d_{n,i} = ...`, which ends a range elsewhere and plays no part on this right side."""
        used = any(letter in piece.names for mention in eq.right for piece in mention.pieces)
        return (
            letter in self.text.sizes - self.text.bound
            and not used
            and letter not in eq.in_bounds | eq.values
        )

    def _is_named(self, mention: Mention) -> bool:
        """A key names it with its scripts, or it is a size such as d_k."""
        head_size = mention.stem.is_just(LETTERS.differential) and mention.name().sub in LETTERS.key_or_value
        if head_size and self.text.labels[mention.stem] <= LETTERS.fixed_size_label:
            return True
        return self.text.is_keyed(mention) and not mention.at(Place.BRACKET)

    def index_pieces(self, mention: Mention, eq: EquationFacts) -> set[int]:
        """The pieces that hold the equation's indices. Raised ones have a question of their own."""
        if not mention.stem.base:  # the subscript of a bracket
            return set(range(len(mention.pieces)))
        if not mention.pieces or (is_known(word(mention.item)) and mention.name() in self.text.called):
            return set()
        chosen = {
            position for position in range(len(mention.pieces)) if self._holds_index(mention, position, eq)
        }
        for cluster in {mention.pieces[position].cluster for position in chosen} - {0}:
            members = {n for n, piece in enumerate(mention.pieces) if piece.cluster == cluster}
            members -= {n for n in members - chosen if mention.pieces[n].variable in self._steps}
            others = (
                mention.pieces[n] for n in members - chosen if not is_compound(mention.pieces[n].run[0])
            )
            together = all(may_count(name, eq) or name in eq.free for piece in others for name in piece.names)
            if together and not _labels_weights(mention, members - chosen, eq):
                chosen |= members
            elif not (
                _has_greek(mention, members - chosen)
                or self._is_all_that_is_summed(mention, members & chosen, eq)
            ):
                chosen -= members
        return chosen

    def _is_all_that_is_summed(self, mention: Mention, held: set[int], eq: EquationFacts) -> bool:
        r"""In `\sum_k w_{rk}` the k is an index although the r is a label, since nothing else has it."""
        letters = {mention.pieces[n].variable for n in held}
        if len(mention.at(Place.SUB)) != 2 or not letters <= eq.bound or not letters.isdisjoint(eq.values):
            return False
        uses = ((m, piece) for m in eq.right for piece in m.pieces if not letters.isdisjoint(piece.names))
        return all(
            not all(may_count(n, eq) for p in m.cluster_of(piece) for n in p.names) for m, piece in uses
        )

    def _holds_index(self, mention: Mention, position: int, eq: EquationFacts) -> bool:
        piece, keys = mention.pieces[position], self.text.stated.keys
        if piece.place is Place.BRACKET:
            return (
                eq.equation.line != NO_LINE or piece.variable not in eq.free or piece.variable in eq.indices
            )
        if piece.place not in INDEX_PLACES or piece.names.isdisjoint(eq.indices):
            return False
        if _is_spelt_label(mention, piece) or eq.spells_label(mention, piece):
            return False
        if id(mention.item) in self.text.named_for_members and piece.variable not in eq.free:
            return False
        if piece.cluster and any(mention.name() in self.text.ends.get(name, ()) for name in piece.names):
            return False  # the i of a sum that runs to C_{in}
        is_head = len(mention.pieces) == 1 and any(mention.item is head.symbol for head in eq.heads)
        if is_head and _is_summed_away(piece.variable, eq):
            return False
        scales = mention.stem.base in LETTERS.differential and (
            id(mention.item) in self.text.under_roots or mention.exponent or self._is_size(mention)
        )
        if not piece.names.isdisjoint(eq.bound) and not scales:
            return True
        kept_by_key = any(mention.name({n}) in keys for n in range(len(mention.pieces)) if n != position)
        return not self._is_named(mention) and (not kept_by_key or mention.name({position}) in keys)


def _has_greek(mention: Mention, positions: set[int]) -> bool:
    r"""The λ of `w_{\lambda i}` spells no word with the i."""
    return any(is_greek(name) for number in positions for name in mention.pieces[number].names)


def _labels_weights(mention: Mention, others: set[int], eq: EquationFacts) -> bool:
    """`W_{in}`, in a text that has no n."""
    letters = {name for number in others for name in mention.pieces[number].names}
    is_new = bool(letters) and letters.isdisjoint(eq.familiar)
    return is_new and mention.stem.base in LETTERS.named_weight and mention.name().sub in LETTERS.short_label


def _is_summed_away(letter: Name | None, eq: EquationFacts) -> bool:
    r"""The c of `L_c = \sum_c y_c`, which can only be a label on the left."""
    outermost = (item for member in eq.equation.members for item in member if is_binder(item))
    binder = next((item for item in outermost if letter in binder_variables(scripts_of(item)[0])[0]), None)
    if binder is None or letter in names_in(scripts_of(binder)[1]):
        return False
    right = (member for number, member in enumerate(eq.equation.members) if number != eq.target)
    before = (takewhile(lambda item: item is not binder, member) for member in right)
    return all(letter not in names_in(tuple(run)) for run in before)


def _names_one_sample(letter: Name, eq: EquationFacts) -> bool:
    """The i of `L(x^{(i)}) = ...`, which only an argument has."""
    carriers = [(m, piece) for m in eq.left for piece in m.pieces if letter in piece.names]
    heads = [head.symbol for head in eq.heads]
    return all(piece.place is Place.PAREN and m.item not in heads for m, piece in carriers)


def _is_spelt_label(mention: Mention, piece: Piece) -> bool:
    """Neither `0t` nor `Gen` is arithmetic on an index."""
    cluster = mention.spelling_around(piece)
    from_zero = len(piece.run) == 2 and whole_number(piece.run[:1]) == 0
    return (
        from_zero
        or cluster in LETTERS.number_format
        or (len(cluster) > 2 and cluster.isalpha() and cluster.istitle())
    )


def _has_a_start(name: Name, eq: EquationFacts) -> bool:
    r"""The s of `\sum_{s=1}^t x_s`."""
    subs = (scripts_of(item)[0] for run in eq.runs() for item in run if is_binder(item))
    lowered = any(piece.variable == name for mention in eq.right for piece in mention.at(Place.SUB))
    return lowered and any(plain_name(sub[0]) == name and sign(at(sub, 1)) == "=" for sub in subs if sub)


def _shares_a_subscript(name: Name, eq: EquationFacts) -> bool:
    r"""The u and the v of `\sum_{u,v} s_{u,v}`."""
    subs = ({piece.variable for piece in mention.at(Place.SUB)} for mention in eq.right)
    is_shared = any(name in letters and len(letters) > 1 and letters <= eq.bound for letters in subs)
    return is_shared and name not in eq.free


def _may_fill_axis(name: Name, mention: Mention, eq: EquationFacts) -> bool:
    if len(name.base) > 1 or not name.base.islower():
        return False
    usual = (
        name.base in LETTERS.index | LETTERS.class_label and mention.stem.base not in LETTERS.labelled_weight
    )
    if usual and name not in eq.familiar and any(mention.stem == left.stem for left in eq.left):
        return False  # the w_m of `w_j = w_0 w_m^j` is no element of the result
    names_its_input = mention.stem.base in LETTERS.named_weight and name.base not in LETTERS.class_label
    return usual or name in eq.free or (name in eq.values and not names_its_input)


def steps_in(text: Occurrences) -> set[Name]:
    """Letters that count the steps of a recurrence: `h_t` is defined beside `h_{t-1}`."""
    spellings: dict[tuple[Slot, Name], set[str]] = defaultdict(set)
    defined, shifted = {mention.stem for mention in text.heads}, set()
    for mention in text.mentions:
        for position, piece in enumerate(mention.pieces):
            for name in piece.letters if len(piece.names) == 1 else ():
                if mention.stem in defined:
                    spellings[mention.slot(position), name].add(label(piece.run))
                by_one = len(piece.run) == 3 and has(piece.run, ADDITIVE) and piece.place is not Place.BRACKET
                if by_one and name.base not in LETTERS.sure_index:
                    shifted.add(name)
    # `x_{2i}` beside `x_{2i+1}` is a stride, not a step.
    recurrent = {
        name
        for (_, name), texts in spellings.items()
        if len(texts) > 1 and not any(t[:1].isdigit() for t in texts)
    }
    summed = {name for eq in text.equations for name in eq.in_bounds}
    for eq in text.equations:
        summed.update(
            n for m in eq.right for piece in m.pieces if piece.names & eq.bound for n in piece.names
        )
    return (recurrent | ((shifted | _of_earlier_states(text)) - summed)) - text.bound


def _of_earlier_states(text: Occurrences) -> set[Name]:
    """The i of `W s_{i-1}` or `f(s_{i-1})`, where no s_i stands anywhere."""
    states = (mention for mention in text.mentions if mention.stem.base in LETTERS.state)
    reads = [(m, piece, name) for m in states for piece in m.at(Place.SUB) for name in piece.letters]
    current = {(m.stem, name) for m, piece, name in reads if label(piece.run) != f"{name.base}m1"}
    earlier = ((m, name) for m, _, name in reads if (m.stem, name) not in current)
    factors = text.factors | text.gated
    return {name for mention, name in earlier if mention in factors or id(mention.item) in text.passed}
