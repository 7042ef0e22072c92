"""Learning from follow-up: simulations whose true risks are known, and R's Cox models."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from statsmodels.duration.survfunc import CumIncidenceRight

import strokerisk
from strokerisk import InputError
from strokerisk.learning.catalogue import ENSEMBLES, LEARNERS, RESAMPLERS, SELECTORS

FIVE_YEARS = {"outcome": "stroke", "time": "years", "horizon": 5}


def cohort(rows, leaving, seed=0, dying=0.03):
    """The table, and each patient's true risk by any time. Both hazards rise with time."""
    random = np.random.default_rng(seed)
    a, b = random.uniform(-2, 2, (2, rows)).round(2)
    wave = random.choice(["early", "late"], rows)
    stroke, death = 0.04 * np.exp(0.7 * a + 0.3 * b), dying * np.exp(0.6 * a)
    ends = random.exponential(1 / (stroke + death)) ** (1 / 1.3)
    leaves = {
        "the frail": random.exponential(7 * np.exp(-0.7 * a)),
        "the late wave": random.uniform(0.3, 1, rows) * np.where(wave == "late", 3.5, 12),
        "nobody": np.full(rows, 9.0),
    }[leaving]
    seen, is_stroke = ends <= leaves, random.random(rows) < stroke / (stroke + death)
    table = pd.DataFrame({"a": a, "b": b, "wave": wave, "years": np.minimum(ends, leaves)})
    table["stroke"] = seen & is_stroke
    if dying:
        table["died"] = seen & ~is_stroke

    def truth(time):
        return stroke / (stroke + death) * (1 - np.exp(-(stroke + death) * time**1.3))

    return table, truth


@pytest.fixture(scope="module")
def waves():
    table, truth = cohort(12_000, "the late wave")
    return table, truth, strokerisk.train(table, competing="died", **FIVE_YEARS).model


def test_patients_who_cannot_reach_the_horizon_get_their_true_risk(waves):
    table, truth, model = waves
    risk, late = model.predict(table).predicted_risk, table.wave == "late"
    assert table.years[late].max() < 3.5
    for group in (late, ~late):
        assert risk[group].mean() == pytest.approx(truth(5)[group].mean(), rel=0.05)
    assert np.abs(risk - truth(5)).mean() < 0.015


def test_a_briefly_followed_centre_keeps_most_of_its_higher_risk():
    """Its true hazard is half as high again. A full penalty leaves it 0.83 of Cox's risk."""
    ratios = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(3000, 4)), columns=list("abcd"))
        brief = random.random(3000) < 0.3
        ends, leaves = random.exponential(np.where(brief, 20, 30)), np.where(brief, 1.5, 6)
        table = table.assign(brief=brief, years=np.minimum(ends, leaves), stroke=ends <= leaves)
        lasso, cox = (
            strokerisk.train(table, model=model, **FIVE_YEARS).predictions.predicted_risk[brief]
            for model in ("lasso", "cox")
        )
        ratios.append(lasso.mean() / cox.mean())
    assert np.mean(ratios) == pytest.approx(1, abs=0.1)


def test_risks_are_right_where_the_frail_leave_first():
    ratios = []
    for seed in range(4):
        table, truth = cohort(5000, "the frail", seed)
        risk = strokerisk.train(table, competing="died", **FIVE_YEARS).predictions.predicted_risk
        ratios.append(
            [risk[rows].mean() / truth(5)[rows].mean() for rows in (table.a > 0, table.a <= 0)]
        )
    assert np.mean(ratios, axis=0) == pytest.approx([1, 1], abs=0.05)


@pytest.mark.parametrize("time", [1, 2.5, 4])
def test_one_model_gives_the_risk_at_any_earlier_time(waves, time):
    table, truth, model = waves
    scored = model.predict(table, horizon=time)
    assert scored.predicted_risk.mean() == pytest.approx(truth(time).mean(), abs=0.007)
    assert np.abs(scored.predicted_risk - truth(time)).mean() < 0.012
    assert scored.risk_tier.isna().all()
    alone = model.predict_one(table.iloc[0].to_dict(), horizon=time)
    assert alone.risk == pytest.approx(scored.predicted_risk[0])


