"""Mix design: its speed, its front against random mixes, whether it exploits its model, and what it saves.

python -m tests.benchmarks.designing [speed] [front] [random] [exploit] [savings] [plants]
    [classes] [seeds] [--model ID] [--previous FOLDER]

With a checkout of version 0.2.0 as FOLDER, `speed` must take at most half its time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from itertools import product

import moocore
import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize

from app.datasets import catalogue
from app.design import designs
from app.models.training import model_for, predictor_for
from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.common.progress import Progress
from core.datasets.provenance import Provenance
from core.design.nsga3 import POPULATION, Archive, hypervolume, reference_directions, search, thinned
from core.design.optimiser import Designer
from core.design.presets import default_specification, presets
from core.design.problem import design_problem
from core.design.proportioning import DatasetProportioning
from core.design.specification import Infeasible, Limit
from core.learners.registry import DEFAULT_MODEL
from core.mixes.ingredient_library import IngredientLibrary
from core.mixes.ingredients import absolute_volume, defaults, mass_keys, total
from core.models.config import ModelConfig
from core.prediction.predictor import Predictor
from tests.core.design.plant import CLASSES, plant

STRENGTH = "compressive_strength"
GRADES = (30, 40, 50, 60)
GRADES_BY_CODE = {
    "en206": ("C20/25", "C25/30", "C35/45"),
    "aci": ("20", "25", "35"),
    "gb": ("C25", "C30", "C45"),
}
INDEPENDENT_MODELS = ("svr", "mlp", "rf")
SEEDS = range(5)


def uhpc(config):
    dataset = catalogue.get_published("uhpc-malik", Progress())
    found = presets(DatasetProportioning.of(dataset, IngredientLibrary()))
    return predictor_for(dataset, config, Progress()), [it for it in found if it.name.endswith("(paper)")]


def concrete_spec(dataset, grade, seed=0):
    spec = default_specification(DatasetProportioning.of(dataset, IngredientLibrary()))
    return replace(spec, limits={STRENGTH: Limit(low=grade)}, seed=seed)


def designer_for(predictor, spec):
    return Designer(design_problem(predictor.dataset, spec, IngredientLibrary()), predictor)


# Run in either version, so it uses only what both have.
TIMING = """
import sys, time
from dataclasses import replace
from app.datasets import catalogue
from app.design import designs
from app.models.training import predictor_for
from core.codes.concrete_class import ConcreteClass
from core.common.progress import Progress
from core.models.config import ModelConfig
for name in ("concrete-yeh", "concrete-world"):
    dataset = catalogue.open_dataset(name) if "yeh" in name else catalogue.get_published(name, Progress())
    predictor = predictor_for(dataset, ModelConfig(sys.argv[1]), Progress())
    for grade in ("C20/25", "C20/25", "C25/30", "C30/37"):
        spec = replace(designs.design_options(dataset).initial, concrete=ConcreteClass(grade, slump="S3"))
        start = time.perf_counter()
        designs.design_mix(designs.checked_problem(dataset, spec), predictor, Progress())
        print(time.perf_counter() - start)
"""


def speed(config, previous=None):
    """Three classes on each of two datasets, after one design that warms up."""

    def seconds(folder, home):
        environment = os.environ | {"PYTHONPATH": folder} | ({"MIXWRIGHT_HOME": home} if home else {})
        command = [sys.executable, "-c", TIMING, config.model]
        printed = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=True
        )
        return np.array(printed.stdout.split(), float).reshape(2, 4)[:, 1:].ravel()

    now = seconds(".", "")
    print(f"Seconds: {now.round(2)}")
    if not previous:
        return now.max() < 30
    with tempfile.TemporaryDirectory() as home:
        before = seconds(previous, home)
    print(f"Version 0.2.0: {before.round(2)}; time against it: {(now / before).round(2)}")
    return (now / before).max() <= 0.5


def class_designs(config):
    """For each dataset and code: a function from a class and changes of the specification to its design."""
    for name, code in product(("concrete-yeh", "concrete-world"), GRADES_BY_CODE):
        dataset = catalogue.open_dataset(name) if "yeh" in name else catalogue.get_published(name, Progress())
        predictor = predictor_for(dataset, config, Progress())
        usual = default_specification(DatasetProportioning.of(dataset, IngredientLibrary()))

        def designed(grade, usual=usual, predictor=predictor, code=code, **changes):
            spec = replace(
                usual, rule=StrengthMargin(code), concrete=ConcreteClass(grade, slump="S3"), **changes
            )
            found = designer_for(predictor, spec).design(Progress())
            return found.ranked.iloc[0], found.requirements[0].required

        yield name, code, designed


def classes(config):
    """Do the recommended mixes look like concrete? A plain one is set against ACI 211.1's first estimate."""
    rows, none = [], dict.fromkeys(("fly_ash", "ggbs", "silica_fume", "superplasticiser"), Limit(high=0))
    for name, code, designed in class_designs(config):
        for grade, most in zip(GRADES_BY_CODE[code], (400, 440, 520), strict=True):
            (mix, required), (plain, _) = designed(grade), designed(grade, limits=none)
            # ACI's table ends at 40 MPa. Its last step is continued. The slump of 125 mm takes 210.5 kg of
            # water.
            ratio = np.interp(required, (20, 25, 30, 35, 40, 50), (0.69, 0.61, 0.54, 0.47, 0.42, 0.32))
            figures = {
                key: mix.get(key, 0) for key in ("cement", "ggbs", "fly_ash", "water", "binder", "cost")
            }
            figures |= {
                "dose": 100 * mix["superplasticiser"] / mix["binder"],
                "over": mix[STRENGTH] / required,
            }
            rows.append(
                {
                    "data": name,
                    "code": code,
                    "class": grade,
                    "most": most,
                    **figures,
                    "plain": plain["cement"],
                    "over ACI": plain["cement"] * ratio / 210.5,
                }
            )
    table = pd.DataFrame(rows)
    print(table.round(2).to_string(index=False))
    rises = table.groupby(["data", "code"])["cost"].is_monotonic_increasing.all()
    usual = (table["binder"] <= table["most"]) & (table["dose"] <= 1.3) & (table["over"] <= 1.3)
    return rises and usual.all() and table["over ACI"].between(0.85, 1.15).all()


