"""Odds ratios and hazard ratios in the predictors' own units, with and without imputation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from strokerisk.analysis.imputation import multiple_imputations
from strokerisk.analysis.printed_terms import reference_category
from strokerisk.analysis.regression import Coefficients, HazardResponse, Response
from strokerisk.arrays import Floats, Ints, Mask
from strokerisk.cohort.columns import parameter_count
from strokerisk.evaluation.estimates import Estimate
from strokerisk.evaluation.meta_analysis import rubins_rules
from strokerisk.model.formula import Formula
from strokerisk.model.schema import Predictor, Schema
from strokerisk.records.frames import frame_of
from strokerisk.records.limits import FEWEST_TO_TELL, MOST_PREDICTORS, MOST_ROWS, MOST_TERMS
from strokerisk.records.ratios import Ratios

_MOST_IMPUTED_TERMS = 120
_ROWS_IMPUTED = 200_000
"""Over all imputations. On a large table fewer are made, and the intervals allow for that."""


class _Term(NamedTuple):
    """A column of the regression, and the change in it that a ratio is given for."""

    at: int
    """The place of its predictor."""
    change: str
    values: Floats
    """NaN where the predictor is missing."""
    fill: float
    size: float
    """Of the change, in the column's units."""
    own_change: tuple[float, float, float]
    """Two values of the predictor, and what multiplies their difference to give the change."""


@dataclass(frozen=True, kw_only=True)
class PlainRegressions:
    """A sample of the rows with their outcomes. It is small enough to go to another process."""

    schema: Schema
    values: Floats
    seed: int
    odds: Response
    hazards: HazardResponse | None
    own_odds: Formula | None
    own_hazards: Formula | None
    """The trained model, if its log odds or its log hazard is linear too."""

    def ratios(self) -> tuple[Ratios | None, Ratios | None]:
        """Of odds and of hazards. With follow-up, the latter are pooled over imputations."""
        fit = partial(_fitted_ratios, self.schema, self.values, seed=self.seed)
        odds = fit(self.odds, self.own_odds, impute=self.hazards is None)
        return odds, fit(self.hazards, self.own_hazards) if self.hazards else None


def _fitted_ratios(
    schema: Schema,
    values: Floats,
    response: Response,
    model: Formula | None,
    seed: int,
    *,
    impute: bool = True,
) -> Ratios | None:
    """Those of a regression on all the predictors, unless they are more than a report describes."""
    count = sum(parameter_count(each.categories) for each in schema)
    if len(schema) > MOST_PREDICTORS or count > MOST_TERMS:
        return None
    terms = [term for at, each in enumerate(schema) for term in _terms(at, each, values[:, at])]
    x = np.array([term.values for term in terms]).T
    sources, sizes = np.array([term.at for term in terms]), np.array([term.size for term in terms])
    complete = ~np.isnan(x).any(axis=1)
    filled = np.where(np.isnan(x), [term.fill for term in terms], x)
    main = response.fit(filled)
    columns = {"plain": _ratios(main, response.critical_value, sizes)}
    imputations = 0
    if impute and not complete.all():
        columns["complete_case"] = _complete_case(x[complete], response.among(complete), sizes)
        if len(terms) <= _MOST_IMPUTED_TERMS:
            imputations = _imputation_count(complete)
            columns["imputed"] = _pooled(x, sources, response, main, imputations, seed, sizes)
    own = _own_ratios(schema, terms, model) if model else np.full(len(terms), np.nan)
    table = frame_of(
        {"predictor": schema[term.at].name, "change": term.change, "model": own[place]}
        | {name: estimates[place] for name, estimates in columns.items()}
        for place, term in enumerate(terms)
    )
    return Ratios(
        table=table,
        rows=len(x),
        complete_rows=int(complete.sum()),
        imputations=imputations,
        robust=response.is_robust,
        proportional_hazards=_proportional_hazards(schema, filled, sources, response),
    )


