"""Dataclasses to and from JSON values."""

import json
import math

import pytest

from core.common.json_values import from_json, to_json
from core.design.specification import Specification
from core.materials.schema import Field
from core.trials.series import Trial


def test_blanks_and_open_ranges_survive_strict_json():
    trial, field = Trial(number=1, round=1, mix={"sand": math.nan}), Field(key="a", label="A", low=0)
    stored = json.loads(json.dumps(to_json([trial, field]), allow_nan=False))
    assert math.isnan(from_json(Trial, stored[0]).mix["sand"]) and from_json(Field, stored[1]) == field
    with pytest.raises(ValueError, match="mix"):
        from_json(Trial, stored[0], blanks=False)


@pytest.mark.parametrize(
    ("stored", "named"),
    [
        ({"name": None}, "name"),
        ({"chance": "80"}, "chance"),
        ({"seed": 1.5}, "seed"),
        ({"goals": {"cost": {"most": "no"}}}, "most"),
        ({"goals": {"cost": {}}}, "most"),
        ({"goals": []}, "goals"),
        ({"concrete": {"exposures": "XC1"}}, "exposures"),
        ({"fixed": {"age": [28]}}, "age"),
        ({"chanse": 80}, "chanse"),
        (7, "."),
    ],
)
def test_a_wrong_value_is_refused_by_its_place_and_never_converted(stored, named):
    with pytest.raises(ValueError, match=named):
        from_json(Specification, stored)
