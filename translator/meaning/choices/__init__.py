"""Every doubt as a question: its answers, their features and weights, and the search over them."""
