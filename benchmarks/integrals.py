"""How near integrals and series come to their closed forms, and how often they give NaN instead.

Each row has one input, a, and is run on a batch of values of it. The tests run the same rows.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

import translator
from benchmarks.measuring import Target, race, table

USUAL = (0.3, 1.0, 2.5, 7.0)
WIDE = (1e-4, 0.03, 1.0, 40.0, 1e4)
LIMITS = {"float64": 1e-7, "float32": 1e-3}
TABULATED = ("numpy", "torch")  # JAX takes seconds to compile each row, so the tests run only some on it.


class Row(NamedTuple):
    latex: str
    exact: Callable | None  # None if there is no value
    points: tuple[float, ...] = USUAL


SMOOTH = [
    Row(r"\int_0^a e^{-t^2} dt", lambda a: special.erf(a) * math.pi**0.5 / 2, (-2.0, *WIDE)),
    Row(r"\int_a^{2} t^3 dt", lambda a: 4 - a**4 / 4),
    Row(r"\int_0^\pi \cos(a \sin t) dt", lambda a: math.pi * special.j0(a), (0.3, 1.0, 7.0, 60.0)),
    Row(r"\int_0^{\pi/2} \frac{dt}{\sqrt{1 - a \sin^2 t}}", special.ellipk, (-3.0, 0.1, 0.5, 0.99)),
    Row(r"\int_0^a \frac{\sin t}{t} dt", lambda a: special.sici(a)[0], (0.3, 2.5, 100.0)),
    Row(r"\int_0^1 \int_0^s a s t \, dt \, ds", lambda a: a / 8, (0.3, 2.5)),
]
ENDLESS = [
    Row(r"\int_0^\infty t^2 e^{-a t} dt", lambda a: 2 / a**3, WIDE),
    Row(r"\int_0^\infty t^{a-1} e^{-t} dt", special.gamma, (0.1, 0.5, 1.0, 4.5, 12.0)),
    Row(r"\int_{-\infty}^\infty e^{-a t^2} dt", lambda a: np.sqrt(math.pi / a), WIDE),
    Row(
        r"\int_{-\infty}^a e^{-t^2/2} dt", lambda a: special.ndtr(a) * math.tau**0.5, (-9.0, 0.0, 2.0, 500.0)
    ),
    Row(r"\int_{-\infty}^\infty \frac{dt}{a^2 + t^2}", lambda a: math.pi / a, WIDE),
    Row(r"\int_a^\infty \frac{e^{-t}}{t} dt", special.exp1, (1e-4, 0.3, 2.5, 30.0)),
    Row(r"\int_1^\infty t^{-a} dt", lambda a: 1 / (a - 1), (1.1, 1.5, 2.0, 9.0)),
    Row(r"\int_0^\infty \frac{t^3}{e^{a t} - 1} dt", lambda a: math.pi**4 / 15 / a**4),
    Row(r"\int_0^\infty e^{-a \cosh t} dt", special.k0),
    Row(r"\int_0^\infty e^{-t} \cos(a t) dt", lambda a: 1 / (1 + a**2)),
    Row(r"\int_{-\infty}^\infty \frac{e^{a t}}{(1 + e^{a t})^2} dt", lambda a: 1 / a),
]
SINGULAR = [
    Row(r"\int_0^1 t^{a-1} (1-t)^{-1/2} dt", lambda a: special.beta(a, 0.5)),
    Row(r"\int_0^a \log t \, dt", lambda a: a * np.log(a) - a, WIDE),
    Row(r"\int_{-a}^a \frac{dt}{\sqrt{a^2 - t^2}}", lambda a: math.pi + 0 * a),
    Row(r"\int_0^a \frac{\log(1-t)}{t} dt", lambda a: -special.spence(1 - a), (-3.0, 0.4, 1.0)),
    Row(r"\int_0^9 |t - a|^{-1/2} dt", lambda a: 2 * np.sqrt(a) + 2 * np.sqrt(9 - a)),
]
ROUGH = [
    Row(r"\int_0^9 |t - a| dt", lambda a: (a**2 + (9 - a) ** 2) / 2),
    Row(r"\int_0^\infty \max(0, t - a) e^{-t} dt", lambda a: np.exp(-a)),
    Row(r"\int_0^{100} \mathbb{1}[a < t] \mathbb{1}[t < 1.5 a] dt", lambda a: a / 2),
    Row(r"\int_0^a |\sin t| dt", lambda a: 2 * (a // math.pi) + 1 - np.cos(a % math.pi)),
    Row(
        r"\int_{-\infty}^\infty e^{-8 (t - a)^2} dt",
        lambda a: (math.pi / 8) ** 0.5 + 0 * a,
        (-300.0, 0.0, 9.0),
    ),
    Row(r"\int_{-1}^2 \frac{a}{a^2 + (t - 1)^2} dt", lambda a: np.arctan(1 / a) + np.arctan(2 / a), WIDE[1:]),
    Row(r"\int_{-\infty}^\infty e^{a t - t^2} dt", lambda a: math.pi**0.5 * np.exp(a**2 / 4)),
]
WAVES = [
    Row(r"\int_0^\infty \frac{\sin(a t)}{t} dt", lambda a: math.pi / 2 + 0 * a, WIDE),
    Row(r"\int_a^\infty \frac{\cos t}{t} dt", lambda a: -special.sici(a)[1]),
    Row(r"\int_{-\infty}^\infty \frac{t \sin(a t)}{1 + t^2} dt", lambda a: math.pi * np.exp(-a), USUAL[:3]),
]
SERIES = [
    Row(r"\sum_{k=0}^\infty \frac{a^k}{k!}", np.exp, (-2.0, 0.0, 0.3, 2.5)),
    Row(r"\sum_{k=0}^\infty a^k", lambda a: 1 / (1 - a), (-0.9, 0.3, 0.99)),
    Row(r"\sum_{k=1}^\infty \frac{1}{k^a}", special.zeta, (1.5, 2.0, 3.0, 7.0)),
    Row(r"\sum_{k=1}^\infty \frac{(-1)^{k+1}}{k} a^k", np.log1p, (-0.5, 0.3, 1.0)),
    Row(r"\sum_{k=0}^\infty \frac{1}{(k + a)^2}", lambda a: special.zeta(2, a)),
    Row(r"\sum_{k=0}^\infty \frac{(-1)^k}{(k!)^2} (a/2)^{2k}", special.j0, (0.3, 1.0, 3.5)),
    Row(r"\sum_{k=1}^\infty \frac{\sin(k a)}{k}", lambda a: (math.pi - a) / 2, (1.0, 2.5)),
    Row(r"\sum_{k=-\infty}^\infty e^{-a |k|}", lambda a: 1 / np.tanh(a / 2)),
]
# What is left of these is far less than 1, and their error is counted in absolute terms.
CANCELLING = [
    Row(r"\int_{-2}^2 a t^3 dt", lambda a: 0 * a),
    Row(r"\int_0^1 \cos(a t) dt", lambda a: np.sin(a) / a, (1e2, 1e3, 1e4, 1e6)),
    Row(r"\int_0^\infty \frac{\cos(a t)}{1 + t^2} dt", lambda a: math.pi / 2 * np.exp(-a)),
    Row(r"\sum_{k=0}^\infty \frac{a^k}{k!}", np.exp, (-40.0, -15.0, -5.0)),
]
# A value or NaN will do for these, but not another number.
HARD = [
    Row(r"\int_0^\infty \frac{\sin^2(a t)}{t^2} dt", lambda a: math.pi / 2 * a),
    Row(r"\int_0^\infty \frac{\sin t \cos(a t)}{t} dt", lambda a: math.pi / 2 + 0 * a, (0.3, 0.9, 0.9999)),
    Row(r"\int_0^\infty \cos(a t^2) dt", lambda a: np.sqrt(math.pi / 8 / a)),
    Row(r"\int_0^{32 \pi} e^{a (\cos t - 1)} dt", lambda a: 32 * math.pi * special.i0e(a), (1.0, 1e3, 1e6)),
    Row(r"\int_0^1 t^{a-1} dt", lambda a: 1 / a, (2**-20, 2**-10, 0.02, 1e5)),
    Row(r"\int_0^\infty t^{a-1} e^{-t} dt", special.gamma, (20.0, 30.0)),
    Row(
        r"\int_2^\infty \frac{dt}{t (\log t)^a}", lambda a: math.log(2) ** (1 - a) / (a - 1), (1.5, 2.0, 5.0)
    ),
    Row(r"\int_{-\infty}^\infty e^{2 a t - t^2 - a^2} dt", lambda a: math.pi**0.5 + 0 * a, (20.0, 60.0)),
    Row(r"\int_0^a \lfloor t \rfloor dt", lambda a: a // 1 * (2 * a - a // 1 - 1) / 2, (2.5, 7.3, 40.5)),
    Row(r"\sum_{k=0}^\infty \frac{a^k}{k!}", np.exp, (10.0, 30.0, 80.0)),
    Row(r"\sum_{k=1}^\infty \frac{1}{k^a}", special.zeta, (1.001, 1.05, 1.2)),
    Row(r"\sum_{k=0}^\infty e^{-(k - a)^2 / 8}", lambda a: (8 * math.pi) ** 0.5 + 0 * a, (50.0, 900.0, 1e5)),
    Row(
        r"\sum_{k=1}^\infty \frac{\log k}{k^a}",
        lambda a: (special.zeta(a - 1e-6) - special.zeta(a + 1e-6)) / 2e-6,
        (1.5, 3.0),
    ),
    Row(
        r"\sum_{k=1}^\infty (\log(k + 1)^{-a} - \log(k + 2)^{-a})",
        lambda a: math.log(2) ** -a,
        (0.5, 1.0, 2.0, 4.0),
    ),
    Row(
        r"\sum_{k=0}^\infty \frac{1}{k^2 + a^2}",
        lambda a: (1 / a + math.pi / np.tanh(math.pi * a)) / (2 * a),
        (1.0, 50.0, 1e3, 1e5),
    ),
    Row(r"\sum_{k=0}^\infty a^k", lambda a: 1 / (1 - a), (0.999, 1 - 2**-14, 1 - 2**-20)),
]
DIVERGENT = [
    Row(r"\int_0^1 \frac{a}{t} dt", None),
    Row(r"\int_0^1 t^{-a} dt", None, (1.0, 1.001, 1.5, 3.0)),
    Row(r"\int_1^\infty t^{-a} dt", None, (-1.0, 0.0, 0.999, 1.0)),
    Row(r"\int_0^9 \frac{dt}{t - a}", None),
    Row(r"\int_{-1}^1 \frac{a}{t^2} dt", None),
    Row(r"\int_0^a \tan t \, dt", None, (2.0, 3.0)),
    Row(r"\int_0^\infty \sin(a t) dt", None),
    Row(r"\int_1^\infty (1 + a / t) \cos t \, dt", None),
    Row(r"\int_1^\infty \frac{\sin^2(a t)}{t} dt", None),
    Row(r"\int_0^\infty \frac{\cos(a t)}{t} dt", None),
    Row(r"\int_0^\infty e^{a t} dt", None, WIDE),
    Row(r"\int_{-\infty}^\infty \frac{t}{a + t^2} dt", None),
    Row(r"\int_2^\infty \frac{a}{t \log t} dt", None),
    Row(r"\int_0^9 \sqrt{a - t} \, dt", None),
    Row(r"\int_0^\infty \sqrt{a - t} \, e^{-t} dt", None),
    Row(r"\sum_{k=1}^\infty \frac{1}{k^a}", None, (-1.0, 0.0, 0.5, 1.0)),
    Row(r"\sum_{k=0}^\infty a^k", None, (-2.0, -1.0, 1.0, 1.0001, 2.0)),
    Row(r"\sum_{k=2}^\infty \frac{a}{k \log k}", None),
    Row(r"\sum_{k=1}^\infty \frac{(-1)^k k}{k + a}", None),
    Row(r"\sum_{k=1}^\infty \left(\frac{1}{k^2} + \frac{a}{k}\right)", None, (1e-3, 0.1)),
    Row(r"\sum_{k=0}^\infty k! \, a^k", None, (0.3, 1.0)),
]
GROUPS = {
    "Smooth, over a finite range": SMOOTH,
    "Over an infinite range": ENDLESS,
    "With a singularity": SINGULAR,
    "With a kink, a jump or a narrow peak": ROUGH,
    "Oscillating, with a slow tail": WAVES,
    "Series": SERIES,
    "Where large parts cancel": CANCELLING,
    "Hard": HARD,
    "Divergent or undefined": DIVERGENT,
}


def compiled(row, backend):
    return translator.translate(f"y = {row.latex}", roles={"a": "data"}).compile(backend)


def errors(row, backend, dtype):
    """The error at each point: NaN where the result is, and infinite where it should be."""
    function, points = compiled(row, backend), np.array(row.points, dtype)
    if backend == "jax":
        import jax

        with jax.enable_x64(dtype == "float64"):
            found = np.asarray(jax.jit(function)(points))
    elif backend == "torch":
        import torch

        found = function(torch.from_numpy(points)).numpy()
    else:
        found = function(points)
    assert (found.shape, found.dtype) == (points.shape, points.dtype)
    if row.exact is None:
        return np.where(np.isnan(found), math.nan, math.inf)
    exact = row.exact(points.astype(float))
    return abs(found - exact) / (1 if row in CANCELLING else abs(exact))


def run(options):
    lines, wrong = [], 0
    for title, rows in GROUPS.items():
        lines.append([title, str(sum(len(row.points) for row in rows))])
        for dtype, limit in LIMITS.items():
            found = [errors(row, backend, dtype) for row in rows for backend in TABULATED]
            found = np.concatenate(found)
            given = found[~np.isnan(found)]
            lines[-1] += [f"{given.max():.0e}" if given.size else "", f"{np.isnan(found).mean():.0%}"]
            wrong += int((given > limit).sum())
    table(["Kind", "Values", "Worst error, float64", "NaN", "Worst error, float32", "NaN"], lines)
    jobs = [partial(compiled(SMOOTH[0], "numpy"), np.linspace(0, 3, count)) for count in (1, 1000)]
    one, many = (1000 * min(times) for times in race(jobs, 1))
    return [
        Target("Integrals and series that are further off than is promised", wrong, 0, unit=""),
        Target("One integral, NumPy", one, None, unit=" ms"),
        Target("A batch of 1,000 integrals, NumPy", many, None, unit=" ms"),
    ]
