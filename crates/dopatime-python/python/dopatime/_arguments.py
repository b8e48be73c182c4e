"""Keyword arguments and data frames, as the command line's arguments."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from . import _core

# An experiment file's keys that have no option.
SECTIONS = ("groups", "theories", "designs", "budget", "trial_overhead")
# Options of the command line that `Result` or `executor` takes the place of.
REPLACED = ("format", "shard")


@cache
def options(*command: str) -> dict[str, tuple[bool, bool, str]]:
    """For each option: whether it is a flag, whether it can be repeated, and its help."""
    found = _core.options(list(command))
    return {name: (flag, repeats, text) for name, flag, repeats, text in found if name not in REPLACED}


def plain(value: Any) -> Any:
    """A value with NumPy's types, and any iterables, made into Python's own."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        # Through text, a float32 of 0.1 stays 0.1.
        number = float(str(value)) if hasattr(value, "dtype") else float(value)
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if getattr(value, "ndim", None) == 0:
        return plain(value.item())
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    raise ValueError(f"{value!r} is not a number, a word or a list")


def spell(value: Any) -> str:
    """A plain value as it is typed."""
    if isinstance(value, list):
        return ",".join(map(spell, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def cell(value: Any) -> str:
    return ";".join(map(spell, value)) if isinstance(value := plain(value), list) else spell(value)


def column(series: Any) -> Any:
    """A pandas or polars column as an array of numbers, or as places in a list of texts."""
    import numpy as np
    import pandas as pd

    values = series.to_numpy()
    if values.ndim == 1 and values.dtype.kind in "fiu" and values.dtype != np.uint64:
        return values.astype(np.float64 if values.dtype.kind == "f" else np.int64, copy=False)
    try:
        places, distinct = pd.factorize(values)
    except (TypeError, ValueError):
        # Lists in cells cannot be hashed.
        places, distinct = np.arange(len(values)), values
    texts = [cell(one) if isinstance(one, Iterable | numbers.Real) else str(one) for one in distinct]
    return places.astype(np.int64, copy=False), texts


@dataclass
class Call:
    """One command line, with what stands in for its files."""

    words: list[str]
    frames: list[tuple[str, list[tuple[str, Any]]]] = field(default_factory=list)
    experiment: str | None = None

    def sources(self, data: Any) -> list[str]:
        """The names of paths, data frames and results, alone or in a list."""
        if data is None or isinstance(data, str | os.PathLike):
            return [] if data is None else [os.fspath(data)]
        if hasattr(data, "tables"):
            return self.sources(data.table())
        if hasattr(data, "columns"):
            if any(
                name is not None and name not in data.columns
                for name in getattr(getattr(data, "index", None), "names", ())
            ):
                data = data.reset_index()
            series = data.items() if hasattr(data, "items") else ((one.name, one) for one in data)
            self.frames.append(
                (f"<data frame {len(self.frames) + 1}>", [(str(name), column(one)) for name, one in series])
            )
            return [self.frames[-1][0]]
        if isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
            return [name for one in data for name in self.sources(one)]
        raise ValueError(f"data must be paths, or pandas or polars data frames, but one is a {type(data).__name__}")

    def describe(self, task: str | None, keywords: dict[str, Any]) -> None:
        """Moves from `keywords` into an experiment whatever has no form on the command line."""
        config, known = keywords.get("config"), options(*self.words)
        sections = {name: plain(keywords.pop(name)) for name in SECTIONS if name in keywords}
        drawn = [name for name, value in keywords.items() if isinstance(value, Mapping) and name not in known]
        if not (sections or drawn or isinstance(config, Mapping)):
            return
        if not (config is None or isinstance(config, Mapping)):
            raise ValueError(f"{', '.join([*sections, *drawn])} cannot be added to a file; put it in the file")
        experiment = {"task": task, **plain(config or {}), **sections}
        experiment["set"] = experiment.get("set", {}) | {name: plain(keywords.pop(name)) for name in drawn}
        self.experiment, keywords["config"] = json.dumps(experiment, allow_nan=False), "experiment"

    def add(self, keywords: dict[str, Any]) -> None:
        known = options(*self.words)
        for name, given in keywords.items():
            flag, repeats, _ = known.get(name, (False, False, ""))
            option = "--" + name.replace("_", "-")
            value = self.sources(given) if name == "join" else plain(given)
            if name in REPLACED:
                raise ValueError(f"{name} is an option of the command line only")
            if name not in known and "set" in known:
                self.words.append(f"--set={name}={spell(value)}")
            elif flag or value is None:
                self.words += [option] if value else []
            elif isinstance(value, dict):
                self.words += [f"{option}={key}={spell(item)}" for key, item in value.items()]
            else:
                items = value if repeats and isinstance(value, list) else [value]
                self.words += [f"{option}={spell(item)}" for item in items]


def start(command: list[str], positional: Any, keywords: dict[str, Any], shards: int = 1) -> tuple[_core.Run, Call]:
    """Checks a command, and reads its data."""
    call = Call(list(command))
    names = call.sources(positional)
    if "sweep" in options(*command):
        call.describe(names[0] if names else None, keywords)
    call.add(keywords)
    return _core.Run(["dopatime", *call.words, "--", *names], call.frames, call.experiment, shards), call
