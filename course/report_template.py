# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,-all
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A validation report for your own data
#
# Save a copy of this notebook, fill in the settings, and choose **Run › Run All Cells**. The last step saves a report for your
# co-authors. Neither the report nor this notebook shows anyone's row. Your data stay on this computer.
#
# You need a CSV or Excel (.xlsx) file with **one row for each person**. It must hold the outcome and each model's predicted risk. The
# models must not have been fitted to these people; if they were, see [module 9](09_internal_validation.ipynb).
# [Module 13](13_capstone.ipynb) explains each part of the report.

# %% [markdown]
# ## Settings
#
# As it stands, the notebook reports on two models of coronary disease, fitted in Cleveland and applied at three other hospitals.

# %%
import matplotlib.pyplot as plt
import pandas as pd

import teachkit as tk
from teachkit.classroom import say, session_info, show
from teachkit.classroom.study_file import plain_errors, read_study, save_report

plt.style.use("teachkit.classroom.course")

# %% tags=["parameters"]
FILE = tk.datasets.EXAMPLE_FILE  # such as "patients.csv", beside this notebook
SHEET = 0  # in a workbook: the first sheet, or a sheet's name
DECIMAL = None  # worked out from the numbers, or "." or ","
SAVE_AS = "report.docx"  # or .html or .tex

OUTCOME = "disease"  # 1 or Yes for the event; 0 or No otherwise
EVENT = None  # for other labels, the one that means the event, such as "relapse"
MODELS = {"History": "risk_history", "With exercise test": "risk_exercise"}  # name: column
PERCENT = False  # True if a risk of 12% is written 12
THRESHOLDS = [0.2, 0.5]  # the risks at which someone would act, chosen beforehand
SUBGROUP = "sex"  # or None

# If the people are not a simple sample.
WEIGHT = None  # the column of sampling weights
PREVALENCE = None  # for a case-control sample: that of the population, such as 0.02
CLUSTER = None  # the column that says which rows belong together, such as "hospital"

# For a time-to-event outcome only. OUTCOME is then the status at TIME, with 0 for censored.
TIME = None  # the column of times
TIME_UNIT = None  # of that column: "hours", "days", "weeks", "months" or "years"
HORIZON = None  # the time to which the risks refer, such as 10
HORIZON_UNIT = None  # such as "years"
CAUSE = None  # with competing risks, the status code of the event that is predicted

# %% [markdown]
# ## 1. Hypothesis
#
# *Say who the model is for, what decision it informs, and why these thresholds suit that decision. Then say what result would lead
# you to advise against using it.*

# %% [markdown]
# ## 2. Visualise
#
# This is a summary of each column in use. Check that the counts and the means look right for your file.

# %% tags=["hide-input"]
# Read the file with the settings above.
study = read_study(
    FILE,
    sheet=SHEET,
    decimal=DECIMAL,
    outcome=OUTCOME,
    event=EVENT,
    models=MODELS,
    percent=PERCENT,
    subgroup=SUBGROUP,
    weight=WEIGHT,
    prevalence=PREVALENCE,
    cluster=CLUSTER,
    time=TIME,
    time_unit=TIME_UNIT,
    horizon=HORIZON,
    horizon_unit=HORIZON_UNIT,
    cause=CAUSE,
)
print(study.source, study.y, sep="\n")

# Check that each column was read as you meant. A column of labels has no mean, shown as NaN.
summary = {
    "Different values": study.columns.nunique(),
    "Mean": study.columns.mean(numeric_only=True),
}
pd.DataFrame(summary, index=study.columns.columns).round(3)

# %% [markdown]
# A person needs an outcome and a risk from every model, so that the models are compared on the same people. Anyone with no subgroup
# recorded stays in, as a group of their own.

# %%
print(f"{study.complete.sum():,} rows analysed; {(~study.complete).sum():,} excluded")
study.columns.isna().sum().to_frame("Missing")

# %%
for name, risk in study.risks.items():
    tk.plot_risk_distributions(study.y, risk).set_title(name, parse_math=False)
    show(f"Histograms of predicted risk in people with and without the event: {name}.")

# %% [markdown]
# ## 3. Assumptions
#
# Leaving people out is safe only if the model would have done as well for them as for those who remain. Compare the recorded outcomes
# of the two groups: a difference is a warning, although likeness is no proof.

# %%
rows = study.complete.map({True: "Analysed", False: "Excluded"}).rename("")
pd.crosstab(rows, study.columns[OUTCOME].convert_dtypes().astype("string").fillna("missing"))

# %% [markdown]
# *Say why values were missing. Say how these people and this setting differ from those in which the models were developed, and
# whether the outcome was judged without sight of the risks. For a time-to-event outcome, say why people were censored: the analysis
# assumes that they had the same outlook as those who stayed.*

# %% [markdown]
# ## 4. Conduct

# %% [markdown]
# The table gives everyone together, then each subgroup, and then each subgroup minus the first. Small groups give wide intervals. Look at
# their width before you read anything into a difference.

# %%
with plain_errors():
    report = tk.evaluate(study.y, study.risks, THRESHOLDS, by=study.groups)
report

# %%
report.plot()
show("ROC curves, calibration curves with 95% bands, and decision curves for each model.")

# %% [markdown]
# ## 5. Conclude

# %%
say(report.statement(), literal=True)

# %% [markdown]
# *Give your verdict on the hypothesis. Say what using the model would mean for patients at these thresholds, and what these data
# cannot tell you.*
#
# The saved report has the methods, the statement, the tables and the figures. Add your own words to it, with the number of rows that
# were excluded. An earlier report is never replaced.

# %%
print(f"Saved {save_report(report, SAVE_AS)}")

# %% [markdown]
# ## Session info

# %% tags=["nbval-ignore-output"]
session_info()
