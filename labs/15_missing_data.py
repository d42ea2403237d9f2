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
# # Lab 15. What would we gain by measuring everyone?
#
# A hospital predicts death from pneumonia with two predictors: the breathing rate, and albumin, a protein in the blood. Its doctors often
# do not order the albumin test. How well does the model perform now, and how well would it perform if everyone had the test? The hospital
# and its patients are **simulated**, so at the end you can compare your answer with the truth.

# %% [markdown]
# ## Learning objectives
#
# After this lab you can:
#
# - apply a bedside strategy that uses only what a doctor knows;
# - impute values with the outcome, to estimate performance with complete data;
# - combine imputations by Rubin's rules;
# - see how a result depends on the assumption that values are missing at random;
# - find the fault in an analysis of imputed data.

# %% [markdown]
# ## Prerequisites
#
# [Lesson 15](../course/15_missing_data.ipynb). Its first two *Going further* sections help with exercises 3 and 4. Allow about 60 minutes.

# %% [markdown]
# ## Background
#
# The two questions need two methods. For performance now, we follow the bedside strategy, which cannot use the patient's outcome. For
# performance with complete data, we use [multiple imputation](../course/glossary.md#Multiple-imputation), which needs the outcome.
#
# Replace each `...` with your answer, run the cell, and then run the check below it. Each check passes other data, as numpy arrays. `y` is
# 1 for a death and 0 otherwise. A missing albumin is `np.nan`, and `np.isnan(albumin)` is True where albumin is missing.

# %% [markdown]
# ## Setup
#
# The model was fitted in an earlier study, which measured albumin in everyone. `old_breathing` and `old_albumin` come from that study.
# `breathing` (breaths per minute), `albumin` (g/L) and `y` describe the hospital's 5,000 patients. A low albumin means a high risk.
# `risk_from(values)` gives the risks of those patients, when you give it an albumin value for each patient.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm

import teachkit as tk
from teachkit.classroom import Lab, percent_axes, session_info, show

plt.style.use("teachkit.classroom.course")
lab = Lab("15_missing_data")
SEED = 1

# %% tags=["hide-input"]
# Simulate both studies, fit the model, and show five of the hospital's patients.
rng = np.random.default_rng(SEED)


def simulate(n):
    died, faster = rng.binomial(1, 0.2, n), rng.normal(size=n)
    level = 37 - 4 * (0.3 * faster + rng.normal(size=n) + 1.3 * died)
    return died, 22 + 3.5 * (faster + 0.7 * died), level


old_y, old_breathing, old_albumin = simulate(10_000)
y, breathing, true_albumin = simulate(5000)
ordered = rng.random(5000) < 1 / (1 + np.exp(-0.3 * (breathing - 22.5)))
albumin = np.where(ordered, true_albumin, np.nan)
model = sm.Logit(old_y, sm.add_constant(np.c_[old_breathing, old_albumin])).fit(disp=False)


def risk_from(values):
    return model.predict(np.c_[np.ones(len(y)), breathing, values])


pd.DataFrame({"breathing": breathing, "albumin": albumin, "y": y}).head().round(1)

# %% [markdown]
# ## 1. Hypothesis
#
# **Claim: measuring albumin in everyone would raise the AUC by more than 0.02, compared with the bedside strategy.** The margin is invented.
# For a smaller gain, the hospital would not study the costs and benefits of the extra tests. We support the claim if the whole 95% interval
# is above 0.02. We reject the claim if the whole interval is below 0.02.
#
# Write down your prediction. How large will the gain be?

# %% [markdown]
# ## 2. Visualise
#
# Look at which patients have no albumin result.

# %% tags=["hide-input"]
# Draw the proportion with no albumin, by breathing rate.
bands = pd.cut(
    breathing, [0, 18, 22, 26, 99], labels=["Up to 18", "18 to 22", "22 to 26", "Over 26"]
)
untested = pd.Series(np.isnan(albumin)).groupby(bands, observed=True).mean()

figure, ax = plt.subplots(figsize=(8, 3.4))
ax.bar_label(ax.bar(untested.index, untested, color=tk.COLOURS[4]), fmt="{:.0%}", padding=2)
ax.set(xlabel="Breaths per minute", ylabel="Albumin missing", ylim=(0, 1))
percent_axes(ax, "y")
show(
    "Albumin is most often missing in patients who breathe slowly.",
    alt="Four bars. The proportion with no albumin decreases as the breathing rate rises.",
)


