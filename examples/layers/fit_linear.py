"""Fit an unknown function from R^4 to R^3 with a linear layer made from its formula."""

import torch

import translator

torch.manual_seed(0)
secret_W, secret_b = torch.randn(4, 3), torch.randn(3)
x = torch.randn(256, 4)
y = x @ secret_W + secret_b

layer = translator.translate(r"y = W^\top x + b, \quad W \in \mathbb{R}^{n \times m}").module(n=4, m=3)
optimiser = torch.optim.SGD(layer.parameters(), lr=0.5)
for _ in range(100):
    optimiser.zero_grad()
    loss = (layer(x) - y).square().mean()
    loss.backward()
    optimiser.step()

torch.testing.assert_close(layer.W.detach(), secret_W, atol=1e-3, rtol=0)
print(f"{layer} found the function: loss {loss.item():.1e}")
