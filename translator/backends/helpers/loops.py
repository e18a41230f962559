"""Loops, branches and draws."""

_KEPT_TO = '''
def _kept_to(mask, x, rank):
    """x, with each sample outside the mask replaced by the first inside it. `rank` counts its own axes."""
    if getattr(x, "ndim", 0) <= rank OR_ALL_INSIDE:
        return x
    own = x.shape[x.ndim - rank :]
    batch = np.broadcast_shapes(mask.shape, x.shape[: x.ndim - rank])
    first = (1 * np.broadcast_to(mask, batch)).argmax()
    inside = np.broadcast_to(x, (*batch, *own)).reshape(math.prod(batch), *own)[first]
    return np.where(mask[(..., *[None] * rank)], x, inside)
'''

_JAX = '''
def _scan(step, start, items, reverse=False):
    """`lax.scan`, from a start that may lack some of the state's batch axes."""
    one = jax.tree.map(lambda item: jax.ShapeDtypeStruct(item.shape[1:], item.dtype), items)
    start = _settled(lambda state, item: step(state, item)[0], start, one)

    def fitted(state, item):
        update, results = step(state, item)
        return _fitted(update, state), results

    return jax.lax.scan(fitted, start, items, reverse=reverse)


def _fori_loop(low, high, step, start):
    """`lax.fori_loop`, from a start that may lack some of the state's batch axes."""
    start = _settled(lambda state, t: step(t, state), start, jnp.asarray(low))
    return jax.lax.fori_loop(low, high, lambda t, state: _fitted(step(jnp.asarray(t), state), state), start)


def _while_loop(goes_on, step, start):
    """Steps while any sample goes on. Outside `jit` it is a Python loop, which `grad` can go back through."""

    def advance(state):
        return _fitted(step(state, goes_on(state)), state)

    state = _settled(lambda state: step(state, goes_on(state)), start)
    try:
        while jnp.any(going := goes_on(state)):
            state = _fitted(step(state, going), state)
    except jax.errors.ConcretizationTypeError:
        return jax.lax.while_loop(lambda state: jnp.any(goes_on(state)), advance, state)
    return state


def _cond(holds, then, otherwise, *keys):
    """`lax.cond`, of branches whose results may differ in their batch axes."""
    if not isinstance(holds, jax.core.Tracer):
        return then(*keys) if holds else otherwise(*keys)
    both = jax.eval_shape(lambda: _either(then(*keys), otherwise(*keys)))
    return jax.lax.cond(holds, lambda: _fitted(then(*keys), both), lambda: _fitted(otherwise(*keys), both))


def _settled(update, state, *others):
    """The state, in the shapes and dtypes that it will have after any number of updates."""
    while True:
        grown = jax.eval_shape(lambda state, *rest: _either(state, update(state, *rest)), state, *others)
        pairs = zip(jax.tree.leaves(state), jax.tree.leaves(grown), strict=True)
        if all(_is_like(value, model) for value, model in pairs):
            return state
        state = _fitted(state, grown)


def _either(first, second):
    return jax.tree.map(lambda a, b: jnp.where(True, a, b), first, second)


def _fitted(values, models):
    def fit(value, model):
        if _is_like(value, model):
            return value
        return jnp.broadcast_to(jnp.asarray(value).astype(model.dtype), model.shape)

    return jax.tree.map(fit, values, models)


def _is_like(value, model):
    return hasattr(value, "dtype") and (value.shape, value.dtype) == (model.shape, model.dtype)


def _linear_scan(decay, x, start, axis, reverse=False):
    """h[t] = decay[t] * h[t - 1] + x[t], from `start`. Step by step on a CPU, and in parallel elsewhere."""
    dtype, wide = x.dtype, jnp.promote_types(x.dtype, jnp.float32)
    parts = jnp.broadcast_arrays(*[jnp.asarray(part, wide) for part in (decay, x, start)])
    decay, x, start = (jnp.moveaxis(part, axis, 0) for part in parts)

    def step(h, item):
        return (item[0] * h + item[1],) * 2

    def merged(first, second):
        return second[0] * first[0], second[0] * first[1] + second[1]

    if not len(x):
        h = x
    elif jax.default_backend() == "cpu":
        _, h = jax.lax.scan(step, start[0], (decay, x), reverse=reverse)
    else:
        first = -1 if reverse else 0
        x = x.at[first].add(decay[first] * start[0])
        _, h = jax.lax.associative_scan(merged, (decay, x), reverse=reverse)
    return jnp.moveaxis(h, 0, axis).astype(dtype)


def _key(key, name):
    if key is None:
        raise TypeError(f"JAX needs a key for random draws: pass {name}=jax.random.key(0)")
    return key
'''

_TORCH = '''
def _linear_scan(decay, x, start, dim, reverse=False):
    """h[t] = decay[t] * h[t - 1] + x[t], from `start`. In parallel, but for large steps on a CPU."""
    dtype, wide = x.dtype, torch.promote_types(x.dtype, torch.float32)
    decay, start = (v if torch.is_tensor(v) else x.new_full((), v, dtype=wide) for v in (decay, start))
    x, length = torch.broadcast_tensors(x.to(wide), decay, start)[0], x.shape[dim]
    h = start.select(dim, 0) if start.ndim >= -dim else start
    decay = decay.to(wide)[(None,) * (x.ndim - decay.ndim)]
    if x.is_cpu and x.numel() > 1024 * length:
        decays = decay.unbind(dim) * (length // decay.shape[dim])
        order = -1 if reverse else 1
        steps = zip(x.unbind(dim)[::order], decays[::order], strict=True)
        return torch.stack([h := torch.addcmul(x_t, a_t, h) for x_t, a_t in steps][::order], dim).to(dtype)
    if reverse:
        x, decay = x.flip(dim), decay.flip(dim)
    if length:
        first = torch.addcmul(x.select(dim, 0), decay.select(dim, 0), h)
        x = _recurrence(torch.cat([first.unsqueeze(dim), x.narrow(dim, 1, length - 1)], dim), decay, dim)
    return (x.flip(dim) if reverse else x).to(dtype)


def _gumbel_draw(generator, shape, **place):
    uniform = torch.rand(shape, generator=generator, **place)
    return -(-uniform.clamp(min=torch.finfo(uniform.dtype).tiny).log()).log()


def _beta_draw(generator, a, b, shape, **place):
    """The share of one gamma draw in the sum of two. In logarithms, since a small one would underflow."""

    def log_gamma(concentration):
        concentration = concentration + torch.zeros(shape, **place)
        uniform = 1 - torch.rand(concentration.shape, generator=generator, **place)
        return torch._standard_gamma(concentration + 1, generator).log() + uniform.log() / concentration

    return torch.sigmoid(log_gamma(a) - log_gamma(b))
'''

SOURCES = {
    "numpy torch": _KEPT_TO.replace("OR_ALL_INSIDE", "or mask.all()"),
    "jax": _KEPT_TO.replace(" OR_ALL_INSIDE", " or not mask.size") + "\n" + _JAX,
    "torch": _TORCH,
}