# %% [markdown]
# In the lesson, the untested patients were the most ill. Here they are the least ill.

# %% [markdown]
# ## 3. Assumptions
#
# 1. **The model and the bedside strategy come from the earlier study only.**
# 2. **Albumin is [missing at random](../course/glossary.md#Missing-at-random).** Multiple imputation needs this assumption. It is true in
#    our simulation, but real data could not confirm it. Exercise 5 asks what happens if it is false.
# 3. **The regression for imputation has the right form.** We simulated albumin so that a linear regression is right.

# %% [markdown]
# ## 4. Conduct

# %% [markdown]
# ### Exercise 1: how many of the deaths would we lose?
#
# The precision of a validation depends mainly on the number of deaths. Return the proportion of all the deaths that a
# [complete-case analysis](../course/glossary.md#Complete-case-analysis) would leave out.

# %% tags=["exercise"]
def deaths_lost(y, albumin):
    """Return the proportion of the deaths that a complete-case analysis leaves out."""
    return ...


# %%
lab.check("deaths_lost")

# %%
if lab.passed("deaths_lost"):
    print(f"Patients lost: {np.isnan(albumin).mean():.0%}")
    print(f"Deaths lost:   {deaths_lost(y, albumin):.0%}")


# %% [markdown]
# ### Exercise 2: the bedside strategy
#
# When albumin is missing, the hospital predicts it from the breathing rate, with a straight line. The line must be ready before the first
# patient arrives. Return the albumin value that the model uses for each patient.
#
# `slope, intercept = np.polyfit(x, values, 1)` fits a line that predicts `values` from `x`. `np.where(condition, a, b)` takes `a` where
# the condition is True, and `b` elsewhere.

# %% tags=["exercise"]
def bedside_albumin(old_breathing, old_albumin, breathing, albumin):
    """Return an array with the albumin that the bedside strategy uses for each patient."""
    return ...


# %%
lab.check("bedside_albumin")

# %%
if lab.passed("bedside_albumin"):
    bedside_risk = risk_from(bedside_albumin(old_breathing, old_albumin, breathing, albumin))
    bedside_auc = tk.auc(y, bedside_risk)
    print("AUC of the bedside strategy:", bedside_auc)


# %% [markdown]
# ### Exercise 3: one imputation
#
# Now turn to performance with complete data. Fit a linear regression for albumin, in the patients who have a result. Decide which
# predictors this regression needs. Replace each missing albumin with its prediction plus random variation.
#
# `noise` has one random number for each patient, with mean 0 and standard deviation 1. Rescale it to match the variation around the
# regression. These steps will help:
#
# - `X = np.column_stack([np.ones(len(a)), a, b])` makes a table with an intercept and the predictors `a` and `b`.
# - `fit = sm.OLS(values, X).fit()` fits the regression, and `fit.predict(X)` gives predictions.
# - `fit.scale` is the variance around the regression.

# %% tags=["exercise"]
def impute_once(breathing, y, albumin, noise):
    """Return an array of albumin values, with a random draw in place of each missing value."""
    # Step 1: fit the regression in the patients who have a result.
    # Step 2: draw values, and use them only where albumin is missing.
    return ...


# %%
lab.check("impute_once")

# %% [markdown]
# The next cell calls your function 30 times. Each time it resamples the patients who have a result, to represent our uncertainty about the
# regression. `completed` has one row for each imputation, and one column for each patient. The cell prints the AUC in each of the first
# three imputations.

# %% tags=["hide-input"]
# Make 30 imputations with your function, and print the first three AUCs.
if lab.passed("impute_once"):
    draws = np.random.default_rng(SEED + 100)
    tested, gaps = np.flatnonzero(~np.isnan(albumin)), np.flatnonzero(np.isnan(albumin))
    completed = np.tile(albumin, (30, 1))
    for row in completed:
        rows = np.concatenate([gaps, draws.choice(tested, len(tested))])
        values = impute_once(breathing[rows], y[rows], albumin[rows], draws.normal(size=len(y)))
        row[gaps] = np.asarray(values)[: len(gaps)]
    imputed_risks = np.array([risk_from(row) for row in completed])
    aucs = [tk.auc(y, risk) for risk in imputed_risks]
    print(*aucs[:3], sep="\n")


