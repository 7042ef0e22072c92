"""Centres: the folds that leave them out, and how performance varies between them."""

import math
from dataclasses import replace

import numpy as np

from strokerisk.analysis.centres import calibration_differences, centres
from strokerisk.arrays import Ints
from strokerisk.cohort.cohort import Cohort
from strokerisk.cohort.findings import Finding, first_rows
from strokerisk.errors import InputError, Option, counted
from strokerisk.evaluation.predictions import Predictions
from strokerisk.learning.folds import Design, left_out_in_turn
from strokerisk.records.centres import CalibrationDifference, Centres
from strokerisk.settings import CohortSettings

MOST_ALONE = 20
"""Of more centres, only those with at least an equal share of this many are left out alone."""
_MANY_ROWS = 50_000
"""A batch is a tenth of the rows, or from here on a fifth: the rest then give as good a model."""


def centre_labels(cohort: Cohort, name: str) -> tuple[Ints, tuple[str, ...]]:
    codes, labels = cohort.labels(name)
    if len(labels) < 2:
        raise InputError(Option("centre"), f" needs two or more centres, but {name!r} has one.")
    return codes, labels


def with_split_groups(cohort: Cohort, name: str) -> Cohort:
    """With a finding if related rows lie in different centres, and so may train for each other."""
    if cohort.groups is None:
        return cohort
    pairs = np.unique(np.column_stack([cohort.groups, cohort.labels(name)[0]]), axis=0)
    is_split = np.bincount(pairs[:, 0]) > 1
    if not is_split.any():
        return cohort
    message = (
        f"In {counted(int(is_split.sum()), 'case')}, the rows of one patient or group lie in more "
        f"than one centre ({name}). The validated figures may be too good. Keep each in one."
    )
    rows = first_rows(cohort.rows[is_split[cohort.groups]])
    columns = (cohort.table.find(name),)
    finding = Finding("folds-split-patients", columns, message, rows, in_verdict=True)
    return replace(cohort, findings=(*cohort.findings, finding))


def centre_folds(cohort: Cohort, name: str, seed: int) -> Design:
    """Each centre is predicted by a model that has not seen it.

    Leaving out hundreds of small centres one at a time would repeat nearly the same fit for each,
    so they are left out in batches.
    """
    codes, labels = centre_labels(cohort, name)
    shares = np.bincount(codes) / len(codes)
    alone = np.flatnonzero((shares >= 1 / MOST_ALONE) | (len(labels) <= MOST_ALONE))
    small = [code for code in np.argsort(-shares, kind="stable") if code not in alone]
    batch_share = 0.1 if len(codes) < _MANY_ROWS else 0.2
    loads = np.zeros(min(math.ceil(shares[small].sum() / batch_share - 1e-9), len(small)))
    folds = np.zeros(len(labels), dtype=int)
    folds[alone] = range(len(alone))
    for code in small:
        batch = int(loads.argmin())
        folds[code] = len(alone) + batch
        loads[batch] += shares[code]
    names = [labels[code] for code in alone] + [f"batch {n + 1}" for n in range(len(loads))]
    description = f"leaving out one of the {len(labels):,} centres ({name}) at a time"
    if small:
        batches = "one batch" if len(loads) == 1 else f"{len(loads)} batches"
        which = f"the {len(small):,} smallest " if len(alone) else ""
        description = (
            f"leaving out each of the {len(labels):,} centres ({name}), {which}in {batches}"
        )
    outcome = cohort.outcome.codes
    return left_out_in_turn(folds[codes], tuple(names), outcome, cohort.groups, seed, description)


def pooled_centres(cohort: Cohort, evaluated: Predictions, name: str | None) -> Centres | None:
    """`evaluated` follows all the cohort's rows."""
    if name is None:
        return None
    outcome, of_event = cohort.outcome, evaluated.upper_half()
    event = None if outcome.event is not None else f"{outcome.name} {outcome.upper_half()[0]}"
    return centres(of_event, cohort.table.find(name), *centre_labels(cohort, name), event)


def differences_in_calibration(
    cohort: Cohort, evaluated: Predictions, settings: CohortSettings
) -> tuple[CalibrationDifference, ...]:
    """Between the groups or the given folds. With centres, their meta-analysis says it better."""
    name = settings.group or settings.fold_column
    if name is None or settings.centre:
        return ()
    return calibration_differences(
        evaluated.upper_half(),
        cohort.table.find(name),
        cohort.labels(name)[0],
        are_folds=settings.fold_column is not None,
    )
