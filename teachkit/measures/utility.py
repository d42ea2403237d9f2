"""Clinical utility: what follows from treating everyone whose risk reaches a threshold."""

import math
from typing import Any

import numpy as np
import pandas as pd

from teachkit._numerics.ranks import sorted_with_order
from teachkit.estimate import PROPORTION, Estimate, estimate_or_reason
from teachkit.inputs import Array, Column, less_rounding, read_threshold, read_thresholds
from teachkit.measures.calibration import observed_risk
from teachkit.outcomes import Outcome, as_outcome, with_risk

FEW = 30  # a threshold with fewer people on one side is flagged


def _who_is_treated(
    y: Outcome | Column, risk: Column, threshold: float
) -> tuple[Outcome, Array, str]:
    """The outcome, a mask of those treated, and a note if few are on one side."""
    y, risk = with_risk(y, risk)
    treated = risk >= less_rounding(read_threshold(threshold))
    return y, treated, _note_if_few(int(np.count_nonzero(treated)), len(y))


def _note_if_few(treated: int, people: int) -> str:
    if treated == 0:
        return "Nobody reaches this threshold."
    if treated < FEW:
        return f"Only {treated} at or above this threshold: the estimate is unstable."
    if 0 < people - treated < FEW:
        return f"Only {people - treated} below this threshold: comparisons are unstable."
    return ""


def true_positive_rate(y: Outcome | Column, risk: Column, threshold: float) -> Estimate:
    """The share of cases whose risk is at or above the threshold (sensitivity).

    Parameters
    ----------
    y : column, Binary or Survival
        The outcome.
    risk : column
        Each person's predicted risk.
    threshold : float
        Those whose risk is at or above it are treated. Write 20% as 0.2.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> tk.true_positive_rate([0] * 30 + [1] * 10, [0.4] * 40, threshold=0.3)
    1.000 (95% CI 0.722 to 1.000)
    """
    y, treated, note = _who_is_treated(y, risk, threshold)
    return y.mean_in_cases(treated, PROPORTION).replace(note=note)


def false_positive_rate(y: Outcome | Column, risk: Column, threshold: float) -> Estimate:
    """The share of controls whose risk is at or above the threshold (1 - specificity).

    Parameters
    ----------
    y : column, Binary or Survival
        The outcome.
    risk : column
        Each person's predicted risk.
    threshold : float
        Those whose risk is at or above it are treated. Write 20% as 0.2.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> tk.false_positive_rate([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.9], threshold=0.3).value
    0.5
    """
    y, treated, note = _who_is_treated(y, risk, threshold)
    return y.mean_in_controls(treated, PROPORTION).replace(note=note)


def _benefit(share_treated: Any, their_risk: Any, threshold: Any) -> Any:
    """True positives less false positives at the threshold's odds; for Estimates or arrays."""
    odds = threshold / (1 - threshold)
    return share_treated * (their_risk * (1 + odds) - odds)


def net_benefit(y: Outcome | Column, risk: Column, threshold: float) -> Estimate:
    """(True positives - false positives * t / (1 - t)) / n, treating risks of t or more.

    Vickers and Elkin (2006). Under censoring, the risk of those treated is estimated among them.

    Parameters
    ----------
    y : column, Binary or Survival
        The outcome.
    risk : column
        Each person's predicted risk.
    threshold : float
        Those whose risk is at or above it are treated. Write 20% as 0.2.

    Returns
    -------
    Estimate
        In true positives per person. Treating nobody has 0.

    Examples
    --------
    >>> round(tk.net_benefit([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.9], threshold=0.2), 4)
    0.4375
    """
    y, treated, note = _who_is_treated(y, risk, threshold)
    threshold = float(threshold)
    benefit = y.plain_mean(treated)
    if treated.any():
        benefit = _benefit(benefit, y.risk_among(treated), threshold)
    # A case adds 1 or nothing, and a control takes off the odds or nothing.
    odds = threshold / (1 - threshold)
    extremes = y.extremes(benefit.value, for_case=(0, 1), for_control=(-odds, 0))
    return benefit.replace(bounds=(-odds, 1), extremes=extremes, note=note)