# %% [markdown]
# ### Exercise 4: Rubin's rules
#
# Each of the m imputations gives an estimate and a standard error. By [Rubin's rules](../course/glossary.md#Rubin-rules), the variance of
# the combined estimate is the sum of two parts:
#
# - the mean of the variances within the imputations;
# - the variance between the estimates (dividing by m − 1), multiplied by 1 + 1/m.
#
# Return the standard error of the combined estimate.

# %% tags=["exercise"]
def rubin_se(estimates, standard_errors):
    """Return the standard error of the mean of the estimates, by Rubin's rules."""
    return ...


# %%
lab.check("rubin_se")

# %% [markdown]
# To compare complete data with the bedside strategy, we subtract the two AUCs in each imputation. Then we combine the 30 differences.

# %%
if all(map(lab.passed, ["bedside_albumin", "impute_once", "rubin_se"])):
    gains = [auc - bedside_auc for auc in aucs]
    gain = tk.pool_imputations(gains)
    se = rubin_se(np.array([g.value for g in gains]), np.array([g.se for g in gains]))
    print("AUC with complete data:", tk.pool_imputations(aucs))
    print("Gain over the bedside strategy:", gain)
    print(f"Standard error of the gain: yours {se:.4f}, teachkit {gain.se:.4f}")


# %% [markdown]
# ### Exercise 5: what if the values are not missing at random?
#
# Perhaps doctors skip the test when a patient looks well, in ways that nobody records. Then the missing values would be higher than our
# imputations. A *sensitivity analysis* changes the imputed values, and repeats the analysis.
#
# Return a table like `completed`, in which each **imputed** value is higher by `k` standard deviations. Use the standard deviation of
# the measured values, dividing by n − 1.

# %% tags=["exercise"]
def raise_imputed(albumin, completed, k):
    """Return completed, with the imputed values higher by k standard deviations."""
    return ...


# %%
lab.check("raise_imputed")

# %% [markdown]
# The next cell uses three values of `k`. Its last row raises the imputed values only for the patients who died. That row supposes that a
# low albumin was less common in the untested patients who died than our imputations say.

# %% tags=["hide-input"]
# Repeat the analysis with each change. Your function gets a new copy of completed each time.
if all(map(lab.passed, ["bedside_albumin", "impute_once", "raise_imputed"])):
    sensitivity = {}
    for k, who in [(0, "everyone"), (0.25, "everyone"), (0.5, "everyone"), (0.5, "deaths only")]:
        raised = np.asarray(raise_imputed(albumin.copy(), completed.copy(), k))
        if who == "deaths only":
            raised = np.where(y == 1, raised, completed)
        risks = [risk_from(row) for row in raised]
        new_gain = tk.pool_imputations([tk.auc(y, risk) - bedside_auc for risk in risks])
        ratio = tk.pool_imputations([tk.oe_ratio(y, risk) for risk in risks])
        sensitivity[k, who] = new_gain, ratio
        print(f"k = {k:.2f}, {who + ':':12} gain in AUC {new_gain:.3f}, O/E {ratio:.2f}")

# %% [markdown]
# In a simulation we can also look at the values that were never measured. Compare these results with your estimates.

# %%
if lab.passed("bedside_albumin") and lab.passed("impute_once"):
    true_auc = tk.auc(y, risk_from(true_albumin))
    print(
        f"With the true albumin: AUC {true_auc.value:.3f}, gain {(true_auc - bedside_auc).value:.3f}"
    )

# %% [markdown]
# ## 5. Conclude

# %% [markdown]
# ### Exercise 6: write the conclusion
#
# Write four to six sentences for the hospital. Give both AUCs, and say which question each one answers. Give your verdict on the claim, and
# say what it assumes. What should the hospital find out before it orders more tests?

# %% [markdown] tags=["exercise", "conclusion"]
# *Double-click this text, and replace it with your answer. Then press Shift+Enter.*

# %%
lab.check("conclusion")


# %% [markdown]
# ### Exercise 7: find the fault
#
# Here is an **invented** report. Its author wants the AUC with complete data, and her imputations are the same as yours. `imputed_risks` has
# one row for each imputation, and one column for each patient. The code runs, and it has one fault.

# %%
def reported_auc(y, imputed_risks):
    """Return one AUC for complete data, from all the imputations."""
    risk = imputed_risks.mean(axis=0)
    return tk.auc(y, risk).value


