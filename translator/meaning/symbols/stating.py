r"""Declarations, keys and examples, matched to the symbols of one reading.

W_i \in \mathbb{R}^{m \times n}, beside \sum_i W_i x   ->   W is a stack of matrices, each m × n
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, compress
from typing import cast

from translator.diagnostics import NOWHERE, Span
from translator.ir.nodes import Role
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.statements.clauses import Clauses
from translator.meaning.statements.declarations import Declaration
from translator.meaning.statements.derivatives import is_by_all_parameters, variable_of
from translator.meaning.symbols.heads import head_of
from translator.meaning.symbols.keys import Key, Keys, find, unknown_key
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.mentions import Mention, Place, mention_of
from translator.meaning.symbols.occurrences import Stated
from translator.meaning.vocabulary.definitions import Assignment, Definition, all_terms
from translator.meaning.vocabulary.givens import ANY_SIZE, Given, Givens, Shape, Signature
from translator.meaning.vocabulary.habits import this_step
from translator.meaning.vocabulary.kinds import COLUMN, ROW, kinds_of
from translator.meaning.vocabulary.names import Name, label, plain_name
from translator.meaning.vocabulary.polynomials import ONE
from translator.meaning.vocabulary.surface import only
from translator.meaning.vocabulary.terms import FunctionCall, Ref, Term, is_sample, symbol_of, walk

DECLARED = Topic("the declared shape of {}", Effect.TERMS)
_MAX_STACKED = 3


def stated_by(clauses: Clauses, keys: Keys) -> Stated:
    """What is stated before any equation is read. Declarations from a document follow in `with_context`."""
    if not (clauses.declarations or clauses.signatures or keys.by_text):
        return Stated()
    declared = {name for name, origin in _subjects(clauses) if not origin}
    signed = {name for signature in clauses.signatures if (name := plain_name(signature.subject[0]))}
    shapes = [*(declaration.shape for declaration in clauses.declarations), *keys.shapes.values()]
    return Stated(
        keys=keys.names(),
        declared=declared,
        arrays=declared | keys.arrays(),
        scalars={name for d in clauses.declarations if not d.shape and (name := plain_name(only(d.subject)))},
        oblong={
            name
            for d in clauses.declarations
            if len(d.shape) > 1 and d.shape != d.shape[:1] * 2 and (name := plain_name(only(d.subject)))
        },
        values=keys.with_role("data", "parameter", "constant", "size"),
        data=keys.with_role("data"),
        functions=signed | keys.with_role("function"),
        indices=keys.with_role("index"),
        random=keys.with_role("random"),
        sizes={name for shape in shapes for size in shape for name in size.names},
    )


def with_context(stated: Stated, clauses: Clauses, called: set[Name]) -> Stated:
    """A small letter that the equation calls is a function there, whatever shape it has elsewhere."""
    borrowed = {name for name, _ in _subjects(clauses) if name not in called or name.base.isupper()}
    return replace(stated, arrays=stated.arrays | borrowed)


def _subjects(clauses: Clauses) -> Iterator[tuple[Name, str]]:
    for declaration in clauses.declarations:
        head = head_of(declaration.subject)
        if head and not head.arguments and (mention := mention_of(head.symbol)):
            yield mention.name(), declaration.origin


class Matcher:
    """Builds `givens`."""

    def __init__(
        self, clauses: Clauses, lexicon: Lexicon, definitions: list[Definition], assignments: list[Assignment]
    ) -> None:
        terms = all_terms(assignments)
        self._lexicon, self._names = lexicon, (names := _names(definitions, terms))
        self._supplied = {term.name.original for term in terms if type(term) is FunctionCall}
        self._stacks = {stack.name for term in terms if is_sample(term) and (stack := symbol_of(term))}
        self._steps: dict[Name, list[Name]] = defaultdict(list)
        for name in names if clauses.declarations else ():
            self._steps[this_step(name)].append(name)
        telling = (signature for signature in clauses.signatures if signature.arguments)
        signatures = {named: s for s in telling if (named := plain_name(s.subject[0]))}
        givens = self.givens = Givens(signatures=signatures, sampled=set(clauses.sampled))
        givens.optimised = {name for equation in clauses.equations for name in equation.optimised}
        givens.gradients = {n for n, (m, _) in lexicon.spellings.items() if is_by_all_parameters(m.item)}
        by = ((name, variable_of(mention.item)) for name, (mention, _) in lexicon.spellings.items())
        givens.variables = {name: variable for name, variable in by if variable}
        givens.gradients |= {name for name, variable in givens.variables.items() if _is_point(variable)}
        givens.numbered_samples = {
            name
            for name, (mention, used) in lexicon.spellings.items()
            if any(mention.pieces[n].place is Place.PAREN for n in used)
        }
        givens.complexes = {name for name, stated in signatures.items() if any(stated.complexes[-1:])}
        for declaration in clauses.declarations:
            self._declare(declaration)
        for definition in definitions if signatures else ():
            self._sign(definition)
        shapes = [given.shape for stated in givens.shapes.values() for given in stated]
        self._add_sizes(
            [
                *shapes,
                *(
                    shape
                    for s in (*clauses.signatures, *givens.signatures.values())
                    for shape in (*s.arguments, s.result)
                    if shape
                ),
            ]
        )

    def _add_sizes(self, shapes: Iterable[Shape]) -> None:
        self.givens.sizes.update(
            name for shape in shapes for size in shape for name in size.names if name.base
        )

    def obey(self, keys: Keys, span: Span) -> None:
        givens, lexicon = self.givens, self._lexicon
        self._add_sizes(keys.shapes.values())
        tuples = [name.entry[0] for name in self._names if name.entry]
        known = {name: name.python for name in (*givens.unused, *tuples, *sorted(givens.sizes))} | self._names
        for text, key in keys.by_text.items():
            if found := find(key, self._names, lexicon.stacks) or find(key, known, {}):
                givens.keyed[text] = found.original
            elif key.name not in lexicon.text.written and key.name not in lexicon.spellings:
                raise unknown_key(key, known)
        keyed = givens.keyed
        givens.roles = {keyed[text]: cast(Role, role) for text, role in keys.roles.items() if text in keyed}
        for text, key in keys.by_text.items():
            meant = self._overloads(key) or ([keyed[text]] if text in keyed else [])
            givens.logs |= dict.fromkeys(meant if text in keys.logs else (), text)
            givens.roles |= dict.fromkeys(meant if keys.roles.get(text) == "data" else (), "data")
        givens.complexes |= {keyed[text] for text in keys.examples.complexes if text in keyed}
        givens.sizes |= {name for name, role in givens.roles.items() if role == "size"}
        for text, shape in keys.shapes.items():
            if text in keyed:
                self._give(keyed[text], shape, _steps_in_key(keys.by_text[text], keyed[text], lexicon))
        batched = keys.examples.batched(lexicon.choices, span) if keys.examples.shapes else None
        for text, count in (batched or {}).items():
            if text in keyed:
                self._exemplify(keyed[text], len(keys.examples.shapes[text]) - count, count)

    def _overloads(self, key: Key) -> list[Name]:
        """`p` means both `p(x | z)` and `p(z)`."""
        return [name for name in self._names if name.detail and name._replace(detail="") == key.name]

    def _declare(self, declaration: Declaration) -> None:
        head, shapes, origin = head_of(declaration.subject), self.givens.shapes, declaration.origin
        mention = mention_of(head.symbol if head else declaration.subject[0])
        if mention is None or mention.exponent or (head is None and len(declaration.subject) > 1):
            return
        if head and head.arguments and mention.name() in self._supplied:
            result = tuple(size for size in declaration.shape if size != ONE or len(declaration.shape) != 2)
            stated = Signature(declaration.subject, (), result, declaration.span, origin)
            self.givens.signatures.setdefault(mention.name(), stated)
            return
        raised = {
            n
            for n, p in enumerate(mention.pieces)
            if p.place is Place.RAISED and label(p.run) in LETTERS.plain_transpose
        }
        flipped = mention.transposed or (bool(raised) and mention.name() not in self._names)
        left_out, shape = (raised, declaration.shape[::-1]) if flipped else (set(), declaration.shape)
        matches = self._matches(mention, left_out)
        if not matches and not origin:
            self.givens.unused.setdefault(mention.name(left_out), declaration.span)
            matches = [(mention.name(left_out), 0)]
        for name, stacked in matches:
            if origin and shapes[name]:
                continue
            if declaration.is_complex:
                self.givens.complexes.add(name)
            if origin and stacked and self._runs_over_entries(name, mention, shape):
                stacked = 0
            # From elsewhere, the shape of x is that of each x_i, unless it starts with their number.
            if origin and shape and not stacked and not self._is_of_stack(name, shape):
                stacked = self._lexicon.family_axes(name)
            if name in self._stacks and not stacked:
                stacked = self._is_of_one_sample(name, shape, declaration.span)
            reason = f"declared at {origin}" if origin else "declared"
            shapes[name].append(_given(shape, stacked, reason, declaration.span)._replace(origin=origin))

    def _is_of_stack(self, name: Name, shape: Shape) -> bool:
        """The members of a small bold letter are vectors, so two axes are those of them all."""
        first = shape[0].name
        of_vectors = name.font == "bold" and name.base.islower() and len(shape) == 2 and ONE not in shape
        return first in self._lexicon.text.operands or (
            of_vectors and first is not None and first.base in LETTERS.length
        )

    def _runs_over_entries(self, name: Name, declared: Mention, shape: Shape) -> bool:
        r"""With `y_i \in R^c` on another page, the y_k of a sum to c is an entry, and no member."""
        letters = {piece.variable for use in self._lexicon.uses.get(name, ()) for piece in use.positions}
        if (
            len(shape) != 1
            or len(letters) != 1
            or any(piece.variable in letters for piece in declared.pieces)
        ):
            return False
        return any(shape[0].name in self._lexicon.text.ends.get(letter, ()) for letter in letters if letter)

    def _is_of_one_sample(self, name: Name, shape: Shape, span: Span) -> bool:
        first = shape[0].name if shape else None
        counted = first is not None and first.base in LETTERS.sample_count
        present = features(
            "declared_sample", base=True, counted=counted, several_axes=counted and len(shape) > 1
        )
        return self._lexicon.choices.whether(
            DECLARED.about(name.python), span, "that of one sample", "that of all the samples", present
        )

    def _matches(self, mention: Mention, left_out: set[int]) -> list[tuple[Name, int]]:
        """The symbols that a declaration is of, each with the number of axes that stack its family."""
        whole = mention.name(left_out)
        steps = self._steps.get(this_step(whole), ())
        if found := [n for n in steps if n == whole or whole not in self._names or not self.givens.shapes[n]]:
            return [(name, 0) for name in found]
        letters = [
            n for n, piece in enumerate(mention.pieces) if piece.variable and piece.variable.base.islower()
        ]
        for size in range(1, min(len(letters), _MAX_STACKED) + 1):
            for subset in combinations(letters, size):
                family = mention.name(left_out.union(subset))
                if family in self._names and self._lexicon.count_indices(family):
                    return [(family, min(size, self._lexicon.count_indices(family)))]
        return []

    def _sign(self, definition: Definition) -> None:
        """A signature declares the arguments and the result of the function that the formula defines."""
        titled = (s for name, s in self.givens.signatures.items() if definition.title == name.python)
        signature = self.givens.signature_of(definition.name) or next(titled, None)
        if signature is None:
            return
        self.givens.complexes.update(compress(definition.leading, signature.complexes[:-1]))
        if definition.positions or signature.is_pointwise:
            return
        fits = len(signature.arguments) == len(definition.leading)
        stated = [*zip(definition.leading, signature.arguments, strict=True)] if fits else []
        for name, shape in (*stated, (definition.name, signature.result)):
            if shape is not None and not self.givens.shapes[name]:
                self.givens.shapes[name].append(
                    _given(shape, 0, "declared by the function's signature", signature.span)
                )

    def _own_shapes(self, name: Name) -> list[Given]:
        """An option overrules the document."""
        stated = self.givens.shapes[name]
        stated[:] = [given for given in stated if not given.origin]
        return stated

    def _give(self, name: Name, shape: Shape, stacked: int) -> None:
        stated, reason = self._own_shapes(name), "given in shapes"
        if stacked:
            stated.append(_given(shape, stacked, reason, NOWHERE))
            return
        if not shape and name not in self.givens.sizes:
            self.givens.scalar_arguments.add(name)
        if (
            len(shape) == 2
            and shape[0] == ONE
            and any(g.row for all_ in self.givens.shapes.values() for g in all_)
        ):
            stated.append(Given(shape[1:], (ROW,), reason, row=True))
            return
        if len(shape) == 2 and shape[1] == ONE:  # then a declared column is passed as it is written
            stated[:] = [given for given in stated if given.kinds != (COLUMN,)]
        stated.append(Given(shape, kinds_of(len(shape)), reason))

    def _exemplify(self, name: Name, rank: int, batch_axes: int) -> None:
        """An example gives a rank. Its sizes are checked afterwards, so that the code stays general."""
        self._own_shapes(name).append(Given((ANY_SIZE,) * rank, kinds_of(rank), "its example has these axes"))
        if batch_axes:
            self.givens.roles.setdefault(name, "data")


def _is_point(variable: Name) -> bool:
    return variable.font == "bold" or variable.base in LETTERS.sample_vector


def _names(definitions: list[Definition], terms: list[Term]) -> dict[Name, str]:
    """Every symbol that is computed or computed from, with its usual Python name."""
    bounds = (bound for definition in definitions for index in definition.ranges for bound in index.bounds)
    used = [term.name.original for term in (*terms, *walk(*bounds)) if isinstance(term, Ref | FunctionCall)]
    return {name: name.python for name in (*used, *(definition.name.original for definition in definitions))}


def _steps_in_key(key: Key, name: Name, lexicon: Lexicon) -> int:
    """In a loop over t, the shape of `x_t` is that of one step of x."""
    counters = {letter for eq in lexicon.text.equations for letter in eq.equation.counters}
    pieces = key.mention.pieces if key.mention and key.name != name else []
    return sum(piece.variable in counters for piece in pieces)


def _given(shape: Shape, stacked: int, reason: str, span: Span) -> Given:
    if len(shape) == 2 and ONE in shape:
        row, shape = shape[0] == ONE, tuple(size for size in shape if size != ONE)
        if shape and not stacked:
            return Given(
                shape, (ROW if row else COLUMN,), f"{reason} as a {'row' if row else 'column'}", span, row=row
            )
    return Given(shape, kinds_of(len(shape) + stacked), reason, span, stacked)
