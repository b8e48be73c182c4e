"""Every task, fit, reader, table and report at three sizes, with settings that nothing was tuned on."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import general
import numpy as np
import pandas as pd
from timing import SCRATCH, Run, crates, heading, product, python_command, short, show, verdict

# What a baseline returns: its seconds at the largest size, and whether it agrees with that run of ours.
Rival = Callable[[Run], tuple[float, bool]]


@dataclass
class Case:
    name: str
    # The arguments for a size, which is in whatever unit the name gives.
    command: Callable[[int], str]
    usual: int
    rival: Rival | None = None


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def model(name: str, task: str, usual: int, share: int, row: int, trials: int = 5000, **settings: Any) -> Case:
    """A simulation whose size is its subjects. The baseline runs `share` of them, and is scaled up."""
    ours = {key: value for key, value in settings.items() if key != "on_brittleness"}
    ours |= {"appetite_target": "brittleness"} if "on_brittleness" in settings else {}
    base: dict[str, dict[str, Any]] = {"mfft": {"trial_seconds": 15, "appetite_gain": 2.3}, "peak": {"interval": 100}}
    ours = base.get(task, {}) | ours
    flags = " ".join(f"--set {key}={value}" for key, value in (ours | {"trials": trials}).items())
    function = getattr(general, task.replace("-", "_"))
    function = partial(function, np.random.default_rng(1)) if task in ("peak", "bisection") else function

    def rival(run: Run) -> tuple[float, bool]:
        function(1, 1, **settings)
        seconds, values = timed(lambda: function(share, trials, **settings))
        *_, value, se = map(float, run.rows()[row].values())
        spread = max(se * math.sqrt(10 * usual), values.std())
        return seconds * 10 * usual / share, abs(value - values.mean()) <= 4.5 * math.hypot(
            se, spread / math.sqrt(share)
        )

    return Case(f"{task}, {name}", lambda size: f"simulate {task} {flags} --set subjects={size}", usual, rival)


def lone(task: str, settings: str, usual: int, function: Callable[[int], Any], share: int) -> Case:
    """One subject, whose size is its trials."""

    def rival(run: Run) -> tuple[float, bool]:
        function(1)
        seconds, (value,) = timed(lambda: function(share))
        return seconds * 10 * usual / share, any(
            abs(float(list(row.values())[-2]) - value) < 0.15 for row in run.rows()
        )

    return Case(
        f"{task}, one subject (trials)", lambda size: f"simulate {task} {settings} --set trials={size}", usual, rival
    )


def simulations() -> Iterator[Case]:
    yield model("3 pictures", "mfft", 128, 128, 0, pictures=3)
    yield model("12 pictures", "mfft", 128, 128, 0, pictures=12)
    yield model("120 s", "mfft", 32, 64, 0, trial_seconds=120)
    yield model("120 s, no appetite", "mfft", 128, 128, 0, trial_seconds=120, appetite_gain=0.0)
    yield model("learning rate 0.6", "mfft", 128, 128, 0, learning_rate=0.6)
    yield model("discount 0.95", "mfft", 128, 128, 0, discount=0.95)
    yield model("appetite on brittleness", "mfft", 128, 128, 0, on_brittleness=True)
    yield model("10 trials", "mfft", 100_000, 100_000, 0, trials=10)
    yield lone("mfft", "--set trial_seconds=15 --set appetite_gain=2.3", 10**6, partial(general.mfft, 1), 10**6)
    yield model("defaults", "choice-delay", 200, 200, 0, discount=0.98)
    yield model("learning rate 0.3", "choice-delay", 200, 200, 0, discount=0.98, learning_rate=0.3)
    yield model("interval 5", "peak", 200, 100, 4, interval=5)
    yield model("interval 3000", "peak", 4, 6, 2999, trials=200, interval=3000)
    yield model("1 input", "peak", 16, 6, 99, inputs=1)
    yield model("200 inputs", "peak", 12, 6, 99, inputs=200)
    yield model("2 connections", "peak", 16, 6, 99, connections=2)
    yield model("50 connections", "peak", 16, 6, 99, connections=50)
    yield model("gap", "peak", 16, 6, 99, gap_start=30, gap_steps=20, gap_retention=0.99)
    yield model("10 trials", "peak", 2000, 500, 99, trials=10)
    rng = np.random.default_rng(2)
    yield lone("peak", "--set interval=20", 10**6, lambda trials: general.peak(rng, 1, trials, 20), 10**5)
    yield model("1 input", "bisection", 500, 6, 2, inputs=1)
    yield model("200 inputs", "bisection", 500, 6, 2, inputs=200)
    yield model("2 connections", "bisection", 500, 6, 2, connections=2)
    yield model("50 connections", "bisection", 500, 6, 2, connections=50)
    yield model("10 trials", "bisection", 100_000, 100, 2, trials=10)
    yield lone("bisection", "", 10**6, partial(general.bisection, rng, 1), 20_000)


def data(kind: str, size: int) -> str:
    """Writes a synthetic file of about `size` rows, and returns its name."""
    path = SCRATCH / f"{size}-{kind}"
    if path.exists():
        return path.name
    if kind == "answers.xlsx":
        pd.read_csv(SCRATCH / data("answers.csv", size)).to_excel(path, index=False)
    elif kind in ("events.csv", "medpc.txt"):
        codes = np.resize([530, *[100] * 40, 330, 100, 10], size).tolist()
        rows = zip(range(0, 7 * size, 7), codes, strict=True)
        if kind == "events.csv":
            path.write_text("time,code\n" + "".join(f"{time},{code}\n" for time, code in rows))
        else:
            values = [f"{time:9}.{code:03}" for time, code in rows]
            path.write_text(
                "Subject: 1\nC:\n" + "".join(f"{i}:{''.join(values[i : i + 5])}\n" for i in range(0, size, 5))
            )
    else:
        command = {
            "answers.csv": f"bisection --set trials={size // 7 + 1} --table trials",
            "subjects.csv": f"bisection --set trials=20 --set subjects={size} --table subjects",
            "responses.csv": f"peak --set interval=100 --set trials={size // 64 + 1} --table responses",
            "scores.csv": f"mfft --set appetite_gain=2.3 --set trials=20 --set subjects={size} --table subjects",
        }[kind]
        path.write_text(product(f"simulate {command}", repeats=1).output)
    return path.name


def reader(
    name: str, kind: str, command: str, usual: int, theirs: Callable[[Any], float], ours: Callable[[Run], float]
) -> Case:
    def rival(run: Run) -> tuple[float, bool]:
        theirs(SCRATCH / data(kind, max(usual // 100, 1)))
        seconds, value = timed(partial(theirs, SCRATCH / data(kind, 10 * usual)))
        return seconds, math.isclose(value, ours(run), rel_tol=1e-3)

    return Case(name, lambda size: command.format(data(kind, size)), usual, rival)


def table(task: str, name: str, settings: str, usual: int) -> Case:
    """The baseline only writes the finished table, with pandas."""

    def rival(run: Run) -> tuple[float, bool]:
        frame = pd.read_csv(SCRATCH / "output", nrows=200_000)
        seconds, text = timed(lambda: frame.to_csv(index=False))
        return seconds * run.output.count("\n") / text.count("\n"), True

    return Case(
        f"{task} {name} table (subjects)",
        lambda size: f"simulate {task} {settings} --set subjects={size} --table {name}",
        usual,
        rival,
    )


def analyses() -> Iterator[Case]:
    def first(column: str) -> Callable[[Run], float]:
        return lambda run: float(run.rows()[0][column])

    def starts(run: Run) -> float:
        return float(np.mean([float(row["start"]) for row in run.rows() if row["start"]]))

    def lines(run: Run) -> float:
        return run.output.count("\n") - 1

    cut = "--tick 0.1 --trial-type a=530:330:100"
    yield reader(
        "read CSV (rows)", "answers.csv", "fit bisection {} --bootstrap 0", 10**6, general.tally, first("trials")
    )
    yield reader(
        "read xlsx (rows)", "answers.xlsx", "fit bisection {} --bootstrap 0", 10**4, general.tally, first("trials")
    )
    yield reader(
        "start and stop (rows)", "responses.csv", "fit peak {} --table trials", 10**6, general.peak_trials, starts
    )
    curve = partial(general.peak_curve, resamples=1000)
    yield reader(
        "peak curve, bootstrapped (rows)",
        "responses.csv",
        "fit peak {} --model gaussian",
        10**4,
        curve,
        first("peak_time"),
    )
    yield reader(
        "import medpc (events)", "medpc.txt", f"import medpc {{}} --array C {cut}", 10**5, general.medpc, lines
    )
    yield reader("import events (events)", "events.csv", f"import events {{}} {cut}", 10**5, general.events, lines)
    yield Case(
        "fit bisection (subjects)", lambda size: f"fit bisection {data('subjects.csv', size)} --subject subject", 10
    )
    yield Case("fit mfft (children)", lambda size: f"fit mfft {data('scores.csv', size)}", 100)
    yield table("mfft", "trials", "--set trials=100", 500)
    yield table("mfft", "steps", "--set trials=10", 500)
    yield table("choice-delay", "steps", "--set trials=100", 50)
    yield table("peak", "responses", "--set trials=10", 100)
    yield table("bisection", "subjects", "--set trials=10 --set criterion=40", 20_000)
    yield Case("predict peak (steps)", lambda size: f"predict peak --set interval={size}", 100)
    yield Case(
        "report (cells)",
        lambda size: f"simulate mfft --set trials=100 --sweep appetite_gain=0:3:{size + 1} --out out --force",
        100,
    )


def compare(cases: Iterator[Case], words: list[str]) -> bool:
    columns = [f"{size}: crates / command / Python, ms" for size in ("1/100", "usual", "10×")]
    heading("case", "usual size", *columns, "MB at 10×: command / Python", "baseline at 10×, ms", "ratio", "results")
    agreed = True
    for case in (case for case in cases if any(word in case.name for word in words or [""])):
        cells = []
        for size in (max(case.usual // 100, 1), case.usual, 10 * case.usual):
            arguments = case.command(size)
            inside, python = crates(arguments), python_command(arguments)
            run = product(arguments, repeats=1 if inside > 1 else 2)
            cells.append(" / ".join(short(1e3 * seconds) for seconds in (inside, run.seconds, python.seconds)))
        rival = ["", "", ""]
        if case.rival:
            seconds, agrees = case.rival(run)
            agreed &= agrees
            rival = [
                short(1e3 * seconds),
                f"{short(seconds / run.seconds)}×",
                "" if " table " in case.name else verdict(agrees),
            ]
        show(case.name, f"{case.usual:,}", *cells, f"{run.megabytes:.0f} / {python.megabytes:.0f}", *rival)
    return agreed
