"""The sizes and the arrays of one generated program."""

from typing import NamedTuple

SIZES = ("m", "n", "p", "d")
_LETTERS = {
    0: [r"\alpha", r"\beta", r"\gamma", r"\lambda", r"\eta", r"\tau", r"\rho", r"\kappa"],
    1: list("xybuvwzhqac"),
    2: list("WABUVXMQKCZ"),
    3: [r"\mathcal{G}", r"\mathcal{H}", r"\mathcal{X}"],
}
_ACCENTS = ["@", r"\tilde{@}", r"\hat{@}", r"\check{@}", r"\breve{@}"]
_BOLD = [r"\mathbf{@}", r"\bm{@}", r"\boldsymbol{@}", r"{\bf @}"]


class Array(NamedTuple):
    spellings: tuple[str, ...]
    shape: tuple[str, ...]
    kind: str  # "input", "invertible" (an input too) or "defined"

    @property
    def key(self):
        return self.spellings[0]


class Symbols:
    def __init__(self, rng):
        self.pick = rng.choice
        self.arrays = []
        self._bold = self.pick([False, True])
        self._counts = dict.fromkeys(_LETTERS, 0)

    def new(self, shape, kind):
        letters, count = _LETTERS[len(shape)], self._counts[len(shape)]
        self._counts[len(shape)] += 1
        accent = _ACCENTS[count // len(letters)]
        fonts = _BOLD if self._bold and len(shape) in (1, 2) else ["@"]
        spellings = tuple(
            accent.replace("@", font.replace("@", letters[count % len(letters)])) for font in fonts
        )
        self.arrays.append(Array(spellings, shape, kind))
        return self.arrays[-1]

    def any(self, shape, kinds=("input", "defined")):
        """An array of this shape, often one in use: shared operands are what rewrites look for."""
        known = [array for array in self.arrays if array.shape == shape and array.kind in kinds]
        defined = [array for array in known if array.kind == "defined"]
        return self.pick([*defined, *defined, *known, None]) or self.new(shape, kinds[0])
