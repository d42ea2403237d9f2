"""The notebook in which a learner works on a study."""

from typing import Any

from teachkit.classroom.blanking import YOUR_ANSWER
from teachkit.classroom.case_study import DATA_FILE, TITLES
from teachkit.classroom.stored import cell_id

from .faults import ADVICE, FAULTS, NONE
from .study import HORIZON

PRACTICE = """\
This study is **simulated**, and it is for practice. It has no fault, one fault or two faults. A check says whether each answer is right.
`lab.hint("oe")` gives a hint. Allow about 40 minutes."""
ASSESSMENT = """\
This study is **simulated**, and it is yours alone: other learners have other data and other answers. It has no fault or one fault.
Keep this notebook in the same folder as `patients.csv`. A check only says whether it can read your answer.

Before you hand in this notebook, choose **Kernel › Restart Kernel and Run All Cells**, and save it. It will be run again from the top.
Each of the six checked answers is worth one mark, and your instructor marks the written one."""
SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import teachkit as tk
from teachkit.classroom import CaseStudy

lab = CaseStudy({token})
patients = pd.read_csv("{file}")
patients.head()"""
ESTIMATES = """\
Estimate how the model will perform in new patients at these five hospitals together. Decide for yourself which rows to use, and how
to make the outcome `y`. Do not recalibrate the risks first.

Set each answer to a `teachkit` result, such as `tk.auc(y, risk)`, or to a number with at least three decimals. The authors' numbers
may be wrong."""
MARGINS = """\
Real data never fit a model exactly. In these studies a fault is large, so ignore small differences:

- O/E from 0.8 to 1.25, and a calibration slope from 0.75 to 1.3, count as right.
- O/E differs between groups only if one group's O/E is more than 1.5 times that of the other patients.
- A model improves on treating everyone only if it adds more than 0.003 to the net benefit."""


def _cell(kind: str, source: str, *tags: str) -> dict[str, Any]:
    cell: dict[str, Any] = {"cell_type": kind, "id": cell_id(source), "source": source}
    cell["metadata"] = {"tags": list(tags)} if tags else {}
    return cell | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def _table(heading: str, meanings: dict[str, str]) -> str:
    rows = [f'| `"{word}"` | {meaning} |' for word, meaning in meanings.items()]
    return "\n".join([f"| Answer | {heading} |", "| :-- | :-- |", *rows])


def notebook_of(study: dict[str, Any], token: str = "", learner: str = "") -> dict[str, Any]:
    """For assessment, `token` names the study, and `learner` is the Markdown of a name."""

    def text(source: str) -> dict[str, Any]:
        return _cell("markdown", source)

    def exercise(name: str, prompt: str = "", blank: str = "...") -> list[dict[str, Any]]:
        return [
            text(f"### {TITLES[name]}\n\n{prompt}".strip()),
            _cell("code", f"{name} = {blank}", "exercise"),
            _cell("code", f'lab.check("{name}")'),
        ]

    faults = {name: FAULTS[name].means for name in study["offered"]}
    faults[NONE] = "The study has none of these faults."
    how = "" if token else ' For two faults, write both, as in `"first, second"`.'
    title = f"# A case study for {learner}" if token else "# A case study"
    cells = [
        text(f"{title}\n\n{ASSESSMENT if token else PRACTICE}"),
        text(f"## The study\n\n{study['brief']}"),
        _cell("code", SETUP.format(token=f'"{token}"' if token else "", file=DATA_FILE)),
        text("## 1. Hypothesis\n\n**Claim: the authors' numbers and their conclusion are right.** Before you compute anything, write down which result would make you reject the claim."),
        text("## 2. Visualise\n\nLook at the data first. `tk.plot_calibration` and `tk.plot_decision_curve` may help. Add as many cells as you need."),
        _cell("code", "# Your figures"),
        text("## 3. Assumptions\n\nHow were these patients chosen? Is each outcome known? Did the model see any of them before? Are any values missing?"),
        _cell("code", "# Your checks"),
        text(f"## 4. Conduct\n\n{ESTIMATES}"),
        _cell("code", "# Choose the rows, the outcome and the risks"),
        *exercise("oe"),
        *exercise("auc", f"Give the AUC for the event within {HORIZON} years."),
        *exercise("slope"),
        *exercise("net_benefit", "Give it at the threshold in the brief, per patient."),
        text(f"## 5. Conclude\n\nNow look for a fault, in the authors' analysis and in the model. `tk.evaluate(y, risk, by=...)` scores each group.\n\n{MARGINS}"),
        _cell("code", "# Your search for a fault"),
        *exercise("faults", f"Type your answer between the quotes.{how}\n\n{_table('The fault', faults)}", '"..."'),
        *exercise("advice", _table("Choose it when", ADVICE), '"..."'),
        text(f"### {TITLES['reason']}\n\nIn three to five sentences, give your evidence, say whether the authors are right, and say what the hospitals should do."),
        _cell("markdown", YOUR_ANSWER, "exercise", "reason"),
    ]  # fmt: skip
    if not token:
        cells.append(text("## Debrief\n\nWhen you have finished, remove the `#` and run the cell. For another study, go back to [practice](../../course/practice.ipynb)."))  # fmt: skip
        cells.append(_cell("code", "# lab.debrief()"))
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
