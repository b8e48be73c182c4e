"""Keyword arguments, sorted into the parts of a request."""

import difflib
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _core
from ._frames import Frame
from ._result import Result
from ._values import listed, plain, spell

# An experiment file's keys that have no option.
SECTIONS = ("groups", "conditions", "theories", "designs", "budget", "trial_overhead", "pilot")
# Options of the command line that `Result` or `executor` takes the place of.
REPLACED = ("format", "shard")

_KEYWORDS: dict[tuple[str, ...], dict[str, _core.Keyword]] = {}


def keywords_of(command: _core.Command) -> dict[str, _core.Keyword]:
    """A command's options, by name."""
    words = tuple(command.words)
    if words not in _KEYWORDS:
        _KEYWORDS[words] = {keyword.name: keyword for keyword in command.keywords()}
    return _KEYWORDS[words]


def _number(value: Any) -> Any:
    """A plain value as a finite number if it is one, and else as text, for the error that refuses it."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, str):
        try:
            value = plain(int(value) if value.isdecimal() else float(value))
        except ValueError:
            return value
    return value if type(value) is int or (type(value) is float and math.isfinite(value)) else spell(value)


def _setting(value: Any) -> Any:
    """A plain value as a parameter's: none, a flag, a number, a list of numbers, or text."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {json.dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list) and len(value) > 1:
        numbers = [_number(item) for item in value]
        return spell(value) if any(isinstance(number, str) for number in numbers) else numbers
    return _number(value)


def _swept(value: Any) -> Any:
    return value if isinstance(value, str) else [_setting(item) for item in listed(value)]


def _assignments(value: Any, convert: Callable[[Any], Any]) -> list[Any]:
    if isinstance(value, dict):
        return [(name, convert(item)) for name, item in value.items()]
    return [spell(text) for text in listed(value)]


def _row_test(column: str, kept: list[Any]) -> str:
    """The test that keeps these values. A number matches any spelling of it, and a text only itself."""
    if any(isinstance(value, str) and not value.isidentifier() for value in kept):
        return _core.row_test(column, [spell(value) for value in kept])
    return f"{column}={spell(kept)}"


def _option(keyword: _core.Keyword, value: Any) -> Any:
    """A plain value in the form that its option has."""
    if keyword.is_flag:
        return bool(value)
    convert = _number if keyword.is_number else spell
    if not keyword.repeats:
        return convert(value)
    if isinstance(value, dict):
        if keyword.name == "where":
            return [_row_test(column, listed(kept)) for column, kept in value.items()]
        return [f"{name}={spell(item)}" for name, item in value.items()]
    if keyword.splits and isinstance(value, str):
        value = value.split(",")
    return [convert(item) for item in listed(value)]


class Call:
    """One call of a command, which `_core.Run` turns into a request.

    Attributes:
        options: the values of the command's own options.
        experiment: a dictionary that stands in for an experiment file.
        settings: changes to parameters, as pairs of a name and a value or as `NAME=VALUE`.
        sweeps: the same, with several values for each.
        frames: the data frames, by the names that stand for them among the files.
    """

    def __init__(
        self, command: _core.Command, keywords: Mapping[str, Any], task: str | None = None, data: Any = None
    ) -> None:
        self.command = command
        self.task = None if task is None else str(task)
        self.experiment: dict[str, Any] | None = None
        self.settings: list[Any] = []
        self.sweeps: list[Any] = []
        self.frames: dict[str, Frame] = {}
        self.options: dict[str, Any] = {"files": self._sources(data)}
        self._known = keywords_of(command)
        self._has_experiment = "sweep" in self._known

        keywords = dict(keywords)
        if self._has_experiment:
            self._describe_experiment(keywords)
        for name, value in keywords.items():
            self._add(name, value)

    def _sources(self, data: Any) -> list[str]:
        """The names of paths, data frames and results, alone or in a list."""
        if data is None:
            return []
        if isinstance(data, str | os.PathLike):
            return [os.fspath(data)]
        if frame := Frame.of(data.table() if isinstance(data, Result) else data):
            name = f"<data frame {len(self.frames) + 1}>"
            self.frames[name] = frame
            return [name]
        if isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
            return [name for one in data for name in self._sources(one)]
        raise ValueError(f"data must be paths, or pandas, polars or Arrow tables, but one is a {type(data).__name__}")

    def _describe_experiment(self, keywords: dict[str, Any]) -> None:
        """Moves from `keywords` into an experiment whatever only an experiment file can say."""
        config = keywords.get("config")
        sections = {name: plain(keywords.pop(name)) for name in SECTIONS if name in keywords}
        drawn = [name for name, value in keywords.items() if isinstance(value, Mapping) and name not in self._known]
        if not (sections or drawn or isinstance(config, Mapping)):
            return
        if not (config is None or isinstance(config, Mapping)):
            raise ValueError(f"{', '.join([*sections, *drawn])} cannot be added to a file; put it in the file")
        keywords.pop("config", None)
        if self.command.words[0] in ("simulate", "predict") and keywords.get("model") is not None:
            sections["model"] = keywords.pop("model")
        self.experiment = {"task": self.task, **plain(config or {}), **sections}
        self.experiment["set"] = self.experiment.get("set", {}) | {name: plain(keywords.pop(name)) for name in drawn}

    def _add(self, name: str, given: Any) -> None:
        if name in REPLACED:
            raise ValueError(f"{name} is an option of the command line only")
        if name not in self._known:
            self._check_is_parameter(name)
            name, given = "set", {name: given}
        value = self._sources(given) if name == "join" else plain(given)
        if value is None:
            return
        if self._has_experiment and name == "set":
            self.settings += _assignments(value, _setting)
        elif name == "sweep":
            self.sweeps += _assignments(value, _swept)
        elif self._known[name].repeats:
            self.options.setdefault(name, []).extend(_option(self._known[name], value))
        else:
            self.options[name] = _option(self._known[name], value)

    def _check_is_parameter(self, name: str) -> None:
        """Refuses a name that is no option, unless it is meant for a parameter. The task then judges it."""
        parameters = _core.parameter_names() if "set" in self._known else []
        if name in parameters:
            return
        options = [option for option in self._known if option not in REPLACED]
        sections = SECTIONS if self._has_experiment else ()
        nearest = difflib.get_close_matches(name.lower(), [*parameters, *options, *sections], n=1)
        if parameters and (not nearest or nearest[0] in parameters):
            return
        message = f"unexpected argument '{_as_option(name)}' found"
        if nearest:
            message += f"; tip: a similar argument exists: '{_as_option(nearest[0])}'"
        raise ValueError(message)


def _as_option(name: str) -> str:
    return "--" + name.replace("_", "-")
