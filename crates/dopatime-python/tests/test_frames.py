import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dopatime

BISECTION = {"duration": "ms", "response": "key", "subject": "id", "by": "drug", "bootstrap": 20}


@pytest.fixture
def trials():
    return pd.read_csv("data/bisection.csv", skiprows=1)


def each_kind(frame):
    return [frame, pl.from_pandas(frame), pl.from_pandas(frame).lazy(), pa.Table.from_pandas(frame)]


def fits(data, **more):
    return dopatime.fit("bisection", data, duration="ms", response="key", bootstrap=0, **more).table()


def test_data_frames_give_what_their_files_do():
    expected = dopatime.fit("bisection", "data/bisection.csv", **BISECTION).table()
    frame = pd.read_csv("data/bisection.csv", skiprows=1)
    odd = frame.astype({"drug": "category", "ms": "Int64"}).assign(
        key=(frame.key == "L").astype("boolean"), when=pd.Timestamp(0)
    )
    odd.loc[len(odd)] = odd.iloc[0].where(odd.columns != "key")
    for data in (frame, odd.set_index("id"), pl.read_csv("data/bisection.csv", skip_rows=1), [frame[:99], frame[99:]]):
        assert dopatime.fit("bisection", data, **BISECTION).table().equals(expected)

    lists = {"trial": [1, 2], "time": [[3, 25, 27.5, 30, 34, 80], []]}
    for data in (pd.DataFrame(lists), pl.DataFrame(lists, strict=False)):
        assert dopatime.fit("peak", data, trial_length=90).trials.stop.fillna(-1).tolist() == [34, -1]


def test_columns_that_are_not_used_may_hold_anything(trials):
    odd = trials.assign(rt=pd.Timedelta(seconds=1), visits=[[datetime.date(2024, 3, 1)]] * len(trials))
    for data in [*each_kind(odd), odd.assign(thing=[[object()]] * len(odd), lazy=1, tables=2)]:
        assert fits(data).equals(fits(trials))
    with pytest.raises(ValueError, match="thing"):
        fits(odd.assign(thing=[[object()]] * len(odd)), by="thing")


def test_durations_are_in_seconds(trials):
    expected = fits(trials.assign(ms=trials.ms / 1000))
    for data in each_kind(trials.assign(ms=pd.to_timedelta(trials.ms, unit="ms"))):
        assert fits(data).equals(expected)

    times = [[datetime.timedelta(seconds=time) for time in (3, 25, 27.5, 30, 34, 80)], []]
    for data in each_kind(pd.DataFrame({"trial": [1, 2], "time": times})):
        found = dopatime.fit("peak", data, trial_length=pd.Timedelta(seconds=90), bootstrap=0)
        assert found.trials.stop.fillna(-1).tolist() == [34, -1]


def test_where_picks_the_rows_of_float32s_dates_and_labels_with_commas(trials):
    placebo = trials.drug == "placebo"
    day = pd.to_datetime(np.where(placebo, "2024-03-01", "2024-03-02"))
    frame = trials.assign(
        dose=np.where(placebo, 0.1, 0.3).astype(np.float32),
        day=day,
        date=day.date,
        start=(day + pd.Timedelta(minutes=30)).tz_localize("Asia/Tokyo"),
        label=np.where(placebo, "a,b", "a"),
    )
    first = [datetime.date(2024, 3, 1), pd.Timestamp("2024-03-01"), np.datetime64("2024-03-01"), "2024-03-01"]
    tests = ["dose=0.1", "dose!=0.3", "dose<0.3", {"dose": np.float32(0.1)}, {"label": "a,b"}, "day!=2024-03-02"]
    tests += [{column: value} for column in ("day", "date") for value in first]
    tests += ["start=2024-03-01 00:30:00"]
    expected = fits(trials[placebo])
    for data in each_kind(frame):
        for test in tests:
            assert fits(data, where=test).equals(expected), (type(data), test)
