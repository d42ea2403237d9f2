"""A value, its limits, and the arithmetic that carries them along.

An estimate's limits come from the first of these that applies:

1. A method of the measure's own, given as `limits`: the AUC, regression coefficients, a bootstrap.
2. The log scale, for a ratio such as O/E.
3. Score limits (`_numerics/limits.py`), for a measure at a threshold or in a small study.
4. The value plus or minus 1.96 standard errors.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol, Self, SupportsFloat

import numpy as np

from teachkit.inputs import HARD_LABELS, Array, Undefined

Z = 1.959963984540054  # the 97.5th percentile of the standard normal
Range = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)
PROPORTION = (0.0, 1.0)
NO_LIMITS = (math.nan, math.nan)
DIVIDED_BY_ZERO = "The divisor is an estimate of exactly 0, so the ratio has no value."
NOT_POOLING = "A sum or a mean is not pooling: see tk.pool_imputations and tk.pool_sites."


class People(Protocol):
    """What an estimate needs to know of those on whom it was measured. Every outcome is one."""

    index: Any

    @property
    def no_interval(self) -> str: ...

    @property
    def is_small(self) -> bool: ...

    def same_as(self, other: Any) -> bool: ...

    def variance(self, influence: Array) -> float: ...

    def widened(self, z: float) -> float: ...

    def score_margins(self, influence: Array, extremes: Array | None, z: float) -> Range: ...


class Estimate:
    """A measured value, with its standard error and 95% limits.

    An estimate knows each person's influence on it, so `new - old` on the same people has the
    right paired interval. `+`, `*` and `/` work in the same way, by the delta method. Arithmetic
    with a plain number carries the limits along. Comparisons and `round` use the value alone.

    Measures make estimates. To make one from a published result, give `value`, and either
    `se` or `limits`.

    Parameters
    ----------
    value : float
    se : float, optional
        The standard error. Without it, or `influence`, there are no limits.
    log_scale : bool
        Whether the limits are symmetric on the log scale, as suits a ratio.
    bounds : pair of floats
        The lowest and highest values that the measure can take.
    note : str
        Why the interval is missing or unstable.
    people : Binary or Survival, optional
        The outcome of those on whom it was measured.
    influence : function, optional
        Returns each person's influence: about n times the change that their presence makes.
    extremes : array, optional
        For a measure that counts people: the least and greatest influence that a case (first row)
        and a control could have, whether or not the sample holds such a person.
    limits : pair of floats or function, optional
        The 95% limits, or a function that returns them, for a measure with a method of its own.

    Attributes
    ----------
    value, se, lower, upper : float
        The limits are NaN where no valid interval exists, and `note` then says why.

    Examples
    --------
    >>> oe = tk.Estimate(0.8, se=0.1, log_scale=True)
    >>> oe
    0.800 (95% CI 0.626 to 1.022)
    >>> print(f"{100 * oe:.0f}")
    80 (95% CI 63 to 102)
    >>> oe < 1, round(oe, 1)
    (True, 0.8)
    """

    __array_ufunc__ = None  # makes numpy numbers defer to the operators below

    def __init__(
        self,
        value: float,
        *,
        se: float | None = None,
        log_scale: bool = False,
        bounds: Range = UNBOUNDED,
        note: str = "",
        people: People | None = None,
        influence: Callable[[], Array] | None = None,
        extremes: Array | None = None,
        limits: Range | Callable[[], Range] | None = None,
    ) -> None:
        self.value = float(value)
        if limits is not None and not callable(limits):
            lower, upper = map(float, limits)
            if lower > self.value or upper < self.value:
                raise ValueError(f"Expected limits on either side of {value}, but got {limits}.")
            limits = _Known((lower, upper))
        self.log_scale = log_scale
        self.bounds = (0.0, math.inf) if log_scale else bounds
        self.note = note
        self.people = people
        self.extremes = extremes
        # Functions, so that a bootstrap, which wants only values, does not pay for the rest.
        self._find_influence = influence
        self._find_limits = limits
        self._given_se = se
        if people is not None and people.no_interval:
            self._given_se = math.nan
            self._find_limits = self.extremes = None
            self.note = people.no_interval

    @cached_property
    def influence(self) -> Array:
        """About n times the change in `value` that each person's presence makes."""
        if self._find_influence is None:
            raise ValueError("This estimate does not know each person's influence.")
        return self._find_influence()

    @cached_property
    def se(self) -> float:
        """The standard error."""
        if self._given_se is not None:
            return self._given_se
        if self.people is None or self._find_influence is None:
            return math.nan
        return math.sqrt(self.people.variance(self.influence))

    @property
    def lower(self) -> float:
        """The lower 95% limit."""
        return self._limits[0]

    @property
    def upper(self) -> float:
        """The upper 95% limit."""
        return self._limits[1]

    @cached_property
    def _limits(self) -> Range:
        lower, upper = self._find_limits() if self._find_limits else self._limits_at(Z)
        return max(lower, self.bounds[0]), min(upper, self.bounds[1])

    def _limits_at(self, z: float) -> Range:
        if math.isnan(self.se) and self.extremes is None:
            return NO_LIMITS
        if self.people is not None:
            z = self.people.widened(z)
        if self.log_scale:
            factor = math.exp(z * self.se / self.value)
            return self.value / factor, self.value * factor
        below = above = z * self.se
        if self.people is not None and self._has_score_limits:
            below, above = self.people.score_margins(self.influence, self.extremes, z)
        return self.value - below, self.value + above

    @property
    def _has_score_limits(self) -> bool:
        """A count can rest on a few people in any study, and all else does in a small one."""
        if self.people is None or self._find_influence is None:
            return False
        return self.extremes is not None or self.people.is_small

    @property
    def _shows_no_spread(self) -> bool:
        """A perfect AUC has no influences, so only its own limits say how uncertain it is."""
        at_a_bound = min(self.value - self.bounds[0], self.bounds[1] - self.value) < 1e-12
        return at_a_bound and self.extremes is None and self._find_limits is not None

    def replace(self, **changes: Any) -> Estimate:
        """The same value and influences, with other parameters.

        Parameters
        ----------
        **changes
            Any of `bounds`, `log_scale`, `note`, `se`, `extremes` and `limits`.

        Returns
        -------
        Estimate
        """
        kept: dict[str, Any] = {
            "se": self._given_se,
            "bounds": self.bounds,
            "note": self.note,
            "people": self.people,
            "influence": self._find_influence,
            "extremes": self.extremes,
            "log_scale": self.log_scale,
            "limits": self._find_limits,
        }
        return Estimate(self.value, **(kept | changes))

    def detached(self) -> Self:
        """The same numbers without the data on each person, which are large and allow pairing.

        Returns
        -------
        Estimate
        """
        light = object.__new__(type(self))
        vars(light).update(vars(self), se=self.se, _limits=self._limits)
        vars(light).pop("influence", None)
        light._given_se, light._find_limits = self.se, _Known(self._limits)
        light.people = light.extremes = light._find_influence = None
        return light

    def __getstate__(self) -> dict[str, Any]:
        """Functions cannot be pickled, so their results are stored in their place."""
        state = vars(self).copy()
        if self._find_influence is not None:
            state["_find_influence"] = _Known(self.influence)
        if self._find_limits is not None:
            state["_find_limits"] = _Known(self._limits)
        return state

    def to_dict(self) -> dict[str, Any]:
        """A row for a table.

        Returns
        -------
        dict
            With the keys estimate, se, lower, upper and note.
        """
        limits = {"se": self.se, "lower": self.lower, "upper": self.upper}
        return {"estimate": self.value, **limits, "note": self.note}

    def _rescaled(self, factor: float, shift: float = 0) -> Estimate:
        """factor * self + shift. The limits and the bounds move in just the same way."""

        def moved(ends: Range) -> Range:
            low, high = (factor * end + shift if factor else shift for end in ends)
            return (low, high) if factor > 0 else (high, low)

        kind = Difference if isinstance(self, Difference) and shift == 0 else Estimate
        return kind(
            factor * self.value + shift,
            se=None if self._given_se is None else abs(factor) * self._given_se,
            bounds=moved(self.bounds),
            note=self.note,
            people=self.people,
            influence=(lambda: factor * self.influence) if self._find_influence else None,
            extremes=None if self.extremes is None else np.sort(factor * self.extremes),
            limits=(lambda: moved(self._limits)) if self._find_limits or self.log_scale else None,
        )

    def _combined(
        self, other: Estimate, value: float, slopes: Range, kind: type[Estimate], bounds: Range
    ) -> Estimate:
        """The delta method: influences add, each times the slope of the result in that estimate."""
        people = _shared_people(self, other)
        if self._find_influence is None or other._find_influence is None:
            return kind(value, people=people, note="No interval: bootstrap the result itself.")
        if self._shows_no_spread or other._shows_no_spread:
            total = _sum_by_margins(slopes[0] * self, slopes[1] * other, kind, value)
            total.people = people
            return total
        extremes = None
        if self.extremes is not None and other.extremes is not None:
            extremes = np.sort(slopes[0] * self.extremes) + np.sort(slopes[1] * other.extremes)
        return kind(
            value,
            bounds=bounds,
            note=self.note or other.note,
            people=people,
            influence=lambda: slopes[0] * self.influence + slopes[1] * other.influence,
            extremes=extremes,
        )

    def __add__(self, other: Estimate | float) -> Estimate:
        if not isinstance(other, Estimate):
            return self._rescaled(1, float(other))
        bounds = self.bounds[0] + other.bounds[0], self.bounds[1] + other.bounds[1]
        return self._combined(other, self.value + other.value, (1, 1), Estimate, bounds)

    def __sub__(self, other: Estimate | float) -> Estimate:
        if not isinstance(other, Estimate):
            return self._rescaled(1, -float(other))
        bounds = self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]
        return self._combined(other, self.value - other.value, (1, -1), Difference, bounds)

    def __rsub__(self, other: float) -> Estimate:
        return self._rescaled(-1, float(other))

    def __mul__(self, other: Estimate | float) -> Estimate:
        if not isinstance(other, Estimate):
            return self._rescaled(float(other))
        slopes = other.value, self.value
        return self._combined(other, self.value * other.value, slopes, Estimate, UNBOUNDED)

    def __truediv__(self, other: Estimate | float) -> Estimate:
        if not isinstance(other, Estimate):
            return self._rescaled(1 / float(other))
        if other.value == 0:
            raise Undefined(DIVIDED_BY_ZERO)
        ratio = self.value / other.value
        slopes = 1 / other.value, -ratio / other.value
        return self._combined(other, ratio, slopes, Estimate, UNBOUNDED)

    def __rtruediv__(self, other: float) -> Estimate:
        if self.value == 0:
            raise Undefined(DIVIDED_BY_ZERO)
        if self.lower <= 0 <= self.upper:
            note = "No interval: that of the divisor includes 0."
            return Estimate(other / self.value, people=self.people, note=note)
        tangent = self._rescaled(-other / self.value**2, 2 * other / self.value)
        lower, upper = sorted([other / self.lower, other / self.upper])
        return tangent.replace(bounds=UNBOUNDED, limits=_Known((lower, upper)))

    def __neg__(self) -> Estimate:
        return self._rescaled(-1)

    def __radd__(self, other: float) -> Estimate:
        if type(other) is int and other == 0:  # as `sum` begins
            return self._rescaled(1).replace(note=self.note or NOT_POOLING)
        return self + other

    __rmul__ = __mul__

    def item(self) -> float:
        """The value alone. scikit-learn's scorers ask for it by this name.

        Returns
        -------
        float
        """
        if self.note == HARD_LABELS:
            warnings.warn(
                f'{HARD_LABELS} In make_scorer, add response_method="predict_proba".', stacklevel=2
            )
        return self.value

    def __float__(self) -> float:
        return self.value

    def __abs__(self) -> float:
        return abs(self.value)

    def __round__(self, digits: int | None = None) -> float:
        return round(self.value, digits)

    def __lt__(self, other: SupportsFloat) -> bool:
        return self.value < float(other)

    def __le__(self, other: SupportsFloat) -> bool:
        return self.value <= float(other)

    def __gt__(self, other: SupportsFloat) -> bool:
        return self.value > float(other)

    def __ge__(self, other: SupportsFloat) -> bool:
        return self.value >= float(other)

    def __format__(self, spec: str) -> str:
        """`f"{estimate:.1%}"` formats the value and both limits."""
        spec = spec or f".{self.decimals()}f"
        if spec.startswith("."):
            spec = "z" + spec  # no minus sign on a number that rounds to zero
        if math.isnan(self.lower):
            return format(self.value, spec)
        return f"{self.value:{spec}} (95% CI {self.lower:{spec}} to {self.upper:{spec}})"

    def decimals(self) -> int:
        """Three, or as many as it takes to show the uncertainty, or else the value."""
        size = (self.upper - self.lower) / (2 * Z) if self.upper > self.lower else abs(self.value)
        return max(3, math.ceil(-math.log10(size))) if 1e-10 < size < 1 else 3

    def __repr__(self) -> str:
        return f"{self}  [{self.note}]" if self.note else f"{self}"


