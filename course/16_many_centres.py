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
# # 16. What should the next hospital expect?
#
# A man of 76 comes to hospital with a large stroke. He is awake and alert. If his risk of death within six months is 30% or more, a stroke
# specialist will review him every day. His hospital wants to use a risk model from the United Kingdom (UK).
#
# The model has been tested in 16 other countries, but not in his. Can his doctors trust its risks? The man and the rule for a review are
# **invented**. The patients in the data are real.

# %% [markdown]
# ## Learning objectives
#
# After this lesson you can:
#
# - explain what one result for all patients together can hide;
# - tell real differences between centres from random error;
# - compute a random-effects average by hand;
# - compute a prediction interval for a new centre, and say how it differs from a confidence interval.

# %% [markdown]
# ## Prerequisites
#
# [Lesson 1](01_calibration.ipynb) and [lesson 10](10_external_validation.ipynb). This lesson takes about 45 minutes. The sections called
# *Going further* are optional, and take extra time.

# %% [markdown]
# ## Background
#
# <!-- slide: One model, tested in many centres
# - A man of 76 has a stroke. At a risk of death of 30% or more, he gets a daily specialist review (an invented rule).
# - A model from the UK was tested in 16 other countries, but not in his.
# - A **centre** is a hospital, a region or a country. Here it is a country.
# - **O/E** is observed deaths divided by expected deaths. Below 1, the risks are too high.
# -->
# In lesson 10, we tested a model in one new hospital at a time. Large studies test a model in many *centres*, which are also called *sites*.
# A centre can be a hospital, a region or a country. In this lesson the centres are countries, and in the lab they are hospitals.
#
# Such a study can answer two questions. How well does the model perform on average? And how well will it perform in one new centre? Our
# patient's doctors need the second answer.
#
# Our measure is [O/E](glossary.md#Observed-to-expected-ratio): the observed number of deaths, divided by the number that the model expects.
# The ideal is 1. Below 1, the predicted risks are too high.

# %% [markdown]
# ## Setup
#
# <!-- slide: Real patients from the International Stroke Trial, 1991 to 1996
# We fit the model in the UK. The other countries are called A to P. `dead_6m` is death within six months.
# -->
# The International Stroke Trial enrolled patients from 1991 to 1996, so the risks describe the care of the 1990s. The table `uk` holds the UK
# patients. The table `abroad` holds the patients of the 16 other countries that have at least 200 patients each.
#
# We call these countries A to P, from the most patients to the fewest. Their results depend on who was enrolled, so the results **do not rank
# the countries' care**.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit, logit

import teachkit as tk
from teachkit.classroom import explore, percent_axes, say, session_info, show

plt.style.use("teachkit.classroom.course")
SEED = 1

# %% tags=["hide-input", "slide"]
# Load the patients whose outcome is known, and show five from outside the UK.
trial = tk.datasets.ist()
known = trial.dropna(subset=["dead_6m"]).astype({"dead_6m": int})
uk = known[known["country"] == "United Kingdom"]
sizes = known.drop(uk.index)["country"].value_counts()
letters = dict(zip(sizes.index[sizes >= 200], "ABCDEFGHIJKLMNOP", strict=True))
abroad = known[known["country"].isin(letters)].reset_index(drop=True)
abroad["country"] = abroad["country"].map(letters)
five = abroad.groupby(["country", "dead_6m"]).head(1).sort_values(["country", "dead_6m"]).head()
five[["country", "hospital", "age", "conscious", "subtype", "dead_6m"]].reset_index(drop=True)

# %% [markdown]
# Each row is one patient. `hospital` is a code number, and `conscious` says whether the patient was alert, drowsy or unconscious. `subtype` is
# the kind of stroke. Our patient has the largest kind, which is called `TACS`. The outcome `dead_6m` is 1 for death within six months.
# The model predicts this risk under usual care, without our invented review.

# %%
# Fit a logistic regression in the UK. disp=False only hides the progress messages.
model = smf.logit("dead_6m ~ age + conscious + subtype", uk).fit(disp=False)

# Predict a risk for each patient abroad, and for our patient.
abroad["risk"] = model.predict(abroad)
patient = pd.DataFrame([{"age": 76, "conscious": "alert", "subtype": "TACS"}])
his_risk = model.predict(patient)[0]
print(f"Our patient's predicted risk: {his_risk:.0%}")

