"""One result from several: from imputed copies of a study, or from different sites."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from teachkit._numerics.limits import exact_student
from teachkit._numerics.pooling import between_site_variance, rubin_limits
from teachkit._numerics.regression import LOGIT
from teachkit.estimate import NO_LIMITS, UNBOUNDED, Difference, Estimate, Range, Z
from teachkit.inputs import Array, Undefined, listing

MOST_POOLED = 10_000
NUMBERS = ("estimate", "se", "lower", "upper")
Columns = dict[str, Array]  # by name; for a few sites, a DataFrame would cost more than the sums


class Scale(NamedTuple):
    """On which an estimate is most nearly normal."""

    to: Callable[[Any], Any]
    back: Callable[[Any], Any]
    slope: Callable[[Any], Any]  # of `to`
    bounds: Range


SCALES = {
    "plain": Scale(lambda x: x, lambda x: x, np.ones_like, UNBOUNDED),
    "log": Scale(np.log, np.exp, lambda x: 1 / x, (0, math.inf)),
    "logit": Scale(LOGIT.from_risk, LOGIT.to_risk, lambda x: 1 / x / (1 - x), (0, 1)),
    "logit of percent": Scale(
        lambda x: LOGIT.from_risk(x / 100),
        lambda x: 100 * LOGIT.to_risk(x),
        lambda x: 100 / x / (100 - x),
        (0, 100),
    ),
}


def scale_of(estimate: Estimate) -> str:
    """Logit for a proportion or an AUC, log for a ratio, and otherwise plain."""
    return next((name for name in SCALES if SCALES[name].bounds == estimate.bounds), "plain")


def _shared_scale(scales: Sequence[str]) -> str:
    if len(set(scales)) > 1:
        raise ValueError(
            f"Expected estimates of one measure, but their scales differ: {listing(set(scales))}."
        )
    return scales[0]


def pool_points(columns: Array, scale: str, z: float = Z) -> Array:
    """From rows of values and of their limits at `z`, the pooled value, se, lower and upper."""
    with np.errstate(all="ignore"):
        on_scale = SCALES[scale].to(columns)
    if np.isinf(on_scale).any():  # as for a sensitivity of 10 in 10
        return pool_points(columns, "plain", z)
    centre, se, low, high = rubin_limits(on_scale[0], on_scale[1], on_scale[2], z)
    value, low, high = SCALES[scale].back(np.array([centre, low, high]))
    return np.array([value, se / SCALES[scale].slope(value), low, high])


def pool_estimates(estimates: Sequence[Estimate]) -> Estimate:
    """`pool_imputations`, for estimates that are known to be of one measure."""
    if unknown := [each for each in estimates if math.isnan(each.value)]:
        reason = unknown[0].note and f"In {len(unknown)} imputations: {unknown[0].note}"
        return Estimate(math.nan, note=reason)
    columns = np.array([[each.value, each.lower, each.upper] for each in estimates]).T
    value, se, lower, upper = pool_points(columns, scale_of(estimates[0]))
    kind = Difference if isinstance(estimates[0], Difference) else Estimate
    note = next((each.note for each in estimates if each.note), "")
    return kind(value, se=se, bounds=estimates[0].bounds, note=note, limits=lambda: (lower, upper))


def pool_imputations(results: Sequence[Any]) -> Any:
    """One result from the same analysis of each imputed data set, by Rubin's (1987) rules.

    The estimate is the mean. Its variance is the mean variance within the imputations, plus
    (1 + 1 / m) times the variance between them. AUCs and proportions are pooled on the logit scale,
    and O/E on the log scale. To compare two models, subtract them in each imputation first.

    Parameters
    ----------
    results : list of Estimates, or of Reports
        One for each of the m imputations.

    Returns
    -------
    Estimate or Report

    Examples
    --------
    >>> tk.pool_imputations([tk.Estimate(value, se=0.02) for value in (0.70, 0.72, 0.74)])
    0.720 (95% CI 0.646 to 0.794)
    """
    from teachkit.report.report import Report, pool_reports  # which itself pools estimates

    results = list(results.values() if isinstance(results, Mapping) else results)
    if not 2 <= len(results) <= MOST_POOLED:
        raise ValueError(f"Expected from 2 to {MOST_POOLED:,} imputations, not {len(results)}.")
    if all(isinstance(each, Report) for each in results):
        return pool_reports(results)
    if not all(isinstance(each, Estimate) for each in results):
        kinds = listing({type(each).__name__ for each in results})
        raise ValueError(
            f"Expected only Estimates or only Reports, but got {kinds}. Pool each part of a "
            "result in turn, and do not take its .value first."
        )
    _shared_scale([scale_of(each) for each in results])
    return pool_estimates(results)


class PooledSites(Estimate):
    """The average over sites, with how much they differ. `pool_sites` lists the attributes."""

    tau: float
    i_squared: float
    prediction: Range
    scale: str
    _columns: Columns

    @cached_property
    def sites(self) -> pd.DataFrame:
        """One row for each site that was pooled."""
        return pd.DataFrame(self._columns).set_index("site").rename_axis(None)

    def __repr__(self) -> str:
        decimals = self.decimals()
        low, high = (f"{limit:z.{decimals}f}" for limit in self.prediction)
        reach = f"{low} to {high}" if len(self.sites) > 2 else "none, since it needs three sites"
        lines = [
            f"Average of {len(self.sites)} sites: {self}",
            f"95% prediction interval for a new site: {reach}",
            f"Between sites: tau {self.tau:.3g} on the {self.scale} scale, I² {self.i_squared:.0%}",
        ]
        return "\n".join([*lines, self.note]).strip()


def _table_of_sites(estimates: Mapping[Any, Estimate] | pd.DataFrame) -> Columns:
    """With the columns site, estimate, se, lower, upper and scale."""
    if isinstance(estimates, Mapping) and all(isinstance(e, Estimate) for e in estimates.values()):
        rows = [each.to_dict() | {"scale": scale_of(each)} for each in estimates.values()]
        site = {"site": np.fromiter(estimates, dtype=object)}
        return site | {x: np.array([row[x] for row in rows]) for x in [*NUMBERS, "note", "scale"]}
    columns = set(estimates.columns) if isinstance(estimates, pd.DataFrame) else set()
    if "estimate" not in columns or not ("se" in columns or {"lower", "upper"} <= columns):
        raise ValueError(
            'Expected Estimates by site, as in {"Oslo": tk.Estimate(0.8, se=0.02), ...}, or a '
            "table with the column estimate, and either se or lower and upper."
        )
    assert isinstance(estimates, pd.DataFrame)
    if "measure" in columns and estimates["measure"].nunique() > 1:
        raise ValueError(
            "Expected one measure. Choose it, as in table.query(\"measure == 'AUC'\")."
        )
    table = estimates.set_index("site") if "site" in columns else estimates
    table = table.reindex(columns=list(NUMBERS)).astype(float)
    table = table.assign(site=list(table.index), scale=np.asarray(estimates.get("scale", "plain")))
    return {name: column.to_numpy() for name, column in table.items()}


def _on_scale(table: Columns, scale: Scale) -> tuple[Array, Array]:
    """Each site's value and standard error.

    The limits stand in for a standard error that is not given, or that is far too small, as it is
    when a count has no spread. A value at a bound, such as 10 in 10, moves to their middle.
    """
    value, se, lower, upper = (table[name] for name in NUMBERS)
    low, high = scale.bounds
    value = np.where((value == low) | (value == high), (lower + upper) / 2, value)
    with np.errstate(all="ignore"):
        centre, ends = scale.to(value), scale.to(np.array([lower, upper]))
        margins = np.abs(ends - centre)
        finite = np.isfinite(margins)
        from_limits = margins.sum(axis=0, where=finite) / finite.sum(axis=0) / Z
        given = se * scale.slope(value)
    return centre, np.where(np.isnan(given) | (given < from_limits / 2), from_limits, given)


def pool_sites(
    estimates: Mapping[Any, Estimate] | pd.DataFrame, *, scale: str | None = None
) -> PooledSites:
    """The average of a measure over sites, and the range to expect at a new one.

    A random-effects model, fitted by REML, with the limits of Knapp and Hartung (2003). The
    prediction interval uses Student's t on k - 1 degrees of freedom, for k sites. It is too
    narrow when sites differ by about as much as their random errors. With under about ten events
    at each site, a pooled O/E is too high. Debray et al. (2017) explain the method and the scales.

    Parameters
    ----------
    estimates : dict or DataFrame
        Estimates by site; the rows of `leave_one_site_out` for one measure; or published results,
        in a table with the column estimate, and either se or lower and upper.
    scale : {"logit", "log", "plain", "logit of percent"}, optional
        Measures bring their own. For published results, give "logit" for an AUC and "log" for O/E.

    Returns
    -------
    Estimate
        It also has `prediction`, a pair of limits; `tau`, the standard deviation between sites on
        the `scale`; `i_squared`, the share of the spread that is not chance; and the `sites`.
        `plot_forest` draws it.

    Examples
    --------
    >>> published = {"Oslo": (0.78, 0.02), "Lyon": (0.70, 0.02), "Cork": (0.74, 0.03)}
    >>> aucs = {site: tk.Estimate(auc, se=se) for site, (auc, se) in published.items()}
    >>> pooled = tk.pool_sites(aucs, scale="logit")
    >>> round(pooled, 2), round(pooled.tau, 2)
    (0.74, 0.19)
    """
    table = _table_of_sites(estimates)
    if not 2 <= len(table["site"]) <= MOST_POOLED:
        raise ValueError(f"Expected from 2 to {MOST_POOLED:,} sites, but got {len(table['site'])}.")
    scales = table.pop("scale")[~np.isnan(table["estimate"])].tolist()
    name = scale or _shared_scale(scales or ["plain"])
    if name not in SCALES:
        raise ValueError(f"Expected scale= as one of {listing(SCALES)}, but got {name!r}.")
    on = SCALES[name]
    outside = (table["estimate"] < on.bounds[0]) | (table["estimate"] > on.bounds[1])
    if outside.any() or (table["se"] < 0).any() or (table["lower"] > table["upper"]).any():
        raise ValueError(
            f"Expected estimates from {on.bounds[0]} to {on.bounds[1]} on the {name} scale, with "
            "positive standard errors and each lower limit first. Write 78% as 0.78."
        )
    value, se = _on_scale(table, on)
    usable, note = np.isfinite(value) & np.isfinite(se) & (se > 0), ""
    if usable.sum() < 2:
        raise Undefined("Expected at least two sites with a standard error or limits.")
    if not usable.all():
        note = f"Left out, with no estimate or no interval: {listing(table['site'][~usable], 20)}."
        warnings.warn(note, stacklevel=2)
    for side, sign in (("lower", -1), ("upper", 1)):  # for drawing
        table[side] = np.where(np.isnan(table[side]), on.back(value + sign * Z * se), table[side])
    pooled = _random_effects(value[usable], se[usable] ** 2, on, note)
    pooled.scale, pooled._columns = name, {x: column[usable] for x, column in table.items()}
    return pooled


def _random_effects(value: Array, variance: Array, scale: Scale, note: str) -> PooledSites:
    sites, tau_squared = len(value), between_site_variance(value, variance)
    weight = 1 / (variance + tau_squared)
    mean = np.average(value, weights=weight)
    # Knapp and Hartung scale the variance by how far the sites really lie from the mean. If they
    # agree more closely than chance allows, that is too small, so the fixed-effect one is a floor.
    share = weight / weight.sum()
    variances = [(share * (value - mean) ** 2).sum() / (sites - 1), 1 / (1 / variance).sum()]
    if share.max() > 0.5 and sites > 2:
        # One site then sets the mean, and hides its own distance from it. The jackknife shows it.
        variances.append(((share * (value - mean) / (1 - share)) ** 2).sum())
    se = math.sqrt(max(variances))
    either_side = np.array([-1, 1]) * exact_student(Z, sites - 1)

    average = float(scale.back(mean))
    lower, upper = scale.back(mean + either_side * se).tolist()
    pooled = PooledSites(
        average, se=se / scale.slope(average), bounds=scale.bounds, note=note, limits=(lower, upper)
    )
    pooled.tau = math.sqrt(tau_squared)
    lower, upper = scale.back(mean + either_side * math.hypot(se, pooled.tau)).tolist()
    pooled.prediction = (lower, upper) if sites > 2 else NO_LIMITS
    # Higgins and Thompson (2002) compare tau² with a typical variance within a site.
    precision = 1 / variance
    typical = (sites - 1) * precision.sum() / (precision.sum() ** 2 - (precision**2).sum())
    pooled.i_squared = tau_squared / (tau_squared + typical)
    return pooled
