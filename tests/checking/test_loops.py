"""Formulas that hold a loop, a start that may be left out, or a draw."""

import numpy as np
import pytest

import translator

RNN = r"h_t = \tanh(U h_{t-1} + W x_t)"
NEWTON = r"""\begin{algorithmic} \Require $a$ \State $x \gets a$
\While{$|x^2 - a| > 10^{-9}$} \State $x \gets (x + a / x) / 2$ \EndWhile
\State \Return $x$ \end{algorithmic}"""


def states(x, U, W, h):
    return np.stack([h := np.tanh(U @ h + W @ row) for row in x])


def test_code_without_a_start_is_held_to_the_default():
    formula = translator.translate(RNN, scan="t")
    result = formula.check(lambda x, U, W: states(x, U, W, np.zeros(len(U))))
    assert result and "it takes no h_0, which was left at 0" in str(result)
    assert not formula.check(lambda x, U, W: states(x, U, W, np.ones(len(U))))
    slip = formula.check(lambda x, U, W: states(x, U.T, W, np.zeros(len(U))))
    assert slip.diagnosis == "It matches if U is transposed."


@pytest.mark.parametrize("default", [0, 1])
def test_the_codes_own_default_is_checked(default):
    def rnn(x, U, W, h_0=None):
        return states(x, U, W, np.full(len(U), default) if h_0 is None else h_0)

    result = translator.translate(RNN, scan="t").check(rnn)
    wanted = "It matches if h_0 is given. Otherwise the formula starts from h_0 = 0." if default else ""
    assert (result.ok, result.diagnosis) == (not default, wanted)


def test_inputs_on_which_a_loop_never_ends_are_passed_over():
    formula = translator.translate(NEWTON)
    assert formula.check(lambda a: np.sqrt(a))
    assert not formula.check(lambda a: np.cbrt(a))


def test_a_formula_that_draws_is_refused():
    latex = r"z = \mu + \sigma \odot \epsilon, \epsilon \sim \mathcal{N}(0, I)"
    with pytest.raises(translator.TranslationError, match="draws random numbers"):
        translator.translate(latex, roles={"epsilon": "random"}).check(lambda mu, sigma: mu)