# %% [markdown]
# ## 1. Hypothesis
#
# <!-- slide: Will the risks be about right in a new country?
# **Claim.** A new country can expect a true O/E between 0.8 and 1.25.
#
# **We reject the claim** if more than 1 country in 20 is expected to lie outside this margin.
#
# **Predict.** Between which two values will the O/E of 19 countries in 20 lie?
# -->
# A country's *true* O/E is the value that we would find with a very large number of its patients.
#
# **Claim: a new country can expect a true O/E between 0.8 and 1.25.** We reject the claim if more than 1 country in 20 is expected to lie
# outside this [margin](glossary.md#Margin). So we need a range that holds 19 countries in 20, and that range must lie inside the margin.
#
# Inside the margin, a mean predicted risk of 30% goes with a true risk of about 24% to 38%. Suppose that the doctors accept an
# error of that size. We invented the margin for teaching, after seeing these data. In a real study, choose the margin first.
#
# Write down your prediction. Between which two values will the O/E of 19 countries in 20 lie?

# %% [markdown]
# ## 2. Visualise
#
# <!-- slide: Some countries have more deaths than expected, and some have fewer -->
# Compare the two marks for each country. Is the observed risk always on the same side of the predicted risk?

# %% tags=["hide-input", "slide"]
# Draw the mean predicted risk and the observed risk in each country.
BLUE, ORANGE = tk.COLOURS[:2]
COUNTRY_AXIS = "Country, from most patients to fewest"
means = abroad.groupby("country")[["risk", "dead_6m"]].mean()

figure, ax = plt.subplots(figsize=(9, 3.7))
ax.vlines(means.index, means["risk"], means["dead_6m"], color="grey", linewidth=1)
ax.plot(means["risk"], "o", color=BLUE, markerfacecolor="white", label="Mean predicted risk")
ax.plot(means["dead_6m"], "s", color="black", label="Observed risk")
ax.set(xlabel=COUNTRY_AXIS, ylabel="Risk of death by six months", ylim=(0, 0.35))
ax.legend(loc="lower left", ncols=2)
percent_axes(ax, "y")
show(
    "Most countries had fewer deaths than the model expected, but several had more.",
    alt="The mean predicted risk and the observed risk in 16 countries. The gaps differ in size and in direction.",
)

# %% [markdown]
# ## 3. Assumptions
#
# <!-- slide: What we assume about the next country
# - The model is frozen, and each country records the data in the same way.
# - The new country is like a random choice from the same kind of countries as these 16.
# - The logarithms of the countries' true O/Es have a normal distribution.
# -->
# 1. **The model is frozen.** No patient from abroad was used to fit it.
# 2. **Each country records the data in the same way.** The trial used one protocol. We leave out the patients whose outcome is unknown, who
#    are fewer than 1 in 100 overall. In country P they are 1 in 10, so P's O/E could be biased.
# 3. **The new country is like a random choice from the same kind of countries as these 16.** The data cannot show this. Our results do not
#    cover a very different health system, or the care of today.
# 4. **The logarithms of the true O/Es have a normal distribution.** Sixteen countries are too few to check this well.

# %% [markdown]
# ## 4. Conduct

# %% [markdown]
# ### All patients together
#
# <!-- slide: For all patients together, O/E is inside the margin
# This **lumped** result ignores the countries. The margin is 0.8 to 1.25.
# -->
# Many papers put all the patients into one group, and ignore the centres. We call this the *lumped* result.

# %% tags=["slide-code"]
lumped = tk.oe_ratio(abroad["dead_6m"], abroad["risk"])
lumped

# %% [markdown]
# The whole 95% confidence interval (CI) is inside the margin. So the claim looks right. But errors in opposite directions cancel in this
# result, and the largest countries count most.

# %% [markdown]
# ### Real differences, or random error?
#
# Now compute O/E in each country. These estimates would differ even if every country had the same true O/E, because each estimate has a random
# error. To see how large such differences are, we also **simulate** deaths with the same true O/E everywhere.

# %%
# Simulate a death (1) or no death (0). Every true risk is the predicted risk times the lumped O/E.
# .value is an estimate without its interval.
generator = np.random.default_rng(SEED)
abroad["simulated"] = generator.binomial(1, lumped.value * abroad["risk"])

