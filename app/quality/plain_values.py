"""A quality assessment as plain values in SI units, for scripts and spreadsheets."""

from __future__ import annotations

from typing import Any

import pandas as pd

from app.quality.attention import attention, shift_headline
from app.quality.left_out import field_cured_of, not_judged_of
from app.quality.text import notes, sample_names
from core.datasets.provenance import DEMO_MARK
from core.quality.assessment import Quality
from core.quality.causes import CAUSES, expected, named_causes


def quality_values(quality: Quality) -> dict[str, Any]:
    simulated = quality.dataset.provenance.simulated
    return {
        "dataset": quality.dataset.name,
        "simulated": simulated,
        "code": quality.settings.code,
        "age": quality.settings.age,
        "attention": [f"{point.headline} {point.detail}".strip() for point in attention(quality, "SI")],
        "mixes": _mixes(quality),
        "shifts": _shifts(quality),
        "forecasts": _forecasts(quality),
        "low_results": _low_results(quality),
        "not_judged": _not_judged(quality),
        "field_cured": _field_cured(quality),
        "notes": [DEMO_MARK, *notes(quality)] if simulated else notes(quality),
    }


def _mixes(quality: Quality) -> list[dict[str, Any]]:
    names = dict(zip(quality.tests.index.tolist(), sample_names(quality.tests), strict=True))
    dates, late = _days(quality.tests["cast"]).to_dict(), set(quality.tests.index[quality.tests["late"]])
    return [
        {
            "mix": one.mix,
            "plant": one.plant or None,
            "specimen": one.specimen or None,
            "status": one.status.value,
            "tests": one.tests,
            "mean": one.mean,
            "sd": one.sd,
            "specified": one.specified,
            "margin": one.margin,
            **{f"now{end}": getattr(one.today, key, None) for end, key in _NOW.items()},
            "within_test_percent": one.variation,
            "failures": [
                {
                    "rule": failure.rule,
                    "samples": [names[row] for row in failure.rows.tolist()],
                    "dates": [dates[row] for row in failure.rows.tolist()],
                    "late": [names[row] for row in failure.rows.tolist() if row in late],
                    "value": failure.value,
                    "limit": failure.limit,
                }
                for failure in one.failures
            ],
        }
        for one in quality.mixes
    ]


_NOW = {"": "mean", "_low": "low", "_high": "high"}


def _shifts(quality: Quality) -> list[dict[str, Any]]:
    return [
        {
            "since": shift.since.date().isoformat(),
            "signalled": shift.signalled.date().isoformat(),
            "change_percent": 100 * shift.change,
            "mixes": list(shift.mixes),
            "plant": shift.plant or None,
            "text": shift_headline(quality, shift),
        }
        for shift in quality.shifts
    ]


def _forecasts(quality: Quality) -> list[dict[str, Any]]:
    found = quality.forecasts
    table = _named(found.assign(date=found["cast"]))[["sheet_row", "sample", "mix", "plant", "date"]]
    table = table.assign(early_age=found["tested_at"], early_result=found["early"])
    figures = found[["predicted", "low", "high", "specified", "chance_of_failing", "basis"]]
    return _records(table.join(figures))


def _low_results(quality: Quality) -> list[dict[str, Any]]:
    tests = quality.low_results
    named = _records(_named(tests.assign(date=tests["cast"])).join(tests[["result", "specified"]]))
    return [
        test
        | {
            "expected": expected(account),
            "causes": [{"cause": key, "effect": it} for key, it in named_causes(account).items()],
            "unexplained": account["unexplained"],
            "usual": account["usual"],
            "effects": {key: account[key] for key in CAUSES},
            "specimens_disagree": account["disagree"],
            "early_result_sound": account["sound_early"],
        }
        for test, account in zip(named, quality.accounts.loc[tests.index].to_dict("records"), strict=True)
    ]


def _not_judged(quality: Quality) -> list[dict[str, Any]]:
    found = not_judged_of(quality)
    return _records(_named(found).assign(kind=[why.value for why in found["why"]], reason=found["reason"]))


def _field_cured(quality: Quality) -> list[dict[str, Any]]:
    found = field_cured_of(quality)
    return _records(_named(found).join(found[["age", "field", "companions", "adequate"]]))


def _named(table: pd.DataFrame) -> pd.DataFrame:
    names = table[["sample", "plant", "mix"]].mask(lambda names: names == "")
    return names.assign(
        date=_days(table["date"]), sheet_row=table["sheet_row"].astype(float).round().astype("Int64")
    )


def _days(dates: pd.Series) -> pd.Series:
    return dates.dt.strftime("%Y-%m-%d").astype(object).where(dates.notna(), None)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
