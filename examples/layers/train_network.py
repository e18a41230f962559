"""Train a classifier whose layers and loss are all formulas."""

import torch

import translator

hidden = translator.translate(r"h = \tanh(W x + b), \quad W \in \mathbb{R}^{m \times n}", name="hidden")
norm = translator.translate(
    r"y = \gamma \odot \frac{x}{\sqrt{\frac{1}{d} \sum_{i=1}^d x_i^2 + \epsilon}}", name="norm"
)
logits = translator.translate(r"z = W x + b, \quad W \in \mathbb{R}^{m \times n}", name="logits")
cross_entropy = translator.translate(
    r"L = -\frac{1}{N} \sum_{n=1}^N \log \frac{\exp(z_{n, y_n})}{\sum_c \exp(z_{n, c})}"
).compile("torch")

torch.manual_seed(0)
points = torch.randn(512, 2)
labels = (points[:, 0] * points[:, 1] > 0).long()  # no straight line separates these

network = torch.nn.Sequential(
    hidden.module(n=2, m=16), norm.module(d=16, epsilon=1e-6), logits.module(n=16, m=2)
)
optimiser = torch.optim.Adam(network.parameters(), lr=0.03)
for _ in range(200):
    optimiser.zero_grad()
    cross_entropy(z=network(points), y=labels).backward()
    optimiser.step()

accuracy = (network(points).argmax(-1) == labels).float().mean().item()
assert accuracy > 0.95
print(f"{network}\naccuracy {accuracy:.0%}")
