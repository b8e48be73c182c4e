"""A parametric bootstrap in SciPy, with exact gradients and warm starts, beside dopatime's."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import optimize
from timing import product, short, show, verdict

Array = NDArray[Any]
# From parameters and responses: minus the log-likelihood, and its gradient.
Loss = Callable[[Array, Array], tuple[float, Array]]
Bounds = list[tuple[float, float]]

THEIR_REFITS = 1000
OUR_REFITS = 50_000


def compare_refits(
    command: str,
    estimate: str,
    loss: Loss,
    generate: Callable[[Array, Generator], Array],
    responses: Array,
    start: list[float],
    bounds: Bounds,
    is_profiled: bool = False,
) -> bool:
    """The first parameter is the logarithm of `estimate`, whose value must agree. So must its interval, unless
    dopatime takes that from the profile likelihood, and uses the refits for its curve's band."""

    def fit(start: Any, responses: Array) -> Any:
        return optimize.minimize(loss, start, args=(responses,), jac=True, method="L-BFGS-B", bounds=bounds).x

    best, rng = fit(start, responses), np.random.default_rng(1)
    started = time.perf_counter()
    refits = [fit(best, generate(best, rng))[0] for _ in range(THEIR_REFITS)]
    theirs = (time.perf_counter() - started) / THEIR_REFITS

    run = product(f"{command} --bootstrap {OUR_REFITS}")
    value, low, high = np.log([float(run.rows()[0][estimate + end]) for end in ("", "_low", "_high")])
    # The width of an interval from 1000 refits has a standard error of 3%.
    width = np.ptp(np.quantile(refits, [0.025, 0.975]))
    agrees = bool(abs(value - best[0]) < 1e-3 and (is_profiled or abs((high - low) / width - 1) < 0.13))
    ours = run.seconds / OUR_REFITS
    show(
        f"`{command.split()[-1]}`", short(1e6 * theirs), short(1e6 * ours), f"{short(theirs / ours)}×", verdict(agrees)
    )
    return agrees
