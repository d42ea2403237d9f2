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
# # 15. How do you validate a model when predictors are missing?
#
# A man of 70 has had a stroke, and he is drowsy. His hospital uses a model to predict death within six months. At a risk of 30% or more,
# he gets closer monitoring and a specialist review. The model needs a test of his vision, but he is too drowsy to do the test. What risk
# should his doctor use?
#
# The man, the threshold and the decision are **invented**. The data are real. They come from the International Stroke Trial, and show
# the care of the 1990s.

# %% [markdown]
# ## Learning objectives
#
# After this lesson you can:
#
# - describe the patients whom a complete-case analysis leaves out;
# - validate a model together with its strategy for missing values;
# - say when a complete-case analysis gives the right answer;
# - say when the outcome should be used to fill in a value, and when it must not.

# %% [markdown]
# ## Prerequisites
#
# [Lesson 1](01_calibration.ipynb) and [lesson 10](10_external_validation.ipynb). This lesson takes about 45 minutes. The sections called
# *Going further* are optional, and take extra time.

# %% [markdown]
# ## Background
#
# <!-- slide: A study can leave a patient out, but a doctor cannot
# - The model predicts death after stroke from age, drowsiness and **hemianopia** (loss of half of the field of vision).
# - A **complete-case analysis** leaves out every patient with a missing value.
# - A **bedside strategy** gives such a patient a risk. Our hospital's strategy is to fill in "no hemianopia".
# -->
# The model has three predictors: age, drowsiness and *hemianopia*, which is the loss of half of the field of vision. The equation
# needs a value for each predictor.
#
# Many studies leave out every patient who has a missing value. This is a [complete-case analysis](glossary.md#Complete-case-analysis).
# Here a "complete case" is a patient with no missing value, whether that patient lives or dies.
#
# A doctor must still decide about the patients who were left out. So the hospital needs a *bedside strategy*: a rule that gives a risk when
# a value is missing. One strategy is to fill in a value, which is called [imputation](glossary.md#Imputation). Our hospital fills in
# "no hemianopia", because that is the most common result.

# %% [markdown]
# ## Setup
#
# <!-- slide: Real patients with stroke, from the 1990s
# `drowsy` includes unconscious patients. `NaN` means that vision could not be tested. `dead` is death by six months.
# -->
# We fit the model in patients who joined the trial up to 1994, the [development data](glossary.md#Development-data). We test it in
# the later patients, the [validation data](glossary.md#Validation-data).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy.special import expit

import teachkit as tk
from teachkit.classroom import percent_axes, say, session_info, show

plt.style.use("teachkit.classroom.course")
SEED = 1

# %% tags=["hide-input", "slide"]
# Load the patients whose outcome is known, split them by year, and show five.
trial = tk.datasets.ist()
stroke = trial.dropna(subset=["dead_6m"])
stroke = stroke.assign(
    drowsy=(stroke["conscious"] != "alert").astype(int), dead=stroke["dead_6m"].astype(int)
)
COLUMNS = ["age", "drowsy", "hemianopia", "dead"]
development = stroke.loc[stroke["year"] <= 1994, COLUMNS]
validation = stroke.loc[stroke["year"] > 1994, COLUMNS]
validation.groupby(["drowsy", "hemianopia"], dropna=False).head(1).head().reset_index(drop=True)

# %% [markdown]
# Each row is one patient. The two tables are called `development` and `validation`.
#
# | Column | Meaning |
# | :-- | :-- |
# | `age` | Age in years |
# | `drowsy` | 1 if the patient was drowsy or unconscious, and 0 if alert |
# | `hemianopia` | 1 or 0. `NaN` marks a missing value: vision could not be tested |
# | `dead` | 1 if the patient died within six months, and 0 if not |

