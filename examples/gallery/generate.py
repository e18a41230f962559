"""Write the code for every formula in this folder: python examples/gallery/generate.py"""

from pathlib import Path

import translator

FOLDER = Path(__file__).parent
BACKENDS = ("numpy", "torch")


def formula(name):
    return translator.translate((FOLDER / f"{name}.tex").read_text(encoding="utf-8"), name=name)


def files():
    """Each generated file's path, with what it should hold."""
    names = sorted(path.stem for path in FOLDER.glob("*.tex"))
    return {
        FOLDER / f"{name}_{backend}.py": formula(name).code(backend) for name in names for backend in BACKENDS
    }


if __name__ == "__main__":
    for path, source in files().items():
        path.write_text(source, encoding="utf-8")
