"""The table of limits: what each asks for, what the mix has, where it comes from, and whether it binds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.codes.checks import Check, own_limit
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
        line = check_line(limit.check(mix))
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
                limit = own_limit(key, item.label, item.unit, OWN_LIMIT, least)
                lines.append(replace(check_line(Check(limit, mix[key], end)), met=True, binds=True))
    return lines


def limit_rows(lines: Sequence[LimitLine], system: units.System, binding: bool = True) -> TextRows:
    """With `binding`, the status tells the limits that bind from those that are met with room to spare."""
    rows = []
    for line in lines:
        required = f"{'≥' if line.least else '≤'} {line.number(line.bound, system)}"
        status = "binds" if line.met and line.binds and binding else _STATUS[line.met]
        status = "trial needed" if line.by_trial else status
        rows.append([line.label, line.source, required, line.number(line.value, system), status])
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
    source = requirement.source or OWN_LIMIT
    if requirement.source and requirement.key == SLUMP:
        source = source.replace(design.spec.concrete.slump, design.spec.concrete.slump_text(system))
    line = LimitLine(
        label=label,
        unit=item.unit,
        least=requirement.least,
        bound=bound,
        value=value,
        source=source,
        by_trial=design.first_trial and bool(item.output),
        binds=bool(spare <= _BINDS_WITHIN * abs(bound)),
        by_code=bool(requirement.source) or item.kind == "output",
    )
    code = requirement.code_specimen
    return on_specimens(line, design.specimen, code, system) if code else [line]


def on_specimens(line: LimitLine, tested: str, code: str, system: units.System) -> list[LimitLine]:
    """A strength on the specimen as tested, and again on that of the code where it reads otherwise."""
    lines = [replace(line, label=f"{line.label}, {specimen_text(tested, system)}")]
    if converted(1, tested, code) != 1:
        bound, value = (converted(it, tested, code) for it in (line.bound, line.value))
        label = f"The same, converted to {specimen_text(code, system)}"
        lines.append(replace(line, label=label, bound=bound, value=value, binds=False, converted=True))
    return lines
