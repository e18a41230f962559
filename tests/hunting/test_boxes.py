"""A box that changes arrays in place gives what its steps give in Python, or says that it cannot."""

import numpy as np
from hunting.boxes import sample
from hunting.effort import SEED, scaled

import translator


def is_computed(box):
    """Not if it is refused, or asks for the size of an array that it fills."""
    try:
        formula = translator.translate(box.latex)
    except translator.TranslationError as error:
        assert error.diagnostic.code != "internal", box.latex
        return False
    try:
        found = formula.compile()(
            **{s.name: box.inputs[s.name] for s in formula.inputs if s.name in box.inputs}
        )
    except TypeError as error:
        assert "missing" in str(error), box.latex
        return False
    np.testing.assert_allclose(found, box.expected, atol=1e-12, err_msg=box.latex)
    assert np.shape(found) == box.expected.shape, box.latex
    return True


def test_boxes_that_assign_elements():
    count = scaled(150)
    assert sum(is_computed(sample(SEED * count + number)) for number in range(count)) > 0.8 * count
