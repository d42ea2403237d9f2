"""The right analysis of a study, and the shortcuts that tempt its authors and the learner."""

from collections.abc import Collection

import pandas as pd

import teachkit as tk
from teachkit.outcomes import Outcome

from .study import HORIZON, Facts, Reported, predictor_in, risk_column

# Those that authors take are named for their faults.
SHORTCUTS = {
    "censoring": "You counted the censored patients as event-free. Some of them may have had the event after they left.",
    "dropping": "You left out the censored patients. Those who remain include too many cases.",
    "competing": "You treated death as censoring. A patient who has died can never have the event.",
    "sampling": "You analysed the sample as a cohort. Is its proportion of cases that of the population?",
    "reuse": "You included the patients who were used to fit the model.",
    "missing": "You left out the patients with a missing value. The clinic will use the model for them too.",
    "old model": "That is the old model's result. The question is about the new model.",
}


def shortcuts_in(data: pd.DataFrame, facts: Facts) -> list[str]:
    possible = {
        "censoring": "status" in data,
        "dropping": "status" in data,
        "competing": "status" in data and (data["status"] == 2).any(),
        "sampling": facts.prevalence is not None,
        "reuse": "used_to_fit" in data,
        "missing": predictor_in(data).isna().any(),
        "old model": "risk_old" in data,
    }
    return [name for name in SHORTCUTS if possible[name]]


def analysed(
    data: pd.DataFrame, facts: Facts, shortcuts: Collection[str] = ()
) -> tuple[pd.DataFrame, Outcome, pd.Series]:
    """The rows, their outcome and their risks."""
    if "used_to_fit" in data and "reuse" not in shortcuts:
        data = data[data["used_to_fit"] == 0]
    if "missing" in shortcuts:
        data = data[predictor_in(data).notna()]
    if "dropping" in shortcuts:
        data = data[(data["status"] > 0) | (data["years"] >= HORIZON)]
    y: Outcome
    if "status" not in data:
        y = tk.Binary(
            data["outcome"], prevalence=None if "sampling" in shortcuts else facts.prevalence
        )
    elif "censoring" in shortcuts or "dropping" in shortcuts:
        y = tk.Binary((data["status"] == 1) & (data["years"] <= HORIZON))
    elif "competing" in shortcuts:
        y = tk.Survival(data["years"], data["status"] == 1, HORIZON)
    else:
        y = tk.Survival(data["years"], data["status"], HORIZON, cause=1)
    return data, y, data["risk_old" if "old model" in shortcuts else risk_column(data)]


def estimates(y: Outcome, risk: pd.Series, threshold: float) -> dict[str, float]:
    """What the learner is asked for."""
    return {
        "oe": tk.oe_ratio(y, risk).value,
        "auc": tk.auc(y, risk).value,
        "slope": tk.calibration_slope(y, risk).value,
        "net_benefit": tk.net_benefit(y, risk, threshold).value,
    }


def also_right(y: Outcome, risk: pd.Series, threshold: float) -> dict[str, list[float]]:
    """Under censoring, the course teaches a second valid way to get these two."""
    if not isinstance(y, tk.Survival):
        return {}
    worth = (y.case - threshold) / (1 - threshold)
    others = {"net_benefit": [y.mean(worth * (risk >= threshold).to_numpy()).value]}
    if not (y.ended & ~y.case).any():
        others["slope"] = [tk.cox_slope(y, risk).value]
    return others


def report(
    data: pd.DataFrame, facts: Facts, shortcuts: Collection[str], gives_oe: bool
) -> Reported:
    """The results of authors who take these shortcuts."""
    rows, y, risk = analysed(data, facts, shortcuts)
    oe = tk.oe_ratio(y, risk).value
    nri = round(float(tk.nri(y, rows["risk_old"], risk)), 2) if "risk_old" in rows else None
    return Reported(
        len(rows), round(tk.auc(y, risk).value, 2), round(oe, 2) if gives_oe else None, nri
    )
