"""What closed-form derivatives need, and the derivatives of supplied functions."""

_ANY_LIBRARY = '''
def _scatter(values, positions, length):
    """Element i of the last axis is the sum of the values whose position is i. The other axes broadcast."""
    if math.prod(positions.shape[:-1]) == 1 and positions.ndim <= values.ndim:
        return np.moveaxis(_added_at(np.moveaxis(values, -1, 0), positions.flatten(), length), 0, -1)
    *leading, _ = shape = np.broadcast_shapes(values.shape, positions.shape)
    rows = np.arange(math.prod(leading), DEVICE(values)).reshape(*leading, 1)
    places = rows * length + _gather(np.arange(length, DEVICE(values)), positions)
    values = np.broadcast_to(values, shape).flatten()
    return _added_at(values, places.flatten(), math.prod(leading) * length).reshape(*leading, length)


@WIDENED_IN_TORCH
def _singular_directions(matrix, count):
    """U @ V.T, with the singular vectors of so many of the largest singular values."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left[..., :count] @ right[..., :count, :]


@WIDENED_IN_TORCH
def _power_slope(matrix, weights, exponent, decompose):
    """The gradient of the sum of weights * matrix**exponent, by divided differences of the eigenvalues."""
    values, vectors, inverse = _spectrum(matrix.swapaxes(-1, -2), decompose)
    gaps, powers, slopes = _pairs(values, -1), values**exponent, exponent * values ** (exponent - 1)
    is_close = abs(gaps) <= np.finfo(matrix.dtype).eps ** (1 / 3) * abs(values)[..., None]
    slopes = np.where(is_close, _pairs(slopes, 1) / 2, _pairs(powers, -1) / np.where(is_close, 1, gaps))
    return (vectors @ (slopes * (inverse @ weights.astype(vectors.dtype) @ vectors)) @ inverse).real


def _pairs(values, sign):
    return values[..., :, None] + sign * values[..., None, :]


def _symmetric_power_slope(matrix, weights, exponent):
    """NaN where the power is."""
    slope = _power_slope(matrix, (weights + weights.swapaxes(-1, -2)) / 2, exponent, np.linalg.eigh)
    is_symmetric = ((matrix - matrix.swapaxes(-1, -2)) ** 2).sum((-2, -1)) <= 4e-8 * (matrix**2).sum((-2, -1))
    return np.where(is_symmetric[..., None, None], slope, math.nan)


@WIDENED_IN_TORCH
def _power_by_exponent(matrix, exponent, decompose):
    values, vectors, inverse = _spectrum(matrix, decompose)
    slopes = values**exponent * np.log(np.where(values == 0, 1, values))
    return ((vectors * slopes[..., None, :]) @ inverse).real
'''

_NUMPY = """
def _added_at(values, positions, length):
    total = np.zeros((length, *values.shape[1:]), values.dtype)
    np.add.at(total, positions, values)
    return total
"""

_JAX_AND_TORCH = '''
def _pullback(function, name, place, ranks):
    """A function of the same arguments and of weights: the gradient of the weighted result by one argument.

    `ranks` counts that argument's own axes and the result's. Any before them are samples, which each get a
    gradient of their own.
    """

    def gradient(*arguments):
        *arguments, weights = arguments
        x = _tensor(arguments[place], *arguments)
        weights = _tensor(weights, x)
        leading, own = x.shape[: x.ndim - ranks[0]], x.shape[x.ndim - ranks[0] :]
        samples = np.broadcast_shapes(leading, weights.shape[: weights.ndim - ranks[1]])
        shapes = []
        for _ in range(2):  # Another argument may have more samples, which only the result tells.
            arguments[place] = np.broadcast_to(x, (*samples, *own))
            result, backwards = _with_backward_pass(function, name, arguments, place)
            found = result.shape[: result.ndim - ranks[1]]
            if found == (*samples, 1):  # one score for each sample, as a column
                return backwards(np.broadcast_to(weights[..., None], result.shape).astype(result.dtype))
            if found == samples[: len(found)] and (found == samples or not weights.ndim):
                return backwards(np.broadcast_to(weights, result.shape).astype(result.dtype))
            shapes.append(tuple(result.shape))
            if any(a != b and 1 not in (a, b) for a, b in zip(samples[::-1], found[::-1], strict=False)):
                break
            samples = np.broadcast_shapes(samples, found)
        raise ValueError(
            f"{name} returned shape {shapes[0]}, but should give a result of rank {ranks[1]} for each sample:"
            " it must treat leading axes as batch, and any other rank must be declared"
        )

    gradient.is_a_derivative = True
    return gradient
'''

_JAX = """
def _added_at(values, positions, length):
    return jnp.zeros((length, *values.shape[1:]), values.dtype).at[positions].add(values)


def _with_backward_pass(function, name, arguments, place):
    def of_one(x):
        return _tensor(function(*arguments[:place], x, *arguments[place + 1 :]), x)

    result, backwards = jax.vjp(of_one, arguments[place])
    return result, lambda weights: backwards(weights)[0]
"""

_TORCH = '''
def _added_at(values, positions, length):
    positions = torch.where(positions < 0, positions + length, positions)
    return values.new_zeros((length, *values.shape[1:])).index_add_(0, positions, values)


@WIDENED_IN_TORCH
def _layer_norm_slope(x, weights, epsilon, count):
    """The gradient of the sum of weights * layer_norm(x), over the last axes, by autograd's own kernel."""
    x, weights = torch.broadcast_tensors(x, weights.to(x.dtype))
    shape, wanted = x.shape[-count:], [True, False, False]
    _, mean, scale = torch.native_layer_norm(x.detach(), shape, None, None, epsilon)
    return torch.ops.aten.native_layer_norm_backward(weights, x, shape, mean, scale, None, None, wanted)[0]


def _with_backward_pass(function, name, arguments, place):
    """The result, and what takes weights to the gradient, which can be trained through in its turn."""
    is_recording, leaves = torch.is_grad_enabled(), []
    with torch.inference_mode(False), torch.enable_grad():
        arguments = [_followed(argument, leaves) for argument in arguments]
        result = _tensor(function(*arguments), arguments[place])
    if not result.requires_grad and not hasattr(function, "is_a_derivative"):
        raise ValueError(f"{name} cannot be differentiated: PyTorch recorded no operation in it")

    def backwards(weights):
        x = arguments[place]
        if not result.requires_grad:
            return torch.zeros_like(x)
        is_kept = is_recording and (weights.requires_grad or _has_other_leaves(result, leaves))
        return torch.autograd.grad(result, x, weights, create_graph=is_kept, materialize_grads=True)[0]

    return result, backwards


def _followed(value, leaves):
    """A tensor of floats as a new one that autograd follows, so that no other argument is the same tensor."""
    if not torch.is_tensor(value) or not value.is_floating_point():
        return value
    if not value.requires_grad or value.is_inference():
        value = (value.clone() if value.is_inference() else value.detach()).requires_grad_()
        leaves.append(value)
    return value.clone()


def _has_other_leaves(result, leaves):
    pending, seen = [result.grad_fn], {None}
    while pending:
        step = pending.pop()
        if hasattr(step, "variable") and not any(step.variable is leaf for leaf in leaves):
            return True
        if step not in seen:
            seen.add(step)
            pending += [earlier for earlier, _ in step.next_functions]
    return False
'''

SOURCES = {
    "numpy jax torch": _ANY_LIBRARY,
    "numpy": _NUMPY,
    "jax torch": _JAX_AND_TORCH,
    "jax": _JAX,
    "torch": _TORCH,
}