# %% [markdown]
# ## 1. Hypothesis
#
# <!-- slide: Are the risks right for patients who cannot be tested?
# **O/E** is the number of deaths observed, divided by the number that the model expects.
#
# **Claim.** With "no hemianopia" filled in, O/E in these patients lies between 0.8 and 1.25.
#
# **We reject the claim** if the whole 95% confidence interval lies outside that range.
#
# **Predict.** What will O/E be?
# -->
# [O/E](glossary.md#Observed-to-expected-ratio) is the number of deaths observed, divided by the number that the model expects. An O/E
# above 1 means that the risks are too low.
#
# **Claim: with "no hemianopia" filled in, O/E lies between 0.8 and 1.25 in patients who cannot be tested.** These invented limits accept
# an observed risk of 24% to about 38% when the model says 30%. We support the claim if the whole 95% confidence interval (CI) is inside
# the range. We reject the claim if the whole interval is outside.
#
# We chose this example after exploring the data. Write down your own prediction. Remember that the model already knows who is drowsy.

# %% [markdown]
# ## 2. Visualise
#
# <!-- slide: The patients who could not be tested are the most ill -->
# First look at who has a missing value. Compare the orange bar with the two grey bars in each panel.

# %% tags=["hide-input", "slide"]
# Draw drowsiness and death by the result of the vision test, in the validation data.
BLUE, ORANGE, GREY = tk.COLOURS[5], tk.COLOURS[4], "#999999"
result = validation["hemianopia"].fillna(2)
by_result = validation.groupby(result)[["drowsy", "dead"]].mean()
names = ["Absent", "Present", "Not tested"]
labels = [
    f"{name}\n{n:,}" for name, n in zip(names, result.value_counts().sort_index(), strict=True)
]

figure, panels = plt.subplots(1, 2, figsize=(9.5, 3.7), sharey=True)
for ax, column, title in zip(panels, by_result, ["Drowsy", "Died within six months"], strict=True):
    bars = ax.bar(labels, by_result[column], color=[GREY, GREY, ORANGE])
    ax.bar_label(bars, fmt="{:.0%}", padding=2)
    ax.set(title=title, xlabel="Hemianopia, and number of patients", ylim=(0, 0.7))
panels[0].set_ylabel("Proportion of patients")
percent_axes(panels[0], "y")
show(
    "Validation patients whose vision could not be tested (orange) were the most likely to be drowsy, and the most likely to die.",
    alt="Two bar charts. Drowsiness and death both rise from absent hemianopia, to present, to not tested.",
)

# %% [markdown]
# A complete-case analysis would leave out about one patient in five, and these patients have the highest risk. But many of them are
# drowsy, and the model gives drowsy patients higher risks. So the figure does not yet decide our claim.

# %% [markdown]
# ## 3. Assumptions
#
# <!-- slide: Ask why a value is missing
# | Missing ... | Being missing depends on | Example |
# | :-- | :-- | :-- |
# | completely at random | nothing about the patient | A form is lost |
# | at random | only things that were recorded | Drowsy patients are tested less often |
# | not at random | the missing value too | Hemianopia itself makes the test harder |
# -->
# Papers name three kinds of reason for a missing value.
#
# | Missing ... | Being missing depends on | Example |
# | :-- | :-- | :-- |
# | completely at random | nothing about the patient | A form is lost |
# | [at random](glossary.md#Missing-at-random) | only things that were recorded | Drowsy patients are tested less often |
# | not at random | the missing value too, even among patients with the same recorded values | Hemianopia itself makes the test harder |
#
# The figure shows that hemianopia is not missing completely at random. The data cannot decide between the other two kinds, because we never
# see the missing values. Our test of the claim does not need that decision. It needs three other things.
#
# 1. **The model and the strategy come from the development data only.**
# 2. **Values will be missing for the same reasons when the model is used.** Only people who know the hospital can judge this.
# 3. **Few outcomes are missing.** We left out the patients with an unknown outcome, so we count them.

# %% tags=["hide-input"]
# Count the unknown outcomes.
say(f"""
    The outcome is unknown for {len(trial) - len(stroke)} of the {len(trial):,} patients, which is under 1%.
""")

