"""Surface tree -> statements -> symbols -> terms -> ranks -> shapes -> program."""

from translator.meaning.analysing import analyse
from translator.meaning.analysis import Analysis, Options, Symbol
from translator.meaning.symbols.candidates.constants import as_an_input

__all__ = ["Analysis", "Options", "Symbol", "analyse", "as_an_input"]
