"""The steps that check an installation: the real commands, on a few of the bundled tests."""

from __future__ import annotations

import io
import json
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from core.materials.schema import STRENGTH
from core.tuning.algorithms.registry import SEARCHES

Step = tuple[str, Callable[[], None]]

_ROWS = 60
_ITERATIONS = 5  # more than the random ones with which a search starts
_MIX = "--set cement=350 water=180 sand=780 coarse_aggregate=1000 age=28"
_FILE_STARTS = {".pdf": b"%PDF", ".xlsx": b"PK", ".png": b"\x89PNG", ".svg": b"<?xml"}


class CheckFailed(Exception):
    pass


def require(condition: object, message: str) -> None:
    if not condition:
        raise CheckFailed(message)


@contextmanager
def scratch_home() -> Iterator[None]:
    """An empty data folder, which is also the working folder, in place of the user's."""
    own = os.environ.get("MIXWRIGHT_HOME")
    with TemporaryDirectory(prefix="mixwright-", ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ["MIXWRIGHT_HOME"] = folder
        try:
            yield
        finally:
            if own is None:
                del os.environ["MIXWRIGHT_HOME"]
            else:
                os.environ["MIXWRIGHT_HOME"] = own


@dataclass(frozen=True)
class SelfTest:
    run: Callable[[Sequence[str]], int]  # the command line

    def steps(self, models: Sequence[str]) -> Iterator[Step]:
        """Each step's title and function, to run in order within `scratch_home`."""
        yield "Make the store and open the built-in datasets", self._open_store
        yield "Import a CSV file", partial(self._import, "tests.csv", "from-csv")
        yield "Import a workbook", partial(self._import, "tests.xlsx", "lab")
        yield "Load the certificates for downloads", self._load_certificates
        for model in models:
            yield f"{model}: train, explain, design, export", partial(self._check_model, model)
        yield "Save an explanation figure (SHAP) as PNG and SVG", self._draw
        yield f"Tune a model with each of the {len(SEARCHES)} search methods", self._tune

    def _open_store(self) -> None:
        from app.datasets.catalogue import open_dataset
        from dao.published.built_in import BUILT_IN

        self._command("datasets")
        for name, entry in BUILT_IN.items():
            require(len(open_dataset(name).rows) == entry.info.rows, f"{name} is incomplete.")

    def _import(self, file: str, name: str) -> None:
        from app.datasets.catalogue import open_dataset
        from dao.tables.table_output import write_table

        bundled = open_dataset("concrete-yeh").rows
        # At ages far apart, even a single tree does better than the average, and so gives a prediction.
        tests = bundled[bundled["age"].isin((3, 56))].sample(_ROWS, random_state=0)
        table = tests.rename(columns={"cement": "Cement (kg/m³)"})
        if file.endswith(".csv"):  # as a European Excel saves it, so that the encoding has to be detected
            table.to_csv(file, sep=";", decimal=",", encoding="cp1252", index=False)
        else:
            write_table(table, Path(file))
        self._command(f"datasets import {file} --material concrete --name {name}")
        stored = open_dataset(name).rows
        for key in tests:
            require(math.isclose(stored[key].sum(), tests[key].sum()), f"{key} was misread from {file}.")

    def _load_certificates(self) -> None:
        from dao.published.download import check_certificates

        check_certificates()

    def _check_model(self, model: str) -> None:
        chosen = f"--data lab --model {model}"
        result = self._json(f"predict {chosen} {_MIX}", f"{model}.pdf")["results"][STRENGTH]
        require(result["low"] < result["predicted"] < result["high"], f"The interval is wrong: {result}")
        explanation = self._json(f"explain {chosen} {_MIX}")
        total = explanation["baseline"] + sum(explanation["contributions"].values())
        require(
            math.isclose(total, result["predicted"], abs_tol=0.01),
            f"The explanation adds up to {total:.2f} MPa, not to {result['predicted']:.2f}.",
        )
        design = self._json(f"design {chosen} --min {STRENGTH}=20 --generations 5", f"{model}.xlsx")
        weakest = min(mix[f"{STRENGTH}_predicted"] for mix in design["mixes"])
        require(weakest >= 20, f"A mix designed for 20 MPa has {weakest:.1f}.")

    def _draw(self) -> None:
        for file in ("shap.png", "shap.svg"):
            self._json("explain --data lab --model lightgbm --figure beeswarm --rows 8", file)

    def _tune(self) -> None:
        for search in SEARCHES:
            found = self._json(f"tune --data lab --model ridge --search {search} --budget {_ITERATIONS}")
            require(
                len(found["history"]) == _ITERATIONS, f"{search} made {len(found['history'])} iterations."
            )

    def _json(self, line: str, file: str = "") -> Any:
        found = json.loads(self._command(f"{line} --json --out {file}" if file else f"{line} --json"))
        if file:
            require(
                Path(file).read_bytes().startswith(_FILE_STARTS[Path(file).suffix]), f"{file} is damaged."
            )
        return found

    def _command(self, line: str) -> str:
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as notes:
            status = self.run(line.split())
        if status == 130:
            raise KeyboardInterrupt
        require(status == 0, f"mixwright {line}\n{notes.getvalue()}")
        return printed.getvalue()
