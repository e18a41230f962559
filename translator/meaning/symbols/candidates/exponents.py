r"""What speaks for a power, and against it, by the form of the superscript.

x^2,  p^{y_i},  x^{gt},  \sum_k x^k,  \beta^t
"""

from __future__ import annotations

from translator.meaning.choices.weights import FREE, LETTERS, Features, features
from translator.meaning.statements.quantities import INDICATOR
from translator.meaning.symbols.mentions import Place
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.symbols.raising import RaisedUse, Raising, looks_like_array, looks_like_scalar
from translator.meaning.vocabulary.habits import is_capital, is_greek, is_parameter
from translator.meaning.vocabulary.names import COUNTER, Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, is_binder
from translator.meaning.vocabulary.surface import at, fold_case, has, scripts_of, whole_number
from translator.syntax.tree import Letter, Scripted, Word


class Exponents:
    def __init__(self, raising: Raising) -> None:
        self.raising, self.text = raising, raising.text

    def features_of(self, use: RaisedUse) -> Features:
        """Each form of exponent has its own section of weights."""
        piece, stem, keys = use.piece, use.mention.stem, self.text.stated.keys
        first, raised = piece.run[0], min(piece.names, default=Name(""))
        if stem.base == INDICATOR:
            return features("superscript", of_indicator=True)
        if (number := whole_number(piece.run)) is not None:
            variance = number == 2 and any(
                n == use.base or (use.chosen and n.stem == use.base) for n in self.raising.variances
            )
            return features(
                "power_number",
                base=True,
                zero=not number,
                variance=variance,
                numbered=self.raising.is_numbered(use.mention),
            )
        if (
            use.base in keys
            and use.mention.name(use.chosen) not in keys
            and piece.variable not in use.eq.indices
        ):
            return features("superscript", keyed_base=True)
        if type(first) is Scripted and first.sub:
            policy = (stem_of(first) or stem).letter in LETTERS.circle
            return features(
                "power_element", base=True, policy=policy, bold_base=stem.font and looks_like_array(stem)
            )
        if piece.names <= self.raising.on_left:
            return features(
                "power_on_left", base=True, constant=looks_like_scalar(stem) and len(use.mention.pieces) == 1
            )
        if isinstance(first, Word):
            usual = fold_case(raised.base) in LETTERS.power_word | LETTERS.constant_word
            return features("power_word", base=True, quantity=usual or self.raising.is_known(raised))
        if piece.variable is None and not has(piece.run, ADDITIVE):
            known = any(name in self.text.operands or name in use.eq.indices for name in piece.names - {stem})
            defined = use.base in self.text.defined and not piece.names.isdisjoint(use.eq.bound)
            is_root = use.base.base in LETTERS.root_of_unity and use.base.sub in LETTERS.sample_count
            quantity = known and (defined or is_root or not looks_like_array(stem))
            return features(
                "power_letters", base=True, quantity=quantity, spelt=quantity and self._spells(use)
            )
        if is_greek(raised):
            policy = raised.letter in LETTERS.policy and not self.raising.is_known(raised)
            return features(
                "power_greek",
                base=True,
                policy=policy or (raised.letter in LETTERS.circle and stem.base.isupper()),
                lowered=any(p.variable == raised and p.cluster for m in use.eq.mentions for p in m.pieces),
            )
        return self._index(use, raised) if raised in use.eq.indices else self._letter(use, raised)

    def _spells(self, use: RaisedUse) -> bool:
        """The t of `x_t^{gt}` is in a word, since the g stands nowhere else."""
        familiar = use.eq.familiar | self.text.arguments
        strangers = [name for name in use.piece.names - familiar if not self.raising.is_known(name)]
        is_plain = all(type(item) is Letter and len(item.text) == 1 for item in use.piece.run)
        is_word = len(strangers) > 1 or label(use.piece.run) in LETTERS.short_word | LETTERS.short_label
        is_label = bool(use.chosen) or (is_word and not looks_like_scalar(use.mention.stem))
        return is_plain and bool(strangers) and is_label

    def _index(self, use: RaisedUse, raised: Name) -> Features:
        mention, stem = use.mention, use.mention.stem
        weights = (
            stem.base in LETTERS.weight or (stem.font == "bold" and stem.base.islower()) or stem.font == "cal"
        )
        # As in φ + φ² + ...
        is_number = raised.base == COUNTER and not stem.font and stem in self.text.values
        weights = (weights or is_parameter(stem)) and not is_number
        plain = not use.chosen and not stem.font
        lowered = any(piece.variable == raised for other in use.eq.right for piece in other.at(Place.SUB))
        bare = len(mention.pieces) == 1 and stem in self.text.written and stem.base in LETTERS.probability
        number = plain and (looks_like_scalar(stem) or bare)
        sample = bool(use.chosen) or (raised.base in LETTERS.layer_index and not lowered)
        is_usual = stem.is_just(LETTERS.discount) or (
            stem.base in LETTERS.powered_matrix and raised.base in LETTERS.matrix_power
        )
        listed = not (lowered or is_usual or _runs_as_in_a_series(raised, use.eq))
        numbers_samples = raised.base in LETTERS.layer_index or stem.is_just(LETTERS.trajectory)
        return (_of_members(use, raised, number) if listed else FREE) + features(
            "power_index",
            base=True,
            of_number=number,
            passed=id(mention.item) in self.text.passed and (numbers_samples or (listed and not number)),
            of_network=mention.name() in self.text.applied and stem.base.isupper() and not stem.font,
            of_weights=weights,
            beside_zero=self.raising.is_beside_zero(mention),
            earlier_step=raised.sup and any(name.sup == raised.base for name in self.raising.by_stem[stem]),
            beside_labels=self.raising.on_left and looks_like_array(stem),
            estimated=any(
                m.stem != stem and m.stem.base == stem.base and m.name().sup == mention.name().sup
                for m in use.eq.right
            ),
            up_to_left=not looks_like_scalar(stem)
            and not self.raising.on_left.isdisjoint(self.text.ends.get(raised, ())),
            of_plain_weight=plain and stem.base in LETTERS.weight_vector,
            sample=sample and not number and not weights,
        )

    def _letter(self, use: RaisedUse, raised: Name) -> Features:
        mention, stem = use.mention, use.mention.stem
        known, array = self.raising.is_known(raised), looks_like_array(stem)
        of_matrix = stem.base in LETTERS.powered_matrix and raised.base in LETTERS.matrix_power and not known
        of_constant = looks_like_scalar(stem) and raised.base in LETTERS.power_of_constant
        guessed = not (known or array or of_constant)
        others = {
            name.sup for name in self.raising.by_stem[stem] if len(name.sup) == 1 and name.sup.isalpha()
        }
        labelled = any(
            not self.raising.is_known(Name(other))
            for other in others - LETTERS.power_of_constant - LETTERS.index
        )
        heads = (head for head in self.text.heads if head not in use.eq.left)
        return features(
            "power_letter",
            base=True,
            of_defined=raised in use.eq.free
            and not stem.font
            and any(head.name() == use.base for head in heads),
            quantity=known,
            of_constant=of_constant and not (use.chosen and raised.base.isupper()),
            of_matrix=of_matrix,
            of_count=stem.is_just(LETTERS.counted) and len(mention.pieces) == 1 and not known,
            of_weights=known and stem.base in LETTERS.weight,
            always_labelled=stem.font == "cal" or stem.base in LETTERS.named_weight,
            siblings=(use.chosen or array or labelled) and len(others) > 1 and raised not in self.text.values,
            beside_zero=known and self.raising.is_beside_zero(mention),
            triplet=others >= LETTERS.triplet and not known,
            letter=guessed and raised.base in LETTERS.power and raised not in self.raising.on_arrays,
            usual=guessed and raised.base in LETTERS.usual_power,
            step=guessed
            and (raised.base in LETTERS.time or (mention.pieces[1:] and not use.chosen))
            and raised.base not in LETTERS.usual_power,
            called=mention.name() in self.raising.called
            and raised not in use.eq.samples
            and use.base not in self.text.values
            and not looks_like_scalar(stem),
            beside_labels=known
            and self.raising.on_left
            and not looks_like_scalar(stem)
            and raised.base in LETTERS.step,
            label_elsewhere=not known
            and raised.base in LETTERS.sure_index
            and (
                any(raised.base in labels for labels in self.text.labels.values())
                or self.raising.is_common(raised)
            ),
            numbers_functions=known and raised.base in self.raising.on_functions and len(mention.pieces) > 1,
            of_sample=bool(use.chosen) and not known and self._names_a_data_set(use, raised),
            lone_shift=not array and use.piece.variable is None and raised not in self.raising.raised_alone,
        ) + (FREE if known or of_matrix or stem in self.text.written else self._stranger(use, raised, others))

    def _stranger(self, use: RaisedUse, raised: Name, others: set[str]) -> Features:
        """Nothing says what the letter is, and the base never stands without scripts."""
        mention, stem = use.mention, use.mention.stem
        is_step = raised.base in LETTERS.step | LETTERS.matrix_power and not stem.is_just(LETTERS.step_size)
        return features(
            "power_letter",
            beside_star=mention.name()._replace(sup="star") in self.text.written,
            measured=id(mention.item) in self.raising.in_distances,
            paired=len(others) > 1 and stem.letter in LETTERS.paired_by_label,
            like_arrays=looks_like_scalar(stem) and raised in self.raising.on_arrays and not is_step,
        )

    def _names_a_data_set(self, use: RaisedUse, letter: Name) -> bool:
        """The s of `f(x_i^s)`, or of `x_i^s` beside their count `n_s`."""
        is_counted = any(m.stem.base in LETTERS.length and m.name().sub == letter.base for m in use.eq.right)
        is_passed = id(use.mention.item) in self.text.passed and letter.base not in LETTERS.usual_power
        return is_counted or is_passed


