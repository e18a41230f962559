"""Complex formulas against NumPy and SciPy, on every back end, and real ones that only look like them."""

import re
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
import scipy.special
import scipy.stats
import sympy
import torch
from backends.running import BACKENDS, call

import translator

PAGE = (Path(__file__).parents[2] / "docs/complex.md").read_text(encoding="utf-8")
BLOCKS = [
    [tuple(part.strip() for part in line.split("⇒")) for line in block.splitlines()]
    for block in re.findall(r"^```examples\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
]
LENGTHS = (5, 3, 4, 2)
rng = np.random.default_rng(0)


def drawn(*shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def run(latex, backend="numpy", options=None, **values):
    return call(translator.translate(latex, **options or {}).compile(backend), backend, values)[0]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(("latex", "reference"), [row for block in BLOCKS for row in block])
def test_the_examples_of_the_manual(latex, reference, backend):
    formula, lengths = translator.translate(latex), {}
    shapes = {s.name: [lengths.setdefault(n, LENGTHS[len(lengths)]) for n in s.shape] for s in formula.inputs}
    fixed = {s.name: drawn(*shapes[s.name]) if s.shape else rng.uniform(1, 2) for s in formula.inputs}
    data = [symbol.name for symbol in formula.inputs if symbol.role == "data"]
    samples = [fixed | {name: drawn(*shapes[name]) for name in data} for _ in range(6)]
    wanted = [eval(reference, {"np": np} | sample) for sample in samples]
    batch = fixed | {name: np.stack([sample[name] for sample in samples]) for name in data}
    for optimize in (False, True) if backend == "numpy" else (True,):
        (found,) = call(formula.compile(backend, optimize=optimize), backend, batch)
        np.testing.assert_allclose(found, wanted if data else wanted[0], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("latex", [latex for latex, _ in BLOCKS[1]])
def test_a_fourier_sum_is_an_fft(latex, backend):
    assert "fft(" in translator.translate(latex).code(backend)


x, y, A, signal = drawn(5), drawn(5), drawn(5, 3), rng.normal(size=7)
b, a, angles = rng.normal(size=3), np.array([1, 0.4, -0.2, 0.1]), rng.normal(size=5)
VALUES = {
    "another period": (
        r"X_k = \sum_{n=0}^{N-1} x_n e^{-2 \pi i k n / M}, \quad k = 0, \dots, M - 1",
        {"x": x, "M": 8},
        np.fft.fft(x, 8),
    ),
    "half the frequencies": (
        r"X_k = \sum_{n=0}^{N-1} x_n e^{-2 \pi i k n / N}, \quad k = 0, \dots, K",
        {"x": signal, "K": 3},
        np.fft.rfft(signal),
    ),
    "inverse of a real spectrum": (BLOCKS[1][0][0], {"X": signal}, np.fft.ifft(signal)),
    "correlation": (
        r"z[k] = \sum_{l=0}^{N-1} x_l y_{l-k}^* \quad \text{for } k = -(M-1), \dots, (N-1)",
        {"x": x, "y": y[:3], "M": 3},
        scipy.signal.correlate(x, y[:3]),
    ),
    "frequency response": (
        r"H = \frac{b_0 + b_1 e^{-j\omega} + \dots + b_M e^{-j\omega M}}"
        r"{a_0 + a_1 e^{-j\omega} + \dots + a_N e^{-j\omega N}}",
        {"b": b, "a": a, "omega": 0.7},
        scipy.signal.freqz(b, a, [0.7])[1][0],
    ),
    "steering vector": (
        r"\mathbf{a} = [1, e^{j \pi \sin\theta}, \dots, e^{j (N-1) \pi \sin\theta}]^T",
        {"theta": 0.4, "N": 5},
        np.exp(1j * np.pi * np.sin(0.4) * np.arange(5)),
    ),
    "dots in steps of an input": (r"e^{c} + \dots + e^{(N-1) c}", {"c": 2, "N": 4}, np.exp([2, 4, 6]).sum()),
    "least mean squares": (
        r"e = d - \mathbf{w}^H \mathbf{u}, \quad \mathbf{v} = \mathbf{w} + \mathbf{u} e^*",
        {"d": 1 + 2j, "w": x, "u": y},
        x + y * np.conj(1 + 2j - np.vdot(x, y)),
    ),
    "difference equation": (
        r"a_0 y[n] = -a_1 y[n-1] - \dots - a_N y[n-N] + b_0 x[n] + \dots + b_M x[n-M]",
        {"a": 2 * a, "b": b, "x": signal},
        scipy.signal.lfilter(b, 2 * a, signal),
    ),
    "filter": (
        r"y[n] = b_0 x[n] + b_1 x[n-1] + \dots + b_M x[n-M]",
        {"b": b, "x": signal},
        np.convolve(signal, b, "valid"),
    ),
    "circular mean": (
        r"\mathrm{Arg}\left(\sum_k e^{i x_k}\right)",
        {"x": angles},
        scipy.stats.circmean(angles, np.pi, -np.pi),
    ),
    "rotary score": (
        r"s = \mathrm{Re}\left[\sum_i q_i k_i^* e^{i (m - n) \theta_i}\right]",
        {"q": x, "k": y, "theta": angles, "m": 5, "n": 2},
        np.vdot(y * np.exp(2j * angles), x * np.exp(5j * angles)).real,
    ),
    "variance": (
        r"v = \frac{1}{n} \sum_{i=1}^n |x_i - \bar{x}|^2, x \in \mathbb{C}^n",
        {"x": x},
        x.var(),
    ),
    "bar over a power": (r"w = \overline{z^a}, z, a \in \mathbb{C}", {"z": x, "a": y}, np.conj(x**y)),
    "bar under a power": (r"w = \bar{z}^a, z, a \in \mathbb{C}", {"z": x, "a": y}, np.conj(x) ** y),
    "least squares": (r"(A^H A)^{-1} A^H y", {"A": A, "y": y}, np.linalg.lstsq(A, y)[0]),
    "real matrix, complex vector": (r"A^\top x, x \in \mathbb{C}^n", {"A": A.real, "x": x}, A.real.T @ x),
    "capacity": (
        r"\log_2 \det(I + H H^{\mathsf H})",
        {"H": A},
        np.log2(1 + np.linalg.svd(A)[1] ** 2).sum(),
    ),
    "root of a negative number": (r"\sqrt{z}, z \in \mathbb{C}", {"z": np.array([-4.0, 9])}, [2j, 3]),
    "signature": (r"f : \mathbb{C}^n \to \mathbb{R}, f(x) = \|x\|^2", {"x": x}, np.vdot(x, x)),
    "three operands": (
        r"\mathrm{Re} \langle \mathbf{h}, \mathbf{r}, \bar{\mathbf{t}} \rangle",
        {"h": x, "r": y, "t": x**2},
        np.vdot(x**2, x * y).real,
    ),
    "recurrence": (
        r"h_t = \lambda h_{t-1} + x_t, \quad h_0 = 0, \quad \lambda \in \mathbb{C}",
        {"x": signal, "lambda_": 0.3 + 0.8j},
        scipy.signal.lfilter([1], [1, -0.3 - 0.8j], signal),
    ),
    "decaying sum": (
        r"y_t = \sum_{s=1}^t \gamma^{t-s} x_s, \quad \gamma \in \mathbb{C}",
        {"x": signal, "gamma": 0.3 + 0.8j},
        scipy.signal.lfilter([1], [1, -0.3 - 0.8j], signal),
    ),
    "integral": (r"\int_0^1 e^{i \omega t} dt", {"omega": 2.0}, (np.exp(2j) - 1) / 2j),
    "series": (r"\sum_{k=0}^\infty z^k / k!, z \in \mathbb{C}", {"z": x}, np.exp(x)),
    "derivative": (
        r"\frac{d}{dz} z^2 e^{i z}, z \in \mathbb{C}",
        {"z": x},
        (2 * x + 1j * x**2) * np.exp(1j * x),
    ),
}


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", VALUES)
def test_values(name, backend):
    latex, values, wanted = VALUES[name]
    np.testing.assert_allclose(run(latex, backend, **values), wanted, rtol=1e-7, atol=1e-10)


def test_scipy_has_complex_special_functions_that_the_others_lack():
    latex = r"w(z) = e^{-z^2} \mathrm{erfc}(-i z)"
    np.testing.assert_allclose(run(latex, z=x), scipy.special.wofz(x))
    with pytest.raises(translator.TranslationError, match="in this library"):
        translator.translate(latex).code("torch")


@pytest.mark.parametrize(
    ("latex", "inputs"),
    [
        (r"\|x - x^*\|", "x x_star"),
        (r"\pi^* \pi + Q^*", "pi_star Q_star"),
        (r"\sqrt{\bar\alpha_t} x + \alpha_t \bar\alpha_{t-1}", "x alpha_bar_t alpha_t alpha_bar_tm1"),
        (r"P (1 + i)^n", "P i n"),
        (r"\cos(2 \pi i / N)", "i N"),
        (r"e^{-i / \tau}", "i tau"),
        (r"\sum_i x_i e^{-i \lambda}", "x lambda_"),
        (r"\exp(s(i, j) / \tau)", "s i j tau"),
        (r"f(i) = e^{i x}", "i x"),
        (r"W^H x + W^L x", "x W_H W_L"),
        (r"\gamma^H r + H", "gamma H r"),
        (r"0.023 \mathrm{Re}^{0.8} + \mathrm{Re} \, \mathrm{Pr}", "Re Pr"),
        (r"\mathrm{phase}(t) + 1", "phase t"),
        (r"\mathrm{diag}(u \circ v) (A w)", "u v A w"),
        (r"r_{xy} = s_{xy} / \sqrt{s_{xx} s_{yy}}", "s_xy s_xx s_yy"),
        (r"s^\dagger = W^\dagger a^\dagger", "W_dagger a_dagger"),
        (r"W x, x \in \Re^n", "W x"),
        (r"(\mathbf{u} \circ \mathbf{v}) (a + 1)", "u v a"),
    ],
)
def test_real_formulas_stay_real(latex, inputs):
    formula = translator.translate(latex)
    assert {symbol.name for symbol in formula.inputs} == set(inputs.split())
    assert not re.search(r"conj|\dj|np\.(real|angle)", formula.code().split("\ndef _")[0])


@pytest.mark.parametrize(
    ("latex", "question", "answer", "values", "wanted"),
    [
        (r"e^{i x}", "the i in an exponent", "a real input", {"i": 2.0, "x": angles}, np.exp(2 * angles)),
        (r"A^* A", "the kind of conjugate on A", "the conjugate", {"A": A[:3]}, A[:3].conj() @ A[:3]),
        (
            r"A^\dagger y, y \in \mathbb{C}^n",
            "the dagger on A",
            "the pseudo-inverse",
            {"A": A, "y": y},
            np.linalg.pinv(A) @ y,
        ),
        (r"x - \bar{x}, x \in \mathbb{C}^n", "the bar on x", "a mean or a label", {"x": x}, x - x.mean()),
        (
            r"\langle x, y \rangle, x \in \mathbb{C}^n",
            r"the conjugate in \langle x, y \rangle",
            "of the first operand",
            {"x": x, "y": y},
            np.vdot(x, y),
        ),
    ],
)
def test_a_close_reading_is_an_assumption_that_can_be_settled(latex, question, answer, values, wanted):
    assert question in [guess.question for guess in translator.translate(latex).assumptions]
    np.testing.assert_allclose(run(latex, options={"readings": {question: answer}}, **values), wanted)


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"\max(z, 0), z \in \mathbb{C}", "no order"),
        (r"\arg\max_k e^{i \theta_k}", "no order"),
        (r"\cos(u, v), u \in \mathbb{C}^n", "only known for real numbers"),
        (r"\frac{d}{dz} |z|^2, z \in \mathbb{C}", "cannot differentiate"),
        (r"\|g\|^*", "cannot read"),
        (r"r \angle \theta", "cannot compute"),
    ],
)
def test_refusals(latex, message):
    with pytest.raises(translator.TranslationError, match=message):
        translator.translate(latex).code()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "latex", [r"\langle x, y \rangle", r"\cos(x, y)", r"\|x - y\|^2", r"\max(x, y)", r"\|x\|_2^2 \, y"]
)
def test_a_formula_read_as_real_refuses_complex_arrays(latex, backend):
    with pytest.raises(ValueError, match="was read as real"):
        run(latex, backend, x=x, y=y)