def seeds(config):
    spreads = []
    for name, code, designed in class_designs(config):
        costs = np.array([designed(GRADES_BY_CODE[code][1], seed=seed)[0]["cost"] for seed in SEEDS])
        spreads.append(100 * np.ptp(costs) / costs.mean())
        print(f"{name}, {code}: {costs.round(1)}, {spreads[-1]:.1f} % apart", flush=True)
    return max(spreads) <= 1


def stock_front(designer, seed):
    """The mixes that pymoo's own NSGA-III finds with the settings of version 0.1.0.

    It goes by the strength curve where ours does, and its mixes get the same final choice by the model.
    """
    starts, count = designer.initial_population(), len(designer.problem.goals)
    evaluator, repairer, archive = designer.evaluator, designer.repairer, Archive(starts.shape[1], count)

    class Mixes(Problem):
        def _evaluate(self, x, out, *_, **__):
            columns = evaluator.columns(repairer.rows(x), designer.constraints if evaluator.is_smooth else ())
            out["F"], out["G"] = (
                evaluator.objectives(columns),
                evaluator.violation(designer.constraints, columns),
            )
            archive.add(x, out["F"], out["G"])

    class Rounding(Repair):
        def _do(self, problem, x, **_):
            return repairer.repair(x)

    algorithm = NSGA3(
        reference_directions(count),
        pop_size=POPULATION,
        sampling=starts,
        repair=Rounding(),
        crossover=SBX(eta=15, prob=0.6),
        mutation=PM(eta=20, prob=1.0, prob_var=min(0.5, 2 / starts.shape[1])),
    )
    minimize(
        Mixes(n_var=starts.shape[1], n_obj=count, n_ieq_constr=1, xl=0, xu=1),
        algorithm,
        ("n_gen", 120),
        seed=seed,
    )
    found = evaluator.evaluate(repairer.rows(archive.front[thinned(archive.values)]))
    found = found[evaluator.violation(designer.constraints, found) <= 0]
    return found[moocore.is_nondominated(evaluator.objectives(found))]


def front(config):
    """The hypervolume against that of 0.1.0's search, with the same objectives and the same limits.

    Strength counts as the figure that a design goes by. A search on the model's own would gain by its errors.
    """
    yeh, (predictor, specs), rows = catalogue.open_dataset("concrete-yeh"), uhpc(config), []
    cases = {
        "yeh, 35 MPa": (predictor_for(yeh, config, Progress()), concrete_spec(yeh, 35)),
        "UC120": (predictor, specs[1]),
    }
    for (name, (each, spec)), seed in product(cases.items(), range(3)):
        designer = designer_for(each, replace(spec, seed=seed))
        fronts = {"now": designer.design(Progress()).mixes, "0.1.0": stock_front(designer, seed)}
        if designer.evaluator.curve:
            fronts = {key: it.assign(**{STRENGTH: it[f"{STRENGTH}#law"]}) for key, it in fronts.items()}
        values = {key: designer.evaluator.objectives(it) for key, it in fronts.items()}
        every = np.vstack(list(values.values()))
        scaled = {
            key: hypervolume((it - every.min(axis=0)) / np.ptp(every, axis=0)) for key, it in values.items()
        }
        rows.append({"case": name, **scaled})
        print(rows[-1], flush=True)
    means = pd.DataFrame(rows).groupby("case").mean()
    print(means.round(3).to_string())
    return (means["now"] >= means["0.1.0"]).all()


