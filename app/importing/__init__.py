"""Reading the user's own tables, as a dataset or as mixes to predict."""

from app.importing.mixes import MixSheet, read_mixes
from app.importing.questions import UnclearTable
from app.importing.reading import Reading, read
from app.importing.source import Source

__all__ = ["MixSheet", "Reading", "Source", "UnclearTable", "read", "read_mixes"]
