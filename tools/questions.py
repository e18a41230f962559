r"""Print a formula's questions, with the features and the cost of each answer, and the cost of its ranks.

python tools/questions.py 'y = g(x + 1)'
"""

import argparse

import translator

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("formula")
    parser.add_argument("--file", help="read the formula in the context of this paper")
    options = parser.parse_args()
    reader = translator.read(options.file) if options.file else translator
    try:
        print(reader.translate(options.formula)._analysis.doubts.table())
    except translator.TranslationError as failure:
        raise SystemExit(str(failure)) from None
