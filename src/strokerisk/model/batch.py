"""Scoring the rows of a table."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from strokerisk.arrays import Floats, Mask
from strokerisk.errors import Spelling
from strokerisk.model.calculation import Calculation
from strokerisk.model.inputs import Match, TablePart, read_values
from strokerisk.model.notes import Checker, Notes
from strokerisk.model.outputs import NOTE, POINTS, Output
from strokerisk.tables.table import Table

_FEWEST_ROWS, _MOST_ROWS = 64_000, 250_000
"""Of a part. Each has a fixed cost, so within these limits a thread gets just one."""
_EXPLAINED_ROWS, _SAMPLED_ROWS = 16_000, 250
"""Reasons are slower, and sampled ones much so. A shorter table is then shared among threads."""
_MOST_THREADS = 8


class Scores(NamedTuple):
    values: Floats
    """(rows, predictors)"""
    probabilities: Floats
    """(rows, levels). NaN in a row that is not scored."""
    notes: Notes
    matches: tuple[Match, ...]


@dataclass(frozen=True)
class Batch:
    """A model, applied to tables that have its predictors where `matches` says."""

    matches: tuple[Match, ...]
    checker: Checker
    calculation: Calculation
    output: Output

    def scores(self, part: TablePart) -> Scores:
        values, flags = read_values(self.matches, part)
        notes = self.checker.table(values, flags)
        with np.errstate(all="ignore"):  # leaving out the refused rows first would copy the rest
            probabilities = self.calculation.probabilities(values)
        probabilities[np.flatnonzero(notes.refused)] = np.nan
        return Scores(values, probabilities, notes, self.matches)

    def results(self, table: Table, explain: bool, spelling: Spelling) -> pd.DataFrame:
        """The result columns. A long table's parts are scored side by side."""
        threads = min(cpu_count() or 1, _MOST_THREADS)
        step = min(max(math.ceil(len(table.cells) / threads), _FEWEST_ROWS), _MOST_ROWS)
        if explain:
            step = _SAMPLED_ROWS if self.calculation.samples_reasons else _EXPLAINED_ROWS
        first = TablePart(table, slice(step))

        def of_part(part: TablePart) -> pd.DataFrame:
            columns = self._columns(self.scores(part), explain, spelling)
            return pd.DataFrame(columns, index=part.index, copy=False)

        if len(table.cells) <= step:
            return of_part(first)
        parts = [first.other(slice(at, at + step)) for at in range(0, len(table.cells), step)]
        with ThreadPoolExecutor(threads) as pool:
            return pd.concat(pool.map(of_part, parts))

    def _columns(self, scores: Scores, explain: bool, spelling: Spelling) -> dict[str, Any]:
        scored = ~scores.notes.refused
        points = None
        if self.calculation.counts_points:
            points = _spread(self.calculation.points(_among(scores.values, scored)), scored)
        names = (match.predictor.name for match in self.matches)
        patients = dict(zip(names, scores.values.T, strict=True))
        columns = self.output.columns(scores.probabilities, patients, points)
        columns[NOTE] = pd.array(scores.notes.texts(spelling), dtype="str")
        if points is not None:
            columns[POINTS] = pd.array(points, dtype="Int64")
        if explain:
            baseline, reasons = self.calculation.reasons(_among(scores.values, scored))
            columns["baseline_points"] = np.where(scored, baseline, np.nan)
            columns |= {f"points_{name}": _spread(each, scored) for name, each in reasons.items()}
        if explain and points is not None:
            for name, given in self.calculation.items(_among(scores.values, scored)).items():
                columns[f"item_{name}"] = pd.array(_spread(given, scored), dtype="Int64")
        return columns


def _among(values: Floats, scored: Mask) -> Floats:
    """The scored rows, still stored predictor by predictor."""
    return values if scored.all() else values.T.compress(scored, axis=1).T


def _spread(results: Floats, scored: Mask) -> Floats:
    """The scored rows' results in their places, with NaN in the other rows."""
    if scored.all():
        return results
    whole = np.full((len(scored), *results.shape[1:]), np.nan, order="F")
    for column, own in zip(np.atleast_2d(whole.T), np.atleast_2d(results.T), strict=True):
        column[scored] = own  # several times quicker than for all columns at once
    return whole
