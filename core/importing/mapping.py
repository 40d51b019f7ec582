"""What each column is taken for, what the user chose, and what is still to be asked."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

from core.common.units import System
from core.importing.reasons import Why
from core.importing.unit_names import US
from core.materials.registry import glossary_input
from core.materials.schema import STRENGTH, Field, Input, Material
from core.materials.specimens import SPECIMEN_KEY
from core.mixes.mpc_ratios import BATCH_FIELDS, SOURCES, accepts_batch_masses

# The uses of a column that is no input and no result, each with its role.
LABELS = {
    "id": "id",
    "sample": "id",
    "plant": "group",
    "date": "date",
    "cast_time": "date",
    "test_date": "date",
    "study": "group",
    "mix": "group",
    "group": "group",
    "specified_strength": "id",
    "curing_method": "id",
    "void": "id",
    "excluded": "id",
    "ignore": "ignore",
}
OWN = ("ingredient", "condition", "result")  # a column of the user's own, for which the material has no key


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The user's corrections. Whatever is left empty is proposed. Columns go by header or by letter."""

    sheet: str = ""
    header: range | None = None  # rows from 0; empty for none
    encoding: str = ""
    separator: str = ""
    decimal: str = ""
    date_order: str = ""  # dmy, mdy or ymd
    hidden_rows: str = ""  # those hidden by hand: "skip" or "read". A plant's record keeps them all
    zeros: str = ""  # strengths of 0 at an early age are "results", or "untested"
    blank_amounts: str = ""  # an amount that a whole study leaves blank is "unknown", or "none"
    # Of a plant's record.
    sheets: str = ""  # "all" reads every sheet with these headers, and "plants" each as the plant of its name
    blanks: str = ""  # a blank date, ticket, plant or mix code is the one "above", or "unknown"
    differing: str = ""  # results that differ from the stored ones "add" to them, or "replace" them
    earlier_specimen: str = ""  # of the dataset that is appended to: it holds where the table names no other
    names: dict[str, str] = field(default_factory=dict)
    # A key, "key@7 d", "ingredient:CATEGORY", or one of LABELS and OWN.
    columns: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    earlier_units: dict[str, str] = field(default_factory=dict)  # of another file, so they are checked again
    earlier_date_order: str = ""  # of another file: it holds where no date in this one shows the order
    constants: dict[str, str] = field(default_factory=dict)  # by key: what the sheet leaves out, as typed
    absorption: dict[str, str] = field(default_factory=dict)  # in %, by aggregate, where moisture is given
    targets: tuple[str, ...] = ()

    def answered(self, answer: Answer) -> Choices:
        return replace(
            self,
            columns=self.columns | answer.columns,
            units=self.units | answer.units,
            constants=self.constants | answer.constants,
            absorption=self.absorption | answer.absorption,
            **answer.options,  # type: ignore[arg-type]
        )


@dataclass(frozen=True)
class Answer:
    label: str
    columns: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    absorption: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)  # by the name of another field of Choices


@dataclass(frozen=True)
class Question:
    """A doubt about whole columns. Nothing is imported while one is open."""

    text: str
    answers: tuple[Answer, ...] = ()  # the likeliest first
    columns: tuple[int, ...] = ()  # those in doubt


@dataclass(frozen=True)
class ColumnUse:
    role: str  # id, date, group, ingredient, condition, result or ignore
    key: str = ""
    unit: str = ""  # of the cells that state none
    assumed: bool = False  # neither the sheet nor the user gave that unit
    unit_chosen: bool = False  # the user gave it, so it is not questioned
    at: float | None = None  # the age or cycles of a result, where its header gives them
    specimen: str = ""  # of a strength, where its header gives it
    number: int | None = None  # of a specimen, or of one fraction of an ingredient
    mean: bool = False  # of specimens, which may have columns of their own
    category: str = ""  # of an ingredient of the user's own; for an addition, its kind
    resembles: str = ""  # the listed ingredient whose figures it takes
    covers: tuple[str, ...] = ()  # of a total: the categories whose other columns are subtracted from it
    describes: int | None = None  # of a property: the column of its ingredient
    chosen: bool = False  # by the user
    guessed: bool = False  # its header says nothing of its use
    or_keys: tuple[str, ...] = ()  # what else its header stands for
    why: Why = Why.PLAIN


