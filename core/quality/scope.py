"""The part of a record that a chart or a list is about."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Scope:
    mix: str = ""  # "" for all mixes
    plant: str | None = None  # None for all plants; "" for the loads that name none

    @property
    def label(self) -> str:
        """As in "C30 at North" or "all mixes"."""
        mix = self.mix or "all mixes"
        return f"{mix} at {self.plant}" if self.plant else mix

    def covers(self, mix: str, plant: str) -> bool:
        return self.mix in ("", mix) and self.plant in (None, plant)

    def of(self, table: pd.DataFrame) -> pd.DataFrame:
        """Its rows of a table that has the columns `mix` and `plant`."""
        table = table[table["mix"] == self.mix] if self.mix else table
        return table if self.plant is None else table[table["plant"] == self.plant]


EVERYTHING = Scope()
