"""Runs dopatime beside the baselines, checks that their results agree, and prints the ratios.

    python compare.py PATH_TO_DOPATIME [WORD...]

Words pick the cases whose names contain them. Speed is reported and never judged: the exit code is
non-zero only when results disagree.
"""

import csv
import io
import json
import math
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baselines import STEPS

HERE = Path(__file__).parent
REPEATS = 3


@dataclass
class Run:
    """A whole process."""

    seconds: float
    megabytes: float
    output: str

    def rows(self) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.output)))


def run(command: list[str], repeats: int = REPEATS) -> Run:
    """The fastest of several runs."""
    single = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    runs = []
    for _ in range(repeats):
        # A child's peak memory starts from its parent's, so a small process does the measuring.
        launcher = [sys.executable, "-S", str(HERE / "measure.py"), *command]
        done = subprocess.run(launcher, env=os.environ | single, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        seconds, megabytes = map(float, done.stderr.splitlines()[-1].split())
        runs.append(Run(seconds, megabytes, done.stdout))
    return min(runs, key=lambda one: one.seconds)


def product(arguments: str, threads: int = 1, repeats: int = REPEATS) -> Run:
    return run([sys.argv[1], *arguments.split(), "--threads", str(threads)], repeats)


def baseline(script: str, arguments: str) -> dict[str, Any]:
    """What a baseline says of itself, which leaves out start-up and compilation."""
    command = [sys.executable, "-B", str(HERE / script), *arguments.split()]
    return min((json.loads(run(command, 1).output) for _ in range(2)), key=lambda one: one["seconds"])


def show(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    show(*cells)
    show(*["---"] * len(cells))


@dataclass
class Headline:
    task: str
    settings: str
    subjects: int
    row: int
    column: str
    # For Numba and for NumPy: subjects and trials. NumPy is at its best with many subjects.
    sizes: tuple[tuple[int, int], tuple[int, int]]


HEADLINES = [
    Headline(
        "mfft", "--set trial_seconds=15 --set appetite_gain=2.3", 10240, 0, "accuracy", ((2048, 5000), (4096, 200))
    ),
    Headline("peak", "--set interval=100", 768, 99, "p_respond", ((16, 5000), (16, 5000))),
    Headline("bisection", "", 30000, 2, "p_long", ((64, 500), (64, 500))),
]


def simulations() -> bool:
    heading("task", "Numba, ns a step", "NumPy", "dopatime", "ratio", "two threads", "peak MB", "results")
    agreed = True
    for case in HEADLINES:
        command = f"simulate {case.task} {case.settings}"
        speeds, distances = [], []
        for engine, (subjects, trials) in zip(["numba", "numpy"], case.sizes, strict=True):
            theirs = baseline("baselines.py", f"{case.task} --engine {engine} --subjects {subjects} --trials {trials}")
            speeds.append(1e9 * theirs["seconds"] / theirs["steps"])
            # With 16 times the subjects, our standard error is a quarter of theirs.
            row = product(f"{command} --set subjects={16 * subjects} --set trials={trials}", repeats=1).rows()[case.row]
            distances.append(abs(float(row[case.column]) - theirs["result"]) / (float(row["se"]) * math.sqrt(17)))
        one, two = (product(f"{command} --set subjects={case.subjects}", threads) for threads in (1, 2))
        ours = 1e9 * one.seconds / (case.subjects * STEPS[case.task](5000))
        agrees = max(distances) < 4 and one.output == two.output
        agreed &= agrees
        show(
            case.task,
            *(f"{speed:.3g}" for speed in [*speeds, ours]),
            f"{min(speeds) / ours:.1f}×",
            f"{one.seconds / two.seconds:.2f}×",
            f"{two.megabytes:.0f}",
            f"{'agree' if agrees else 'DISAGREE'} ({max(distances):.1f} SE)",
        )
    return agreed


def experiments() -> bool:
    mfft = "simulate mfft --set trial_seconds=15"
    steps = 10000 * STEPS["mfft"](5000)
    heading("MFFT, 10,000 subjects", "ns a step", "peak MB")
    for name, arguments in [
        ("all alike", f"{mfft} --set appetite_gain=2.3 --set subjects=10000"),
        ("100 × 100 sweep", f"{mfft} --sweep appetite_gain=1:3:100 --sweep memory_blur=0:0.05:100"),
        ("all different", f"{mfft} --config {HERE / 'varied.toml'}"),
    ]:
        one = product(arguments)
        show(name, f"{1e9 * one.seconds / steps:.2f}", f"{one.megabytes:.0f}")

    heading("whole process, one thread", "seconds", "peak MB")
    out = Path(sys.argv[1]).parent / "peers-reproduction"
    for arguments in ["simulate bisection", "predict peak", f"reproduce --force --out {out}"]:
        one = product(arguments)
        show(f"`{arguments.split(' --force')[0]}`", f"{one.seconds:.3g}", f"{one.megabytes:.0f}")
    return True


def main() -> None:
    cases = [case for case in (simulations, experiments) if any(w in case.__name__ for w in sys.argv[2:] or [""])]
    agreements = [case() for case in cases]
    if not all(agreements):
        sys.exit("dopatime and a baseline disagree")


if __name__ == "__main__":
    main()
