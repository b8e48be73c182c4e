"""The commands."""

from typing import Any

from ._arguments import Call, keywords_of
from ._core import Command, Run
from ._executors import count_shards, run_shards
from ._result import Result


def _run(command: Command, keywords: dict[str, Any], task: str | None = None, data: Any = None) -> Result:
    executor = keywords.pop("executor", None)
    if executor is not None and "shard" not in keywords_of(command):
        raise ValueError(f"{command.words[0]} has no shards, so it cannot use an executor")
    shards = count_shards(executor, keywords.pop("shards", None))
    out = keywords.pop("out", None)
    force = keywords.pop("force", False)

    call = Call(command, keywords, task, data)
    run = Run(call, shards)
    if executor is not None:
        run_shards(run, executor, shards, threads=call.options.get("threads", 1))
    result = Result(run)
    result._announce(result.notes)
    if out is not None:
        result.save(out, force)
    return result


def _study(command: Command, experiment: Any, keywords: dict[str, Any]) -> Result:
    if experiment is not None:
        if keywords.get("config") is not None:
            raise ValueError("give the experiment once: as the first argument, or as config")
        keywords["config"] = experiment
    return _run(command, keywords)


def simulate(task: str | None = None, **keywords: Any) -> Result:
    """Simulates subjects doing a task, such as mfft, peak or bisection.

    A parameter is a keyword, and `{"mean": 2.3, "sd": 0.4}` makes it differ between subjects. `sweep`
    maps parameters to their values, and `groups` maps names to what each group changes. `conditions`
    does the same for conditions that every subject does, where `{"add": 0.1, "sd": 0.05}` shifts the
    subject's own value. With `model`, subjects follow that model of `fit`. `config` is an experiment
    file, or a dictionary like one. `executor` runs the shards elsewhere.

    >>> simulate("mfft", sweep={"memory_blur": [0, 0.03]}, trial_seconds=15).table().shape
    (2, 4)
    """
    return _run(Command.simulate(), keywords, task)


def predict(task: str | None = None, **keywords: Any) -> Result:
    """Works out a task's exact curves, with no sampling. The arguments are those of `simulate`.

    >>> predict("bisection", criterion=38, durations=[40]).table().p_long.round(2).tolist()
    [0.54]
    """
    return _run(Command.predict(), keywords, task)


def fit(task: str, data: Any = None, **keywords: Any) -> Result:
    """Fits models to data from a task, such as bisection, peak or mfft.

    `data` is a path, a pandas, polars or Arrow table, a result, or a list of those. `where` is a test such
    as "block>1", a list of tests, or a dictionary of the values to keep. `order` maps columns to their
    levels, as in `{"drug": ["placebo", "stimulant"]}`.

    >>> trials = simulate("bisection", trials=40).table("trials")
    >>> fit("bisection", trials, model="logistic", lapse=0).table().status.tolist()
    ['ok']
    """
    return _run(Command.fit(task), keywords, data=data)


def import_medpc(files: Any = None, **keywords: Any) -> Result:
    """Cuts MED-PC text files into trials, for `fit("peak", ...)`.

    `trial_type` maps names to codes, as in `{"peak": "530:330:100"}` for start, end and response.
    """
    return _run(Command.import_medpc(), keywords, data=files)


def import_events(data: Any = None, **keywords: Any) -> Result:
    """Cuts files or data frames of times and codes into trials. `trial_type` is as for `import_medpc`."""
    return _run(Command.import_events(), keywords, data=data)


def power(experiment: Any = None, **keywords: Any) -> Result:
    """Finds how many subjects it takes to show a difference between an experiment's groups or conditions.

    `experiment` is a file, or a dictionary like one.

    >>> study = {"task": "mfft", "groups": {"control": {}, "adhd": {"appetite_gain": 2.3}}}
    >>> power(study, subjects=[12], measure="accuracy", trials=20).table().power.tolist()
    [1.0]
    """
    return _study(Command.power(), experiment, keywords)


def recover(experiment: Any = None, **keywords: Any) -> Result:
    """Finds whether fits recover the parameters, and the model, that made an experiment's data.

    `experiment` is a file, or a dictionary like one.
    """
    return _study(Command.recover(), experiment, keywords)


def design(experiment: Any = None, **keywords: Any) -> Result:
    """Ranks an experiment's designs by how often they let the true theory win.

    `experiment` is a file, or a dictionary like one.
    """
    return _study(Command.design(), experiment, keywords)


def reproduce(**keywords: Any) -> Result:
    """Runs every published simulation, and tests each published claim. Only `out` writes a folder."""
    return _run(Command.reproduce(), keywords)


def params(task: str, model: str | None = None) -> Result:
    """Lists a task's parameters, or those of subjects who follow one of its fitted models."""
    return _run(Command.params(), {"model": model}, task)
