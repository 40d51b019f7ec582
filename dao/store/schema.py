"""The tables of the store. A change here needs a migration in dao/store/migrations/versions/."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    UniqueConstraint,
)

metadata = MetaData()

datasets = Table(
    "datasets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False, unique=True),
    Column("material", String, nullable=False),
)

revisions = Table(
    "revisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("dataset_id", ForeignKey("datasets.id", ondelete="CASCADE"), nullable=False),
    Column("number", Integer, nullable=False),
    Column("change", String, nullable=False),  # what Undo would take back
    Column("undone", Boolean, nullable=False, default=False),
    Column("row_count", Integer, nullable=False),
    Column("provenance", JSON, nullable=False),
    Column("own_columns", JSON, nullable=False),
    Column("parts", JSON, nullable=False),  # for each of the dataset's tables, the digests of its parts
    UniqueConstraint("dataset_id", "number"),
    sqlite_autoincrement=True,  # the highest id is the newest revision
)

# A revision stores only the rows that it adds or changes. See dao/store/parts.py.
parts = Table(
    "parts",
    metadata,
    Column("dataset_id", ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
    Column("digest", String, primary_key=True),  # the start of the SHA-256 of `rows`
    Column("rows", LargeBinary, nullable=False),  # see dao/store/serialisation.py
)

# The files that a dataset was read from, which no output may replace.
source_files = Table(
    "source_files",
    metadata,
    Column("dataset_id", ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
    Column("path", String, primary_key=True),  # absolute; only a name where the folder was not recorded
)

recents = Table(
    "recents",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("name", String, nullable=False, unique=True),
)

trials = Table(
    "trials",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("material", String, nullable=False),
    Column("content", JSON, nullable=False),  # inputs and results by key, in SI units
    sqlite_autoincrement=True,
)

saved = Table(
    "saved",
    metadata,
    Column("shelf", String, primary_key=True),  # NamedValues.name, in dao/store/named_values.py
    Column("name", String, primary_key=True),
    Column("content", JSON, nullable=False),
)

# No foreign key to a dataset: changing or deleting one must never change a saved figure.
history = Table(
    "history",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False),
    Column("saved", String, nullable=False),  # ISO 8601, in local time with its offset
    Column("fingerprint", String, nullable=False, unique=True),
    Column("facts", JSON, nullable=False),  # see app/history/entries.py
    Column("measured", JSON, nullable=False),
    Column("content", JSON, nullable=False),
    sqlite_autoincrement=True,
)
