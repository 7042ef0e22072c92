"""Reading an outcome, its follow-up and its sampling, as `check` shows them."""

import numpy as np
import pandas as pd
import pytest

import strokerisk
from strokerisk import InputError

FIVE_YEARS = {"outcome": "stroke", "time": "years", "horizon": 5}


def cohort(rows=1500, seed=0):
    """Ten years of follow-up at a constant hazard that rises with age."""
    random = np.random.default_rng(seed)
    age = random.normal(65, 10, rows).round(1)
    stroke = random.exponential(25 * np.exp(-0.05 * (age - 65)))
    return pd.DataFrame(
        {
            "age": age,
            "marker": random.normal(size=rows).round(3),
            "years": np.minimum(stroke, 10),
            "stroke": (stroke < 10).astype(int),
        }
    )


def summary(table, **options):
    return strokerisk.check(table, **options).summary


def stops(table, **options):
    return {each["code"] for each in summary(table, **options)["findings"] if each["stops"]}


def asked(table, **options):
    """The options that the refusal to train names."""
    with pytest.raises(InputError) as refusal:
        strokerisk.train(table, **options)
    return set(refusal.value.options)


def graded():
    return cohort(600).drop(columns="years").assign(stroke=np.resize([1, 2, 3, 4, 4, 9], 600))


def test_several_values_make_the_event_and_unlisted_ones_are_left_out():
    found = summary(graded(), outcome="stroke", event=[1, 2], non_event="3,4")
    assert (found["event"], found["events"], found["rows"]) == ("1 or 2", 200, 500)
    assert sum(found["left_out"].values()) == 100


def test_values_are_not_pooled_as_no_event_unasked():
    assert asked(graded(), outcome="stroke", event=[1, 2]) == {"non_event"}


def test_a_value_with_a_comma_is_one_value():
    table = graded().assign(stroke=np.resize(["yes, ischaemic", "none", "none"], 600))
    assert summary(table, outcome="stroke", event="yes, ischaemic")["events"] == 200


@pytest.mark.parametrize("options", [{"event": [1, 7]}, {"event": [1, 2], "non_event": [2, 3]}])
def test_a_value_that_is_absent_or_has_two_roles_is_refused(options):
    with pytest.raises(InputError, match=r"not among them|two roles"):
        summary(graded(), outcome="stroke", **options)


def test_a_blank_outcome_is_asked_about_where_it_may_mean_no():
    table = graded().assign(stroke=np.resize([1, None, None, None, 0, 0], 600))
    assert asked(table, outcome="stroke") == {"non_event"}
    assert summary(table, outcome="stroke", non_event=[0, "blank"])["rows"] == 600
    assert summary(table, outcome="stroke", non_event=0)["rows"] == 300
    assert not stops(table.assign(stroke=np.resize([1, None, 0, 0], 600)), outcome="stroke")


def three_states():
    table = cohort()
    return table.assign(stroke=np.where(table.index % 4 == 0, 2, table.stroke))


@pytest.mark.parametrize("options", [{}, {"censored": 0}])
def test_every_value_of_a_status_needs_a_role(options):
    named = asked(three_states(), event=1, **FIVE_YEARS, **options)
    assert {"competing_event", "censored"} <= named


def test_a_competing_value_is_not_a_loss():
    assert summary(three_states(), event=1, competing_event=2, **FIVE_YEARS)["censored"] == 0
    assert summary(three_states(), event=1, censored=[0, 2], **FIVE_YEARS)["censored"] > 50


def test_a_competing_column_with_only_yeses_loses_no_rows():
    table = cohort().assign(died=np.resize(["yes", None, None], 1500))
    assert summary(table, competing="died", **FIVE_YEARS)["rows"] == 1500


def leaving(slope):
    table, random = cohort(), np.random.default_rng(1)
    leaves = random.exponential(3 * np.exp(slope * (table.age - 65)))
    return table.assign(
        years=table.years.clip(upper=leaves), stroke=table.stroke * (table.years < leaves)
    )