def test_a_rate_that_is_cast_for_precision_must_be_real():
    with pytest.raises(ValueError, match="was read as real"):
        run(r"y_t = \sum_{s=1}^t e^{a (t - s)} x_s", "jax", a=1j, x=x)


def test_a_supplied_function_may_return_complex_values_only_where_they_are_right():
    assert run(r"|H(\omega)|^2", H=lambda omega: 1j * omega, omega=2.0) == 4
    with pytest.raises(ValueError, match="was read as real"):
        run(r"\max(H(\omega), 0)", H=lambda omega: 1j * omega, omega=2.0)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "latex", [BLOCKS[1][1][0], r"X_k = \sum_{n=0}^{N-1} w_n x_n e^{-i \pi k n / (2N)}", r"w e^{i x} + 2i"]
)
def test_single_precision_is_kept(latex, backend):
    single = signal.astype(np.float32)
    assert run(latex, backend, w=single, x=single).dtype == np.complex64


def test_a_layer_learns_complex_parameters():
    formula = translator.translate(r"y = |W x|^2, W \in \mathbb{C}^{m \times n}")
    layer, inputs = formula.module(m=3, n=5), torch.randn(4, 5)
    layer(inputs).sum().backward()
    samples = inputs.to(torch.complex64)
    torch.testing.assert_close(layer.W.grad, 2 * layer.W.detach() @ samples.T @ samples)


def test_sympy_has_the_unit_and_the_conjugate():
    found = translator.translate(r"z^* e^{i \pi}, z \in \mathbb{C}").to_sympy()
    assert complex(found.subs(dict.fromkeys(found.free_symbols, 1 + 2 * sympy.I))) == pytest.approx(-1 + 2j)


def test_an_implementation_without_its_conjugate_fails_the_check():
    formula = translator.translate(r"s = x^{\mathsf H} y, \quad x, y \in \mathbb{C}^n")
    assert formula.check(lambda x, y: (x.conj() * y).sum(-1))
    assert not formula.check(lambda x, y: (x * y).sum(-1))
