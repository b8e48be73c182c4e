"""Running a command's shards on a Dask client or a `concurrent.futures` executor."""

from typing import Any

from . import _core

# The pieces that an executor gets, unless `shards` says otherwise.
SHARDS = 32
MOST_SHARDS = 100_000


def count_shards(executor: Any, shards: Any) -> int:
    if shards is None:
        return 1 if executor is None else SHARDS
    if executor is None or shards != int(shards) or not 1 <= shards <= MOST_SHARDS:
        raise ValueError(f"shards must be a whole number from 1 to {MOST_SHARDS}, and needs an executor")
    return int(shards)


def _shard(order: bytes, threads: int) -> bytes:
    return _core.Run.carry_out(order, threads)


def run_shards(run: _core.Run, executor: Any, count: int, threads: int) -> None:
    """Gives `run` the results of all its shards. Retrying after a lost worker is the executor's job."""
    futures = []
    try:
        for number in range(1, count + 1):
            futures.append(executor.submit(_shard, run.work_order(number, count), threads))
        run.merge([future.result() for future in futures])
    except BaseException:
        for future in futures:
            future.cancel()
        raise
