"""Reading follow-up: how each patient's ended, and when."""

from typing import NamedTuple

import numpy as np

from strokerisk.arrays import Floats, Mask
from strokerisk.cohort.findings import Finding, first_rows
from strokerisk.cohort.identifiers import header_words
from strokerisk.cohort.missing_codes import missing_codes
from strokerisk.cohort.outcome.horizon import (
    early_horizon,
    inferred_unit,
    reaching_horizon,
    refuse_late_horizon,
)
from strokerisk.cohort.outcome.rounding import rounded_up, rounding_in_doubt
from strokerisk.cohort.outcome.same_day import same_day_events
from strokerisk.cohort.outcome.time_to_event import TimeToEventOutcome
from strokerisk.cohort.outcome.values import OutcomeValues
from strokerisk.errors import InputError, Message, Option, counted, listed
from strokerisk.evaluation.durations import in_words
from strokerisk.evaluation.follow_up import FollowUp
from strokerisk.settings import OutcomeSettings
from strokerisk.tables.table import Table

_MATERIAL = 0.1
"""The share by which leaving rows out may move the event rate unasked."""
_LEAST_CODE = 77
_HEAP = 3
_DEATH = {"death", "dead", "died", "deceased"}
_CENSORING = {"censor", "censored", "censoring", "cnsr"}


class _Roles(NamedTuple):
    """Named as the options that give them."""

    event: tuple[str, ...]
    competing_event: tuple[str, ...]
    censored: tuple[str, ...]


def read_time_to_event(
    table: Table, values: OutcomeValues, settings: OutcomeSettings
) -> tuple[TimeToEventOutcome, dict[str, Mask]]:
    """The outcome of every row, and the rows to leave out under each reason."""
    assert settings.time
    header = table.find(settings.time)
    if settings.horizon is None:
        raise InputError(Option("time"), " needs ", Option("horizon"), " too.")
    if settings.non_event:
        raise InputError(
            "With follow-up, say of each value without the event whether it is ",
            Option("censored"),
            " or a ",
            Option("competing_event"),
            ", in place of ",
            Option("non_event"),
            ".",
        )
    time = table.numbers(header)
    longest = float(np.nanmax(time, initial=0))
    unit = settings.time_unit or inferred_unit(header, settings.horizon, longest)
    _refuse_censoring_flag(values, settings)
    roles, findings = _roles(values, settings)
    event = values.rows(roles.event)
    known = event | values.rows(roles.competing_event) | values.rows(roles.censored)
    kept = values.eligible & known

    flagged, unflagged, of_flags = _competing_column(table, settings.competing, event, kept)
    competing = values.rows(roles.competing_event) | flagged
    kept &= ~unflagged
    ended = event | competing
    time, code = _without_code(time, event, ended, kept)
    time, of_times = _filled_times(header, time, ended, kept, settings.blank_time, unit, code)
    of_times += _blank_times(header, time, event, kept, code)
    kept &= ~np.isnan(time)
    as_written, at_0 = time, settings.same_day_events
    time, of_rounding = rounded_up(header, time, event, kept, settings.times_rounded)
    earlier, of_same_day = same_day_events(header, as_written if at_0 else time, event, kept, at_0)
    findings += [*of_flags, *of_times, *of_same_day, *of_rounding]

    time = reaching_horizon(time, ended, settings.horizon)
    follow_up = FollowUp(time, event, competing, settings.horizon, unit)
    if kept.any() and not any(finding.stops for finding in findings):
        used = follow_up.among(kept & ~earlier)
        refuse_late_horizon(used, header)
        doubts = early_horizon(used, header, unit_is_stated=bool(settings.time_unit))
        findings += doubts or _about_unit(header, unit, settings)
        if not settings.times_rounded and at_0 != "earlier":
            findings += rounding_in_doubt(follow_up.among(kept), header)
        findings += _few_followed(used, header)
    competing_status = f"{values.header} = {values.in_words(roles.competing_event)}"
    no_event = "other" if roles.competing_event else values.in_words(roles.censored)
    stated = roles._replace(censored=roles.censored if settings.censored else ())
    outcome = TimeToEventOutcome(
        values.header,
        (no_event or "other", values.in_words(roles.event)),
        follow_up.event_by_horizon,
        follow_up,
        roles={option: named for option, named in stated._asdict().items() if named},
        findings=tuple(findings),
        time=header,
        competing=settings.competing or (competing_status if roles.competing_event else None),
        censored_values=roles.censored,
    )
    return outcome, {
        "no outcome": ~known,
        "no follow-up time": np.isnan(time),
        "no record of the competing event": unflagged,
        "the event at time 0": earlier,
    }


