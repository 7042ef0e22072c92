"""The kinds of outcome. Each owns how it is read, its weights and how it is evaluated."""

from dataclasses import replace

import numpy as np

from strokerisk.arrays import Mask
from strokerisk.cohort.outcome.base import NoOutcome, Outcome
from strokerisk.cohort.outcome.binary import BinaryOutcome, read_binary
from strokerisk.cohort.outcome.ordinal import OrdinalOutcome, read_ordinal
from strokerisk.cohort.outcome.read_follow_up import read_time_to_event
from strokerisk.cohort.outcome.sampling import with_prevalence, with_survey_weights
from strokerisk.cohort.outcome.time_to_event import TimeToEventOutcome
from strokerisk.cohort.outcome.values import OutcomeValues
from strokerisk.errors import InputError, Option, joined, listed
from strokerisk.settings import OutcomeSettings
from strokerisk.tables.table import Table

__all__ = [
    "BinaryOutcome",
    "NoOutcome",
    "OrdinalOutcome",
    "Outcome",
    "TimeToEventOutcome",
    "read_outcome",
]

_OF_FOLLOW_UP = (
    "horizon",
    "time_unit",
    "competing",
    "competing_event",
    "censored",
    "same_day_events",
    "blank_time",
    "times_rounded",
)


def read_outcome(
    table: Table, settings: OutcomeSettings, eligible: Mask | None = None
) -> tuple[Outcome, dict[str, Mask]]:
    """The outcome of every row, and the rows to leave out under each reason.

    Only the `eligible` rows, by default all, have a say in how the outcome is read.
    """
    if eligible is None:
        eligible = np.ones(len(table.cells), dtype=bool)
    outcome, left_out = _read_kind(table, settings, eligible)
    outcome = replace(outcome, label=table.plan(outcome.name).label or "")
    kept = eligible & ~np.logical_or.reduce(list(left_out.values()))
    if not kept.any():
        stops = [finding.message for finding in outcome.findings if finding.stops]
        reasons = " or ".join(reason for reason, rows in left_out.items() if rows[eligible].any())
        raise InputError(joined("\n", stops) or f"Every row has {reasons}. Check {outcome.name!r}.")
    if settings.weights:
        outcome, unweighted = with_survey_weights(outcome, table, settings.weights, kept)
        return outcome, left_out | unweighted
    if settings.prevalence:
        return with_prevalence(outcome, settings.prevalence, kept), left_out
    return outcome, left_out


def _read_kind(
    table: Table, settings: OutcomeSettings, eligible: Mask
) -> tuple[Outcome, dict[str, Mask]]:
    """The one place where the settings decide the kind of outcome."""
    if settings.outcome is None:
        raise InputError(
            "Say which column is the outcome, with ",
            Option("outcome", ...),
            f". The columns are {listed(table.cells.columns, 20)}.",
        )
    header = table.find(settings.outcome)
    for name in _OF_FOLLOW_UP:
        if getattr(settings, name) and settings.time is None:
            raise InputError(Option(name), " needs ", Option("time"), " too.")
    if settings.levels:
        return read_ordinal(table, header, settings.levels)
    values = OutcomeValues.of(table, header, eligible)
    if settings.time is not None:
        return read_time_to_event(table, values, settings)
    return read_binary(values, settings)
