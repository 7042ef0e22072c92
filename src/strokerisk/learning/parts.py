"""What one worker does: encode a part of the rows, and fit some methods to it."""

import pickle
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from strokerisk.arrays import Floats
from strokerisk.errors import InputError
from strokerisk.learning.answers import from_chances
from strokerisk.learning.catalogue import LEARNERS
from strokerisk.learning.encoding import draw_missing_values, fit_encoder, without_clipping
from strokerisk.learning.fitting import fit_method, import_libraries, prepare
from strokerisk.learning.folds import Part
from strokerisk.learning.horizon import AtHorizon, at_horizon
from strokerisk.learning.learner import Fitted, Sample
from strokerisk.learning.learners.additive import rough_log_hazard
from strokerisk.learning.pool import one_thread, taking_turns
from strokerisk.learning.problem import Problem
from strokerisk.learning.recipe import Method
from strokerisk.learning.time_at_risk import CauseName, Clock, ended_by
from strokerisk.model.encoder import Encoder


class Fit(NamedTuple):
    logits: Floats
    """For the rows outside the part, in order."""
    seconds: float
    encoder: Encoder
    fitted: Fitted | None
    """Kept where it was asked for, and where a formula learns from it what a blank adds."""
    own_logits: Floats | None = None
    """Of a Cox model, or a logistic one with follow-up: for the part's own rows."""
    at_horizon: AtHorizon | None = None
    """Of the latter: the outcomes that it was fitted to."""
    later_events: float = 0.0
    """Of a model of hazards: how many events after the horizon it learned from, as discounted."""

    @property
    def size(self) -> int:
        """The bytes that a kept learner takes."""
        return len(pickle.dumps(self.fitted))


class Task(NamedTuple):
    """The fits that one worker makes in one go."""

    problem: int
    """Its place among the problems that the workers are given."""
    part: Part
    methods: tuple[Method, ...]
    keep: bool


class _Rows(NamedTuple):
    """A part's rows, ready for the methods that learn the same thing from them."""

    sample: Sample
    patients: Floats
    """The features, one row a patient."""
    at_horizon: AtHorizon | None = None
    later_events: float = 0.0


def fit_part(problems: Sequence[Problem], task: Task) -> list[Fit | InputError]:
    """Fit several methods to one part, which is encoded once for all that need the same."""
    for method in task.methods:
        import_libraries(method)
    one_thread()
    problem = problems[task.problem]
    rows = problem.design.rows(task.part)
    encoding, final = problem.encoding, task.part == problem.design.whole
    outside, turn = np.flatnonzero(~problem.design.within(task.part)), taking_turns(problem.cells)
    with turn:
        encoder = fit_encoder(problem.schema, problem.values_at(rows), encoding, final)
        if task.methods[0].learner == "cox":  # as any other program fits it
            encoder = without_clipping(encoder)
        others = encoder.encode(problem.values_at(outside))
    weight = problem.weights(rows)
    is_outer = any(task.part == split.train for split in problem.design.outer)
    clock = problem.follow_up and Clock(problem.follow_up.among(rows), weight)

    def encoded(drawn: bool) -> Sample:
        values = problem.values_at(rows)
        if drawn:
            draw_missing_values(problem.schema, values, problem.seed, encoder)
        return Sample(
            x=encoder.encode(values),
            y=problem.y[rows],
            weight=weight,
            continuous=encoder.continuous,
            sources=encoder.sources,
            seed=problem.seed,
            groups=None if problem.groups is None else problem.groups[rows],
        )

    def fit(method: Method, seen: _Rows) -> Fit | InputError:
        try:
            prepare(method, seen.sample)
            start = time.thread_time()
            with turn if LEARNERS[method.learner].in_numpy else nullcontext():
                fitted = fit_method(method, seen.sample, problem.levels)
        except InputError as failure:
            return failure
        seconds = time.thread_time() - start
        own = fitted.logits(seen.patients) if seen.at_horizon or seen.sample.follow_up else None
        logits = fitted.logits(others) if len(others) else fitted.logits(seen.patients[:1])[:0]
        keep = task.keep or (is_outer and LEARNERS[method.learner].additive)
        return Fit(
            logits=logits,
            seconds=seconds,
            encoder=encoder,
            fitted=fitted if keep else None,
            own_logits=own,
            at_horizon=seen.at_horizon,
            later_events=seen.later_events,
        )

    draw_missing = encoding.draw_missing and any(each.missing for each in problem.schema)
    draws = {m: draw_missing and LEARNERS[m.learner].flexible for m in task.methods}
    fits: dict[Method, Fit | InputError] = {}
    for drawn in set(draws.values()):
        with turn:
            sample = encoded(drawn)
        for cause in dict.fromkeys(method.cause for method in draws if draws[method] == drawn):
            methods = [each for each in draws if draws[each] == drawn and each.cause == cause]
            with turn:
                seen = (
                    _over_time(sample, clock, cause, methods) if clock else _Rows(sample, sample.x)
                )
            fits |= {method: fit(method, seen) for method in methods}
        del sample, seen  # on a large cohort, two samples at once would set the peak of memory
    return [fits[method] for method in task.methods]


def _over_time(
    sample: Sample, clock: Clock, cause: CauseName | None, methods: Sequence[Method]
) -> _Rows:
    """The rows for one cause's hazard, or without a cause for the outcome at the horizon."""
    if cause is None:
        outcomes = at_horizon(sample, clock.follow_up)
        return _Rows(
            sample.answering(from_chances(outcomes.chance, sample.weight)), sample.x, outcomes
        )
    at_risk = clock.time_at_risk(cause, sample.x)
    sample = replace(sample, y=(at_risk.events > 0).astype(int), at_risk=at_risk)
    if methods[0].learner == "cox":
        follow_up = replace(clock.follow_up, event=ended_by(clock.follow_up, cause))
        return _Rows(replace(sample, follow_up=follow_up), sample.x)
    if not all(method.finds_own_baseline for method in methods):
        sample = replace(sample, at_risk=at_risk.given(rough_log_hazard(sample)))
    later_events = at_risk.events[at_risk.period >= len(clock.period_ends)].sum()
    return _Rows(sample, sample.x, later_events=float(later_events))
