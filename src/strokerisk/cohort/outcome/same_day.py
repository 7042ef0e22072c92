"""Whether events at time 0 are new ones, or disease that the patient already had."""

import numpy as np

from strokerisk.arrays import Floats, Mask
from strokerisk.cohort.findings import Finding, first_rows
from strokerisk.errors import Message, Option, counted

_FEWEST_LATER_EVENTS = 20
"""With fewer, a busy start could not be told from a quiet one."""
_EARLY_SHARES = (0.001, 0.01, 0.03, 0.1, 0.3)
"""How long "the following days" last is not known, so each of these shares of all the time at
risk is tried."""
_BUSIER = 2
_UNLIKELY = 0.01
_UNLIKELY_NEXT_DAY = 0.05
"""The very next day is where a falling hazard must show, so less evidence will do there."""


def same_day_events(
    header: str, time: Floats, event: Mask, kept: Mask, choice: str | None
) -> tuple[Mask, list[Finding]]:
    """The rows to leave out as earlier disease, and what the verdict says of it."""
    at_start = kept & event & (time == 0)
    if not at_start.any():
        return at_start, []
    said = f"The event is at time 0 in {counted(int(at_start.sum()), 'row')}. "
    decided = choice or ("earlier" if _are_earlier(time[kept], event[kept]) else "count")
    if decided == "earlier":
        done = "That was taken for earlier disease and left out"
        why = ", because the days that follow are no busier than later follow-up. To count it,"
        other = "count"
    else:
        done = "That counts as a new event"
        why = ". If it is earlier disease,"
        other = "earlier"
    if choice:
        message = Message(said, done, ", by ", Option("same_day_events", choice), ".")
    else:
        message = Message(said, done, why, " give ", Option("same_day_events", other), ".")
    rows = first_rows(np.flatnonzero(at_start))
    settled = (Option("same_day_events", decided),)
    finding = Finding("same-day-events", (header,), message, rows, in_verdict=True, settles=settled)
    return at_start & (decided == "earlier"), [finding]


def _are_earlier(time: Floats, event: Mask) -> bool:
    """After an operation or a TIA the hazard falls over days. Earlier disease is a spike at 0
    that nothing follows."""
    from scipy.special import bdtrc, pdtrc

    later = np.sort(time[event & (time > 0)])
    if len(later) < _FEWEST_LATER_EVENTS:
        return False
    step = np.diff(np.unique(time)).min()
    at_start, expected = event.sum() - len(later), len(later) / time.sum() * step * len(time)
    if at_start < _BUSIER * expected or pdtrc(at_start - 1, expected) > _UNLIKELY:
        return False  # no more than any other step of the clock has
    for share in _EARLY_SHARES:
        end = max(share * time.mean(), step) // step * step + step * 1e-6
        exposure = np.minimum(time, end).sum() / time.sum()
        early = int(np.searchsorted(later, end, side="right"))
        busier = early * (1 - exposure) > _BUSIER * (len(later) - early) * exposure
        level = _UNLIKELY_NEXT_DAY if end < 2 * step else _UNLIKELY
        if busier and early > 1 and bdtrc(early - 1, len(later), exposure) < level:
            return False
    return True