def _refuse_censoring_flag(values: OutcomeValues, settings: OutcomeSettings) -> None:
    """Under such a header 1 means censored in CDISC's files, and the event in many others."""
    if not settings.event and _CENSORING & set(header_words(values.header)):
        raise InputError(
            values.holds,
            "Under that header either can mean the event. Say which does, with ",
            Option("event", ...),
            ".",
        )


def _roles(values: OutcomeValues, settings: OutcomeSettings) -> tuple[_Roles, list[Finding]]:
    """If one value is left without a role and none is said to be censored, that one is,
    unless it says that the patient died."""
    events = values.events(settings.event)
    competing = values.named("competing_event", settings.competing_event)
    censored = values.named("censored", settings.censored)
    rest = values.without_a_role(events, competing, censored)
    died = any(header_words(value)[0] in _DEATH for value in rest)
    if values.are_several(rest) or (rest and censored) or died:
        raise InputError(
            values.holds,
            f"Each value needs a role, and {listed(rest)} {'have' if rest[1:] else 'has'} none. "
            "Name those that rule the event out, such as death or discharge, with ",
            Option("competing_event", ...),
            ", and those that mean lost or still at risk with ",
            Option("censored", ...),
            ". ",
            Option("event"),
            " takes several values too.",
        )
    roles = _Roles(events, competing, censored or rest)
    findings = values.blanks("censored", censored, roles.censored)
    if competing or censored or values.are_several(events):
        meanings = ("the event", "a competing event", "censored")
        said = [
            f"{values.in_words(role)} is {meaning}"
            for role, meaning in zip(roles, meanings, strict=True)
            if role
        ]
        message = f"In {values.header!r}, {'; '.join(said)}."
        findings.append(Finding("status-values", (values.header,), message, in_verdict=True))
    return roles, findings


def _competing_column(
    table: Table, name: str | None, event: Mask, kept: Mask
) -> tuple[Mask, Mask, list[Finding]]:
    """The rows that a yes/no column ends by a competing event, and those of which it says nothing.

    The flag of a patient with the event is ignored: it is often that of a later death.
    """
    if name is None:
        return np.zeros_like(event), np.zeros_like(event), []
    values = OutcomeValues.of(table, table.find(name), kept)
    try:
        yes = values.events(())
    except InputError:
        raise InputError(
            values.holds,
            "Recode it as 0/1, yes/no or true/false to use it as ",
            Option("competing"),
            ".",
        ) from None
    no = values.without_a_role(yes)
    flagged = values.rows(yes) & ~event
    if not no:
        said = f"{values.header!r} says only yes or nothing, so a blank there was taken for no."
        finding = Finding("blank-outcome", (values.header,), said, in_verdict=True)
        return flagged, np.zeros_like(event), [finding] if (kept & (values.codes < 0)).any() else []
    unknown = ~values.rows(yes + no) & ~event
    moved = _moves_event_rate(unknown, event, kept)
    if moved is None:
        return flagged, unknown, []
    message = Message(
        f"{_is_blank(values.header, unknown & kept)}. {moved}",
        "Fill in whether they had the competing event. To leave them out all the same, give ",
        Option("where", f"{values.header} = {','.join(yes + no)}"),
        ".",
    )
    return flagged, unknown, [Finding("blank-outcome", (values.header,), message, stops=True)]


