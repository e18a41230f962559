"""Load nn.Linear's weights into a layer written in either convention."""

import torch

import translator

linear, x = torch.nn.Linear(4, 3), torch.randn(5, 4)

# nn.Linear stores (out, in), which is the W of `W x`.
columns = translator.translate(r"y = W x + b, \quad W \in \mathbb{R}^{m \times n}").module(n=4, m=3)
columns.load_state_dict({"W": linear.weight, "b": linear.bias})

# A parameter keeps the paper's orientation, so the W of `W^\top x` takes the transpose.
rows = translator.translate(r"y = W^\top x + b, \quad W \in \mathbb{R}^{n \times m}").module(n=4, m=3)
rows.load_state_dict({"W": linear.weight.T, "b": linear.bias})

torch.testing.assert_close(columns(x), linear(x))
torch.testing.assert_close(rows(x), linear(x))
print("both conventions agree with nn.Linear")