class _Known:
    """A function that returns a stored result. Unlike a lambda, it can be pickled."""

    def __init__(self, result: Any) -> None:
        self.result = result

    def __call__(self) -> Any:
        return self.result


def _shared_people(first: Estimate, second: Estimate) -> People:
    if first.people is None or second.people is None:
        raise ValueError(
            "One of these estimates holds no data on its people, so they cannot be paired. If they "
            "are the same people, compute both from the outcome and risks. Only for cohorts that "
            "share nobody, use tk.independent_difference(first, second)."
        )
    if not first.people.same_as(second.people):
        raise ValueError(
            "These estimates are not on the same people (their outcomes, sampling or indexes "
            "differ), so they cannot be paired. For cohorts that share nobody, use "
            "tk.independent_difference(first, second)."
        )
    return second.people if first.people.index is None else first.people


class Difference(Estimate):
    """One estimate minus another."""

    @cached_property
    def p_value(self) -> float:
        """Two-sided, against no difference. It is below 0.05 when the interval excludes 0.

        It is not valid on the rows that fitted the models.
        """
        from scipy.optimize import brentq

        if math.isnan(self.lower):
            return math.nan
        if abs(self.value) < 1e-12:
            return 1.0
        towards_zero = 0 if self.value > 0 else 1
        margin = abs(self.value - self._limits[towards_zero])
        z = Z * abs(self.value) / margin if margin else math.inf
        uses_t = self.people is not None and self.people.widened(Z) > Z
        if self._has_score_limits or (uses_t and self._find_limits is None):

            def nearer_limit(z: float) -> float:
                return self._limits_at(z)[towards_zero] / self.value

            z = brentq(nearer_limit, 1e-6, 40) if nearer_limit(40) < 0 < nearer_limit(1e-6) else z
        return math.erfc(z / math.sqrt(2))


