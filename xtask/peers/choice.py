"""Delay choice: its bootstrapped fits in SciPy."""

import math

import numpy as np
from numpy.random import Generator
from refits import Array, compare_refits
from scipy import special
from timing import SCRATCH, heading

SMALL_REWARD = 10.0
REWARDS, DELAYS = (grid.ravel() for grid in np.meshgrid(np.linspace(12, 40, 10), np.geomspace(3, 150, 10)))


class Model:
    """Its parameters are ln discount_rate and ln brittleness. The small reward comes at once."""

    def __init__(self, name: str):
        self.name = name

    def log_odds(self, x: Array) -> tuple[Array, Array]:
        """Of waiting, with their derivatives by ln discount_rate."""
        scaled, brittleness = math.exp(x[0]) * DELAYS, math.exp(x[1])
        weight = np.exp(-scaled) if self.name == "exponential" else 1 / (1 + scaled)
        value = brittleness * REWARDS * weight
        by_rate = -scaled * value if self.name == "exponential" else -scaled * value * weight
        return value - brittleness * SMALL_REWARD, by_rate

    def loss(self, x: Array, large: Array) -> tuple[float, Array]:
        log_odds, by_rate = self.log_odds(x)
        miss = special.expit(log_odds) - large
        return np.logaddexp(0, log_odds).sum() - large @ log_odds, np.array([miss @ by_rate, miss @ log_odds])

    def generate(self, x: Array, rng: Generator) -> Array:
        return np.asarray(rng.random(len(DELAYS)) < special.expit(self.log_odds(x)[0]), dtype=float)


def compare() -> bool:
    heading("bootstrap refit of 100 choices", "SciPy, µs", "dopatime", "ratio", "results")
    agreed, truth, path = True, [-3.5, -1.0], SCRATCH / "choices.csv"
    for name in ("exponential", "hyperbolic"):
        model = Model(name)
        large = model.generate(np.array(truth), np.random.default_rng(2))
        rows = "".join(
            f"{reward},{delay},{one:.0f}\n" for reward, delay, one in zip(REWARDS, DELAYS, large, strict=True)
        )
        path.write_text(f"large_reward,large_delay,choice\n{rows}")
        command = f"fit choice-delay {path} --small-reward {SMALL_REWARD} --small-delay 0 --model {name}"
        agreed &= compare_refits(
            command, "discount_rate", model.loss, model.generate, large, truth, [(-11, 5), (-9, 7)], is_profiled=True
        )
    return agreed
