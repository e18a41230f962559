import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "boxes"


@pytest.mark.parametrize(
    ("name", "printed"), [("copy_sequence", "copied exactly"), ("sample_diffusion", "samples around")]
)
def test_an_example_reaches_what_it_asserts(name, printed, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert printed in capsys.readouterr().out
