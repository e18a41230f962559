"""Surface tree -> statements -> symbols and terms -> ranks -> sizes -> typed program."""

from translator.meaning.analysis import Analysis, Options, Symbol
from translator.meaning.search import analyse

__all__ = ["Analysis", "Options", "Symbol", "analyse"]
