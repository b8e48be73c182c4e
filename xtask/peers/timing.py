"""Times dopatime through each interface, and prints tables in Markdown."""

import csv
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
PRODUCT = Path(sys.argv[1])
SCRATCH = PRODUCT.parent / "peers"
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
    runs, output = [], SCRATCH / "output"
    for _ in range(repeats):
        # A child's peak memory starts from its parent's, so a small process does the measuring.
        launcher = [sys.executable, "-S", str(HERE / "measure.py"), *command]
        with output.open("w") as file:
            done = subprocess.run(
                launcher,
                env=os.environ | single,
                cwd=SCRATCH,
                stdout=file,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        runs.append([float(number) for number in done.stderr.splitlines()[-1].split()])
    seconds, megabytes = min(runs)
    return Run(seconds, megabytes, output.read_text(encoding="utf-8"))


def product(arguments: str, threads: int = 1, repeats: int = REPEATS) -> Run:
    """The command line, as a whole process."""
    return run([str(PRODUCT), *arguments.split(), "--threads", str(threads)], repeats)


def crates(arguments: str, repeats: int = 1) -> float:
    """The seconds within a Rust program, with no table written out."""
    program = PRODUCT.parent / "examples" / PRODUCT.name.replace("dopatime", "timed")
    return float(run([str(program), str(repeats), *arguments.split()], 1).output)


def python(statement: str, repeats: int = 1) -> Run:
    """The seconds of a statement within a Python program, and that program's memory."""
    setup = "import timeit, dopatime, numpy as np, pandas as pd; pd.DataFrame({'a': ['b']})"
    timer = f"print(min(timeit.repeat({statement!r}, globals=globals(), number=1, repeat={repeats})))"
    done = run([sys.executable, "-c", f"{setup}; {timer}"], 1)
    return Run(float(done.output), done.megabytes, "")


def python_command(arguments: str) -> Run:
    """A command line's work in Python, as far as the data frame or the folder."""
    words, *options = f"{arguments} --threads 1".split(" --")
    function, *positional = words.split()
    if function == "import":
        function = f"import_{positional.pop(0)}"
    keywords: dict[str, Any] = {}
    for option in options:
        flag, _, value = option.partition(" ")
        name = flag.replace("-", "_")
        if name in ("set", "sweep", "where", "trial_type"):
            keywords.setdefault(name, []).append(value)
        else:
            keywords[name] = value or True
    call = f"dopatime.{function}(*{positional}, **{keywords})"
    return python(call if "out" in keywords else f"{call}.table()")


def baseline(script: str, arguments: str, repeats: int = 2) -> dict[str, Any]:
    """What a baseline says of itself, which leaves out start-up and compilation."""
    command = [sys.executable, "-B", str(HERE / script), *arguments.split()]
    return min((json.loads(run(command, 1).output) for _ in range(repeats)), key=lambda one: one["seconds"])


def show(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    show(*cells)
    show(*["---"] * len(cells))


def short(number: float) -> str:
    """Two or three significant digits, with no exponent."""
    return f"{float(f'{number:.3g}'):,.0f}" if number >= 99.5 else f"{number:.2g}" if number < 10 else f"{number:.0f}"


def verdict(agrees: bool) -> str:
    return "agree" if agrees else "DISAGREE"
