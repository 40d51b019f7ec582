"""What each trial mix is for, in a sentence."""

from __future__ import annotations

from itertools import combinations

import numpy as np
import pandas as pd

from core.common import units
from core.common.messages import msg
from core.common.text import listed
from core.design.quantities import Quantity
from core.materials.schema import STRENGTH, Input, in_sentence
from core.trials.bounds import Bounds
from core.trials.improvement import CHANCE, CHANCE_BETTER
from core.trials.limits import Finding, checks
from core.trials.series import Series

_FAR = 0.2  # of an input's range: a smaller difference from a test settles little


def purposes(series: Series, found: Finding, system: units.System) -> list[str]:
    """A sentence for each mix of the next round."""
    if series.bounds is None:
        return _of_bracket(series, found.next_mixes)
    if CHANCE in found.next_mixes:
        return [_of_improvement(series, found, mix, system) for _, mix in found.next_mixes.iterrows()]
    return _of_exploring(series.inputs, series.bounds, found.next_mixes, found.tests, system)


def _of_bracket(series: Series, mixes: pd.DataFrame) -> list[str]:
    """Without figures in a unit, as the lab may yet choose other specimens."""
    assert series.strength
    found, limits, shares = [], checks(series, mixes), mixes[STRENGTH] / series.strength.required
    for place, share in enumerate(shares):
        broken = [it.limit.label for it in limits if np.broadcast_to(it.shortfall, len(mixes))[place] > 0]
        if broken:
            found.append(
                msg(
                    "trial_beyond_limit",
                    f"It only fixes the curve, as it is beyond the limit on {in_sentence(broken[0])}.",
                )
            )
        elif place == 0 and len(mixes) > 1:
            found.append("The leanest mix shows how much binder you can save if your materials are strong.")
        elif place == len(mixes) - 1 and place and share > 1:
            weaker = round(100 * (1 - 1 / share))
            found.append(f"The richest mix still passes if it is up to {weaker} % weaker than expected.")
        elif place == len(mixes) // 2:
            found.append("This mix is expected to meet the specification with the least binder.")
        else:
            found.append("It fixes the curve between the leanest and the richest mix.")
    return found


def _of_improvement(series: Series, found: Finding, mix: pd.Series, system: units.System) -> str:
    named = [*(it.key for it in series.requirements if it.needs_margin), *series.spec.goals]
    items = [series.quantities[key] for key in dict.fromkeys(named) if pd.notna(mix.get(key))][:3]
    expected = listed(
        f"{in_sentence(it.name(system))} {figure_text(it, mix[it.key], system)}" for it in items
    )
    chance = 5 * round(20 * mix[CHANCE_BETTER if found.design else CHANCE])
    odds = "a small chance" if chance < 5 else f"a chance of about {min(chance, 95)} %"
    if found.design:
        return f"It has {odds} to beat your best mix, and is expected at {expected}."
    if any(series.quantities[it.key].output for it in series.requirements):
        return f"It has {odds} to meet every limit, and is expected at {expected}."
    return f"It is among the most promising mixes, and is expected at {expected}."


def figure_text(item: Quantity, value: float, system: units.System) -> str:
    """A result or a total, with its unit."""
    return units.duration(value) if item.unit == "d" else units.shown(item.unit, system).text(value)


def _of_exploring(
    items: list[Input], bounds: Bounds, mixes: pd.DataFrame, known: pd.DataFrame, system: units.System
) -> list[str]:
    """From where each mix lies among the lab's tests."""
    spans = {key: high - low for key, (low, high) in bounds.ranges.items() if high > low}
    numeric = [item for item in items if item.key in spans]
    known = known.reindex(columns=[item.key for item in items])
    named: set[tuple[str, ...]] = set()  # so that the mixes of a series name different questions
    found = []
    for _, mix in mixes.iterrows():
        given = [item for item in numeric if pd.notna(mix[item.key])]
        if known.empty:
            found.append(_first_result(given, bounds, mix, system))
            continue
        gaps = {it.key: ((known[it.key] - mix[it.key]).abs() / spans[it.key]).fillna(1) for it in given}
        found.append(
            _new_value(items, spans, mix, known, named, system)
            or _new_pair(given, gaps, mix, named, system)
            or _between_tests(given, gaps, mix, system)
        )
    return found


def _value_text(item: Input, mix: pd.Series, system: units.System) -> str:
    return f"{in_sentence(item.label)} {item.text(mix[item.key], system)}"


def _first_result(items: list[Input], bounds: Bounds, mix: pd.Series, system: units.System) -> str:
    def from_middle(item: Input) -> float:
        low, high = bounds.ranges[item.key]
        return float(abs((mix[item.key] - low) / (high - low) - 0.5))

    extreme = [_value_text(item, mix, system) for item in sorted(items, key=from_middle, reverse=True)[:2]]
    return f"It gives a first result for your materials with {listed(extreme or ['these choices'])}."


def _new_value(
    items: list[Input],
    spans: dict[str, float],
    mix: pd.Series,
    known: pd.DataFrame,
    named: set[tuple[str, ...]],
    system: units.System,
) -> str:
    """The sentence for a choice that was never tested, or for a value well beyond the tested ones."""
    for item in items:
        value, tested = mix[item.key], known[item.key].dropna()
        if pd.isna(value) or tested.empty:
            continue
        if item.is_choice:
            question, is_new = (item.key, value), value not in set(tested)
        else:
            beyond = max(tested.min() - value, value - tested.max())
            question = item.key, "above" if value > tested.max() else "below"
            is_new = beyond >= _FAR * spans.get(item.key, 0) and beyond > 0
        if is_new and question not in named:
            named.add(question)
            return f"It shows the effect of {_value_text(item, mix, system)}, which is beyond your tests."
    return ""


def _new_pair(
    items: list[Input],
    gaps: dict[str, pd.Series],
    mix: pd.Series,
    named: set[tuple[str, ...]],
    system: units.System,
) -> str:
    """The sentence for the two inputs whose values together are furthest from every test."""
    distances = {
        (one, other): float(np.maximum(gaps[one.key], gaps[other.key]).min())
        for one, other in combinations(items, 2)
    }
    far = [pair for pair, distance in distances.items() if distance >= _FAR]
    if not far:
        return ""
    pair = max(far, key=lambda pair: ((pair[0].key, pair[1].key) not in named, distances[pair]))
    named.add((pair[0].key, pair[1].key))
    both = listed(_value_text(item, mix, system) for item in pair)
    return msg("trial_of_interaction", f"It shows how {both} act together. None of your tests is near both.")


def _between_tests(
    items: list[Input], gaps: dict[str, pd.Series], mix: pd.Series, system: units.System
) -> str:
    if not items:
        return "It tests another combination of your choices."
    table = pd.DataFrame(gaps)
    key = table.loc[np.square(table).sum(axis=1).idxmin()].idxmax()
    value = _value_text(next(item for item in items if item.key == key), mix, system)
    return f"It checks the model between your tests, and differs from the nearest mainly by its {value}."
