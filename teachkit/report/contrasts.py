"""How a model's scores differ between two groups of people."""

import math
from collections.abc import Iterator

import numpy as np

from teachkit.estimate import Estimate, correlated_difference
from teachkit.inputs import Array
from teachkit.outcomes import Outcome
from teachkit.report.cells import COUNTS, EVERYONE, Cohort

Group = tuple[Cohort, Array]  # with a mask of its rows in the whole study


def _correlation(y: Outcome, groups: tuple[Group, Group], key: tuple[str, str]) -> float:
    """Between the two groups' estimates. It comes from the clusters that they share."""
    influences = np.zeros((2, len(y)))
    for influence, (cohort, rows) in zip(influences, groups, strict=True):
        influence[rows] = cohort.estimate(*key).influence
    (first, shared), (_, second) = y.covariance(influences)
    return shared / math.sqrt(first * second) if first * second > 0 else 0.0


def contrasts(y: Outcome, later: Group, first: Group) -> Iterator[tuple[tuple[str, str], Estimate]]:
    """Each score in the later group, minus that in the first."""
    may_share_clusters = all(each.y.sampling.cluster is not None for each, _ in (later, first))
    for key, estimate in later[0].cells.items():
        (row, model), other = key, first[0].cells[key]
        if row in (*COUNTS, "ICI") or model not in (EVERYONE, *first[0].risks):
            continue
        if math.isnan(estimate.value + other.value):
            yield key, Estimate(math.nan)  # the groups' own notes say why
            continue
        correlation = 0.0
        if may_share_clusters and not math.isnan(estimate.lower + other.lower):
            correlation = _correlation(y, (later, first), key)
        pair = estimate.replace(note=""), other.replace(note="")
        yield key, correlated_difference(*pair, correlation)
