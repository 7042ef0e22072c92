"""When a trained model scores a row, and when it stops at a whole column."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import strokerisk
from strokerisk import InputError
from strokerisk.options import Options
from strokerisk.workflows.predict import predict_file


@pytest.fixture(scope="module")
def cohort(simulate):
    table, random = simulate(), np.random.default_rng(1)
    rows = len(table)
    return table.assign(
        weight=random.normal(76, 14, rows).round(),
        height=random.normal(168, 9, rows).round(),
        platelets=random.normal(250, 50, rows).round(),
        troponin=random.lognormal(2, 1.5, rows).round(1),
        pack_years=random.gamma(4, 5, rows).round() * (random.random(rows) < 0.4),
    )


@pytest.fixture(scope="module")
def model(cohort):
    return strokerisk.train(cohort, outcome="stroke").model


@pytest.fixture
def patients(cohort):
    return cohort.dropna().head(100).reset_index(drop=True)


@pytest.fixture
def patient(patients):
    return patients.iloc[0].to_dict()


def test_order_case_and_extra_columns_do_not_matter(model, patients):
    other = patients.iloc[:, ::-1].assign(sex=patients.sex.str.upper() + " ", ward="B")
    assert model.predict(other.rename(columns=str.upper)).equals(model.predict(patients))


def test_certain_recodings_give_the_same_risks(model, patients):
    words = patients.diabetes.map({0: "No", 1: "Yes"})
    for recoded in (
        patients.assign(sex=patients.sex.str[0], diabetes=words),
        patients.assign(diabetes=patients.diabetes == 1),
        patients.astype(str),
        patients.convert_dtypes().astype({"sex": "category"}),
    ):
        assert model.predict(recoded).equals(model.predict(patients))


def test_codes_that_could_be_either_way_round_stop_until_they_are_explained(model, patients):
    coded = patients.assign(sex=(patients.sex == "Male") + 1, diabetes=patients.diabetes + 1)
    sexes, answers = ["sex:1=Female", "sex:2=Male"], ["diabetes:1=0", "diabetes:2=1"]
    with pytest.raises(InputError, match="'sex' holds '1' and '2'"):
        model.predict(coded)
    with pytest.raises(InputError, match="'diabetes' holds '1' and '2'"):
        model.predict(coded, map=sexes)
    assert model.predict(coded, map=sexes + answers).equals(model.predict(patients))


def test_a_missing_column_is_named_and_can_be_mapped(model, patients):
    renamed = patients.rename(columns={"sbp": "SysBP"})
    with pytest.raises(InputError, match=r"needs 'sbp'.*map={'SysBP': 'sbp'}"):
        model.predict(renamed)
    assert model.predict(renamed, map={"sysbp": "sbp"}).equals(model.predict(patients))


@pytest.mark.parametrize(
    ("pair", "named"),
    [("nope=age", "'nope'"), ("age=nope", "'nope'"), ("sex:1=x", "'x'"), ("age:1=2", "numbers")],
)
def test_a_mistake_in_the_map_is_named(model, patients, pair, named):
    with pytest.raises(InputError, match=named):
        model.predict(patients, map=pair)


def test_two_keys_for_one_predictor_stop(model, patient):
    with pytest.raises(InputError, match="'age' and 'AGE' could each be age"):
        model.predict_one(patient | {"AGE": 80})


@pytest.mark.parametrize("extrapolate", [False, True])
def test_a_patient_has_the_same_risk_and_note_alone_as_in_a_batch(model, patients, extrapolate):
    random, messy = np.random.default_rng(2), patients.astype(object)
    for share, cell in ((0.15, None), (0.01, "high"), (0.01, 999), (0.01, "<90")):
        messy = messy.mask(random.random(messy.shape) < share, cell)
    messy.iloc[0, 2:] = None
    batch = model.predict(messy, extrapolate=extrapolate)
    alone = [model.predict_one(row, extrapolate=extrapolate) for row in messy.to_dict("records")]
    assert 20 < batch.predicted_risk.count() < 90
    assert batch.risk_note.tolist() == [each.note for each in alone]
    assert batch.risk_tier.fillna("").tolist() == [each.tier or "" for each in alone]
    risks = np.array([each.risk for each in alone], dtype=float)
    np.testing.assert_allclose(batch.predicted_risk, risks, rtol=1e-5)


@pytest.mark.parametrize(
    ("change", "scored", "words"),
    [
        ({"bmi": None}, True, "bmi is missing and was imputed"),
        ({"age": None}, False, "age is missing, and the risk depends on it"),
        ({"age": 90}, True, "age is outside the training range of 35 to 85 years"),
        ({"age": 90.1}, False, "age is far outside the training range"),
        ({"age": 150}, False, "age is impossible"),
        ({"age": True}, False, "age is not a number"),
        ({"sbp": "high"}, False, "sbp is not a number in mmHg"),
        ({"sbp": float("inf")}, False, "sbp is not a number"),
        ({"sbp": "120 kg"}, False, "sbp is not a number"),
        ({"glucose": "<70"}, True, "glucose is only a limit"),
        ({"smoking": "pipe"}, False, "smoking has an unknown category"),
        ({"smoking": "yes"}, False, "smoking has an unknown category"),
    ],
)
def test_the_scoring_rules(model, patient, change, scored, words):
    found = model.predict_one(patient | change)
    assert (found.risk is not None) == scored
    assert words in found.note
    assert list(found.problems) == ([] if scored else list(change))


def test_half_the_predictors_may_be_missing_but_no_more(model, patient):
    optional = [each.name for each in model.schema if not each.required]
    half = len(model.schema) // 2
    assert model.predict_one(patient | dict.fromkeys(optional[:half])).risk
    assert "over half" in model.predict_one(patient | dict.fromkeys(optional[: half + 1])).note


def test_extrapolating_scores_the_far_but_never_the_impossible(model, patient):
    assert model.predict_one(patient | {"age": 100}, extrapolate=True).risk
    assert model.predict_one(patient | {"age": 150}, extrapolate=True).risk is None


@pytest.mark.parametrize(
    ("column", "factor"),
    [
        ("glucose", 1 / 18),
        ("age", 365.25),
        ("age", 12),
        ("weight", 2.2046),
        ("height", 1 / 2.54),
        ("height", 0.01),
        *((name, f) for name in ("platelets", "troponin", "pack_years") for f in (1000, 0.001)),
    ],
)
def test_a_whole_column_on_another_scale_stops_and_is_named(model, patients, column, factor):
    with pytest.raises(InputError, match=f"'{column}' seems to be on another scale"):
        model.predict(patients.assign(**{column: patients[column] * factor}), extrapolate=True)


def test_a_model_trained_on_other_units_stops_at_the_usual_ones(cohort, patients):
    factors = {"age": 365.25, "glucose": 1 / 18.016, "weight": 1 / 0.45359237}
    other = cohort.assign(**{name: cohort[name] * f for name, f in factors.items()})
    other = other.rename(columns={"glucose": "Glucose (mmol/L)"})
    model = strokerisk.train(other, outcome="stroke").model
    for name, header in zip(factors, ["age", "Glucose (mmol/L)", "weight"], strict=True):
        with pytest.raises(InputError, match=f"(?i)'{name}.*another scale"):
            model.predict(other.assign(**{header: cohort[name]}))
    usual = cohort.rename(columns={"glucose": "glucose_mg_dl", "age": "Age, years"})
    found = model.predict(usual, map="weight=weight (kg)").predicted_risk
    np.testing.assert_allclose(found, model.predict(other).predicted_risk, rtol=1e-3)


def test_a_unit_in_the_header_or_the_value_is_converted(model, patients, patient):
    stated = patients.drop(columns="glucose").assign(glucose_mmol_l=patients.glucose / 18.016)
    expected = model.predict(patients).predicted_risk
    np.testing.assert_allclose(model.predict(stated).predicted_risk, expected, rtol=1e-5)
    alone = model.predict_one(patient | {"glucose": f"{patient['glucose'] / 18.016:.5f} mmol/L"})
    assert alone.risk == pytest.approx(expected[0], rel=1e-4)


def test_older_sicker_or_healthier_patients_are_not_another_scale(model, cohort, patients):
    sick = patients.assign(age=patients.age // 10 + 88, sbp=patients.sbp + 50)
    sick = sick.assign(glucose=sick.glucose * 2.5, troponin=sick.troponin * 3)
    assert len(model.predict(sick)) == len(patients)
    for column in ("age", "glucose", "weight", "height", "troponin", "pack_years"):
        for extreme in (cohort.nlargest(40, column), cohort.nsmallest(20, column)):
            assert model.predict(extreme).predicted_risk.notna().all()


def test_a_few_typos_cost_only_their_own_rows(model, patients):
    patients = patients.head(10).astype(object)
    patients.loc[0, "glucose"], patients.loc[1, "sbp"], patients.loc[2, "diabetes"] = 5.5, 16020, 2
    assert model.predict(patients).predicted_risk.isna().tolist() == [True] * 3 + [False] * 7


def test_the_index_is_kept_and_the_table_is_untouched(model, patients):
    indexed = patients.set_axis([f"p{at // 2}" for at in range(len(patients))])
    before = indexed.copy()
    assert model.predict(indexed).equals(model.predict(patients).set_axis(indexed.index))
    assert indexed.equals(before)


@pytest.mark.parametrize("explain", [False, True])
def test_an_empty_table_gives_empty_columns(model, patients, explain):
    scored = model.predict(patients.head(0), explain=explain)
    assert scored.empty
    assert scored.dtypes.equals(model.predict(patients.head(1), explain=explain).dtypes)


def test_a_long_table_is_scored_like_its_parts(model, cohort):
    long, expected = pd.concat([cohort] * 45), pd.concat([model.predict(cohort)] * 45)
    pd.testing.assert_frame_equal(model.predict(long), expected, rtol=1e-5)


def test_reasons_add_up_and_a_gap_is_marked_as_not_measured(model, patients):
    some = patients.head(3).assign(bmi=[25, None, 25], age=[60, 60, 150])
    scored = model.predict(some, explain=True)
    total = scored.baseline_points + scored.filter(like="points_").sum(axis=1)
    np.testing.assert_allclose(total, 100 * scored.predicted_risk, atol=1e-3)
    assert scored.filter(like="points").iloc[2].isna().all()
    assert "bmi is missing" in scored.risk_note[1]
    alone = model.predict_one(some.iloc[1].to_dict(), explain=True)
    assert alone.not_measured == ("bmi",)
    assert alone.reasons["age"] == pytest.approx(scored.points_age[1], abs=1e-3)


def test_true_is_no_age_in_a_table_either(model, patients):
    scored = model.predict(patients.head(3).assign(age=True))
    assert scored.risk_note.str.contains("age is not a number").all()


def test_every_part_of_a_table_has_the_decimal_mark_of_the_whole(model, patients, monkeypatch):
    monkeypatch.setattr("strokerisk.model.batch._MOST_ROWS", 30)
    numbers = patients.assign(troponin=[1817] * 99 + [1234.5])
    written = patients.assign(troponin=["1,817"] * 99 + ["1,234.5"])
    model = replace(model, schema=tuple(replace(each, percentiles=()) for each in model.schema))
    assert model.predict(written, extrapolate=True).equals(model.predict(numbers, extrapolate=True))


@pytest.mark.parametrize("rows", [40, 100])
@pytest.mark.parametrize("factor", [10, 0.1])
@pytest.mark.parametrize("column", ["troponin", "pack_years", "platelets"])
def test_a_tenfold_column_stops_however_skewed_until_it_is_vouched_for(
    model, patients, column, factor, rows
):
    scaled = patients.head(rows).assign(**{column: patients[column] * factor})
    with pytest.raises(InputError, match=rf"'{column}' seems to be on another scale.*as in train"):
        model.predict(scaled)
    assert len(model.predict(scaled, map={column: f"{column} (as in training)"})) == rows


def test_random_handfuls_of_the_training_patients_never_stop(model, cohort):
    for seed in range(60):
        model.predict(cohort.sample(5 + seed % 12, random_state=seed))


def test_a_slip_in_training_does_not_widen_the_range(cohort, patient):
    slipped = cohort.head(600).copy()
    slipped.loc[0, "platelets"], slipped.loc[1, "troponin"] = 25_000, -90
    model = strokerisk.train(slipped, "stroke", model="logistic").model
    assert "far outside" in model.predict_one(patient | {"platelets": 2500}).note
    assert "negative" in model.predict_one(patient | {"troponin": -0.5}, extrapolate=True).note


@pytest.mark.parametrize(
    ("column", "value", "theirs", "ours"),
    [("glucose", 11, "mmol/L", "mg/dL"), ("weight", 135, "lb", "kg"), ("height", 66, "in", "cm")],
)
def test_a_value_that_is_ordinary_only_in_another_unit_needs_its_unit(
    model, patients, patient, column, value, theirs, ours
):
    def notes(cell, **options):
        alone = model.predict_one(patient | {column: cell}, extrapolate=True, **options)
        table = patients.head(2).assign(**{column: cell})
        assert (model.predict(table, extrapolate=True, **options).risk_note == alone.note).all()
        return alone.note

    assert notes(value).startswith("Not scored") and f"ordinary in {theirs}" in notes(value)
    assert notes(f"{value} {theirs}") == notes(value, map={column: f"{column} ({theirs})"}) == ""
    assert notes(f"{value} {ours}").startswith("Scored, but")
    assert notes(value, map={column: f"{column} ({ours})"}).startswith("Scored, but")


@pytest.fixture(scope="module")
def pressures(simulate):
    """A model of a cohort in which one patient lacks an age, and a patient to score."""
    table = simulate(3000, seed=5)
    table["dbp"] = (0.5 * table.sbp + np.random.default_rng(0).normal(12, 8, len(table))).round()
    table.loc[0, "age"] = np.nan
    return strokerisk.train(table, "stroke").model, table.dropna().iloc[0].to_dict()


def test_a_diastolic_pressure_above_the_systolic_is_not_scored(pressures):
    model, patient = pressures
    swapped = patient | {"sbp": 95, "dbp": 100}
    assert model.predict_one(swapped).note == "Not scored: dbp is above sbp, which cannot be"
    scored = model.predict(pd.DataFrame([swapped, patient]))
    assert scored.predicted_risk.isna().tolist() == [True, False]


def test_one_missing_age_in_training_leaves_the_guard_on_age(pressures):
    model, patient = pressures
    assert list(model.predict_one(patient | {"age": None}).problems) == ["age"]


def test_a_trend_goes_on_through_the_scored_range_and_a_cap_is_named(pressures):
    model, patient = pressures
    highest = next(each for each in model.schema if each.name == "sbp").allowed[1]
    found = [
        model.predict_one(patient | {"sbp": sbp}, extrapolate=True)
        for sbp in (185, 195, highest, 290)
    ]
    assert found[0].risk < found[1].risk < found[2].risk == pytest.approx(found[3].risk)
    assert found[3].note.endswith(f"and was scored as {highest:g} mmHg")


def test_a_file_of_format_1_says_where_it_caps_within_its_range():
    model = strokerisk.load(Path(__file__).parent / "formats" / "format-1-recalibrated.strokerisk")
    patient = {"age": 60, "sex": "Male", "bmi": 25, "sbp": model.schema[2].high}
    found = model.predict_one(patient)
    cap = float(re.search(r"sbp is above .* and was scored as (\d+) mmHg", found.note)[1])
    assert model.predict_one(patient | {"sbp": cap}).risk == found.risk


@pytest.mark.parametrize("bmi", [np.float32(39.9), float(np.float32(39.9)), "39.900001525878906"])
def test_a_limit_in_single_precision_is_still_within_the_limit(bmi):
    model = strokerisk.load("prevent-heart-failure")
    patient = {"age": 60, "sex": "male", "sbp": 130, "total_chol": 200, "hdl": 50, "egfr": 80}
    patient |= dict.fromkeys(["bp_treated", "statin", "smoker", "diabetes"], 0)
    expected = model.predict_one(patient | {"bmi": 39.9}).risk
    assert model.predict_one(patient | {"bmi": bmi}).risk == pytest.approx(expected)
    table = pd.DataFrame([patient | {"bmi": bmi}])
    assert model.predict(table).predicted_risk[0] == pytest.approx(expected)
    assert model.predict_one(patient | {"bmi": 39.901}).risk is None


def test_scoring_a_scored_file_again_and_again_repeats_no_header(model, patients, tmp_path):
    patients.head(3).assign(Risk_Tier="ours").to_csv(tmp_path / "0.csv", index=False)
    for run in range(3):
        predict_file(model, tmp_path / f"{run}.csv", tmp_path / f"{run + 1}.csv", Options())
    headers = (tmp_path / "3.csv").read_text("utf-8-sig").splitlines()[0].casefold().split(",")
    assert len(set(headers)) == len(headers) == len(patients.columns) + 1 + 3 * 3
    assert headers[-3:] == ["predicted_risk", "risk_tier", "risk_note"]
