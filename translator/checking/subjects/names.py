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
    "mu": "mean loc",
    "sigma": "std stddev scale cov covariance var variance",
    "theta": "param params p",
    "w": "weight weights kernel",
    "b": "bias",
    "g": "grad grads gradient gain weight scale",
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
    "t": "step",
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
OPTIONS = frozenset(_OPTIONS.split())


def plain(name: str) -> str:
    return re.sub(r"[_.]", "", name).lower()


def likeness(symbol: Symbol, name: str) -> int:
    """0 for none, and more for each part of the symbol that the name has."""
    letter, *labels = symbol.name.lower().strip("_").split("_")
    words = set(re.findall(r"[a-z]+|\d+", name.lower()))
    if labels and (joined := letter + labels[0]) in words:  # wq
        words |= {letter, joined[len(letter) :]}
    has_letter = not words.isdisjoint([letter, *_WORDS.get(letter, "").split()])
    shared = [label for label in labels if not words.isdisjoint([label, *_LABELS.get(label, "").split()])]
    if not has_letter:
        return 0
    # `y_pred` fits ŷ better than it fits y, and `y` fits y better than it fits ŷ.
    return 4 + 3 * len(shared) - min(len(labels) - len(shared), 1)
