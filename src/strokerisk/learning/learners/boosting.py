"""XGBoost, and its trees as a graph that scores faster than walking them."""

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from strokerisk.arrays import Floats
from strokerisk.evaluation.odds import logit
from strokerisk.learning.encoding import central_values
from strokerisk.learning.expansion import Expansion, Path, Side, Tree, sum_of_trees
from strokerisk.learning.graphs import GraphBuilder
from strokerisk.learning.learner import Fitted, Sample
from strokerisk.learning.learners.xgboost_library import Booster
from strokerisk.learning.levels import chained

_GRID = 2.0**-20
"""Leaves are rounded to this, so that float32 sums are exact in any order and for any batch."""
_PATIENTS_A_LEAF = 15


def boosted_trees(sample: Sample) -> Fitted:
    return chained(_fit, sample)


def _size(events: int) -> dict[str, Any]:
    """Settings by the count of the rarer outcome. With few, a split needs more gain to stay. With
    many, each tree keeps only its best splits, which halves the rules of the formula."""
    settings: dict[str, Any] = {"gamma": min(2.0, 4 * (300 / events) ** 0.5)}
    if events >= 3000:
        settings |= {"grow_policy": "lossguide", "max_leaves": 12, "max_depth": 5}
        return settings | {"rounds": 50, "eta": 0.17, "lambda": 20, "max_bin": 255}
    settings |= {"max_depth": 3 if events < 1000 else 4, "rounds": 70, "eta": 0.1, "lambda": 5}
    return settings | {"colsample_bynode": 0.5, "max_bin": 48, "min_child_weight": 3}


def _two_forests(expected: Floats, features: int) -> dict[str, float]:
    """For hazards in a small cohort: a random forest, and a second that mends its errors.

    With Tweedie's power of 1.5, one step gives a leaf 2 (O - E) / (O + E) from its observed and
    expected events, which is close to log(O / E). Poisson's (O - E) / E would overshoot.
    """
    steps = {"tweedie_variance_power": 1.5, "rounds": 2, "eta": 0.7, "lambda": 0.3}
    varied = {"num_parallel_tree": 30, "subsample": 0.7, "colsample_bynode": features**-0.5}
    leaves = {"max_depth": 5, "min_child_weight": _PATIENTS_A_LEAF * float(expected.mean())}
    return steps | varied | leaves | {"max_bin": 48}


def _fit(sample: Sample) -> Fitted:
    objective: dict[str, Any]
    if sample.at_risk:
        exposure, events = sample.at_risk.exposure.sum(axis=0), sample.at_risk.events
        rate = float(events.sum() / exposure.sum(dtype=float))
        base, expected = math.log(rate), rate * np.maximum(exposure, 1e-6)
        columns = {"label": events, "base_margin": np.log(expected)}
        # A power of 1 is Poisson's likelihood, without the damped steps of "count:poisson".
        objective = {"objective": "reg:tweedie", "tweedie_variance_power": 1.0, "base_score": rate}
        if sample.settings.get("forests"):
            objective |= _two_forests(expected, sample.x.shape[1])
            columns["weight"] = np.sqrt(expected)  # so that its gradient, too, is E - O
        else:
            objective |= _size(int(np.count_nonzero(events)))
    else:
        rate = float(np.average(sample.y, weights=sample.weight))
        base = float(logit(rate))
        columns = {"label": sample.y.astype(float), "weight": sample.weight}
        objective = {"objective": "binary:logistic", "base_score": rate}
        objective |= _size(int(np.bincount(sample.y).min()))
    settings = {**objective, **sample.settings, "seed": sample.seed}
    settings.pop("forests", None)
    rounds = settings.pop("rounds")
    booster = Booster.trained(_without_tails(sample), columns, settings, rounds)
    return Trees(booster, base, sample.x.shape[1])


def _without_tails(sample: Sample) -> Floats:
    """So that no split lies at a patient's extreme value. A tree is level beyond its last split,
    so the rows that it scores need no such clipping."""
    x = sample.x.copy(order="K")
    for feature in np.flatnonzero(sample.continuous):
        central = central_values(x[:, feature])
        x[:, feature] = x[:, feature].clip(central[0], central[-1])
    return x


@dataclass(frozen=True)
class Trees:
    booster: Booster
    base: float
    features: int

    def logits(self, x: Floats) -> Floats:
        return self.booster.margins(x)[:, None]

    def write(self, builder: GraphBuilder, x: str) -> str:
        """The trees' sum is a polynomial in their conditions, built up one depth at a time."""
        (total,) = self.expansion().sums
        terms, constant = total.paths, np.array([total.constant], dtype=np.float32)
        splits = sorted({condition[:2] for path in terms for condition in path})
        if not splits:
            return builder.affine(x, np.zeros((self.features, 1)), constant)
        features, thresholds = (np.array(each) for each in zip(*splits, strict=True))
        picked = builder.op("Gather", builder.op("Transpose", x), features)
        below = builder.op("Less", picked, thresholds.astype(np.float32)[:, None])
        conditions = builder.op("Concat", below, builder.op("Not", below), axis=0)
        signed = [Side(*split, below) for below in (True, False) for split in splits]
        place = {condition: at for at, condition in enumerate(signed)}
        parents: dict[Path, int] = {}
        previous, sums = "", []
        for depth in range(1, max(map(len, terms)) + 1):
            paths = sorted({path[:depth] for path in terms if len(path) >= depth})
            holds = builder.op("Gather", conditions, np.array([place[path[-1]] for path in paths]))
            if parents:
                reached = builder.op("Gather", previous, np.array([parents[p[:-1]] for p in paths]))
                holds = builder.op("And", holds, reached)
            weights = np.array([[terms.get(path, 0.0) for path in paths]], dtype=np.float32)
            sums.append(builder.op("MatMul", weights, builder.cast(holds, np.float32)))
            parents, previous = {path: at for at, path in enumerate(paths)}, holds
        return builder.op("Transpose", builder.op("Sum", *sums, constant))

    def expansion(self) -> Expansion:
        saved = json.loads(self.booster.saved("json"))
        trees = [
            Tree(
                left=tree["left_children"],
                right=tree["right_children"],
                feature=tree["split_indices"],
                threshold=np.array(tree["split_conditions"], np.float32).tolist(),
                value=[_on_grid(value) for value in tree["split_conditions"]],
            )
            for tree in saved["learner"]["gradient_booster"]["model"]["trees"]
        ]
        return Expansion.of(sum_of_trees(trees, _on_grid(self.base)))


def _on_grid(value: float) -> float:
    return round(value / _GRID) * _GRID