# Compute O/E in each country, for the real deaths and for the simulated deaths.
real, simulated = {}, {}
for country, rows in abroad.groupby("country"):
    real[country] = tk.oe_ratio(rows["dead_6m"], rows["risk"])
    simulated[country] = tk.oe_ratio(rows["simulated"], rows["risk"])

# %% [markdown]
# <!-- slide: The countries differ by much more than random error -->
# Each line in the figure is one country's 95% CI. In each panel, count the lines that do not reach the lumped O/E.


# %% tags=["hide-input", "slide"]
# Draw each country's O/E, for the simulated deaths and the real deaths.
def ratio_axis(ax):
    ax.set(yscale="log", ylim=(0.36, 2.1))
    ax.set_yticks([0.5, 0.8, 1, 1.25, 2], ["0.5", "0.8", "1", "1.25", "2"])
    ax.minorticks_off()


def draw_countries(ax, estimates):
    for country, each in estimates.items():
        ax.plot([country] * 2, [each.lower, each.upper], color="black", linewidth=1.3)
        ax.plot(country, each.value, "s", color="black", markersize=5)
    ratio_axis(ax)


figure, panels = plt.subplots(1, 2, figsize=(10, 3.7), sharey=True)
titles = ["Simulated: the same true O/E everywhere", "Real"]
for ax, estimates, title in zip(panels, [simulated, real], titles, strict=True):
    draw_countries(ax, estimates)
    ax.axhline(lumped.value, color=BLUE, linestyle="--", linewidth=1.3, label="Lumped O/E")
    ax.set(title=title, xlabel=COUNTRY_AXIS)
panels[0].set_ylabel("O/E (log scale)")
panels[0].legend(loc="upper left")
show(
    "With random error alone, nearly all the intervals contain the lumped O/E. Many of the real intervals do not.",
    alt="O/E with confidence intervals in 16 countries. The simulated values are close together, and the real values are far apart.",
)

# %% [markdown]
# The real countries differ by much more than random error can explain. Real differences between centres are called
# [heterogeneity](glossary.md#Heterogeneity). They can come from omitted predictors, from measurement or from treatment, as in lesson 10.
#
# **Question 1.** A study has 50 small hospitals. In two of them, the 95% CI of O/E does not contain the lumped O/E. Does this show heterogeneity?
#
# <details><summary>Answer</summary>
#
# No. About 1 interval in 20 misses the true value, so we expect two or three misses in 50 hospitals. But the result does not show that the hospitals
# are alike. Small hospitals have wide intervals, which can hide real differences.
#
# </details>

# %% [markdown]
# ### How large are the real differences?
#
# <!-- slide: Tau is the standard deviation of the true values
# The variance of the estimates is τ² plus the mean squared **standard error** (SE). We work with log O/E.
# -->
# From here we work with the natural logarithm of O/E. Half and twice the expected deaths are then equally far from 0, at −0.69 and 0.69.
#
# The standard deviation of the countries' **true** log O/Es is called *tau* (τ). The standard deviation of one estimate's random error is
# its [standard error](glossary.md#Standard-error) (SE). A *variance* is a standard deviation squared.
#
# The estimates vary for both reasons, and the two variances add up. So we can find τ² by subtraction. If the result is negative,
# we set τ² to 0.

# %% tags=["slide-code"]
# The SE of log O/E is the SE of O/E, divided by O/E.
log_oe = np.array([np.log(each.value) for each in real.values()])
se = np.array([each.se / each.value for each in real.values()])

# ddof=1 divides by the number of countries minus one, as is usual for a variance.
total, random_error = log_oe.var(ddof=1), np.mean(se**2)
tau = np.sqrt(max(total - random_error, 0))
print(f"Variance {total:.3f}, of which random error {random_error:.3f}. Tau is {tau:.2f}.")

