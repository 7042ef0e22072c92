"""The analyses of a trained model that need fits of their own: baselines and plain regressions."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from strokerisk.analysis.baselines import baselines
from strokerisk.analysis.comparison import with_other_models
from strokerisk.analysis.ratios import PlainRegressions, sampled_rows
from strokerisk.analysis.regression import HazardResponse, LogisticResponse
from strokerisk.analysis.unpenalised import with_intervals
from strokerisk.arrays import Floats
from strokerisk.learning.horizon import chance_of_event
from strokerisk.learning.pool import one_thread
from strokerisk.learning.problem import Problem
from strokerisk.learning.recipe import Method
from strokerisk.model.formula import Formula
from strokerisk.model.hazards import Hazards
from strokerisk.records.ratios import Ratios
from strokerisk.records.train import TrainRecord
from strokerisk.workflows.train import Training
from strokerisk.workflows.train_record import is_regression

_STRAIGHT_LINES = ("logistic", "lasso", "cox")
_UNRELATED = 0.99
"""With more groups than this for each row, a few copies are no reason for robust intervals."""


Job = Callable[[], tuple[Ratios | None, Ratios | None]]


def with_further_fits(
    first_record: Callable[[], TrainRecord], training: Training, started: Callable[[Job], Job]
) -> TrainRecord:
    """`started` may fit the ratios elsewhere, while the record and the baselines are made."""
    with one_thread():
        if not training.signal or training.model.card.ordered:
            return _with_baselines(first_record(), training)
        plain = _plain_regressions(training)
        finish_ratios = started(plain.ratios)
        record = _with_baselines(first_record(), training)
        written, formula = record.written, training.model.formula
        if formula and written and written.is_regression:
            of_hazards = isinstance(formula.strata[0].link, Hazards)
            response = plain.hazards if plain.hazards and of_hazards else plain.odds
            written = with_intervals(written, formula, plain.schema, plain.values, response)
        odds_ratios, hazard_ratios = finish_ratios()
    return replace(record, written=written, odds_ratios=odds_ratios, hazard_ratios=hazard_ratios)


def _with_baselines(record: TrainRecord, training: Training) -> TrainRecord:
    setup = training.setup
    is_plain = training.recipe.members == (Method("logistic"),) and setup.by is None
    simple = baselines(
        setup.cohort,
        setup.problem,
        training.evaluated,
        setup.options.engine,
        with_regression=training.recipe.points or not is_plain,
        threshold=training.model.card.threshold,
    )
    performance = with_other_models(record.performance, training.against, simple)
    return replace(record, baselines=simple, performance=performance)


def _plain_regressions(training: Training) -> PlainRegressions:
    whole, own = training.setup.problem, _with_own_ratios(training)
    problem = whole.among(sampled_rows(len(whole.y), whole.seed))
    if problem.groups is not None and len(np.unique(problem.groups)) > _UNRELATED * len(problem.y):
        problem = replace(problem, groups=None)
    weight = problem.weights(np.arange(len(problem.y)))
    of_hazards = own is not None and isinstance(own.strata[0].link, Hazards)
    return PlainRegressions(
        schema=problem.schema,
        values=problem.values,
        seed=problem.seed,
        odds=LogisticResponse(event=chance_of_event(problem), weight=weight, groups=problem.groups),
        hazards=_hazard_response(problem, weight),
        own_odds=None if of_hazards else own,
        own_hazards=own if training.recipe.is_cox else None,
    )


def _hazard_response(problem: Problem, weight: Floats) -> HazardResponse | None:
    follow_up = problem.follow_up
    if follow_up is None:
        return None
    return HazardResponse(
        time=follow_up.time,
        event=follow_up.event,
        competing=follow_up.competing,
        weight=weight,
        groups=problem.groups,
    )


def _with_own_ratios(training: Training) -> Formula | None:
    """The model's formula, if each predictor has one ratio in it."""
    formula = training.model.formula
    is_straight = is_regression(training) and training.recipe.members[0].learner in _STRAIGHT_LINES
    return formula if formula and is_straight and len(formula.strata) == 1 else None
