"""A recipe: which members to fit and how to combine them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal

from strokerisk.errors import InputError, Option
from strokerisk.evaluation.follow_up import FollowUp
from strokerisk.learning.catalogue import ENSEMBLES, LEARNERS, RESAMPLERS, SELECTORS, entry
from strokerisk.learning.limits import ROUGH_TOLERANCE
from strokerisk.learning.time_at_risk import CauseName, causes_of
from strokerisk.settings import MethodSettings

_FEW_PATIENTS = 1500


@dataclass(frozen=True)
class Method:
    """One learner with all that happens to its training rows. With a part, it names a fit."""

    learner: str
    resample: str = "none"
    select: str | None = None
    tune: bool = False
    settings: tuple[tuple[str, Any], ...] = ()
    """They overrule the learner's own."""
    bags: int = 1
    """Above 1, the learner is fitted to so many bootstrap samples, and they are averaged."""
    most_rows: int | None = None
    """Of more training rows, it sees a random sample of this size."""
    cause: CauseName | None = None
    """It learns this cause's hazard, and not the outcome itself."""

    @property
    def takes_time_at_risk(self) -> bool:
        """With follow-up it needs no yes/no rows, to resample or to classify."""
        return LEARNERS[self.learner].hazards and self.resample == "none" and self.bags == 1

    @property
    def finds_own_baseline(self) -> bool:
        """With follow-up it estimates each period's baseline hazard along with the rest."""
        return self.takes_time_at_risk and self.learner in ("lasso", "spline")


@dataclass(frozen=True)
class Recipe:
    members: tuple[Method, ...]
    vote: Literal["soft", "hard", "weighted"] | None = None
    metas: tuple[Method, ...] = ()
    calibrate: bool = True
    """Without it the blend is a plain mean, as in the papers."""
    points: bool = False
    """The model is not the ensemble itself, but a points score that is fitted to its risks."""

    @property
    def learns_from_members(self) -> bool:
        return self.calibrate or bool(self.metas) or self.vote == "weighted"

    @property
    def is_formula(self) -> bool:
        """Whether it is a weighted sum of additive learners, and so is saved as a formula."""
        additive = all(LEARNERS[each.learner].additive and each.bags == 1 for each in self.members)
        return additive and not self.vote and not self.metas

    @property
    def offsets_blanks(self) -> bool:
        """Whether its formula learns what a blank adds."""
        return self.is_formula and not self.points

    @property
    def is_cox(self) -> bool:
        return self.members[0].learner == "cox"

    @property
    def is_logistic(self) -> bool:
        """With follow-up it alone models the odds at the horizon, as its name says."""
        return [each.learner for each in self.members] == ["logistic"] and self.is_formula

    def by_cause(self, follow_up: FollowUp | None) -> tuple[Recipe, ...]:
        """What is fitted: this recipe for the outcome, or one recipe for each cause's hazard.

        A competing event bears on the risk only by ending the time at risk, so one spline model
        serves for it. In a formula, the splines' effects may change with time. For few patients
        XGBoost grows forests, in every fold alike.
        """
        if follow_up is None and self.is_cox:
            raise InputError(
                Option("model", "cox"),
                " needs follow-up. Give ",
                Option("time", ...),
                " and ",
                Option("horizon", ...),
                ", or choose ",
                Option("model", "logistic"),
                ".",
            )
        if follow_up is None or self.is_logistic:
            return (self,)
        competing = self if self.is_cox else _COMPETING
        recipes = zip((self, competing), causes_of(follow_up), strict=False)
        few = len(follow_up.time) < _FEW_PATIENTS
        return tuple(
            replace(recipe, members=tuple(self._of(each, cause, few) for each in recipe.members))
            for recipe, cause in recipes
        )

    def _of(self, method: Method, cause: CauseName, few_patients: bool) -> Method:
        if method.learner == "spline" and self.is_formula:
            method = replace(method, settings=(*method.settings, ("trend", True)))
        if method.learner == "xgboost" and method.takes_time_at_risk and few_patients:
            method = replace(method, settings=(*method.settings, ("forests", True)))
        return replace(method, cause=cause)

    def describe(self) -> str:
        if self.points:
            return f"a points score drawn from {replace(self, points=False).describe()}"
        names = ", ".join(member.learner for member in self.members)
        if self.members[0].bags > 1:
            names += ", each bagged"
        if self.metas:
            return f"a stack of {names} under {' then '.join(m.learner for m in self.metas)}"
        if self.vote:
            return f"a {self.vote} vote of {names}"
        return names if len(self.members) == 1 else f"a blend of {names}"


_COMPETING = Recipe((Method("spline", settings=(("tolerance", ROUGH_TOLERANCE),)),))


def recipe_for(model: str, resample: str, settings: MethodSettings) -> Recipe:
    entry({**LEARNERS, **ENSEMBLES}, model, "model")
    entry(RESAMPLERS, resample, "resample")
    if settings.select:
        entry(SELECTORS, settings.select, "select")
    for name in (*settings.members, *settings.meta):
        entry(LEARNERS, name, "members" if name in settings.members else "meta")

    def method(name: str, bags: int = 1) -> Method:
        return Method(
            name, resample, settings.select, settings.tune, _settings(name, settings), bags
        )

    if "cox" in (*settings.members, *settings.meta) or (model == "cox" and resample != "none"):
        raise InputError(
            Option("model", "cox"),
            " is the plain regression, so it is neither resampled nor part of an ensemble. "
            "With follow-up, ",
            Option("model", "lasso"),
            " is a penalised model of hazards that can be.",
        )
    if model in LEARNERS:
        return Recipe((method(model),), calibrate=model != "cox")
    ensemble = ENSEMBLES[model]
    members = tuple(method(name, ensemble.bags) for name in settings.members or ensemble.members)
    above = (settings.meta or ensemble.meta) if ensemble.meta else ()
    metas = tuple(Method(name, settings=_settings(name, settings)) for name in above)
    return Recipe(members, ensemble.vote, metas, points=ensemble.points)


def _settings(learner: str, settings: MethodSettings) -> tuple[tuple[str, Any], ...]:
    return (("focal", True),) if settings.focal_loss and LEARNERS[learner].network else ()


def refuse_idle_options(models: Collection[str], settings: MethodSettings) -> None:
    """An option that none of these models would use is a mistake, and must not pass in silence."""
    recipes = [recipe_for(model, "none", settings) for model in models]
    if settings.members and not ENSEMBLES.keys() & set(models):
        raise InputError(
            Option("members"), f" needs an ensemble as the model: {', '.join(ENSEMBLES)}."
        )
    if settings.meta and not any(recipe.metas for recipe in recipes):
        raise InputError(Option("meta"), " needs ", Option("model", "stacking"), ".")
    used = [LEARNERS[method.learner] for r in recipes for method in (*r.members, *r.metas)]
    if settings.focal_loss and not any(learner.network for learner in used):
        networks = ", ".join(name for name, learner in LEARNERS.items() if learner.network)
        raise InputError(Option("focal_loss", True), f" needs a neural network: {networks}.")


def chosen_recipe(settings: MethodSettings) -> Recipe:
    """The one recipe that `train`'s settings ask for."""
    if len(settings.resample) > 1:
        raise InputError(
            Option("resample"), " takes one name in train. To try several, use compare."
        )
    refuse_idle_options([settings.model], settings)
    resample = settings.resample[0] if settings.resample else "none"
    return recipe_for(settings.model, resample, settings)
