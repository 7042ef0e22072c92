"""The result of `train`."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Self

import pandas as pd

from strokerisk.files import MODEL_FILE
from strokerisk.model.links import Points
from strokerisk.model.model import Model
from strokerisk.plan import PLAN_FILE, parse_plan
from strokerisk.progress import Progress
from strokerisk.records.frames import frame_of
from strokerisk.records.summary import finding_data, metric_data, train_summary
from strokerisk.records.train import TrainRecord
from strokerisk.report import train as report
from strokerisk.report.document import Document
from strokerisk.report.standby import started
from strokerisk.results.evaluated import EvaluatedResult
from strokerisk.tables.reading import Source
from strokerisk.tables.writing import csv_bytes
from strokerisk.workflows.further_fits import with_further_fits
from strokerisk.workflows.plan_record import written_plan
from strokerisk.workflows.train import Training
from strokerisk.workflows.train_record import train_record, written_out


class TrainResult(EvaluatedResult):
    """A trained model with its validation.

    The baseline models and the odds ratios take further fits. `analyse` makes them, and so does
    `save`; from then on they are in `verdict` and `summary` too.

    Attributes
    ----------
    model : Model
        The final model, fitted to all the rows.
    predictions : pandas.DataFrame
        Each tested row's risk, from a model that did not see it.
    verdict : str
        What was found, in a few plain sentences.
    metrics, findings, summary : dict or list
        The figures with their intervals, what the audit found, and all of `summary.json`.
    performance, calibration, thresholds, tiers, subgroups, effects, ... : pandas.DataFrame
        The report's tables.
    charts : dict of matplotlib.figure.Figure
        The report's charts.

    Examples
    --------
    >>> import strokerisk
    >>> result = strokerisk.train("patients.csv", "stroke")
    >>> list(result.performance.columns)
    ['value', 'low', 'high']
    >>> result.analyse().baselines["name"].unique().tolist()
    ['age alone', 'plain logistic regression']
    >>> result.charts["calibration"].savefig("calibration.png")
    """

    command = "train"

    def __init__(self, training: Training, source: Source, progress: Progress) -> None:
        super().__init__(source, training.setup.options, progress)
        self._training = training
        self._analysed: TrainRecord | None = None

    @property
    def model(self) -> Model:
        """The final model, fitted to all the rows."""
        return self._training.model

    @property
    def predictions(self) -> pd.DataFrame:
        """The out-of-fold predictions. `row` 1 is the table's first data row."""
        return self._training.predictions

    @property
    def metrics(self) -> dict[str, dict[str, float | None]]:
        """Each metric's `value`, with `low` and `high` for its 95% interval."""
        return metric_data(self._training.metrics)

    @property
    def findings(self) -> list[dict[str, Any]]:
        return finding_data(self._training.findings)

    @property
    def record(self) -> TrainRecord:
        return self._analysed or self._first_record

    @property
    def effects(self) -> pd.DataFrame:
        """Each predictor's `importance`, and the mean `risk` if everyone had each `value`."""
        return self.record.effects

    @property
    def equation(self) -> pd.DataFrame:
        """The model's `coefficient` for each `term`. Empty for a model that is no formula.

        After `analyse`, a regression also has the `unpenalised` estimates with their intervals.
        """
        written = self.record.written or written_out(self._training)
        return written.terms if written else pd.DataFrame()

    @property
    def points(self) -> pd.DataFrame:
        """For a points score: the `points` for each `answer` to each `item`."""
        return self.record.written.points if self.record.written else pd.DataFrame()

    @property
    def points_to_risk(self) -> pd.DataFrame:
        """For a points score: the `risk` at each total of `points`."""
        strata = self.record.written.strata if self.record.written else ()
        return frame_of(
            {"patients": stratum.patients, "points": int(total), "risk": risk}
            for stratum in strata
            if isinstance(stratum.link, Points)
            for total, risk in zip(stratum.link.totals, stratum.link.risks, strict=True)
        )

    @property
    def stability(self) -> pd.DataFrame:
        """With `stability`: where the refits put a typical patient from each tenth of risk."""
        stability = self._training.stability
        return stability.bands if stability else pd.DataFrame()

    @property
    def baselines(self) -> pd.DataFrame:
        """The paired differences from age alone and a plain regression. Call `analyse` first."""
        baselines = self._complete("baselines").baselines
        return baselines.table if baselines else pd.DataFrame()

    @property
    def odds_ratios(self) -> pd.DataFrame:
        """Those of a plain regression, and the model's own if it has any. Call `analyse` first."""
        ratios = self._complete("odds_ratios").odds_ratios
        return ratios.table if ratios else pd.DataFrame()

    @property
    def hazard_ratios(self) -> pd.DataFrame:
        """With follow-up: those of a cause-specific Cox regression. Call `analyse` first."""
        ratios = self._complete("hazard_ratios").hazard_ratios
        return ratios.table if ratios else pd.DataFrame()

    def analyse(self) -> Self:
        """Cross-validate the baseline models and estimate the odds ratios, once.

        Returns
        -------
        TrainResult
            The same result, now complete.

        Examples
        --------
        >>> import strokerisk
        >>> result = strokerisk.train("patients.csv", "stroke").analyse()
        >>> "age" in result.odds_ratios["predictor"].tolist()
        True
        """
        if self._analysed is None:
            self._progress("Analysing the model", 0, 1)
            self._analysed = with_further_fits(lambda: self._first_record, self._training, started)
        return self

    @cached_property
    def _first_record(self) -> TrainRecord:
        return train_record(self._training)

    @cached_property
    def plan_text(self) -> str:
        """The text of `plan.toml`: all that was given or inferred, and a comment on each doubt."""
        return written_plan(self._training.setup.cohort, self._options, self._training.findings)

    @property
    def plan(self) -> dict[str, Any]:
        """The same as a dictionary, which `plan=` takes too."""
        return parse_plan(self.plan_text)

    def _complete(self, wanted: str) -> TrainRecord:
        if self._analysed is None:
            raise AttributeError(f"{wanted!r} takes further fits. Write result.analyse().{wanted}.")
        return self._analysed

    def _report(self) -> Callable[[], Document]:
        return partial(report.document, self.record)

    def _summary(self) -> dict[str, Any]:
        return train_summary(self.record)

    def _own_files(self) -> dict[str, bytes]:
        return {
            MODEL_FILE: self.model.to_bytes(),
            "predictions.csv": csv_bytes(self.predictions),
            PLAN_FILE: self.plan_text.encode(),
        }
