"""Nested validation, as arithmetic on the engine's predictions."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from strokerisk.arrays import Floats, Ints
from strokerisk.errors import InputError, Option
from strokerisk.evaluation.odds import moved_alike
from strokerisk.learning.blanks import FittedFormula, added_for_blanks, fit_blanks
from strokerisk.learning.engine import Engine
from strokerisk.learning.folds import FOLDS, Design, Part
from strokerisk.learning.heads import fit_head
from strokerisk.learning.points import score_of_part, scored_risks
from strokerisk.learning.problem import Problem
from strokerisk.learning.recipe import Method, Recipe


class OutOfFold(NamedTuple):
    """One row for each of the problem's. Rows in no outer fold have NaN, and fold -1."""

    fold: Ints
    probabilities: Floats
    uncalibrated: Floats
    shares: Floats
    """The share of each level among the fold's training rows: the guess to beat."""
    earlier_risks: Floats
    """(rows, times): with follow-up, the risk by each of its `earlier_times`."""
    refits: Floats
    """(rows, inner folds, levels): the probabilities from each inner fit, NaN where it has none."""


def needed_fits(
    problem: Problem, recipe: Recipe, parts: Iterable[Part]
) -> Iterator[tuple[Part, Method]]:
    """The fits behind a recipe that is trained on each of these parts."""
    refuse_unsuitable(problem, recipe)
    methods = [method for each in recipe.by_cause(problem.follow_up) for method in each.members]
    for part in parts:
        inner = problem.design.inner(part) if recipe.learns_from_members else []
        for each in (part, *(split.train for split in inner)):
            yield from ((each, method) for method in methods)


def refuse_unsuitable(problem: Problem, recipe: Recipe) -> None:
    if recipe.points and problem.levels > 2:
        raise InputError(
            Option("model", "points"),
            " gives the risk of one event. In place of ",
            Option("levels"),
            ", name the levels that count as the event with ",
            Option("event", ...),
            ".",
        )


def outer_parts(design: Design) -> list[Part]:
    return [split.train for split in design.outer if split.test]


def cross_validate(engine: Engine, recipe: Recipe) -> OutOfFold:
    """Predict each outer fold by the whole recipe, trained without it."""
    problem, design = engine.problem, engine.problem.design
    engine.run(needed_fits(problem, recipe, outer_parts(design)))
    count, levels = len(problem.y), problem.levels
    earlier = problem.earlier_times
    result = OutOfFold(
        fold=np.full(count, -1),
        probabilities=np.full((count, levels), np.nan),
        uncalibrated=np.full((count, levels), np.nan),
        shares=np.full((count, levels), np.nan),
        earlier_risks=np.full((count, len(earlier)), np.nan),
        refits=np.full((count, FOLDS - 1, levels), np.nan, np.float32),
    )
    for fold, (train, test) in enumerate(design.outer):
        if not test:
            continue
        head, rows = fit_head(engine, recipe, train), design.rows(test)
        predicted = partial(engine.logits, train=train, test=test)
        for_blanks: Floats | float = 0.0
        if recipe.offsets_blanks:
            fitted = FittedFormula.of(engine, head, train)
            blanks = fit_blanks(engine, fitted, train)
            for_blanks = added_for_blanks(blanks, fitted, problem.values_at(rows))
        sums = head.sums(predicted) + for_blanks
        result.fold[rows] = fold
        result.probabilities[rows] = head.probabilities(sums)
        result.uncalibrated[rows] = head.uncalibrated(predicted)
        result.shares[rows] = problem.shares(design.rows(train))
        if head.link and earlier:
            result.earlier_risks[rows] = head.link.risks(sums, earlier)
        inner = design.inner(train) if recipe.learns_from_members else []
        for number, split in enumerate(inner[: FOLDS - 1]):
            refitted = head.sums(partial(engine.logits, train=split.train, test=test))
            result.refits[rows, number] = head.probabilities(refitted + for_blanks)
        if recipe.points:
            score = score_of_part(engine, recipe, train)
            _put_score(result, rows, scored_risks(engine, score, rows))
    return result


def _put_score(result: OutOfFold, rows: Ints, scored: Floats) -> None:
    """A points score takes the ensemble's place. It has no risks by earlier times, and is taken to
    vary from refit to refit as the ensemble does."""
    before, after = result.probabilities[rows, 1], scored[:, 1]
    result.refits[rows] = moved_alike(result.refits[rows], before, after)
    result.probabilities[rows] = result.uncalibrated[rows] = scored
    result.earlier_risks[rows] = np.nan
