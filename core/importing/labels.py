"""Columns that name a row and are never inputs: ids, dates, studies and mixes."""

from __future__ import annotations

import re

import numpy as np

from core.importing.dates import DATE_ORDERS, TEST_AGES, read_dates
from core.importing.headers import parse_header, words_of
from core.importing.table import Column

_NUMBER = r"( ?(number|num|no|nr|id|ref))?"
_LABELS = {
    "study": r"(study|source|reference|ref|paper|publication|author|doi|citation|literature|lab|laboratory)s?"
    r"( (id|no|name|number|details.*))?|(research paper|data) "
    r"(reference|source).*|(参考)?文献(序号|编号|来源)?|(数据)?来源",
    "mix": r"(mix|mixture|recipe|product|mezcla|mistura|traço|mischung|rezept(ur)?|mélange)( design)?"
    r"( ?(id|no|name|number|code|designation|ref|label))?|配合比(编号)?|配比编号",
    "group": r"(group|series)( (id|no|name))?|组别",
    "plant": r"((batch(ing)?|mixing|concrete) )?(plant|works|depot|werk|planta|centrale)"
    r"( ?(id|no|nr|name|number|code))?|搅拌站|拌合站|厂站",
    "excluded": r"excluded?",
    "date": r"(.* )?(dates?|timestamp|year|\w*datum|fecha)( .*)?|.*日期"
    r"|(cast|tested|poured|made|broken|batched) on",
    "sample": rf"((delivery|batch) )?(ticket|tkt|docket|delivery note|lieferschein){_NUMBER}"
    rf"|(sample|set){_NUMBER}"
    r"|(load|batch) (number|no|id)|小票号|送货单号",
    "id": r"(.* )?(id|idx|no|nr|ref|code|serial|ticket|docket|number|name|notes?|remarks?|comments?)"
    r"|unnamed \d+|(truck|job|order|batch|lot|specimen|report|test|trial|run|cube|cylinder|row|project"
    rf"|sheet row|operator|technician|customer|client|site){_NUMBER}"
    r"|index|sn|(id|idx) .*|.*(编号|序号|备注)",
}
_TESTING = re.compile(r"test|break|broken|crush|pr[uü]f|ensa[iy]o|rotura|essai|试验|试压|检测|测试")
_NOT_CASTING = re.compile(r"year|report|receiv|due|print|publi|modif|updat|enter|invoice|strip|demould")
_DATE = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?.*|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}( .*)?")


def label_of(column: Column) -> str:
    """The key of LABELS that a column looks like, or ""."""
    name = " ".join(words_of(parse_header(column.stack[-1]).name)) if column.stack else ""
    comment_mark = column.header.startswith("%") and bool((np.diff(column.cells.numbers) == 1).all())
    # The unit must be in the header: 3000N is a mix code.
    is_quantity = (
        any(parse_header(it).unit for it in column.stack) and column.cells.numeric and not comment_mark
    )
    for label, pattern in _LABELS.items():
        if label == "date" and column.cells.count and np.nanmedian(column.cells.numbers) < 1900:
            continue  # date palm ash
        if re.fullmatch(pattern, name) and not is_quantity:
            return _date_label(name) if label == "date" else label
    if (
        not column.cells.numeric
        and column.cells.texts.dropna()[:20].str.fullmatch(_DATE.pattern).mean() > 0.5
    ):
        return _date_label(name)
    return "id" if column.header.strip().endswith("#") or _holds_codes(column) else ""


def _holds_codes(column: Column) -> bool:
    """Whether a first column has names such as P01, P02 and so on."""
    if column.index or column.cells.numeric:
        return False
    names = column.cells.texts.dropna().drop_duplicates()[:50]
    return len(names) > 5 and bool(names.str.fullmatch(r"[^\W\d]{1,6}[-_ ]?\d+").all())


def holds_casting_or_testing_dates(column: Column) -> bool:
    """False for a column of years, or of the dates on which reports were written."""
    first_rows = column.cells.at(np.flatnonzero(column.cells.raw != "")[:50])
    readable = any(read_dates(first_rows, order).notna().mean() > 0.5 for order in DATE_ORDERS)
    return readable and not _NOT_CASTING.search(column.header.casefold())


def holds_grades(column: Column) -> bool:
    """Whether a column has names such as C30/37, which stand for the mixes where no other column does."""
    named = re.fullmatch(
        r"(concrete |strength |mix )?(grade|class)|(mix|concrete) type|强度等级",
        " ".join(words_of(column.words)),
    )
    return bool(named) and not column.cells.numeric


def is_running_number(column: Column) -> bool:
    """Whether a column counts the rows, or the mixes."""
    numbers = column.cells.numbers
    steps = np.diff(numbers)
    counts = np.mean(steps == 1) >= 0.8 if len(steps) else False
    counts_mixes = len(steps) and numbers[0] == 1 and np.isin(steps, (0, 1)).all()
    return not column.unit and (steps == 1).sum() >= 4 and bool(counts or counts_mixes)


def is_time_of_day(column: Column) -> bool:
    """Whether a column that is headed "Time" holds 08:30 or 830, and so no age."""
    if column.unit or words_of(column.words) != ["time"] or not column.cells.filled:
        return False
    if not column.cells.numeric:
        return bool(column.cells.texts.dropna().str.contains(":").mean() > 0.5)
    numbers = column.cells.bare
    if not len(numbers) or np.isin(numbers, TEST_AGES).mean() > 0.3:
        return False
    on_clock = (numbers >= 400) & (numbers <= 2400) & (numbers % 100 < 60)
    with_minutes = (numbers < 24) & (numbers % 1 < 0.6) & (numbers % 1 > 0) & (numbers > 4)
    return bool((on_clock | with_minutes).mean() > 0.5)


def names_studies(column: Column) -> bool:
    """False for a reference that differs in each row, and for remarks that recur among sparse labels."""
    labels, size = column.cells.texts.dropna(), len(column.cells.raw)
    if 2 * len(labels) > size:
        return labels.nunique() <= 0.8 * size
    return labels.empty or labels[labels != labels.shift()].duplicated().mean() <= 0.3


def _date_label(name: str) -> str:
    return "test_date" if _TESTING.search(name) else "date"
