"""Baselines at any settings: the models in Numba, and the analyses in SciPy, Numba and pandas.

Each model returns a value for each subject, which is one point of dopatime's main table.
"""

import math
import re
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pandas as pd
from baselines import uniform
from numpy.random import Generator
from scipy import optimize


@numba.njit(fastmath=True)
def mfft(
    subjects: int,
    trials: int,
    trial_seconds: int = 15,
    pictures: int = 6,
    learning_rate: float = 1.0,
    discount: float = 1.0,
    appetite_gain: float = 2.3,
    on_brittleness: bool = False,
) -> Any:
    """Accuracy. Once the search is done, the rest of a trial is taken in one stride."""
    accuracy, belief = np.empty(subjects), np.empty(pictures)
    worth = discount ** np.arange(trial_seconds - 1.0, -1.0, -1.0)
    calm = np.exp(-3 * worth), np.exp(-6 * worth)
    kept = 1 / (1 + pictures * 0.008)
    blurs, decays = kept ** np.arange(trial_seconds + 1.0), 0.9 ** np.arange(trial_seconds + 1.0)
    for subject in range(subjects):
        state = np.uint64(subject + 1) * np.uint64(0xD1342543DE82EF95)
        dopamine, correct = 0.0, 0
        for _ in range(trials):
            state, u = uniform(state)
            difficulty = u * u
            state, u = uniform(state)
            target, picture, second = int(u * pictures), -1, 0
            belief[:] = 1 / pictures
            while second < trial_seconds and belief[target] <= 0.99:
                unsystematic, play, gap = calm[0][second], calm[1][second], abs(0.7 - dopamine)
                if gap > 0.3 and on_brittleness:
                    unsystematic = math.exp(-3 * worth[second] / (1 + appetite_gain * gap))
                    play = unsystematic * unsystematic
                elif gap > 0.3 and appetite_gain > 0:
                    play *= math.exp(6 * appetite_gain * gap)
                state, u = uniform(state)
                u *= 1 + unsystematic + play
                if u < 1 + unsystematic:
                    picture = (
                        (picture + 1) % pictures if u < 1 else min(int((u - 1) / unsystematic * pictures), pictures - 1)
                    )
                    state, u = uniform(state)
                    if u * difficulty < 0.25:
                        scale = 1 - learning_rate if picture == target else 1 / (1 - learning_rate * belief[picture])
                        for i in range(pictures):
                            belief[i] *= scale
                        belief[picture] += learning_rate * (1 if picture == target else -belief[picture])
                else:
                    for i in range(pictures):
                        belief[i] = (belief[i] + 0.008) * kept
                dopamine *= 0.9
                second += 1
            ties = 0
            for i in range(pictures):
                ties += belief[i] == belief[target]
            dopamine *= decays[trial_seconds - second]
            tells = 1 / (1 + math.exp(-6 * (belief[target] - 1 / pictures) * blurs[trial_seconds - second]))
            state, u = uniform(state)
            if u < tells / ties + (1 - tells) / pictures:
                correct += 1
                dopamine += 1.0
        accuracy[subject] = correct / trials
    return accuracy


@numba.njit(inline="always")
def reading(rng: Generator, steps: int, inputs: int, connections: int) -> int:
    count = 0
    for _ in range(steps):
        count = rng.binomial(connections * count, 1 / connections) + inputs
    return count


@numba.njit
def peak(
    rng: Generator,
    subjects: int,
    trials: int,
    interval: int = 100,
    inputs: int = 10,
    connections: int = 5,
    gap_start: int = 0,
    gap_steps: int = 0,
    gap_retention: float = 1.0,
) -> Any:
    """The chance of a response at the interval."""
    responses = np.zeros((subjects, 3 * interval))
    for subject in range(subjects):
        memory = 0.0
        for _ in range(50):
            memory += 0.1 * (reading(rng, interval, inputs, connections) - memory)
        for _ in range(trials):
            count, window = 0, memory * (1 - 0.7 * rng.normal(1.0, 0.03))
            for step in range(3 * interval):
                if gap_start <= step < gap_start + gap_steps:
                    count = rng.binomial(connections * count, gap_retention / connections)
                else:
                    count = rng.binomial(connections * count, 1 / connections) + inputs
                    responses[subject, step] += abs(count - memory) < window
    return responses[:, interval - 1] / trials


@numba.njit
def bisection(rng: Generator, subjects: int, trials: int, inputs: int = 5, connections: int = 5) -> Any:
    """The chance of a long answer at 40 steps."""
    long = np.zeros((subjects, 7))
    for subject in range(subjects):
        criterion = 50.0 * inputs
        for trial in range(1000):
            count = reading(rng, 80 if trial % 2 else 20, inputs, connections)
            if (count > criterion) != (trial % 2 == 1):
                criterion += 0.3 * (count - criterion)
        for probe in range(7):
            for _ in range(trials):
                count = reading(rng, 20 + 10 * probe, inputs, connections)
                long[subject, probe] += (count > criterion) + 0.5 * (count == criterion)
    return long[:, 2] / trials


