"""The commands."""

from collections.abc import Mapping
from typing import Any

from . import _core
from ._arguments import Call, start
from ._result import Result

# The pieces that an executor gets, unless `shards` says otherwise.
SHARDS = 32


def _shard(record: str, call: Call, number: int, count: int, threads: int) -> bytes:
    return _core.Run.shard(record, call.frames, number, count, threads)


def _spread(run: _core.Run, call: Call, executor: Any, shards: int, threads: int) -> None:
    """Runs the shards on an executor. Retrying after a lost worker is the executor's job."""
    record, futures = run.record(), []
    try:
        for number in range(1, shards + 1):
            futures.append(executor.submit(_shard, record, call, number, shards, threads))
        run.merge([future.result() for future in futures])
    except BaseException:
        for future in futures:
            future.cancel()
        raise


def _run(command: list[str], positional: Any, keywords: dict[str, Any]) -> Result:
    executor, shards = keywords.pop("executor", None), keywords.pop("shards", None)
    out, force = keywords.pop("out", None), keywords.pop("force", False)
    if executor is not None and command[0] in ("predict", "reproduce", "import", "params"):
        raise ValueError(f"{command[0]} has no shards, so it cannot use an executor")
    if shards is not None and (executor is None or shards != int(shards) or not 1 <= shards <= 100_000):
        raise ValueError("shards must be a whole number from 1 to 100000, and needs an executor")
    count = 1 if executor is None else int(shards or SHARDS)
    run, call = start(command, positional, keywords, count)
    if executor is not None:
        _spread(run, call, executor, count, int(keywords.get("threads") or 1))
    result = Result(run)
    result._announce()
    if out is not None:
        result.save(out, force)
    return result


def _study(command: str, experiment: Any, keywords: dict[str, Any]) -> Result:
    if isinstance(experiment, Mapping):
        return _run([command], None, {**keywords, "config": experiment})
    return _run([command], experiment, keywords)


def simulate(task: str | None = None, **keywords: Any) -> Result:
    """Simulates subjects doing a task: mfft, choice-delay, peak or bisection.

    A parameter is a keyword, and `{"mean": 2.3, "sd": 0.4}` makes it differ between subjects. `sweep`
    maps parameters to their values, and `groups` maps names to what each group changes. `config` is
    an experiment file, or a dictionary like one. `executor` runs the shards elsewhere.

    >>> simulate("mfft", sweep={"memory_blur": [0, 0.03]}, trial_seconds=15).table().shape
    (2, 4)
    """
    return _run(["simulate"], task, keywords)


def predict(task: str | None = None, **keywords: Any) -> Result:
    """Works out a task's exact curves, with no sampling. The arguments are those of `simulate`.

    >>> predict("bisection", criterion=38, durations=[40]).table().p_long.round(2).tolist()
    [0.54]
    """
    return _run(["predict"], task, keywords)


def fit(task: str, data: Any = None, **keywords: Any) -> Result:
    """Fits models to data from a task: bisection, peak or mfft.

    `data` is a path, a pandas or polars data frame, a result, or a list of those. `where` is a test such
    as "block>1", a list of tests, or a dictionary of the values to keep.

    >>> trials = simulate("bisection", trials=40).table("trials")
    >>> fit("bisection", trials, model="logistic", lapse=0).table().status.tolist()
    ['ok']
    """
    return _run(["fit", task], data, keywords)


def import_medpc(files: Any = None, **keywords: Any) -> Result:
    """Cuts MED-PC text files into trials, for `fit("peak", ...)`.

    `trial_type` maps names to codes, as in `{"peak": "530:330:100"}` for start, end and response.
    """
    return _run(["import", "medpc"], files, keywords)


def import_events(data: Any = None, **keywords: Any) -> Result:
    """Cuts files or data frames of times and codes into trials. `trial_type` is as for `import_medpc`."""
    return _run(["import", "events"], data, keywords)


def power(experiment: Any = None, **keywords: Any) -> Result:
    """Finds how many subjects it takes to show a difference between an experiment's two groups.

    `experiment` is a file, or a dictionary like one.

    >>> study = {"task": "mfft", "groups": {"control": {}, "adhd": {"appetite_gain": 2.3}}}
    >>> power(study, subjects=[12], measure="accuracy", trials=20).table().power.tolist()
    [1.0]
    """
    return _study("power", experiment, keywords)


def recover(experiment: Any = None, **keywords: Any) -> Result:
    """Finds whether fits recover the parameters, and the model, that made an experiment's data.

    `experiment` is a file, or a dictionary like one.
    """
    return _study("recover", experiment, keywords)


def design(experiment: Any = None, **keywords: Any) -> Result:
    """Ranks an experiment's designs by how often they let the true theory win.

    `experiment` is a file, or a dictionary like one.
    """
    return _study("design", experiment, keywords)


def reproduce(**keywords: Any) -> Result:
    """Runs every published simulation, and tests each published claim. Only `out` writes a folder."""
    return _run(["reproduce"], None, keywords)


def params(task: str) -> Result:
    """Lists a task's parameters, with their defaults, ranges and meanings."""
    return _run(["params"], task, {})
