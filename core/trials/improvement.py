"""For any material: the best mix tested so far, and the round with the greatest expected improvement on
it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.common import units
from core.common.errors import InputError
from core.common.text import counted
from core.datasets.mix_groups import mix_group_ids
from core.trials.bounds import mixes_within
from core.trials.entries import TRIAL, tests_of
from core.trials.exploring import most_informative, space_filling
from core.trials.limits import EARLY, PASSES, SCATTER, Finding, as_design, keeps_limits, with_totals
from core.trials.response import DRAWS, MIX, draws, measured
from core.trials.series import Series

CHANCE, CHANCE_BETTER = "#chance", "#better"  # columns: of meeting every limit, and of beating the best mix
_SLIP = 3  # a result beyond all the others by this factor may have a slipped decimal point
_POOL = 900  # mixes to choose from
_FEWEST = 2  # results, from which a model is fitted
_MOST_OWN, _MOST_PUBLISHED = 300, 200  # mixes that it is fitted to
_WORTHWHILE = 0.02  # of the objectives
_BATCHING = 0.05  # the share by which a real batch may be beyond the range of an ingredient
_SAME = 0.02  # of a condition's value, or 1 degree


def improved(series: Series, count: int, system: units.System = "SI") -> Finding:
    """Without a goal or without results, the next mixes spread over what is untested."""
    own = _tested_mixes(series, pd.concat([series.known, tests_of(series)], ignore_index=True))
    best = _best(series, own)
    pool = _pool(series, own, best, count, system)
    found = Finding(tests=own, doubtful=_doubtful(series, own, best))
    if len(best):
        number = best[TRIAL].iloc[0]
        found = replace(
            found,
            design=as_design(series, best),
            basis=() if pd.isna(number) else (f"Trial {number:.0f}",),
            provisional=bool(best[EARLY].iloc[0]) or number in found.doubtful,
            narrow=tuple(key for key, it in _narrow(series, best).items() if it.any()),
        )
    count = min(count, len(pool))
    if not count:
        return found
    others = _tested_mixes(series, series.published)
    tested = pd.concat(
        [own[-_MOST_OWN:], others.iloc[:: 1 + len(others) // _MOST_PUBLISHED]], ignore_index=True
    )
    is_own = np.arange(len(tested)) < min(len(own), _MOST_OWN)
    random, figures = np.random.default_rng(series.spec.seed), {}
    for key in _named(series):
        if not series.quantities[key].output:
            figures[key] = np.broadcast_to(pool[key].to_numpy(float), (DRAWS, len(pool)))
        elif (has := tested[key].notna().to_numpy()).sum() >= _FEWEST:
            results = tested[key].to_numpy(float)[has]
            figures[key] = draws(
                series, series.quantities[key], tested[has], results, is_own[has], pool, random
            )
    if not any(series.quantities[key].output for key in figures):
        known, mixes = pd.concat([own, series.planned()]), pool[list(series.keys)]
        chosen = (
            most_informative(series.material, mixes, known, count)
            if len(known)
            else space_filling(mixes, count)
        )
        return replace(found, next_mixes=pool.iloc[chosen])
    return _with_best_round(series, found, best, pool, figures, count)


def _with_best_round(
    series: Series,
    found: Finding,
    best: pd.DataFrame,
    pool: pd.DataFrame,
    figures: dict[str, np.ndarray],
    count: int,
) -> Finding:
    """Each pick adds most to the mean, over the draws, of the best score in the round.

    Until a mix passes, one that misses its limits by less counts as an improvement too.
    """
    scales = {key: float(np.abs(it).mean()) or 1.0 for key, it in figures.items()}
    merit, miss = _merit(series, figures, scales) + np.zeros((DRAWS, len(pool))), _miss(series, figures)
    floor = float(np.quantile(merit, 0.01)) - 0.1
    scores = np.where(miss > 0, floor - miss, np.maximum(merit, floor))
    so_far = floor - float(np.nan_to_num(_miss(series, found.tests[list(figures)]).min(), nan=1))
    if len(best):
        so_far = float(_merit(series, {key: best[key].iloc[0] for key in figures}, scales))
        scores = np.where(miss > 0, -np.inf, merit)
    reached, winners, chosen = np.full(DRAWS, so_far), np.full(DRAWS, -1), list[int]()
    # Where no draw improves, the mix that comes nearest is still the one to learn from.
    nearness = 1e-9 * np.quantile(merit - 3 * miss, 0.95, axis=0)
    for _ in range(count):
        gain = np.maximum(scores - reached[:, None], 0).mean(axis=0) + nearness
        gain[chosen] = -np.inf
        chosen.append(pick := int(gain.argmax()))
        winners[scores[:, pick] > reached] = pick
        reached = np.maximum(reached, scores[:, pick])
    expected = {key: np.median(it[:, chosen], axis=0) for key, it in figures.items()}
    chances = {
        CHANCE: (miss <= 0)[:, chosen].mean(axis=0),
        CHANCE_BETTER: (scores > so_far)[:, chosen].mean(axis=0),
    }
    gains = {
        key: float(((figures[key][np.arange(DRAWS), winners] - best[key].iloc[0]) * (winners >= 0)).mean())
        for key, goal in series.spec.goals.items()
        if len(best) and key in figures and goal.weight
    }
    return replace(
        found,
        next_mixes=pool.iloc[chosen].assign(**expected, **chances),
        gains=gains,
        worthwhile=best.empty or bool(found.narrow) or reached.mean() - so_far >= _WORTHWHILE,
    )


def _named(series: Series) -> list[str]:
    """The keys of the objectives, and of the limits on results."""
    limited = (it.key for it in series.requirements if series.quantities[it.key].output)
    return list(dict.fromkeys([*series.spec.goals, *limited]))


def _merit(series: Series, figures: Mapping[str, Any], scales: Mapping[str, float]) -> Any:
    """The weighted mean of the objectives, each as a share of its usual size. More is better."""
    goals = {key: it for key, it in series.spec.goals.items() if key in figures and it.weight}
    total = sum(it.weight for it in goals.values())
    return sum(
        (1 if it.most else -1) * it.weight / total * figures[key] / scales[key] for key, it in goals.items()
    )


def _miss(series: Series, figures: Mapping[str, Any] | pd.DataFrame) -> Any:
    """The sum of the shortfalls of the results, each as a share of its limit."""
    shortfalls = (
        np.maximum(it.sign * (it.required - figures[it.key]) / (abs(it.required) or 1), 0)
        for it in series.requirements
        if series.quantities[it.key].output and it.key in figures
    )
    return sum(shortfalls, 0 * figures[next(iter(figures))])


def _tested_mixes(series: Series, tests: pd.DataFrame) -> pd.DataFrame:
    """A row for each mix, with its totals and the results that the specification names."""
    tests = tests.reindex(columns=list(dict.fromkeys([*tests, TRIAL, *series.keys])))
    amounts = [
        it.key for it in series.inputs if it.kind == "ingredient" and not it.is_choice and it.usual is None
    ]
    tests[amounts] = tests[amounts].astype(float).fillna(0)
    conditions = [it.key for it in series.inputs if it.kind == "condition"]
    tests["#group"] = mix_group_ids(tests, series.inputs) if len(tests) else 0
    tests[MIX] = tests.groupby(["#group", *conditions], dropna=False, sort=False).ngroup()
    mixes = with_totals(series, tests.groupby(MIX)[[TRIAL, *series.keys]].first()).assign(**{EARLY: False})
    for key in _named(series):
        if series.quantities[key].output:
            mixes[key], early = measured(series, tests, series.quantities[key])
            mixes[EARLY] |= early.reindex(mixes.index, fill_value=False).astype(bool)
    return mixes


def _best(series: Series, own: pd.DataFrame) -> pd.DataFrame:
    """The best of the lab's mixes that met every limit under the conditions asked for, in one row or none.

    One that met them by a margin for a test's scatter comes first. Marks each of `own` that met them.
    """
    # A result that no mix has is named as not checked, but one of them must be there.
    figures = own[_named(series)].dropna(axis=1, how="all")
    own[PASSES] = False
    if not any(series.quantities[key].output for key in figures):
        return own[:0]
    own[PASSES] = (
        (_miss(series, figures) <= 1e-9) & figures.notna().all(axis=1) & keeps_limits(series, own, _BATCHING)
    )
    for item in (
        it for it in series.inputs if series.spec.fixed.get(it.key) is not None and it.kind != "property"
    ):
        tested, wanted = own[item.key], series.spec.fixed[item.key]
        same = (
            tested == wanted
            if item.is_choice
            else np.isclose(tested.astype(float), float(wanted or 0), _SAME, item.unit == "C")
        )
        own[PASSES] &= same | tested.isna()
    merit = _merit(series, dict(figures.items()), figures.abs().mean().replace(0, 1).to_dict())
    ranks = {"#clear": 1.0 - _narrow(series, own).any(axis=1), "#merit": np.asarray(merit, float)}
    return own.assign(**ranks)[own[PASSES]].nlargest(1, list(ranks))


def _narrow(series: Series, mixes: pd.DataFrame) -> pd.DataFrame:
    """For each limited result, whether a repeat of each mix's test could well miss the limit."""
    found, margin = pd.DataFrame(index=mixes.index), ndtri(series.spec.chance / 100) * SCATTER
    for it in (it for it in series.requirements if series.quantities[it.key].output):
        near = it.sign * (mixes[it.key] - it.required) < margin * mixes[it.key].abs()
        found[it.key] = near | found.get(it.key, False)
    return found