if lab.passed("impute_once"):
    print(f"If everyone had the test, the AUC would be {reported_auc(y, imputed_risks):.3f}.")


# %% [markdown]
# Compare her result with the AUC from the true albumin. Then write a corrected function. You may call `tk.auc`.

# %% tags=["exercise"]
def complete_data_auc(y, imputed_risks):
    """Return one AUC for complete data, from all the imputations."""
    return ...


# %%
lab.check("complete_data_auc")

# %%
if lab.passed("impute_once") and lab.passed("complete_data_auc"):
    print(f"Corrected: the AUC would be {float(complete_data_auc(y, imputed_risks)):.3f}.")

# %% [markdown]
# ### Quiz
#
# Type the letter of your choice between the quotes, as in `quiz_1 = "a"`.
#
# **1.** A freezer breaks, and a random 30% of a study's blood samples are lost. In future, every patient will have a result. What does a
# complete-case validation give?
#
# - (a) An AUC that is probably too high, because the sample is smaller.
# - (b) An O/E that is too low, because some of the deaths are left out.
# - (c) Biased results, unless the model has a missing indicator.
# - (d) Valid results, with wider intervals.

# %% tags=["exercise"]
quiz_1 = "..."  # type your choice between the quotes

# %%
lab.check("quiz_1")

# %% [markdown]
# **2.** An app will fill in the mean of the development data when cholesterol is missing. In a validation of the app, what should you do
# with missing cholesterol values?
#
# - (a) Draw them by multiple imputation, with the outcome in the regression.
# - (b) Fill in the mean of the development data.
# - (c) Leave those patients out.
# - (d) Fill in the mean of the validation data, which may be more accurate.

# %% tags=["exercise"]
quiz_2 = "..."  # type your choice between the quotes

# %%
lab.check("quiz_2")

# %% [markdown]
# **3.** A strong predictor is missing at random. You want the AUC with complete data, but you leave the outcome out of the multiple
# imputation. What do you expect?
#
# - (a) The right AUC, because no outcome enters the risks.
# - (b) An AUC that is too high, because the values are predicted.
# - (c) The right AUC, provided that there are many imputations.
# - (d) An AUC that is too low, because the drawn values predict death too weakly.

# %% tags=["exercise"]
quiz_3 = "..."  # type your choice between the quotes

# %%
lab.check("quiz_3")

# %% [markdown]
# **4.** Patients with and without a result have the same mean age and the same death rate. What does this say about the missing values?
#
# - (a) They may still be missing not at random.
# - (b) They are missing completely at random.
# - (c) They are missing at random, but not completely at random.
# - (d) They have the same mean as the measured values.

# %% tags=["exercise"]
quiz_4 = "..."  # type your choice between the quotes

# %%
lab.check("quiz_4")

# %% [markdown]
# **5.** A model with a missing indicator was developed where only the least ill patients had no scan. In your hospital, scans are missing
# completely at random. The patients are otherwise similar. What do you expect for your patients with no scan?
#
# - (a) Their risks are too high, because a missing value is a warning.
# - (b) Their risks are usually right, because the indicator handles missing values.
# - (c) Their risks are right, because their scans are missing completely at random.
# - (d) Their risks are too low, because the model learned that no scan means mild illness.

# %% tags=["exercise"]
quiz_5 = "..."  # type your choice between the quotes

# %%
lab.check("quiz_5")

# %%
lab.progress()

# %% [markdown]
# Next: [lesson 16](../course/16_many_centres.ipynb) asks what the next hospital should expect. Save this lab, and [see your progress](../course/progress.ipynb).

# %% [markdown]
# ## Common pitfalls
#
# **Reporting an AUC from multiple imputation as the performance at the bedside.** With the outcome in the regression, that AUC describes a
# hospital that measures everyone.
#
# **Putting all the completed data sets into one long table.** Each patient then counts many times, so the interval is much too narrow.

# %% [markdown]
# ## Further reading
#
# - Wood AM, Royston P, White IR. The estimation and use of predictions for the assessment of model performance using large samples with multiply imputed data. *Biom J* 2015. doi:10.1002/bimj.201400004.
# - Hoogland J, van Barreveld M, Debray TPA, et al. Handling missing predictor values when validating and applying a prediction model to new patients. *Stat Med* 2020;39:3591–3607.

# %% [markdown]
# ## Session info

# %% tags=["nbval-ignore-output"]
session_info()
