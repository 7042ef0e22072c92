"""`summary.json`: a record's figures for programs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from strokerisk.cohort.findings import Finding
from strokerisk.errors import Spelling, as_keyword, worded
from strokerisk.evaluation.estimates import Estimate
from strokerisk.records.centres import Centres
from strokerisk.records.comparisons import Comparisons
from strokerisk.records.frames import rows_of
from strokerisk.records.shared import Performance
from strokerisk.records.train import TrainRecord

if TYPE_CHECKING:  # a command has no use for the others' records
    from strokerisk.records.check import CheckRecord
    from strokerisk.records.compare import Cell, CompareRecord
    from strokerisk.records.monitor import MonitorRecord
    from strokerisk.records.validate import ValidateRecord

Summary = dict[str, Any]


def plain_data(value: Any, spelling: Spelling = as_keyword) -> Any:
    """Only what JSON has, with None for what cannot be estimated."""
    if isinstance(value, pd.DataFrame):
        return plain_data(rows_of(value), spelling)
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain_data(each, spelling) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(each, spelling) for each in value]
    if isinstance(value, str):
        return worded(value, spelling)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def metric_data(metrics: Mapping[str, Estimate]) -> dict[str, dict[str, float | None]]:
    return dict(plain_data(metrics))


def finding_data(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    """The messages stay as they are, so that an interface can still word them."""
    return [plain_data(finding) | {"message": finding.message} for finding in findings]


def check_summary(record: CheckRecord) -> Summary:
    bands = _grouped(record.bands, "predictor")
    return _cohort(record.outcome, record.rows, record.left_out, record.predictors) | {
        "stops": any(finding.stops for finding in record.findings),
        "findings": record.findings,
        "missing": record.missing,
        "auroc_alone": record.alone,
        "bands": {name: [_without(row, "predictor") for row in bands[name]] for name in bands},
    }


def compare_summary(record: CompareRecord) -> Summary:
    return _cohort(record.outcome_summary, record.rows, record.left_out, record.predictors) | {
        "validation": record.validation,
        "signal": record.signal,
        "best": {"model": record.best.model, "resample": record.best.resample},
        "results": [_cell(cell) for cell in record.cells],
        "findings": record.findings,
    }


def train_summary(record: TrainRecord) -> Summary:
    summary = _evaluation(record) | {
        "sample_size": record.sample_size,
        "effects": _effects(record.effects),
        "stability": None,
        "complete_cases": record.complete_cases,
    }
    if record.stability:
        bands = record.stability.bands.to_numpy()
        summary["stability"] = vars(record.stability) | {"bands": bands}
    if record.baselines:
        summary["rivals"] = [*_comparisons(record.baselines), *_comparisons(record.against)]
        summary["odds_ratios"] = record.odds_ratios.table if record.odds_ratios else []
    if record.hazard_ratios:
        summary["hazard_ratios"] = record.hazard_ratios.table
        summary["proportional_hazards"] = record.hazard_ratios.proportional_hazards
    if record.written:
        summary["equation"] = record.written.terms
        summary["points"] = record.written.points
    return summary


def validate_summary(record: ValidateRecord) -> Summary:
    shifts = [row | {"category": row["category"] or None} for row in rows_of(record.case_mix)]
    summary = _evaluation(record) | {"case_mix": shifts}
    if record.recalibration and record.before:
        intercept, slope = record.recalibration
        summary["recalibration"] = {"intercept": intercept, "slope": slope}
        summary["metrics_before"] = record.before.metrics
    return summary


def monitor_summary(record: MonitorRecord) -> Summary:
    return {
        "action": record.action,
        "alarms": record.alarms,
        "rows": record.periods["patients"].sum(),
        "left_out": record.left_out,
        "unscored": record.unscored,
        "observed_expected": record.observed_expected,
        "periods": record.periods,
        "shifts": record.shifts,
        "findings": record.findings,
        "provenance": record.provenance,
    }


def _cohort(
    outcome: Summary, rows: int, left_out: dict[str, int], predictors: tuple[str, ...]
) -> Summary:
    return outcome | {"rows": rows, "left_out": left_out, "predictors": predictors}


def _evaluation(record: TrainRecord | ValidateRecord) -> Summary:
    performance, people = record.performance, record.participants
    card = performance.card
    return _cohort(people.outcome, people.rows, people.left_out, people.predictors) | {
        "method": card.method,
        "validation": record.validation,
        "signal": record.signal,
        "threshold": card.threshold,
        "tiers": card.tiers,
        "metrics": performance.metrics,
        "findings": record.findings,
        "by_tier": {row["tier"]: _without(row, "tier") for row in rows_of(performance.tiers)},
        "thresholds": performance.thresholds,
        "over_time": performance.over_time,
        "at_risk": performance.at_risk,
        "by_level": {
            row["level"]: _without(row, "level", "patients")
            for row in rows_of(performance.by_level)
        },
        "by_cut": {row["level"]: _without(row, "level") for row in rows_of(performance.by_cut)},
        "subgroups": _subgroups(performance.subgroups, performance),
        "groups": _subgroups(performance.groups, performance),
        "rivals": _comparisons(record.against),
        "centres": record.centres and _centres(record.centres),
        "calibration_differences": record.calibration_differences,
        "provenance": record.provenance,
    }


def _subgroups(frame: pd.DataFrame, performance: Performance) -> list[Summary]:
    keys = performance.subgroup_metrics
    return [
        _without(row, "enough", *keys)
        | {"metrics": {key: row[key] for key in keys} if row["enough"] else {}}
        for row in rows_of(frame)
    ]


def _effects(frame: pd.DataFrame) -> list[Summary]:
    return [
        {
            "predictor": predictor,
            "importance": rows[0]["importance"],
            "values": [row["value"] for row in rows],
            "risks": [row["risk"] for row in rows],
        }
        for predictor, rows in _grouped(frame, "predictor").items()
    ]


def _centres(centres: Centres) -> Summary:
    about = {"column": centres.column, "count": centres.count}
    return {**about, **centres.pooled, "by_centre": centres.by_centre}


def _comparisons(comparisons: Comparisons) -> list[Summary]:
    found = []
    for name, rows in _grouped(comparisons.table, "name").items():
        note, *reading = comparisons.notes.get(name) or ("",)
        metrics = {
            row["metric"]: {
                "model": row["model"],
                "rival": row["baseline"],
                "difference": row["difference"],
            }
            for row in rows
            if math.isfinite(row["model"].value)
        }
        about = {"name": name, "kind": rows[0]["kind"], "patients": rows[0]["patients"]}
        found.append(about | {"metrics": metrics, "note": note, "reading": reading})
    return found


def _cell(cell: Cell) -> Summary:
    return {
        "model": cell.model,
        "resample": cell.resample,
        "metrics": cell.metrics,
        "uncalibrated": cell.uncalibrated,
        "difference_from_best": cell.differences,
        "within_noise": cell.within_noise,
        "seconds": cell.seconds,
        "bytes": cell.size,
        "failure": cell.failure,
    }


def _grouped(frame: pd.DataFrame, column: str) -> dict[str, list[Summary]]:
    return {key: list(rows) for key, rows in groupby(rows_of(frame), lambda row: row[column])}


def _without(row: Summary, *names: str) -> Summary:
    return {name: value for name, value in row.items() if name not in names}
