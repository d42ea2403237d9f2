"""Coverage in sampled, clustered, imputed and pooled studies (docs/coverage.md).

python -m tests.benchmarks.designs [studies|sites] [--repetitions 2000]
"""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import teachkit as tk
from teachkit.estimate import estimate_or_reason
from tests.benchmarks.coverage import SEED, cell, summarise

PREVALENCE, SHIFTS = 0.1, np.array([0.9, 0.7])  # of two normal predictors, in cases


def people(n, generator, prevalence=PREVALENCE):
    """A case has the event by time 1. About a quarter of people are censored before that."""
    case = generator.random(n) < prevalence
    x = generator.normal(size=(n, 2)) + case[:, None] * SHIFTS
    time = np.where(case, generator.random(n), 2)
    leaves = generator.exponential(3.5, n)
    data = {"case": case, "first": x[:, 0], "second": x[:, 1], "time": np.minimum(time, leaves)}
    return pd.DataFrame(data | {"status": case & (time <= leaves)})


def measured(y, data):
    old = expit(logit(PREVALENCE) + SHIFTS[0] * (data["first"] - SHIFTS[0] / 2))
    new = expit(logit(old) + 1.3 * SHIFTS[1] * (data["second"] - SHIFTS[1] / 2))
    benefit = partial(tk.net_benefit, threshold=0.1)
    results = {}
    for name, measure in {"AUC": tk.auc, "Brier": tk.brier, "Net benefit": benefit}.items():
        results[name] = measure(y, new)
        results[f"Δ {name}"] = results[name] - measure(y, old)
    others = {"IPA": tk.ipa, "O/E": tk.oe_ratio, "Slope": tk.calibration_slope}
    results |= {name: estimate_or_reason(measure, y, new) for name, measure in others.items()}
    return results | {"Sensitivity": tk.true_positive_rate(y, new, 0.1)}


def outcome(data, censored, **design):
    if censored:
        return tk.Survival(data["time"], data["status"], 1, **design)
    return tk.Binary(data["case"], **design)


def case_control(generator):
    data = people(450, generator, prevalence=np.arange(450) < 150)
    return measured(tk.Binary(data["case"], prevalence=PREVALENCE), data)


def case_cohort(generator, censored=False, fixed_size=False):
    """Of 3,000 people, every case and a fifth of the rest."""
    data = people(3000, generator)
    event = data["status" if censored else "case"]
    chosen = generator.permutation(3000) < 600 if fixed_size else generator.random(3000) < 0.2
    data = data.assign(weight=np.where(event, 1, 5))[event | chosen]
    return measured(outcome(data, censored, weights=data["weight"]), data)


def in_clusters(generator, clusters, mean_size):
    """Clusters differ in size, in prevalence and in how the first predictor is measured."""
    sizes = np.ceil(mean_size * generator.lognormal(-0.125, 0.5, clusters)).astype(int)
    cluster = np.repeat(np.arange(clusters), sizes)
    prevalence = expit(logit(PREVALENCE) + generator.normal(0, 0.5, clusters))
    data = people(len(cluster), generator, prevalence[cluster]).assign(cluster=cluster)
    data["first"] += generator.normal(0, 0.3, clusters)[cluster]
    return data


def clustered(generator, clusters, mean_size, censored=False):
    data = in_clusters(generator, clusters, mean_size)
    return measured(outcome(data, censored, cluster=data["cluster"]), data)


def few_events(generator):
    """About ten events, in a sample whose weights are log-normal."""
    data = people(100, generator)
    while data["case"].sum() < 2:
        data = people(100, generator)
    return measured(tk.Binary(data["case"], weights=generator.lognormal(size=100)), data)


def imputed(generator):
    """About a third lack the second predictor, more often cases. Ten Bayesian imputations."""
    data = people(1500, generator)
    missing = generator.random(1500) < expit(-0.8 + 0.7 * data["first"] + 0.5 * data["case"])
    design = np.c_[np.ones(1500), data["first"], data["case"]]
    coef, (squares,), *_ = np.linalg.lstsq(design[~missing], data["second"][~missing])
    spread = np.linalg.inv(design[~missing].T @ design[~missing])
    y, results = tk.Binary(data["case"]), []
    for _ in range(10):
        variance = squares / generator.chisquare((~missing).sum() - 3)
        drawn = design @ generator.multivariate_normal(coef, variance * spread)
        drawn += generator.normal(0, np.sqrt(variance), 1500)
        results.append(measured(y, data.assign(second=data["second"].mask(missing, drawn))))
    return {name: tk.pool_imputations([each[name] for each in results]) for name in results[0]}


