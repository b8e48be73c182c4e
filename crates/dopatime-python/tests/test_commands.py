import json
import pickle
import shutil

import numpy as np
import pandas as pd
import polars as pl
import pytest

import dopatime

BISECTION = {"duration": "ms", "response": "key", "subject": "id", "by": "drug", "bootstrap": 20}
CASES = {
    "simulate mfft --set appetite_gain=2.3 --set trial_seconds=5,9 --seed 1": lambda: dopatime.simulate(
        "mfft", appetite_gain=np.float32(2.3), trial_seconds=np.array([5.0, 9.0]), seed=np.int64(1)
    ),
    "simulate mfft --set trials=3 --sweep blur_on_task=true,false --table steps": lambda: dopatime.simulate(
        "mfft", trials=3, sweep={"blur_on_task": [np.True_, False]}, table="steps"
    ),
    "simulate --config examples/mfft-groups.toml": lambda: dopatime.simulate(
        "mfft",
        seed=7,
        subjects=12,
        trials=20,
        detection={"mean": 0.25, "sd": 0.03},
        groups={"control": {}, "adhd": {"appetite_gain": {"mean": 2.3, "sd": 0.4}}},
    ),
    "predict peak --set interval=20 --sweep gap_steps=0:4:3": lambda: dopatime.predict(
        "peak", interval=20, memory=None, sweep={"gap_steps": np.linspace(0, 4, 3)}
    ),
    "fit bisection data/bisection.csv --duration ms --response key --subject id --by drug --bootstrap 20 "
    "--where id=s1,s2": lambda: dopatime.fit(
        "bisection", "data/bisection.csv", where={"id": ["s1", "s2"]}, **BISECTION
    ),
    "import medpc data/medpc.txt --array C --tick 0.1 --trial-type a=530:330:100": lambda: dopatime.import_medpc(
        ["data/medpc.txt"], array="C", tick=0.1, trial_type={"a": "530:330:100"}
    ),
    "import events data/events.csv --trial-type a=tone_on:tone_off:press": lambda: dopatime.import_events(
        "data/events.csv", trial_type="a=tone_on:tone_off:press"
    ),
    "power examples/mfft-groups.toml --subjects 4,8 --set trials=5": lambda: dopatime.power(
        "examples/mfft-groups.toml", subjects=range(4, 9, 4), trials=5
    ),
    "recover examples/bisection-recovery.toml --subjects 5": lambda: dopatime.recover(
        "examples/bisection-recovery.toml", subjects=5
    ),
    "design examples/bisection-designs.toml --studies 3": lambda: dopatime.design(
        "examples/bisection-designs.toml", studies=3
    ),
}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("line", CASES)
def test_python_gives_the_command_lines_numbers(line, command):
    pd.testing.assert_frame_equal(CASES[line]().table(), command(line), check_dtype=False, check_exact=True)


@pytest.mark.parametrize(
    "line", [line for line in CASES if line.startswith(("simulate --", "fit", "import m", "power"))]
)
def test_a_pickled_result_saves_the_folder_of_out(line, command, tmp_path):
    command(f"{line} --out {tmp_path / 'command'}")
    pickle.loads(pickle.dumps(CASES[line]())).save(tmp_path / "python")
    ours, theirs = files(tmp_path / "python"), files(tmp_path / "command")
    assert json.loads(ours.pop("run.json")) == json.loads(theirs.pop("run.json"))
    assert ours == theirs
    with pytest.raises(ValueError, match="another run"):
        dopatime.predict("peak", interval=3).save(tmp_path / "python")


def test_a_pickle_needs_no_file(tmp_path):
    path = shutil.copy("data/events.csv", tmp_path)
    imported = dopatime.import_events(path, trial_type="a=tone_on:tone_off:press")
    fit = dopatime.fit("peak", imported, bootstrap=10)
    stored = pickle.dumps([imported, fit])
    (tmp_path / "events.csv").unlink()
    for before, after in zip([imported, fit], pickle.loads(stored), strict=True):
        assert after.notes == before.notes
        assert all(after[name].equals(before[name]) for name in before.tables)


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


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("simulate mfft --set pictures=1", lambda: dopatime.simulate("mfft", pictures=1)),
        ("simulate mfft --set apetite_gain=1", lambda: dopatime.simulate("mfft", apetite_gain=1)),
        ("simulate peak --set inputs=nan", lambda: dopatime.simulate("peak", inputs=np.nan)),
        ("predict mfft", lambda: dopatime.predict("mfft")),
        ("fit bisection data/bisection.csv", lambda: dopatime.fit("bisection", "data/bisection.csv")),
    ],
)
def test_errors_have_the_command_lines_messages(line, call, command):
    with pytest.raises(RuntimeError) as theirs:
        command(line)
    with pytest.raises(ValueError) as ours:
        call()
    assert str(ours.value) == str(theirs.value)


def test_other_mistakes_are_named():
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        dopatime.fit("bisection", "absent.csv")
    with pytest.raises(ValueError, match="--lapse"):
        dopatime.fit("bisection", "data/bisection.csv", laps=0)
    with pytest.raises(ValueError, match="summary"):
        dopatime.predict("peak", interval=3).table("trials")


def test_a_notebook_shows_figures_and_keeps_text_as_text():
    page = dopatime.simulate("mfft", trials=20, groups={"<b>x</b>": {}})._repr_html_()
    assert "<img" in page and "&lt;b&gt;x" in page and "<b>" not in page
    assert "appetite_gain" in dopatime.params("mfft").table().name.tolist()


def test_reproduce_gives_its_claims_and_writes_nothing_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(dopatime.reproduce().table().verdict) == {"reproduced", "partly", "not reproduced"}
    assert not list(tmp_path.iterdir())