def test_a_later_time_and_a_model_without_time_are_refused(waves, trained):
    with pytest.raises(
        InputError, match=r"horizon= is 6, which is beyond this model's horizon of 5"
    ):
        waves[2].predict(waves[0], horizon=6)
    with pytest.raises(InputError, match="knows nothing of time"):
        trained.model.at_horizon(1)
    with pytest.raises(InputError, match="only the risk by 10 years"):
        strokerisk.load("prevent-stroke").at_horizon(5)
    recalibrated_to_ten = replace(waves[2], card=replace(waves[2].card, horizon=10))
    with pytest.raises(InputError, match="only the risk by 10 years"):
        recalibrated_to_ten.at_horizon(7)


def test_an_effect_that_fades_is_right_both_early_and_late():
    random = np.random.default_rng(0)
    a, b = random.uniform(-2, 2, (2, 8000)).round(2)
    early, late = 0.1 * np.exp(a), 0.04 * np.exp(0.5 * b)
    first = random.exponential(1 / early)
    ends = np.where(first < 1, first, 1 + random.exponential(1 / late))
    leaves = random.uniform(0.5, 7, 8000)
    table = pd.DataFrame(
        {"a": a, "b": b, "years": np.minimum(ends, leaves), "stroke": ends < leaves}
    )
    model = strokerisk.train(table, **FIVE_YEARS).model
    cox = strokerisk.train(table, model="cox", **FIVE_YEARS).model
    for time, hazard in ((1, early), (5, early + 4 * late)):
        ours, theirs = (
            np.abs(each.predict(table, horizon=time).predicted_risk + np.expm1(-hazard)).mean()
            for each in (model, cox)
        )
        assert ours < theirs / 2


@pytest.mark.parametrize("name", ["blend", "cox", "logistic"])
def test_with_whole_years_and_same_day_events_the_mean_is_aalen_johansens(name):
    table = cohort(4000, "nobody", dying=0.2)[0]
    table["years"] = np.floor(table.years)
    options = FIVE_YEARS | {"competing": "died", "times_rounded": "up"}
    model = strokerisk.train(table, model=name, **options).model
    observed = CumIncidenceRight(table.years, table.stroke + 2 * table.died).cinc[0]
    ours = [model.predict(table, horizon=time).predicted_risk.mean() for time in (1, 3, 5)]
    assert ours == pytest.approx(observed[[1, 3, 5]], rel=0.03)


ENTRIES = [
    *({"model": name} for name in LEARNERS if name not in ("cnn", "cnn-ensemble", "tabnet")),
    *({"model": name, "members": "lda,tree,spline"} for name in ENSEMBLES if name != "points"),
    *({"model": "lda", "resample": name} for name in RESAMPLERS),
    *({"model": "spline", "select": name} for name in SELECTORS),
    {"model": "logistic", "resample": "smote", "tune": True},
    {"model": "lasso", "tune": True},
    {"model": "cox", "select": "pearson"},
]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: "-".join(map(str, entry.values())))
def test_no_entry_inflates_the_risks_of_those_followed_briefly(entry, shorten, tmp_path):
    shorten()
    table, truth = cohort(700, "the late wave")
    options = {"competing": "died", "fold_column": "part", "jobs": 1, **FIVE_YEARS, **entry}
    strokerisk.train(table.assign(part=np.arange(700) % 4), **options).model.save(tmp_path / "m")
    model, late = strokerisk.load(tmp_path / "m"), table.wave == "late"
    risk = model.predict(table).predicted_risk
    assert risk[late].mean() == pytest.approx(truth(5)[late].mean(), abs=0.08)
    assert np.corrcoef(risk, truth(5))[0, 1] > 0.5
    curve = model.risk_curve(table.iloc[0].to_dict())
    assert curve.risk.diff().min() > -1e-12 and curve.risk.iloc[0] < 1e-9
    assert curve.iloc[-1].tolist() == pytest.approx([5, risk[0]])
    midway = model.predict(table[:1], horizon=curve.time[20]).predicted_risk[0]
    assert curve.risk[20] == pytest.approx(midway)


