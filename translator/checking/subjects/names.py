"""How well a name in code fits a symbol: `eps` is ε, `q_proj.weight` is W_Q, and `h_prev` is h_{t-1}."""

from __future__ import annotations

import re

from translator.meaning import Symbol

# What programmers call a letter.
_WORDS = {
    "epsilon": "eps",
    "lambda": "lam lamb lmbda lambd",
    "tau": "temperature temp",
    "eta": "lr rate",
    "alpha": "lr rate",
    "gamma": "weight scale gain discount",
    "beta": "bias shift offset",
    "mu": "mean loc momentum",
    "sigma": "std stddev scale cov covariance var variance",
    "theta": "param params p w weight weights",
    "w": "weight weights kernel",
    "b": "bias",
    "g": "grad grads gradient dw gain weight scale",
    "q": "query queries",
    "k": "key keys",
    "v": "value values",
    "m": "mask margin",
    "x": "input inputs",
    "y": "target targets label labels",
    "z": "logits logit scores",
    "p": "prob probs",
    "r": "reward rewards",
    "h": "hidden",
    "t": "step epoch",
}
# And a script or an accent.
_LABELS = {
    "hat": "pred preds prediction predictions",
    "tm1": "prev previous old",
    "tp1": "next new",
    "prime": "next",
    "sq": "var variance 2",
    "q": "query",
    "k": "key",
    "v": "value",
    "o": "out output",
}
# Arguments that say how to compute. No symbol goes to one by position alone.
_OPTIONS = """axis axes dim dims keepdim keepdims out dtype device reduction reduce training inplace where
    dropout dropout_p generator rng seed mask attn_mask casting order subok signature"""
_LENGTHS = ("len", "length", "size", "num", "positions", "timesteps")
OPTIONS = frozenset(_OPTIONS.split())


def plain(name: str) -> str:
    return re.sub(r"[_.]", "", name).lower()


def words_of(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+|\d+", name.lower()))


def under_log(name: str) -> str:
    """The `var` of `logvar`, and nothing for a name that is not that of a logarithm."""
    found = re.fullmatch(r"(\w*_)?log(?!it)_?(\w+)", name)
    return "".join(found.groups("")) if found else ""


def is_a_length(name: str) -> bool:
    return not words_of(name).isdisjoint(_LENGTHS)


def shared_initials(symbol: Symbol, name: str) -> int:
    """How many parts of the symbol begin words of the name: v in `velocity`, and ε_c in `eps_cond`."""
    letter, *labels = symbol.name.lower().strip("_").split("_")
    words = words_of(name) - OPTIONS
    spellings = [letter, *_WORDS.get(letter, "").split()]
    if not any(word.startswith(letter) or word in spellings for word in words):
        return 0
    return 1 + sum(any(word.startswith(label) for word in words) for label in labels)


def likeness(symbol: Symbol, name: str) -> int:
    """0 for none, and more for each part of the symbol that the name has."""
    letter, *labels = symbol.name.lower().strip("_").split("_")
    if item := re.fullmatch(r"(\w+?)s?\[(\d)\]", name):  # betas[0] is beta_1
        name = f"{item[1]}_{int(item[2]) + 1}"
    words = words_of(name) | words_of(under_log(name))
    if labels and (joined := letter + labels[0]) in words:  # wq
        words |= {letter, joined[len(letter) :]}
    has_letter = not words.isdisjoint([letter, *_WORDS.get(letter, "").split()])
    shared = [label for label in labels if not words.isdisjoint([label, *_LABELS.get(label, "").split()])]
    if not has_letter:
        return 0
    # `y_pred` fits ŷ better than it fits y, and `y` fits y better than it fits ŷ.
    points = 4 + 3 * len(shared) - min(len(labels) - len(shared), 1)
    # Of `epoch` and `step_size`, the one that says nothing more is the t.
    return 2 * points - is_a_length(name)