# %% [markdown]
# **Question 1.** A hospital does a blood test in every patient over 65, and in a random half of the younger patients. Age is recorded. Which
# kind of missing value is this?
#
# <details><summary>Answer</summary>
#
# Missing at random. Being missing depends on age, but age is recorded. Among patients of the same age, the tested and the untested
# have the same distribution of results.
#
# </details>

# %% [markdown]
# ## 4. Conduct

# %% [markdown]
# ### Ten patients on paper
#
# <!-- slide: Complete cases do not test the strategy
# Ten invented patients. The expected number of deaths is the sum of the risks.
#
# | Patients | Risks | Expected | Observed | O/E |
# | :-- | :-- | --: | --: | --: |
# | 6 complete | 0.1, 0.1, 0.2, 0.3, 0.6, 0.7 | 2.0 | 2 | 1.0 |
# | 4 filled in | 0.2, 0.3, 0.4, 0.6 | 1.5 | 3 | 2.0 |
# | All 10 | | 3.5 | 5 | 1.4 |
# -->
# Here are ten invented patients. Six were tested. For the other four, we filled in "no hemianopia" and then computed the risk. The
# expected number of deaths is the sum of the risks.
#
# | Patients | Risks | Expected | Observed | O/E |
# | :-- | :-- | --: | --: | --: |
# | 6 complete | 0.1, 0.1, 0.2, 0.3, 0.6, 0.7 | 2.0 | 2 | 2 / 2.0 = 1.0 |
# | 4 filled in | 0.2, 0.3, 0.4, 0.6 | 1.5 | 3 | 3 / 1.5 = 2.0 |
# | All 10 | | 3.5 | 5 | 5 / 3.5 = 1.4 |
#
# A complete-case analysis reports only the first row. The second row tests the strategy. The third row describes all the patients for whom
# the hospital uses the model.

# %% [markdown]
# **Question 2.** Suppose that none of the four patients had died. What would O/E be in the complete cases, and in all ten patients?
#
# <details><summary>Answer</summary>
#
# In the complete cases, O/E would still be 1.0. In all ten it would be 2 / 3.5, or about 0.6. The complete-case result is the same whatever
# happens to the other patients.
#
# </details>

# %% [markdown]
# ### The real patients
#
# Fit the model in the complete cases of the development data. Then follow the hospital's strategy for every validation patient.

# %%
# .dropna() keeps the complete cases. disp=False hides the progress messages.
model = smf.logit("dead ~ age + drowsy + hemianopia", development.dropna()).fit(disp=False)

# The bedside strategy: replace each missing value with 0, and then predict.
risk = model.predict(validation.fillna({"hemianopia": 0}))

# O/E by hand, in the patients with a missing value.
y = validation["dead"]
missing = validation["hemianopia"].isna()
observed, expected = y[missing].sum(), risk[missing].sum()
print(f"{observed} observed / {expected:.0f} expected = {observed / expected:.3f}")

# %% [markdown]
# <!-- slide: O/E is close to 1 only in the complete cases
# `y` is 1 for a death. `risk` has "no hemianopia" filled in. `missing` is True if the patient was not tested.
# -->
# `tk.oe_ratio` gives the same number, with its interval. We compute all three rows of the paper example.

# %% tags=["slide-code"]
# ~ turns True into False, and False into True.
print("Complete cases:", tk.oe_ratio(y[~missing], risk[~missing]))
print("Filled in:     ", tk.oe_ratio(y[missing], risk[missing]))
print("All patients:  ", tk.oe_ratio(y, risk))

# %% [markdown]
# In the complete cases, the model expects about the right number of deaths. A paper that stopped there would report a good result. But in
# the patients who could not be tested, the risks are much too low. Their age and drowsiness explain only part of their high risk.

# %% [markdown]
# ### Three other strategies
#
# We could fill in the *mean* of `hemianopia`, which is the proportion of tested development patients who have it. We could fill in "yes",
# because the untested patients are so ill.
#
# Or we could add a [missing indicator](glossary.md#Missing-indicator): a new predictor that is 1 when the patient could not be tested. This
# strategy needs a new model, which we fit in all the development patients. The model can then learn the risk of the untested patients.

