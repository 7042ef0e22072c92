"""Every option, defined once, among the settings of the layer that needs it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from strokerisk.column_plan import COLUMNS, DATE_FORMATS
from strokerisk.parsing import (
    CONDITIONS,
    NAMES,
    NUMBER,
    NUMBERS,
    PAIRS,
    SWITCH,
    TEXT,
    WHOLE_NUMBER,
    Settings,
    one_of,
    option,
)

MOST_TIER_CUTS = 4


def _are_tier_cuts(cuts: tuple[float, ...]) -> bool:
    return len(cuts) <= MOST_TIER_CUTS and all(low < high for low, high in pairwise((0, *cuts, 1)))


_LEVELS = NAMES.limited("3 to 12 levels", lambda levels: 3 <= len(levels) <= 12)
_TIME = NUMBER.limited("a time above 0", lambda time: 0 < time < math.inf)
_RISK = NUMBER.limited("a risk between 0 and 1, such as 0.1 for 10%", lambda risk: 0 < risk < 1)
_TIERS = NUMBERS.limited(
    f"up to {MOST_TIER_CUTS} rising risks between 0 and 1, such as 0.05,0.1,0.2", _are_tier_cuts
)
_SEED = WHOLE_NUMBER.limited("a whole number from 0 to 2147483647", lambda seed: 0 <= seed < 2**31)
_COUNT = WHOLE_NUMBER.limited("a whole number from 1 up", lambda count: count >= 1)


@dataclass(frozen=True, kw_only=True)
class StudySettings(Settings):
    """The study."""

    plan: str | None = option(
        TEXT, "FILE", "A TOML file of options and columns. Options given beside it win."
    )
    title: str | None = option(TEXT, "TEXT", "What the model predicts, for its report and form.")
    population: str | None = option(TEXT, "TEXT", "Whom the model is for.")
    purpose: str | None = option(
        one_of("prevention", "acute"),
        "USE",
        "What the model is for: prevention, whose form then gives advice, or acute illness.",
    )


@dataclass(frozen=True, kw_only=True)
class ReadSettings(Settings):
    """Reading a file."""

    sheet: str | None = option(TEXT, "NAME", "The sheet of a workbook.")
    encoding: str | None = option(TEXT, "NAME", "The text encoding, such as cp1250.")
    decimal: str | None = option(one_of(".", ","), "MARK", "The decimal mark: '.' or ','.")


@dataclass(frozen=True, kw_only=True)
class OutcomeSettings(Settings):
    """The outcome."""

    outcome: str | None = option(TEXT, "COL", "The column to predict.")
    event: tuple[str, ...] = option(NAMES, "A,B", "The outcome's values that count as the event.")
    non_event: tuple[str, ...] = option(
        NAMES, "A,B", "Those that count as no event, perhaps 'blank'. Other rows are left out."
    )
    levels: tuple[str, ...] = option(
        _LEVELS, "A,B,C", "The levels of an ordered outcome, in order."
    )
    time: str | None = option(TEXT, "COL", "Time to the event, or to the end of follow-up.")
    horizon: float | None = option(_TIME, "N", "Predict the risk by this time.")
    competing: str | None = option(
        TEXT, "COL", "A yes/no column for a competing event, such as death."
    )
    competing_event: tuple[str, ...] = option(
        NAMES, "A,B", "The outcome's values that rule the event out, such as death or discharge."
    )
    censored: tuple[str, ...] = option(NAMES, "A,B", "Those that mean lost, or still at risk.")
    same_day_events: str | None = option(
        one_of("count", "earlier"), "HOW", "Events at time 0: 'count', or 'earlier' disease."
    )
    blank_time: float | None = option(_TIME, "N", "The follow-up of those with no time or event.")
    times_rounded: str | None = option(
        one_of("down", "nearest", "up"), "HOW", "Whole years or months: down, nearest or up."
    )
    time_unit: str | None = option(
        one_of("days", "weeks", "months", "years"),
        "UNIT",
        "The unit of the times: days, weeks, months or years.",
    )
    past: bool = option(
        SWITCH, "", "The outcome had already happened when the predictors were measured."
    )
    weights: str | None = option(TEXT, "COL", "A survey's sampling weights.")
    prevalence: float | None = option(_RISK, "P", "For cases and controls: the true event rate.")


@dataclass(frozen=True, kw_only=True)
class ColumnSettings(Settings):
    """What the columns mean."""

    columns: Mapping[str, Mapping[str, Any]] | None = option(
        COLUMNS, "", "By header, a column's label, type, unit, codes and other keys, as in a plan."
    )
    dictionary: str | None = option(TEXT, "FILE", "The REDCap data dictionary of the table.")
    date_format: str | None = option(
        one_of(*DATE_FORMATS),
        "FORMAT",
        "For dates that can be read in two ways: day-first, month-first, year-first, excel or sas.",
    )


@dataclass(frozen=True, kw_only=True)
class CohortSettings(ColumnSettings, OutcomeSettings):
    """The cohort's rows and columns."""

    start: str | None = option(TEXT, "COL", "The date of the prediction, when follow-up starts.")
    end: str | None = option(TEXT, "COL", "The date on which follow-up ends, in place of a time.")
    event_date: str | None = option(TEXT, "COL", "The date of the event, in place of an outcome.")
    competing_date: str | None = option(TEXT, "COL", "The date of a competing event.")
    after_end: str | None = option(
        one_of("ignore", "count"), "HOW", "Events dated after the end: ignore or count."
    )
    where: tuple[str, ...] = option(
        CONDITIONS, "CONDITION", "Keep the rows that meet it, as in 'age >= 18'; repeat as needed."
    )
    patient: str | None = option(TEXT, "COL", "The column that identifies a patient.")
    patient_rows: str | None = option(
        one_of("first", "merge", "all"), "HOW", "Several rows of one patient: first, merge or all."
    )
    predictors: tuple[str, ...] = option(NAMES, "A,B", "Use only these columns.")
    exclude: tuple[str, ...] = option(NAMES, "A,B", "Use every column but these.")
    known_beforehand: tuple[str, ...] = option(
        NAMES, "A,B", "Overrule a leak stop for these columns."
    )
    real_rows: bool = option(SWITCH, "", "Overrule the stop for rows that look synthetic.")
    missing_as_signal: tuple[str, ...] = option(
        NAMES, "A,B", "A missing value in these columns is itself a predictor."
    )
    fold_column: str | None = option(TEXT, "COL", "Take the folds from this column.")
    group: str | None = option(TEXT, "COL", "Keep each patient or hospital within one fold.")
    centre: str | None = option(
        TEXT, "COL", "Leave out one centre at a time, and pool the centres by meta-analysis."
    )
    order_by: str | None = option(TEXT, "COL", "Train on the past and test on the future.")
    by: str | None = option(TEXT, "COL", "Fit one model for each value of this column.")

    @property
    def roles(self) -> tuple[str, ...]:
        """The columns that define the outcome or the folds, and so are never predictors."""
        names = (
            self.outcome,
            self.time,
            self.competing,
            self.weights,
            self.fold_column,
            self.group,
            self.centre,
        )
        return tuple(name for name in names if name)


