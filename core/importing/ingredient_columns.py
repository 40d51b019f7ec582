"""Which columns are ingredients of their own, which are percentages, and which are totals of others."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from core.importing import vocabulary
from core.importing.draft import MappingDraft
from core.importing.headers import names_of, normalised_name
from core.importing.mapping import ColumnUse
from core.importing.reasons import Why
from core.importing.relations import correlation
from core.importing.table import Column
from core.importing.unit_names import SHARES
from core.importing.usual_ranges import TOTAL_MASSES
from core.materials.categories import AGGREGATE, CATEGORIES
from core.materials.schema import Input

_ADDED_WATER = re.compile(r"add|extra|ice|hot|cold|chill|warm|recycl|reclaim|wash|slurry|trim|temper|附加|冰")
_FREE_WATER = re.compile(r"\b(free|eff\w*|net)\b|净|有效")


def settle_ingredients(draft: MappingDraft, keep_apart: bool) -> None:
    """With `keep_apart`, two sands stay two.

    Otherwise those that the material has no key for are added up. Two cements always stay two, since the
    strength depends on which is used.
    """
    _drop_specified_amounts(draft)
    _take_percentages(draft)
    _settle_waters(draft)
    _settle_aggregate_ratios(draft)
    by_key = defaultdict(list)
    for index, use in draft.uses.items():
        item = draft.fields.get(use.key)
        if isinstance(item, Input) and item.is_mass and item.category != "water" and _is_mass(draft, index):
            by_key[item].append(index)
    for item, indexes in by_key.items():
        # In trials, a usual cement that is 0 throughout shows that the other is a new one.
        indexes = _without_copies(draft, indexes, keep_zeros=item.category == "cement" and not keep_apart)
        names = {normalised_name(draft.columns[index].words) for index in indexes}
        if len(names) == len(indexes) > 1 and not all(draft.uses[index].chosen for index in indexes):
            _separate(draft, item, _without_total(draft, indexes), keep_apart)
    totals = [index for index, use in draft.uses.items() if use.covers]
    for index in sorted(totals, key=lambda index: len(draft.uses[index].covers)):
        _settle_total(draft, draft.columns[index])


def _is_mass(draft: MappingDraft, index: int) -> bool:
    column = draft.columns[index]
    share = {draft.uses[index].unit, column.unit} & {*SHARES, "%"}
    return column.cells.count > 0 and not (share and draft.category(index) != "water_reducer")


def _drop_specified_amounts(draft: MappingDraft) -> None:
    """A batch ticket has a target beside each actual weight."""
    weighed = {draft.category(index) for index, use in draft.uses.items() if not use.why} - {""}
    targets = [
        index
        for index, use in draft.uses.items()
        if use.why
        and vocabulary.has("specified", draft.columns[index].words)
        and draft.category(index) in weighed
    ]
    if len(targets) > 1 or any(draft.holding(draft.uses[index].key) != [index] for index in targets):
        draft.ignore(targets, Why.TARGET)


def _take_percentages(draft: MappingDraft) -> None:
    """A share of recycled stone, or of fibre, is an input as it stands: its mass is not known."""
    for index, use in list(draft.uses.items()):
        column, category = draft.columns[index], draft.category(index)
        if use.chosen or use.role != "ingredient" or SHARES.get(use.unit) == "aggregate":
            continue
        if column.unit == "%" and _has_mass_column(draft, index):
            draft.ignore([index], Why.REPEATED)
        elif column.unit == "%" and use.covers:
            only_addition = use.covers == ("addition",) and "addition" not in map(draft.category, draft.uses)
            draft.uses[index] = (
                ColumnUse("ingredient", category="pozzolan")
                if only_addition
                else ColumnUse("ignore", why=Why.UNKNOWN)
            )
        elif use.unit:
            continue
        elif column.unit == "%" and category in (*AGGREGATE, "fibre") and use.key != "steel_fibre":
            draft.uses[index] = ColumnUse("ingredient", unit="%")
        elif not column.unit and category in AGGREGATE and use.key in ("recycled_aggregate", ""):
            most = column.cells.amounts.max()
            if most == 100 or (0 < most < 100 and not (column.cells.amounts % 5).any()):
                draft.uses[index] = ColumnUse("ingredient", unit="%", why=Why.PERCENTAGES)


def _has_mass_column(draft: MappingDraft, index: int) -> bool:
    """Whether another column gives the mass of the ingredient that this one gives as a percentage."""
    use, amounts = draft.uses[index], draft.columns[index].cells.amounts
    used = amounts > 0
    return bool(draft.category(index)) and any(
        (other.key, other.resembles) == (use.key, use.resembles)
        and draft.columns[place].unit != "%"
        and draft.columns[place].cells.count > 0
        and np.array_equal(draft.columns[place].cells.amounts > 0, used)
        and (
            len(set(amounts[used])) < 2
            or correlation(draft.columns[place].cells.amounts[used], amounts[used]) > 0.5
        )
        for place, other in draft.uses.items()
        if not other.unit
    )


def _settle_waters(draft: MappingDraft) -> None:
    """Free water is the water that counts, and added water or ice comes on top of the rest."""
    indexes = [index for index in draft.holding("water") if _is_mass(draft, index)]
    words = {index: vocabulary.plain_words(draft.columns[index].words) for index in indexes}
    if len(indexes) < 2:
        return
    free = [index for index in indexes if _FREE_WATER.search(words[index])]
    added = [index for index in indexes if _ADDED_WATER.search(words[index]) or draft.uses[index].chosen]
    totals = [index for index in indexes if "total" in words[index]]
    whole = (free or (totals if added else []))[:1]
    if whole and not any(draft.uses[index].chosen for index in indexes):
        draft.ignore([index for index in indexes if index not in whole], Why.REPEATED)
    elif len(indexes) - len(added) <= 1:
        for number, index in enumerate(indexes, 1):
            draft.change(index, number=number)


def _settle_aggregate_ratios(draft: MappingDraft) -> None:
    """A sand ratio and an aggregate/cement ratio give masses if both aggregates follow.

    Else they are inputs.
    """
    ratios = [index for index in draft.holding("sand") if SHARES.get(draft.uses[index].unit) == "aggregate"]
    totals = [index for index, use in draft.uses.items() if use.covers == AGGREGATE]
    weighed = {draft.category(index) for index in draft.uses if index not in ratios} & set(AGGREGATE)
    if "fine_aggregate" in weighed:
        draft.ignore(ratios, Why.REPEATED)
    elif not weighed and not (ratios and totals):
        shares = [*ratios, *(index for index in totals if draft.uses[index].unit)]
        draft.uses |= {index: ColumnUse("ingredient") for index in shares}
    if len(weighed) == 2:
        draft.ignore([index for index in totals if draft.uses[index].unit], Why.DERIVED)


def _without_copies(draft: MappingDraft, indexes: list[int], keep_zeros: bool) -> list[int]:
    """The columns of one ingredient, less those that repeat another or that hold only 0 beside others."""
    first: dict[tuple[str, bytes], int] = {}
    for index in indexes:
        column = draft.columns[index]
        first.setdefault((normalised_name(column.words), column.cells.amounts.tobytes()), index)
    kept = [it for it in first.values() if keep_zeros or draft.columns[it].cells.typical] or indexes[:1]
    kept = [index for index in indexes if index in kept or draft.uses[index].chosen]
    draft.ignore([index for index in indexes if index not in kept], Why.REPEATED)
    return kept


def _without_total(draft: MappingDraft, indexes: list[int]) -> list[int]:
    """The columns of one ingredient, less any that is the sum of the others."""
    amounts = {index: draft.columns[index].cells.amounts for index in indexes}
    for index in indexes:
        rest = sum(amounts[other] for other in indexes if other != index)
        named_total = re.search("total|sum|合计|总", draft.columns[index].header.casefold())
        if (len(indexes) > 2 or named_total) and _share_equal(amounts[index], rest) >= 0.9:
            draft.ignore([index], Why.DERIVED)
            return [other for other in indexes if other != index]
    return indexes


def _separate(draft: MappingDraft, item: Input, indexes: list[int], keep_apart: bool) -> None:
    """One column keeps the material's key, and the others become ingredients of their own."""
    if not (keep_apart or item.category == "cement") or len(indexes) == 1:
        for number, index in enumerate(indexes, 1):
            draft.change(index, number=number)
        return

    def name(index: int) -> str:
        return re.sub(
            "natural|river|normal|concrete|天然|河", "", normalised_name(draft.columns[index].words)
        )

    def precedence(index: int) -> tuple[bool, bool, int, float | str]:
        named = vocabulary.ingredient_named(draft.columns[index].words)
        amounts = draft.columns[index].cells.amounts
        own_name = name(index) in map(normalised_name, (item.key, item.label))
        # Every sheet of trials must give the key to the same cement, however much of each it holds.
        order = -amounts.mean() if keep_apart else name(index)
        return not draft.uses[index].chosen, not own_name, named.rank if named else 0, order

    plain = [index for index in indexes if name(index) in names_of(item) or draft.uses[index].chosen]
    keeper = min(plain if item.category in AGGREGATE else indexes, key=precedence, default=None)
    for index in indexes:
        if index != keeper and not draft.uses[index].chosen:
            category = item.addition_kind or item.category or "fine_aggregate"
            draft.uses[index] = ColumnUse(
                "ingredient", category=category, resembles=item.resembles or item.key
            )


