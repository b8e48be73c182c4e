"""Time reproduction: its simulation in Numba, and its bootstrapped fits in SciPy."""

import math
import time
from typing import Any

import numba
import numpy as np
from numpy.random import Generator
from refits import Array, compare_refits
from scipy import signal, stats
from timing import SCRATCH, heading, product, short, show, verdict

TARGETS = (25, 50, 100)
INPUTS, CONNECTIONS, MEMORY_RATE = 10, 5, 0.5
# No count after the longest target comes near this.
COUNTS = 3000


def reading_laws() -> Array:
    """The distribution function of the count after each target, so that a reading takes one draw."""
    counts = np.arange(COUNTS)
    step = stats.binom.pmf(counts - INPUTS, CONNECTIONS * counts[:, None], 1 / CONNECTIONS)
    laws = [np.eye(1, COUNTS)[0]]
    for _ in range(max(TARGETS)):
        laws.append(laws[-1] @ step)
    return np.cumsum([laws[target] for target in TARGETS], axis=1)


@numba.njit
def simulate(rng: Generator, laws: Array, subjects: int, rounds: int) -> Any:
    """Each subject's mean response to the shortest target, over that target."""
    totals, order = np.zeros((subjects, len(TARGETS))), np.arange(len(TARGETS))
    for subject in range(subjects):
        memory = -1.0
        for _ in range(rounds):
            rng.shuffle(order)
            for place in order:
                reading = float(np.searchsorted(laws[place], rng.random()))
                memory = reading if memory < 0 else memory + MEMORY_RATE * (reading - memory)
                count = 0
                while count < memory:
                    count = rng.binomial(CONNECTIONS * count, 1 / CONNECTIONS) + INPUTS
                    totals[subject, place] += 1
    return totals[:, 0] / (rounds * TARGETS[0])


def compare_simulation() -> bool:
    subjects, rounds, ours_more = 100, 1000, 20
    rng, laws = np.random.default_rng(1), reading_laws()
    simulate(rng, laws, 1, 1)
    started = time.perf_counter()
    ratios = simulate(rng, laws, subjects, rounds)
    theirs = (time.perf_counter() - started) / (subjects * rounds * len(TARGETS))

    sizes = f"--set subjects={ours_more * subjects} --set trials={rounds}"
    run = product(f"simulate time-reproduction --set memory_rate={MEMORY_RATE} {sizes}")
    ours = run.seconds / (ours_more * subjects * rounds * len(TARGETS))
    agrees = bool(abs(float(run.rows()[0]["ratio"]) - ratios.mean()) < 4.5 * stats.sem(ratios))
    heading("time reproduction", "Numba, ns a trial", "dopatime", "ratio", "results")
    show("simulation", short(1e9 * theirs), short(1e9 * ours), f"{short(theirs / ours)}×", verdict(agrees))
    return agrees


