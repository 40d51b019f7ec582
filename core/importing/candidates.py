"""What a column may be: its candidates, each with what it costs by the header and the column's own
numbers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from core.importing import vocabulary
from core.importing.headers import normalised_name, parse_header
from core.importing.mapping import ColumnUse, by_mass, mass_category, role_of
from core.importing.reasons import Why
from core.importing.sample import Sample
from core.importing.table import Column
from core.importing.unit_names import BULK_UNITS, LOADS, SHARES, US, conversion, units_for
from core.importing.usual_ranges import UsualRange, cost, costs, ranges
from core.importing.word_matching import aggregate_by_size, ingredient_input
from core.materials.categories import ADDITION_KINDS, ADMIXTURE, CATEGORIES
from core.materials.schema import STRENGTH, Field

_LIKE_A_UNIT = re.compile(r"/|^(t|oz|m|ft|n|bags?|sacks?|tons?|tonnes?|months?|x ?10+)$|[x×] ?10")
_BULK = 100  # kg/m³: so much is missed in a cubic metre
_MAIN = ("cement", "water", "fine_aggregate", "coarse_aggregate")


class Finding(Enum):
    """What a column's numbers show, where that is the cause of a doubt."""

    EXPLAINS_RESULT = "explains"
    FOLLOWS_RESULT = "follows"


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate:
    role: str
    choice: str = ""  # as `--column` takes it; none for the use that the header gives
    item: Field | None = None
    unit: str = ""
    cost: float = 0.0
    plain: bool = False  # the header says as much, so it is no guess
    # A line for each column, in SI units or as a share; none where no range is known.
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    shares_unit: bool = False  # a mass in the unit of the other masses, whose `values` are as written
    usual: UsualRange | None = None  # of a mass
    covers: tuple[str, ...] = ()

    @property
    def category(self) -> str:
        return mass_category(self.item)


@dataclass(frozen=True, eq=False)
class Subject:
    """A column, or the columns of one result. The first candidate is what the header gives."""

    columns: tuple[Column, ...]
    candidates: tuple[Candidate, ...]
    finding: Finding | None = None


def subjects_of(sample: Sample) -> list[Subject]:
    groups: dict[object, list[Column]] = {}
    for column in sample.table.columns:
        use = sample.use(column)
        may_be_in_mix = (
            use.role == "id" and not use.key and sample.is_open(column) and column.cells.typical >= _BULK
        )
        if column.cells.filled and (use.key in sample.fields or use.why is Why.UNKNOWN or may_be_in_mix):
            groups.setdefault((use.key, column.unit) if use.role == "result" else column, []).append(column)
    return [_subject(sample, tuple(columns)) for columns in groups.values()]


def least_cost(sample: Sample, column: Column) -> float:
    """Of the use that a column's header gives, in the unit that fits it best."""
    use = sample.use(column)
    return min(it.cost for it in _in_units(sample, (column,), sample.fields[use.key], use))


def _subject(sample: Sample, columns: tuple[Column, ...]) -> Subject:
    column, use = columns[0], sample.use(columns[0])
    item, doubt = sample.fields.get(use.key), _cost_of_doubting(column, use)
    found = list(_in_units(sample, columns, item, use)) if item else []
    if sample.is_open(column) and len(columns) == 1:
        found += _other_meanings(sample, column, item, use)
    if use.chosen and use.guessed:  # the user says that it is an ingredient, and not of which kind
        guesses = [replace(it, plain=True) for it in _as_any_amount(sample, column, item)]
        return Subject(columns, (*(replace(it, cost=it.cost + cost("unknown")) for it in found), *guesses))
    if not sample.is_open(column) or (item and not _may_be_misnamed(sample, column, found[0], doubt)):
        return Subject(columns, tuple(found or [Candidate(role=use.role, plain=True)]))
    measured = sample.measured(column)
    finding = Finding.FOLLOWS_RESULT if sample.follows_result(column) else None
    as_set, as_measured = float(np.logaddexp(0, measured)), float(np.logaddexp(0, -measured))
    if item is None:
        dropped, finding = _cost_of_dropping(sample, column, measured, finding)
        found = [Candidate(role=use.role, plain=True, cost=dropped)]
    elif sample.is_own(item) or use.role == "result":
        by_numbers = as_measured if use.role == "result" else as_set
        by_numbers += cost("dropped_amount") * sample.lacks_category(column)
        found = [replace(it, cost=it.cost + by_numbers) for it in found]
    if item:
        idle = finding is Finding.FOLLOWS_RESULT or (column.cells.texts.nunique() == 1 and not use.guessed)
        dropped = cost("dropped") + cost("dropped_amount") * sample.lacks_category(column)
        found.append(Candidate(role="ignore", choice="ignore", cost=doubt + dropped * (not idle)))
    if len(columns) == 1 and not sample.is_derived(column):
        if use.role == "result" and not use.guessed:  # the doubt is the cost of its header already
            as_set = float(np.logaddexp(0, measured - costs("measured")["named_result"])) + cost("second")
        for other in _as_unknown(sample, column, item):
            by_numbers = as_measured + cost("unknown") * bool(finding) if other.role == "result" else as_set
            found.append(replace(other, cost=other.cost + doubt + by_numbers))
    return Subject(columns, tuple(found), finding)


