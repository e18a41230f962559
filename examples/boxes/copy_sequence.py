"""A transformer that is made only of formulas learns to copy a sequence, with an optimizer from a box."""

from pathlib import Path

import torch

import translator

LENGTH, TOKENS, WIDTH = 6, 8, 32

embedding = translator.translate(
    r"X_{t,i} = W_{s_t,i} + U_{t,i}, \quad W \in \mathbb{R}^{V \times d}, U \in \mathbb{R}^{T \times d}"
)
attention = translator.translate(
    r"""Q = X W_Q, \quad K = X W_K, \quad V = X W_V, \quad W_Q, W_K, W_V \in \mathbb{R}^{d \times d} \\
    S_{ij} = \begin{cases} Q_i \cdot K_j / \sqrt{d} & j \le i \\ -\infty & \text{otherwise} \end{cases} \\
    Y = X + \mathrm{softmax}(S) V"""
)
norm = translator.translate(r"y = \gamma \odot \frac{x}{\sqrt{\frac{1}{d} \sum_{i=1}^d x_i^2 + 10^{-6}}}")
feed_forward = translator.translate(
    r"y = x + W_2 \, \mathrm{ReLU}(W_1 x + b), \quad W_1 \in \mathbb{R}^{m \times d}"
)
head = translator.translate(r"z = W x, \quad W \in \mathbb{R}^{V \times d}")
cross_entropy = translator.translate(
    r"L = -\frac{1}{T} \sum_{t=1}^T \log \frac{\exp(z_{t, y_t})}{\sum_c \exp(z_{t, c})}"
).compile("torch")
adamw = translator.translate(Path(__file__).with_name("adamw.tex").read_text(encoding="utf-8"))

torch.manual_seed(0)
model = torch.nn.Sequential(
    embedding.module(V=TOKENS, d=WIDTH, T=2 * LENGTH - 1),
    norm.module(d=WIDTH),
    attention.module(d=WIDTH),
    norm.module(d=WIDTH),
    feed_forward.module(d=WIDTH, m=2 * WIDTH),
    head.module(V=TOKENS, d=WIDTH),
)
optimizer = adamw.optimizer(model.parameters(), alpha=0.01)
for _ in range(150):
    sequences = torch.randint(TOKENS, (64, LENGTH))
    logits = model(sequences.repeat(1, 2)[:, :-1])  # each position predicts the next token
    optimizer.zero_grad()
    cross_entropy(z=logits[:, -LENGTH:], y=sequences).mean().backward()
    optimizer.step()

# The copy is written token by token, so the model cannot see what it is to predict.
sequences = torch.randint(TOKENS, (200, LENGTH))
text = torch.cat([sequences, torch.zeros_like(sequences)], dim=1)
for place in range(LENGTH, 2 * LENGTH):
    text[:, place] = model(text[:, :-1])[:, place - 1].argmax(-1)
accuracy = (text[:, LENGTH:] == sequences).all(-1).float().mean().item()
assert accuracy > 0.95
print(
    f"{sequences[0].tolist()} -> {text[0, LENGTH:].tolist()}\n{accuracy:.0%} of new sequences copied exactly"
)
