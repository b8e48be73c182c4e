import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def in_fixtures(monkeypatch):
    monkeypatch.chdir(ROOT / "fixtures")


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def command():
    """Runs the installed command, and gives its table."""

    def run(line):
        done = subprocess.run(
            [Path(sys.executable).with_name("dopatime"), *line.split()], capture_output=True, check=False
        )
        if done.returncode:
            raise RuntimeError(done.stderr.decode().strip().removeprefix("error: "))
        return pd.read_csv(io.BytesIO(done.stdout), engine="python")

    return run
