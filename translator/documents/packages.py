"""The math macros of packages that a paper loads from TeX itself, and so does not hold."""

from __future__ import annotations

import re

# Local copies of these only rebuild what a formula's reader knows already.
STANDARD = re.compile(r"ams\w+|bm|mathtools|physics|natbib|hyperref|fancyhdr|algorithm\w*|algpseudocode|url")


def _derivative(name: str, d: str) -> str:
    order = r"\IfValueT{#2}{^{#2}}"
    of_function = rf"\frac{{{d}{order} #3}}{{{d} #4{order}}}"
    mixed = rf"\frac{{{d}^2 #3}}{{{d} #4 {d} #5}}"
    operator = rf"\frac{{{d}{order}}}{{{d} #3{order}}}"
    body = rf"\IfValueTF{{#5}}{{{mixed}}}{{\IfValueTF{{#4}}{{{of_function}}}{{{operator}}}}}"
    return rf"\NewDocumentCommand\{name}{{s o m g g}}{{{body}}}"


_PHYSICS = (
    _derivative("dv", r"\mathrm{d}"),
    _derivative("pdv", r"\partial"),
    r"\NewDocumentCommand\dd{o g}{\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{#2}}",
    r"\NewDocumentCommand\vb{s m}{\mathbf{#2}}",
    r"\NewDocumentCommand\va{s m}{\vec{#2}}",
    r"\NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}}",
    r"\NewDocumentCommand\qty{g}{\IfValueT{#1}{\{#1\}}}",
    r"\def\pqty#1{(#1)} \def\bqty#1{[#1]} \def\Bqty#1{\{#1\}} \def\vqty#1{\lvert #1 \rvert}",
    r"\def\grad{\nabla} \def\vdot{\cdot} \def\qq#1{\quad\text{#1}\quad}",
    r"\def\order#1{\mathcal{O}(#1)} \def\expval#1{\langle #1 \rangle} \def\eval#1{\left. #1 \right|}",
)
_COMMATH = (
    r"\newcommand\del[2][]{(#2)} \newcommand\od[3][]{\frac{\mathrm{d}^{#1} #2}{\mathrm{d} #3^{#1}}}",
    r"\newcommand\pd[3][]{\frac{\partial^{#1} #2}{\partial #3^{#1}}}",
)
MACROS = {"physics": "\n".join(_PHYSICS), "commath": "\n".join(_COMMATH)}
