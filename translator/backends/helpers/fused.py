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


def _batch_norm(x, rank, eps, weight=None, bias=None):
    """Batch normalisation of the last `rank` axes, whose second is the channels. Others are kept apart."""
    leading, channels = x.shape[:-rank], x.shape[1 - rank]
    if x.numel() == 0:
        return x.clone()
    if leading:
        x = x.movedim(-rank, 0).flatten(1, len(leading) + 1)
        weight, bias = (None if part is None else part.repeat(math.prod(leading)) for part in (weight, bias))
    result = torch.batch_norm(x, weight, bias, None, None, True, 0.0, eps, True)
    return result.unflatten(1, (*leading, channels)).movedim(0, -rank) if leading else result


def _cross_entropy(scores, labels):
    """The loss for each label. The other axes broadcast, and no label is ignored."""
    shape = torch.broadcast_shapes(scores.shape[:-1], labels.shape)
    rows = scores.expand(*shape, -1).reshape(math.prod(shape), scores.shape[-1])
    labels = labels.long().expand(shape).flatten()
    return F.cross_entropy(rows, labels, ignore_index=-(2**31), reduction="none").reshape(shape)


def _binary_cross_entropy(logits, targets):
    dtype = torch.promote_types(logits.dtype, targets.dtype)
    logits, targets = torch.broadcast_tensors(logits.to(dtype), targets.to(dtype))
    return F.binary_cross_entropy_with_logits(logits, targets, reduction="none")


def _products(x, *weights):
    """`x @ weight` for each. As one product if reading x once saves more than joining the weights costs."""
    widths = [weight.shape[1] for weight in weights]
    if 2 * max(widths) <= x.shape[-1] and x.shape[-2] >= 4 * max(widths):
        return (x @ torch.cat(weights, 1)).split(widths, -1)
    return [x @ weight for weight in weights]


def _any_batch(rank, operation, x, *arguments, **options):
    """Apply an operation that wants exactly one batch axis before the last `rank` axes."""
    leading = x.shape[:-rank]
    result = operation(x.reshape(math.prod(leading), *x.shape[-rank:]), *arguments, **options)
    return result.reshape(*leading, *result.shape[1:])
'''

SOURCES = {"torch": _TORCH}