def test_low_risk_patients_who_leave_early_are_asked_about():
    assert asked(leaving(0.07), **FIVE_YEARS) == {"competing_event", "censored"}
    assert not stops(leaving(0.07), censored=0, **FIVE_YEARS)
    assert not stops(leaving(0.07), competing_event=0, **FIVE_YEARS)


@pytest.mark.parametrize("slope", [0, -0.04])
def test_other_heavy_loss_is_not(slope):
    assert not stops(leaving(slope), **FIVE_YEARS)


def test_blank_times_stop_the_run_only_where_they_would_move_the_event_rate():
    table = cohort()
    only_events = table.assign(years=table.years.where(table.stroke == 1))
    assert "blank_time" in asked(only_events, **FIVE_YEARS)
    assert summary(only_events, blank_time=10, **FIVE_YEARS)["rows"] == 1500
    assert not stops(table.assign(years=table.years.where(table.index % 5 > 0)), **FIVE_YEARS)


def in_days(seed, earlier=0, after_operation=0):
    table, random = cohort(seed=seed), np.random.default_rng(seed)
    days, stroke = np.floor(table.years.to_numpy() * 365.25), table.stroke.to_numpy().copy()
    days[:earlier], stroke[: earlier + after_operation] = 0, 1
    days[earlier : earlier + after_operation] = random.geometric(0.5, after_operation) - 1
    return table.drop(columns="years").assign(days=days, stroke=stroke)


@pytest.mark.parametrize("seed", range(4))
def test_same_day_events_count_unless_nothing_follows_them(seed):
    options = {"outcome": "stroke", "time": "days", "horizon": 365}
    operated, diseased = in_days(seed, after_operation=30), in_days(seed, earlier=30)
    assert summary(operated, **options)["rows"] == 1500
    assert summary(diseased, **options)["rows"] <= 1470
    assert summary(diseased, same_day_events="count", **options)["rows"] == 1500
    assert summary(operated, same_day_events="earlier", **options)["rows"] < 1500


def test_events_in_the_first_whole_year_are_not_earlier_disease():
    table = cohort()
    assert summary(table.assign(years=np.floor(table.years)), **FIVE_YEARS)["rows"] == 1500


def test_later_visits_that_share_one_time_stop_the_run():
    first = cohort(500).rename_axis("patient_id").reset_index()
    later = first[first.years > 2].assign(age=lambda rows: rows.age + 2)
    assert stops(pd.concat([first, later]), **FIVE_YEARS) == {"later-visits"}
    own_times = later.assign(years=later.years - 2)
    assert not stops(pd.concat([first, own_times]), **FIVE_YEARS)


def test_later_visits_stop_the_run_without_an_identifier_too():
    first, random = cohort(), np.random.default_rng(1)
    later = first[first.years > 2].assign(age=lambda rows: rows.age + 2)
    later["marker"] += random.normal(0, 0.7, len(later))
    visits = pd.concat([first, later])
    assert stops(visits, **FIVE_YEARS) == {"later-visits"}
    assert not stops(visits, patient_rows="all", **FIVE_YEARS)
    by_quarter = first.assign(years=np.ceil(4 * first.years) / 4).sort_values("age")
    assert not stops(by_quarter, **FIVE_YEARS)


def test_a_horizon_in_another_unit_is_named():
    table = cohort().rename(columns={"years": "time"})
    with pytest.raises(
        InputError, match=r"1,825 days and the column holds years, give horizon=5\b"
    ):
        strokerisk.train(table, "stroke", time="time", horizon=1825)
    with pytest.raises(InputError, match=r"5 years and the column holds days, give horizon=1826"):
        strokerisk.train(table.assign(time=table.time * 365.25), "stroke", time="time", horizon=5)


def test_a_horizon_that_too_few_reach_is_refused_with_the_latest_that_enough_do():
    table = cohort()
    ends = np.where(table.index < 5, 10, 4)
    table = table.assign(
        years=table.years.clip(upper=ends), stroke=table.stroke * (table.years < ends)
    )
    with pytest.raises(InputError, match="can be estimated is 4 years"):
        summary(table, **FIVE_YEARS)
    assert not stops(table, **FIVE_YEARS | {"horizon": 4})


