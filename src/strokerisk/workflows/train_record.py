"""From a training run to its record, as far as that needs no further fit."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from strokerisk.analysis.comparison import with_other_models
from strokerisk.analysis.effects import EFFECT_COLUMNS, effects
from strokerisk.analysis.equation import written_model
from strokerisk.analysis.participants import participants, sample_size
from strokerisk.analysis.performance import performance
from strokerisk.analysis.subgroups import complete_cases
from strokerisk.learning.catalogue import LEARNERS, RESAMPLERS, SELECTORS
from strokerisk.learning.fitting import curves
from strokerisk.learning.pool import one_thread
from strokerisk.learning.use_of_time import use_of_time
from strokerisk.records.equation import WrittenModel
from strokerisk.records.train import MethodFacts, TrainingCurve, TrainRecord
from strokerisk.workflows.centres import differences_in_calibration
from strokerisk.workflows.provenance import provenance
from strokerisk.workflows.train import Training


def train_record(training: Training) -> TrainRecord:
    """Arithmetic on the predictions and the final model. It fits no model."""
    setup, model, evaluated = training.setup, training.model, training.evaluated
    cohort, options, problem = setup.cohort, setup.options, setup.problem
    is_printed = is_regression(training) or training.recipe.points or options.analysis.manuscript
    size = None
    # Riley's minimum is that of a cohort, and says nothing of cases with chosen controls
    if evaluated.events is not None and not evaluated.sampled_by_outcome:
        rate, loss = float(evaluated.shares[1]), training.metrics["log_loss"].value
        size = sample_size(problem.schema, rate, loss, training.signal)
    with one_thread():  # on products this thin, threads only wait for each other
        record = TrainRecord(
            performance=performance(
                evaluated,
                training.metrics,
                model.card,
                cohort.table,
                cohort.rows[setup.tested],
                subgroup_columns=options.analysis.subgroup,
                group_column=options.cohort.group,
            ),
            participants=participants(cohort, len(setup.tested)),
            provenance=provenance(cohort.table, options),
            findings=training.findings,
            signal=training.signal,
            validation=problem.design.description,
            method=_method_facts(training),
            sample_size=size,
            effects=effects(model, training.values, options.engine.seed, cohort.outcome.sampling)
            if training.signal
            else pd.DataFrame(columns=list(EFFECT_COLUMNS)),
            training_curves=tuple(_training_curves(training)),
            stability=training.stability,
            against=training.against,
            centres=training.centres,
            calibration_differences=differences_in_calibration(cohort, evaluated, options.cohort),
            complete_cases=complete_cases(evaluated, problem.values[setup.tested]),
            written=written_out(training) if is_printed else None,
        )
    return replace(record, performance=with_other_models(record.performance, training.against))


def is_regression(training: Training) -> bool:
    """One learner with a line, a curve or a table for each predictor, and no rules."""
    formula = training.model.formula
    if formula is None or len(training.recipe.members) > 1 or training.recipe.points:
        return False
    sums = (total for stratum in formula.strata for total in stratum.linear_predictors)
    return not any(term.is_rule for total in sums for term in total.terms)


def written_out(training: Training) -> WrittenModel | None:
    """None for a model that is no formula."""
    model = training.model
    if model.formula is None:
        return None
    return written_model(model.formula, model.schema, is_regression=is_regression(training))


def _method_facts(training: Training) -> MethodFacts:
    recipe, first = training.recipe, training.recipe.members[0]
    learners = (method.learner for method in (*recipe.members, *recipe.metas))
    resampler = (first.resample, RESAMPLERS[first.resample].description)
    return MethodFacts(
        description=recipe.describe(),
        capped=not recipe.is_cox,
        calibrated=recipe.calibrate,
        use_of_time=use_of_time(training.setup.strata[0][1], recipe),
        learners={name: LEARNERS[name].description for name in learners},
        offsets_blanks=recipe.offsets_blanks,
        flexible=any(LEARNERS[method.learner].flexible for method in recipe.members),
        selector=SELECTORS[first.select].description if first.select else None,
        resampler=None if first.resample == "none" else resampler,
        missing_as_signal=tuple(
            each.name for each in training.setup.problem.schema if each.missing_is_signal
        ),
    )


def _training_curves(training: Training) -> Iterator[TrainingCurve]:
    strata = training.setup.strata
    for stratum, (_, engine) in enumerate(strata, 1):
        fits = engine.member_fits(engine.problem.design.whole, training.recipe)
        for member, (method, fit) in enumerate(zip(training.recipe.members, fits, strict=True), 1):
            networks = curves(fit.fitted)
            losses = {
                f"{name}: {rows}" if len(networks) > 1 else rows: list(values)
                for name, each in networks.items()
                for rows, values in each.items()
            }
            if losses:
                yield TrainingCurve(
                    learner=method.learner,
                    member=member,
                    stratum=stratum if len(strata) > 1 else None,
                    losses=losses,
                )
