COLUMN = r"y = W x + b, \quad W \in \mathbb{R}^{m \times n}"
ROW = r"y = W^\top x + b, \quad W \in \mathbb{R}^{n \times m}"
LAYER_NORM = r"""
y = \gamma \odot \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} + \beta \\
\mu = \frac{1}{d} \sum_{i=1}^d x_i, \quad \sigma^2 = \frac{1}{d} \sum_{i=1}^d (x_i - \mu)^2
"""
GRU = r"""
r = \sigma(W_{ir} x + b_{ir} + W_{hr} h + b_{hr}) \\
z = \sigma(W_{iz} x + b_{iz} + W_{hz} h + b_{hz}) \\
n = \tanh(W_{in} x + b_{in} + r \odot (W_{hn} h + b_{hn})) \\
h' = (1 - z) \odot n + z \odot h, \quad x \in \mathbb{R}^d, h \in \mathbb{R}^m
"""