def test_365_days_of_follow_up_reach_a_year():
    table = in_days(0)
    table = table.assign(days=table.days.clip(upper=365), stroke=table.stroke * (table.days < 365))
    assert summary(table, outcome="stroke", time="days", horizon=365.25)["censored"] == 0


@pytest.mark.parametrize("header", ["sample_weight", "WTMEC2YR", "_LLCPWT", "weight", "SDMVPSU"])
def test_a_surveys_design_is_no_predictor_unless_it_is_named(header):
    table = cohort().drop(columns="years")
    table[header] = np.random.default_rng(0).uniform(1, 5, 1500)
    assert {"weights", "exclude"} <= asked(table, outcome="stroke")
    assert not stops(table, outcome="stroke", exclude=header)
    assert header in summary(table, outcome="stroke", predictors=["age", header])["predictors"]


@pytest.mark.parametrize("header", ["weight", "birth_weight", "wt_kg", "strategy"])
def test_a_patients_own_weight_is_a_predictor(header):
    table = cohort().drop(columns="years")
    table[header] = np.random.default_rng(0).uniform(50, 110, 1500)
    assert header in summary(table, outcome="stroke")["predictors"]


def cases_and_controls():
    table = cohort().drop(columns="years")
    return table[table.stroke == 1], table[table.stroke == 0]


def test_equal_classes_stop_until_the_prevalence_is_given():
    table = pd.concat([each.head(200) for each in cases_and_controls()])
    assert asked(table, outcome="stroke") == {"prevalence"}
    assert not stops(table, outcome="stroke", prevalence=0.1)


def test_classes_made_nearly_equal_by_copying_stop_too():
    cases, controls = cases_and_controls()
    table = pd.concat([*[cases.head(100)] * 6, controls.head(620)])
    assert asked(table, outcome="stroke") == {"prevalence"}
    assert not stops(table, outcome="stroke", prevalence=0.1)


def test_a_table_with_no_times_at_all_asks_for_them():
    assert "blank_time" in asked(cohort().assign(years=np.nan), **FIVE_YEARS)


def test_later_periods_that_never_reach_the_horizon_cannot_test_a_model():
    table = cohort().assign(entry=np.linspace(0, 10, 1500))
    left = 10.5 - table.entry
    table = table.assign(
        years=table.years.clip(upper=left), stroke=table.stroke * (table.years < left)
    )
    with pytest.raises(
        InputError, match=r"rows to test on were followed.*estimated is 8\.\d+ years"
    ):
        strokerisk.train(table, order_by="entry", **FIVE_YEARS | {"horizon": 9.5})


@pytest.mark.parametrize(("header", "horizon"), [("t", 5), ("months", 5), ("t", 2), ("t", 3)])
def test_a_horizon_in_years_on_a_column_of_months_is_asked_about(header, horizon):
    table = cohort(6000).rename(columns={"years": header})
    table[header] *= 12
    options = {"outcome": "stroke", "time": header, "horizon": horizon}
    with pytest.raises(InputError, match=rf"holds months, give horizon={12 * horizon}\b"):
        strokerisk.train(table, **options)
    assert not stops(table, time_unit="months", **options)


@pytest.mark.parametrize("horizon", [30, 90])
def test_a_short_horizon_in_a_long_registry_goes_on_and_the_verdict_says_how_it_was_read(horizon):
    table = cohort(12_000).rename(columns={"years": "t"})
    table["t"] = (table.t * 365.25).clip(upper=1826)
    assert not stops(table, outcome="stroke", time="t", horizon=horizon)
    verdict = strokerisk.check(table, "stroke", time="t", horizon=horizon).verdict
    assert "is in the unit of 't', whose times run to 1,826" in verdict


