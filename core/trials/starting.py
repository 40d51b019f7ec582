"""A series without trials yet, from a specification."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from core.codes.specimen_conversion import converted
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import USUAL_AGE
from core.design.air_plan import plan_air
from core.design.code_basis import CodeBasis, code_basis
from core.design.design_rules import design_rules
from core.design.result import Requirement
from core.design.specification import SLUMP, Limit, Specification
from core.materials.schema import STRENGTH, Material
from core.mixes.air import AIR_KEY, MOST_ENTRAPPED
from core.mixes.ingredient_library import IngredientLibrary
from core.quality.settings import QualitySettings
from core.trials.series import Series

_EARLY_AGE = 7.0  # days
_AGES_TO_TIME = (2 / 24, 6 / 24, 1.0, 3.0, 7.0)  # days, from which the time to a strength is read


def new_series(
    dataset: Dataset,
    spec: Specification,
    library: IngredientLibrary,
    keys: Iterable[str],
    stages: Mapping[str, Iterable[float]],
    quality: QualitySettings | None = None,
) -> Series:
    """`keys` are the inputs of a mix, and `stages` the ages or cycles at which the lab tests anyway."""
    material, basis = dataset.material, code_basis(dataset, spec, quality)
    spec, rules = basis.spec, design_rules(material.id)
    air, keys = plan_air(dataset, spec, basis.code.air), set(keys)
    amounts = {it.key for it in material.inputs if it.kind == "ingredient"} & keys - {AIR_KEY}
    others = {it.key for it in material.inputs} - amounts
    limits = {key: it for key, it in basis.limits.items() if key not in others}
    if basis.code.slump and SLUMP in material.fields:
        limits[SLUMP] = Limit(*basis.code.slump)
    requirements = tuple(_requirements(material, basis, limits))
    named = [key.partition("@") for key in (*spec.goals, *limits)]
    asked = {name.removeprefix("time_to_") for name, _, _ in named}
    outputs = [it.key for it in material.outputs if it.key in asked] or [it.key for it in dataset.outputs]
    has_goal = any(it.key in asked for it in material.outputs)
    outputs += [
        key for key in rules.workability if key in material.fields and (key == SLUMP or not rules.ordinary)
    ]
    at: dict[str, set[float]] = {}
    for output in map(material.output, outputs):
        if output.curve in material.fields and (output.curve in stages or spec.fixed.get(output.curve)):
            found = at.setdefault(output.curve, set(stages.get(output.curve, ())))
            found |= {float(number) for name, _, number in named if name == output.key and number}
            found |= {float(spec.fixed.get(output.curve) or max(found))}
    if has_goal and "age" in at:
        if (
            any(name.startswith("time_to_") for name, _, _ in named)
            and len(at["age"]) < len(_AGES_TO_TIME) - 1
        ):
            at["age"] |= set(_AGES_TO_TIME)
        if min(at["age"]) >= USUAL_AGE:
            at["age"].add(_EARLY_AGE)
    series = Series(
        dataset=dataset.name,
        simulated=dataset.provenance.simulated,
        material=material,
        library=library,
        keys=tuple(it.key for it in material.inputs if it.key in keys and it.key not in at),
        stages={key: tuple(sorted(found)) for key, found in at.items()},
        outputs=tuple(dict.fromkeys(outputs)),
        spec=spec,
        requirements=requirements,
        specimen=basis.specimen or basis.converts_to,
        in_psi=basis.in_psi,
        air=air.target,
        air_entrained=air.target > MOST_ENTRAPPED,
    )
    return on_specimen(series, spec.specimen) if spec.specimen else series


def on_specimen(series: Series, specimen: str) -> Series:
    """For a lab that tests these specimens. A strength that no code ties to a specimen stays as typed."""
    if specimen == series.specimen:
        return series
    rule, requirements = series.spec.rule, []
    for it in series.requirements:
        if it.code_specimen:
            specified = converted(it.specified, it.code_specimen, rule.design_code.specimens[0])
            now = rule.on_specimen(specified, specimen, series.in_psi)
            it = replace(it, specified=now.specified, required=now.mean, code_specimen=now.code_specimen)
        requirements.append(it)
    trials = tuple(
        replace(it, expected=it.expected and converted(it.expected, series.specimen or specimen, specimen))
        for it in series.trials
    )
    return replace(series, specimen=specimen, requirements=tuple(requirements), trials=trials)


def _requirements(material: Material, basis: CodeBasis, limits: Mapping[str, Limit]) -> Iterable[Requirement]:
    rules, outputs = design_rules(material.id), {it.key for it in material.outputs}
    for key, limit in limits.items():
        name = key.partition("@")[0]
        for least, bound in ((True, limit.low), (False, limit.high)):
            if bound is None:
                continue
            hardened = name in outputs and name not in rules.workability
            found = Requirement(key=key, least=least, specified=bound, required=bound, needs_margin=hardened)
            if least and name in rules.specified:
                mean, source = (
                    basis.required(bound),
                    (key == STRENGTH and basis.raised_by) or basis.code.margin_source,
                )
                found = replace(
                    found,
                    specified=mean.specified,
                    required=mean.mean,
                    code_specimen=mean.code_specimen,
                    source=source,
                )
            elif key == SLUMP and basis.code.slump:
                found = replace(found, source=f"Slump {basis.code.concrete.slump}")
            yield found
