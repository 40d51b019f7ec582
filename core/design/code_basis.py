"""A specification with what its class, the plant's records and the data's specimen add to it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from core.codes.class_requirements import ClassRequirements
from core.codes.margins import RequiredStrength
from core.codes.specimen_conversion import ASSUMED_SPECIMEN, converted
from core.common.errors import InputError
from core.datasets.dataset import Dataset
from core.datasets.defaults import usual_value
from core.datasets.plant_tests import USUAL_AGE
from core.design.design_rules import design_rules
from core.design.production import ProductionMix, production_mix, similar_mix
from core.design.specification import SLUMP, Limit, Specification
from core.materials.schema import STRENGTH
from core.materials.specimens import SPECIMEN_KEY
from core.quality.settings import QualitySettings

_HIGH_STRENGTH = 50  # MPa, on cylinders


@dataclass(frozen=True)
class CodeBasis:
    spec: Specification  # with the plant's deviation, and with names as the code writes them
    code: ClassRequirements
    limits: dict[str, Limit]  # those of the specification, with the strength and the slump of its class
    age: float  # days, at which the strength is required
    specimen: str  # that predicted strengths are on; "" where it is unknown
    converts_to: str  # the specimen to which a code's strength is converted; "" for none
    in_psi: bool = False
    raised_by: str = ""  # the clause by which an exposure asks for more strength than was specified
    scatter_from: str = ""  # the mix code whose tests gave the deviation
    production: ProductionMix | None = None

    @property
    def is_high_strength(self) -> bool:
        """Whether it is C50/60 or stronger."""
        specimens, least = self.spec.rule.design_code.specimens, self.limits.get(STRENGTH, Limit()).low or 0
        specimen = specimens[0] if specimens else self.specimen or ASSUMED_SPECIMEN
        return converted(least, specimen, "cylinder-150") >= _HIGH_STRENGTH - 1e-6

    def required(self, specified: float) -> RequiredStrength:
        return self.spec.rule.on_specimen(specified, self.converts_to, self.in_psi)


def code_basis(dataset: Dataset, spec: Specification, quality: QualitySettings | None = None) -> CodeBasis:
    """`quality` has the acceptance code and the specified strengths that the user chose for the dataset."""
    code = ClassRequirements.of(spec.rule, spec.concrete)
    ordinary = design_rules(dataset.material.id).ordinary
    outputs = {item.key for item in dataset.outputs}
    if (code.concrete.designation or spec.from_mix) and not (ordinary and STRENGTH in outputs):
        raise InputError(
            "A class or a mix in production needs compressive strengths of ordinary concrete, which "
            f"{dataset.name} does not have. Type the requirements as limits.",
            "class",
            name="class_needs_concrete",
        )
    conditions = {
        item.key: spec.fixed.get(item.key) or usual_value(dataset, item)
        for item in dataset.inputs
        if item.key in ("age", SPECIMEN_KEY)
    }
    age, limits = float(conditions.get("age", USUAL_AGE)), dict(spec.limits)
    quality = quality or QualitySettings()
    quality = quality if quality.age == age else QualitySettings(code=quality.code, age=age)
    production = production_mix(dataset, spec.from_mix, quality) if spec.from_mix else None
    recorded = production.level.specimen if production else dataset.specimen_for(conditions)
    specimen, own = recorded or spec.specimen, spec.rule.design_code.specimens
    converts_to = (specimen or ASSUMED_SPECIMEN) if ordinary and own else ""

    limit = limits.get(STRENGTH, Limit())
    typed = limit.low
    if production and typed is None and not code.concrete.strength:
        if production.specified is None:
            raise InputError(
                f"{dataset.name} gives no specified strength for {production.level.mix}. Give its class.",
                "class",
                name="mix_without_specified_strength",
            )
        typed = converted(production.specified, converts_to, own[0]) if converts_to else production.specified
    code = replace(code, typed=typed)
    strength, raised_by = code.strength()
    if strength:
        limits[STRENGTH] = replace(limit, low=strength.specified)
    if code.slump and SLUMP in outputs:
        limits[SLUMP] = Limit(*code.slump)
    if production or code.slump:  # a mix in production keeps its water, and so its workability
        replaced = design_rules(dataset.material.id).workability if production else (SLUMP,)
        spec = replace(spec, limits={key: it for key, it in spec.limits.items() if key not in replaced})
        limits = {key: it for key, it in limits.items() if not (production and key in replaced)}
    spec = replace(spec, concrete=code.concrete, from_mix=production.level.mix if production else "")
    basis = CodeBasis(
        spec,
        code,
        limits,
        age,
        specimen,
        converts_to,
        bool(strength and strength.in_psi),
        raised_by,
        production=production,
    )
    if strength is None or spec.rule.deviation or not spec.rule.design_code.uses_deviation:
        return basis
    mean = basis.required(strength.specified).mean
    as_tested = converted(strength.specified, own[0], converts_to) if converts_to else strength.specified
    record = production.scatter if production else similar_mix(dataset, quality, as_tested, mean, recorded)
    if record is None or not record.level.sd > 0:
        return basis
    # Scatter grows with strength.
    sd = production.sd if production else record.level.sd * max(mean / record.level.mean, 1)
    rule = replace(spec.rule, deviation=round(sd, 2), tests=len(record.listed))
    return replace(basis, spec=replace(spec, rule=rule), scatter_from=record.level.mix)
