"""A formula made ready to run: it gives the same numbers as its plain arithmetic, but quickly."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from strokerisk.arrays import Floats, Ints
from strokerisk.model.compiled_sum import CompiledSum
from strokerisk.model.estimates import Estimates, missing_rows
from strokerisk.model.formula import Formula, Stratum


class CompiledStratum:
    def __init__(self, stratum: Stratum, columns: Mapping[str, int]) -> None:
        self.link = stratum.link
        self.when = [(columns[each.predictor], each) for each in stratum.when]
        self.if_missing = [Estimates(p.if_missing, columns) for p in stratum.linear_predictors]
        self._sums = [CompiledSum(p.intercept, p.terms, columns) for p in stratum.linear_predictors]
        self._imputations = Estimates(stratum.imputations, columns)

    def filled(
        self, columns: Sequence[Floats], lacking: Sequence[Ints] | None = None
    ) -> list[Floats]:
        filled = list(columns)
        for column, rows, estimates in self._imputations(columns, lacking):
            filled[column] = columns[column].copy()
            filled[column][rows] = estimates
        return filled

    def sums(self, columns: Sequence[Floats]) -> Floats:
        lacking = [missing_rows(column) for column in columns]
        filled = self.filled(columns, lacking)
        sums = np.array([each(filled) for each in self._sums])
        for total, if_missing in zip(sums, self.if_missing, strict=True):
            for _, rows, amounts in if_missing(columns, lacking):
                total[rows] += amounts
        return sums

    def sums_of_patient(self, row: Sequence[float]) -> Floats:
        if not math.isnan(sum(row)):
            return np.array([[each.of_patient(row)] for each in self._sums])
        filled = list(row)
        for column, estimate in self._imputations.of_patient(row):
            filled[column] = estimate
        return np.array(
            [
                [each.of_patient(filled) + sum(amount for _, amount in added.of_patient(row))]
                for each, added in zip(self._sums, self.if_missing, strict=True)
            ]
        )


class CompiledFormula:
    """Gives what `Formula` gives, for (rows, predictors) or for one patient's list of values."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        columns = {name: at for at, name in enumerate(formula.predictors)}
        self.strata = [CompiledStratum(stratum, columns) for stratum in formula.strata]
        first = formula.strata[0]
        self._levels = first.link(np.zeros((len(first.linear_predictors), 1))).shape[1]

    def probabilities(self, values: Floats) -> Floats:
        result = np.full((self._levels, len(values)), np.nan).T
        for stratum, rows, columns in self.by_stratum(values):
            result[rows] = stratum.link(stratum.sums(columns))
        return result

    def first_sum(self, values: Floats) -> Floats:
        """The first linear predictor, which for a score is its points."""
        result = np.full(len(values), np.nan)
        for stratum, rows, columns in self.by_stratum(values):
            result[rows] = stratum.sums(columns)[0]
        return result

    def filled(self, values: Floats) -> list[Floats]:
        """Each predictor's values, imputed as each patient's own stratum does it."""
        result = values.T.copy()
        for stratum, rows, columns in self.by_stratum(values):
            result[:, rows] = stratum.filled(columns)
        return list(result)

    def probabilities_of_patient(self, row: Sequence[float]) -> Floats:
        """(1, levels)"""
        for stratum in self.strata:
            if all(condition.at(row[column]) for column, condition in stratum.when):
                return stratum.link(stratum.sums_of_patient(row))
        return np.full((1, self._levels), np.nan)

    def by_stratum(
        self, values: Floats
    ) -> Iterator[tuple[CompiledStratum, Ints | slice, list[Floats]]]:
        """Each stratum that has patients, with their rows and their values by predictor."""
        columns = [np.ascontiguousarray(column, dtype=float) for column in values.T]
        for stratum in self.strata:
            if not stratum.when:
                yield stratum, slice(None), columns
                continue
            met = [condition(columns[column]) for column, condition in stratum.when]
            rows = np.flatnonzero(np.all(met, axis=0))
            if len(rows):
                yield stratum, rows, [column[rows] for column in columns]
