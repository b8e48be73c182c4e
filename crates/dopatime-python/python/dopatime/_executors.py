"""Running a command's shards on a Dask client or a `concurrent.futures` executor."""

import warnings
from typing import Any

from . import _core
from ._frames import Frame

# The pieces that an executor gets, unless `shards` says otherwise.
SHARDS = 32
MOST_SHARDS = 100_000


def count_shards(executor: Any, shards: Any) -> int:
    if shards is None:
        return 1 if executor is None else SHARDS
    if executor is None or shards != int(shards) or not 1 <= shards <= MOST_SHARDS:
        raise ValueError(f"shards must be a whole number from 1 to {MOST_SHARDS}, and needs an executor")
    return int(shards)


def _hold(frames: dict[str, Frame]) -> dict[str, Frame]:
    return frames


def _shard(record: str, frames: dict[str, Frame], number: int, count: int, threads: int) -> bytes:
    return _core.Run.shard(record, frames, number, count, threads)


def _send_once(frames: dict[str, Frame], executor: Any) -> Any:
    """For Dask, a future of the frames, which its workers fetch from each other."""
    if not (frames and hasattr(executor, "scatter")):
        return frames
    # Scattered data would be lost with the worker that held them, but Dask can run a task again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return executor.submit(_hold, frames, pure=False)


def run_shards(run: _core.Run, frames: dict[str, Frame], executor: Any, count: int, threads: int) -> None:
    """Gives `run` the results of all its shards. Retrying after a lost worker is the executor's job."""
    record = run.record_for_workers()
    sent = _send_once(frames, executor)
    futures = []
    try:
        for number in range(1, count + 1):
            futures.append(executor.submit(_shard, record, sent, number, count, threads))
        run.merge([future.result() for future in futures])
    except BaseException:
        for future in futures:
            future.cancel()
        raise