class Model:
    """Its parameters are ln gain, ln cv, lapse and then memory_rate or ln sensory_cv."""

    def __init__(self, name: str, targets: Array):
        self.name, self.targets, self.squares, self.logs = name, targets, targets**2, np.log(targets)
        self.middle, self.spread = self.logs.mean(), self.logs.var()

    def predict(self, x: Array) -> tuple[Any, ...]:
        """The mean and variance of ln r at a gain of 1, and then their derivatives by ln cv and by the last."""
        cv2 = math.exp(2 * x[1])
        if self.name == "scalar":
            return self.logs, cv2, 0.0, 2 * cv2, 0.0, 0.0
        if self.name == "observer":
            sensory = math.exp(2 * x[3])
            w = self.spread / (self.spread + sensory)
            shift, passed = w * (self.logs - self.middle), w * w * sensory
            return self.middle + shift, cv2 + passed, 0.0, 2 * cv2, 2 * (w - 1) * shift, 2 * passed * (2 * w - 1)
        rate, kept = x[3], 1 - x[3]
        memory = fading(kept, self.targets[0], rate * self.targets[1:])
        noise = fading(kept**2, self.squares[0], rate**2 * self.squares[1:])
        log_memory_slope = fading(kept, 0.0, self.targets[1:] - memory[:-1]) / memory
        noise_slope = fading(kept**2, 0.0, 2 * (rate * self.squares[1:] - kept * noise[:-1]))
        spread = 1 + cv2 * (1 + noise / memory**2)
        variance, by_cv = np.log(spread), 2 - 2 / spread
        by_rate = cv2 * (noise_slope - 2 * noise * log_memory_slope) / (spread * memory**2)
        return np.log(memory) - variance / 2, variance, -by_cv / 2, by_cv, log_memory_slope - by_rate / 2, by_rate

    def loss(self, x: Array, logs: Array) -> tuple[float, Array]:
        mean, variance, mean_by_cv, variance_by_cv, mean_by_last, variance_by_last = self.predict(x)
        miss = logs - x[0] - mean
        z2 = miss * miss / variance
        normal = np.exp(-z2 / 2) / np.sqrt(2 * np.pi * variance)
        excess = 1 / (np.pi * (1 + (logs - self.middle) ** 2)) - normal
        density = normal + x[2] * excess + 1e-140
        weight = (1 - x[2]) * normal / (density * variance)
        by_mean, by_variance = weight * miss, weight * (z2 - 1) / 2
        gradient = [
            by_mean.sum(),
            (by_mean * mean_by_cv + by_variance * variance_by_cv).sum(),
            (excess / density).sum(),
            (by_mean * mean_by_last + by_variance * variance_by_last).sum(),
        ]
        return -np.log(density).sum(), -np.array(gradient[: len(x)])

    def generate(self, x: Array, rng: Generator) -> Array:
        mean, variance, *_ = self.predict(x)
        errors = rng.standard_normal(len(self.targets))
        if self.name == "accumulator":
            readings, rate = self.targets * rng.standard_normal(len(errors)), x[3]
            shared = fading(1 - rate, readings[0], rate * readings[1:]) / np.exp(mean + variance / 2)
            errors = (errors + shared) / np.sqrt(np.expm1(variance) / math.exp(2 * x[1]))
        lapses = self.middle + rng.standard_cauchy(len(errors))
        return np.where(rng.random(len(errors)) < x[2], lapses, x[0] + mean + np.sqrt(variance) * errors)


def fading(kept: float, first: float, added: Array) -> Any:
    """The sequence that starts at `first`, and then keeps a share of itself and gains each of `added`."""
    return signal.lfilter([1.0], [1.0, -kept], np.concatenate(([first], added)))


def compare_fits() -> bool:
    """Each model is fitted to its own data."""
    heading("bootstrap refit of 60 reproductions", "SciPy, µs", "dopatime", "ratio", "results")
    agreed, path = True, SCRATCH / "reproductions.csv"
    targets = np.random.default_rng(1).permutation(np.repeat(np.array(TARGETS, dtype=float), 20))
    for name, own_value, own_bounds in [
        ("accumulator", [MEMORY_RATE], [(0.01, 1.0)]),
        ("observer", [math.log(0.3)], [(math.log(0.001), math.log(5))]),
        ("scalar", [], []),
    ]:
        model, truth = Model(name, targets), [0.0, math.log(0.25), 0.03, *own_value]
        logs = model.generate(np.array(truth), np.random.default_rng(2))
        np.savetxt(path, np.column_stack([targets, np.exp(logs)]), delimiter=",", header="target,response", comments="")
        bounds = [(-3.9, 3.9), (math.log(0.01), math.log(2)), (0.0, 0.3), *own_bounds]
        command = f"fit time-reproduction {path} --model {name}"
        agreed &= compare_refits(command, "gain", model.loss, model.generate, logs, truth, bounds)
    return agreed


def compare() -> bool:
    return compare_simulation() & compare_fits()
