"""Runs dopatime beside the baselines, checks that their results agree, and prints the ratios.

    python compare.py PATH_TO_DOPATIME [PART [WORD...]]

PART is headlines, bootstraps, populations, reproduction, choice, experiments, interfaces, simulations or
analyses. In the last two, words pick the cases whose names contain them, and populations takes a file of
counts. Speed is reported and never judged: the exit code is non-zero only when results disagree.
"""

import math
import shutil
import sys
from dataclasses import dataclass

import cases
import choice
import populations
import reproduction
from baselines import STEPS
from timing import HERE, SCRATCH, baseline, crates, heading, product, python, short, show, verdict

FIXTURES = HERE.parents[1] / "fixtures"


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


def headlines() -> bool:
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
            f"{verdict(agrees)} ({max(distances):.1f} SE)",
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

    heading("2000 studies of 12 + 12 children", "seconds", "ns a step", "simulating their trials, seconds")
    for name, flags in [("alike", "--set detection=0.25 --set adhd.appetite_gain=2.3"), ("all different", "")]:
        study = f"--config {FIXTURES / 'examples/mfft-groups.toml'} {flags}"
        one, plain = (
            product(f"power {study} --subjects 12 --studies 2000"),
            product(f"simulate {study} --set subjects=24000"),
        )
        show(name, short(one.seconds), short(1e9 * one.seconds / (2000 * 24 * 20 * 30)), short(plain.seconds))

    heading("whole process, one thread", "seconds", "peak MB")
    out = "reproduction"
    for arguments in ["simulate bisection", "predict peak", f"reproduce --force --out {out}"]:
        one = product(arguments)
        show(f"`{arguments.split(' --force')[0]}`", f"{one.seconds:.3g}", f"{one.megabytes:.0f}")
    return True


def bootstraps() -> bool:
    counts = FIXTURES / "reference/psychometric-counts.csv"
    theirs, agreed = baseline("bootstrap.py", f"{counts} 1000"), True
    each = theirs["seconds"] / theirs["refits"]
    heading("bootstrap refit", "µs", "ratio", "results")
    show("SciPy: gaussian, no lapses", short(1e6 * each), "", "")
    for model in [
        "gaussian --lapse 0",
        "accumulator",
        "scalar-gaussian",
        "diffusion",
        "log-gaussian",
        "gaussian",
        "logistic",
    ]:
        run, result = product(f"fit bisection {counts} --response long --model {model} --bootstrap 50000"), ""
        if "lapse" in model:
            ours = [float(run.rows()[0][f"bisection_point{end}"]) for end in ("", "_low", "_high")]
            # The ends of an interval from 1000 refits have a standard error of 1.3.
            agreed = abs(ours[0] - theirs["result"]) < 0.01 and math.dist(ours[1:], theirs["interval"]) < 6
            result = verdict(agreed)
        show(f"`{model}`", short(1e6 * run.seconds / 50000), f"{short(each * 50000 / run.seconds)}×", result)
    return agreed


def interfaces() -> bool:
    counts = FIXTURES / "reference/psychometric-counts.csv"
    heading("a small call, ms", "crates", "Python", "with its data frame")
    for arguments, call in [
        ("predict bisection --set criterion=38", "predict('bisection', criterion=38"),
        (
            f"fit bisection {counts} --response long --bootstrap 0",
            f"fit('bisection', {str(counts)!r}, response='long', bootstrap=0",
        ),
    ]:
        times = [python(f"dopatime.{call}, threads=1){more}", 300).seconds for more in ("", ".table()")]
        show(" ".join(arguments.split()[:2]), *(short(1e3 * seconds) for seconds in [crates(arguments, 300), *times]))
    heading("MFFT, 4096 subjects", "ns a step")
    settings, steps = "trial_seconds=15, threads=1", 4096 * STEPS["mfft"](5000)
    for name, seconds in [
        ("command line", product(f"simulate mfft {HEADLINES[0].settings} --set subjects=4096").seconds),
        (
            "`simulate` in Python",
            python(f"dopatime.simulate('mfft', appetite_gain=2.3, subjects=4096, {settings}).table()", 3).seconds,
        ),
        (
            "`simulate_array`",
            python(f"dopatime.simulate_array('mfft', 'appetite_gain', np.linspace(2, 3, 4096), {settings})", 3).seconds,
        ),
    ]:
        show(name, f"{1e9 * seconds / steps:.2f}")
    return True


def main() -> None:
    parts = {
        "headlines": headlines,
        "bootstraps": bootstraps,
        "populations": lambda: populations.compare(sys.argv[3:]),
        "reproduction": reproduction.compare,
        "choice": choice.compare,
        "experiments": experiments,
        "interfaces": interfaces,
        "simulations": lambda: cases.compare(cases.simulations(), sys.argv[3:]),
        "analyses": lambda: cases.compare(cases.analyses(), sys.argv[3:]),
    }
    if not set(sys.argv[2:3]) <= set(parts):
        sys.exit(f"there is no part `{sys.argv[2]}` (choose from {', '.join(parts)})")
    SCRATCH.mkdir(exist_ok=True)
    try:
        agreements = [parts[name]() for name in sys.argv[2:3] or parts]
    finally:
        shutil.rmtree(SCRATCH)
    if not all(agreements):
        sys.exit("dopatime and a baseline disagree")


if __name__ == "__main__":
    main()
