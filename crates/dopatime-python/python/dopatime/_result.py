"""What a command returns."""

from __future__ import annotations

import base64
import html
import json
import logging
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    import pandas as pd

# A notebook shows this many of a result's figures.
SHOWN = 12


@dataclass(frozen=True)
class Figure:
    """A figure, which shows itself in a notebook."""

    name: str
    title: str
    caption: str
    svg: str = field(repr=False)

    def _repr_html_(self) -> str:
        source = "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()
        image = f'<img alt="{html.escape(self.title)}" src="{source}">'
        caption = f"<strong>{html.escape(self.title)}.</strong> {html.escape(self.caption)}"
        return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def _array(column: Any) -> Any:
    import numpy as np

    if not isinstance(column, tuple):
        return column
    places, values = column
    return np.array(values, dtype=bool if all(isinstance(value, bool) for value in values) else object)[places]


class Result:
    """A command's tables and figures.

    `table()` is the main table, and `table("trials")`, `result["trials"]` or `result.trials` another.
    Those are worked out when first asked for, from the same random numbers.

    Attributes:
        tables: the names of its tables.
        notes: what the command line would say on standard error, such as counts of rows left out.
    """

    def __init__(self, run: _core.Run) -> None:
        self._run = run
        self.tables = run.tables
        self._main = run.main_table
        columns, notes = run.table(self._main)
        self._columns = {self._main: columns}
        self.notes = run.notes + notes

    @staticmethod
    def _announce(notes: list[str]) -> None:
        for note in notes:
            logging.getLogger("dopatime").warning("note: %s", note)

    def table(self, name: str | None = None) -> pd.DataFrame:
        """A table, or the main one, as a new data frame."""
        import pandas as pd

        name = name or self._main
        if name not in self._columns:
            self._columns[name], notes = self._run.table(name)
            new_notes = [note for note in notes if note not in self.notes]
            self.notes += new_notes
            self._announce(new_notes)
        return pd.DataFrame({label: _array(column) for label, column in self._columns[name]})

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.table(name)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(f"a result has no attribute or table {name!r}")
        return self.table(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @cached_property
    def figures(self) -> list[Figure]:
        """The figures of its report."""
        return [Figure(*figure) for figure in self._run.figures()]

    @property
    def record(self) -> dict[str, Any]:
        """The seed and every setting, as in `run.json`."""
        record: dict[str, Any] = json.loads(self._run.record())
        return record

    def save(self, directory: str | os.PathLike[str], force: bool = False) -> None:
        """Writes the folder that `--out` does. With `force`, it may replace other results."""
        self._run.save(directory, force)

    def to_arviz(self, model: str | None = None) -> Any:
        """A fit's posterior draws, as ArviZ holds them. If several models were fitted, name one.

        Its variables are the columns of the table `draws`, such as `location.mean`, on the link scale.
        """
        try:
            import arviz
        except ImportError as error:
            raise ImportError("to_arviz needs ArviZ, which the extra dopatime[arviz] installs") from error

        if "draws" not in self.tables:
            raise ValueError("only a fit of a population has posterior draws; name its column of subjects")
        draws = self.table("draws")
        models = draws["model"].unique().tolist()
        if not models:
            raise ValueError("no posterior was sampled, as with bootstrap=0; see the result's notes")
        if model is None and len(models) == 1:
            model = models[0]
        if model not in models:
            raise ValueError(f"name one of the models that have draws: {', '.join(models)}")

        own = draws[draws["model"] == model].sort_values(["chain", "draw"])
        chains = own["chain"].nunique()
        terms = own.drop(columns=["model", "chain", "draw"]).dropna(axis="columns", how="all")
        posterior = {name: values.to_numpy(float).reshape(chains, -1) for name, values in terms.items()}
        if arviz.__version__.startswith("0."):
            return arviz.from_dict(posterior=posterior)
        return arviz.from_dict({"posterior": posterior})

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._run.dump(),)

    def __repr__(self) -> str:
        return f"{self.table()!r}\n\nTables: {', '.join(self.tables)}"

    def _repr_html_(self) -> str:
        more = f" Figures: {len(self.figures)}, of which {SHOWN} are shown." if len(self.figures) > SHOWN else ""
        figures = "".join(figure._repr_html_() for figure in self.figures[:SHOWN])
        return (
            f"{self.table().to_html(index=False, max_rows=50)}<p>Tables: {', '.join(self.tables)}.{more}</p>{figures}"
        )


def _restore(dump: bytes) -> Result:
    return Result(_core.Run.restore(dump))