@dataclass(frozen=True, kw_only=True)
class MethodSettings(Settings):
    """The method."""

    model: str = option(TEXT, "NAME", "A learner or an ensemble; see `strokerisk list`.", "blend")
    models: tuple[str, ...] = option(
        NAMES, "A,B", "The learners and ensembles to compare, or 'all'."
    )
    members: tuple[str, ...] = option(NAMES, "A,B", "The learners of an ensemble.")
    meta: tuple[str, ...] = option(NAMES, "A,B", "The meta-learner of each level of a stack.")
    resample: tuple[str, ...] = option(NAMES, "NAME", "A resampler; for compare, several or 'all'.")
    select: str | None = option(
        TEXT, "NAME", "Choose predictors in each fold: pearson or importance."
    )
    tune: bool = option(SWITCH, "", "Search a few settings of each learner inside each fold.")
    focal_loss: bool = option(SWITCH, "", "Train neural networks with focal loss.")


@dataclass(frozen=True, kw_only=True)
class AnalysisSettings(Settings):
    """The analyses and the report."""

    threshold: float | None = option(_RISK, "P", "Flag risks from here up. Default: event rate.")
    tiers: tuple[float, ...] = option(_TIERS, "P,Q", "The risks at which tiers begin.")
    subgroup: tuple[str, ...] = option(NAMES, "A,B", "Also report performance by these columns.")
    stability: bool = option(SWITCH, "", "Show how far risks move across bootstrap refits.")
    against: tuple[str, ...] = option(
        NAMES, "A,B", "Compare with these equations, model files or columns of risks."
    )
    added: tuple[str, ...] = option(NAMES, "A,B", "Show what these predictors add to the others.")
    risk_column: str | None = option(TEXT, "COL", "Validate the risks in this column.")
    recalibrate: bool = option(
        SWITCH, "", "Write a model file with an updated intercept and slope."
    )
    update: str | None = option(
        one_of("intercept", "both"),
        "WHAT",
        "What to recalibrate: intercept or both. Default: both, from 100 events up.",
    )
    scored_only: bool = option(SWITCH, "", "Validate though the unscored rows differ in outcome.")
    manuscript: bool = option(SWITCH, "", "Also write a Word manuscript, with tables and figures.")


@dataclass(frozen=True, kw_only=True)
class ScoringSettings(Settings):
    """Scoring."""

    explain: bool = option(SWITCH, "", "Add each predictor's contribution to the risk.")
    extrapolate: bool = option(SWITCH, "", "Also score values far outside the training range.")
    map: tuple[tuple[str, str], ...] = option(
        PAIRS,
        "THEIRS=OURS",
        "Match a column to a predictor; repeat as needed. Also 'THEIRS=OURS (UNIT)', "
        "THEIRS:VALUE=CATEGORY for a code, and THEIRS= to ignore a column.",
    )


@dataclass(frozen=True, kw_only=True)
class EngineSettings(Settings):
    """Running the fits."""

    seed: int = option(_SEED, "N", "Sets the folds and every random choice.", 0)
    jobs: int | None = option(_COUNT, "N", "Fits to run side by side. Default: one a core.")
    scheduler: str | None = option(TEXT, "ADDRESS", "Run the fits on this Dask scheduler.")
