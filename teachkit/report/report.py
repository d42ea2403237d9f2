"""`evaluate`, and the report that it returns."""

from __future__ import annotations

import io
import math
import warnings
from collections import defaultdict
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from teachkit.estimate import Estimate
from teachkit.inputs import (
    Array,
    Column,
    Undefined,
    listing,
    read_labels,
    read_thresholds,
    refuse_too_many,
)
from teachkit.outcomes import Outcome, Survival, aligned, as_outcome, with_risk
from teachkit.plots.style import Models, named
from teachkit.pooling import pool_estimates
from teachkit.report import export
from teachkit.report.cells import EVERYONE, TREAT_ALL, Cohort, minus
from teachkit.report.contrasts import contrasts
from teachkit.report.figure import draw
from teachkit.report.imputed import ImputedCohort
from teachkit.report.methods import methods
from teachkit.report.statement import describe, describe_contrast
from teachkit.report.table import Cells, as_html, wide_table
from teachkit.resampling.repeat import without_advice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_GROUPS = 50
MOST_THRESHOLDS = 100
KEY = "Brackets hold 95% limits."


def evaluate(
    y: Outcome | Column, models: Models, thresholds: Column = (), *, by: Column = None
) -> Report:
    """Score one or more models, and compare each with the first on the same people.

    Parameters
    ----------
    y : column, Binary or Survival
        The outcome.
    models : dict, DataFrame or column
        Risks by the name of the model, or one model's risks.
    thresholds : list of floats
        The risks at which to report net benefit, sensitivity, specificity, predictive values and
        the share flagged: up to 100, in increasing order.
    by : column, optional
        Each person's cohort or subgroup, of up to 50. Every group is scored on its own, with its
        own censoring weights and null model. Each is contrasted with the first, and everyone is
        also scored together. A categorical column sets their order.

    Returns
    -------
    Report

    Examples
    --------
    >>> data = tk.simulate.binormal(2000, prevalence=0.2, auc_old=0.75, auc_new=0.8, seed=1)
    >>> models = {"old": data["risk_old"], "new": data["risk_new"]}
    >>> tk.evaluate(data["outcome"], models, thresholds=[0.2]).estimate("AUC", "new - old")
    0.048 (95% CI 0.031 to 0.065)
    """
    refuse_too_many(thresholds, "thresholds", MOST_THRESHOLDS)
    levels = read_thresholds(thresholds).tolist() if np.size(thresholds) else []
    y, risks = _read_models(as_outcome(y), named(models))
    if by is None:
        return Report(y, risks, levels, None)
    codes, labels = read_labels(by, "by")
    groups = {str(label): codes == code for code, label in enumerate(labels[:MOST_GROUPS])}
    if len(groups) < len(labels):
        raise ValueError(
            f"Expected at most {MOST_GROUPS} distinctly named groups in by=, but found "
            f"{len(labels)} labels: {listing(labels)}. Cut a continuous column into bands."
        )
    if clash := groups.keys() & {EVERYONE, *(minus(a, b) for a in groups for b in groups)}:
        raise ValueError(f"The report uses the name {clash.pop()!r} itself. Rename that group.")
    return Report(aligned(y, by, "group label"), risks, levels, groups)


def _read_models(y: Outcome, models: dict[str, Column]) -> tuple[Outcome, dict[str, Array]]:
    differences = {minus(name, other) for name in models for other in (*models, TREAT_ALL)}
    risks = {}
    for name, risk in models.items():
        if name in (EVERYONE, TREAT_ALL, *differences):
            raise ValueError(f"The report uses the name {name!r} itself. Rename that model.")
        try:
            y, risks[name] = with_risk(y, risk)
        except ValueError as error:
            raise ValueError(f"Model {name!r}: {error}") from None
    return y, risks