# %% [markdown]
# ### The average country
#
# <!-- slide: Each centre's weight is 1 / (SE² + τ²)
# Three invented centres, with τ = 0.3.
#
# | Centre | Log O/E | SE | SE² + τ² | Weight |
# | :-- | --: | --: | --: | --: |
# | X | −0.4 | 0.1 | 0.10 | 10 |
# | Y | 0 | 0.1 | 0.10 | 10 |
# | Z | 0.4 | 0.4 | 0.25 | 4 |
#
# The weighted mean is (−4 + 0 + 1.6) / 24 = −0.1, so the average O/E is 0.90.
# -->
# [Random-effects pooling](glossary.md#Random-effects-pooling) estimates the average of the centres' true values. An estimate differs from that
# average because of random error, and because its centre is really different. So its variance around the average is SE² + τ². Each centre's
# weight is one divided by this variance.
#
# Here are three invented centres. Suppose that τ is 0.3, so τ² is 0.09.
#
# | Centre | Log O/E | SE | SE² + τ² | Weight | Weight × log O/E |
# | :-- | --: | --: | --: | --: | --: |
# | X | −0.4 | 0.1 | 0.10 | 10 | −4 |
# | Y | 0 | 0.1 | 0.10 | 10 | 0 |
# | Z | 0.4 | 0.4 | 0.25 | 4 | 1.6 |
# | Total | | | | 24 | −2.4 |
#
# The weighted mean is −2.4 / 24 = −0.1. So the average O/E is exp(−0.1) = 0.90. The SE of the weighted mean is 1 / √24 = 0.20.
#
# **Question 2.** Centre X enrols a million more patients, so its SE becomes almost 0. What is its weight now?
#
# <details><summary>Answer</summary>
#
# It is 1 / 0.09, or about 11. The weight hardly grows. We now know centre X exactly, but X is still only one centre.
#
# </details>

# %%
# The same steps for the 16 countries.
weight = 1 / (se**2 + tau**2)
mean = (weight * log_oe).sum() / weight.sum()
se_mean = 1 / np.sqrt(weight.sum())
print(f"Average O/E: {np.exp(mean):.2f}")

# %% [markdown]
# This average is a little above the lumped O/E, because the large countries now count less.

# %% [markdown]
# ### The next country
#
# <!-- slide: A prediction interval adds the differences between centres
# Where is the **average**? The confidence interval is
#
# $$\text{mean} \pm t \times \text{SE}_\text{mean}$$
#
# Where is the true value of **one new centre**? The prediction interval is
#
# $$\text{mean} \pm t \times \sqrt{\text{SE}_\text{mean}^2 + \tau^2}$$
#
# For 16 centres, *t* is about 2.1.
# -->
# A confidence interval says where the **average** lies. A new country's true value also differs from that average, with a standard deviation of τ.
#
# For our three invented centres, the SE of the mean was 0.20 and τ was 0.3. Variances add up. So a new centre's true value differs from
# our estimated mean with a standard deviation of √(0.20² + 0.3²) = 0.36.
#
# The [prediction interval](glossary.md#Prediction-interval) includes both uncertainties:
#
# $$\text{confidence interval} = \text{mean} \pm t \times \text{SE}_\text{mean}$$
#
# $$\text{prediction interval} = \text{mean} \pm t \times \sqrt{\text{SE}_\text{mean}^2 + \tau^2}$$
#
# The number *t* comes from Student's *t* distribution. It replaces the usual 1.96, because τ is estimated from only a few centres. For 16
# centres, *t* is about 2.1.

# %%
# t for a 95% interval. The second argument is the number of countries minus one.
# Some papers use minus two for the prediction interval, which makes it slightly wider.
t = stats.t.ppf(0.975, 15)
either_side = np.array([-t, t])

# np.exp turns the limits of log O/E back into limits of O/E.
confidence = np.exp(mean + either_side * se_mean)
prediction = np.exp(mean + either_side * np.sqrt(se_mean**2 + tau**2))
print("Confidence interval:", confidence.round(2))
print("Prediction interval:", prediction.round(2))

# %% [markdown]
# `tk.pool_sites` does all these steps. It estimates τ and the SE with more careful methods, so its results can differ a little from ours.

# %%
pooled = tk.pool_sites(real)
pooled

# %% [markdown]
# I² is the proportion of the variance between the estimates that is not random error. It does not say how large the differences are.
#
# <!-- slide: The prediction interval goes far outside the margin
# The interval is approximate. It can be too narrow when the real differences are about as small as the random errors.
# -->
# Compare the two intervals on the right of the figure with the grey margin.