# %%
# Fill in the mean of the development data.
mean = development["hemianopia"].mean()
risk_mean = model.predict(validation.fillna({"hemianopia": mean}))

# Fill in "yes".
risk_yes = model.predict(validation.fillna({"hemianopia": 1}))


# Add the indicator, and then fill in 0 so that the equation has a number.
def with_indicator(patients):
    untested = patients["hemianopia"].isna().astype(int)
    return patients.assign(untested=untested).fillna({"hemianopia": 0})


formula = "dead ~ age + drowsy + hemianopia + untested"
indicator_model = smf.logit(formula, with_indicator(development)).fit(disp=False)
risk_indicator = indicator_model.predict(with_indicator(validation))

# %% [markdown]
# <!-- slide: Filling in "yes" and a missing indicator both give better risks here
# Untested patients only. The indicator is an extra predictor: 1 if the patient was not tested.
# -->
# The figure shows a [calibration curve](glossary.md#Calibration-curve) for each strategy, in the untested validation patients. A curve above the
# diagonal means that the risks are too low.

# %% tags=["hide-input", "slide"]
# Draw the calibration of each strategy in the patients who were not tested.
strategies = {
    'Fill in "no"': risk,
    "Fill in the mean": risk_mean,
    'Fill in "yes"': risk_yes,
    "Indicator": risk_indicator,
}
ratios = {name: tk.oe_ratio(y[missing], each[missing]) for name, each in strategies.items()}
curves = {
    name: tk.calibration_curve(y[missing], each[missing]) for name, each in strategies.items()
}

figure, panels = plt.subplots(1, 4, figsize=(10, 3.4), sharey=True)
for ax, (name, curve) in zip(panels, curves.items(), strict=True):
    ax.fill_between(curve["risk"], curve["lower"], curve["upper"], color=ORANGE, alpha=0.25, lw=0)
    ax.plot(curve["risk"], curve["observed"], color=ORANGE)
    ax.plot([0, 1], [0, 1], color="grey", linestyle=":")
    ax.text(0.97, 0.05, f"O/E {ratios[name].value:.2f}", ha="right", transform=ax.transAxes)
    ax.set(title=name, xlabel="Predicted risk", xlim=(0, 0.9), ylim=(0, 0.9))
    ax.set_xticks([0, 0.3, 0.6])
    percent_axes(ax, "xy")
panels[0].set_ylabel("Observed risk")
show(
    'In the untested patients, filling in "no" or the mean gives risks that are too low. The other two curves are closer to the '
    "dotted diagonal, but their lowest risks are still too low. The bands are 95% intervals.",
    alt="Four calibration curves. The first two lie well above the diagonal. The last two start above it, and then lie close to it.",
)

# %% [markdown]
# Being unable to do the test is itself a sign of a severe stroke. Filling in "no" or the mean ignores that sign. Filling in "yes" raises the
# risk by the effect of hemianopia, which here is almost enough. The indicator learns the size of the increase from the data. Its risks are
# right on average, but *too extreme*: they differ too much between patients, and the lowest are too low.
#
# Do the decisions improve? [Net benefit](glossary.md#Net-benefit) counts the true positives, minus the false positives weighted by the odds
# of the threshold. We compare the strategies in all the validation patients, and then return to our patient.

# %%
# The indicator's gain in net benefit at 30%, in net true positives per 1,000 patients.
benefit = tk.net_benefit(y, risk_indicator, 0.3)
gain = 1000 * (benefit - tk.net_benefit(y, risk, 0.3))
gain_over_yes = 1000 * (benefit - tk.net_benefit(y, risk_yes, 0.3))
print(f"Indicator minus 'no':  {gain:.1f} net true positives per 1,000 patients")
print(f"Indicator minus 'yes': {gain_over_yes:.1f} net true positives per 1,000 patients")

# np.nan is a missing value. .item() takes the one number from the result.
man = pd.DataFrame({"age": [70], "drowsy": [1], "hemianopia": [np.nan]})
his_filled = model.predict(man.fillna({"hemianopia": 0})).item()
his_yes = model.predict(man.fillna({"hemianopia": 1})).item()
his_indicator = indicator_model.predict(with_indicator(man)).item()
print(
    f"His risk: {his_filled:.0%} with 'no', {his_yes:.0%} with 'yes', {his_indicator:.0%} with the indicator"
)

