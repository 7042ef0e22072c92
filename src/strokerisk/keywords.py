"""Which options each function and command takes, and the Python types that a caller may give.

`settings.py` defines the options. Wherever a list goes, so does text with commas.
"""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypedDict

Names = str | Iterable[str]
Value = str | float
Values = Value | Iterable[Value]
Pairs = str | Mapping[str, str] | Iterable[str | tuple[str, str]]
Columns = Mapping[str, Mapping[str, Any]]
PlanSource = str | PathLike[str] | Mapping[str, Any]


class _Reading(TypedDict, total=False):
    sheet: str | None
    encoding: str | None
    decimal: str | None


class _Plan(TypedDict, total=False):
    plan: PlanSource | None
    columns: Columns | None
    dictionary: str | PathLike[str] | None
    date_format: str | None


class _Study(_Plan, total=False):
    title: str | None
    population: str | None
    purpose: str | None
    start: str | None
    end: str | None
    event_date: str | None
    competing_date: str | None
    after_end: str | None
    where: str | Iterable[str] | None
    patient: str | None
    patient_rows: str | None


class _Output(TypedDict, total=False):
    manuscript: bool


class _Outcome(_Study, total=False):
    event: Values | None
    non_event: Values | None
    levels: Values | None
    time: str | None
    horizon: float | None
    competing: str | None
    competing_event: Values | None
    censored: Values | None
    same_day_events: str | None
    blank_time: float | None
    times_rounded: str | None
    time_unit: str | None
    weights: str | None
    prevalence: float | None


class _Grouped(_Outcome, total=False):
    real_rows: bool
    group: str | None
    centre: str | None


class _Cohort(_Grouped, total=False):
    past: bool
    predictors: Names | None
    exclude: Names | None
    known_beforehand: Names | None
    missing_as_signal: Names | None
    fold_column: str | None
    order_by: str | None


class _Seed(TypedDict, total=False):
    seed: int


class _Jobs(_Seed, total=False):
    jobs: int | None


class _Threshold(TypedDict, total=False):
    threshold: float | None


class _Method(_Threshold, _Jobs, total=False):
    scheduler: str | None
    members: Names | None
    meta: Names | None
    resample: Names | None
    select: str | None
    tune: bool
    focal_loss: bool
    by: str | None


class _Matching(TypedDict, total=False):
    map: Pairs | None


class _Scoring(_Matching, total=False):
    extrapolate: bool


class _Analysis(_Threshold, total=False):
    tiers: Values | None
    subgroup: Names | None
    against: str | PathLike[str] | Iterable[str | PathLike[str]] | None


class CheckKeywords(_Cohort, _Output, _Reading, total=False):
    pass


class TrainKeywords(CheckKeywords, _Method, _Analysis, _Matching, total=False):
    model: str
    stability: bool
    added: Names | None


class CompareKeywords(CheckKeywords, _Method, total=False):
    models: Names | None


class ValidateKeywords(_Grouped, _Scoring, _Analysis, _Seed, _Output, _Reading, total=False):
    outcome: str | None
    risk_column: str | None
    scored_only: bool
    recalibrate: bool
    update: str | None


class MonitorKeywords(_Outcome, _Scoring, _Output, _Reading, total=False):
    outcome: str | None
    order_by: str | None


class PredictKeywords(_Plan, _Scoring, _Reading, total=False):
    explain: bool
    horizon: float | None


class ReproduceKeywords(_Jobs, _Output, _Reading, total=False):
    pass


KEYWORDS: dict[str, dict[str, object]] = {
    "check": {"outcome": str | None, **CheckKeywords.__annotations__},
    "train": {"outcome": str | None, **TrainKeywords.__annotations__},
    "compare": {"outcome": str | None, **CompareKeywords.__annotations__},
    "predict": PredictKeywords.__annotations__,
    "validate": ValidateKeywords.__annotations__,
    "monitor": MonitorKeywords.__annotations__,
    "reproduce": ReproduceKeywords.__annotations__,
}
"""Each command's options with their types."""
