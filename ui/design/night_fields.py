"""The strength to open at, the time of casting, and the forecast or a logger's table."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QLineEdit

from core.common.errors import InputError
from core.common.progress import Progress
from core.materials.schema import Field
from ui.design.fields import FieldGrid
from ui.widgets.files import ask_open
from ui.widgets.inputs import button
from ui.widgets.text import Text
from ui.workspace import Workspace

if TYPE_CHECKING:
    from core.mixes.temperature_history import TemperatureHistory

_LEVEL = Field(key="level", label="Strength to open at", unit="MPa", positive=True, high=500)
_FORECAST_ROWS = 5


class NightFields(FieldGrid):
    def __init__(self, workspace: Workspace, level: float | None) -> None:
        from core.mixes.temperature_history import AIR_TEMPERATURE

        super().__init__(workspace.units)
        self.workspace = workspace
        self.logged: TemperatureHistory | None = None
        self.heading("Opening")
        self.level = self.add_number(_LEVEL, level)
        self.cast = self._clock("Time of casting")
        self.add_row("cast", Text("Time of casting"), self.cast)
        self.heading("Forecast", "Time", "Air")
        self.times = {
            f"forecast{place}": self._clock("Time in the forecast") for place in range(_FORECAST_ROWS)
        }
        for key, clock in self.times.items():
            self.add_row(
                key, None, clock, self.number(key, AIR_TEMPERATURE, None), self.unit(AIR_TEMPERATURE)
            )
        self.load = button("Load a logger's table…", self._load, "link")
        self.add_row("table", (self.load, 4))

    def read(self) -> tuple[float | None, TemperatureHistory | None, float | None]:
        """The strength, the temperatures and the time of casting; each None if it is not given."""
        from core.mixes.temperature_history import TemperatureHistory, time_of_day

        cast, times, temperatures = time_of_day(self.cast.text()), list[float](), list[float]()
        for key, clock in self.times.items() if self.logged is None else ():
            time, (temperature,) = time_of_day(clock.text(), key), self.values(key)
            if not times and temperature is not None and math.isnan(time):
                time = cast
            if math.isnan(time) != (temperature is None):
                raise InputError(
                    "Give both the time and the temperature.", key, name="time_needs_temperature"
                )
            if temperature is not None:
                times, temperatures = [*times, time], [*temperatures, temperature]
        typed = TemperatureHistory.by_clock(times, temperatures) if times else None
        return self.values("level")[0], self.logged or typed, None if math.isnan(cast) else cast

    def _clock(self, name: str) -> QLineEdit:
        editor = QLineEdit()
        editor.setFixedWidth(60)
        editor.setPlaceholderText("hh:mm")
        editor.setAccessibleName(name)
        editor.textEdited.connect(self.edited)
        return editor

    def _load(self) -> None:
        if self.logged:
            self._take(None, "")
        elif path := ask_open(
            self.workspace, self, "Load temperatures", "Tables (*.csv *.dat *.txt *.tsv *.xls* *.ods)"
        ):
            system = self.system

            def work(_: Progress) -> TemperatureHistory:
                from app.predict.opening import read_temperatures

                return read_temperatures(path, system)

            self.workspace.worker.submit(
                "temperatures",
                work,
                lambda history: self._take(history, path.name),
                failed=lambda error: self.mark("table", str(error)),
                lane="quick",
            )

    def _take(self, history: TemperatureHistory | None, name: str) -> None:
        self.logged = history
        for key in self.times:
            self.show_row(key, history is None)
        self.load.setText("Type a forecast instead" if history else "Load a logger's table…")
        self.remark({"table": f"{name}: {len(history.hours):,} temperatures."} if history else {})
        self.edited.emit()