# %% tags=["hide-input", "slide"]
# Draw the countries, their average and the prediction interval.
MARGIN = 0.8, 1.25
figure, ax = plt.subplots(figsize=(10, 3.6))
draw_countries(ax, real)
ax.axhspan(*MARGIN, color="#E8E8E8", zorder=0, label="Margin")
for place, limits, colour in [
    (17, (pooled.lower, pooled.upper), BLUE),
    (20, pooled.prediction, ORANGE),
]:
    ax.vlines(place, *limits, color=colour, linewidth=7)
    for limit in limits:
        ax.text(place + 0.3, limit, f"{limit:.2f}", va="center")
ax.set_xticks([*range(16), 17, 20], [*real, "Average\n(confidence)", "New country\n(prediction)"])
ax.set(xlim=(-0.7, 21.7), ylabel="O/E (log scale)", xlabel="Country")
ax.legend(loc="upper left")
show(
    "The 95% prediction interval goes far outside the margin, on both sides. Several countries have their whole confidence interval below the margin.",
    alt="O/E in 16 countries, a short bar for their average, and a much longer bar for a new country.",
)

# %% [markdown]
# **The prediction interval is approximate.** We simulated studies of 16 centres. With real differences as large as ours, the 95% interval held
# a new centre's true value about 94% of the time. With real differences about as small as the random errors, it did so only about 87% of the time.
#
# **Question 3.** We add 200 more countries of the same kind. What happens to each interval?
#
# <details><summary>Answer</summary>
#
# The confidence interval becomes very narrow, because the SE of the mean goes towards 0. The prediction interval stays wide, because τ does not
# shrink. More data describe the differences between countries better, but do not remove them.
#
# </details>
#
# <!-- slide: With more countries, only the confidence interval becomes narrow
# The average and τ are kept at our estimates.
# -->
# Use the slider to check your answer. It keeps the average and τ at our estimates, and changes only the number of countries.


# %% tags=["hide-input", "slide", "nbval-ignore-output"]
# Draw both intervals for any number of countries.
def intervals_with(countries):
    error = se_mean * np.sqrt(16 / countries)
    sides = np.array([-1, 1]) * stats.t.ppf(0.975, countries - 1)
    return np.exp(mean + sides * error), np.exp(mean + sides * np.hypot(error, tau))


def draw_intervals(countries=200):
    figure, ax = plt.subplots(figsize=(9, 2.8))
    figure.subplots_adjust(left=0.18, right=0.97, bottom=0.22, top=0.86)
    ax.axvspan(*MARGIN, color="#E8E8E8")
    for place, limits, colour in zip(
        [1, 0], intervals_with(countries), [BLUE, ORANGE], strict=True
    ):
        ax.hlines(place, *limits, color=colour, linewidth=9)
        ax.text(np.exp(mean), place + 0.2, "{:.2f} to {:.2f}".format(*limits), ha="center")
    ax.set(xscale="log", xlim=(0.3, 2.6), ylim=(-0.5, 1.7), xlabel="O/E (log scale)")
    ax.set_xticks([0.5, 0.8, 1, 1.25, 2], ["0.5", "0.8", "1", "1.25", "2"])
    ax.set_yticks([1, 0], ["Average\n(confidence)", "New country\n(prediction)"])
    ax.minorticks_off()
    ax.set_title(f"{countries:,} countries")


explore(
    draw_intervals,
    "With many countries, the confidence interval of the average is narrow. The prediction interval stays much wider than the grey margin.",
    countries=[5, 8, 16, 50, 200, 1000],
)

# %% [markdown]
# ### What does this mean for our patient?
#
# <!-- slide: His risk could be on either side of the threshold -->
# O/E describes a whole country. For one patient, we use the [calibration intercept](glossary.md#Calibration-intercept), which is the number to
# add to the logit of his risk. We pool the 16 intercepts in the same way. This assumes that one correction suits all of a country's patients.

# %% tags=["hide-input", "slide"]
# Pool the calibration intercepts, and apply their prediction interval to our patient.
by_country = list(abroad.groupby("country"))


def pool(measure):
    return tk.pool_sites(
        {name: measure(rows["dead_6m"], rows["risk"]) for name, rows in by_country}
    )


his_range = expit(logit(his_risk) + np.array(pool(tk.calibration_intercept).prediction))
say(f"""
    The model gives him a risk of {his_risk:.0%}. In a new country, the risk for patients like him could be from about
    **{his_range[0]:.0%} to {his_range[1]:.0%}**. The threshold for a specialist review is 30%.
""")

