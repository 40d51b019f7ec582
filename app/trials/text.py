"""A series of trial mixes in plain words: what to do, what the results show, and whether to go on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from app.trials.purposes import figure_text
from core.common import units
from core.common.cells import TextRows
from core.common.messages import msg
from core.common.text import counted, listed
from core.design.quantities import Quantity
from core.design.specification import SLUMP
from core.materials.schema import STRENGTH, Value, in_sentence, is_blank
from core.materials.specimens import SPECIMEN_KEY, most_range, specimen_text
from core.mixes.air import AIR_KEY
from core.trials import entries
from core.trials.improvement import results_by_trial
from core.trials.interpolation import FEWEST_TRIALS, MEASURED
from core.trials.limits import Finding, class_checks, missed_air, with_totals
from core.trials.series import Series, Trial

CHOSEN = "This mix"
_MOST_COLUMNS = 7
_NEGLIGIBLE = 0.003  # of a figure
_AT_LIMIT = 0.01  # of a limit
_YIELD = 0.02  # a smaller difference between the measured and the calculated density is usual


@dataclass(frozen=True)
class Answer:
    headline: str
    sentence: str
    advice: str = ""  # on another round
    warnings: tuple[str, ...] = ()


def title(series: Series, system: units.System) -> str:
    """What the trials are for, as in "C30/37 XC4 S3"."""
    named = series.spec.name or series.spec.concrete.text(system)
    if not named and series.strength:
        named = f"{series.material.label}, {units.shown('MPa', system).text(series.strength.specified)}"
    return named or series.material.label


def hardened_keys(series: Series) -> set[str]:
    """The entries that a round waits for. Those of the fresh mix count only where there are no others."""
    keys = {it.key for it in entries.result_fields(series)}
    return keys - {*series.proportioning.rules.workability} or keys


def deciding_keys(series: Series) -> set[str]:
    """The entries that the answer rests on: those that a round waits for, and any limited fresh test."""
    return hardened_keys(series) | {*series.spec.goals, *(it.key for it in series.requirements)}


def is_awaited(series: Series) -> bool:
    """Whether the latest round has no such result yet."""
    keys = hardened_keys(series)
    return not any(keys & it.entries.keys() for it in series.latest)


def state(series: Series) -> str:
    keys = hardened_keys(series)
    done = sum(len(keys & it.entries.keys()) for it in series.latest)
    return f"Round {series.round}: {done} of {counted(len(keys) * len(series.latest), 'result')} in"


def answer(series: Series, found: Finding, system: units.System) -> Answer:
    design, warnings = found.design, warnings_of(series, found, system)
    if is_awaited(series):
        best = f"Until then, the best mix gives {_figures(series, found, system)}." if design else ""
        return Answer(
            f"Cast {counted(len(series.latest), 'trial mix', 'trial mixes')}",
            _aim(series, system),
            best,
            warnings,
        )
    if not series.has_goal:
        tested = counted(sum(bool(it.entries) for it in series.trials), "mix", "mixes")
        return Answer(f"{tested} tested", "Another round would go where your tests say least.", "", warnings)
    if not design:
        return Answer(
            "No trial meets it yet",
            _shortfall(series, found, system),
            _advice(series, found, system),
            warnings,
        )
    unmeasured = [series.quantities[it.key] for it in series.requirements if it.key not in design.quantities]
    if names := dict.fromkeys(in_sentence(it.name(system)) for it in unmeasured):
        warnings += (f"No result is entered for {listed(names)}, so that is not checked.",)
    if series.bounds:
        whose = found.basis[0] if found.basis else "One of your earlier mixes"
        limited = not unmeasured and any(series.quantities[it.key].output for it in series.requirements)
        sentence = msg(
            "best_tested",
            f"{whose} is the best that you have tested{' within every limit' if limited else ''}.",
        )
    else:
        where = f"between {listed(found.basis)}" if found.basis[1:] else f"which is {found.basis[0]}"
        sentence = (
            f"This mix, {where}, "
            f"{'should meet' if found.provisional else 'meets'} {_required(series, system)}."
        )
    if found.provisional:
        sentence = f"{_why_provisional(series, found)} {sentence}"
    return Answer(_figures(series, found, system), sentence, _advice(series, found, system), warnings)


def _to_check(series: Series, found: Finding) -> list[str]:
    """The names of the trials with a doubtful result that no later round has made up for."""
    return [
        it.name for it in (series.trials if series.bounds else series.latest) if it.number in found.doubtful
    ]


def _why_provisional(series: Series, found: Finding) -> str:
    if _to_check(series, found):
        return "Provisional, as a result is in doubt."
    if not series.bounds and len(found.tests) < FEWEST_TRIALS:
        return "Provisional, from fewer than three trials."
    return f"Provisional, until the results{_at_stage(series)} are in."


def _at_stage(series: Series) -> str:
    """As in " at 28 d", or ""."""
    fields = [series.material.input(key) for key in series.stages]
    return "".join(
        f" at {it.text(entries.required_stage(series, it.key))}{'' if it.unit else ' cycles'}"
        for it in fields[:1]
    )


def _goal(series: Series, system: units.System) -> str:
    """The objectives and the limits on results of a series within ranges, or ""."""
    if not (series.bounds and series.has_goal):
        return ""

    def name(key: str) -> str:
        item = series.quantities[key]
        staged = item.kind == "output" and item.along in series.stages and item.number is None
        return in_sentence(item.name(system)) + _at_stage(series) * staged

    parts = [f"the {'highest' if it.most else 'lowest'} {name(key)}" for key, it in series.spec.goals.items()]
    parts += [
        f"{name(it.key)} {'at least' if it.least else 'at most'} {figure_text(item, it.required, system)}"
        for it in series.requirements
        if (item := series.quantities[it.key]).output
    ]
    return f"Goal: {'; '.join(parts)}."


def _required(series: Series, system: units.System) -> str:
    assert series.strength
    on = f" on {specimen_text(series.specimen, system)}" if series.specimen else ""
    return f"the required mean of {units.shown('MPa', system).text(series.strength.required)}{on}"


def _aim(series: Series, system: units.System) -> str:
    if not series.bounds:
        expected = [it.expected or 0 for it in series.latest]
        assert series.strength
        brackets = min(expected) < series.strength.required < max(expected)
        return (
            "They differ in their binder alone, "
            f"and {'bracket' if brackets else 'are to prove'} {_required(series, system)}."
        )
    has_tests = len(series.known) or len(series.latest) < len(series.trials)
    if series.has_goal and (has_tests or len(series.published)):
        return "Together they have the greatest expected improvement on what is tested."
    return (
        "They go where your tests say least."
        if has_tests
        else "They spread over your ranges, as a first series."
    )


def _shown(series: Series) -> list[Quantity]:
    """The results that the specification names, and then its totals."""
    named = [*(it.key for it in series.requirements if it.needs_margin), *series.spec.goals, "cost", "gwp"]
    named += [it.key for it in series.requirements if series.bounds and series.quantities[it.key].output]
    items = [series.quantities[key] for key in dict.fromkeys(named) if key in series.quantities]
    return sorted(
        (it for it in items if it.kind in ("output", "time", "total")), key=lambda it: not it.output
    )


def _figures(series: Series, found: Finding, system: units.System) -> str:
    assert found.design
    mix = found.design.mixes.iloc[0]
    items = [it for it in _shown(series) if pd.notna(mix.get(it.key))]
    results = [it for it in items if it.output][:2]
    items = [*results, *(it for it in items if not it.output)][:3]

    def text(item: Quantity) -> str:
        figure = figure_text(item, mix[item.key], system)
        if item.kind == "time":
            return f"{item.number_field.text(item.number or 0, system)} in {figure}"
        if item.number:
            return f"{figure} at {item.number_field.text(item.number, system)}"
        return f"{item.label} {figure}" if item.output and item.output != STRENGTH else figure

    return " · ".join(map(text, items))


def _shortfall(series: Series, found: Finding, system: units.System) -> str:
    if series.bounds or not series.strength:
        for it in (it for it in series.requirements if series.quantities[it.key].output):
            item, best = series.quantities[it.key], it.sign * (it.sign * found.tests[it.key]).max()
            if it.sign * (best - it.required) < 0:
                has, needs = (figure_text(item, value, system) for value in (best, it.required))
                return f"The best {in_sentence(item.name(system))} is {has}, against a limit of {needs}."
        return "No tested mix is within every limit at once, under these conditions."
    strongest = found.tests[STRENGTH + MEASURED].max()
    gives = (
        f"The strongest {'should give' if found.provisional else 'gave'} "
        f"{units.shown('MPa', system).text(strongest)}"
    )
    if strongest < series.strength.required:
        return f"{gives}, under {_required(series, system)}."
    if found.unconfirmed:
        return f"{gives}, but one trial alone cannot prove {_required(series, system)}."
    return (
        f"{gives}, but no mix between the trials keeps every limit and meets "
        f"{_required(series, system)} with a confidence of {units.plain(series.spec.chance)} %."
    )


def _advice(series: Series, found: Finding, system: units.System) -> str:
    if names := _to_check(series, found):
        needed = len(found.next_mixes) and (found.left_out or series.bounds or not found.design)
        then = " If it is right, cast another round." if needed else ""
        return f"Check {listed(names)} against the test record first.{then}"
    if found.next_mixes.empty:
        if found.design:
            return "There is no other mix to try, so you can stop here."
        if series.bounds:
            return "There is no other mix to try. Widen a range, or ease a limit."
        return (
            "More binder alone will not get there. "
            "Design again with less water or with another addition, or use a stronger cement."
        )
    if not found.design:
        return "Another round is needed."
    changes = []
    for key, change in found.gains.items():
        item = series.quantities[key]
        if change and abs(change) >= _NEGLIGIBLE * abs(found.design.mixes[key].iloc[0]):
            unit = units.shown(item.unit, system)
            amount = (
                units.duration(abs(change))
                if item.unit == "d"
                else unit.after(units.plain(abs(change) / unit.scale, 2))
            )
            changes.append(f"{in_sentence(item.name(system))} {'+' if change > 0 else '−'}{amount}")
    whose = (
        "Its likely gain"
        if found.worthwhile and not found.provisional
        else "The likely gain of another round"
    )
    gain = f"{whose} is {listed(changes[:3])}." if changes else ""
    if found.provisional:
        return f"{gain} Wait for the final results before you decide.".strip()
    if found.worthwhile:
        return f"Another round is advised. {gain}".strip()
    for it in () if gain or series.bounds else class_checks(series, found.design.mixes):
        if np.all(it.shortfall > -_AT_LIMIT * it.bound):
            gain = f"A leaner mix would break the limit on {in_sentence(it.limit.label)}."
    return f"You can stop here. {gain or 'Another round would gain nothing.'}"


def _scattered_specimens(series: Series) -> list[str]:
    return [
        msg(
            "specimens_disagree",
            f"The specimens for the {in_sentence(test.label)} of {trial.name} are "
            f"{100 * np.ptp(values) / np.mean(values):.0f} % apart. Check them against the test record.",
        )
        for trial in series.trials
        for test in entries.result_fields(series)
        if test.key.startswith(STRENGTH)
        and (values := trial.entries.get(test.key))
        and np.ptp(values) > most_range(series.specimen) * np.mean(values)
    ]


def warnings_of(series: Series, found: Finding, system: units.System) -> tuple[str, ...]:
    lines, mix = [], found.design.mixes.iloc[0] if found.design else {}
    for number, name in found.doubtful.items():
        what = f"The {in_sentence(name)} of Trial {number}"
        if series.bounds:
            lines.append(f"{what} is far from that of every other mix.")
        elif number in found.left_out:
            lines.append(f"{what} is far above the curve of the other results, so it is left out.")
        else:
            lines.append(
                f"{what} is far below the curve of the other results. It counts, and widens the margin."
            )
    if found.unconfirmed and found.unconfirmed not in found.doubtful:
        lines.append(
            msg(
                "rests_on_one_trial",
                f"{'A leaner mix' if found.design else 'Any mix'} would rest on Trial {found.unconfirmed} "
                "alone, which the other results do not confirm. Check it against the test record.",
            )
        )
    lines += _scattered_specimens(series)
    if found.other_cement:
        names = listed(f"Trial {it}" for it in found.other_cement)
        lines.append(
            msg("trials_of_other_cement", f"Left out, as the last trial has another cement: {names}.")
        )
    for item in (series.quantities[it] for it in found.narrow):
        lines.append(
            f"Its {in_sentence(item.name(system))} of {figure_text(item, mix[item.key], system)} is so near "
            "the limit that a repeat could miss it."
        )
    if any(
        it.key == SLUMP and it.sign * (mix.get(SLUMP, np.nan) - it.required) < 0 for it in series.requirements
    ):
        lines.append(
            msg(
                "slump_outside",
                f"Its slump of {units.shown('mm', system).text(mix[SLUMP])} is outside the specification.",
            )
        )
    trials = [it for it in series.trials if it.name in found.basis] or series.latest
    for trial in missed_air(series, tuple(it.name for it in trials)):
        lines.append(
            msg(
                "air_outside",
                f"{trial.name} had {units.plain(trial.value(entries.AIR.key))} % air, "
                "outside its class. Correct the dose of air entrainer.",
            )
        )
    weighed = [it for it in trials if entries.DENSITY.key in it.entries]
    if weighed and "total_mass" in series.quantities:
        totals = batched(series, weighed)["total_mass"].to_numpy()
        solid = [
            (100 - np.nan_to_num(it.value(entries.AIR.key), nan=series.air)) / (100 - series.air)
            for it in weighed
        ]
        filled = float(np.mean(totals * solid / [it.value(entries.DENSITY.key) for it in weighed]))
        if abs(filled - 1) > _YIELD:
            lines.append(
                msg(
                    "trial_yield_is_off",
                    f"By their density, the trials fill {100 * filled:.0f} % of their volume. "
                    "Check the densities of your ingredients.",
                )
            )
    return tuple(lines)


def batched(series: Series, trials: Sequence[Trial]) -> pd.DataFrame:
    """The mixes as they were batched, with their totals, by their names."""
    return with_totals(
        series, pd.DataFrame([entries.as_batched(series, it) for it in trials], [it.name for it in trials])
    )


def mix_rows(series: Series, found: Finding, system: units.System, priced: bool = True) -> TextRows:
    """The round to cast; or, once it has results, the mix that meets the specification and all the trials."""
    awaited = is_awaited(series)
    trials = series.latest if awaited else series.trials
    mixes = batched(series, trials)
    if not awaited:
        mixes = mixes.join(results_by_trial(series).set_axis([it.name for it in series.trials]))
    if found.design and not awaited and priced and (not series.bounds or not found.basis):
        mixes = pd.concat([found.design.mixes.set_axis([CHOSEN]), mixes])
    varied = pd.concat([mixes, series.planned()])[list(series.keys)].nunique() > 1
    keys = [it.key for it in series.inputs if it.key != AIR_KEY and (varied[it.key] or it.is_mass)]
    named = [
        it.key
        for it in _shown(series)
        if it.output or (priced and it.key in series.spec.goals and it.key == "cost")
    ]
    results = [key for key in named if series.quantities[key].output]
    ratio = [key for key in ["water_binder"] if key in series.quantities]
    items = [
        series.quantities[key] for key in dict.fromkeys([*results, *ratio, *keys, *named]) if key in mixes
    ]
    items = [it for it in items if mixes[it.key].fillna(0).ne(0).any() or varied.get(it.key)]
    rows = [
        [str(name), *(amount_text(it, mix[it.key], system) for it in items)] for name, mix in mixes.iterrows()
    ]
    return ["", *(it.heading(system) for it in items)], rows


def upright(table: TextRows) -> TextRows:
    """With a column for each mix, where the mixes are few and the table would be wide."""
    header, rows = table
    if len(rows) > min(len(header) - 3, _MOST_COLUMNS):
        return table
    top, *lines = map(list, zip(header, *rows, strict=True))
    return top, lines


def amount_text(item: Quantity, value: Value, system: units.System) -> str:
    """Without its unit, and a mass as finely as it is weighed."""
    if item.unit == "kg/m3" and not isinstance(value, str) and not is_blank(value):
        return units.weighed(units.shown(item.unit, system).from_si(value))
    return item.value_text(value, system)


def conditions(series: Series, system: units.System) -> str:
    """What every trial shares and the table of mixes leaves out, or ""."""
    mixes = series.planned()
    shared = [
        f"{in_sentence(it.label)} {it.text(value, system)}"
        for it in series.inputs
        if not it.is_mass and it.key not in (AIR_KEY, SPECIMEN_KEY) and mixes[it.key].nunique() == 1
        if not is_blank(value := mixes[it.key].dropna().iloc[0]) and (value or it.kind == "condition")
    ]
    return f"In every mix: {listed(shared)}." if shared else ""


def purpose_lines(series: Series) -> list[str]:
    return [f"{it.name}: {it.purpose}" for it in series.latest if it.purpose]


def notes(series: Series, system: units.System) -> list[str]:
    """The lines under the table of mixes."""
    purposes = purpose_lines(series) if is_awaited(series) else []
    return list(filter(None, [_goal(series, system), conditions(series, system), *purposes]))
