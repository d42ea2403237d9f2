"""How the people were sampled: with what weight, in which clusters, and whether by outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from teachkit._numerics.limits import exact_student
from teachkit._numerics.ranks import quantile, sum_before, sum_of_products
from teachkit.inputs import Array, Column, read_labels, read_weights

FEWEST_CLUSTERS = 5  # for an interval
DRAWN_AT_ONCE = 500_000  # people


@dataclass(frozen=True, eq=False)
class Sampling:
    """By default, each row is one person, who was sampled independently of the others."""

    weight: Array | None = None  # how many people of the population each row stands for
    cluster: Array | None = None  # 0, 1, 2, ...
    prevalence: float | None = None  # if it is known, and so has no sampling error

    @classmethod
    def read(cls, weights: Column, cluster: Column) -> "Sampling":
        codes = None if cluster is None else read_labels(cluster, "cluster")[0]
        if codes is not None and not codes.any():
            raise ValueError(
                "Expected at least two clusters. For one hospital, leave out cluster=."
            )
        return cls(None if weights is None else read_weights(weights), codes)

    def at_prevalence(self, prevalence: float, case: Array) -> "Sampling":
        """Reweighted, so that the cases make up this proportion of the whole."""
        if not isinstance(prevalence, Real) or not 0 < prevalence < 1:
            raise ValueError(
                f"Expected the prevalence as a number between 0 and 1, but got {prevalence!r}. "
                "Write 2% as 0.02."
            )
        sampled = self.mean(case)
        factor = np.where(case, prevalence / sampled, (1 - prevalence) / (1 - sampled))
        return Sampling(self.weigh(factor), self.cluster, float(prevalence))

    def take(self, rows: Array) -> "Sampling":
        """A subgroup keeps its weights, but its own prevalence is not known.

        If it lies within one cluster, it describes that cluster, whose people are independent.
        """
        weight = None if self.weight is None else self.weight[rows]
        cluster = None if self.cluster is None else pd.factorize(self.cluster[rows])[0]
        return Sampling(weight, cluster if cluster is not None and cluster.any() else None)

    @property
    def is_simple(self) -> bool:
        return self.weight is None and self.cluster is None

    def same_as(self, other: "Sampling") -> bool:
        names = ("weight", "cluster", "prevalence")
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)

    def __str__(self) -> str:
        parts = [f"in {self.clusters:,} clusters"] if self.cluster is not None else []
        if self.prevalence is not None:
            parts.append(f"weighted to a prevalence of {100 * self.prevalence:.3g}%")
        elif self.weight is not None:
            parts.append(f"with weights that add up to {self.weight.sum():,.6g}")
        return "".join(f", {part}" for part in parts)

    # Summaries of the population.

    def weigh(self, values: Any) -> Any:
        return values if self.weight is None else self.weight * values

    @cached_property
    def mean_weight(self) -> float:
        return 1.0 if self.weight is None else float(self.weight.mean())

    def mean(self, values: Array) -> float:
        return float(self.weigh(values).sum() / len(values) / self.mean_weight)

    def quantile(self, values: Array, shares: Column, method: str = "linear") -> Array:
        return quantile(values, shares, self.weight, method)

    # What the design does to uncertainty.

    @cached_property
    def _cluster_sizes(self) -> Array:
        assert self.cluster is not None
        return np.bincount(self.cluster, self.weight)

    @property
    def clusters(self) -> int:
        return len(self._cluster_sizes)

    @property
    def no_interval(self) -> str:
        if self.cluster is None or self.clusters >= FEWEST_CLUSTERS:
            return ""
        return f"No interval: {self.clusters} clusters are too few to show how clusters vary."

    def variance(self, centred: Array) -> float:
        """Of the mean of influences that add up to 0. A cluster counts as one observation."""
        n = len(centred)
        if self.cluster is None:
            return sum_of_products(centred, centred) / (n - 1) / n if n > 1 else np.nan
        totals = np.bincount(self.cluster, centred)
        # A cluster pulls the estimate towards itself by its share of the people, which shrinks its
        # total (Bell and McCaffrey, 2002). With equal sizes, this is the usual G / (G - 1).
        others = 1 - self._cluster_sizes / self._cluster_sizes.sum()
        return sum_of_products(totals, totals / others) / n**2

    def widened(self, z: float) -> float:
        """Student's t in place of z, since a variance from a few clusters is itself uncertain."""
        if self.cluster is None:
            return z
        return exact_student(z, max(effective_number(self._cluster_sizes) - 1, 1))

    def resamples(self, n: int, times: int, generator: np.random.Generator) -> Iterator[Array]:
        """The rows of each bootstrap resample. A cluster is drawn whole."""
        if self.cluster is None:
            at_a_time = max(DRAWN_AT_ONCE // n, 1)
            for done in range(0, times, at_a_time):
                yield from generator.integers(n, size=(min(at_a_time, times - done), n))
            return
        by_cluster, sizes = self.cluster.argsort(kind="stable"), np.bincount(self.cluster)
        starts = sum_before(sizes)
        for _ in range(times):
            drawn = generator.integers(self.clusters, size=self.clusters)
            shift = np.repeat(starts[drawn] - sum_before(sizes[drawn]), sizes[drawn])
            yield by_cluster[shift + np.arange(len(shift))]


def effective_number(weight: Array) -> float:
    """How many equally weighted people would give a mean as precise (Kish's formula)."""
    return float(weight.sum() ** 2 / sum_of_products(weight, weight)) if weight.any() else 0.0
