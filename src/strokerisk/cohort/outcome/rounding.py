"""Times in whole years or months, where the way that they were rounded changes the risk.

In completed years, a 5 means from 5 to nearly 6, so such an event lies after a five-year horizon.
"""

import numpy as np

from strokerisk.arrays import Floats, Mask
from strokerisk.cohort.findings import Finding
from strokerisk.errors import InputError, Message, Option
from strokerisk.evaluation.durations import in_words
from strokerisk.evaluation.follow_up import FollowUp

_MOST_STEPS = 20
"""Up to this horizon, one step of the clock is a twentieth of the risk or more."""
_CUSTOMARY_YEARS = (1, 2, 3, 5, 10, 15, 20)
_DONE = {
    "down": "were rounded down, so each counts as the end of its step: 0 as 1, and 1 as 2",
    "nearest": "were rounded to the nearest, so half of the rows at each time count as the next",
    "up": "were rounded up, so they count as they are",
}


def rounded_up(
    header: str, time: Floats, event: Mask, kept: Mask, rounded: str | None
) -> tuple[Floats, list[Finding]]:
    """The times as if they had been rounded up, which is right for a risk by a whole time."""
    if rounded is None:
        return time, []
    option = Option("times_rounded", rounded)
    if (time[kept] % 1).any():
        raise InputError(option, f" is for whole numbers, but {header!r} has fractions.")
    message = Message(f"The times in {header!r} {_DONE[rounded]}, by ", option, ".")
    findings = [Finding("rounded-times", (header,), message, in_verdict=True)]
    if rounded != "nearest":
        return time + (rounded == "down"), findings
    in_order = np.flatnonzero(kept)[np.lexsort((time[kept], event[kept]))]
    is_later = np.zeros(len(time), dtype=bool)
    is_later[in_order[::2]] = True
    is_last = time == time[kept].max(initial=0)  # follow-up often ends at that very time
    return time + ((time == 0) | (is_later & ~is_last)), findings


def rounding_in_doubt(follow_up: FollowUp, header: str) -> list[Finding]:
    """Events at 0 show that whole times were not rounded up. Days are not asked about, since
    "by day 30" includes that day."""
    time, horizon, unit = follow_up.time, follow_up.horizon, follow_up.unit
    is_coarse = unit in ("years", "months") or (unit is None and horizon in _CUSTOMARY_YEARS)
    whole_from_0 = (time[follow_up.event] == 0).any() and not (time % 1).any()
    if not (is_coarse and whole_from_0 and horizon <= _MOST_STEPS):
        return []
    message = Message(
        f"The times in {header!r} are whole numbers from 0, and how they were rounded changes the "
        f"risks. If 1 means that {in_words(1, unit or 'years')} had been completed, give ",
        Option("times_rounded", "down"),
        ". Otherwise give ",
        Option("times_rounded", "nearest"),
        " or ",
        Option("times_rounded", "up"),
        ".",
    )
    return [Finding("rounded-times", (header,), message, stops=True)]
