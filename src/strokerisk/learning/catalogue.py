"""Every learner, resampler, selector and ensemble. An entry imports its library only to fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from strokerisk.errors import InputError, Option
from strokerisk.learning.limits import MOST_FOR_EXACT_SVM, MOST_FOR_NYSTROEM, MOST_NEIGHBOURS


@dataclass(frozen=True)
class Learner:
    description: str
    fit: str
    """`module.function` in this package, from a `Sample` to a `Fitted`."""
    search: tuple[Mapping[str, Any], ...] = ()
    """The settings that tuning tries beside the learner's own."""
    flexible: bool = True
    """It could single out an imputed value, so it trains with missing values drawn at random."""
    additive: bool = False
    """Its log odds are a sum of curves, tables and rules, so it can be saved as a formula."""
    hazards: bool = False
    """With follow-up it takes the time at risk as it is. The others get it as yes/no rows."""
    in_numpy: bool = False
    """It is fitted in many short steps, and not by a compiled library."""
    stores_patients: bool = False
    network: bool = False
    """It needs PyTorch, and `Sample.held_out` to stop on."""


@dataclass(frozen=True)
class Combination:
    description: str
    members: tuple[str, ...]
    vote: Literal["soft", "hard", "weighted"] | None = None
    meta: tuple[str, ...] = ()
    bags: int = 1
    points: bool = False


@dataclass(frozen=True)
class Step:
    """A resampler or a selector."""

    description: str
    apply: str = ""
    """`module.function` in this package, from a `Sample`."""
    most_rows: int | None = None
    """Beyond this its time or memory, which grows with the square of the rows, is refused."""


def _trying(**values: tuple[Any, ...]) -> tuple[Mapping[str, Any], ...]:
    """One setting at a time."""
    return tuple({name: value} for name, tried in values.items() for value in tried)


def _network(description: str, function: str) -> Learner:
    search = _trying(width=(8,), weight_decay=(0.03,))
    return Learner(description, f"learners.networks.{function}", search, network=True)


_PENALTIES = _trying(C=(0.01, 0.1, 10.0))
_MULTIPLES = _trying(penalty=(0.3, 3.0))
_LEAVES = _trying(min_samples_leaf=(2, 0.01, 0.03))
_NYSTROEM = (
    f"; above {MOST_FOR_EXACT_SVM:,} rows, Nystroem's approximation on up to {MOST_FOR_NYSTROEM:,}"
)

LEARNERS = {
    "logistic": Learner(
        "logistic regression with a light ridge",
        "learners.linear.logistic",
        _PENALTIES,
        in_numpy=True,
        flexible=False,
        additive=True,
    ),
    "lasso": Learner(
        "lasso regression",
        "learners.additive.lasso",
        _MULTIPLES,
        in_numpy=True,
        flexible=False,
        hazards=True,
        additive=True,
    ),
    "spline": Learner(
        "penalised regression on splines",
        "learners.additive.spline",
        _MULTIPLES,
        in_numpy=True,
        hazards=True,
        additive=True,
    ),
    "cox": Learner(
        "cause-specific Cox regression",
        "learners.cox.cox",
        in_numpy=True,
        flexible=False,
        additive=True,
        hazards=True,
    ),
    "lda": Learner(
        "linear discriminant analysis",
        "learners.linear.lda",
        _trying(shrinkage=(0.1, 0.5)),
        flexible=False,
        additive=True,
    ),
    "gaussian-nb": Learner(
        "Gaussian naive Bayes",
        "learners.estimators.gaussian_nb",
        _trying(var_smoothing=(0.001, 0.3, 1.0)),
    ),
    "bernoulli-nb": Learner(
        "naive Bayes on predictors cut in two",
        "learners.estimators.bernoulli_nb",
        _trying(binarize=(0.0, 0.9)),
        additive=True,
    ),
    "knn": Learner(
        f"nearest neighbours, among up to {MOST_NEIGHBOURS:,} rows",
        "learners.neighbours.knn",
        _trying(n_neighbors=(5, 25, 200)),
        stores_patients=True,
    ),
    "svm": Learner(
        f"support vector machine with a radial kernel{_NYSTROEM}",
        "learners.svm.radial",
        _PENALTIES,
        stores_patients=True,
    ),
    "svm-linear": Learner(
        "linear support vector machine",
        "learners.svm.linear",
        _PENALTIES,
        flexible=False,
        additive=True,
    ),
    "svm-poly": Learner(
        f"support vector machine with a cubic kernel{_NYSTROEM}",
        "learners.svm.polynomial",
        _trying(C=(0.01, 0.1), degree=(2,)),
        stores_patients=True,
    ),
    "tree": Learner("one decision tree", "learners.trees.tree", _LEAVES),
    "forest": Learner("random forest, split by Gini impurity", "learners.trees.forest", _LEAVES),
    "forest-entropy": Learner(
        "random forest, split by entropy", "learners.trees.entropy_forest", _LEAVES
    ),
    "bagging": Learner("bagged decision trees", "learners.trees.bagging", _LEAVES),
    "adaboost": Learner(
        "AdaBoost on stumps",
        "learners.estimators.adaboost",
        _trying(learning_rate=(0.3,), n_estimators=(150,)),
        additive=True,
    ),
    "gradient-boosting": Learner(
        "gradient-boosted trees with exact splits",
        "learners.estimators.gradient_boosting",
        _trying(max_depth=(1, 4), learning_rate=(0.15,)),
        additive=True,
    ),
    "hist-boosting": Learner(
        "gradient-boosted trees on histograms",
        "learners.estimators.hist_boosting",
        _trying(max_depth=(1, 6), learning_rate=(0.15,)),
        additive=True,
    ),
    "xgboost": Learner(
        "shallow gradient-boosted trees (XGBoost)",
        "learners.boosting.boosted_trees",
        _trying(max_depth=(1, 2, 6), eta=(0.05, 0.2)),
        hazards=True,
        additive=True,
    ),
    "linear-regression": Learner(
        "least squares on the number of the level, as a classifier",
        "learners.linear.least_squares",
        flexible=False,
        additive=True,
    ),
    "k-means": Learner(
        "the outcomes of the nearest k-means cluster",
        "learners.neighbours.k_means",
        _trying(n_clusters=(4, 32, 64)),
        stores_patients=True,  # the centre of a cluster of one is a patient
    ),
    "feedforward": _network("neural network with two hidden layers", "feedforward"),
    "tabnet": _network("TabNet, a network that attends to a few predictors at a time", "tabnet"),
    "cnn": _network("one-dimensional convolutional network", "cnn"),
    "cnn-ensemble": _network("three convolutional networks, averaged", "cnn_ensemble"),
}