def _may_be_misnamed(sample: Sample, column: Column, headed: Candidate, doubt: float) -> bool:
    """A column that is headed by a field's very name is that field, unless its own numbers are far off."""
    if sample.is_for_prediction or not column.cells.typical or (sample.is_custom and headed.category):
        return False
    weighed = (
        headed.usual and not headed.usual.dose and headed.shares_unit and sample.total("cement").max() > 100
    )
    misfit = headed.usual.cost(column.cells.typical) if weighed and headed.usual else 0
    ticks = headed.role == "result" and set(column.cells.bare) == {1}
    return doubt < cost("name") or misfit > doubt or ticks


def _cost_of_doubting(column: Column, use: ColumnUse) -> float:
    """Of taking a column for something else than its header is matched with."""
    if use.role == "id":
        return cost("words")
    if not use.key or use.guessed:
        return 0.0
    if (
        len(name := normalised_name(column.words)) <= 3
        and name != "age"
        and name.isascii()
        and parse_header(column.header).at is None
    ):
        return cost("words" if column.unit else "symbol")
    return cost("words" if use.why or use.category else "name")


def _cost_of_dropping(
    sample: Sample, column: Column, measured: float, finding: Finding | None
) -> tuple[float, Finding | None]:
    if sample.is_further_result(column):
        return cost("dropped"), None
    if sample.use(column).role == "id" or sample.is_derived(column) or finding or measured > 0:
        return 0.0, finding
    if sample.may_be_amount(column):
        named = vocabulary.ingredient_named(column.words) or column.unit in ("kg/m3", "lb/yd3")
        if named or by_mass(sample.material) or column.cells.texts.nunique() > 1:
            return cost("dropped_amount" if named else "dropped"), None
    return (
        (cost("dropped") + cost("close"), Finding.EXPLAINS_RESULT) if sample.explains(column) else (0.0, None)
    )


def _other_meanings(
    sample: Sample, column: Column, item: Field | None, use: ColumnUse
) -> Iterator[Candidate]:
    """Of a header such as FA, and of one that people also put over something else."""
    like = sample.usual(item) if item else None
    for name in (*use.or_keys, *(like.like if like and not sample.is_for_prediction else ())):
        is_label = item and normalised_name(column.words) == normalised_name(item.label)
        prior = cost("second") if name in use.or_keys and not is_label else cost("resembling")
        if name in CATEGORIES and name not in use.or_keys and by_mass(sample.material):
            yield from _as_amount(sample, column, name, prior + cost("unabbreviated"))
        elif name in sample.fields and name not in sample.keys:
            other = ColumnUse(role_of(sample.fields[name]), name)
            for found in _in_units(sample, (column,), sample.fields[name], other, name):
                yield replace(found, cost=found.cost + prior, plain=found.plain and name in use.or_keys)
        elif name == "condition" and like:  # only its largest numbers can speak for that
            yield Candidate(
                role=name,
                choice=name,
                cost=prior + like.cost(column.cells.typical) * (column.cells.amounts.max() <= like.most),
            )