def independent_difference(first: Estimate, second: Estimate) -> Estimate:
    """One estimate minus another, measured in cohorts that share nobody.

    The variances add. Each limit combines the two estimates' own margins on that side, as the
    root of their sum of squares (Newcombe, 1998), so it stays right for small cohorts.

    Parameters
    ----------
    first, second : Estimate

    Returns
    -------
    Estimate
        `first` minus `second`, which also has a `p_value`.

    Examples
    --------
    >>> tk.independent_difference(tk.Estimate(0.8, se=0.03), tk.Estimate(0.7, se=0.04))
    0.100 (95% CI 0.002 to 0.198)
    """
    return correlated_difference(first, second, correlation=0)


def correlated_difference(first: Estimate, second: Estimate, correlation: float) -> Estimate:
    """As `independent_difference`, with Newcombe's (1998) allowance for a correlation."""
    return _sum_by_margins(first, -second, Difference, first.value - second.value, -correlation)


def _sum_by_margins(
    first: Estimate, second: Estimate, kind: type[Estimate], value: float, correlation: float = 0
) -> Estimate:
    def combined(one: float, other: float) -> float:
        shared = 2 * correlation * one * other if correlation else 0  # a margin may be infinite
        return math.sqrt(max(one**2 + other**2 + shared, 0))

    below = combined(first.value - first.lower, second.value - second.lower)
    above = combined(first.upper - first.value, second.upper - second.value)
    return kind(
        value,
        se=combined(first.se, second.se),
        note=first.note or second.note,
        limits=_Known((value - below, value + above)),
    )


def estimate_or_reason(measure: Callable[..., SupportsFloat], *arguments: Any) -> Estimate:
    """The measure's result or, where the data do not determine it, NaN with a note of why."""
    try:
        result = measure(*arguments)
    except Undefined as reason:
        return Estimate(math.nan, note=str(reason))
    return result if isinstance(result, Estimate) else Estimate(float(result))