def test_with_follow_up_the_logistic_regression_is_that_of_the_outcome_at_the_horizon():
    """Later events, which here have another cause, must not reach its odds ratios."""
    table = cohort(5000, "nobody", dying=0)[0]
    later = table.b + np.random.default_rng(1).logistic(size=5000) > 1
    table["stroke"] = np.where(table.years > 5, later, table.stroke)
    by_five = table.assign(stroke=table.stroke & (table.years <= 5)).drop(columns="years")
    followed, plain = (
        strokerisk.train(rows, model="logistic", **options).model.predict(table).predicted_risk
        for rows, options in ((table, FIVE_YEARS), (by_five, {"outcome": "stroke"}))
    )
    assert followed.tolist() == pytest.approx(plain.tolist(), abs=1e-6)
    reference = LogisticRegression(C=np.inf).fit(table[["a", "b"]], by_five.stroke).coef_[0]
    slopes = np.linalg.lstsq(np.c_[table.a, table.b, np.ones(5000)], logit(followed))[0]
    assert slopes[:2] == pytest.approx(reference, abs=0.02)


def test_cox_gives_the_risks_of_r():
    r = json.loads((Path(__file__).parents[1] / "evaluation" / "cox_reference.json").read_text())
    table = pd.DataFrame(r["patients"])
    table = table.assign(stroke=table.status == 1, died=table.status == 2)
    options = {"horizon": 60, "predictors": "age,marker,kind", "model": "cox"}

    def risks(**more):
        model = strokerisk.train(table, "stroke", **options, **more).model
        return np.array([model.predict(table[:8], horizon=t).predicted_risk for t in r["times"]])

    assert risks(time="months") == pytest.approx(np.array(r["risks"]), abs=1e-6)
    competing = risks(time="untied", competing="died")
    assert competing == pytest.approx(np.array(r["multistate"]), abs=5e-4)
    assert competing == pytest.approx(np.array(r["incidence"]), rel=0.02)


def test_cox_gives_a_category_without_events_a_risk_above_nothing():
    table = cohort(600, "nobody", dying=0)[0]
    table.loc[table.index[~table.stroke][:8], "wave"] = "rare"
    risk = strokerisk.train(table, model="cox", **FIVE_YEARS).model.predict(table).predicted_risk
    assert risk[table.wave == "rare"].min() > 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "stroke", "exclude": "years", "model": "cox"}, "needs follow-up"),
        ({**FIVE_YEARS, "model": "cox", "resample": "smote"}, "neither resampled"),
        ({**FIVE_YEARS, "members": "cox,spline"}, "nor part of an ensemble"),
        ({**FIVE_YEARS, "by": "wave"}, "where wave is 'late'"),
    ],
)
def test_what_cannot_be_estimated_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        strokerisk.train(cohort(1000, "the late wave", dying=0)[0], **options)


def test_a_few_early_events_in_a_small_group_do_not_make_its_risk_certain():
    random = np.random.default_rng(0)
    age, rare = random.normal(size=600), np.arange(600) < 10
    when = random.exponential(400 * np.exp(-0.3 * age))
    when[:10] = [2, 3, 4, 5, 6, 20, 30, 40, 50, 60]
    table = pd.DataFrame({"age": 60 + 10 * age, "unit": np.where(rare, "rare", "usual")})
    table = table.assign(days=np.minimum(when, 500).round(1), stroke=when < 500)
    table.loc[5:9, "stroke"] = False
    model = strokerisk.train(table, "stroke", time="days", horizon=365).model
    assert 0.6 < model.predict_one({"age": 60, "unit": "rare"}).risk < 0.99


def test_high_risks_that_a_large_cohort_bears_out_stay_high():
    random = np.random.default_rng(0)
    z = random.normal(size=20_000)
    when = random.exponential(np.exp(-z))
    table = pd.DataFrame({"z": z, "years": np.minimum(when, 1.5), "stroke": when < 1.5})
    model = strokerisk.train(table, "stroke", time="years", horizon=1).model
    assert model.predict_one({"z": 1.2}).risk == pytest.approx(1 - np.exp(-np.exp(1.2)), abs=0.01)


def test_recalibration_keeps_the_frailty_of_the_highest_risks():
    def cohort(seed):
        random = np.random.default_rng(seed)
        z = random.normal(size=4000)
        when = np.exp(random.logistic(size=4000) - 2 * z)  # proportional odds
        return pd.DataFrame({"z": z, "years": np.minimum(when, 1.5), "stroke": when < 1.5})

    model = strokerisk.train(cohort(0), "stroke", time="years", horizon=1).model
    updated = strokerisk.validate(cohort(1), model, recalibrate=True).model
    assert updated.predict_one({"z": 1.5}).risk == pytest.approx(1 / (1 + np.exp(-3)), abs=0.025)