def _settle_total(draft: MappingDraft, column: Column) -> None:
    """A total counts for nothing where the other columns add up to it.

    Otherwise the rest is an ingredient.
    """
    covers, total = draft.uses[column.index].covers, column.cells.amounts
    members = [index for index in draft.uses if index != column.index and draft.category(index) in covers]
    lacking = [category for category in covers if category not in map(draft.category, members)]
    rest = total - _sum_of(draft, members)
    fillers = _sum_of(draft, [index for index in draft.uses if draft.category(index) == "filler"])
    unknown = [draft.columns[i].cells.amounts for i, use in draft.uses.items() if use.why is Why.UNKNOWN]
    explained = any(_share_equal(total, total - rest + part) >= 0.98 for part in (0, fillers, *unknown))
    exceeded = np.mean(rest < -0.02 * total - 1) > 0.1
    if "cement" in lacking and not explained:
        draft.change(column.index, key="cement")
    elif covers == AGGREGATE and len(lacking) == 1:
        whole = "total" in column.header.casefold() or bool(draft.uses[column.index].unit)
        whole = whole or _nearer_as_total(draft, column, members)
        draft.change(column.index, key=CATEGORIES[lacking[0]].usual, covers=covers if whole else ())
    elif members and (
        explained or (len(covers) > 1 and not all(_is_mass(draft, index) for index in members))
    ):
        draft.ignore([column.index], Why.DERIVED)
    elif covers == AGGREGATE or (exceeded and len(covers) > 1):
        draft.ignore([column.index], Why.UNKNOWN)
    else:
        draft.change(column.index, category="pozzolan", covers=covers if members and not exceeded else ())


