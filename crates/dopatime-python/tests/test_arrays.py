import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import dopatime


def test_each_row_is_simulated_with_its_own_values():
    values = np.array([[0, 0.008], [2.3, 0.008], [0, 0.03]] * 40)
    found = dopatime.simulate_array("mfft", ["appetite_gain", "memory_blur"], values, trials=1000, subjects=2)
    # Figure 2's accuracies to two places. The standard errors are under 0.004.
    expected = [[0.76, 0.86, 0.90], [0.50, 0.74, 0.71], [0.75, 0.78, 0.72]]
    assert np.allclose(found.reshape(40, 3, 3).mean(axis=0), expected, atol=0.02)
    assert len(np.unique(found[::3], axis=0)) == 40
    again = dopatime.simulate_array(
        "mfft", ["appetite_gain", "memory_blur"], values[:7], trials=1000, subjects=2, threads=1
    )
    assert (again == found[:7]).all()
    with pytest.raises(ValueError, match="in row 1: inputs must be"):
        dopatime.simulate_array("peak", "inputs", [5, 0])


def test_the_law_is_the_binomial_after_two_steps_and_has_the_known_moments():
    counts = np.arange(-1, 40)
    assert np.allclose(dopatime.accumulator_pmf(counts, 2, 5, 5), stats.binom.pmf(counts - 5, 25, 0.2), atol=1e-12)
    assert np.allclose(
        dopatime.accumulator_cdf(counts + 0.5, 2, 5, 5), stats.binom.cdf(counts - 5, 25, 0.2), atol=1e-12
    )
    counts, steps = np.arange(3000)[:, None], np.array([30, 10, 20])
    assert np.allclose((counts * dopatime.accumulator_pmf(counts, steps, 10, 5)).sum(axis=0), 10 * steps)
    with pytest.raises(ValueError, match="steps"):
        dopatime.accumulator_pmf(1, 2.5, 5, 5)


def test_scipy_finds_the_reference_fit_with_the_log_likelihood():
    duration, long, total = np.loadtxt("reference/psychometric-counts.csv", delimiter=",", skiprows=1, unpack=True)
    best = optimize.minimize(
        lambda x: -dopatime.bisection_log_likelihood(duration, long, total, *np.exp(x)), np.log([400, 0.3])
    )
    assert best.fun == pytest.approx(103.62334, abs=1e-4)
    p = stats.gamma.sf(450, 1 / 0.3**2, scale=duration * 0.3**2) * 0.9 + 0.05
    grid = dopatime.bisection_log_likelihood(duration, long, total, [[400], [450]], [0.2, 0.3, 0.4], 0.1)
    assert grid[1, 1] == pytest.approx((long * np.log(p) + (total - long) * np.log1p(-p)).sum())


def test_arrays_are_read_rightly_however_they_lie_in_memory():
    trials = pd.read_csv("reference/psychometric-counts.csv").astype(float)
    records = np.zeros(len(trials), [("flag", "u1"), *((name, "f8") for name in trials)])
    for name in trials:
        records[name] = trials[name]
    packed = pd.DataFrame({name: records[name] for name in trials}, copy=False)
    assert not packed["long"].to_numpy().flags.aligned
    fits = [dopatime.fit("bisection", frame, response="long", bootstrap=0).table() for frame in (trials, packed)]
    assert fits[0].equals(fits[1])

    gains = np.array([0, 1, 2.3])
    shifted = np.frombuffer(b"x" + gains.tobytes(), offset=1)
    found = [dopatime.simulate_array("mfft", "appetite_gain", values, trials=50) for values in (gains, shifted)]
    assert (found[0] == found[1]).all()
