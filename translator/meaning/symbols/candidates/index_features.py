"""What one equation shows about each letter in its scripts, for the question whether that is an index."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from translator.diagnostics import Span
from translator.meaning.choices.weights import FREE, LETTERS, Features, features
from translator.meaning.operators import is_known
from translator.meaning.symbols.heads import argument_items
from translator.meaning.symbols.mentions import INDEX_PLACES, Mention, Piece, Place, is_class_label
from translator.meaning.symbols.occurrences import EquationFacts, Occurrences
from translator.meaning.vocabulary.habits import is_capital, is_counter, is_greek
from translator.meaning.vocabulary.names import Name, label, plain_name
from translator.meaning.vocabulary.notation import names_in, reduction_of
from translator.meaning.vocabulary.surface import (
    Kind,
    at,
    bracket,
    descend,
    has,
    is_imaginary,
    only,
    scripts_of,
    sign,
    spell,
    split,
    word,
)
from translator.meaning.vocabulary.terms import Folding
from translator.syntax.tree import Fraction, Number, Run


@dataclass
class Evidence:
    """A feature counts once, however often it is seen."""

    spans: list[Span] = field(default_factory=list)
    features: Features = FREE

    def add(self, present: Features) -> None:
        self.features += tuple(name for name in present if name not in self.features)


def may_count(name: Name, eq: EquationFacts) -> bool:
    return is_counter(name) or name in eq.indices


def evidence_for_indices(text: Occurrences, eq: EquationFacts) -> dict[Name, Evidence]:
    letters: dict[Name, Evidence] = defaultdict(Evidence)
    for mention in eq.mentions:
        for piece in mention.pieces:
            chosen = [piece.variable] if piece.variable and _is_a_position(text, piece.variable) else []
            for name in piece.letters or chosen:
                if name not in eq.indices and name not in eq.samples:
                    letters[name].spans.append(mention.item.span)
    if not letters:
        return {}
    finder, on_left = _Finder(text, eq), [scripts_of(head.symbol)[0] for head in eq.heads]
    for name, evidence in letters.items():
        matched = name in eq.free and name in finder.on_right
        evidence.add(
            features(
                "index",
                base=True,
                one_sided=not matched,
                iteration=is_counter(name) and name in text.iterations and name not in text.bound,
                unused=name in eq.free
                and name not in finder.on_right | eq.in_bounds | eq.values
                and (name.base in LETTERS.time or not is_counter(name)),
                odd_letter=not (matched or is_counter(name)),
                component=not text.bound
                and any(_are_components(name, found) for found in text.labels.values()),
                summed_elsewhere=finder.is_summed_elsewhere(name),
                upright=finder.is_upright(name),
                conditional=any(name in names_in(sub) and has(sub, ("mid",)) for sub in on_left),
                an_array=name.base not in LETTERS.sure_index and name in finder.indexed,
                bounds_a_join=name in finder.join_bounds,
                node=name.base in LETTERS.node
                and name in eq.free
                and name in eq.in_bounds
                and not finder.labels_a_count(name),
                labels_extents=finder.labels_extents(name),
                raised_axis=finder.is_raised_on_axis(name),
            )
        )
    for name, present in (*finder.on_the_left(), *finder.anywhere()):
        if name in letters:
            letters[name].add(present)
    return dict(letters)


def _are_components(name: Name, labels: set[str]) -> bool:
    """q_r, q_i, q_j and q_k."""
    lone = all(len(text) == 1 and text.isalpha() for text in labels)
    return lone and name.base in labels and len(labels) > 3 and not labels <= LETTERS.index


class _Finder:
    def __init__(self, text: Occurrences, eq: EquationFacts) -> None:
        self.text, self.eq, self.keys = text, eq, text.stated.keys
        # In `L_i = -f_{y_i}` only the label has the i, and a batch of labels does the same job.
        carriers = (m for m in eq.right if m not in text.class_labels and not text.is_keyed(m))
        pieces = (
            piece for mention in carriers for piece in mention.pieces if not is_class_label(piece.variable)
        )
        self.on_right = {name for piece in pieces for name in piece.names}
        joins = (
            group.body[0]
            for run in eq.runs()
            for item in run
            if (group := bracket(item, ("[",))) and group.body
        )
        ends = (scripts_of(first)[1] for first in joins if reduction_of(first, first) is Folding.EACH)
        self.join_bounds = {name for end in ends for name in names_in(end)}
        running = eq.bound | {name for name in eq.free if name.base in LETTERS.sure_index}
        self.indexed = {m.stem for m in eq.right if any(p.names & running for p in m.at(Place.SUB))}
        self._names_a_sample = cache(self._only_names_a_sample)
        self._picks_from_nothing = cache(self._only_picks_from_nothing)

    def on_the_left(self) -> Iterator[tuple[Name, Features]]:
        eq = self.eq
        in_arguments = {
            id(item) for head in eq.heads if head.arguments for item in descend(head.arguments.body)
        }
        described = (item for item in descend(eq.equation.members[0]) if eq.target == 0 and not eq.heads)
        in_arguments |= {id(item) for item in described if bracket(only(scripts_of(item)[1]))}
        for mention in eq.left:
            keyed = mention.name() in self.keys and mention.stem.base
            if keyed or id(mention.item) in in_arguments or mention in self.text.nested:
                continue
            pieces = [
                piece for piece in mention.at(*INDEX_PLACES) if piece.letters and not has(piece.run, (":",))
            ]
            pieces = [piece for piece in pieces if not eq.spells_label(mention, piece)]
            recombined = self._is_recombined(mention, pieces)
            for piece in pieces:
                if recombined or all(
                    may_count(n, eq) for other in mention.cluster_of(piece) for n in other.names
                ):
                    for name in piece.letters:
                        yield (
                            name,
                            features("index", recombined=recombined, blocks=recombined and self._has_block())
                            + self._free(name, piece, mention, len(pieces)),
                        )

    def is_upright(self, letter: Name) -> bool:
        uses = [p.run[0] for mention in self.eq.mentions for p in mention.pieces if p.variable == letter]
        return (
            letter.base not in LETTERS.sure_index
            and all(getattr(u, "font", "") == "roman" for u in uses)
            and bool(uses)
        )

    def is_summed_elsewhere(self, letter: Name) -> bool:
        r"""`J^t = ...` beside `\sum_t J^t`."""
        raised = {m.name() for m in self.eq.left if any(p.variable == letter for p in m.at(Place.RAISED))}
        others = (eq for eq in self.text.equations if raised and eq is not self.eq and letter in eq.bound)
        return any(mention.name() in raised for eq in others for mention in eq.right)

    def _is_recombined(self, mention: Mention, pieces: list[Piece]) -> bool:
        """`C_{ab} = u_a v_b`: the left side's letters stand otherwise on the right."""
        if len(pieces) < 2 or mention.stem.kind is Kind.DERIVATIVE:
            return False
        lowered = {piece.variable for other in self.eq.right for piece in other.at(Place.SUB)}
        elsewhere = {tuple(piece.variable for piece in other.at(Place.SUB)) for other in self.eq.right}
        if elsewhere <= {(), tuple(piece.variable for piece in pieces)}:
            return False
        if all(label(p.run) in LETTERS.statistic_of for p in pieces) and any(
            len(set(letters)) < len(letters) for letters in elsewhere
        ):
            return False  # s_{xy} beside s_{xx} is a statistic of the variables x and y
        clusters = (
            {piece.variable for piece in other.at(Place.SUB) if piece.cluster} for other in self.eq.right
        )
        letters = {name for names in clusters if not names.isdisjoint(self.eq.free) for name in names if name}
        if not all(may_count(name, self.eq) or name in self.eq.free for name in letters):
            return False  # nothing would bind the z of K_{xy} = A_{xz} B_{zy}
        if any(p.variable and is_greek(p.variable) and p.variable in self.eq.values for p in pieces):
            return False  # the τ of v_{t, τ} = f(x_τ, τ) is a real number
        return all(
            p.variable in self.on_right & lowered and p.place is Place.SUB and label(p.run).islower()
            for p in pieces
        )

    def _has_block(self) -> bool:
        inverted = (m.at(Place.SUB) for m in self.eq.right if spell(m.exponent) == "- 1")
        return any(len(subs) == 2 and subs[0].variable == subs[1].variable for subs in inverted)

    def _free(self, name: Name, piece: Piece, mention: Mention, count: int) -> Features:
        """For a letter on the left, one of `count` there."""
        eq, stem = self.eq, mention.stem
        on_right, in_bounds, whole = name in self.on_right, name in eq.in_bounds, self._is_used_whole(stem)
        whole = whole and not (stem in eq.values and name in eq.values)  # p_m = p - m defines no part of p
        valued = name in eq.values and (whole or len(mention.pieces) > 1 or piece.variable is None)
        numbered = any(name in other.names for right in eq.right for other in right.at(Place.PAREN))
        counts = in_bounds and not on_right and name in eq.values
        sure = name.base in LETTERS.sure_index or type(piece.run[0]) is Number
        return features(
            "index",
            sure_and_used=sure and (on_right or in_bounds or valued or self._is_read(stem)),
            element=name.base in LETTERS.element_index
            and on_right
            and not stem.font
            and not stem.base.isupper(),
            in_bounds=in_bounds
            and (on_right or (name.base in LETTERS.index - LETTERS.length and piece.place is Place.SUB)),
            counts=counts,
            labels_a_count=in_bounds and self.labels_a_count(name),
            of_window=on_right and self._only_places_windows(name),
            of_loss=counts and stem.base in LETTERS.loss,
            numbers_a_version=in_bounds
            and piece.place is Place.PAREN
            and not whole
            and not (numbered and self._is_on_arrays(name)),
            frequency=is_counter(name) and self._is_frequency(name),
            also_a_number=is_counter(name)
            and valued
            and (whole or count > 1)
            and not (in_bounds and piece.place is Place.PAREN),
        )

    def _is_on_arrays(self, letter: Name) -> bool:
        r"""Unlike the r of a sum over `\mathcal{K}^{(r)}`."""
        carriers = (m for m in self.eq.right if any(letter in piece.names for piece in m.at(Place.PAREN)))
        return any(m.name() not in self.text.sets for m in carriers)

    def labels_a_count(self, letter: Name) -> bool:
        r"""The s of `L_s = \sum_{i=1}^{n_s} \ell(x_i^s)`."""
        users = [m for m in self.eq.right if any(piece.variable == letter for piece in m.at(*INDEX_PLACES))]
        ends = {name for names in self.text.ends.values() for name in names}
        counts = [m for m in users if m.stem.base in LETTERS.length and m.name() in ends]
        return bool(counts) and (len(counts) == len(users) or not is_counter(letter))

    def labels_extents(self, letter: Name) -> bool:
        r"""The j of `\frac{1}{H_j W_j}`, which says which layer is meant."""
        users = (mention.name() for mention in self.eq.right if mention.name().sub == letter.base)
        extents = {name for name in users if name.base in LETTERS.extent and not name.font}
        below = (item.denominator for item in self.text.items if len(extents) > 1 and type(item) is Fraction)
        return any(len(run) > 1 and extents.issuperset(map(plain_name, run)) for run in below)

    def is_raised_on_axis(self, letter: Name) -> bool:
        r"""The i of `b^i = a^i / \sum_j a^j`."""

        def raised(mentions: list[Mention], letters: set[Name]) -> set[Name]:
            return {m.unraised() for m in mentions for p in m.at(Place.RAISED) if p.variable in letters}

        if letter.base not in LETTERS.sure_index or not self.eq.bound:
            return False
        alike = raised(self.eq.right, {letter}) & raised(self.eq.right, self.eq.bound)
        return bool(alike and raised(self.eq.left, {letter}))

    def _only_places_windows(self, letter: Name) -> bool:
        """The i of `x_{i:i+h-1}`."""
        uses = [piece.run for mention in self.eq.right for piece in mention.pieces if letter in piece.names]
        ends = (split(run, (":",)) for run in uses)
        return bool(uses) and all(
            len(pair) == 2 and all(letter in names_in(end) for end in pair) for pair in ends
        )

    def _is_used_whole(self, stem: Name) -> bool:
        spellings = [
            stem._replace(base=base, font=font)
            for base in (stem.base, stem.base.upper())
            for font in ("", "bold")
        ]
        return any(name in self.text.bare or name in self.text.stated.declared for name in spellings)

    def _is_read(self, stem: Name) -> bool:
        return not self.text.class_labels and any(
            m.stem == stem for eq in self.text.equations if eq is not self.eq for m in eq.right
        )

    def _is_frequency(self, name: Name) -> bool:
        """The k of a transform, which multiplies the summed index inside a sine, a cosine or a phase."""
        pairs = (pair for run in self.eq.runs() for pair in pairwise(run))
        angles = [names_in((angle,)) for function, angle in pairs if word(function) in ("sin", "cos")]
        angles += [names_in(run) for run in self.eq.runs() if _is_phase(run)]
        roots = (mention for mention in self.eq.right if mention.unraised() in self.text.defined)
        angles += [set(piece.names) for mention in roots for piece in mention.at(Place.RAISED)]
        return any(name in inside and not inside.isdisjoint(self.eq.bound) for inside in angles)

    def anywhere(self) -> Iterator[tuple[Name, Features]]:
        for mention in self.eq.mentions:
            colon = any(sign(only(piece.run)) in (":", "cdot") for piece in mention.pieces)
            for position, piece in enumerate(mention.pieces):
                present = features(
                    "index",
                    in_brackets=piece.place is Place.BRACKET,
                    beside_colon=colon and piece.place is not Place.MARK,
                    keyed_array=self._is_left_out_by_key(mention, position),
                )
                if piece.place is Place.BRACKET and self._is_only_a_number(mention, piece):
                    continue
                counting = (
                    n for n in piece.letters if piece.variable or may_count(n, self.eq) or n in self.eq.free
                )
                yield from ((name, present) for name in counting)
                if piece.variable and not present:
                    yield piece.variable, self._unbound(piece.variable, piece, mention)

    def _is_left_out_by_key(self, mention: Mention, position: int) -> bool:
        piece, bare = mention.pieces[position], self.text.bare
        if not self.keys or piece.place in (Place.RAISED, Place.MARK):
            return False
        if (
            mention.name({position}) in self.keys
            and mention.name() not in self.keys
            and mention.name({position}) not in bare
        ):
            return True
        only_key = [key for key in self.keys if key.stem == mention.stem] == [mention.stem]
        return (
            only_key
            and len(mention.pieces) > 1
            and mention.stem not in bare
            and bool(piece.variable)
            and piece.place is Place.SUB
        )

    def _is_only_a_number(self, mention: Mention, piece: Piece) -> bool:
        r"""In `w[n] = \cos(n)`, n is the function's argument."""
        head = len(mention.pieces) == 1 and any(mention.item is head.symbol for head in self.eq.heads)
        return head and piece.names.isdisjoint(self.on_right | self.eq.in_bounds) and not self.eq.bound

    def _unbound(self, letter: Name, piece: Piece, mention: Mention) -> Features:
        """The i of a lone `x_i`, or a k that an arg max defines."""
        text = self.text
        if (
            piece.place not in INDEX_PLACES
            or letter in self.eq.free
            or mention in text.nested
            or mention.name() in self.keys
        ):
            return FREE
        arguments = {
            plain_name(i) for head in self.eq.heads if head.arguments for i in argument_items(head.arguments)
        }
        if {letter, mention.stem} <= arguments and letter.base not in LETTERS.time:
            return features("index", both_arguments=True)
        if _is_a_position(text, letter):
            return features("index", from_argmax=True)
        if letter.base not in LETTERS.sure_index or letter.font or mention.name() in text.defined:
            return FREE
        cluster = [name for other in mention.cluster_of(piece) for name in other.names]
        if not all(name.base in LETTERS.paired_index or name in self.eq.indices for name in cluster):
            return FREE
        users = (m for m in self.eq.right if [piece.variable for piece in m.pieces] == [letter])
        gate = self._is_label_of(mention.stem) or any(m.stem.is_just(LETTERS.differential) for m in users)
        sample = letter not in text.defined and self._names_a_sample(letter)
        defines = self.eq.target is not None or bool(self.eq.equation.goals)
        numbered = piece.place is Place.PAREN and letter not in text.bound | text.defined
        if defines and numbered:
            return features("index", numbers_one=True)
        sample = sample or (defines and self._picks_from_nothing(letter))
        return features("index", lone=not gate and not sample, names_a_sample=sample and not gate)

    def _only_picks_from_nothing(self, letter: Name) -> bool:
        """In a definition, where no array that has the letter is ever whole, or has another index."""
        users = [m for m in self.eq.right if any(letter in piece.names for piece in m.at(*INDEX_PLACES))]
        whole = any(self._is_used_whole(mention.stem) or mention.stem in self.keys for mention in users)
        return (
            not whole
            and letter not in self.text.defined
            and not any(_has_other_position(mention, letter, self.eq) for mention in users)
        )

    def _is_label_of(self, stem: Name) -> bool:
        """`W_i` beside `W_f` belongs to the input gate, and `d_i` beside `d_model` is a size."""
        labels = self.text.labels[stem]
        worded = stem.base in LETTERS.size and any(len(text) > 2 for text in labels)
        return (
            worded
            or bool(labels & LETTERS.gate_label)
            or any(n.base in LETTERS.input_gate for n in self.text.defined)
        )

    def _only_names_a_sample(self, letter: Name) -> bool:
        """In `r = f(o_i, q)` and `z = x_i + x_j`, the letter only says that a sample is meant."""
        text, eq = self.text, self.eq
        users = [mention for mention in eq.right if any(letter in piece.names for piece in mention.pieces)]
        if any(mention.stem in self.keys or mention.stem in text.bare for mention in users):
            return False
        single = [mention for mention in eq.right if _has_one_sure_index(mention)]
        several = len({mention.name() for mention in single}) > 1 or all(
            mention.stem.font for mention in single
        )
        exempt = self._passed() | (
            {id(mention.item) for mention in single} if eq.target is not None and several else set()
        )
        picked = (
            m
            for m in users
            if m not in text.class_labels and not any(is_class_label(p.variable) for p in m.pieces)
        )
        return all(id(mention.item) in exempt for mention in picked)

    def _passed(self) -> set[int]:
        """The items that are whole arguments of supplied functions."""
        functions = self.text.called - self.eq.values
        pairs = (pair for run in self.eq.runs() for pair in pairwise(run))
        calls = (
            bracket(after)
            for item, after in pairs
            if plain_name(item) in functions and not is_known(word(item))
        )
        return {id(argument) for group in calls if group for argument in argument_items(group)}