def net_benefit_of_treating_all(y: Outcome | Column, threshold: float) -> Estimate:
    """The net benefit of ignoring the model and treating everyone.

    Parameters
    ----------
    y : column, Binary or Survival
        The outcome.
    threshold : float
        The risk at which treatment is just worth while. Write 20% as 0.2.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> tk.net_benefit_of_treating_all([0, 0, 1, 1], threshold=0.2).value
    0.375
    """
    y = as_outcome(y)
    return _benefit(1, y.risk_among(np.ones(len(y), dtype=bool)), read_threshold(threshold))


def relative_utility(y: Outcome | Column, risk: Column, threshold: float) -> Estimate:
    """Net benefit as a share of a perfect model's, which is the observed risk.

    Also called standardised net benefit (Kerr et al., 2016). The comparison is with treating
    nobody, at every threshold.

    Parameters
    ----------
    y : column, Binary or Survival
        The outcome.
    risk : column
        Each person's predicted risk.
    threshold : float
        Those whose risk is at or above it are treated. Write 20% as 0.2.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> round(tk.relative_utility([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.9], 0.2), 3)
    0.875
    """
    y, risk = with_risk(y, risk)
    return (net_benefit(y, risk, threshold) / observed_risk(y)).replace(bounds=(-math.inf, 1))


def decision_curve(
    y: Outcome | Column, risk: Column, thresholds: Column = None, *, intervals: bool = False
) -> pd.DataFrame:
    """Net benefit at each threshold, beside that of treating everyone.

    Parameters
    ----------
    y : column, Binary or Survival
        The outcome.
    risk : column
        Each person's predicted risk.
    thresholds : list of floats, optional
        Up to 10,000, in increasing order. By default, 1% to 99%.
    intervals : bool
        Add the columns se, lower and upper.

    Returns
    -------
    DataFrame
        With the columns threshold, net_benefit, treat_all, relative_utility, treated (a count,
        with any sampling weights) and
        note, which flags where those treated are few or their risk is unknown.

    Examples
    --------
    >>> curve = tk.decision_curve([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.9], [0.2, 0.5])
    >>> curve["net_benefit"].round(4).tolist()
    [0.4375, 0.25]
    """
    y, risk = with_risk(y, risk)
    thresholds = np.arange(1, 100) / 100 if thresholds is None else read_thresholds(thresholds)
    # Those treated at any threshold are the first few people, from the highest risk down.
    ordered, order = sorted_with_order(risk)
    treated = len(y) - np.searchsorted(ordered, less_rounding(thresholds))
    sizes, size_of_threshold = np.unique(np.maximum(treated, 1), return_inverse=True)
    their_risk = y.risk_among_first(order[::-1], sizes)[size_of_threshold]
    people, everyone = treated, len(y)
    if y.sampling.weight is not None:
        weight_so_far = np.r_[0, y.sampling.weight[order[::-1]].cumsum()]
        people, everyone = weight_so_far[treated], weight_so_far[-1]
    benefit = _benefit(people / everyone, np.where(treated > 0, their_risk, 1), thresholds)

    columns = {"threshold": thresholds, "net_benefit": benefit}
    if intervals:
        points = [estimate_or_reason(net_benefit, y, risk, t).to_dict() for t in thresholds]
        columns |= {name: np.array([p[name] for p in points]) for name in ("se", "lower", "upper")}
    notes = np.array([_note_if_few(count, len(y)) for count in treated.tolist()], dtype=object)
    notes[np.isnan(benefit)] = "Nobody at or above this threshold is followed to the horizon."
    columns |= {
        "treat_all": _benefit(1, y.observed_risk, thresholds),
        "relative_utility": benefit / y.observed_risk,
        "treated": people,
        "note": notes,
    }
    return pd.DataFrame(columns, copy=False)
