"""Exact Shapley values of a sum of terms, against reference values that are independent.

A term is a weight w times a product of functions of different predictors. If a patient's value of
each function is a, and its mean over the reference is p, the term gives the predictor f

    w (a_f - p_f) times the integral from 0 to 1 of the product over g != f of p_g + t (a_g - p_g),

which is Owen's formula for a multilinear game. The integrand is a polynomial, so Gauss-Legendre
quadrature is exact. A rule's functions are 0 or 1, so its values are looked up in a small table.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.polynomial.legendre import leggauss

from strokerisk.arrays import Floats, Mask
from strokerisk.model.bins import Bins
from strokerisk.model.compiled_sum import CompiledSum
from strokerisk.model.schema import Predictor, Schema
from strokerisk.model.terms import Factor, Term

_REFERENCE_VALUES = 100
_DEEPEST_TABLE = 8
"""A rule's conditions are the bits of one byte."""
_CELLS, _MOST_ROWS = 2**16, 2000
"""A predictor's rules times the rows that are worked on at once: few enough for the cache."""


class Reference:
    """Patients like those of training, each predictor spread like its percentiles or its shares.

    No training row is needed or revealed. A published equation has one reference patient.
    """

    def __init__(self, schema: Schema) -> None:
        self._spreads = {predictor.name: _spread(predictor) for predictor in schema}
        self._means: dict[Factor, float] = {}

    def mean(self, factor: Factor) -> float:
        if factor not in self._means:
            values, shares = self._spreads[factor.predictor]
            self._means[factor] = float(factor(values) @ shares)
        return self._means[factor]


def _spread(predictor: Predictor) -> tuple[Floats, Floats]:
    """A predictor's reference values, and the share of each."""
    if predictor.shares:
        values, shares = np.arange(len(predictor.shares), dtype=float), np.array(predictor.shares)
    elif predictor.percentiles:
        values = predictor.quantiles(_REFERENCE_VALUES)
        shares = np.full(_REFERENCE_VALUES, 1 / _REFERENCE_VALUES)
    else:
        values, shares = np.array([predictor.mean], dtype=float), np.ones(1)
    missing = predictor.missing if predictor.missing_is_signal else 0.0
    return np.append(values, np.nan), np.append(shares * (1 - missing), missing)


