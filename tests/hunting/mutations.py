"""Damage good formulas at random, and sort what the translator makes of them."""

import builtins
import random
import re
import symtable
from pathlib import Path

from hunting.programs import random_program
from syntax.test_reading import CASES

import translator
from translator.syntax.vocabulary import BUILT_IN

_PIECE = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[a-zA-Z]+|\\.|.", re.DOTALL)
_ITEM = re.compile(r"\\[a-zA-Z]+(?:\{\w+\})?|[_^]\{[^{}]*\}|[_^]\w|\([^()]*\)|[a-zA-Z0-9]")
_COMMANDS = r"""
    \\ \| \{ \} {} \left( \right) \right. \begin{cases} \end{cases} \begin{bmatrix} \end{bmatrix} \def\a{\b}
    \def\b#1{#1#1} \a \b \let\a \newcommand{\a}[1][x]{#1} \iffalse \else \fi \csname \text{class} \text{np}
"""
_STRUCTURE = [*"{}()[]|^_&$#%'<>,;:.=+-*/!~ \n\t\0\"\\ᵀ𝐱∑\u0302²٣한\ud800", '"""', *_COMMANDS.split()]
_ITEMS = r"""
    x y W A i j t n d 0 1 2 0.5 1e308 e I \pi \theta \infty \mathbf{x} \mathbf{W} \mathcal{D} _i _j _{ij}
    _{t-1} _{i+1} _{2i} _{:,j} _0 _1 _{y_i} ^2 ^{-1} ^\top ^{(i)} ^{1/2} ^n ^{-0} ^* ' \sum_i \sum_{j=1}^n
    \sum \prod_i \max_j \max \arg\max_i \sum_{j<i} \log \exp \det \mathrm{tr} \mathrm{diag} \mathrm{softmax}
    \sigma f (x) (x,y) \mathbb{E} \mathbb{E}_{x} \mathrm{Var} \mathbb{1} \nabla \dots ,\dots, +\dots+ \odot
    \otimes \cdot \hat{x} \bar{x} [x;y] \|x\| |A| \in\mathbb{R}^n \in\mathbb{R}^{n\times{n}} \sim \leftarrow
    \mid = , \\ + - /0
"""
_MATHEMATICS = _ITEMS.split()
TARGETS = [
    {"backend": "numpy"},
    {"backend": "torch"},
    {"backend": "torch", "module": True},
    {"backend": "jax", "optimize": False},
]


def originals(rng):
    gallery = sorted((Path(__file__).parents[2] / "examples" / "gallery").glob("*.tex"))
    generated = [random_program(rng).latex for _ in range(300)]
    formulas = [*CASES, *generated, *[path.read_text(encoding="utf-8") for path in gallery] * 4]
    return [latex for latex in formulas if len(latex) < 250]


def mutants(count, seed, formulas=None):
    rng = random.Random(seed)
    formulas = formulas or originals(rng)
    commands = sorted(BUILT_IN)
    for _ in range(count):
        latex = rng.choice(formulas)
        # Most damage to single tokens ends in the parser, so half of the mutants keep to whole items.
        gentle = rng.random() < 0.5
        for _ in range(rng.choice([1, 1, 2, 3, 5])):
            other = rng.choice(formulas)
            latex = _swap_item(rng, latex, other) if gentle else _damage(rng, latex, other, commands)
        yield latex


def _swap_item(rng, latex, other):
    found = rng.choice(list(_ITEM.finditer(latex)) or [re.match("", latex)])
    new = rng.choice([rng.choice(_MATHEMATICS), rng.choice(_ITEM.findall(latex + other + "x"))])
    new = rng.choice([new, new, f"{found.group()} {new}", f"{new} {found.group()}", ""])
    return f"{latex[: found.start()]} {new} {latex[found.end() :]}"


def _damage(rng, latex, other, commands):
    pieces, others = _PIECE.findall(latex), _PIECE.findall(other)
    start, cut = rng.randint(0, len(pieces)), rng.randint(0, len(others))
    end = start + rng.choice([0, 0, 1, 1, 1, 2, 5, 1000])
    pieces[start:end] = rng.choice(
        [
            [],
            pieces[start:end] * 2,
            pieces[start:end][::-1],
            others[cut : cut + rng.choice([1, 3, 10, 1000])],
            [rng.choice(_STRUCTURE)],
            [rng.choice(_MATHEMATICS), " "],
            [rng.choice(commands), " "],
        ]
    )
    return "".join(pieces)


def outcome(latex, targets=TARGETS):
    """The error's code, or "code". Anything else is raised."""
    try:
        formula = translator.translate(latex)
        formula.explain()
        sources = [formula.code(**target) for target in targets]
    except translator.TranslationError as failure:
        diagnostic = failure.diagnostic
        assert diagnostic.code in translator.diagnostics.ERROR_CODES
        assert 0 <= diagnostic.start <= diagnostic.end <= len(latex), "the span is outside the text"
        assert len(str(failure)) < 2_000
        return diagnostic.code
    for source in sources:
        compile(source.encode(), "<generated>", "exec")
        assert not _undefined_names(source), f"the code uses {_undefined_names(source)} without defining it"
    return "code"


def _undefined_names(source):
    module = symtable.symtable(source, "<generated>", "exec")
    defined = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_local()}
    used, scopes = set(), [module]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        used |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return used - defined - set(dir(builtins))
