"""Arithmetic in double precision, whatever the type of the arguments.

Terms of size 10⁷ that cancel leave no digit in float32, and 10⁻⁴⁶ is 0 there. In float64 the code
is the one that was checked, and only its result is rounded.
"""

from symbolic_nll.models.export.plan import RESIDUAL, Plan
from symbolic_nll.syntax.tree import Call, Number, Pow, walk

DECORATOR = "@_in_float64"
WIDENERS = {
    "torch": '''
def _in_float64(function):
    """Works in double precision, as large terms may cancel, and returns the prediction's type."""
    @functools.wraps(function)
    def widened(*args, **named):
        args = inspect.signature(function).bind(*args, **named).args
        like = torch.as_tensor(args[1])*1.0
        device = "cpu" if like.device.type == "mps" else like.device  # MPS has no float64
        args = [x.to(device) if torch.is_tensor(x) else x for x in args]
        wide = [torch.as_tensor(x, dtype=torch.float64, device=device) for x in args]
        return function(*wide).to(like.dtype).to(like.device)

    return widened
''',
    "jax": '''
def _in_float64(function):
    """Works in double precision, as large terms may cancel, and returns the arguments' type."""
    @functools.wraps(function)
    def widened(*args, **named):
        args = [jnp.asarray(x) for x in inspect.signature(function).bind(*args, **named).args]
        dtype = jnp.result_type(*args, 1.0)

        def value(*xs):
            with jax.enable_x64(True):
                return function(*(jnp.asarray(x, "float64") for x in xs)).astype(dtype)

        def slope(xs, steps):
            # JAX may differentiate after the block above has ended, so this has its own.
            zero = jax.custom_derivatives.SymbolicZero
            steps = {i: step for i, step in enumerate(steps) if not isinstance(step, zero)}
            with jax.enable_x64(True):
                moved = lambda new: value(*(new.get(i, x) for i, x in enumerate(xs)))
                return jax.jvp(moved, [{i: xs[i] for i in steps}], [steps])

        wide = jax.custom_jvp(value)
        wide.defjvp(slope, symbolic_zeros=True)
        return wide(*args)

    return widened
''',
}


def needs_widening(plan: Plan) -> bool:
    """All but a lone power of |y - μ| does. That rounds its one difference correctly."""
    return not all(
        isinstance(part, Number | Pow) or part in (RESIDUAL, Call("abs", (RESIDUAL,)))
        for part in walk(*(value for name, value in plan.lines.items() if name != RESIDUAL))
    )
