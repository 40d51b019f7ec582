"""A made-up plant whose tests are known, and its exports as people cut, shuffle and spell them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

WEIGHTS = {"C25": (280, 175, 860, 1020), "C30 pump": (330, 178, 830, 990), "C40-S4": (410, 170, 740, 1030)}
_MASSES = ["Cement (kg/m3)", "Water (kg/m3)", "Sand (kg/m3)", "Gravel (kg/m3)"]


@dataclass
class ExportingPlant:
    loads: pd.DataFrame
    specimens: pd.DataFrame
    random: np.random.Generator

    @classmethod
    def of(cls, seed, loads=40):
        """One or two plants. Their tickets may be the same, and may restart each month."""
        random = np.random.default_rng(seed)
        table = pd.DataFrame(
            {
                "plant": random.choice(["North", "South"][: random.integers(1, 3)], loads),
                "date": pd.Timestamp("2025-01-13")
                + pd.to_timedelta(np.sort(random.integers(0, 100, loads)), "D"),
                "mix": random.choice(list(WEIGHTS), loads),
            }
        )
        series = [table["plant"], table["date"].dt.month * random.integers(0, 2)]
        table["ticket"] = table.groupby(series).cumcount() + 1
        specimens = []
        for load in table.itertuples():
            level = WEIGHTS[load.mix][0] / 8 * random.normal(1, 0.05)
            late = int(random.choice([0, 0, 0, 0, 1, 4]))
            kinds = [(7, "Lab", "")] + [(28 + late, "Lab", "")] * int(random.integers(1, 4))
            kinds += [
                it
                for it in ((28, "Field", ""), (28 + late, "Lab", "Dropped, void"), (35, "Lab", "Hold"))
                if random.random() < 0.12
            ]
            for number, (age, curing, remark) in enumerate(kinds):
                share = 0.7 if age == 7 or curing == "Field" or "void" in remark else 1
                # No two specimens of a load are equal: one that comes again could not be told from its twin.
                result = round(level * share + random.normal(0, 0.3), 0) + number / 10
                counts = age == 28 + late and curing == "Lab" and not remark
                specimens.append((load.Index, age, curing, remark, result, counts))
        columns = ["load", "age", "curing", "remark", "result", "counts"]
        return cls(table, pd.DataFrame(specimens, columns=columns), random)

    @property
    def truth(self):
        """The count and the mean of the 28-day tests, by plant and mix."""
        tests = self.specimens.query("counts").groupby("load")["result"].mean()
        return tests.groupby([self.loads["plant"], self.loads["mix"]]).agg(["size", "mean"])

    def exports(self, folder):
        """Files of tickets with their results, of tickets or of results alone, or of both in one table."""
        random, found = self.random, []
        in_one_table, dated_by = random.random() < 0.4, random.choice(["cast", "test", "both"])
        lines = self.specimens.join(self.loads, on="load")
        lines = lines.assign(tested=lines["date"] + pd.to_timedelta(lines["age"], "D")).sort_values("tested")
        for number, (loads, results) in enumerate(
            zip(self._pieces(self.loads), self._pieces(lines), strict=True)
        ):
            paths = folder / f"tickets-{number}.csv", folder / f"results-{number}.csv"
            if in_one_table:
                self._write(self._tickets(results) | self._results(results, "cast"), paths[1])
                found.append(paths[1:])
                continue
            self._write(self._tickets(loads), paths[0])
            self._write(self._results(results, dated_by), paths[1])
            found += [paths] if not number or random.random() < 0.5 else [paths[:1], paths[1:]]
        later = [*found[1:], *(it for it in found if random.random() < 0.25)]
        found = [found[0], *(later[place] for place in random.permutation(len(later)))]
        return [found[place] for place in random.permutation(len(found))] if in_one_table else found

    def _pieces(self, rows):
        """Three that may overlap, and may begin or end in the middle of a test."""
        cuts = [
            0,
            *np.sort(self.random.integers(len(rows) // 3, len(rows) - 4, 2)) + np.array([0, 2]),
            len(rows),
        ]
        pieces = [
            rows.iloc[max(start - self.random.integers(0, 8), 0) : end] for start, end in pairwise(cuts)
        ]
        return [
            it.sample(frac=1, random_state=self.random) if self.random.random() < 0.5 else it for it in pieces
        ]

    def _names(self, rows):
        width = self.random.choice([0, 5])
        return {"Plant": rows["plant"], "Ticket": [f"{it:0{width}}" for it in rows["ticket"]]}

    def _tickets(self, rows):
        spell = [str, str.lower, lambda code: f"{code} ", lambda code: code.replace(" ", "")][
            self.random.integers(4)
        ]
        weights = pd.DataFrame([WEIGHTS[it] for it in rows["mix"]], rows.index, _MASSES)
        return (
            self._names(rows)
            | {"Cast date": rows["date"], "Mix code": rows["mix"].map(spell)}
            | dict(weights)
        )

    def _results(self, rows, dated_by):
        dates = {"Cast date": rows["date"], "Test date": rows["tested"]}
        dates = {name: it for name, it in dates.items() if dated_by in ("both", name[:4].lower())}
        others = {"Age (d)": rows["age"], "Curing": rows["curing"], "Cube strength (MPa)": rows["result"]}
        return self._names(rows) | dates | others | {"Remarks": rows["remark"]}

    def _write(self, columns, path):
        pd.DataFrame(columns).to_csv(path, index=False, float_format="%.1f")
