import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import dopatime

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def runs(**more):
    trials = pd.read_csv("data/bisection.csv", skiprows=1)
    yield dopatime.simulate("mfft", subjects=5, trials=50, sweep={"appetite_gain": [0, 1, 2.3]}, **more)
    yield dopatime.fit("bisection", trials, duration="ms", response="key", subject="id", bootstrap=30, **more)
    yield dopatime.power("examples/mfft-groups.toml", subjects=[3, 6], **more)
    yield dopatime.recover("examples/bisection-recovery.toml", subjects=9, bootstrap=20, **more)


def assert_same(ours, theirs):
    for first, second in zip(ours, theirs, strict=True):
        assert all(first[name].equals(second[name]) for name in first.tables)


@pytest.fixture
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address=None, **options) as cluster, Client(cluster) as client:
        yield client


def test_executors_give_the_same_numbers(client):
    expected = list(runs())
    assert_same(runs(executor=client, shards=7), expected)
    with ThreadPoolExecutor(2) as pool:
        assert_same(runs(executor=pool), expected)


def test_each_row_is_sent_to_one_shard_only():
    class Counting(ThreadPoolExecutor):
        sent = 0

        def submit(self, *call):
            self.sent += len(pickle.dumps(call))
            return super().submit(*call)

    responses = dopatime.simulate("peak", interval=20, subjects=16, trials=200).responses
    keywords = {"subject": "subject", "model": "gaussian", "bootstrap": 0}
    expected = dopatime.fit("peak", responses, **keywords)
    sent = []
    for shards in (1, 16):
        with Counting(2) as pool:
            assert_same([dopatime.fit("peak", responses, executor=pool, shards=shards, **keywords)], [expected])
        sent.append(pool.sent)
    assert sent[1] < 1.2 * sent[0]


@posix
def test_a_worker_killed_in_mid_run_changes_nothing(client, command):
    def busy(dask_worker):
        return os.getpid() if dask_worker.state.executing_count and dask_worker.state.executed_count else None

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(dopatime.simulate, "mfft", subjects=8000, appetite_gain=2.3, executor=client)
        victim = None
        while victim is None:
            assert not running.done()
            victim = next(filter(None, client.run(busy).values()), None)
        os.kill(victim, signal.SIGKILL)
        found = running.result().table()
    assert found.equals(command("simulate mfft --set subjects=8000 --set appetite_gain=2.3"))


def simulate(seed):
    return dopatime.simulate("peak", interval=20, subjects=4, seed=seed)


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_works_after_its_parent_has():
    expected = [simulate(seed) for seed in (1, 2)]
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("fork")) as pool:
        results = list(pool.map(simulate, (1, 2), timeout=120))
    assert all(ours.table().equals(theirs.table()) for ours, theirs in zip(results, expected, strict=True))


@posix
def test_another_thread_can_run_and_interrupt_a_run_of_hours():
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        dopatime.simulate("mfft", subjects=50_000_000)
    # The work has stopped too, or this would wait for its threads.
    time.sleep(0.1)
    assert len(dopatime.simulate("mfft").table()) == 3


@posix
def test_an_interrupted_save_leaves_nothing_behind(tmp_path):
    result = dopatime.simulate("mfft", subjects=100, trials=15_000)

    def interrupt():
        while not list(tmp_path.iterdir()):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        result.save(tmp_path / "out")
    assert not list(tmp_path.iterdir())