def _sum_of(draft: MappingDraft, indexes: list[int]) -> np.ndarray:
    """The mass in these columns, where one that is the rest of a total includes the others that it covers."""
    covered = {category for index in indexes for category in draft.uses[index].covers}
    counted = [
        i
        for i in indexes
        if _is_mass(draft, i) and (draft.uses[i].covers or draft.category(i) not in covered)
    ]
    return sum((draft.columns[index].cells.amounts for index in counted), np.zeros(len(draft.table.rows)))


def _nearer_as_total(draft: MappingDraft, column: Column, members: list[int]) -> bool:
    """Whether a mix weighs more like concrete when "Aggregate" includes the sand than when it does not."""
    masses = [index for index in draft.uses if draft.category(index) and index != column.index]
    apart = np.median(_sum_of(draft, masses) + column.cells.amounts)
    included = apart - np.median(_sum_of(draft, members))
    as_total, as_itself = (min(abs(mass / usual - 1) for usual in TOTAL_MASSES) for mass in (included, apart))
    return bool(as_total < as_itself)


def _share_equal(left: np.ndarray, right: np.ndarray | int) -> float:
    """The share of the rows with either mass in which the two agree within their rounding."""
    equal, used = (
        np.abs(left - right) <= np.minimum(1.5, 0.05 * left) + 0.003 * left,
        (left != 0) | (right != 0),
    )
    return float(equal[used].mean()) if used.any() else 1.0
