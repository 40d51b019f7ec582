"""Revisions share their rows, in parts, and the store knows the files that each dataset came from."""

import hashlib
import io
import json
import struct
from zipfile import ZIP_DEFLATED, ZipFile

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "parts",
        _dataset_id(),
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("rows", sa.LargeBinary, nullable=False),
    )
    op.create_table("source_files", _dataset_id(), sa.Column("path", sa.String, primary_key=True))
    op.add_column("revisions", sa.Column("parts", sa.JSON, nullable=False, server_default="{}"))
    connection = op.get_bind()
    found = connection.exec_driver_sql("SELECT id, dataset_id, provenance, notes FROM revisions").all()
    for row_id, dataset_id, provenance, notes in found:
        rows = connection.exec_driver_sql("SELECT rows FROM revisions WHERE id = ?", (row_id,)).scalar_one()
        parts = {}
        for name, packed in (("rows", rows), ("notes", _packed_notes(notes))):
            parts[name] = [digest := hashlib.sha256(packed).hexdigest()[:20]]
            connection.exec_driver_sql(
                "INSERT OR IGNORE INTO parts VALUES (?, ?, ?)", (dataset_id, digest, packed)
            )
        connection.exec_driver_sql(
            "UPDATE revisions SET parts = ?, rows = x'' WHERE id = ?", (json.dumps(parts), row_id)
        )
        if name := json.loads(provenance).get("source_file", ""):
            connection.exec_driver_sql("INSERT OR IGNORE INTO source_files VALUES (?, ?)", (dataset_id, name))
    for column in ("rows", "notes"):
        op.execute(f"ALTER TABLE revisions DROP COLUMN {column}")


def _dataset_id() -> sa.Column[int]:
    return sa.Column(
        "dataset_id", sa.Integer, sa.ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True
    )


def _packed_notes(notes: str) -> bytes:
    """A JSON list of notes as a table of one column."""
    packed, count = io.BytesIO(), len(json.loads(notes))
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr("ids", struct.pack(f"<{count}q", *range(count)))
        archive.writestr("0", notes)
        archive.writestr("columns", json.dumps([["note", "str"]]))
    return packed.getvalue()
