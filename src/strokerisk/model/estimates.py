"""Imputations, worked out for just the patients who lack their predictor."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from strokerisk.arrays import Floats, Ints
from strokerisk.model.formula import Imputation


def missing_rows(column: Floats) -> Ints:
    return np.flatnonzero(np.isnan(column))


class Estimates:
    def __init__(self, imputations: Iterable[Imputation], places: Mapping[str, int]) -> None:
        """`places` says where each predictor is among the columns, or in a patient's row."""
        self._places = places
        self._by_place = {places[each.predictor]: each for each in imputations}

    def __contains__(self, place: int) -> bool:
        return place in self._by_place

    def __call__(
        self, columns: Sequence[Floats] | Floats, lacking: Sequence[Ints] | None = None
    ) -> Iterator[tuple[int, Ints, Floats]]:
        """For each predictor that some rows lack: its place, those rows and their estimates.

        `lacking` has each column's `missing_rows`, if they have already been found.
        """
        for place in self._by_place:
            rows = lacking[place] if lacking else missing_rows(columns[place])
            if len(rows):
                yield place, rows, self.of_rows(place, columns, rows)

    def of_rows(self, place: int, columns: Sequence[Floats] | Floats, rows: Ints) -> Floats:
        """One predictor's estimate in these rows, whether or not they lack it."""
        imputation = self._by_place[place]
        read = {name: columns[self._places[name]][rows] for name in imputation.reads}
        return imputation.estimate(read)

    def of_patient(self, row: Sequence[float]) -> Iterator[tuple[int, float]]:
        for place, each in self._by_place.items():
            if math.isnan(row[place]):
                total = each.intercept + sum(
                    term.weight
                    * math.prod(f.at(row[self._places[f.predictor]]) for f in term.factors)
                    for term in each.terms
                )
                yield place, float(np.clip(total, each.low, each.high))
