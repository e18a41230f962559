"""The code under check: what it takes, which symbol goes where, and how it is called."""
