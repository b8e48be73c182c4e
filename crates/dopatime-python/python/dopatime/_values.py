"""The values that users give, in Python's own types and as text."""

import datetime
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any


def plain(value: Any) -> Any:
    """A value with NumPy's types and any iterables made into Python's own.

    A duration becomes seconds, and a date or a time its ISO text.
    """
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    is_scalar = getattr(value, "ndim", None) == 0
    if is_scalar and value.dtype.kind in "mM":
        # Only in microseconds does NumPy give Python's own dates and durations.
        return plain(value.astype(f"{value.dtype.kind}8[us]").item())
    if isinstance(value, datetime.timedelta):
        return plain(value.total_seconds())
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        # Through text, a float32 of 0.1 stays 0.1.
        number = float(str(value)) if hasattr(value, "dtype") else float(value)
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if is_scalar:
        return plain(value.item())
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    raise ValueError(f"{value!r} is not a number, a word or a list")


def listed(value: Any) -> list[Any]:
    """A plain value as a list, if it is not one already."""
    return value if isinstance(value, list) else [value]


def spell(value: Any) -> str:
    """A plain value as it is typed."""
    if isinstance(value, list):
        return ",".join(map(spell, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