# Each study, and whether its population has clusters and its outcome is a Survival.
STUDIES = {
    "Case-control": (case_control, False, False),
    "Case-cohort": (case_cohort, False, False),
    "Case-cohort, censored": (partial(case_cohort, censored=True), False, True),
    "Fixed subcohort": (partial(case_cohort, fixed_size=True), False, False),
    "40 clusters": (partial(clustered, clusters=40, mean_size=50), True, False),
    "40, censored": (partial(clustered, clusters=40, mean_size=50, censored=True), True, True),
    "10 clusters": (partial(clustered, clusters=10, mean_size=200), True, False),
    "Ten events, wild weights": (few_events, False, False),
    "Imputed": (imputed, False, False),
}


def truths(has_clusters, censored):
    """From four million people, with no sampling and no censoring."""
    generator = np.random.default_rng(SEED + 1)
    data = in_clusters(generator, 700_000, 5) if has_clusters else people(4_000_000, generator)
    data = data.assign(time=np.where(data["case"], 0.5, 2), status=data["case"])
    return {name: each.value for name, each in measured(outcome(data, censored), data).items()}


def studies(repetitions):
    known = {kind: truths(*kind) for kind in {each[1:] for each in STUDIES.values()}}
    columns = {}
    for name, (study, *kind) in STUDIES.items():
        generator, truth = np.random.default_rng(SEED), known[tuple(kind)]
        results = (study(generator).items() for _ in range(repetitions))
        rows = ((m, truth[m], e.value, e.lower, e.upper) for each in results for m, e in each)
        columns[name] = summarise(rows).apply(cell, axis=1)
    return pd.DataFrame(columns)


def sites(repetitions):
    """A site's true O/E is log-normal. The prediction interval should hold that of one more."""
    rows = {}
    for tau in (0, 0.1, 0.3):
        for count, first_size in [(3, 1), (5, 1), (10, 1), (20, 1), (8, 100)]:
            generator, held = np.random.default_rng(SEED), []
            for _ in range(repetitions):
                *ratios, new_site = generator.lognormal(0, tau, count + 1)
                estimates = {}
                for site, ratio in enumerate(ratios):
                    risk = generator.uniform(
                        0.02, 0.3, generator.integers(200, 1000) * (1 if site else first_size)
                    )
                    estimates[site] = tk.oe_ratio(generator.random(len(risk)) < ratio * risk, risk)
                pooled = tk.pool_sites(estimates)
                low, high = pooled.prediction
                held.append([pooled.lower <= 1 <= pooled.upper, low <= new_site <= high])
            for name, share in zip(("Average", "New site"), np.mean(held, axis=0), strict=True):
                rows.setdefault(f"{name}, tau {tau}", {})[
                    f"{count} sites" + ", one huge" * (first_size > 1)
                ] = f"{100 * share:.1f}"
    return pd.DataFrame(rows).T.sort_index()


def small_sites(repetitions):
    """Twenty sites with exactly right risks. As in `leave_one_site_out`, each needs an event."""
    columns = {}
    for expected in (2, 5, 10, 20, 50):
        generator, results = np.random.default_rng(SEED), []
        for _ in range(repetitions):
            risks = generator.uniform(0.02, 0.18, (20, 10 * expected))
            outcomes = generator.random(risks.shape) < risks
            with_events = np.flatnonzero(outcomes.any(axis=1))
            pooled = tk.pool_sites({i: tk.oe_ratio(outcomes[i], risks[i]) for i in with_events})
            results.append([pooled.value, pooled.lower <= 1 <= pooled.upper])
        mean, held = np.mean(results, axis=0)
        columns[f"{expected} events"] = {"Mean O/E": f"{mean:.2f}", "Coverage": f"{100 * held:.1f}"}
    return pd.DataFrame(columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"studies": studies, "sites": sites, "small-sites": small_sites}
    parser.add_argument("part", choices=parts)
    parser.add_argument("--repetitions", type=int, default=2000)
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Cases are ranked below")  # by chance, with ten events
    table = parts[options.part](options.repetitions)
    for row in [["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()]:
        print("|", " | ".join(row), "|")
