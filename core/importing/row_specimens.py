"""The specimen of each strength, from its header, from columns of shapes and sizes, and from a constant."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from core.importing.mapping import Mapping
from core.importing.strength_columns import specimen_words
from core.importing.table import Table
from core.materials.schema import STRENGTH
from core.materials.specimens import SPECIMEN_KEY, Specimen, parse_specimen, shape_named


class RowSpecimens:
    def __init__(self, table: Table, mapping: Mapping) -> None:
        cells = [specimen_words(it) for it in table.columns if mapping.uses[it.index].key == SPECIMEN_KEY]
        joined = [" ".join(words).strip() for words in zip(*cells, strict=True)]
        self._codes, self._texts = pd.factorize(np.array(joined or [""] * len(table.rows), object))
        self._constant = str(mapping.constants.get(SPECIMEN_KEY, ""))
        self._earlier = mapping.earlier_specimen
        headers = {use.specimen for use in mapping.uses.values() if use.key == STRENGTH}
        self.differ_by_column = len(headers - {""}) > 1

    def keys(self, header: str) -> np.ndarray:
        """Each row's specimen, as in "cube-150", under a header that names this one; NaN where unknown."""
        return np.array([it.key if it else np.nan for it in self._specimens(header)], object)[self._codes]

    def areas(self, header: str) -> np.ndarray:
        """Each row's loaded area in mm²."""
        return np.array([it.area if it else np.nan for it in self._specimens(header)])[self._codes]

    def _specimens(self, header: str) -> list[Specimen | None]:
        return [self._specimen(header, text) for text in self._texts]

    def _specimen(self, header: str, cell: str) -> Specimen | None:
        """A cell says most, then the user's constant, then the header, unless headers tell columns apart."""
        sources = [header, cell, self._constant] if self.differ_by_column else [cell, self._constant, header]
        sources.append(self._earlier)
        shape = next(filter(None, (it.shape for text in sources if (it := parse_specimen(text)))), "")
        sized = (text for text in sources if re.search(r"\d", text) and shape_named(text) in ("", shape))
        return parse_specimen(f"{shape} {next(sized, '')}") if shape else None