def random(config):
    """Random mixes get the same repair as the search's. They are uniform within the limits, or scattered
    about the tested mixes, which is the harder baseline: far more of those are feasible."""
    predictor, specs = uhpc(config)
    rows = []
    for seed in SEEDS:
        designer, draw = designer_for(predictor, replace(specs[1], seed=seed)), np.random.default_rng(seed)
        found, evaluator, repairer, starts = (
            designer.design(Progress()),
            designer.evaluator,
            designer.repairer,
            designer.initial_population(),
        )
        shape = found.evaluations, starts.shape[1]
        about = starts[draw.integers(len(starts), size=shape[0])]
        about = about + draw.normal(0, 0.05, shape) * (about > 0)
        values, row = {"search": evaluator.objectives(found.mixes)}, {"seed": seed, "evaluations": shape[0]}
        for name, points in (("uniform", draw.random(shape)), ("about tested", about)):
            evaluated = evaluator.evaluate(repairer.rows(repairer.repair(points)))
            values[name] = evaluator.objectives(evaluated)[
                evaluator.violation(designer.constraints, evaluated) <= 0
            ]
            row[f"{name}, feasible"] = len(values[name])
        every = np.vstack(list(values.values()))
        rows.append(
            row
            | {
                name: hypervolume((it - every.min(axis=0)) / np.ptp(every, axis=0))
                for name, it in values.items()
            }
        )
    table = pd.DataFrame(rows)
    print(table.round(3).to_string(index=False))
    return (table["search"] > table[["uniform", "about tested"]].max(axis=1)).all()


def papers_method(dataset, model, grade, seed, generations):
    """Equations 4 to 9: tested ranges, cement between its 10th and 90th percentile, the bare prediction."""
    tested = dataset.included[mass_keys(dataset.inputs)]
    low, high = tested.min(), tested.max()
    low["cement"], high["cement"] = tested["cement"].quantile([0.1, 0.9])

    def sums(masses):
        binder = masses[["cement", "ggbs", "fly_ash"]].sum(axis=1)
        return np.column_stack([masses["water"] / binder, binder, masses.sum(axis=1)])

    least, most = sums(tested).min(axis=0), sums(tested).max(axis=0)

    def masses_at(points):
        return pd.DataFrame(low.to_numpy() + points * (high - low).to_numpy(), columns=low.index)

    def evaluate(points):
        masses = masses_at(points)
        strength, found = model.predict(masses.assign(age=28.0)), sums(masses)
        broken = np.column_stack([1 - found / least, found / most - 1, 1 - strength / grade])
        values = np.column_stack(
            [-strength, total(masses, defaults("price")), total(masses, defaults("gwp"))]
        )
        return values, broken.clip(0).sum(axis=1)

    starts = np.random.default_rng(seed).random((POPULATION, len(low)))
    front = search(evaluate, lambda points: points, starts, 3, seed, generations, Progress()).front
    return masses_at(front)


