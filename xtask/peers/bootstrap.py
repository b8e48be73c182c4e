"""A cumulative-Gaussian bisection fit with a parametric bootstrap, as usually written with SciPy.

    python bootstrap.py COUNTS.csv [REFITS]

COUNTS.csv has the columns duration, long and total. Prints one JSON object.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special

Array = NDArray[Any]


def fit(duration: Array, long: Array, total: Array, start: ArrayLike) -> Any:
    def loss(x: Array) -> Any:
        z = (duration - x[0]) / x[1]
        return -(long * special.log_ndtr(z) + (total - long) * special.log_ndtr(-z)).sum()

    return optimize.minimize(loss, start, method="Nelder-Mead").x


def main() -> None:
    duration, long, total = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, unpack=True)
    refits = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    wall, cpu = time.perf_counter(), time.process_time()
    best = fit(duration, long, total, [duration.mean(), duration.std()])
    p_long = special.ndtr((duration - best[0]) / best[1])
    samples = np.random.default_rng(1).binomial(total.astype(int), p_long, (refits, len(duration)))
    points = [fit(duration, sample, total, best)[0] for sample in samples]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    interval = np.quantile(points, [0.025, 0.975]).tolist()
    print(json.dumps({"seconds": wall, "cpu_seconds": cpu, "refits": refits, "result": best[0], "interval": interval}))


if __name__ == "__main__":
    main()