# %% [markdown]
# That range describes his country, and his own hospital may differ more. So his doctors cannot trust the number yet.
# They should validate the model in their own patients, and
# [recalibrate](glossary.md#Recalibration) it if needed. Until then, the model alone should not decide whether he gets the review.

# %% [markdown]
# ### Going further: other measures, and few centres
#
# <!-- slide: The AUC differs little between countries, but net benefit may be near zero
# Net benefit is at the threshold of 30%. The last column is approximate.
# -->
# We can pool any measure that has a standard error. `tk.pool_sites` uses the logit scale for an AUC, in the same way as the log scale for O/E.

# %% tags=["hide-input", "slide"]
# Pool four measures.
measures = {
    "O/E": pooled,
    "Calibration slope": pool(tk.calibration_slope),
    "AUC": pool(tk.auc),
    "Net benefit": pool(lambda y, risk: tk.net_benefit(y, risk, 0.3)),
}
pd.DataFrame(
    {
        "Average": {name: f"{each:.2f}" for name, each in measures.items()},
        "95% prediction interval": {
            name: "{:.2f} to {:.2f}".format(*each.prediction) for name, each in measures.items()
        },
    }
)

# %% [markdown]
# The AUC is similar everywhere, so a study of the AUC alone would miss the problem. [Net benefit](glossary.md#Net-benefit) at 30% is positive on
# average. But in a new country, the model could be no better than reviewing nobody.
#
# With few centres, τ is very uncertain and *t* is large. The next cell fits a heart disease model in Cleveland, and pools its O/E from only
# three other hospitals.

# %% tags=["hide-input"]
# Pool O/E from three hospitals in the heart disease data.
heart = tk.datasets.heart_disease()
at_home = heart["site"] == "cleveland"
heart_model = smf.logit("disease ~ age + sex + C(cp)", heart[at_home]).fit(disp=False)
three = tk.pool_sites(
    {
        site: tk.oe_ratio(rows["disease"], heart_model.predict(rows))
        for site, rows in heart[~at_home].groupby("site")
    }
)
three

# %% [markdown]
# This prediction interval is too wide to guide a new hospital. With so few centres, show each centre's own result.

# %% [markdown]
# ### Going further: the lumped interval is too narrow
#
# <!-- slide: With clusters, the interval of the lumped O/E is wider
# A **cluster** is a group of similar patients. None of these intervals describes a new country.
# -->
# The lumped interval treated all the patients as independent. But patients in one centre are more alike than patients in different centres.
# Such a group is a [cluster](glossary.md#Cluster). If the study had included other centres, its lumped result could have been quite different.
#
# `tk.Binary` describes a yes-or-no outcome. With `cluster=`, the standard error comes from the differences between whole clusters.

# %% tags=["slide-code"]
print("No clusters:", lumped)
clustered = {}
for column in ["hospital", "country"]:
    outcome = tk.Binary(abroad["dead_6m"], cluster=abroad[column])
    clustered[column] = tk.oe_ratio(outcome, abroad["risk"])
    print(f"By {column}:", clustered[column])

# %% [markdown]
# The estimate stays the same, and the interval becomes wider. Hospitals in one country are also alike, so the countries are the right clusters
# here. Even the widest interval describes only the lumped O/E. It is not a prediction interval.

# %% [markdown]
# ### Going further: drift, and monitoring a model in use
#
# <!-- slide: Calibration can also change over time
# A model fitted to UK patients up to 1993 expects too many deaths in later years. The cause is not known.
# -->
# Patients and their care also change over time. The risks can then become less right, which is called
# [calibration drift](glossary.md#Calibration-drift). To look for drift, we fit the model to UK patients up to 1993, and test it in each later year.
# We leave out the few patients whose stroke has no named subtype.

# %% tags=["hide-input", "slide"]
# Fit the model to the early UK patients, and score it in each later year.
usual = uk[uk["subtype"] != "OTH"]  # too few early patients have this subtype
early = smf.logit(model.model.formula, usual[usual["year"] <= 1993]).fit(disp=False)
later = {
    year: {
        "O/E": tk.oe_ratio(rows["dead_6m"], early.predict(rows)),
        "AUC": tk.auc(rows["dead_6m"], early.predict(rows)),
    }
    for year, rows in usual[usual["year"] > 1993].groupby("year")
}
pd.DataFrame({year: {name: f"{x:.2f}" for name, x in row.items()} for year, row in later.items()}).T