_VOTERS = (
    "logistic",
    "tree",
    "forest",
    "forest-entropy",
    "svm-linear",
    "gaussian-nb",
    "bernoulli-nb",
)
ENSEMBLES = {
    "blend": Combination(
        "the default: a weighted sum of the members' log odds", ("lasso", "spline", "xgboost")
    ),
    "points": Combination(
        "a bedside score of up to seven items, drawn from the default's risks",
        ("lasso", "spline", "xgboost"),
        points=True,
    ),
    "voting": Combination("the mean of the members' probabilities", _VOTERS, "soft"),
    "hard-voting": Combination("the share of members that vote for each level", _VOTERS, "hard"),
    "weighted-voting": Combination(
        "a vote weighted by validated skill", ("forest", "xgboost", "hist-boosting"), "weighted"
    ),
    "stacking": Combination(
        "a meta-learner on the members' predictions",
        ("lda", "svm-linear", "gaussian-nb", "logistic", "xgboost", "forest", "tree"),
        meta=("logistic",),
    ),
    "mixed-forest": Combination(
        "a vote of members that are each fitted to 10 bootstrap samples",
        ("tree", "logistic", "svm-linear"),
        "soft",
        bags=10,
    ),
}

RESAMPLERS = {
    "none": Step("the rows as they are"),
    "undersample": Step("drop rows of the commoner outcome at random", "resampling.undersample"),
    "oversample": Step("repeat rows of the rarer outcome at random", "resampling.oversample"),
    "smote": Step("new rows between neighbours of the rarer outcome", "resampling.smote"),
    "smote-nc": Step("SMOTE that keeps categories whole", "resampling.smote_nc"),
    "borderline-smote": Step(
        "SMOTE from the rows near the other outcome", "resampling.borderline_smote", 200_000
    ),
    "adasyn": Step("SMOTE, most where the other outcome crowds in", "resampling.adasyn", 200_000),
    "svm-smote": Step("SMOTE from support vectors", "resampling.svm_smote", 20_000),
    "kmeans-smote": Step(
        "SMOTE within clusters rich in the rarer outcome", "resampling.kmeans_smote", 100_000
    ),
    "class-weight": Step("weigh every outcome equally", "resampling.class_weight"),
}

SELECTORS = {
    "pearson": Step(
        "the predictors whose correlation with the outcome is beyond chance", "selection.pearson"
    ),
    "importance": Step(
        "the fewest predictors that hold 90% of a forest's importance", "selection.importance"
    ),
}


def entry[Entry](catalogue: Mapping[str, Entry], name: str, option: str) -> Entry:
    """The entry of this name. `option` is the keyword that asked for it."""
    if name not in catalogue:
        raise InputError(
            Option(option), f" does not know {name!r}. Choose from: {', '.join(catalogue)}."
        )
    return catalogue[name]


def resampler_refusal(reason: str) -> InputError:
    return InputError(
        f"{reason}. Choose another, such as ", Option("resample", "class-weight"), "."
    )


def refuse_too_many(resampler: str, rows: int) -> None:
    most = RESAMPLERS[resampler].most_rows
    if most and rows > most:
        raise resampler_refusal(f"{resampler} is too slow for over {most:,} rows")


def load(path: str) -> Any:
    """The function that an entry names."""
    module, function = path.rsplit(".", 1)
    return getattr(import_module(f"strokerisk.learning.{module}"), function)