def exploit(config):
    """A design that finds no mix counts as one that fails.

    The independent models err too, so they also judge tested mixes that were 5 to 10 MPa over each strength.
    """
    yeh, rows, controls = catalogue.open_dataset("concrete-yeh"), [], []
    for seed in SEEDS:
        mixes = np.random.default_rng(seed).permutation(yeh.mixes.unique())
        first = yeh.mixes.isin(mixes[: len(mixes) // 2])
        own, other = (
            replace(yeh.only(first.index[half]), provenance=Provenance()) for half in (first, ~first)
        )
        model = model_for(own, STRENGTH, config, Progress())
        independent = {
            name: model_for(other, STRENGTH, ModelConfig(name), Progress()) for name in INDEPENDENT_MODELS
        }
        for grade in GRADES:
            strong = own.included[
                own.included["age"].eq(28) & own.included[STRENGTH].between(grade + 5, grade + 10)
            ]
            controls.append({name: np.mean(it.predict(strong) >= grade) for name, it in independent.items()})
            spec = concrete_spec(own, grade, seed)
            try:
                ours = designer_for(Predictor(own, config, {STRENGTH: model}), spec).design(Progress()).mixes
            except Infeasible:
                ours = pd.DataFrame(columns=own.included.columns)
            theirs = papers_method(own, model, grade, seed, spec.generations)
            for method, front in (("ours", ours), ("paper", theirs)):
                row, masses = {"method": method, "grade": grade}, front[mass_keys(own.inputs)]
                if len(masses):
                    cost = total(masses, defaults("price"))
                    cheapest = masses.loc[[cost.idxmin()]]
                    volume = absolute_volume(cheapest, 2).item()
                    row |= {"volume": volume, "cost": cost.min() / volume}
                    for name, checker in ({"designer": model} | independent).items():
                        row[name] = checker.predict(cheapest.assign(age=28.0)).item() - grade
                rows.append(row)
    table = pd.DataFrame(rows)
    print("Mean excess strength in MPa by each model; volume in m³; cost of a full m³")
    print(table.groupby(["method", "grade"]).mean().round(2).to_string())
    print(table.drop(columns="grade").groupby("method").mean().round(2).to_string())
    print(f"No mix found: {table['cost'].isna().groupby(table['method']).sum().to_dict()}")
    met = table[list(INDEPENDENT_MODELS)].ge(0).groupby(table["method"])
    print(
        f"Of {len(GRADES) * len(SEEDS)}, those that meet the strength, by each independent model\n{met.sum()}"
    )
    print(f"The same for tested mixes 5 to 10 MPa over it: {pd.DataFrame(controls).sum().round(1).to_dict()}")
    return met.mean().loc["ours"].min() >= 0.75


def savings(config):
    """Of the best-ranked proposal, against the median and the best tested mix that met the same strength."""
    yeh = catalogue.open_dataset("concrete-yeh")
    cases = []
    for name, dataset in (("yeh", yeh), ("yeh as own data", replace(yeh, provenance=Provenance()))):
        predictor = predictor_for(dataset, config, Progress())
        cases += [(f"{name}, {grade} MPa", predictor, concrete_spec(dataset, grade)) for grade in GRADES]
    predictor, specs = uhpc(config)
    rows = []
    for name, each, spec in [*cases, *((spec.name, predictor, spec) for spec in specs)]:
        try:
            found = designer_for(each, spec).design(Progress())
        except Infeasible:
            print(f"{name}: no mix found")
            continue
        best, passing_mixes = (
            found.ranked.iloc[0],
            found.peers(found.ranked.index[0]).dropna(subset=["cost", "gwp"]),
        )
        row = {"case": name, "tested": len(passing_mixes), "strength": best[STRENGTH]}
        for key in ("cost", "gwp"):
            saved = {
                f"{key} vs {how}": 100 * (1 - best[key] / passing_mixes[key].agg(how))
                for how in ("median", "min")
            }
            row |= {key: best[key], **saved}
        rows.append(row)
    print(pd.DataFrame(rows).round(0).to_string(index=False))
    return True


def plants(config):
    """How often the true mean of the recommended mix meets its requirement, on twenty simulated plants."""
    rows = []
    for seed in range(20):
        works, grade = (
            plant(seed, law=("Bolomey", "Féret", "Powers")[seed % 3]),
            list(CLASSES)[seed % len(CLASSES)],
        )
        predictor = predictor_for(works.dataset, config, Progress())
        usual = default_specification(DatasetProportioning.of(works.dataset, IngredientLibrary()))
        usual = replace(usual, rule=StrengthMargin("en206"), seed=seed)
        cases = {"new": replace(usual, concrete=ConcreteClass(grade))}
        cases |= {
            f"adjusted {code}": replace(usual, from_mix=code) for code in (grade, f"{grade}F", f"{grade}A")
        }
        for name, spec in cases.items():
            row = {"case": name.split()[0], "met": False, "excess": np.nan}
            try:
                found = designs.design_mix(
                    design_problem(works.dataset, spec, IngredientLibrary()), predictor, Progress()
                )
                row["excess"] = 100 * (works.mean(found.ranked.iloc[0]) / found.requirements[0].required - 1)
                row["met"] = row["excess"] >= 0
            except Infeasible:
                print(f"Plant {seed}, {name}: no mix found, which counts as a miss")
            rows.append(row)
        print(
            f"Plant {seed}: excess {np.round([row['excess'] for row in rows[-len(cases) :]], 1)} %",
            flush=True,
        )
    table = (
        pd.DataFrame(rows)
        .groupby("case")
        .agg(designs=("met", "size"), met=("met", "mean"), excess=("excess", "median"))
    )
    print(table.round(2).to_string())
    return (table["met"] >= usual.chance / 100).all() and (table["excess"] < 8).all()


def main():
    parts = {part.__name__: part for part in (speed, front, random, exploit, savings, plants, classes, seeds)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--previous", metavar="FOLDER")
    options = parser.parse_args()
    parts["speed"] = partial(speed, previous=options.previous)
    missed = [name for name in options.parts if not parts[name](ModelConfig(options.model))]
    raise SystemExit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
