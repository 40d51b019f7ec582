"""The savings of a plant's whole catalogue, in sentences, as a table and as plain values."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from app.design.assumptions import assumed_figures
from app.design.ingredients import load_ingredient_library
from app.quality.text import chance_text
from core.common import units
from core.common.cells import TextRows, cell, cell_or_blank, joined
from core.common.messages import msg
from core.common.progress import Progress
from core.common.text import counted, day_text
from core.datasets.dataset import Dataset
from core.design.production import FEWEST_TESTS
from core.design.savings import MixSaving, Outcome, Savings, find_savings
from core.design.specification import ANNUAL_VOLUME
from core.materials.schema import STRENGTH
from core.models.config import ModelConfig
from core.models.model import Model
from core.quality.settings import QualitySettings
from core.records.names import name_id

_REASONS = {
    Outcome.OUT_OF_REACH: "It is too short for binder to mend.",
    Outcome.LOOKS_SHORT: "It looks short on only {tests}.",
    Outcome.NO_SURPLUS: "It has no strength to spare.",
    Outcome.LEANEST: "No leaner mix has been tested.",
    Outcome.FEW_TESTS: f"It has {{tests}}, and needs {FEWEST_TESTS}.",
    Outcome.UNSPECIFIED: "It has no specified strength.",
    Outcome.UNWEIGHED: "Its loads lack a batch weight.",
}
_BLANK = "–"
_NOTICEABLE = 0.03  # a loss of strength, as a share


@dataclass(frozen=True)
class SavingsView:
    """All that the window shows."""

    savings: Savings
    system: units.System
    headline: str
    summary: str
    table: TextRows
    caveats: str
    names: dict[str, str]  # of the table's rows, by their names in `QualitySettings.volumes`


def savings_view(
    dataset: Dataset,
    settings: QualitySettings,
    trials_with: ModelConfig | None,
    system: units.System,
    progress: Progress,
) -> SavingsView:
    """With a model in `trials_with`, the levels allow for the stored trials as they do on the Design page."""
    from app.lab.calibrated import calibrated_predictor
    from app.lab.trials import stored_trials

    model = None
    if trials_with and not stored_trials(dataset).empty:
        predictor = calibrated_predictor(dataset, trials_with, True, progress.part(0, 0.8), lambda _: None)
        model = predictor.models.get(STRENGTH)
    found = savings_of(dataset, settings, progress.part(0.8 if model else 0, 1), model)
    table = savings_rows(found, system)
    names = {one.scope.label: row[0] for one, row in zip(found.mixes, table[1], strict=True)}
    return SavingsView(
        found, system, headline(found), summary(found), table, " ".join(caveats(found, system)), names
    )


def savings_of(
    dataset: Dataset, settings: QualitySettings, progress: Progress, model: Model | None = None
) -> Savings:
    return find_savings(dataset, settings, load_ingredient_library(dataset), progress, model)


def with_volume(settings: QualitySettings, name: str, volume: float) -> QualitySettings:
    """With this many m³ a year under a name of `QualitySettings.volumes`. NaN takes that back."""
    kept = {key: it for key, it in settings.volumes.items() if name_id(key) != name_id(name)}
    return replace(settings, volumes=kept | ({} if math.isnan(volume) else {name: volume}))


def reason(one: MixSaving) -> str:
    """Why a mix is left alone; "" for one that changes."""
    return _REASONS.get(one.outcome, "").format(tests=counted(one.tests, "test"))


def headline(savings: Savings) -> str:
    cost, gwp = (savings.total(name) for name in ("cost_per_year", "gwp_per_year"))
    if all(it.outcome is Outcome.UNSPECIFIED for it in savings.mixes):
        return "Give the specified strengths first"
    if not any(it.binder_change for it in savings.mixes):
        return "No mix can be changed"
    figures = [
        f"{_rounded(abs(value))} {unit} {'more' if value > 0 else 'less'}"
        for value, unit in ((cost, savings.proportioning.library.currency), (gwp / 1000, "t CO₂e"))
        if not math.isnan(value)
    ]
    return f"{' and '.join(figures)} a year" if figures else "Give the volume a year for a total"


def summary(savings: Savings) -> str:
    outcomes = [it.outcome for it in savings.mixes]
    cuts, adds = outcomes.count(Outcome.CUT), outcomes.count(Outcome.ADD)
    saved, spent = (abs(savings.total("cost_per_year", it)) for it in (Outcome.CUT, Outcome.ADD))
    currency, parts = savings.proportioning.library.currency, ""
    if saved * spent > 0:
        parts = f" The cuts save {_rounded(saved)} {currency}, and the added binder costs {_rounded(spent)}."
    return (
        f"Binder can come out of {counted(cuts, 'mix', 'mixes')} and must go into {adds:,}, "
        f"by {savings.spec.rule.design_code.label}. Left alone: {len(outcomes) - cuts - adds:,}.{parts}"
    )


def caveats(savings: Savings, system: units.System) -> list[str]:
    """Those that apply."""
    changed, unit = [it for it in savings.mixes if it.binder_change], units.shown(ANNUAL_VOLUME.unit, system)
    volumes = [it.volume for it in savings.mixes if not math.isnan(it.volume)]
    found = [
        f"Strength{f' at {it.plant}' if it.plant else ''} fell by {-100 * it.change:.0f} % about "
        f"{day_text(it.since)}, and these weights allow for that. Find the cause first."
        for it in savings.falls
        if any(it.concerns(one.scope) for one in changed)
    ]
    found += (
        [
            msg(
                "check_exposure_class",
                "Check each water/binder against its exposure class, and cast a trial batch.",
            )
        ]
        if changed
        else []
    )
    if changed and savings.summer_loss >= _NOTICEABLE:
        found.append(
            msg(
                "summer_was_weaker",
                f"Summer concrete was {100 * savings.summer_loss:.0f} % weaker than these means: "
                "look again then.",
            )
        )
    if volumes and not savings.typed_volumes:
        found.append(
            msg(
                "volume_from_tickets",
                f"The tickets come to {unit.text(sum(volumes))}. If you make more, give the volume.",
            )
        )
    if volumes and (unknown := sum(math.isnan(it.cost_per_year + it.gwp_per_year) for it in changed)):
        found.append(
            msg(
                "total_incomplete",
                f"The total leaves out {counted(unknown, 'mix', 'mixes')} without a volume, price or GWP.",
            )
        )
    if savings.trial_mixes:
        found.append(
            msg(
                "levels_allow_for",
                f"The levels allow for {counted(savings.trial_mixes, 'trial mix', 'trial mixes')}.",
            )
        )
    used = {key for it in changed for key, (before, after) in it.masses.items() if before != after}
    ingredients = savings.proportioning.ingredients
    return [*found, *assumed_figures((ingredients[key] for key in sorted(used)), ("price", "gwp"))]


def savings_rows(savings: Savings, system: units.System) -> TextRows:
    mass, strength = units.shown("kg/m3", system), units.shown("MPa", system)
    volume, plants = (
        units.shown(ANNUAL_VOLUME.unit, system),
        len({it.scope.plant for it in savings.mixes}) > 1,
    )
    rows = []
    for one in savings.mixes:
        shown = 2 if one.binder_change else 1
        rows.append(
            [
                one.scope.label if plants else one.scope.mix,
                reason(one) or _advice(one),
                mass.change(one.binder_change),
                _pair(one.water_binder[:shown], lambda it: cell(it, 2)),
                _pair(one.mean[:shown], strength.number),
                _pair((one.required,), strength.number),
                _pair(one.failing[:shown], lambda it: "<1 %" if it < 1 else chance_text(it / 100)),
                _pair((one.volume,), volume.number),
                cell_or_blank(one.cost_per_year, signed=True),
                cell_or_blank(one.gwp_per_year / 1000, 1, signed=True),
            ]
        )
    header = ["Mix", "Advice", mass.titled("Binder"), "Water / binder", strength.titled("Mean"), "Required"]
    currency = savings.proportioning.library.currency
    return [*header, "Chance of failing", volume.label, f"{currency}/year", "CO₂e (t/year)"], rows


def savings_values(savings: Savings) -> dict[str, Any]:
    dataset = savings.proportioning.dataset
    return {
        "dataset": dataset.name,
        "simulated": dataset.provenance.simulated,
        "code": savings.spec.rule.code,
        "currency": savings.proportioning.library.currency,
        "total": {name: savings.total(name) for name in ("cost_per_year", "gwp_per_year")},
        "mixes": [
            {
                "mix": one.scope.mix,
                "plant": one.scope.plant or None,
                "binder_change": one.binder_change,
                "cost_per_year": one.cost_per_year,
                "gwp_per_year": one.gwp_per_year,
                "reason": reason(one) or None,
                "tests": one.tests,
                "volume": one.volume,
                "required_mean": one.required,
                **dict(zip(("mean_before", "mean_after"), one.mean, strict=True)),
                **dict(
                    zip(("chance_of_failing_before", "chance_of_failing_after"), one.failing, strict=True)
                ),
                "change": {key: round(new - old, 6) for key, (old, new) in one.masses.items() if new != old},
                "weights": {key: new for key, (_, new) in one.masses.items()},
            }
            for one in savings.mixes
        ],
        "notes": caveats(savings, "SI"),
    }


def _advice(one: MixSaving) -> str:
    if one.binder_change > 0:
        return "Add binder." if one.supported else "Add, beyond the tested mixes."
    return f"Take out binder, in {one.steps} steps." if one.steps > 1 else "Take out binder."


def _pair(values: tuple[float, ...], written: Callable[[float], str]) -> str:
    return _BLANK if math.isnan(values[0]) else joined(" → ", map(written, values))


def _rounded(value: float) -> str:
    """To three significant figures."""
    return cell(units.significant(value, 3), 0 if value >= 10 else 1)