def _is_a_position(text: Occurrences, letter: Name) -> bool:
    """An arg max defines it."""
    equations = text.equations if letter in text.defined else ()
    definers = (eq for eq in equations if any(plain_name(head.symbol) == letter for head in eq.heads))
    return any(word(at(eq.equation.members[-1], 0)) in ("argmax", "argmin") for eq in definers)


def _is_phase(run: Run) -> bool:
    return any(
        is_imaginary(part) for item in run for part in (item.numerator if type(item) is Fraction else (item,))
    )


def _has_other_position(mention: Mention, letter: Name, eq: EquationFacts) -> bool:
    """A number, an index or a letter of the left side; or any letter, on what may be a matrix."""
    others = (piece for piece in mention.at(*INDEX_PLACES) if letter not in piece.names)
    is_matrix = mention.stem.font != "cal" and (is_capital(mention.stem) or not mention.stem.font)
    return any(
        len(label(piece.run)) < 3
        and (is_matrix or piece.variable is None or piece.variable in eq.indices or piece.variable in eq.free)
        for piece in others
    )


def _has_one_sure_index(mention: Mention) -> bool:
    letters = [piece.variable for piece in mention.pieces if piece.place is not Place.RAISED]
    return len(letters) == 1 and letters[0] is not None and letters[0].base in LETTERS.sure_index