@pytest.mark.parametrize(("code", "share"), [(0, 1), (0, 0.5), (999, 1), (9999, 0.5)])
def test_a_number_that_stands_for_a_blank_time_is_asked_about(code, share):
    table = cohort()
    unknown = (table.stroke == 0) & (table.index < share * len(table))
    coded = table.assign(years=table.years.mask(unknown, code))
    assert "blank_time" in asked(coded, **FIVE_YEARS)
    assert summary(coded, blank_time=10, **FIVE_YEARS)["censored"] == 0
    assert not stops(coded, where=f"years != {code}", **FIVE_YEARS) & {"blank-times"}


def test_a_code_for_the_unknown_time_of_an_event_is_asked_about():
    table = cohort()
    unknown = (table.stroke == 1) & (table.index % 3 == 0)
    assert stops(table.assign(years=table.years.mask(unknown, 999)), **FIVE_YEARS) == {
        "blank-times"
    }


def test_losses_in_the_first_whole_year_are_no_blanks():
    table = cohort()
    leaves = np.random.default_rng(1).exponential(8, len(table))
    table = table.assign(
        stroke=table.stroke * (table.years < leaves),
        years=np.floor(np.minimum(table.years, leaves)),
    )
    assert not stops(table, times_rounded="down", **FIVE_YEARS)


def test_a_value_that_says_died_is_not_taken_for_censored():
    table = cohort()
    status = np.where(table.stroke, "stroke", np.where(table.index % 3, "Died", None))
    options = FIVE_YEARS | {"event": "stroke"}
    assert "competing_event" in asked(table.assign(stroke=status), **options)


@pytest.mark.parametrize("header", ["CNSR", "censored", "os_censor"])
def test_a_flag_of_censoring_must_say_which_value_is_the_event(header):
    table = cohort()
    table[header] = 1 - table.pop("stroke")
    options = FIVE_YEARS | {"outcome": header}
    assert asked(table, **options) == {"event"}
    assert summary(table, event=0, **options)["events"] == (table.years <= 5).sum()


def test_a_ward_that_empties_is_asked_about_though_no_predictor_shows_who_leaves():
    table, random = cohort(), np.random.default_rng(1)
    table = table.drop(columns="years").assign(days=random.geometric(0.15, len(table)))
    options = {"outcome": "stroke", "time": "days", "horizon": 14}
    assert stops(table, **options) == {"early-leaving"}
    assert not stops(table, competing_event=0, **options)


@pytest.mark.parametrize(("rounded", "whole"), [("down", np.floor), ("nearest", np.round)])
def test_whole_years_from_0_are_asked_about_and_then_give_the_risk_of_exact_times(rounded, whole):
    exact = cohort(6000)
    table = exact.assign(years=whole(exact.years))
    assert asked(table, **FIVE_YEARS) == {"times_rounded"}
    model = strokerisk.train(table, times_rounded=rounded, model="lasso", **FIVE_YEARS).model
    for years in (2, 5):
        observed = (exact.stroke & (exact.years <= years)).mean()
        risk = model.predict(table, horizon=years).predicted_risk.mean()
        assert risk == pytest.approx(observed, rel=0.04)


def test_times_that_were_rounded_up_or_are_fine_enough_are_not_asked_about():
    exact = cohort()
    assert not stops(exact.assign(years=np.ceil(exact.years)), **FIVE_YEARS)
    months = exact.assign(years=np.floor(12 * exact.years)).rename(columns={"years": "months"})
    assert not stops(months, outcome="stroke", time="months", horizon=60)
    assert asked(exact, times_rounded="down", **FIVE_YEARS) == {"times_rounded"}


def test_a_busy_first_whole_year_is_not_taken_for_earlier_disease():
    table = cohort().assign(years=lambda table: np.floor(table.years))
    table.loc[:199, ["years", "stroke"]] = 0, 1
    assert stops(table, **FIVE_YEARS) == {"rounded-times"}
    found = summary(table, times_rounded="down", **FIVE_YEARS)
    assert found["events"] == (table.stroke & (table.years < 5)).sum()
