"""Cutting a predictor's values at the edges of its curves and conditions."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from strokerisk.arrays import Floats, Ints
from strokerisk.model.terms import Factor

_FEW_EDGES = 24
"""Up to this many, comparing a column with each is quicker than a grid."""
_CELLS = 4096
_CROWDED = 12
"""With more edges in one cell of the grid, a binary search is quicker."""


class Bins:
    """One predictor's values, cut at every edge of some functions. The last bin is for missing."""

    def __init__(self, factors: Iterable[Factor]) -> None:
        self.edges = sorted({float(edge) for factor in factors for edge in factor.edges}) or [0.0]
        self.starts = np.array([self.edges[0] - 1, *self.edges, math.nan])
        """A value within each bin."""
        self._highest = np.append(np.nextafter(self.edges, -np.inf), np.inf)
        """Of each bin but the last. A missing value is above them all."""

    def find(self, x: Floats) -> Ints:
        """Among many edges, an even grid tells which few lie near each value."""
        if len(self.edges) <= _FEW_EDGES:
            return np.asarray(len(self._highest) - _at_or_below(x, self._highest[:, None]))
        counted, near = self._grid
        if len(near) > _CROWDED:
            return np.searchsorted(self._highest, x)
        cell = self._cell(x)
        return np.asarray(counted.take(cell) - _at_or_below(x, near.take(cell, axis=1)))

    def _cell(self, x: Floats) -> Ints:
        """A missing value is in the last. A larger value is never in an earlier cell."""
        low, span = self.edges[0], self.edges[-1] - self.edges[0]
        place = np.fmin(x, low + 1.01 * span)
        np.maximum(place, low, out=place)
        place -= low
        place *= _CELLS / span
        return place.astype(np.intp)

    @cached_property
    def _grid(self) -> tuple[Ints, Floats]:
        """For each cell: how many bins end in it or before it, and where those in it end."""
        cells = self._cell(self._highest)
        counts = np.bincount(cells)
        near = np.full((counts.max(), len(counts)), np.nan)
        near[np.arange(len(cells)) - cells.searchsorted(cells), cells] = self._highest
        return counts.cumsum().astype(np.min_scalar_type(len(cells))), near


def _at_or_below(x: Floats, limits: Floats) -> Ints:
    """For each value, the count of its limits, (limits, rows), that it does not exceed."""
    return np.asarray(np.add.reduce((x <= limits).view(np.uint8), dtype=np.uint8))
