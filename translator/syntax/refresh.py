"""`python -m translator.syntax.refresh`, in a clone, stores the tables of the grammar as it now stands."""

import json
from pathlib import Path

from translator.syntax.tables import STORED, compile_grammar

GRAMMAR = Path(__file__).parents[2] / "grammar" / "latex.lark"

if __name__ == "__main__":
    tables = compile_grammar(GRAMMAR.read_text(encoding="utf-8"))
    STORED.write_text(json.dumps(tables._asdict()) + "\n", encoding="utf-8")
