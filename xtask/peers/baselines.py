"""What a careful researcher would write instead: the same models in Numba and NumPy.

    python baselines.py mfft|peak|bisection [--engine numba|numpy] [--subjects N] [--trials N]

Prints one JSON object: seconds (compilation excluded), CPU seconds, the number of simulated
time steps and the result. NUMBA_NUM_THREADS sets the threads.
"""

import argparse
import json
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from numpy.random import Generator

PICTURES = 6
MFFT_SECONDS, GEARING, BLUR, BRITTLENESS = 15, 2.3, 0.008, 6.0
CONNECTIONS = 5
PEAK_INTERVAL, PEAK_INPUTS = 100, 10
PROBES, BISECTION_INPUTS = np.arange(20, 81, 10), 5


@numba.njit(inline="always")
def uniform(state: np.uint64) -> tuple[np.uint64, np.float64]:
    """SplitMix64, inlined: faster than np.random.random under Numba."""
    state += np.uint64(0x9E3779B97F4A7C15)
    z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@numba.njit(parallel=True, fastmath=True)
def mfft_numba(subjects: int, trials: int) -> Any:
    """Accuracy of the two-tailed appetite model."""
    accuracy = np.empty(subjects)
    systematic, unsystematic = math.exp(BRITTLENESS), math.exp(BRITTLENESS / 2)
    working, retained = systematic + unsystematic, 1 / (1 + PICTURES * BLUR)
    for subject in numba.prange(subjects):
        state = np.uint64(subject + 1) * np.uint64(0xD1342543DE82EF95)
        belief = np.empty(PICTURES)
        dopamine, correct = 0.0, 0
        for _ in range(trials):
            state, u = uniform(state)
            difficulty = u * u
            state, u = uniform(state)
            target, picture, done = int(u * PICTURES), -1, False
            belief[:] = 1 / PICTURES
            for _ in range(MFFT_SECONDS):
                works = False
                if not done:
                    gap = abs(0.7 - dopamine)
                    play = math.exp(BRITTLENESS * GEARING * gap) if gap > 0.3 else 1.0
                    state, u = uniform(state)
                    u *= working + play
                    works = u < working
                if works:
                    if u < systematic:
                        picture = 0 if picture == PICTURES - 1 else picture + 1
                    else:
                        picture = min(int((u - systematic) / unsystematic * PICTURES), PICTURES - 1)
                    state, u = uniform(state)
                    if u * difficulty < 0.25:
                        if picture == target:
                            belief[:] = 0.0
                            belief[target] = 1.0
                        else:
                            scale = 1 / (1 - belief[picture])
                            belief[picture] = 0.0
                            for i in range(PICTURES):
                                belief[i] *= scale
                        done = belief[target] > 0.99
                else:
                    for i in range(PICTURES):
                        belief[i] = (belief[i] + BLUR) * retained
                dopamine *= 0.9
            ties = 0
            for i in range(PICTURES):
                ties += belief[i] == belief[target]
            tells = 1 / (1 + math.exp(-BRITTLENESS * (belief[target] - 1 / PICTURES)))
            state, u = uniform(state)
            if u < tells / ties + (1 - tells) / PICTURES:
                correct += 1
                dopamine += 1.0
        accuracy[subject] = correct / trials
    return accuracy.mean()


def mfft_numpy(subjects: int, trials: int) -> Any:
    """The same, vectorised over subjects; dopamine keeps each subject's trials in order."""
    rng = np.random.default_rng(1)
    systematic, unsystematic = math.exp(BRITTLENESS), math.exp(BRITTLENESS / 2)
    dopamine, correct, pictures = np.zeros(subjects), 0, np.arange(PICTURES)[:, None]
    for _ in range(trials):
        difficulty, target = rng.random(subjects) ** 2, rng.integers(PICTURES, size=subjects)
        belief = np.full((PICTURES, subjects), 1 / PICTURES)
        picture, done = np.full(subjects, -1), np.zeros(subjects, bool)
        for _ in range(MFFT_SECONDS):
            gap = np.abs(0.7 - dopamine)
            play = np.exp(BRITTLENESS * GEARING * gap * (gap > 0.3))
            u = rng.random(subjects) * (systematic + unsystematic + play)
            works = (u < systematic + unsystematic) & ~done
            drawn = ((u - systematic) / unsystematic * PICTURES).astype(int)
            picture = np.where(works, np.where(u < systematic, (picture + 1) % PICTURES, drawn), picture)
            informed = works & (rng.random(subjects) * difficulty < 0.25)
            belief *= ~(informed & ((pictures == picture) ^ (picture == target)))
            belief += BLUR * ~works
            belief /= belief.sum(axis=0)
            done |= belief.max(axis=0) > 0.99
            dopamine *= 0.9
        best = belief.max(axis=0)
        tells = 1 / (1 + np.exp(-BRITTLENESS * (best - 1 / PICTURES)))
        right = rng.random(subjects) < tells / (belief == best).sum(axis=0) + (1 - tells) / PICTURES
        dopamine += right
        correct += right.sum()
    return correct / (subjects * trials)


