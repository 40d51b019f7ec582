"""The table of limits: what each asks for, what the mix has, where it comes from, and whether it binds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from core.codes.checks import Check
from core.codes.specimen_conversion import converted
from core.common import units
from core.common.cells import TextRows, cell
from core.common.text import listed
from core.design.result import Design, Requirement
from core.design.specification import SLUMP
from core.materials.schema import in_sentence
from core.materials.specimens import specimen_text

OWN_LIMIT = "Specification"
_STATUS = {True: "met", False: "FAILS", None: "not shown"}
_BINDS_WITHIN = 0.02  # of the bound


@dataclass(frozen=True, kw_only=True)
class LimitLine:
    """Numbers are in SI units. These fields are those of `limits` in the JSON of a design."""

    label: str
    unit: str
    least: bool  # a lower limit
    bound: float
    value: float
    source: str
    met: bool | None = True  # None where it cannot be told
    binds: bool = False
    by_code: bool = True  # it belongs on a submittal
    by_trial: bool = False  # it is predicted from other labs' tests, so only a trial can show it
    converted: bool = False  # it repeats the line above, on the specimen of the code

    def number(self, value: float, system: units.System) -> str:
        if math.isnan(value):
            return "–"
        if self.unit == "d":
            return units.duration(value)
        if not self.unit and not 0 < abs(value) < 0.01:
            return cell(value, 3)
        unit = units.shown(self.unit, system)
        return cell(value, 2, unit.label) if self.unit == "%" and value < 2 else unit.text(value)


def check_line(check: Check) -> LimitLine:
    limit, shortfall = check.limit, float(check.shortfall)
    return LimitLine(
        label=limit.label,
        unit=limit.unit,
        least=limit.least,
        bound=float(check.bound),
        value=float(check.value),
        source=limit.source,
        met=None if math.isnan(shortfall) else shortfall <= 0,
        binds=bool(-shortfall <= _BINDS_WITHIN * check.bound),
        by_code=limit.by_code,
    )


def limit_lines(design: Design, index: int, system: units.System = "SI") -> list[LimitLine]:
    """The required results, the limits of the class, and any limit on an ingredient that binds."""
    mix = design.mixes.loc[index]
    lines = [line for it in design.requirements for line in _requirement_lines(design, index, it, system)]
    for limit in design.mix_limits:
        line = check_line(Check(limit, mix[f"#limit:{limit.key}"], mix[f"#bound:{limit.key}"]))
        # Of Mixwright's own ranges, the end that does not bind would only fill the table.
        if (
            line.bound
            and limit.unit != "count"
            and (limit.by_code or line.binds or not limit.key.startswith(("min_", "max_", "most_")))
        ):
            lines.append(line)
    for key, ends in design.spec.limits.items():
        item = design.quantities.get(key)
        for least, end in ((True, ends.low), (False, ends.high)):
            if item and item.kind == "ingredient" and end and abs(mix[key] - end) <= _BINDS_WITHIN * end:
                lines.append(
                    LimitLine(
                        label=item.label,
                        unit=item.unit,
                        least=least,
                        bound=end,
                        value=mix[key],
                        source=OWN_LIMIT,
                        binds=True,
                        by_code=False,
                    )
                )
    return lines


def limit_rows(lines: Sequence[LimitLine], system: units.System, binding: bool = True) -> TextRows:
    """With `binding`, the status tells the limits that bind from those that are met with room to spare."""
    rows = [
        [
            line.label,
            line.source,
            f"{'≥' if line.least else '≤'} {line.number(line.bound, system)}",
            line.number(line.value, system),
            "trial needed"
            if line.by_trial
            else "binds"
            if line.met and line.binds and binding
            else _STATUS[line.met],
        ]
        for line in lines
    ]
    return ["Limit", "Source", "Required", "This mix", "Status"], rows


def unchecked_text(unchecked: Sequence[str]) -> str:
    return f"Not checked: {listed(unchecked)}." if unchecked else ""


def on_other_specimen(design: Design, requirement: Requirement) -> bool:
    """Whether the code's strength is on another specimen than that of the data."""
    code, tested = requirement.code_specimen, design.specimen
    return bool(code) and converted(1, tested, code) != 1


def _requirement_lines(
    design: Design, index: int, requirement: Requirement, system: units.System
) -> list[LimitLine]:
    mix, item = design.mixes.loc[index], design.quantities[requirement.key]
    value, bound = float(mix[requirement.result]), requirement.required
    spare = requirement.sign * (value - bound) - mix.get(requirement.column("margin"), 0.0)
    label = item.name(system) + design.hardest_text(requirement.result, index, system)
    label = (
        f"Mean {in_sentence(label)}" if requirement.needs_margin and not requirement.workability else label
    )
    figures, source = {label: (bound, value)}, requirement.source or OWN_LIMIT
    if requirement.source and requirement.key == SLUMP:
        source = source.replace(design.spec.concrete.slump, design.spec.concrete.slump_text(system))
    if specimen := requirement.code_specimen:
        figures = {f"{label}, {specimen_text(design.specimen, system)}": (bound, value)}
        if on_other_specimen(design, requirement):
            bound, value = (converted(it, design.specimen, specimen) for it in (bound, value))
            figures[f"The same, converted to {specimen_text(specimen, system)}"] = bound, value
    return [
        LimitLine(
            label=label,
            unit=item.unit,
            least=requirement.least,
            bound=bound,
            value=value,
            source=source,
            by_trial=design.first_trial and bool(item.output),
            converted=place > 0,
            binds=not place and bool(spare <= _BINDS_WITHIN * abs(bound)),
            by_code=bool(requirement.source) or item.kind == "output",
        )
        for place, (label, (bound, value)) in enumerate(figures.items())
    ]
