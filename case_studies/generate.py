"""From a seed to a study, with its answers as plain data that no later version has to recompute."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from .analysis import SHORTCUTS, also_right, analysed, estimates, report, shortcuts_in
from .brief import brief_of
from .diagnosis import Diagnosis, Unclear, diagnose
from .faults import (
    ADVICE,
    FAULTS,
    IN_THE_ANALYSIS,
    IN_THE_MODEL,
    NONE,
    SHARE_OF_SOUND_STUDIES,
    advice_for,
    faults_in,
)
from .recipes import simulate
from .study import HORIZON, SETTINGS, Facts, risk_column

FEATURES_IN_A_STUDY = 2  # so that a feature does not give its fault away, and studies are alike
OVER_TIME = {"follow-up", "deaths"}
YES_OR_NO_ONLY = {"case-control", "development rows", "marker", "weights"}
CLASHES = [
    {"follow-up", "deaths"},
    {"useless", "marker"},
    {"case-control", "development rows"},
    {"case-control", "missing"},
]
TOLERANCE = {"oe": 0.002, "auc": 0.001, "slope": 0.004, "net_benefit": 0.0006}
MOST_DRAWS = 500


def _can_combine(names: set[str]) -> bool:
    names = names | {FAULTS[name].needs for name in names if name in FAULTS}
    mixed = names & OVER_TIME and names & YES_OR_NO_ONLY
    return not mixed and not any(clash <= names for clash in CLASHES)


def _features(
    faults: Collection[str], offered: list[str], generator: np.random.Generator
) -> set[str]:
    chosen = {FAULTS[name].needs for name in faults} - {""}
    for feature in generator.permutation(sorted({FAULTS[name].needs for name in offered} - {""})):
        if len(chosen) < FEATURES_IN_A_STUDY and _can_combine({*chosen, feature, *faults}):
            chosen.add(str(feature))
    if "measurement" in offered and "measurement" not in faults and generator.random() < 0.3:
        chosen.add("case mix")
    return chosen


def deck_of(modules: Collection[int], generator: np.random.Generator) -> list[list[str]]:
    """A shuffled deck of studies with at most one fault. Dealing from it spreads them evenly."""
    shares: dict[tuple[str, ...], float] = {
        (name,): FAULTS[name].share for name in faults_in(modules)
    }
    shares[()] = SHARE_OF_SOUND_STUDIES
    deck = [list(faults) for faults, share in shares.items() for _ in range(round(2 * share))]
    return [deck[position] for position in generator.permutation(len(deck))]


def random_faults(modules: Collection[int], generator: np.random.Generator) -> list[str]:
    """None, one, or one in the analysis and one in the model."""
    offered = faults_in(modules)
    pairs = [
        [first, second]
        for first in offered
        for second in offered
        if first in IN_THE_ANALYSIS and second in IN_THE_MODEL and _can_combine({first, second})
    ]
    if pairs and generator.random() < 0.3:
        return pairs[generator.integers(len(pairs))]
    return deck_of(modules, generator)[0]


def _numbers(data: pd.DataFrame, facts: Facts) -> dict[str, Any]:
    def by(*shortcuts: str) -> dict[str, float]:
        _, y, risk = analysed(data, facts, shortcuts)
        return estimates(y, risk, facts.threshold)

    right, tempting = by(), {SHORTCUTS[name]: by(name) for name in shortcuts_in(data, facts)}
    _, y, risk = analysed(data, facts)
    others = also_right(y, risk, facts.threshold)
    return {
        name: {
            "right": [value, *others.get(name, [])],
            "tolerance": TOLERANCE[name],
            "mistakes": {message: wrong[name] for message, wrong in tempting.items()},
        }
        for name, value in right.items()
    }


def _right_code(data: pd.DataFrame, facts: Facts) -> str:
    lines = [
        'rows = patients[patients["used_to_fit"] == 0]'
        if "used_to_fit" in data
        else "rows = patients"
    ]
    if "status" in data:
        cause = ", cause=1" if (data["status"] == 2).any() else ""
        lines.append(f'y = tk.Survival(rows["years"], rows["status"], horizon={HORIZON}{cause})')
    else:
        prevalence = f", prevalence={facts.prevalence}" if facts.prevalence else ""
        lines.append(f'y = tk.Binary(rows["outcome"]{prevalence})')
    lines += [
        f'risk = rows["{risk_column(data)}"]',
        "oe = tk.oe_ratio(y, risk)",
        "auc = tk.auc(y, risk)",
        "slope = tk.calibration_slope(y, risk)",
        f"net_benefit = tk.net_benefit(y, risk, {facts.threshold})",
    ]
    return "\n".join(lines)


def _findings(faults: list[str], diagnosis: Diagnosis) -> list[dict[str, Any]]:
    """For the debrief."""
    findings = []
    for name in faults:
        fault = FAULTS[name]
        text = f"{fault.means} {diagnosis.evidence.get(name) or diagnosis.evidence['baseline']}"
        if diagnosis.may_be and name in ("baseline", "measurement"):
            text += (
                " These data cannot tell a change in measurement from a change in both the case mix "
                "and the baseline risk. So `baseline` and `measurement` are both accepted."
            )
        findings.append(
            {"name": name, "text": f"{text} {fault.lesson}", "module": fault.modules[0]}
        )
    return findings


def generate(seed: int, faults: list[str], modules: Collection[int] = ()) -> dict[str, Any]:
    """A study is drawn again until the reference diagnosis finds its faults, and no other."""
    generator, offered = np.random.default_rng(seed), faults_in(modules)
    setting = SETTINGS[generator.integers(len(SETTINGS))]
    features = _features(faults, offered, generator)
    shortcuts = [name for name in faults if name in IN_THE_ANALYSIS or name == "missing"]
    # Authors may leave out O/E, unless it is the number that shows their shortcut.
    gives_oe = bool(shortcuts) or generator.random() < 0.6
    for _ in range(MOST_DRAWS):
        data, facts = simulate(setting, features, faults, generator)
        reported = report(data, facts, shortcuts, gives_oe)
        with suppress(Unclear):
            diagnosis = diagnose(data, facts, reported)
            if set(faults) in diagnosis.accepted():
                break
    else:
        raise RuntimeError(f"No clear study with {faults} and {features} in {MOST_DRAWS} draws.")
    accepted = [sorted(each) or [NONE] for each in diagnosis.accepted() if each <= set(offered)]
    return {
        "brief": brief_of(setting, data, facts, reported),
        "csv": data.to_csv(index=False, lineterminator="\n"),
        "offered": offered,
        "answers": {
            "numbers": _numbers(data, facts),
            "code": _right_code(data, facts),
            "faults": accepted,
            "looks": {name: FAULTS[name].look for name in offered},
            "findings": _findings(faults, diagnosis),
            "case_mix": "case mix" in features and not diagnosis.may_be,
            "advice": advice_for(faults),
            "advice_means": ADVICE,
        },
    }