@numba.njit(inline="always")
def tick(rng: Generator, count: int, inputs: int) -> int:
    return rng.binomial(CONNECTIONS * count, 1 / CONNECTIONS) + inputs


@numba.njit(parallel=True)
def peak_sessions(generators: list[Generator], trials: int) -> Any:
    responses = np.zeros((len(generators), 3 * PEAK_INTERVAL))
    for subject in numba.prange(len(generators)):
        rng, memory = generators[np.int64(subject)], 0.0
        for _ in range(50):
            count = 0
            for _ in range(PEAK_INTERVAL):
                count = tick(rng, count, PEAK_INPUTS)
            memory += 0.1 * (count - memory)
        for _ in range(trials):
            count, window = 0, memory * (1 - 0.7 * rng.normal(1.0, 0.03))
            for step in range(3 * PEAK_INTERVAL):
                count = tick(rng, count, PEAK_INPUTS)
                responses[subject, step] += abs(count - memory) < window
    return responses[:, PEAK_INTERVAL - 1].mean() / trials


@numba.njit(parallel=True)
def bisection_sessions(generators: list[Generator], trials: int) -> Any:
    long = np.zeros((len(generators), len(PROBES)))
    for subject in numba.prange(len(generators)):
        rng, criterion = generators[np.int64(subject)], 50.0 * BISECTION_INPUTS
        for trial in range(1000):
            is_long, count = trial % 2 == 1, 0
            for _ in range(80 if is_long else 20):
                count = tick(rng, count, BISECTION_INPUTS)
            if (count > criterion) != is_long:
                criterion += 0.3 * (count - criterion)
        for probe in range(len(PROBES)):
            for _ in range(trials):
                count = 0
                for _ in range(PROBES[probe]):
                    count = tick(rng, count, BISECTION_INPUTS)
                long[subject, probe] += count > criterion
    return long[:, 2].mean() / trials


def generators(subjects: int) -> Any:
    return numba.typed.List(np.random.default_rng(1).spawn(subjects))


def peak_numba(subjects: int, trials: int) -> Any:
    """Response probability at the reinforced time."""
    return peak_sessions(generators(subjects), trials)


def bisection_numba(subjects: int, trials: int) -> Any:
    """Probability of a long response at 40 steps."""
    return bisection_sessions(generators(subjects), trials)


def clock_numpy(rng: Generator, shape: tuple[int, ...], steps: int, inputs: int) -> Iterator[Any]:
    count = np.zeros(shape, np.int64)
    for _ in range(steps):
        count = rng.binomial(CONNECTIONS * count, 1 / CONNECTIONS) + inputs
        yield count


def peak_numpy(subjects: int, trials: int) -> Any:
    rng, memory = np.random.default_rng(1), np.zeros((subjects, 1))
    *_, readings = clock_numpy(rng, (50, subjects, 1), PEAK_INTERVAL, PEAK_INPUTS)
    for reading in readings:
        memory += 0.1 * (reading - memory)
    window = memory * (1 - 0.7 * rng.normal(1.0, 0.03, (subjects, trials)))
    counts = clock_numpy(rng, (subjects, trials), 3 * PEAK_INTERVAL, PEAK_INPUTS)
    return [(np.abs(count - memory) < window).mean() for count in counts][PEAK_INTERVAL - 1]


def bisection_numpy(subjects: int, trials: int) -> Any:
    rng, criterion = np.random.default_rng(1), np.full(subjects, 50.0 * BISECTION_INPUTS)

    def read(shape: tuple[int, ...], steps: int) -> Any:
        *_, last = clock_numpy(rng, shape, steps, BISECTION_INPUTS)
        return last

    for short, long in zip(read((500, subjects), 20), read((500, subjects), 80), strict=True):
        criterion += 0.3 * (short - criterion) * (short > criterion)
        criterion += 0.3 * (long - criterion) * (long <= criterion)
    return [(read((trials, subjects), probe) > criterion).mean() for probe in PROBES.tolist()][2]


STEPS: dict[str, Callable[[int], int]] = {
    "mfft": lambda trials: trials * MFFT_SECONDS,
    "peak": lambda trials: (50 + 3 * trials) * PEAK_INTERVAL,
    "bisection": lambda trials: 500 * 100 + trials * int(PROBES.sum()),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=STEPS)
    parser.add_argument("--engine", choices=["numba", "numpy"], default="numba")
    parser.add_argument("--subjects", type=int, default=32)
    parser.add_argument("--trials", type=int, default=5000)
    args = parser.parse_args()
    run = globals()[f"{args.task}_{args.engine}"]
    run(2, 2)
    wall, cpu = time.perf_counter(), time.process_time()
    result = run(args.subjects, args.trials)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    steps = args.subjects * STEPS[args.task](args.trials)
    print(json.dumps({"seconds": wall, "cpu_seconds": cpu, "steps": steps, "result": float(result)}))


if __name__ == "__main__":
    main()
