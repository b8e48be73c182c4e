"""Functions of NumPy arrays, for other inference tools."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._arguments import Call

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def simulate_array(task: str, names: str | Sequence[str], values: ArrayLike, **keywords: Any) -> NDArray[Any]:
    """Simulates each row of `values`, whose columns are the parameters in `names`, in one parallel call.

    A row of the result has the values in the main table of `simulate`, in its order. Keywords fix
    other parameters. A row's random numbers depend on `seed` and on its place, not on its values: so
    keep the seed to optimise, and change it with each call to sample.

    >>> simulate_array("mfft", ["appetite_gain", "memory_blur"], [[0, 0.008], [2.3, 0.008]], trials=20).shape
    (2, 3)
    """
    import numpy as np

    names = [names] if isinstance(names, str) else list(names)
    rows = np.asarray(values, dtype=np.float64)
    rows = rows[:, None] if rows.ndim == 1 and len(names) == 1 else rows
    if rows.ndim == 0 or rows.shape[-1] != len(names):
        raise ValueError(f"values must have a column for each of {len(names)} names, but has the shape {rows.shape}")
    run = _core.Run(Call(_core.Command.simulate(), keywords, task), 1)
    width, summaries = run.summaries(names, rows.ravel())
    return summaries.reshape(*rows.shape[:-1], width)


def _whole(name: str, values: ArrayLike) -> NDArray[Any]:
    import numpy as np

    values = np.asarray(values, dtype=np.float64)
    wrong = values[~((values >= 0) & (values < 2**32) & (values == np.floor(values)))]
    if wrong.size:
        raise ValueError(f"{name} must be whole numbers from 0 to 2^32 - 1, but one is {wrong[0]}")
    return values.astype(np.uint64)


def _by_law(count: ArrayLike, clock: dict[str, ArrayLike], read: Callable[[Any, Any], Any]) -> NDArray[Any]:
    import numpy as np

    counts = np.asarray(count, dtype=np.float64)
    if np.isnan(counts).any():
        raise ValueError("count must not be NaN")
    clocks = np.stack(np.broadcast_arrays(*(_whole(name, values) for name, values in clock.items())), axis=-1)
    distinct, which = np.unique(clocks.reshape(-1, 3), axis=0, return_inverse=True)
    counts, which = np.broadcast_arrays(counts, which.reshape(clocks.shape[:-1]))
    order, result = np.argsort(which, axis=None, kind="stable"), np.zeros(counts.size)
    ends, flat = np.cumsum(np.bincount(which.ravel(), minlength=len(distinct))), counts.ravel()
    for one, places in zip(distinct.tolist(), np.split(order, ends[:-1]), strict=False):
        result[places] = read(_core.accumulator_law(*one), flat[places])
    return result.reshape(counts.shape)[()]


def accumulator_pmf(count: ArrayLike, steps: ArrayLike, inputs: ArrayLike, connections: ArrayLike) -> NDArray[Any]:
    """The exact chance, to about 1e-12, that the accumulator holds `count` units after `steps`.

    The arguments broadcast against each other.

    >>> accumulator_pmf([5, 6], steps=2, inputs=5, connections=5).round(4).tolist()
    [0.0038, 0.0236]
    """
    import numpy as np

    def read(law: Any, counts: Any) -> Any:
        places = np.clip(counts, 0, len(law) - 1).astype(int)
        return np.where(places == counts, law[places], 0.0)

    return _by_law(count, {"steps": steps, "inputs": inputs, "connections": connections}, read)


def accumulator_cdf(count: ArrayLike, steps: ArrayLike, inputs: ArrayLike, connections: ArrayLike) -> NDArray[Any]:
    """The exact chance that the accumulator holds at most `count` units. See `accumulator_pmf`."""
    import numpy as np

    def read(law: Any, counts: Any) -> Any:
        return np.where(counts < 0, 0.0, np.cumsum(law).clip(max=1)[np.clip(counts, 0, len(law) - 1).astype(int)])

    return _by_law(count, {"steps": steps, "inputs": inputs, "connections": connections}, read)


def bisection_log_likelihood(
    duration: ArrayLike,
    long: ArrayLike,
    total: ArrayLike,
    location: ArrayLike,
    cv: ArrayLike,
    lapse: ArrayLike = 0.0,
    model: str = "accumulator",
) -> NDArray[Any]:
    """The log-likelihood of `long` answers in `total` trials at each `duration`, as `fit` has it.

    `location`, `cv` and `lapse` broadcast against each other, and the result has their shape.

    >>> bisection_log_likelihood([1, 2, 4], [0, 5, 10], 10, location=[1.5, 2], cv=0.2).shape
    (2,)
    """
    import numpy as np

    data = np.broadcast_arrays(np.asarray(duration, dtype=np.float64), _whole("long", long), _whole("total", total))
    curves = np.stack(np.broadcast_arrays(location, cv, lapse), axis=-1).astype(np.float64)
    counts = np.stack(data[1:], axis=-1).reshape(-1, 2)
    values = _core.bisection_log_likelihood(model, data[0].ravel(), counts, curves.reshape(-1, 3))
    return values.reshape(curves.shape[:-1])[()]
