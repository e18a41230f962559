"""The grammar files, installed as `translator.grammar`."""