def _of_members(use: RaisedUse, raised: Name, of_number: bool) -> Features:
    """For a summed letter that shows no sign of a series."""
    alike = {m.stem for m in use.eq.right if any(p.variable == raised for p in m.at(Place.RAISED))}
    latin = [other for other in alike if not is_greek(other)]
    is_walk = len(latin) == 1 and is_capital(latin[0]) and raised.base in LETTERS.matrix_power  # α^k L^k
    is_usual = raised.base in LETTERS.series_index or use.mention.stem.is_just(LETTERS.series_base)
    return features(
        "power_index", listed=not of_number, several=len(alike) > 1 and not is_walk, odd_exponent=not is_usual
    )


def _runs_as_in_a_series(letter: Name, eq: EquationFacts) -> bool:
    """From 0, without an end, or as a number too."""
    if letter in eq.values or letter not in eq.bound or letter.base == COUNTER:
        return True
    if any(letter in piece.names and not piece.variable for m in eq.right for piece in m.at(Place.RAISED)):
        return True
    ranges = (scripts_of(item) for run in eq.runs() for item in run if is_binder(item))
    own = ((sub, sup) for sub, sup in ranges if plain_name(at(sub, 0)) == letter)
    return any(whole_number(sub[2:]) == 0 or has(sup, ("infty",)) for sub, sup in own)
