"""heyoka's Taylor method in batch mode on the rods' surface, at a tolerance of 1e-9."""
import sys
import time
from pathlib import Path

import heyoka as hy
import numpy as np

OMEGA0 = np.sqrt(0.0069175 * 9.81 * 0.05 / 2.90584e-05)
INERTIA = 1.0127674
LANES = hy.recommended_simd_size()
TIMES = np.arange(3000) / 250
GRID = np.repeat(TIMES[:, None], LANES, axis=1)


def reverse_drag(solver, _, lane):
    solver.pars[2, lane] *= -1
    return True


def integrator(events, tolerance):
    angle, rate = hy.make_vars("angle", "rate")
    speed = hy.par[2] * rate if events else hy.select(hy.gt(rate, 0.0), rate, -rate)
    pull = -(hy.par[0] + hy.par[1] * speed) * rate - OMEGA0**2 / INERTIA * hy.sin(angle)
    turns = [hy.t_event_batch(rate, callback=reverse_drag)] if events else []
    return hy.taylor_adaptive_batch([(angle, rate), (rate, pull)], np.zeros((2, LANES)),
                                    tol=tolerance, t_events=turns)


def launch(solver, release, alphas):
    solver.set_time(0.0)
    solver.state[0] = release
    solver.state[1] = -1e-12  # already moving, so that the release is no turn
    solver.pars[0] = alphas[0] * OMEGA0 / INERTIA
    solver.pars[1] = alphas[1] / INERTIA
    if solver.with_events:
        solver.pars[2] = -1
        solver.reset_cooldowns()


def sampled(solver, release, alphas):
    launch(solver, release, alphas)
    return solver.propagate_grid(GRID)[-1][:, 0]


def unsampled(solver, release, alphas):
    launch(solver, release, alphas)
    solver.propagate_until(TIMES[-1])


def main():
    files = sorted(Path(sys.argv[1]).glob("L100_k*.csv"))
    releases = [np.loadtxt(file, delimiter=",", skiprows=1, max_rows=1)[1] for file in files]
    nodes = np.random.default_rng(1).random((32, 2, LANES)) * [[0.012], [0.006]]
    cases = [(release, alphas) for release in releases for alphas in nodes]
    exact = integrator(True, 1e-15)
    for name, events, work in (("events", True, sampled), ("bare", False, unsampled)):
        solver = integrator(events, 1e-9)
        least = float("inf")
        for _ in range(5):
            start = time.process_time()
            for case in cases:
                work(solver, *case)
            least = min(least, time.process_time() - start)
        print(f"{name}.us", 1e6 * least / len(cases) / LANES)
        print(f"{name}.error",
              max(np.abs(sampled(solver, *case) - sampled(exact, *case)).max() for case in cases))


if __name__ == "__main__":
    main()
