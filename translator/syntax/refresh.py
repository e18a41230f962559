"""`python -m translator.syntax.refresh` stores the tables of the grammar as it now stands."""

import json
from importlib import resources

from translator.syntax.tables import compile_grammar, grammar_text

if __name__ == "__main__":
    with resources.as_file(resources.files("translator.grammar") / "latex.json") as path:
        path.write_text(json.dumps(compile_grammar(grammar_text())._asdict()) + "\n", encoding="utf-8")