# %% [markdown]
# The indicator gives better decisions than filling in "no". Filling in "yes" gives about as good decisions as the indicator here, and needs
# no new model. With either of these two strategies, our patient gets the review.

# %% [markdown]
# ### When are complete cases enough?
#
# Some hospitals will always have every value, although their old records have gaps. Their question is different: how well would the model
# perform **with complete data**? A complete-case analysis can sometimes answer this question.
#
# <!-- slide: Complete cases can be right, depending on why values are missing
# Simulated patients and a correct model. We delete about 40% of the values of one marker.
# -->
# To see when, we **simulate** 20,000 patients and a correct model with two predictors: age and a blood marker. We delete about 40% of the
# marker values, in four different ways. Compare each row with the first row, which is the true answer.

# %% tags=["hide-input", "slide"]
# Simulate patients, delete marker values in four ways, and validate in the complete cases.
rng = np.random.default_rng(SEED)


def simulate(n):
    """Normal predictors in each outcome group, so logistic and linear regressions are both right."""
    dead = rng.binomial(1, 0.25, n)
    older = rng.normal(size=n)
    marker = 0.3 * older + rng.normal(size=n) + 1.3 * dead
    return pd.DataFrame({"age": 68 + 9 * (older + 0.9 * dead), "marker": marker, "dead": dead})


def delete(patients, reason):
    """Values are missing more often where the column `reason` is high."""
    column = patients[reason] if reason else pd.Series(rng.normal(size=len(patients)))
    z = (column - column.mean()) / column.std()
    probability = 0.3 + 0.4 * column if reason == "dead" else expit(2.5 * z - 0.7)
    return patients.assign(marker=patients["marker"].mask(rng.random(len(z)) < probability))


earlier, full = simulate(20_000), simulate(20_000)
marker_model = smf.logit("dead ~ age + marker", earlier).fit(disp=False)
REASONS = {
    "Missing completely at random": None,
    "More often missing in older patients": "age",
    "More often missing if the marker is high": "marker",
    "More often missing in those who die": "dead",
}
samples = {"Nothing missing": full} | {name: delete(full, why) for name, why in REASONS.items()}
scores = {}
for name, sample in samples.items():
    kept = sample.dropna()
    pair = kept["dead"], marker_model.predict(kept)
    scores[name] = {"O/E": tk.oe_ratio(*pair), "AUC": tk.auc(*pair)}
pd.DataFrame(scores).T.map("{:.2f}".format)

# %% [markdown]
# - **Missing completely at random.** The complete cases are a random sample. Both results are right, and only precision is lost.
# - **Depending only on the model's predictors,** as in the next two rows. A correct model stays calibrated, even if the reason is the marker
#   itself. But the [AUC](glossary.md#AUC) changes. Here it is lower, because the remaining patients are more alike.
#   For a model that is wrong at some ages, O/E can change too.
# - **Depending on the outcome.** We lose too many of the deaths, so O/E is wrong. This happens when patients are too ill for a test, in a
#   way that the predictors do not show. The AUC stays right here, because we deleted at random within each outcome group. The outcome is
#   recorded, so these values are still *missing at random*. Multiple imputation, which comes next, can correct O/E.
#
# A complete-case analysis is also reasonable when it loses very few patients and very few of the deaths.

