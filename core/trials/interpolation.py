"""The lab's own strength curve through its trials, and the leanest mix between them that meets the class."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.design.result import EFFECTIVE_RATIO
from core.design.specification import SLUMP
from core.learners.gaussian_process.kernel import matern
from core.materials.schema import STRENGTH
from core.mixes.air import AIR_KEY
from core.mixes.strength_curve import StrengthCurve
from core.models.intervals import Z
from core.trials import bracket
from core.trials.entries import TRIAL, required_stage, result_fields, result_key, tests_of
from core.trials.limits import (
    EARLY,
    PASSES,
    SCATTER,
    Finding,
    as_design,
    keeps_limits,
    missed_air,
    with_totals,
)
from core.trials.series import Series

FEWEST_TRIALS = 3  # as the codes ask
MEASURED = "#measured"  # ends the key of a column with a trial's own result
# Standard deviations of ln f: of a lab's departure from the shape of the curve, and from the usual gain
# after 7 days.
_BEND, _GAIN = 0.03, 0.05
_BEND_LENGTH = 0.4  # in ln(water / effective binder)
_FAR = 2.5  # standard deviations from what the other results give
_ANY_GAIN = 0.2  # as _GAIN, but so wide that no cement or addition is taken for an error
# Without any one trial, a mix is at most this share short of the required mean, by _SURE standard deviations.
_MOST_SHORT, _SURE = 0.08, 2.0
_SAME_CEMENT = 0.1  # in the share of each cement
_ROUNDING = 1.005  # the factor on a ratio that rounding the masses may give
_STEPS = 80  # between two trials
_WORTHWHILE = 0.08  # of the binder
_WATER_FOR_SLUMP = 0.2  # kg/m³ for each mm, as ACI 211.1 adjusts a trial batch


class LabCurve:
    """The usual curve, moved by a lab's tests as a Gaussian process in the logarithm of strength."""

    def __init__(self, series: Series, tests: pd.DataFrame, any_gain: bool = False) -> None:
        """With `any_gain`, the lab's gain with age, and how that changes with the ratio, are left open."""
        self.usual, self._tests, self._any_gain = StrengthCurve.usual(series.material.inputs), tests, any_gain
        self._middle = np.log(self.usual.ratio(tests)).mean()
        misfit = np.log(tests[STRENGTH].to_numpy(float) / self.usual.strength(tests))
        self._level, covariance = misfit.mean(), self._covariance(tests, tests)
        self.scatter, self._misfit = SCATTER, misfit - self._level
        for _ in range(3):  # results that scatter more than tests do widen the margin
            self._inverse = np.linalg.inv(covariance + self.scatter**2 * np.eye(len(tests)))
            self._weights = self._inverse @ self._misfit
            residuals = self.scatter**2 * self._weights
            spare = self.scatter**2 * np.trace(self._inverse)
            self.scatter = max(SCATTER, float(np.sqrt((residuals @ residuals + SCATTER**2) / (spare + 1))))

    def outlier(self) -> tuple[int, bool] | None:
        """The label of the test that fits the others least, and whether it is too high. None if all fit."""
        covariance = self._covariance(self._tests, self._tests)
        inverse = np.linalg.inv(covariance + SCATTER**2 * np.eye(len(covariance)))
        scores = (inverse @ self._misfit / np.sqrt(np.diag(inverse))).round(6)  # each against the others
        if np.abs(scores).max() <= _FAR:
            return None
        is_high = scores.max() >= -scores.min()
        return self._tests.index[scores.argmax() if is_high else scores.argmin()], is_high

    def at(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The mean strength in MPa, and its SD as a share of it."""
        cross = self._covariance(rows, self._tests)
        variance = np.diag(self._covariance(rows, rows)) - ((cross @ self._inverse) * cross).sum(axis=1)
        return self.usual.strength(rows) * np.exp(self._level + cross @ self._weights), np.sqrt(variance)

    def least_without_one(self, rows: pd.DataFrame, z: np.ndarray) -> pd.DataFrame:
        """A column for each trial: the mean strength less z SD, in MPa, were that trial not known.

        Where leaving out only one of its results gives less, it is that figure.
        """
        (mean, sd), trials = self.at(rows), self._tests[TRIAL].to_numpy()
        shares, found = self._covariance(rows, self._tests) @ self._inverse, dict[int, np.ndarray]()
        for number in np.unique(trials):
            own, bounds = np.flatnonzero(trials == number), []
            for out in (own, *own[:, None]):
                undone = shares[:, out] @ np.linalg.inv(self._inverse[np.ix_(out, out)])
                variance = sd**2 + (undone * shares[:, out]).sum(axis=1)
                bounds.append(mean * np.exp(-undone @ self._weights[out] - z * np.sqrt(variance)))
            found[int(number)] = np.min(bounds, axis=0)
        return pd.DataFrame(found, rows.index)

    def _covariance(self, left: pd.DataFrame, right: pd.DataFrame) -> np.ndarray:
        x = [np.log(self.usual.ratio(it))[:, None] - self._middle for it in (left, right)]
        bend = _BEND**2 * matern(x[0] / _BEND_LENGTH, x[1] / _BEND_LENGTH)
        gain = _GAIN**2 + self._any_gain * _ANY_GAIN**2 * (1 + x[0] @ x[1].T)
        figures = self.usual.slopes(left) @ self.usual.covariance @ self.usual.slopes(right).T
        return np.asarray(figures + bend + gain * np.outer(_aged(left), _aged(right)))


def _aged(rows: pd.DataFrame) -> np.ndarray:
    """0 at 28 days, and −1 at 7."""
    return np.asarray(1 - np.sqrt(28 / rows["age"].to_numpy(float)))


def interpolated(series: Series, count: int) -> Finding:
    """What the trials show, with the `count` mixes of another round."""
    assert series.strength
    tests, age = tests_of(series), required_stage(series, "age")
    tests = tests[tests[STRENGTH] > 0]
    if tests.empty:
        return Finding()
    same = _has_latest_cement(series, tests)
    tests, other_cement = tests[same], tuple(map(int, tests[TRIAL][~same].unique()))
    tests[AIR_KEY] = tests.reindex(columns=[AIR_KEY])[AIR_KEY].fillna(series.air)
    names, doubtful, left_out = {it.key: it.label for it in result_fields(series)}, {}, list[int]()
    # A doubt never gives a leaner mix: a high result is left out, and a low one stays in.
    while outlier := (open_gain := LabCurve(series, tests, any_gain=True)).outlier():
        test = tests.loc[outlier[0]]
        doubtful[int(test[TRIAL])] = names[result_key(STRENGTH, test["age"])]
        if not outlier[1]:
            break
        tests, left_out = tests.drop(outlier[0]), [*left_out, int(test[TRIAL])]
    final = tests[tests["age"] == age]
    awaited = ({*tests[TRIAL]} - {*final[TRIAL]}) & {it.number for it in series.latest}
    provisional = bool(awaited) or len(final) < FEWEST_TRIALS
    all_ages = LabCurve(series, tests)
    curve, check = (all_ages, all_ages) if provisional else (LabCurve(series, final), open_gain)
    points = _points(series, tests if provisional else final, curve, age)
    z = float(ndtri(series.spec.chance / 100))

    def judged(mixes: pd.DataFrame, rounds: int = 0) -> pd.DataFrame:
        """With strengths, and whether each mix passes now, or is expected to after more `rounds`.

        A mix that would pass but for resting on one trial has that trial's number in "#alone".
        """
        passes, alone = keeps_limits(series, mixes), pd.Series(0, mixes.index)
        for it in series.requirements:
            item = series.quantities[it.key]
            if item.kind == "output" and item.output == STRENGTH:
                own = curve if item.number in (None, age) else all_ages
                rows = mixes.assign(age=item.number or age)
                value, sd = own.at(rows)
                left = (sd**-2 + rounds * FEWEST_TRIALS / SCATTER**2) ** -0.5
                passes &= it.sign * (value - it.required) >= z * left * value
                if it.least and not rounds and len(points) >= FEWEST_TRIALS:
                    # No mix is safer than the richest trial, so the user's confidence is enough for that one.
                    is_richest = curve.usual.ratio(mixes) < _ROUNDING * points[EFFECTIVE_RATIO].min()
                    least = check.least_without_one(rows, np.where(is_richest, z, max(z, _SURE)))
                    is_short = least.min(axis=1) < (1 - _MOST_SHORT) * it.required
                    alone = alone.mask(is_short, least.idxmin(axis=1))
                reach = Z * value * np.hypot(sd, own.scatter)
                ends = {"": value, "#sd": sd * value, "#low": value - reach, "#high": value + reach}
                mixes = mixes.assign(**{it.key + name: figure for name, figure in ends.items()})
            if item.output and it.needs_margin and not rounds:  # nor may a straight line between results fail
                passes &= ~(it.sign * (mixes[it.key + MEASURED] - it.required) < 0).to_numpy()
        return mixes.assign(**{PASSES: passes & (alone == 0), "#alone": alone.where(passes, 0)})

    workable = points[[not _slump_error(series, it) for it in points[SLUMP + MEASURED]]]
    for ends in (workable, points) if 0 < len(workable) < len(points) else (points,):
        between = judged(_between(series, ends))
        if (passing := between[between[PASSES]]).size:
            break
    chosen = passing.nsmallest(1, "binder")
    leaner = between[between["#alone"] > 0]
    if len(chosen):
        leaner = leaner[leaner["binder"] <= (1 - _WORTHWHILE) * chosen["binder"].iloc[0]]
    rows = points.iloc[[(points[STRENGTH + MEASURED] / series.strength.required - 1).abs().argmin()]]
    start = (chosen if len(chosen) else rows).iloc[0]
    water = start[list(curve.usual.waters)].sum()
    slump_error = _slump_error(series, start[SLUMP + MEASURED])
    line = bracket.varied(
        series, start[list(series.keys)].to_dict(), 1 - _WATER_FOR_SLUMP * slump_error / water
    )
    line = judged(line.assign(**{AIR_KEY: start[AIR_KEY]}), rounds=1)
    found = Finding(
        provisional=provisional,
        tests=points,
        curve=judged(_between(series, points)).assign(**{EFFECTIVE_RATIO: curve.usual.ratio}),
        doubtful=doubtful,
        left_out=tuple(left_out),
        unconfirmed=int(leaner["#alone"].iloc[0]) if len(leaner) else None,
        other_cement=other_cement,
    )
    if line[PASSES].any():
        best = line[line[PASSES]].iloc[0]
        reach = float(np.clip(2 * best[f"{STRENGTH}#sd"] / best[STRENGTH], bracket.NARROWEST, bracket.WIDEST))
        mixes = bracket.spread(line, best.name, tuple(best[STRENGTH] * np.exp([-reach, reach])), count)
        gains = {
            key: min(float(best[key] - start[key]), 0) for key in ("binder", "cost", "gwp") if len(chosen)
        }
        saves = bool(gains) and -gains["binder"] >= _WORTHWHILE * start["binder"]
        mixes = mixes.assign(**{AIR_KEY: series.air})
        found = replace(
            found, next_mixes=mixes, gains=gains, worthwhile=not gains or saves or bool(slump_error)
        )
    if chosen.empty:
        return found
    for key in (key for key in series.quantities if key + MEASURED in chosen):
        chosen[key] = chosen.filter([key, key + MEASURED]).min(axis=1)  # the lower of curve and straight line
    basis = tuple(f"Trial {it:.0f}" for it in sorted({start["#from"], start["#to"]}))
    return replace(
        found,
        design=as_design(series, chosen.assign(**{AIR_KEY: series.air})),
        basis=basis,
        worthwhile=found.worthwhile or bool(missed_air(series, basis)),
    )


def cement_shares(series: Series, mixes: pd.DataFrame) -> pd.DataFrame:
    """Each cement as a share of all the cement."""
    cements = mixes.filter(series.proportioning.in_categories("cement"))
    return cements.div(cements.sum(axis=1), axis=0).fillna(0)


def _has_latest_cement(series: Series, tests: pd.DataFrame) -> pd.Series:
    """Whether each test is of the cement of the last trial. One curve cannot hold for two cements."""
    shares = cement_shares(series, tests)
    return (shares - shares.iloc[-1]).abs().le(_SAME_CEMENT).all(axis=1)


def _points(series: Series, tests: pd.DataFrame, curve: LabCurve, age: float) -> pd.DataFrame:
    """Each trial as it was batched, with its results, the leanest first.

    A strength that is not yet tested at the required age is carried forward from the nearest age.
    """
    nearest = tests.iloc[np.argsort(np.abs(np.log(tests["age"] / age)).to_numpy())].drop_duplicates(TRIAL)
    points = nearest[list(dict.fromkeys([TRIAL, *series.keys, AIR_KEY]))].copy()
    trials = {it.number: it for it in series.trials}
    for key, item in series.quantities.items():
        if item.kind == "output":
            stage = item.number or (
                required_stage(series, item.along) if item.along in series.stages else None
            )
            points[key + MEASURED] = [
                trials[it].value(result_key(item.output, stage)) for it in points[TRIAL]
            ]
    points[SLUMP + MEASURED] = points.get(SLUMP + MEASURED, np.nan)
    # A trial with too little air would flatter the mix.
    if series.air_entrained:
        points[AIR_KEY] = points[AIR_KEY].clip(lower=series.air)
    points[STRENGTH + MEASURED] = (
        nearest[STRENGTH] * curve.at(points.assign(age=age))[0] / curve.at(nearest)[0]
    )
    points[EARLY], points[EFFECTIVE_RATIO] = nearest["age"] != age, curve.usual.ratio(points)
    return points.sort_values(EFFECTIVE_RATIO, ascending=False, ignore_index=True)


def _between(series: Series, points: pd.DataFrame) -> pd.DataFrame:
    """The mixes on the straight lines from each trial to the next, with their totals."""
    places = np.linspace(0, len(points) - 1, min(_STEPS * (len(points) - 1), 600) + 1).round(9)
    first, last = (points.iloc[it(places).astype(int)].reset_index(drop=True) for it in (np.floor, np.ceil))
    numbers = points.select_dtypes(float).columns
    mixes = first.assign(**(first[numbers] + (last[numbers] - first[numbers]).mul(places % 1, axis=0)))
    mixes = bracket.rounded(series, mixes).assign(**{"#from": first[TRIAL], "#to": last[TRIAL]})
    return with_totals(series, mixes.assign(**{AIR_KEY: series.air})).assign(**{AIR_KEY: mixes[AIR_KEY]})


def _slump_error(series: Series, slump: float) -> float:
    """In mm, from the middle of its class; 0 where the slump is inside the class, or unknown."""
    ends = [it for it in series.requirements if it.key == SLUMP]
    missed = any(it.sign * (slump - it.required) < 0 for it in ends)
    return float(slump - np.mean([it.required for it in ends])) if missed else 0.0
