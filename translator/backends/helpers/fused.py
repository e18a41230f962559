"""PyTorch's fused kernels, for inputs with any batch axes."""

_TORCH = '''
def _attention(query, key, value, mask=None, **options):
    """Scaled dot-product attention. The fused kernel wants four axes, the first two alike throughout."""
    parts = [query, key, value] if mask is None or mask.ndim <= 2 else [query, key, value, mask]
    leading = torch.broadcast_shapes(*[part.shape[:-2] for part in parts])
    pair = (math.prod(leading[:-1]), math.prod(leading[-1:]))
    parts = [part.expand(*leading, -1, -1).reshape(*pair, *part.shape[-2:]) for part in parts]
    mask = parts[3] if len(parts) == 4 else mask
    if mask is not None and mask.dtype != torch.bool:
        mask = mask.to(query.dtype)
    result = F.scaled_dot_product_attention(*parts[:3], attn_mask=mask, **options)
    return result.reshape(*leading, *result.shape[-2:])


def _any_batch(rank, operation, x, *arguments, **options):
    """Apply an operation that wants exactly one batch axis before the last `rank` axes."""
    leading = x.shape[:-rank]
    result = operation(x.reshape(math.prod(leading), *x.shape[-rank:]), *arguments, **options)
    return result.reshape(*leading, *result.shape[1:])
'''

SOURCES = {"torch": _TORCH}
