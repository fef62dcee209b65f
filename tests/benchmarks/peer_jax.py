"""The rods' surface in JAX, in double precision: by a hand-written RK4 scan, and by diffrax.

    peer_jax.py RODS_FOLDER

Each is timed at the longest of several steps that comes near Pendula's tolerance. The times leave
out starting, compiling and copying, which Pendula's include.
"""
import sys
import time
from functools import partial
from pathlib import Path

import diffrax
import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)

OMEGA0 = np.sqrt(0.0069175 * 9.81 * 0.05 / 2.90584e-05)
INERTIA = 1.0127674
INTERVAL = 1 / 250
# In rad. A step between those that are tried would meet 1e-5, and be no faster.
ALLOWED_ERROR = 2.5e-5
# Samples in one pass of the scan's loop. The fastest counts.
UNROLLS = (1, 2, 4, 8, 15)
FILES = sorted(Path(sys.argv[1]).glob("L100_k*.csv"))
ANGLES = np.array([np.loadtxt(file, delimiter=",", skiprows=1)[:, 1] for file in FILES])
TIMES = np.arange(ANGLES.shape[1]) * INTERVAL


def slope(_, state, alphas):
    angle, rate = state
    drag = (alphas[0] * OMEGA0 + alphas[1] * jnp.abs(rate)) * rate
    return rate, (drag + OMEGA0**2 * jnp.sin(angle)) * (-1 / INERTIA)


def rk4_step(state, alphas, step):
    def ahead(rates, share):
        return tuple(value + share * step * rate for value, rate in zip(state, rates))

    k1 = slope(0, state, alphas)
    k2 = slope(0, ahead(k1, 0.5), alphas)
    k3 = slope(0, ahead(k2, 0.5), alphas)
    k4 = slope(0, ahead(k3, 1), alphas)
    return ahead([a + 2 * (b + c) + d for a, b, c, d in zip(k1, k2, k3, k4)], 1 / 6)


def rk4(alphas, measured, steps, unroll):
    """The sum of squares, and the angles. `steps` are taken for each sample."""
    def advance(carry, sample):
        state, squares = carry
        squares += (state[0] - sample)**2
        angle = state[0]
        for _ in range(steps):
            state = rk4_step(state, alphas, INTERVAL / steps)
        return (state, squares), angle

    (_, squares), angles = jax.lax.scan(advance, ((measured[0], 0.0), 0.0), measured, unroll=unroll)
    return squares, angles


def by_diffrax(alphas, measured, solver, step):
    """Equal steps suit a GPU better than a controller, under which all wait for the slowest."""
    solution = diffrax.diffeqsolve(
        diffrax.ODETerm(slope), solver, 0, TIMES[-1], step, (measured[0], 0.0), alphas,
        saveat=diffrax.SaveAt(ts=TIMES, fn=lambda t, state, args: state[0]),
        max_steps=int(TIMES[-1] / step) + 2, throw=False)
    return ((solution.ys - measured)**2).sum(), solution.ys


def over_grid(method, output):
    over_nodes = jax.vmap(lambda alphas, measured: method(alphas, measured)[output], (1, None))
    return jax.jit(lambda nodes: jax.vmap(over_nodes, (None, 0))(nodes, ANGLES))


def grid(side):
    axes = np.meshgrid(np.linspace(0, 0.012, side), np.linspace(0, 0.006, side))
    return jnp.array(axes).reshape(2, -1)


def angles_by(method):
    """On the CPU, for which JAX compiles far sooner."""
    with jax.default_device(jax.devices("cpu")[0]):
        return np.array(over_grid(method, 1)(grid(4)))


def nanoseconds(method, side):
    nodes = grid(side)
    squares = over_grid(method, 0).lower(nodes).compile()
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        squares(nodes).block_until_ready()
        seconds.append(time.perf_counter() - start)
    return 1e9 * min(seconds) / (side * side * len(ANGLES))


def report(name, methods, sides, exact):
    """`methods` go from coarse to fine, each with its variants, which have the same error.

    The fastest variant is also tried on batches with the other `sides`.
    """
    for label, variants in methods:
        error = np.abs(angles_by(variants[0]) - exact).max()
        print(f"{name}, {label}: error {error:.1e}", file=sys.stderr)
        if error > ALLOWED_ERROR:
            continue
        costs = [nanoseconds(method, sides[0]) for method in variants]
        best = variants[np.argmin(costs)]
        costs += [nanoseconds(best, side) for side in sides[1:]]
        print(f"{name}, {label}: {np.round(costs, 1)} ns", file=sys.stderr)
        print(f"{name}.ns {min(costs)}\n{name}.error {error}", flush=True)
        return


def main():
    exact = angles_by(partial(rk4, steps=16, unroll=1))
    report("rk4", [(f"{steps} steps a sample",
                    [partial(rk4, steps=steps, unroll=unroll) for unroll in UNROLLS])
                   for steps in (1, 2, 3, 4)], (384, 256, 1024), exact)
    for name, solver in (("tsit5", diffrax.Tsit5()), ("dopri8", diffrax.Dopri8())):
        report(name, [(f"step {step} s", [partial(by_diffrax, solver=solver, step=step)])
                      for step in (0.032, 0.024, 0.016, 0.012, 0.008, 0.004)], (384, 192), exact)


if __name__ == "__main__":
    main()
