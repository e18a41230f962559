"""Terms from statements and answers: precedence, definitions, and local functions written out."""