def _as_unknown(sample: Sample, column: Column, item: Field | None) -> Iterator[Candidate]:
    """Whatever a column may be if its header means nothing."""
    role, numeric = sample.use(column).role, column.cells.numeric and bool(column.cells.typical)
    amount = numeric and (role == "id" or sample.may_be_amount(column))
    weighed = amount and column.unit != "%" and (sample.lacks_category(column) or by_mass(sample.base))
    if weighed:
        yield from _as_any_amount(sample, column, item)
    elif item is None and by_mass(sample.base) and column.cells.typical >= _BULK:  # whatever its header says
        yield from (replace(it, cost=it.cost + cost("words")) for it in _as_any_amount(sample, column, item))
    if item is None or role == "result":
        if amount and not weighed:
            yield Candidate(role="ingredient", choice="ingredient", cost=cost("unknown") - sample.is_custom)
        if numeric or sample.is_category(column):
            unlikely = cost("dropped_amount" if column.unit in BULK_UNITS else "second") * amount
            yield Candidate(role="condition", choice="condition", cost=cost("unknown") + unlikely)
    if numeric and role != "result" and not sample.is_for_prediction:
        kept = item is None and sample.is_further_result(column)
        yield Candidate(
            role="result",
            choice="result",
            cost=cost("unknown") * (not (sample.is_custom or kept)),
            plain=kept,
        )
    lacking = ["age"] * (not sample.has_age) + [STRENGTH] * (not sample.results)
    for key in (key for key in lacking if numeric and item is None and key in sample.fields):
        known = sample.fields[key]
        if column.unit in ("", *units_for(known)) and column.cells.amounts.all():
            for found in _in_units(sample, (column,), known, ColumnUse(role_of(known), key), key):
                unlike_ages = key == "age" and not {7, 28} & set(np.ravel(found.values))
                worded = cost("words") * (unlike_ages or _is_worded(column))
                yield replace(found, cost=found.cost + worded, plain=False)


def _as_any_amount(sample: Sample, column: Column, item: Field | None) -> Iterator[Candidate]:
    listed = {name: it.rarity for name, it in ranges("ingredients").items() if it.rarity is not None}
    named = vocabulary.ingredient_named(column.words)
    hints = {named.category if named else "", aggregate_by_size(column.header)} - {""}
    hints = hints or vocabulary.abbreviated(column.words)
    prior = cost("unknown") + cost("close") * (not hints and not column.unit and _is_worded(column))
    for name, rarity in listed.items():
        if name != mass_category(item):
            hinted = 0 if name in hints else rarity + cost("unabbreviated") * bool(hints)
            yield from _as_amount(sample, column, name, prior + hinted)


def _is_worded(column: Column) -> bool:
    """Whether a header is made of words, none of which the vocabulary takes for an ingredient."""
    return bool(re.search(r"[^\W\d_]{5}", column.words))


def _as_amount(sample: Sample, column: Column, name: str, prior: float) -> Iterator[Candidate]:
    """`name` is a category, a kind of addition or a key. The first of its kind takes the material's key."""
    kind = ADDITION_KINDS.get(name) or CATEGORIES.get(name)
    key = kind.usual if kind else name
    own = ColumnUse("ingredient", category=name if kind else "fibre", resembles=key)
    choices: dict[str, tuple[Field, bool]] = (
        {f"ingredient:{name}": (ingredient_input("", own), name in sample.categories)} if kind else {}
    )
    takes_key = name in _MAIN or not kind
    if takes_key and key in sample.fields and key not in sample.keys:
        choices = {key: (sample.fields[key], False)} | {
            it: (other, True) for it, (other, _) in choices.items()
        }
    for choice, (item, is_second) in choices.items():
        first = 0 if name in ("cement", "water") and not is_second else prior + cost("second") * is_second
        if column.unit in ("", *units_for(item)):
            for found in _in_units(sample, (column,), item, own, choice):
                yield replace(found, cost=found.cost + max(first, prior - cost("unknown")), plain=False)


