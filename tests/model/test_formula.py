import math

import msgspec
import numpy as np
import pytest

from strokerisk.model.compiled import CompiledFormula
from strokerisk.model.formula import Formula, Imputation, LinearPredictor, Stratum
from strokerisk.model.links import Bands, Cox, Levels, Logistic, Points
from strokerisk.model.terms import Between, Curve, Lookup, OneOf, Power, Term, rule

NAN = math.nan


def two_strata():
    terms = (
        Term(1, (Curve("age", (40, 60), (0, 1), slope_above=0.1),)),
        Term(2, (Power("age", log=True, centre=4), Lookup("smoker", (0, 1), missing=0.25))),
        rule(0.5, [Between("age", low=50), OneOf("smoker", (1,)), Between("age", high=70)]),
    )
    sums = (LinearPredictor("x", -2, terms),)
    age = Imputation("age", 45, (Term(10, (Lookup("smoker", (0, 1)),)),), high=50)
    women = Stratum(sums, Logistic(), (age,), when=(OneOf("sex", (0,)),))
    men = Stratum(sums, Cox(0.9, mean=-1), when=(OneOf("sex", (1,)),))
    return Formula(("age", "sex", "smoker"), (women, men))


def test_a_formula_gives_what_its_arithmetic_says():
    values = np.array([[50, 0, 1], [NAN, 0, 1], [70, 1, NAN], [50, NAN, 0]])
    woman = -2 + 0.5 + 2 * (math.log(50) - 4) + 0.5
    man = -2 + 2 + 2 * (math.log(70) - 4) * 0.25
    expected = [1 / (1 + math.exp(-woman))] * 2 + [1 - 0.9 ** math.exp(man + 1), NAN]
    np.testing.assert_allclose(two_strata().probabilities(values)[:, 1], expected)


def test_a_formula_survives_json():
    formula = two_strata()
    assert msgspec.json.decode(msgspec.json.encode(formula), type=Formula) == formula


def test_a_term_has_each_predictor_once():
    with pytest.raises(ValueError, match="different predictor"):
        Term(1, (Power("age"), Power("age")))


def test_points_bands_and_levels():
    points = Points((0, 1, 2), (0.01, 0.02, 0.05))(np.array([[1.0, 3.0]]))
    np.testing.assert_allclose(points[:, 1], [0.02, 0.05])
    assert Bands((1, 5))(np.array([[0.0, 1.0, 5.0]])).tolist() == np.eye(3).tolist()
    # Half pass the first step of a continuation-ratio model, and three quarters of them the second.
    steps = Levels((0, 0), ((1, 0), (1, 1)), ((0, -1), (0, -1)))
    np.testing.assert_allclose(steps(np.log([[1.0], [3.0]])), [[0.5, 0.125, 0.375]])


def random_factor(random, name, condition):
    cuts = np.sort(random.choice(20, 3, replace=False) / 2).tolist()
    missing = bool(random.integers(2))
    if name.startswith("category"):
        codes = tuple(np.flatnonzero(random.integers(2, size=3)).tolist())
        choices = [OneOf(name, codes, missing), Lookup(name, tuple(random.normal(size=3)), 0.3)]
        return choices[0 if condition else random.integers(2)]
    choices = [
        Between(name, cuts[0], cuts[2], missing),
        Between(name, high=cuts[1], missing=missing),
        OneOf(name, (), missing=True),
        Curve(name, tuple(cuts), tuple(random.normal(size=3)), *random.normal(size=3) / 4),
        Power(name, 2, centre=1, scale=9, log=missing, missing=0.5),
    ]
    return choices[random.integers(3 if condition else 5)]


@pytest.mark.parametrize("seed", range(5))
def test_the_compiled_formula_agrees_with_the_plain_one_alone_and_in_a_batch(seed):
    random = np.random.default_rng(seed)
    names = ("a", "b", "c", "category 1", "category 2")

    def terms(count):
        for number in range(count):
            chosen = random.choice(names, random.integers(1, 4), replace=False).tolist()
            factors = tuple(random_factor(random, name, number % 3) for name in chosen)
            yield Term(random.normal(0, 0.2), factors)

    def stratum(code):
        sums = (LinearPredictor("x", -1, tuple(terms(150))),)
        imputations = (Imputation("a", 3, tuple(terms(5)), low=2.9, high=3.2), Imputation("b", 4))
        return Stratum(sums, Logistic(), imputations, (OneOf("category 1", (code,)),))

    formula = Formula(names, (stratum(0), stratum(1)))
    values = np.hstack([random.integers(1, 22, (200, 3)) / 2, random.integers(3, size=(200, 2))])
    values[random.random(values.shape) < 0.1] = NAN
    compiled, expected = CompiledFormula(formula), formula.probabilities(values)
    np.testing.assert_allclose(compiled.probabilities(values), expected, atol=1e-12)
    alone = [compiled.probabilities_of_patient(row)[0] for row in values.tolist()]
    np.testing.assert_allclose(alone, expected, atol=1e-12)


@pytest.mark.parametrize("skew", [0.1, 1.5, 8])
def test_among_many_thresholds_a_value_on_or_beside_one_falls_on_its_right_side(skew):
    cuts = np.random.default_rng(0).lognormal(0, skew, 300)
    terms = tuple(rule(1, [Between("a", low=cut)]) for cut in cuts.tolist())
    stratum = Stratum((LinearPredictor("x", 0, terms),), Logistic())
    values = np.r_[cuts, np.nextafter(cuts, 0), np.nextafter(cuts, np.inf), -1e300, 1e300, NAN]
    found = CompiledFormula(Formula(("a",), (stratum,))).first_sum(values[:, None])
    assert found.tolist() == (values[:, None] >= cuts).sum(axis=1).tolist()
