"""Population fits of bisection data, beside nutpie and NumPyro."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from timing import SCRATCH, Run, baseline, heading, product, short, show, verdict

MODELS = ["log-gaussian", "accumulator", "scalar-gaussian", "diffusion", "gaussian", "logistic"]
DURATIONS = np.geomspace(0.4, 1.6, 7)
TRIALS = 48


def synthetic(subjects: int) -> Path:
    """Writes the counts of subjects who differ, each in two conditions."""
    rng = np.random.default_rng(subjects)
    between, within = np.array([0.1, 0.25, 1.0]), np.array([0.05, 0.08, 0.3])
    linked = np.array([-0.2, -1.6, -3.0]) + between * rng.normal(size=(subjects, 1, 3))
    linked = linked + within * rng.normal(size=(subjects, 2, 3)) + np.array([[0, 0, 0], [0.1, 0, 0]])
    location, cv, lapse = (linked[..., k, None] for k in range(3))
    lapse = 0.3 * special.expit(lapse)
    chance = lapse / 2 + (1 - lapse) * special.ndtr((np.log(DURATIONS) - location) / np.exp(cv))
    index = pd.MultiIndex.from_product([range(subjects), [1, 2], DURATIONS], names=["subject", "condition", "duration"])
    path = SCRATCH / f"population-{subjects}.csv"
    pd.DataFrame({"long": rng.binomial(TRIALS, chance).ravel(), "total": TRIALS}, index).to_csv(path)
    return path


def fit(counts: Path, model: str, repeats: int = 3) -> Run:
    columns = "--response long --subject subject --by condition"
    return product(f"fit bisection {counts} {columns} --model {model} --table population", repeats=repeats)


def least_ess(run: Run) -> float:
    return min(float(row["ess"]) for row in run.rows())


def distance(run: Run, theirs: dict[str, Any]) -> float:
    """The greatest difference between the posterior means, in Monte Carlo standard errors."""
    rows, distances = run.rows(), []
    for k, parameter in enumerate(theirs["parameters"]):
        names = [f"mean[{k}]", f"effect[{k}, 0]", f"effect[{k}, 1]", f"between[{k}]", f"within[{k}]"]
        for row, name in zip((row for row in rows if row["parameter"] == parameter), names, strict=True):
            other = theirs["posterior"][name]
            error = math.sqrt(float(row["sd"]) ** 2 / float(row["ess"]) + other["sd"] ** 2 / other["ess_bulk"])
            distances.append(abs(float(row["estimate"]) - other["mean"]) / error)
    return max(distances)


def compare(files: list[str]) -> bool:
    """On a file of counts in two conditions, as population.py reads them, or else on synthetic ones."""
    counts = Path(files[0]).resolve() if files else synthetic(15)
    ours, agreed = fit(counts, MODELS[0]), True
    rate = least_ess(ours) / ours.seconds
    heading("sampler", "CPU seconds", "least effective draws", "a second", "ratio", "results")
    show("dopatime, whole process", short(ours.seconds), short(least_ess(ours)), short(rate), "", "")
    for engine in ("nutpie", "numpyro"):
        theirs = baseline("population.py", f"{counts} --engine {engine}", repeats=1)
        own_rate, apart = theirs["least_ess"] / theirs["seconds"], distance(ours, theirs)
        agreed &= apart < 4
        numbers = map(short, [theirs["seconds"], theirs["least_ess"], own_rate])
        show(engine, *numbers, f"{short(rate / own_rate)}×", f"{verdict(apart < 4)} ({apart:.1f} SE)")

    heading("model", "seconds", "over log-gaussian")
    for model in MODELS[1:]:
        seconds = fit(counts, model).seconds
        show(f"`{model}`", short(seconds), f"{seconds / ours.seconds:.1f}×")

    heading("subjects", "seconds", "ms a subject", "least effective draws", "peak MB")
    for subjects in (15, 60, 250, 1000):
        run = fit(synthetic(subjects), MODELS[0], repeats=1)
        show(subjects, *map(short, [run.seconds, 1e3 * run.seconds / subjects, least_ess(run), run.megabytes]))
    return agreed
