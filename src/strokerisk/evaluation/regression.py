"""Penalised maximum likelihood by Newton's method: the one solver behind every regression."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from strokerisk.arrays import Floats, Ints, Mask
from strokerisk.evaluation.likelihoods import Likelihood, Logistic
from strokerisk.evaluation.odds import expit

_MOST_STEPS = 60
_MOST_HALVINGS = 40


class Penalty(Protocol):
    def step(self, coefficients: Floats, gradient: Floats, information: Floats) -> Floats:
        """The penalised Newton step, given the derivatives of the log likelihood alone."""

    def cost(self, coefficients: Floats) -> float:
        """What the penalty adds to the deviance."""


@dataclass(frozen=True)
class Ridge:
    """A normal prior on the coefficients, some of which may be kept from falling below 0."""

    precision: Floats
    centre: Floats | float = 0.0
    non_negative: Mask | None = None

    def cost(self, coefficients: Floats) -> float:
        distance = coefficients - self.centre
        return float(distance @ self.precision @ distance)

    def step(self, coefficients: Floats, gradient: Floats, information: Floats) -> Floats:
        gradient = gradient - self.precision @ (coefficients - self.centre)
        information = information + self.precision
        if self.non_negative is None:
            return np.asarray(np.linalg.lstsq(information, gradient, rcond=1e-15)[0])
        return _bounded_step(coefficients, gradient, information, self.non_negative)


def _bounded_step(
    coefficients: Floats, gradient: Floats, information: Floats, non_negative: Mask
) -> Floats:
    """Follow the Newton step until a coefficient reaches 0, hold that one there, and go on."""
    free = ~non_negative | (coefficients > 0) | (gradient > 0)
    step = np.zeros(len(coefficients))
    while True:
        direction = np.zeros(len(step))
        remaining = (gradient - information @ step)[free]
        direction[free] = np.linalg.solve(information[np.ix_(free, free)], remaining)
        crossing = np.flatnonzero(non_negative & (coefficients + step + direction < 0) & free)
        if not len(crossing):
            return step + direction
        reach = (coefficients + step)[crossing] / -direction[crossing]
        first = crossing[reach.argmin()]
        step += reach.min() * direction
        step[first], free[first] = -coefficients[first], False


class Solution(NamedTuple):
    coefficients: Floats
    information: Floats
    """Without the penalty, from just before the last step."""


def maximise(
    likelihood: Likelihood,
    penalty: Penalty,
    start: Floats,
    *,
    tolerance: float = 1e-9,
    slack: float = 1e-9,
    longest_step: float = np.inf,
) -> Solution:
    """The coefficients with the highest penalised likelihood.

    Parameters
    ----------
    tolerance
        The search ends with the first step whose squared length, in standard errors, is less.
    slack
        A step is halved while it raises the penalised deviance by more than this rounding error.
    longest_step
        No step moves any row's linear predictor further. On a rare, strong indicator a whole step
        can overshoot to where the likelihood is flat.
    """
    coefficients, predictor = start, likelihood.linear_predictor(start)
    deviance = likelihood.deviance(predictor)
    for _ in range(_MOST_STEPS):
        gradient, information = likelihood.derivatives(predictor)
        step = penalty.step(coefficients, gradient, information)
        change = likelihood.linear_predictor(step)
        largest = float(np.abs(change).max(initial=0))
        if largest <= longest_step and step @ information @ step < tolerance:
            return Solution(coefficients + step, information)
        loss = deviance + penalty.cost(coefficients)
        first_size = longest_step / largest if largest > longest_step else 1.0
        for size in first_size * 0.5 ** np.arange(_MOST_HALVINGS):
            deviance = likelihood.deviance(predictor + size * change)
            if deviance + penalty.cost(coefficients + size * step) <= loss + slack:
                break
        coefficients, predictor = coefficients + size * step, predictor + size * change
    return Solution(coefficients, information)


def fit_logistic(
    x: Floats, outcome: Ints | Floats, weight: Floats, offset: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """Maximum-likelihood coefficients and the inverse of their information matrix.

    A vanishing ridge keeps both finite when the classes are separated or a column is constant.
    """
    ridge = Ridge(1e-9 * np.eye(x.shape[1]))
    solution = maximise(Logistic(x, outcome, weight, offset), ridge, np.zeros(x.shape[1]))
    inverse = np.linalg.pinv(solution.information + ridge.precision, hermitian=True)
    return solution.coefficients, inverse


def influences(
    x: Floats, outcome: Ints | Floats, weight: Floats, log_odds: Floats, inverse: Floats
) -> Floats:
    """Each row's influence on each coefficient of a fit: the sandwich estimator's filling."""
    return np.asarray((x @ inverse) * (weight * (outcome - expit(log_odds)))[:, None])
