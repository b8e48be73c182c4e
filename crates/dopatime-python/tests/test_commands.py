import json
import pickle
import shutil

import numpy as np
import pandas as pd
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
    "simulate bisection --model logistic --condition a,b --set subjects=3 --set b.location={add=0.1,sd=0.05}": lambda: (
        dopatime.simulate(
            "bisection", model="logistic", subjects=3, conditions={"a": {}, "b": {"location": {"add": 0.1, "sd": 0.05}}}
        )
    ),
    "simulate peak --model gaussian --condition a,b --set trials=3 --set b.height={add=1,link='log'}": lambda: (
        dopatime.simulate(
            "peak", model="gaussian", trials=3, condition=["a", "b"], set={"b.height": {"add": 1, "link": "log"}}
        )
    ),
    "power examples/bisection-crossover.toml --studies 5 --test condition": lambda: dopatime.power(
        "examples/bisection-crossover.toml", studies=5, test="condition"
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


def test_a_fitted_model_has_parameters_of_its_own():
    assert "discount_rate" in dopatime.params("choice-delay", model="hyperbolic").table()["name"].tolist()


def test_a_pickle_needs_no_file(tmp_path):
    path = shutil.copy("data/events.csv", tmp_path)
    imported = dopatime.import_events(path, trial_type="a=tone_on:tone_off:press")
    fit = dopatime.fit("peak", imported, bootstrap=10)
    stored = pickle.dumps([imported, fit])
    (tmp_path / "events.csv").unlink()
    for before, after in zip([imported, fit], pickle.loads(stored), strict=True):
        assert after.notes == before.notes
        assert all(after[name].equals(before[name]) for name in before.tables)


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


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: dopatime.simulate("mfft", sead=1), "'--seed'"),
        (lambda: dopatime.fit("mfft", "absent.csv", bootstrp=0), "'--bootstrap'"),
        (lambda: dopatime.power("examples/mfft-groups.toml", studys=2), "'--studies'"),
        (lambda: dopatime.fit("bisecton"), "`bisection`"),
        (lambda: dopatime.fit("peak", "absent.csv", bootstrap=-1), "invalid value '-1' for '--bootstrap <N>'"),
        (lambda: dopatime.fit("peak", "absent.csv", bin=np.nan), "invalid value 'nan' for '--bin <SECONDS>'"),
        (lambda: dopatime.power("examples/mfft-groups.toml", alpha=np.inf), "invalid value 'inf' for '--alpha <P>'"),
        (lambda: dopatime.simulate("mfft", seed=1.5), "invalid value '1.5' for '--seed <SEED>'"),
        (lambda: dopatime.simulate("mfft", threads=0), "invalid value '0' for '--threads <N>'"),
    ],
)
def test_a_wrong_keyword_is_named_as_on_the_command_line(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_options_may_be_given_as_they_are_typed():
    typed = dopatime.simulate("mfft", set=["trials=9", "trial_seconds=3,4"], sweep="reward=1:2:2", seed="5")
    assert (
        typed.record
        == dopatime.simulate("mfft", trials=9, trial_seconds=(3, 4), sweep={"reward": [1, 2]}, seed=5).record
    )


def test_saving_spares_the_data_and_hides_their_folder(tmp_path, monkeypatch):
    shutil.copy("data/bisection.csv", tmp_path / "fits.csv")
    monkeypatch.chdir(tmp_path)
    fit = dopatime.fit("bisection", tmp_path / "fits.csv", duration="ms", response="key", bootstrap=0)
    assert fit.record["options"]["files"] == ["fits.csv"]
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(ValueError, match="reads that file"):
        fit.save(tmp_path, force=True)
    fit.save(tmp_path / "out")
    assert json.loads((tmp_path / "out/run.json").read_text())["options"]["files"] == ["../fits.csv"]


def test_a_notebook_shows_figures_and_keeps_text_as_text():
    page = dopatime.simulate("mfft", trials=20, groups={"<b>x</b>": {}})._repr_html_()
    assert "<img" in page and "&lt;b&gt;x" in page and "<b>" not in page
    assert "appetite_gain" in dopatime.params("mfft").table().name.tolist()


def test_reproduce_gives_its_claims_and_writes_nothing_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(dopatime.reproduce().table().verdict) == {"reproduced", "partly", "not reproduced"}
    assert not list(tmp_path.iterdir())


def test_a_pickle_of_format_version_1_opens(root):
    run = root / "fixtures/format-1/runs/fit-bisection-subject"
    lines = [
        line for shard in sorted(run.glob("shard-*")) for line in (shard / "parts.jsonl").read_text().splitlines()[:-1]
    ]
    dump = [(run / "run.json").read_text(), "fits", [], 1, [json.loads(line) for line in lines], []]
    result = dopatime._result._restore(json.dumps(dump).encode())
    for same in (result, pickle.loads(pickle.dumps(result))):
        pd.testing.assert_frame_equal(same.table(), pd.read_csv(run / "main.csv"), check_dtype=False)
