"""Users' data frames, whose columns are converted only when a reader asks for them."""

from __future__ import annotations

import datetime
import numbers
from collections.abc import Callable, Iterable
from typing import Any

from ._values import listed, plain, spell


class Frame:
    """A table's names, and a function that gives the column at a place as a NumPy array."""

    def __init__(self, names: Iterable[Any], array: Callable[[int], Any]) -> None:
        self.names = [str(name) for name in names]
        self._array = array

    @staticmethod
    def of(data: Any) -> Frame | None:
        """The frame of a pandas, polars or Arrow table."""
        # A pandas frame has an attribute for each column, so only its class can tell what it is.
        kind = type(data)
        if hasattr(kind, "lazy"):
            # A query is run once, because it need not give its rows in the same order twice.
            data = data.lazy().collect()
            return Frame(data.columns, lambda place: _from_polars(data.to_series(place)))
        if hasattr(kind, "column_names"):
            return Frame(data.column_names, lambda place: data.column(place).to_pandas().to_numpy())
        if hasattr(kind, "iloc") and hasattr(kind, "columns"):
            if any(name is not None and name not in data.columns for name in data.index.names):
                data = data.reset_index()
            return Frame(data.columns, lambda place: data.iloc[:, place].to_numpy())
        return None

    def column(self, place: int) -> Any:
        """An array of numbers, or an array of places with a list of texts."""
        return _convert(self._array(place))


def _from_polars(series: Any) -> Any:
    if getattr(series.dtype, "time_zone", None):
        # NumPy would get the time in UTC, which may be on another day.
        series = series.dt.replace_time_zone(None)
    return series.to_numpy()


def _convert(values: Any) -> Any:
    import numpy as np
    import pandas as pd

    if values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    if values.ndim == 1:
        if values.dtype in (np.float32, np.float64):
            return values
        if values.dtype.kind in "iu" and values.dtype != np.uint64:
            return values.astype(np.int64, copy=False)
    try:
        places, distinct = pd.factorize(values)
    except (TypeError, ValueError):
        # Lists in cells cannot be hashed.
        places, distinct = np.arange(len(values)), values
    return places.astype(np.int64, copy=False), [_text(cell) for cell in distinct]


def _text(cell: Any) -> str:
    import numpy as np

    if isinstance(cell, Iterable | numbers.Real | datetime.date | datetime.timedelta | np.datetime64):
        return ";".join(map(spell, listed(plain(cell))))
    return str(cell)