# %% [markdown]
# ### May the outcome be used to fill in a value?
#
# <!-- slide: The question decides whether the outcome is used
# | How well does the model perform ... | Method | The patient's outcome |
# | :-- | :-- | :-- |
# | at the bedside, where values will be missing? | Follow the bedside strategy | Must not be used |
# | if every value is measured? | Multiple imputation: draw each missing value at random, several times | Must be used |
# -->
# There is another way to estimate performance with complete data. [Multiple imputation](glossary.md#Multiple-imputation) draws each missing
# value at random from a regression, several times. We validate the model in each completed data set, and combine the results.
#
# The real values are related to the outcome, so the drawn values must be related to it in the same way. For this reason the regression
# includes the outcome. But at the bedside, nobody knows the outcome yet.
#
# | How well does the model perform ... | Method | The patient's outcome |
# | :-- | :-- | :-- |
# | at the bedside, where values will be missing? | Follow the bedside strategy | Must not be used to fill in a value |
# | if every value is measured? | Multiple imputation, which assumes missing at random | Must be in the regression |
#
# The first section of *Going further* tests both rows against a known truth.

# %% [markdown]
# **Question 3.** We fitted the indicator model with the outcomes of the development patients. Does that break the rule in the first row?
#
# <details><summary>Answer</summary>
#
# No. Those outcomes are known before a new patient arrives. His risk uses only his age, his drowsiness and the fact that he could not be
# tested. The rule forbids using a validation patient's own outcome to compute his risk.
#
# </details>

# %% [markdown]
# ### Going further: multiple imputation against a known truth
#
# We return to the simulated patients, whose model is called `marker_model`. The table `records` has the marker missing more often in
# older patients, so the marker is missing at random.
#
# One imputation has three steps. The first step represents our uncertainty about the regression. The last step represents the differences
# between patients who have the same predicted value.

# %% tags=["hide-input"]
# Choose the simulated records in which older patients more often have no marker.
records = samples["More often missing in older patients"]


# %%
rng = np.random.default_rng(SEED + 100)  # a source of random numbers


def impute(patients, formula):
    # 1. Resample the complete cases with replacement, and fit a linear regression.
    resample = patients.dropna().sample(frac=1, replace=True, random_state=rng)
    fit = smf.ols(formula, resample).fit()
    # 2. Predict the marker for every patient.
    predicted = fit.predict(patients)
    # 3. Add random variation. fit.scale is the variance around the regression.
    drawn = predicted + rng.normal(0, np.sqrt(fit.scale), len(patients))
    return patients.fillna({"marker": drawn})


def auc_of(patients):
    return tk.auc(patients["dead"], marker_model.predict(patients))


# Make 20 completed data sets in each way, and compute an AUC in each data set.
with_outcome = [auc_of(impute(records, "marker ~ age + dead")) for _ in range(20)]
without_outcome = [auc_of(impute(records, "marker ~ age")) for _ in range(20)]

# %% [markdown]
# <!-- slide: Imputation with the outcome finds the AUC with complete data
# Simulated patients. At the bedside, a missing marker is predicted from age.
# -->
# We compare these results with two true answers. One is the AUC before we deleted any values. The other is the AUC of a bedside strategy,
# which predicts a missing marker from age and adds no random variation.

# %% tags=["hide-input", "slide"]
# Draw both kinds of multiple imputation against the two true answers.
from_age = smf.ols("marker ~ age", earlier).fit()
true_auc = auc_of(full)
bedside_auc = auc_of(records.fillna({"marker": from_age.predict(records)}))
methods = {
    "Complete cases": auc_of(records.dropna()),
    "Imputed without\nthe outcome": tk.pool_imputations(without_outcome),
    "Imputed with\nthe outcome": tk.pool_imputations(with_outcome),
}
figure, ax = plt.subplots(figsize=(9.5, 3.6))
for row, each in enumerate(methods.values()):
    ax.plot([each.lower, each.upper], [row, row], color="black")
    ax.plot(each.value, row, "o", color="black")
for each, label, colour, style in [
    (bedside_auc, "Bedside strategy", ORANGE, "--"),
    (true_auc, "Complete data", BLUE, "-"),
]:
    ax.vlines(each.value, -0.5, 2.5, color=colour, linestyle=style, zorder=0)
    ax.text(each.value, 2.6, label, ha="center")