def _in_units(
    sample: Sample, columns: tuple[Column, ...], item: Field, use: ColumnUse, choice: str = ""
) -> Iterator[Candidate]:
    """One use, in each unit that the columns may be in."""
    usual = sample.usual(item)
    as_amount = usual if mass_category(item) else None
    if usual is None:
        yield Candidate(role=use.role, choice=choice, item=item, unit=use.unit, plain=True)
        return
    for unit, (prior, plain) in _unit_costs(sample, columns[0], item, use, bool(choice), usual).items():
        shares_unit = bool(as_amount) and unit == sample.mass_unit and not prior > cost("close")
        values = np.array([sample.values(it, item, unit, shares_unit) for it in columns])
        if as_amount and unit in SHARES and plain is False:
            prior += sample.cost_of_share(columns[0])
            prior += cost("worked_out") * (usual.dose and np.quantile(values, 0.95) > 2 * usual.usual[1])
        elif not as_amount and np.isfinite(values).any():
            impossible = ~item.possible(values[np.isfinite(values)])
            prior += (replace(usual, customary=[]) if columns[0].unit else usual).cost_of(values) + cost(
                "impossible"
            ) * impossible.mean()
        yield Candidate(
            role=use.role,
            choice=choice,
            item=item,
            unit=unit,
            cost=float(prior),
            plain=plain,
            values=values,
            shares_unit=shares_unit,
            usual=as_amount,
            covers=use.covers,
        )


def _unit_costs(
    sample: Sample, column: Column, item: Field, use: ColumnUse, is_new: bool, usual: UsualRange
) -> dict[str, tuple[float, bool]]:
    """For each unit its cost, and whether the header says as much. The first is the one that it gives."""
    offered, is_mass = units_for(item), bool(mass_category(item))
    given = use.unit
    if is_new:
        given = column.unit if column.unit in offered else sample.mass_unit if is_mass else item.unit
    if (
        use.unit_chosen
        or not (len(column.cells.bare) or column.unit not in ("", *offered))
        or sample.is_keyed(column)
    ):
        return {given: (0, True)}
    if is_new and column.unit in offered:
        return {given: (0, True)}
    remark = parse_header(column.header).remark
    vague = costs("units", column.unit or remark) if is_mass and given not in (*SHARES, "% by volume") else {}
    if vague.keys() & offered.keys():
        return {unit: (prior + 1, column.unit == "%") for unit, prior in vague.items() if unit in offered}
    if (column.unit and column.unit != given and use.assumed) or (
        use.assumed and _LIKE_A_UNIT.search(remark)
    ):
        return dict.fromkeys((given, *usual.units.keys() & offered.keys()), (cost("unknown"), False))
    others = {item.unit: cost("unlisted_unit")} | usual.units
    if given in LOADS:
        others = dict.fromkeys(LOADS, cost("unlisted_unit"))
    elif given in SHARES and is_mass:
        others = {"ratio to binder": cost("resembling")} if given == "ratio to cement" else {}
    elif is_mass and sample.mass_unit in BULK_UNITS and mass_category(item) not in ADMIXTURE:
        others |= dict.fromkeys(("kg/m3", "lb/yd3"), cost("odd_unit"))
    stated, found = column.unit not in ("", "%") or (column.unit and is_mass), {given: (0.0, True)}
    for unit, prior in others.items():
        if unit in offered and unit != given and not (unit == item.unit and not conversion(given, item)):
            expected = sample.is_american and unit in US - set(BULK_UNITS) and not column.unit
            found[unit] = (
                (
                    max(prior - cost("us_units"), 0.5)
                    if expected
                    else prior + cost("against_header") * bool(stated)
                ),
                False,
            )
    if (
        is_mass
        and not column.unit
        and given in BULK_UNITS
        and all(it.unit for it in sample.masses if it is not column)
    ):
        found[given] = (
            cost("unlabelled") * (len(sample.masses) > 1 and mass_category(item) in ADMIXTURE),
            True,
        )
    if sample.is_american and given not in US and not column.unit and found.keys() & US and not is_mass:
        found[given] = cost("close"), True
    if (
        is_mass
        and mass_category(item) in ADMIXTURE
        and sample.mass_unit in ("lb/yd3", "lb")
        and not column.unit
    ):
        found = {given: (cost("resembling"), False)} | {it: found[it] for it in found if it != given}
    return found
