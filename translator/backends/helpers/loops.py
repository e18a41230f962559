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


def _key(key, name):
    if key is None:
        raise TypeError(f"JAX needs a key for random draws: pass {name}=jax.random.key(0)")
    return key
'''

_TORCH = '''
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