ax.set_yticks(range(3), methods)
ax.margins(x=0.1)
ax.set(xlabel="AUC, with 95% interval", ylim=(-0.5, 3))
show(
    "Imputation with the outcome agrees with the AUC with complete data (blue line). It is too high for the bedside strategy (orange "
    "line). Imputation without the outcome gives an AUC below both lines.",
    alt="Three AUCs with intervals, and two vertical lines. Only imputation with the outcome lies on the line for complete data.",
)

# %% [markdown]
# Without the outcome, the drawn values contain no information about death beyond age. So the AUC is too low for complete data.
#
# With the outcome, the AUC is right for complete data. But it is over-optimistic for a hospital that will still have missing values. That
# hospital should apply its bedside strategy to the records, and validate those risks.

# %% [markdown]
# ### Going further: Rubin's rules by hand
#
# <!-- slide: Rubin's rules add the variance between imputations
# With $m$ imputations, the estimate is the mean of the $m$ estimates.
#
# $$\text{variance} = \text{within} + \left(1 + \frac{1}{m}\right) \times \text{between}$$
#
# **Within** is the mean of the squared standard errors. **Between** is the variance of the estimates.
# -->
# [Rubin's rules](glossary.md#Rubin-rules) combine the results of $m$ imputations. The estimate is the mean of the $m$ estimates. Its variance,
# the square of its [standard error](glossary.md#Standard-error), has two parts.
#
# *Within* is the mean of the squared standard errors. *Between* is the variance of the estimates, which differ because we do not know the
# missing values.
#
# Suppose that three imputations give AUCs of 0.70, 0.72 and 0.74, each with a standard error of 0.02. Within is 0.02² = 0.0004. Between is
# (0.02² + 0² + 0.02²) / (3 − 1) = 0.0004. The rules add the two parts, and a little more because we made only a few imputations:
#
# $$\text{variance} = \text{within} + \left(1 + \frac{1}{m}\right) \times \text{between}$$
#
# So the variance is 0.0004 + (4/3) × 0.0004 = 0.00093, and the standard error is 0.031.

# %% tags=["slide"]
# .value is an estimate, and .se is its standard error. ddof=1 divides by m - 1.
values = [each.value for each in with_outcome]
within = np.mean([each.se**2 for each in with_outcome])
between = np.var(values, ddof=1)
se = np.sqrt(within + (1 + 1 / len(values)) * between)
print(f"By hand:  AUC {np.mean(values):.3f}, standard error {se:.4f}")

pooled = tk.pool_imputations(with_outcome)
print(f"teachkit: AUC {pooled.value:.3f}, standard error {pooled.se:.4f}")
print(f"The within part alone gives a standard error of {np.sqrt(within):.4f}")

# %% [markdown]
# One completed data set gives only the within part, so its interval is too narrow. `tk.pool_imputations` combines AUCs on the logit scale,
# which can change the last digit.

# %% [markdown]
# ### Going further: when the reason for missing values changes
#
# <!-- slide: An indicator fails when the reason for missing values changes
# O/E in simulated patients with no marker. In the development data, the marker was more often missing in those who died. A broken machine
# loses results completely at random.
# -->
# A missing value does not always mean that a patient was more ill. The first phase of the stroke trial did not record atrial fibrillation,
# an irregular heartbeat. Death was no more common in that phase than later.
#
# An indicator learns what a missing value meant in the development data. We simulate development data in which the marker is more often
# missing in those who die. There we fit two strategies: an indicator, and predicting the marker from age.
#
# We validate both strategies in two hospitals. In the first, values are missing for the same reason. In the second, a broken machine loses
# results completely at random. The table gives O/E in the patients with no marker.


# %% tags=["hide-input", "slide"]
# Fit two strategies where the most ill have no marker, and validate them in two hospitals.
def flagged(patients):
    return patients.assign(untested=patients["marker"].isna().astype(int)).fillna({"marker": 0})


def filled(patients):
    return patients.fillna({"marker": age_line.predict(patients)})