def sampled_rows(count: int, seed: int) -> Ints:
    """All the rows, or of a very large table a random sample."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:MOST_ROWS])


def _terms(at: int, predictor: Predictor, column: Floats) -> Iterator[_Term]:
    """Each category against its reference, and a number by a power of ten near its spread."""
    missing, known = np.isnan(column), column[~np.isnan(column)]
    if predictor.categories:
        start: float = reference_category(predictor)
        against = predictor.categories[int(start)]
        terms = [
            _Term(
                at=at,
                change=f"{name} against {against}",
                values=np.where(missing, np.nan, column == code),
                fill=0 if predictor.missing_is_signal else predictor.shares[code],
                size=1,
                own_change=(start, code, 1),
            )
            for code, name in enumerate(predictor.categories)
            if code != start
        ]
    else:
        start, against = float(np.median(known)) if len(known) else 0.0, "the median"
        spread = (float(known.std()) if len(known) else 0.0) or 1.0
        step = 10.0 ** round(math.log10(spread) - 0.2)
        low, high = np.clip([start - spread, start + spread], *predictor.allowed)
        number = _Term(
            at=at,
            change=f"per {step:g} {predictor.unit or ''}".strip(),
            values=(column - start) / spread,
            fill=0,
            size=step / spread,
            own_change=(low, high, step / (high - low)),
        )
        terms = [number]
    if not predictor.missing_is_signal:
        yield from terms
        return
    yield from (term._replace(values=np.nan_to_num(term.values)) for term in terms)
    yield _Term(
        at=at,
        change=f"missing against {against}",
        values=missing.astype(float),
        fill=0,
        size=1,
        own_change=(start, math.nan, 1),
    )


def _ratios(fitted: Coefficients, critical_value: float, sizes: Floats) -> list[Estimate]:
    return _exponentiated(fitted.values, critical_value * np.sqrt(fitted.variances), sizes)


def _exponentiated(centres: Floats, margins: Floats, sizes: Floats) -> list[Estimate]:
    """Both have the intercept first. Without a margin there is no estimate."""
    limits = (centres[1:] + np.outer([0, -1, 1], margins[1:])) * sizes
    return [Estimate(*each) for each in np.exp(limits.clip(-700, 700)).T.tolist()]


def _complete_case(x: Floats, response: Response, sizes: Floats) -> list[Estimate]:
    if response.limiting_count < FEWEST_TO_TELL:
        return [Estimate()] * len(sizes)
    return _ratios(response.fit(x), response.critical_value, sizes)


def _imputation_count(complete: Mask) -> int:
    """One for each percent of incomplete rows, from 10 to 20, and for a large table from 5."""
    wanted = np.clip(math.ceil(100 * (1 - complete.mean())), 10, 20)
    return int(np.clip(_ROWS_IMPUTED // len(complete), 5, wanted))


def _pooled(
    x: Floats,
    sources: Ints,
    response: Response,
    main: Coefficients,
    count: int,
    seed: int,
    sizes: Floats,
) -> list[Estimate]:
    auxiliary = response.auxiliary()
    if np.ptp(response.weight):
        auxiliary.append(response.weight / response.weight.mean())
    start = np.where(main.settled, main.values, 0)
    completed = multiple_imputations(x, sources, np.array(auxiliary).T, count, seed)
    fits = [response.fit(each, start) for each in completed]
    freedom = response.units - (1 + x.shape[1] if response.groups is None else 1)
    estimates, variances = np.array([(fit.values, fit.variances) for fit in fits]).swapaxes(0, 1)
    return _exponentiated(*rubins_rules(estimates, variances, max(freedom, 1)), sizes)


def _own_ratios(schema: Schema, terms: list[_Term], model: Formula) -> Floats:
    typical = [0 if each.categories else each.mean for each in schema]
    starts, ends = np.tile(np.array(typical, dtype=float), (2, len(terms), 1))
    places = np.arange(len(terms)), [term.at for term in terms]
    starts[places], ends[places], factors = np.array([term.own_change for term in terms]).T
    before, after = (
        model.strata[0].sums(dict(zip(model.predictors, rows.T, strict=True)))[0]
        for rows in (starts, ends)
    )
    return np.asarray(np.exp((after - before) * factors))


def _proportional_hazards(
    schema: Schema, x: Floats, sources: Ints, response: Response
) -> pd.DataFrame:
    if not isinstance(response, HazardResponse):
        return pd.DataFrame()
    terms = {each.name: np.flatnonzero(sources == at).tolist() for at, each in enumerate(schema)}
    terms[""] = list(range(len(sources)))
    tests = response.cox(x).proportional_hazards(list(terms.values()))
    return frame_of(
        {
            "predictor": name,
            "chi_squared": test.statistic,
            "freedom": test.freedom,
            "p_value": test.p_value,
        }
        for name, test in zip(terms, tests, strict=True)
    )