@numba.njit(fastmath=True)
def choice_delay(subjects: int, trials: int, discount: float = 0.98, learning_rate: float = 1.0) -> Any:
    """The share of choices of the large reward, after 2000 forced trials if the learner needs them."""
    shares, delays = np.empty(subjects), (2, 30)
    practice = 62 if learning_rate == 1 else 2000
    for subject in range(subjects):
        state, values, large = np.uint64(subject + 1) * np.uint64(0xD1342543DE82EF95), np.zeros((2, 31)), 0
        for trial in range(practice + trials):
            state, u = uniform(state)
            choice = trial % 2 if trial < practice else int(u * (1 + math.exp(6 * (values[0, 0] - values[1, 0]))) < 1)
            own, delay = values[choice], delays[choice]
            for second in range(delay):
                own[second] += learning_rate * (discount * own[second + 1] - own[second])
            own[delay] += learning_rate * (1 + choice - own[delay])
            large += choice * (trial >= practice)
        shares[subject] = large / trials
    return shares


@numba.njit
def runs(trial: Any, time: Any, length: float) -> Any:
    """Each trial's start and stop, from its rows of responses."""
    found, first = np.full((trial.max(), 2), np.nan), 0
    for end in range(1, len(trial) + 1):
        if end == len(trial) or trial[end] != trial[first]:
            rate, start, best = (end - first) / length, first, 0.0
            for stop in range(first, end if end - first > 3 else first):
                if stop - start - rate * (time[stop] - time[start]) < -1e-9:
                    start = stop
                excess = stop - start + 1 - rate * (time[stop] - time[start])
                if excess > best + 1e-9:
                    best, found[trial[first] - 1, 0], found[trial[first] - 1, 1] = excess, time[start], time[stop]
            first = end
    return found


def peak_trials(path: Path) -> float:
    """The mean start, from a file of responses."""
    rows = pd.read_csv(path, usecols=["trial", "time"])
    return float(np.nanmean(runs(rows.trial.to_numpy(), rows.time.to_numpy(float), 300.0)[:, 0]))


def peak_curve(path: Path, resamples: int) -> float:
    """The peak time of a Gaussian with a base and a ramp, with a bootstrap over trials."""
    rows, times = pd.read_csv(path).dropna(), np.arange(1.0, 301.0)
    counts = np.zeros((rows.trial.max(), 300))
    np.add.at(counts, (rows.trial - 1, rows.time.astype(int) - 1), 1)

    def fit(total: Any, start: Any) -> Any:
        def loss(x: Any) -> Any:
            z = (times - x[3] * 100) / (x[4] * 100)
            bell = np.exp(-z * z / 2)
            rate = x[0] + x[1] * times / 300 + x[2] * bell + 1e-9
            miss, pull = 1 - total / rate, x[2] * bell * z / x[4]
            return (rate - total * np.log(rate)).sum(), np.array(
                [np.ones(300), times / 300, bell, pull, pull * z]
            ) @ miss

        return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * 4 + [(0.01, 3)]).x

    best, rng = fit(counts.mean(axis=0), [0.01, 0.01, 0.8, 1, 0.3]), np.random.default_rng(1)
    for _ in range(resamples):
        fit(
            np.bincount(rng.integers(len(counts), size=len(counts)), minlength=len(counts)) @ counts / len(counts), best
        )
    return float(100 * best[3])


def tally(path: Path) -> float:
    """The trials in a file of bisection answers, after counting them by duration."""
    rows = pd.read_excel(path) if path.suffix == ".xlsx" else pd.read_csv(path, usecols=["duration", "response"])
    return float(rows.groupby("duration").response.agg(["sum", "size"])["size"].sum())


def cut(events: Any) -> float:
    """The responses in whole trials, after writing them out."""
    rows, trial, start = [], 0, None
    times: list[float] = []
    for time, code in events:
        if code == 530:
            start, times = time, []
        elif code == 100 and start is not None:
            times.append((time - start) / 10)
        elif code == 330 and start is not None:
            trial += 1
            rows += [f"{trial},{(time - start) / 10},{one}\n" for one in times]
            start = None
    return float("".join(rows).count("\n"))


def medpc(path: Path) -> float:
    return cut((int(time), int(code)) for time, code in re.findall(r"(\d+)\.(\d{3})", path.read_text()))


def events(path: Path) -> float:
    rows = pd.read_csv(path)
    return cut(zip(rows.time.tolist(), rows.code.tolist(), strict=True))