# %% [markdown]
# Each later year had fewer deaths than expected, while the AUC hardly changed. These data do not show a clear trend from 1994 to 1996. They also
# do not show the cause. Care may have improved, but new hospitals joined the trial too. The early patients may also have had more
# deaths by chance, which would make the model's risks too high in every later year.
#
# So a hospital should *monitor* a model that it uses. Decide beforehand how often to compare observed and expected deaths, what will start an
# investigation, and who will act. You will try a rule for this in the lab.
#
# Investigate before you recalibrate. If the specialist reviews prevent deaths, then using the model will itself lower O/E.

# %% [markdown]
# ## 5. Conclude
#
# <!-- slide: Verdict: the claim is rejected -->
# Here is the result, written as it would be in a paper.

# %% tags=["hide-input", "slide"]
# Write the conclusion.
clearly_outside = sum(each.upper < MARGIN[0] or each.lower > MARGIN[1] for each in real.values())
say(f"""
    We validated a UK model of death after stroke in {len(abroad):,} patients from 16 countries, treated in the 1990s. The random-effects
    average of O/E was {pooled:.2f}, with a tau of {pooled.tau:.2f} on the log scale. The approximate 95% prediction interval for a new
    country was {pooled.prediction[0]:.2f} to {pooled.prediction[1]:.2f}.

    This interval is far wider than the margin of 0.8 to 1.25. In {clearly_outside} countries, the whole confidence interval was outside the margin.
    **The claim is rejected.** A new country should check the calibration in its own patients before it uses these risks.
""")

# %% [markdown]
# ## Key points
#
# - One result for all patients together can hide large errors in single centres.
# - Centres' estimates differ because of random error and because of real differences. Tau measures the real differences.
# - The confidence interval describes the average centre. The prediction interval describes a new centre, and is approximate.
# - More centres make the average more precise, but do not remove the differences between centres.
#
# Next: [lab 16](../labs/16_many_centres.ipynb), in which you ask whether a model will help decisions at the next hospital.

# %% [markdown]
# ## Common pitfalls
#
# **Giving a new hospital the confidence interval of the average.** The hospital needs the prediction interval.
#
# **Reading I² as the size of the differences.** With very large centres, I² can be near 100% although the differences are too small to matter.
#
# **Reading a tau of 0 as "the centres are alike".** With few or small centres, the estimate can be 0 although the centres differ.
#
# **Ranking centres by O/E.** A high O/E can come from random error, or from patients who are more ill in ways that the model omits.
#
# **Using a prediction interval for countries at one hospital.** Hospitals also differ within a country, so one hospital's range is usually wider.
#
# **Leaving out small centres without checking.** We did so to keep the figures simple. A real study should include them, or show that the
# conclusion stays the same.
#
# **Pooling centres that have very few deaths.** With fewer than about ten deaths in each centre, this lesson's method gives an average O/E
# that is too high. A model of the counts themselves, such as a Poisson regression with random effects, is better then.

# %% [markdown]
# ## Further reading
#
# - Debray TPA, Damen JAAG, Snell KIE, et al. A guide to systematic review and meta-analysis of prediction model performance. *BMJ* 2017;356:i6460.
# - Riley RD, Higgins JPT, Deeks JJ. Interpretation of random effects meta-analyses. *BMJ* 2011;342:d549.
# - Van Calster B, Steyerberg EW, Wynants L, van Smeden M. There is no such thing as a validated prediction model. *BMC Med* 2023;21:70.
# - Davis SE, Lasko TA, Chen G, Siew ED, Matheny ME. Calibration drift in regression and machine learning models for acute kidney injury. *J Am Med Inform Assoc* 2017;24:1052–1061.
# - Sandercock PAG, Niewada M, Członkowska A, for the International Stroke Trial Collaborative Group. The International Stroke Trial database. *Trials* 2011;12:101. The source of the stroke data (ODC-By 1.0).
# - The heart disease data were collected by Janosi, Steinbrunn, Pfisterer and Detrano (UCI Machine Learning Repository, CC BY 4.0).

# %% [markdown]
# ## Session info

# %% tags=["nbval-ignore-output"]
session_info()
