"""The fields of a command's options, made from their definitions, so a new option needs no work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from strokerisk.learning.catalogue import ENSEMBLES, LEARNERS, RESAMPLERS, SELECTORS
from strokerisk.options import LAYERS
from strokerisk.parsing import SWITCH, Definition, definitions
from strokerisk.tables.values import category
from strokerisk.web.choices import Choices, with_a_field
from strokerisk.web.spelling import as_typed
from strokerisk.web.steps import Ending

MAIN_SECTIONS = {
    "Outcome": "outcome event non_event levels horizon time_unit past",
    "Follow-up, as times": (
        "time competing competing_event censored same_day_events blank_time times_rounded"
    ),
    "Follow-up, as dates": "start end event_date competing_date after_end",
    "Which patients": "where patient patient_rows weights prevalence centre group",
    "The study": "title population purpose",
}
_ELSEWHERE = {"Reading a file": "date_format"}
"""Any other option stands under the name of its settings."""
_FIRST = {"monitor": {"Periods": "order_by"}, "predict": {"Scoring": "horizon"}}
_OF_THE_OUTCOME = ("event", "non_event", "competing_event", "censored")
"""They take values of the outcome's column."""
_CATALOGUES: dict[str, Mapping[str, Any]] = {
    "model": ENSEMBLES | LEARNERS,
    "resample": RESAMPLERS,
    "select": SELECTORS,
}


@dataclass(frozen=True)
class OptionField:
    name: str
    purpose: str
    control: Literal["text", "lines", "switch", "list", "ticks"]
    text: str = ""
    """The value, as it is typed."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Of a list or of ticks: each value with its words."""
    ticked: tuple[str, ...] = ()


def sections(command: str, choices: Choices, ending: Ending) -> dict[str, list[OptionField]]:
    """Every option that has a field of its own, under a heading."""
    offered = with_a_field(command)
    headings = {
        heading: names.split()
        for heading, names in (_FIRST.get(command, {}) | MAIN_SECTIONS | _ELSEWHERE).items()
    }
    for settings in LAYERS.values():
        headings.setdefault(settings.__doc__.rstrip("."), []).extend(definitions(settings))
    found = {}
    for heading, names in headings.items():
        fields = [
            _field(name, offered.pop(name), choices, ending) for name in names if name in offered
        ]
        if fields:
            found[heading] = fields
    return found


def _as_list(value: Any) -> list[Any]:
    """A value that could not be parsed is still the text that was typed."""
    if value is None:
        return []
    return list(value) if isinstance(value, tuple | list) else [value]


def _field(name: str, definition: Definition, choices: Choices, ending: Ending) -> OptionField:
    value, purpose = choices.get(name), definition.purpose
    columns = ending.overview.columns if ending.overview else {}
    if definition.kind is SWITCH:
        return OptionField(name, purpose, "switch", "on" if value else "")
    if definition.kind.repeats:
        typed = (
            "=".join(line) if isinstance(line, tuple) else str(line) for line in _as_list(value)
        )
        return OptionField(name, purpose, "lines", "\n".join(typed))
    text = "" if value is None else as_typed(value)
    rows = columns.get(choices.get("outcome", ""))
    if name in _OF_THE_OUTCOME and rows:
        wanted = {category(each) for each in _as_list(value)}
        ticked = tuple(each for each in rows if category(each) in wanted)
        if len(ticked) == len(wanted):
            words = {each: f"{each} ({count:,})" for each, count in rows.items()}
            return OptionField(name, purpose, "ticks", text, words, ticked)
    listed = [*definition.kind.choices, *_CATALOGUES.get(name, ())]
    if definition.placeholder == "COL":
        listed = list(columns)
    if name == "sheet":
        listed = list(ending.sheets)
    if not listed:
        return OptionField(name, purpose, "text", text)
    if text:
        listed.append(text)  # a plan's mistake stays in sight until it is mended
    return OptionField(name, purpose, "list", text, {each: each for each in listed})