@dataclass(frozen=True, eq=False)
class Mapping:
    material: Material  # extended with the user's own columns
    uses: dict[int, ColumnUse]  # by the column's index in the sheet
    questions: tuple[Question, ...] = ()
    constants: dict[str, float | str] = field(default_factory=dict)  # in SI units
    date_order: str = "dmy"
    is_record: bool = False  # the table is a plant's: its rows are loads and their specimens
    plant: str = ""  # of every row, as the user states it
    earlier_specimen: str = ""
    zeros_are_results: bool = False
    unreported: frozenset[int] = frozenset()  # the columns of amounts whose blanks are unknown
    # By the key of each aggregate that was weighed wet: its column of moistures, and its absorption in %.
    moistures: dict[str, tuple[int, float]] = field(default_factory=dict)

    @cached_property
    def fields(self) -> dict[str, Field]:
        return fields_of(self.material)

    @cached_property
    def system(self) -> System:
        """The units in which to speak of the table's rows: US if any of its columns is in US units."""
        return "US" if any(use.unit in US for use in self.uses.values()) else "SI"

    @cached_property
    def keys(self) -> set[str]:
        """The inputs and results that have a column."""
        return {use.key for use in self.uses.values() if use.key in self.fields}

    @cached_property
    def supplied(self) -> set[str]:
        """`keys`, with the inputs that are constants or that follow from other columns."""
        supplied, uses = {*self.keys, *self.constants}, self.uses.values()
        if accepts_batch_masses(self.material) and "dead_burnt_mgo" in supplied:
            supplied |= {key for key, sources in SOURCES.items() if supplied & set(sources)}
        dated = any(use.at is not None for use in uses) or (
            {"test_date", "test_date" if self.is_record else "date"} <= {use.key for use in uses}
        )
        axis = axis_of(self.material)
        return supplied | {axis.key} if axis and dated else supplied

    @property
    def in_doubt(self) -> set[int]:
        return {index for question in self.questions for index in question.columns}

    def asking(self, questions: list[Question]) -> Mapping:
        return replace(self, questions=(*self.questions, *questions))


def label_use(label: str) -> ColumnUse:
    return ColumnUse(LABELS[label], "" if label in ("id", "group", "ignore") else label)


def fields_of(material: Material) -> dict[str, Field]:
    """Everything that a column can hold."""
    fields = material.fields | (BATCH_FIELDS if accepts_batch_masses(material) else {})
    return {SPECIMEN_KEY: glossary_input(SPECIMEN_KEY)} | fields if STRENGTH in fields else fields


def by_mass(material: Material) -> bool:
    """Whether the material's mixes are masses in a cubic metre, to which any ingredient can be added."""
    return not material.ratios and any(item.category for item in material.inputs)


def role_of(item: Field) -> str:
    if not isinstance(item, Input):
        return "result"
    return "condition" if item.kind == "condition" else "ingredient"


def axis_of(material: Material) -> Input | None:
    """The input that results are spread over when each has a column for each of its values."""
    return next((item for item in material.inputs if item.key in ("age", "cycles")), None)


def is_choice(item: Field) -> bool:
    return isinstance(item, Input) and item.is_choice


def mass_category(item: Field | None) -> str:
    """The category of a mass in a cubic metre. The weights of an MPC batch have none."""
    return category_of(item) if item and item.unit == "kg/m3" else ""


def category_of(item: Field | None) -> str:
    return item.category if isinstance(item, Input) else ""