home = delete(earlier, "dead")
age_line = smf.ols("marker ~ age", home.dropna()).fit()
home_models = {
    "Indicator": (flagged, "dead ~ age + marker + untested"),
    "Predict from age": (filled, "dead ~ age + marker"),
}
hospitals = {
    "Same reason": samples["More often missing in those who die"],
    "Broken machine": samples["Missing completely at random"],
}
moved = {name: {} for name in hospitals}
for strategy, (prepare, equation) in home_models.items():
    fitted = smf.logit(equation, prepare(home)).fit(disp=False)
    for name, patients in hospitals.items():
        gaps = patients[patients["marker"].isna()]
        moved[name][strategy] = tk.oe_ratio(gaps["dead"], fitted.predict(prepare(gaps)))
pd.DataFrame(moved).map("{:.2f}".format)

# %% [markdown]
# The indicator is right on average while the reason stays the same. With the broken machine, it gives high risks to ordinary patients, and predicting
# from age does better. So no strategy is best everywhere. Validate the strategy again when a hospital changes how it tests patients.

# %% [markdown]
# ## 5. Conclude
#
# <!-- slide: Verdict: the claim is rejected -->
# Here is the result, written as it would be in a paper.

# %% tags=["hide-input", "slide"]
# Write the conclusion.
say(f"""
    Vision could not be tested in {missing.sum():,} of {len(y):,} validation patients. O/E was
    {tk.oe_ratio(y[~missing], risk[~missing]):.2f} in the complete cases. In the untested patients, with "no hemianopia" filled in, it was
    {ratios['Fill in "no"']:.2f}. The whole interval is above 1.25, so **the claim is rejected.**

    O/E in those patients was {ratios['Fill in "yes"']:.2f} with "yes" filled in, and {ratios["Indicator"]:.2f} with a missing indicator.
    These two strategies gave about equally good decisions, and both give our patient the review. These data are from the 1990s, so a
    hospital today would need its own validation.
""")

# %% [markdown]
# ## Key points
#
# - Count the patients with missing values, compare them with the others, and ask why the values are missing.
# - If values will be missing in use, validate the model with its bedside strategy. Never use a patient's own outcome to compute that risk.
# - To estimate performance with complete data, use multiple imputation with the outcome. It assumes that values are missing at random.
# - Complete cases also estimate that performance if values are missing completely at random. They do not test a bedside strategy.
#
# Next: [lab 15](../labs/15_missing_data.ipynb), in which you ask whether a hospital should measure a marker in everyone.

# %% [markdown]
# ## Common pitfalls
#
# **Reporting only the result for all patients.** The complete cases can hide a large error in the others. Report both groups too.
#
# **Writing "we confirmed that values were missing at random".** The data can show that values are not missing *completely* at random. They
# cannot confirm that values are missing at random.
#
# **Filling in one predicted value from a regression that includes the outcome.** With no random variation, the filled values separate the
# outcomes too well. The result answers neither of our two questions.
#
# **Using an indicator to estimate an effect in an observational study,** in which treatment is not randomised. There, an indicator can give
# good predictions but a biased estimate of the effect of a treatment or a risk factor.

# %% [markdown]
# ## Further reading
#
# - Hoogland J, van Barreveld M, Debray TPA, et al. Handling missing predictor values when validating and applying a prediction model to new patients. *Stat Med* 2020;39:3591–3607.
# - Sisk R, Sperrin M, Peek N, van Smeden M, Martin GP. Imputation and missing indicators for handling missing data in the development and deployment of clinical prediction models: a simulation study. *Stat Methods Med Res* 2023;32:1461–1477.
# - Moons KGM, Donders RART, Stijnen T, Harrell FE. Using the outcome for imputation of missing predictor values was preferred. *J Clin Epidemiol* 2006;59:1092–1101.
# - White IR, Carlin JB. Bias and efficiency of multiple imputation compared with complete-case analysis for missing covariate values. *Stat Med* 2010;29:2920–2931.
# - Sandercock P, Niewada M, Członkowska A, for the International Stroke Trial Collaborative Group. *International Stroke Trial database (version 2).* University of Edinburgh, 2011. doi:10.7488/ds/104. The source of the data, under the licence ODC-By 1.0.

# %% [markdown]
# ## Session info

# %% tags=["nbval-ignore-output"]
session_info()
