import arviz
import pytest

import dopatime

DATA = {"data": "data/bisection.csv", "duration": "ms", "response": "key", "by": "drug"}
QUICK = {"subject": "id", "bootstrap": 20, "draws": 200, "model": "logistic"}


def test_arviz_finds_the_populations_own_summaries():
    fit = dopatime.fit("bisection", **DATA, **QUICK)
    posterior = fit.to_arviz()
    assert dict(posterior.posterior.sizes) == {"chain": 4, "draw": 200}
    summary = arviz.summary(posterior, round_to="none")
    assert len(summary) == len(fit.population) > 5
    for row in fit.population.itertuples():
        theirs = summary.loc[f"{row.parameter}.{row.term}"]
        assert theirs["mean"] == pytest.approx(row.estimate)
        # These two depend on the order of the draws within chains.
        assert theirs["ess_bulk"] == pytest.approx(row.ess, rel=0.1)
        assert theirs["r_hat"] == pytest.approx(row.r_hat, abs=0.005)


def test_arviz_needs_the_draws_of_one_model():
    fit = dopatime.fit("bisection", **DATA, **QUICK | {"model": ["logistic", "gaussian"]})
    with pytest.raises(ValueError, match="logistic, gaussian"):
        fit.to_arviz()
    assert fit.to_arviz("gaussian").posterior.sizes["draw"] == 200
    with pytest.raises(ValueError, match="subjects"):
        dopatime.fit("bisection", **DATA, bootstrap=0).to_arviz()
    with pytest.raises(ValueError, match="no posterior"):
        dopatime.fit("bisection", **DATA, **QUICK | {"bootstrap": 0}).to_arviz()


def test_tables_are_the_same_in_any_order_of_asking(command):
    order = {"drug": ["stimulant", "placebo"]}
    usual = dopatime.fit("bisection", **DATA, **QUICK, order=order)
    backwards = dopatime.fit("bisection", **DATA, **QUICK, order=order, table="draws")
    tables = {name: backwards[name] for name in reversed(usual.tables)}
    assert all(usual[name].equals(tables[name]) for name in usual.tables)
    line = "fit bisection data/bisection.csv --duration ms --response key --by drug --subject id --bootstrap 20"
    printed = command(f"{line} --draws 200 --model logistic --order drug=stimulant,placebo --table population")
    assert printed.estimate.tolist() == usual.population.estimate.tolist()


def test_a_mistyped_formula_is_refused():
    with pytest.raises(ValueError, match="--effects"):
        dopatime.fit("bisection", **DATA, **QUICK, effects="drug +* age")