def _doubtful(series: Series, own: pd.DataFrame, best: pd.DataFrame) -> dict[int, str]:
    """Of the latest round and the best mix: the name of any result far beyond those of all other mixes."""
    found, numbers = {}, {*(it.number for it in series.latest), *best[TRIAL].dropna()}
    for item in (it for key in _named(series) if (it := series.quantities[key]).kind == "output"):
        ranked = own[own[item.key] > 0].sort_values(item.key)
        steps = ranked[item.key].to_numpy()[1:] / ranked[item.key].to_numpy()[:-1]
        for end in (0, -1) if len(steps) > _FEWEST else ():
            if steps[end] > _SLIP and (number := ranked[TRIAL].iloc[end]) in numbers:
                found[int(number)] = item.name()
    return found


def _pool(
    series: Series, own: pd.DataFrame, best: pd.DataFrame, count: int, system: units.System
) -> pd.DataFrame:
    """The mixes to choose from, with their totals: untested, and within the limits that need no test."""
    assert series.bounds
    keys, pool = list(series.keys), series.candidates
    if pool.empty:
        like = series.published if len(series.published) else series.known
        near = best[keys].iloc[0].to_dict() if len(best) else None
        pool = mixes_within(series.inputs, series.bounds, like, series.air, series.spec.seed, system, near)
    pool = with_totals(series, pool)
    pool = pool[
        keeps_limits(series, pool) & pool[[it for it in series.spec.goals if it in pool]].notna().all(axis=1)
    ]
    seen = pd.concat([own[keys], series.planned(), pool[keys]], ignore_index=True)
    seen = seen.map(lambda it: f"{it:.4g}" if isinstance(it, float | int) else it)
    pool = pool[~seen.duplicated().to_numpy()[len(seen) - len(pool) :]]
    if len(pool) < count and not series.round:
        advice = "Widen a range, or ease a limit." if series.candidates.empty else "Add mixes to the list."
        raise InputError(
            f"These limits allow only {counted(len(pool), 'distinct mix', 'distinct mixes')} that "
            f"you have not tested. {advice}",
            name="too_few_untested_mixes",
        )
    if len(pool) > (most := _POOL if series.candidates.empty else 2 * _POOL) and len(series.candidates):
        raise InputError(
            f"A round is chosen from at most {most:,} candidates, not {len(pool):,}.",
            name="too_many_candidates",
        )
    return pool[:most].reset_index(drop=True)


def results_by_trial(series: Series) -> pd.DataFrame:
    """The results that the specification names, as measured at their own age, in the order of the trials."""
    tests, found = tests_of(series), pd.DataFrame(index=[it.number for it in series.trials])
    for key in (key for key in _named(series) or series.outputs if series.quantities[key].output):
        values, early = measured(series, tests.assign(**{MIX: tests[TRIAL]}), series.quantities[key])
        found[key] = values[~early]
    return found
