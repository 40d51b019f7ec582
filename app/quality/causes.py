"""Why a load broke low, in sentences and as a table."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from app.quality.text import dates_text, mix_names, sample_names
from core.common import units
from core.common.cells import TextRows, cell, text_rows
from core.quality.assessment import Quality
from core.quality.causes import CAUSES, PLANT_LEVEL, named_causes
from core.quality.effects import AIR, BINDER, FACTORS, TEMPERATURE, WATER
from core.records.columns import SITE_WATER

LABELS = {
    AIR: "Air",
    WATER: "Water",
    BINDER: "Binder",
    TEMPERATURE: "Concrete temperature",
    PLANT_LEVEL: "The plant's level that week",
}
_SHORT_LABELS = LABELS | {TEMPERATURE: "Temperature", PLANT_LEVEL: "Plant's level"}
_UNITS = {AIR: "%", WATER: "kg/m3", BINDER: "kg/m3", TEMPERATURE: "C"}


def judged_test(quality: Quality, row_id: int) -> int:
    """Of the load of a test: its test at the specified age, or else its latest."""
    own = quality.tests[quality.tests["load"] == quality.tests.at[row_id, "load"]]
    due = own[own["age"] == quality.settings.age]
    return int(due.index[0] if len(due) else own["age"].idxmax())


def is_low(quality: Quality, row_id: int) -> bool:
    return bool(quality.accounts.at[row_id, "low"] or row_id in quality.at_risk.index)


def reason_text(quality: Quality, row_id: int, system: units.System) -> str:
    """What a low test is put down to, what is left unexplained, and any sign of a fault in the testing."""
    account, unit = quality.accounts.loc[row_id], units.shown(quality.output.unit, system)
    causes, left = named_causes(account), account["unexplained"]
    lines = [
        f"{_departure(quality, row_id, cause, system)} cost {unit.difference(-effect)}."
        for cause, effect in causes.items()
    ]
    if math.isnan(left):
        lines.append("Its mix has no other test to compare it with.")
    elif causes:
        lines += [f"Another {unit.difference(-left)} is unexplained."] if left < 0 else []
    elif account["short_mix"]:
        lines.append(f"The mix itself is short: it usually gives {unit.text(account['usual'])}.")
    elif _recorded(account):
        lines.append("No single cause stands out in what was recorded.")
    testing = _testing(quality, row_id, system)
    return " ".join([*testing, *lines] if _is_testing(quality, row_id) else [*lines, *testing])


def main_cause(quality: Quality, row_id: int) -> str:
    """In a word or two; "" if none is named."""
    if _is_testing(quality, row_id):
        return "Testing in doubt"
    return next((_SHORT_LABELS[it] for it in named_causes(quality.accounts.loc[row_id])), "")


def verdict_text(quality: Quality, row_id: int, system: units.System) -> str:
    """`reason_text` for a low test, and for any other that it is sound."""
    account, test = quality.accounts.loc[row_id], quality.tests.loc[row_id]
    if is_low(quality, row_id) or math.isnan(account["usual"]):
        return reason_text(quality, row_id, system)
    usual = units.shown(quality.output.unit, system).text(account["usual"])
    sound = f"The result is not low: the mix usually gives {usual} at {units.duration(test['age'])}."
    return " ".join([sound, *_testing(quality, row_id, system)])


def account_rows(quality: Quality, row_id: int, system: units.System) -> TextRows:
    """From the mix's usual result to this one."""
    account, unit = quality.accounts.loc[row_id], units.shown(quality.output.unit, system)
    rows = [["The mix's usual result", "", "", unit.number(account["usual"])]]
    for cause in CAUSES:
        if cause == PLANT_LEVEL:
            figures = [cell(100 * account["level"], 0, "%"), cell(100, 0, "%")]
        elif math.isnan(account[f"own:{cause}"]):
            rows.append([LABELS[cause], "not recorded", "", ""])
            continue
        else:
            shown = units.shown(_UNITS[cause], system)
            figures = [shown.text(account[f"{side}:{cause}"]) for side in ("own", "usual")]
        site = _site_water(quality, row_id, system) if cause == WATER else ""
        label = f"{LABELS[cause]}, with {site} added on site" if site else LABELS[cause]
        rows.append([label, *figures, unit.change(account[cause])])
    rows.append(["Unexplained", "", "", unit.change(account["unexplained"])])
    rows.append(["This result", "", "", unit.number(quality.tests.at[row_id, "result"])])
    return ["", "This load", "Usual load", unit.titled("Strength")], rows


def low_rows(quality: Quality, tests: pd.DataFrame, system: units.System) -> TextRows:
    """Some of the `low_results`, each with its largest cause."""
    unit, accounts = units.shown(quality.output.unit, system), quality.accounts.loc[tests.index]
    effects = [
        None if _is_testing(quality, row) else min(named_causes(it).values(), default=None)
        for row, it in accounts.iterrows()
    ]
    columns: dict[str, Sequence[str]] = {
        "Ticket": sample_names(tests),
        "Mix": mix_names(quality, tests),
        "Cast": dates_text(tests["cast"]),
        "Main cause": [main_cause(quality, row) or "None found" for row in tests.index],
        "Its effect": [unit.change(it) if it else "–" for it in effects],
        "Result": [unit.number(it) for it in tests["result"]],
        "Usual": [unit.number(it) if it > 0 else "–" for it in accounts["usual"]],
    }
    return text_rows(columns)


def _is_testing(quality: Quality, row_id: int) -> bool:
    """Whether the specimens disagree, and the mean lies further under the best than any cause accounts
    for.
    """
    account = quality.accounts.loc[row_id]
    largest = -min(named_causes(account).values(), default=0)
    return bool(account["disagree"] and quality.tests.at[row_id, "range"] / 2 > largest)


def _recorded(account: pd.Series) -> bool:
    return any(pd.notna(account[f"own:{it}"]) for it in FACTORS)


def _departure(quality: Quality, row_id: int, cause: str, system: units.System) -> str:
    account = quality.accounts.loc[row_id]
    if cause == PLANT_LEVEL:
        return f"The plant's level, {100 * (1 - account['level']):.0f} % down that week,"
    unit, site = units.shown(_UNITS[cause], system), _site_water(quality, row_id, system)
    usual = f"usually {unit.number(account[f'usual:{cause}'])}"
    remark = f"{usual}; {site} added on site" if site and cause == WATER else usual
    return f"{LABELS[cause]} of {unit.text(account[f'own:{cause}'])} ({remark})"


def _site_water(quality: Quality, row_id: int, system: units.System) -> str:
    rows = quality.dataset.rows
    added = rows.at[row_id, SITE_WATER] if SITE_WATER in rows else 0
    return units.shown("kg/m3", system).text(added) if added > 0 else ""


def _testing(quality: Quality, row_id: int, system: units.System) -> list[str]:
    account, tests, found = quality.accounts.loc[row_id], quality.tests, []
    if account["disagree"]:
        apart = units.shown(quality.output.unit, system).difference(tests.at[row_id, "range"])
        found.append(f"Its specimens are {apart} apart.")
    if account["sound_early"]:
        age = tests.loc[tests["load"] == tests.at[row_id, "load"], "age"].min()
        found.append(f"Its result at {units.duration(age)} was sound.")
    return [*found, "That points at the testing."] if found else []
