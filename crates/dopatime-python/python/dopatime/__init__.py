"""Simulate, fit and plan studies with published models of ADHD and interval timing.

Each function is a command of `dopatime`, whose options and parameters are its keyword arguments.

>>> import dopatime
>>> list(dopatime.simulate("mfft", appetite_gain=2.3, seed=1).table())
['trial_seconds', 'accuracy', 'se']
"""

from ._arrays import accumulator_cdf, accumulator_pmf, bisection_log_likelihood, simulate_array
from ._commands import design, fit, import_events, import_medpc, params, power, predict, recover, reproduce, simulate
from ._core import VERSION as __version__
from ._result import Figure, Result

__all__ = [
    "Figure",
    "Result",
    "__version__",
    "accumulator_cdf",
    "accumulator_pmf",
    "bisection_log_likelihood",
    "design",
    "fit",
    "import_events",
    "import_medpc",
    "params",
    "power",
    "predict",
    "recover",
    "reproduce",
    "simulate",
    "simulate_array",
]
