"""How a finished run learned from follow-up, for the methods of its report."""

from strokerisk.errors import counted
from strokerisk.learning.engine import Engine
from strokerisk.learning.recipe import Recipe


def use_of_time(engine: Engine, recipe: Recipe) -> str:
    """Sentences on the final fit. There are none without follow-up."""
    follow_up = engine.problem.follow_up
    if follow_up is None:
        return ""
    if recipe.is_logistic:
        words = "It modelled the odds of the event by the horizon, and used no later follow-up."
        if follow_up.lost.any():
            words += (
                " A patient who was censored earlier counted as an event by their chance of one in "
                "the remaining time, from a lasso model of each cause's hazard."
            )
        return words
    event, *competing = recipe.by_cause(follow_up)
    if recipe.is_cox:
        words = (
            "It was fitted to all follow-up without a penalty, with Efron's method for "
            "ties and for the baseline hazard."
        )
        other = "a second Cox model"
    else:
        words = _hazard_words(engine, event, recipe)
        other = "a penalised regression on splines"
    if competing:
        words += (
            f" The hazard of the competing event was fitted by {other}, and the two gave the "
            "cumulative incidence."
        )
    return words


def _hazard_words(engine: Engine, event: Recipe, recipe: Recipe) -> str:
    words = ["It modelled the cause-specific hazard of the event from each patient's time at risk."]
    direct = [each.learner for each in event.members if each.takes_time_at_risk]
    indirect = [each.learner for each in event.members if not each.takes_time_at_risk]
    if any(("forests", True) in each.settings for each in event.members):
        direct.remove("xgboost")
        words.append("XGBoost grew two random forests in turn, on Tweedie's likelihood.")
    if direct:
        words.append(f"The likelihood was Poisson's for {', '.join(direct)}.")
    if indirect:
        words.append(
            f"For {', '.join(indirect)}, each event was a case and each patient a control weighted "
            "by their time at risk."
        )
    drifting = any(
        each.takes_time_at_risk and ("trend", True) in each.settings for each in event.members
    )
    changes = (
        "The effects in the spline model, and the log hazard as a whole,"
        if drifting
        else "The log hazard as a whole"
    )
    words.append(f"{changes} could change with time, and the baseline hazard was nonparametric.")
    words.append("Beyond a cumulative hazard of 1, a gamma frailty slowed the hazard.")
    later = round(engine.member_fits(engine.problem.design.whole, recipe)[0].later_events)
    if later:
        words.append(f"Follow-up after the horizon added the weight of {counted(later, 'event')}.")
    else:
        words.append("No follow-up after the horizon was used.")
    return " ".join(words)
