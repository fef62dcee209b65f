"""A bob's positions as a tracker gives them. The swings are simulated by SciPy."""

import numpy as np
import pytest
from swings import TERMS, exact

import pendula as pn

TRUTH = {"omega0": 6.0, "alpha1": 0.02, "alpha2": 0.02}
TIME = np.arange(2400) / 30
ANGLE = exact(TIME, phi0=0.35, **TRUTH)


def tracked(seed, noise):
    """In pixels. The pendulum's length and the pivot's place within a pixel vary with the seed."""
    random = np.random.default_rng(seed)
    positions = random.uniform(250, 600) * np.array([np.sin(ANGLE), np.cos(ANGLE)])
    return positions + random.uniform(300, 400, (2, 1)) + random.normal(0, noise, positions.shape)


def errors_in_sigmas(x, y):
    fit = pn.fit(pn.Recording(time=TIME, x=x, y=y), damping=TERMS, threads=1).fits[0]
    return [(fit.parameters[name].value - value) / fit.parameters[name].sigma
            for name, value in TRUTH.items()]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("noise, digits", [(0.3, 6), (0, 0), (0.1, 0)])
def test_sigma_covers_the_error_of_a_fitted_pivot_and_of_whole_pixels(noise, digits):
    errors = np.array([errors_in_sigmas(*tracked(seed, noise).round(digits)) for seed in range(12)])
    assert np.abs(errors).max() < 4
    rms = np.sqrt((errors**2).mean(axis=0))
    assert (rms > 0.3).all() and (rms < 1.6).all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(6))
def test_a_tracker_that_often_loses_the_bob_still_gives_the_truth(seed):
    positions = tracked(seed, 0.3)
    random = np.random.default_rng(seed)
    lost = random.random(len(TIME)) < 0.08
    positions[:, lost] = random.uniform(0, 1000, (2, lost.sum()))
    positions[:, 500:540] = 350 + random.normal(0, 0.3, (2, 40))  # on the stand
    assert np.abs(errors_in_sigmas(*positions.round(seed % 2))).max() < 4