class Report:
    """The scores of one or more models, as a table, a figure and a statement.

    Make one with `evaluate`, which reads and checks its parameters.

    Parameters
    ----------
    y : Binary or Survival
    risks : dict of arrays
    thresholds : list of floats
    groups : dict of masks, or None

    Examples
    --------
    >>> data = tk.simulate.binormal(2000, prevalence=0.2, auc_old=0.75, auc_new=0.8, seed=1)
    >>> report = tk.evaluate(data["outcome"], {"old": data["risk_old"], "new": data["risk_new"]})
    >>> report.table().loc["AUC", "new"]
    '0.807 (0.782 to 0.830)'
    >>> report.estimate("AUC", "new") - report.estimate("AUC", "old")
    0.048 (95% CI 0.031 to 0.065)
    """

    def __init__(
        self,
        y: Outcome,
        risks: dict[str, Array],
        thresholds: list[float],
        groups: dict[str, Array] | None,
    ) -> None:
        self.thresholds = thresholds
        self.models = list(risks)
        self._groups = list(groups or ())
        self._unscored: dict[str, str] = {}  # with the reason
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Every risk is 0 or 1")  # the notes say so
            self._cohorts = {EVERYONE: Cohort(y, risks, thresholds)}
        self._cells: Cells = {}
        self._add_cells(EVERYONE, self._cohorts[EVERYONE].cells)
        masks = groups or {}
        for group, rows in masks.items():
            self._add_group(group, y, risks, rows)
        for later, first in self._pairs():
            two = [(self._cohorts[group], masks[group]) for group in (later, first)]
            self._add_cells(minus(later, first), dict(contrasts(y, *two)))
        self._warn_of_units()

    def _add_cells(self, group: str, cells: dict[tuple[str, str], Estimate]) -> None:
        self._cells |= {(group, *key): estimate for key, estimate in cells.items()}

    def _add_group(self, group: str, y: Outcome, risks: dict[str, Array], rows: Array) -> None:
        try:
            with without_advice("Every risk is 0 or 1"):
                own = {name: risk[rows] for name, risk in risks.items()}
                self._cohorts[group] = Cohort(y.subgroup(rows), own, self.thresholds)
            self._add_cells(group, self._cohorts[group].cells)
        except Undefined as reason:
            self._unscored[group] = str(reason)
            self._cells[group, "Observed risk", EVERYONE] = Estimate(math.nan, note=str(reason))

    def _pairs(self) -> list[tuple[str, str]]:
        """Each later group is contrasted with the first."""
        scored = [group for group in self._groups if group in self._cohorts]
        return [(later, scored[0]) for later in scored[1:]]

    def _warn_of_units(self) -> None:
        """Ten years, taken as ten days, gives a confident report on almost no events."""
        y = self._cohorts[EVERYONE].y
        ratios = [self._cells[EVERYONE, "O/E", model].value for model in self.models]
        if isinstance(y, Survival) and max(ratios) < 0.2 and np.median(y.time) > 5 * y.horizon:
            warnings.warn(
                f"The risks are far above what was observed by {y.when}, and the median follow-up "
                f"is {np.median(y.time):,.4g}. Is the horizon in the same unit as the times?",
                stacklevel=4,
            )

    def estimate(self, measure: str, model: str = EVERYONE, group: object = EVERYONE) -> Estimate:
        """One cell of the table.

        Parameters
        ----------
        measure, model, group
            By the names that `to_frame` shows.

        Returns
        -------
        Estimate
            Cells of one group subtract, with a paired interval.
        """
        key = (str(group), measure, model)
        if key not in self._cells:
            known = (listing(dict.fromkeys(names), 20) for names in zip(*self._cells, strict=True))
            raise ValueError("No such cell. Groups: {}. Measures: {}. Models: {}.".format(*known))
        if str(group) not in self._cohorts:  # a contrast, or a group that was not scored
            return self._cells[key]
        return self._cohorts[str(group)].estimate(measure, model)

    def to_frame(self) -> pd.DataFrame:
        """The results as numbers, for computing.

        Returns
        -------
        DataFrame
            One row for each group, measure and model, with estimate, se, lower, upper and note.
        """
        return pd.DataFrame(
            {"group": group, "measure": measure, "model": model, **estimate.to_dict()}
            for (group, measure, model), estimate in self._cells.items()
        )

    def table(self) -> pd.DataFrame:
        """The results as text, for reading.

        Returns
        -------
        DataFrame
            One row a measure, and one column a model or a difference between models.
        """
        return self._table() if self._groups else self._table().droplevel(0)

    def _table(self) -> pd.DataFrame:
        y = self._cohorts[EVERYONE].y
        return wide_table(self._cells, self.models, y.when if isinstance(y, Survival) else "")

    def notes(self) -> list[str]:
        """Why a value or an interval is missing or unstable.

        Returns
        -------
        list of str
        """
        places = defaultdict(list)
        for (group, measure, model), estimate in self._cells.items():
            if estimate.note and model in (*self.models, EVERYONE):
                places[group, model, estimate.note].append(measure)
        return [
            f"{group + ', ' if self._groups else ''}{', '.join(measures)}, {model}: {note}"
            for (group, model, note), measures in places.items()
        ]

    def statement(self) -> str:
        """The findings in words. A verdict is given only where a 95% interval supports it.

        Returns
        -------
        str
            Plain text, with a paragraph for each group.
        """
        paragraphs = [describe(self._cohorts[EVERYONE], None)]
        for group in self._groups:
            if group in self._unscored:
                paragraphs.append(f"Group {group} was not scored. {self._unscored[group]}")
            else:
                paragraphs.append(describe(self._cohorts[group], group))
        paragraphs += [describe_contrast(self._cells, *pair, self.models) for pair in self._pairs()]
        return "\n\n".join(filter(None, paragraphs))

    def _drawable(self) -> dict[str, Cohort]:
        """A curve needs both outcomes."""
        cohorts = self._cohorts.items()
        return {g: c for g, c in cohorts if not math.isnan(c.cells["AUC", self.models[0]].value)}

    def plot(self) -> Figure:
        """ROC, calibration and decision curves.

        Returns
        -------
        matplotlib Figure
            With these three panels for everyone, and for each group that has both outcomes.
        """
        import matplotlib.pyplot as plt

        return draw(plt.figure(), self._drawable(), named=bool(self._groups))

    def save(self, file: str | Path) -> None:
        """Write the methods, statement, tables and figures to a file. It holds nobody's row.

        Parameters
        ----------
        file : str or Path
            Ending in .docx for Word, .html for one self-contained page, or .tex for LaTeX, whose
            figures go beside it. A file of that name is replaced.
        """
        from matplotlib.figure import Figure

        path, table, figures = export.destination(file), self._table(), {}
        for group, cohort in self._drawable().items():
            draw(Figure(), {group: cohort}, named=False).savefig(png := io.BytesIO(), dpi=200)
            figures[f"{export.CAPTION}: {group}" if self._groups else export.CAPTION] = (
                png.getvalue()
            )
        captions = {EVERYONE: "Performance in everyone", **{g: f"Group {g}" for g in self._groups}}
        captions |= {minus(a, b): f"Group {a} minus group {b}" for a, b in self._pairs()}
        paper = export.Paper(
            methods(self._cohorts[EVERYONE], bool(self._groups)),
            self.statement().split("\n\n"),
            {caption: table.xs(group) for group, caption in captions.items()},
            [f"{KEY} {export.ABBREVIATIONS}", *self.notes()],
            figures,
        )
        export.save(paper, path)

    def __repr__(self) -> str:
        return "\n".join([self.table().to_string(), KEY, *self.notes()])

    def _repr_html_(self) -> str:
        return as_html(self.table(), [KEY, *self.notes()])


def pool_reports(reports: list[Report]) -> Report:
    """For `pool_imputations`."""
    pooled = copy(reports[0])
    pooled._cells = dict(pooled._cells)
    for report in reports:
        horizons = {
            getattr(each._cohorts[EVERYONE].y, "horizon", None) for each in (report, pooled)
        }
        sizes = {len(each._cohorts[EVERYONE].y) for each in (report, pooled)}
        if report._cells.keys() != pooled._cells.keys() or len(horizons) > 1 or len(sizes) > 1:
            raise ValueError(
                "Expected reports with the same people, horizon, models, thresholds and groups. "
                "If the groups were imputed, make that column categorical, to fix their order."
            )
    pooled._cohorts = {
        group: ImputedCohort([report._cohorts[group] for report in reports])
        for group in pooled._cohorts
    }
    for group, cohort in pooled._cohorts.items():
        pooled._add_cells(group, cohort.cells)
    for key in pooled._cells:
        if key[0] not in pooled._cohorts:  # a contrast, or a group that was not scored
            pooled._cells[key] = pool_estimates([report._cells[key] for report in reports])
    return pooled
