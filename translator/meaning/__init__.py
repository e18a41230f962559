"""Surface tree -> statements -> symbols -> terms -> ranks -> shapes -> program."""

from translator.meaning.analysing import analyse
from translator.meaning.analysis import Analysis, Options, Symbol

__all__ = ["Analysis", "Options", "Symbol", "analyse"]