def product_values(actual: Sequence[Floats], means: Sequence[Floats | float]) -> list[Floats]:
    """The Shapley value of each factor of a product, from their values and their means."""
    steps = [value - mean for value, mean in zip(actual, means, strict=True)]
    integrals: list[Floats | float] = [0.0] * len(steps)
    for node, weight in _quadrature((len(steps) + 1) // 2):
        between = [mean + node * step for mean, step in zip(means, steps, strict=True)]
        for at in range(len(steps)):
            others = between[:at] + between[at + 1 :]
            integrals[at] = integrals[at] + math.prod(others, start=weight)
    return [step * integral for step, integral in zip(steps, integrals, strict=True)]


@cache
def _quadrature(count: int) -> list[tuple[float, float]]:
    """Nodes and weights from 0 to 1, exact up to the degree 2 * count - 1."""
    nodes, weights = leggauss(count)
    return list(zip(((nodes + 1) / 2).tolist(), (weights / 2).tolist(), strict=True))


class _Rules:
    """The Shapley values of rules. A rule's pattern has a bit for each condition that holds."""

    def __init__(self, rules: list[Term], columns: Mapping[str, int], reference: Reference) -> None:
        by_predictor: dict[str, list[Factor]] = defaultdict(list)
        for condition in dict.fromkeys(each for rule in rules for each in rule.factors):
            by_predictor[condition.predictor].append(condition)
        self._conditions = []
        for name, conditions in by_predictor.items():
            bins = Bins(conditions)
            holds = np.array([each(bins.starts) for each in conditions], dtype=np.uint8)
            self._conditions.append((columns[name], bins, holds))
        listed = [each for conditions in by_predictor.values() for each in conditions]
        numbers = {condition: number for number, condition in enumerate(listed, 1)}
        depth = max(len(rule.factors) for rule in rules)
        self._numbers = np.zeros((depth, len(rules)), dtype=int)
        """Each rule's conditions. Number 0 pads a short rule, and never holds."""
        uses: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for at, rule in enumerate(rules):
            for place, condition in enumerate(rule.factors):
                self._numbers[place, at] = numbers[condition]
                uses[columns[condition.predictor]].append((place, at))
        means = np.array([1.0, *map(reference.mean, listed)])[self._numbers]
        values = _by_pattern(means, self._numbers == 0)
        values *= np.array([rule.weight for rule in rules])[:, None]
        self._tables = []
        for column, used in uses.items():
            places, own_rules = np.array(used).T
            starts = 2**depth * np.arange(len(used))[:, None]
            starts = starts.astype(np.min_scalar_type(2**depth * len(used)))  # quicker to add
            self._tables.append((column, own_rules, starts, values[places, own_rules]))
        self._rows_at_once = min(_CELLS // max(map(len, uses.values())) + 1, _MOST_ROWS)

    def add_to(self, result: Floats, columns: Sequence[Floats]) -> None:
        """`result` is (predictors, rows)."""
        found = [(bins.find(columns[column]), holds) for column, bins, holds in self._conditions]
        for start in range(0, result.shape[1], self._rows_at_once):
            rows = slice(start, start + self._rows_at_once)
            held = [holds.take(places[rows], axis=1) for places, holds in found]
            conditions = np.concatenate([np.zeros_like(held[0][:1]), *held])
            patterns = np.zeros((self._numbers.shape[1], conditions.shape[1]), dtype=np.uint8)
            for numbers in self._numbers[::-1]:
                patterns += patterns  # a shift to the next bit
                patterns += conditions.take(numbers, axis=0)
            for column, rules, starts, table in self._tables:
                result[column, rows] += table.take(patterns.take(rules, axis=0) + starts).sum(
                    axis=0
                )


def _by_pattern(means: Floats, unused: Mask) -> Floats:
    """From (places, rules) to (places, rules, patterns). An unused place is a factor of 1."""
    patterns = np.arange(2 ** len(means))
    actual = [np.where(unused[at, :, None], 1.0, (patterns >> at) & 1) for at in range(len(means))]
    return np.array(product_values(actual, list(means[:, :, None])))


class ShapleySum:
    """An intercept plus terms, split among the predictors. `mean` is over the reference."""

    def __init__(
        self,
        intercept: float,
        terms: Sequence[Term],
        columns: Mapping[str, int],
        reference: Reference,
    ) -> None:
        def mean_of(some: Iterable[Term]) -> float:
            return sum(t.weight * math.prod(map(reference.mean, t.factors)) for t in some)

        self.mean = intercept + mean_of(terms)
        self._columns, self._reference = columns, reference
        own: dict[str, list[Term]] = defaultdict(list)
        rules, self._products = [], []
        for term in terms:
            if len(term.factors) == 1:
                own[term.factors[0].predictor].append(term)
            elif term.is_rule and 0 < len(term.factors) <= _DEEPEST_TABLE:
                rules.append(term)
            elif term.factors:
                self._products.append(term)
        self._own = {columns[n]: CompiledSum(-mean_of(t), t, columns) for n, t in own.items()}
        self._rules = _Rules(rules, columns, reference) if rules else None

    def __call__(self, columns: Sequence[Floats]) -> Floats:
        """(predictors, rows), from each predictor's values once they are imputed."""
        result = np.zeros((len(columns), len(columns[0])))
        if self._rules:
            self._rules.add_to(result, columns)
        for column, centred in self._own.items():
            result[column] += centred(columns)
        factors = {factor for term in self._products for factor in term.factors}
        actual = {factor: factor(columns[self._columns[factor.predictor]]) for factor in factors}
        for term in self._products:
            means = [self._reference.mean(factor) for factor in term.factors]
            values = product_values([actual[factor] for factor in term.factors], means)
            for factor, value in zip(term.factors, values, strict=True):
                result[self._columns[factor.predictor]] += term.weight * value
        return result
