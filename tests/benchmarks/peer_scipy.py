"""What users write without Pendula: solve_ivp within least_squares, started near the answer."""
import sys
import time

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares

times, angles = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, unpack=True)
angles -= np.pi
method = sys.argv[2]


def residuals(parameters):
    omega0, alpha1, alpha2, phi0, rate0, offset = parameters

    def rates(_, state):
        angle, rate = state
        return rate, -omega0**2 * np.sin(angle) - (alpha1 * omega0 + alpha2 * abs(rate)) * rate

    path = solve_ivp(rates, times[[0, -1]], [phi0, rate0], method, times, rtol=1e-8, atol=1e-10)
    return path.y[0] + offset - angles


start = time.process_time()
lower = [0, 0, 0, -np.inf, -np.inf, -np.inf]
found = least_squares(residuals, [8.0, 0.007, 1e-4, angles[0], 1.9, 0], bounds=(lower, np.inf),
                      x_scale="jac")
print("seconds", time.process_time() - start)
print("rms", np.sqrt(np.mean(found.fun**2)))