def _without_code(
    time: Floats, event: Mask, ended: Mask, kept: Mask
) -> tuple[Floats, float | None]:
    """The times with a blank in place of a number that stands for one, and that number.

    It is a code such as 999, or a 0 that far more of the censored have than any other early time.
    """
    stand_ins = {code: time == code for code in missing_codes(time[kept]) if code >= _LEAST_CODE}
    censored = time[kept & ~ended]
    _, counts = np.unique(censored[censored < np.nanmax(time, initial=0) / 2], return_counts=True)
    if np.count_nonzero(censored == 0) > _HEAP * counts[1:].max(initial=0):
        stand_ins[0] = (time == 0) & ~ended
    for code, rows in stand_ins.items():
        if _moves_event_rate(rows, event, kept):
            return np.where(rows, np.nan, time), code
    return time, None


def _is_blank(header: str, blank: Mask, code: float | None = None) -> str:
    what = "blank" if code is None else f"{code:g}, which seems to stand for a blank,"
    return f"{header!r} is {what} in {counted(int(blank.sum()), 'row')}"


def _filled_times(
    header: str,
    time: Floats,
    ended: Mask,
    kept: Mask,
    fill: float | None,
    unit: str | None,
    code: float | None,
) -> tuple[Floats, list[Finding]]:
    if (negative := np.flatnonzero(kept & (time < 0))).size:
        raise InputError(
            f"Column {header!r} has a negative time in row {negative[0] + 1}. Times count from "
            "the moment of prediction: correct such rows, or leave them out with ",
            Option("where", f"{header} >= 0"),
            ".",
        )
    blank = kept & np.isnan(time) & ~ended
    if fill is None or not blank.any():
        return time, []
    message = Message(
        f"{_is_blank(header, blank, code)} without an event. They count "
        f"as followed for {in_words(fill, unit)}, by ",
        Option("blank_time", fill),
        ".",
    )
    return np.where(blank, fill, time), [
        Finding("blank-times", (header,), message, in_verdict=True)
    ]


def _blank_times(
    header: str, time: Floats, event: Mask, kept: Mask, code: float | None
) -> list[Finding]:
    blank = kept & np.isnan(time)
    moved = _moves_event_rate(blank, event, kept)
    if moved is None:
        return []
    message = Message(
        f"{_is_blank(header, blank, code)}. {moved}",
        "When did their follow-up end? Fill that in or, if all those without an event were "
        "followed equally long, give that time as ",
        Option("blank_time", ...),
        ". To leave them out all the same, give ",
        Option("where", f"{header} >= 0" if code is None else f"{header} != {code:g}"),
        ".",
    )
    rows = first_rows(np.flatnonzero(blank))
    return [Finding("blank-times", (header,), message, rows, stops=True)]


def _moves_event_rate(blank: Mask, event: Mask, kept: Mask) -> str | None:
    """How leaving the blank rows out would move the event rate, if it would matter."""
    blank = blank & kept
    if not blank.any():
        return None
    with_them = event[kept].mean()
    without = event[kept & ~blank].mean() if (kept & ~blank).any() else 0
    if abs(without - with_them) <= _MATERIAL * with_them:
        return None
    return (
        "Leaving them out would move the share with the event from "
        f"{with_them:.1%} to {without:.1%}. "
    )


def _about_unit(header: str, unit: str | None, settings: OutcomeSettings) -> list[Finding]:
    if settings.time_unit or unit is None:
        return []
    message = Message(
        f"The times in {header!r} were taken to be {unit}. If they are not, give ",
        Option("time_unit", ...),
        ".",
    )
    return [Finding("horizon-unit", (header,), message, settles=(Option("time_unit", unit),))]


def _few_followed(follow_up: FollowUp, header: str) -> list[Finding]:
    followed, lost = follow_up.at_risk(follow_up.horizon), int(follow_up.lost.sum())
    if not follow_up.rests_on_few:
        return []
    message = (
        f"Only {counted(followed, 'patient')} stayed in follow-up for "
        f"{in_words(follow_up.horizon, follow_up.unit)}, and they stand in for {lost:,} who left "
        "sooner. The observed risk uses everyone's follow-up, but the AUROC, the calibration curve "
        "and the figures for thresholds rest on these few. The concordance index and the figures "
        "at earlier times are surer."
    )
    return [Finding("few-followed", (header,), message, in_verdict=True)]
