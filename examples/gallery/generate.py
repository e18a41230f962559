"""Write the code for every formula in this folder: python examples/gallery/generate.py"""

import json
from pathlib import Path

import translator

FOLDER = Path(__file__).parent
BACKENDS = ("numpy", "torch")
# The live page offers the same formulas, from a copy that is installed with the package.
MENU = FOLDER.parents[1] / "translator/web/static/gallery.json"
SPELLINGS = {
    "info_nce": "InfoNCE", "lora": "LoRA", "lstm": "LSTM", "multi_head": "multi-head", "ppo": "PPO",
    "rbf": "RBF", "rms": "RMS", "swiglu": "SwiGLU", "vae_kl": "VAE KL term",
}  # fmt: skip


def formula(name):
    return translator.translate((FOLDER / f"{name}.tex").read_text(encoding="utf-8"), name=name)


def files():
    """Each generated file's path, with what it should hold."""
    names = sorted(path.stem for path in FOLDER.glob("*.tex"))
    return {
        FOLDER / f"{name}_{backend}.py": formula(name).code(backend) for name in names for backend in BACKENDS
    }


def title(name):
    for plain, spelt in SPELLINGS.items():
        name = name.replace(plain, spelt)
    return name[0].upper() + name[1:].replace("_", " ")


def menu():
    entries = [
        {"title": title(path.stem), "latex": path.read_text(encoding="utf-8").strip()}
        for path in sorted(FOLDER.glob("*.tex"))
    ]
    return json.dumps(entries, indent=1) + "\n"


if __name__ == "__main__":
    for path, source in (files() | {MENU: menu()}).items():
        path.write_text(source, encoding="utf-8")
