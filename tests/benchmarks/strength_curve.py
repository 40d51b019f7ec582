"""Fits the strength curve's usual figures to concrete-world, and scores it on labs that the fit has not seen.

python -m tests.benchmarks.strength_curve [--write]
"""

import sys
import time
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

import resources
from app.datasets import catalogue
from core.common.progress import Progress
from core.mixes.strength_curve import SHAPE, StrengthCurve

STRENGTH, TEST_SCATTER = "compressive_strength", 0.05
FITTED = [name for name in SHAPE if name != "air_loss"]  # the data records no air
TEXT = """\
# The usual figures of the strength curve (core/mixes/strength_curve.py), on 150 mm cylinders, and the
# standard deviation of each between labs. Written by `python -m tests.benchmarks.strength_curve --write`.
# Fitted to concrete-world: {tests:,} tests of {labs} studies, from Yeh (1998), doi:10.24432/C5PK67, and the
# database at
# doi:10.17632/npwgdyy4np.2, both CC BY 4.0.

[shape]
{shape}
# ACI 211.1's rule of thumb, since the data records no air.
air_loss = {{ usual = 0.05, between_labs = 0.012 }}

# An addition counts as `usual` times its mass, times exp(-decay x its share of the binder).
[k]
{k}
# Assumed, since the data has neither.
pozzolan = {{ usual = 0.9, between_labs = 0.5, decay = 1.5 }}
filler = {{ usual = 0.2, between_labs = 0.2, decay = 1.5 }}

# Standard deviations of the logarithm of strength.
[scatter]
between_mixes = {misfit:.3f}  # that the curve leaves within one lab
between_tests = {scatter}  # assumed
other_input = 0.06  # assumed: the effect of one standard deviation of an input that the curve does not know
"""


def fitted(dataset, tests):
    """Each lab departs at random from the common figures. Both are found by maximum likelihood."""
    curve = StrengthCurve.usual(dataset.inputs)
    kinds = list(curve.additions.values())
    curve = replace(
        curve,
        figures=np.array([3.7, 1, 0.3, 0.3, 0.05, *np.ones(len(kinds))]),
        decays=dict.fromkeys(curve.decays, 1.0),
    )
    labs = [curve.means(own, own[STRENGTH], dataset.mixes[own.index]) for _, own in tests.groupby("study")]
    free = [*map(SHAPE.index, FITTED), *range(len(SHAPE), len(curve.figures))]
    spreads = np.log(np.full(len(free) + 1, 0.15))

    def linearised(rows, measured):
        here = curve.terms(rows)[1]
        decayed = [
            replace(curve, decays=curve.decays | {it: curve.decays[it] + 1e-6}).terms(rows)[1] for it in kinds
        ]
        return np.column_stack(
            [curve.slopes(rows)[:, free], (np.array(decayed) - here).T / 1e-6, measured - here]
        )

    def likelihood(spreads, tables):
        """Minus twice its logarithm, and the step in the common figures."""
        total, products = 0.0, 0.0
        for table, (*_, counts, ages) in zip(tables, labs, strict=True):
            variances = np.exp(2 * spreads[-1]) * ages + TEST_SCATTER**2 / counts
            whole = table.T @ (table / variances[:, None])
            inner = np.diag(np.exp(-2 * spreads[:-1])) + whole[: len(free), : len(free)]
            products = products + whole - whole[:, : len(free)] @ np.linalg.solve(inner, whole[: len(free)])
            total += np.log(variances).sum() + np.linalg.slogdet(inner)[1] + 2 * spreads[:-1].sum()
        step = np.linalg.solve(products[:-1, :-1], products[:-1, -1])
        return total + products[-1, -1] - step @ products[:-1, -1], step

    for _ in range(8):
        tables = [linearised(rows, measured) for rows, measured, *_ in labs]
        bounds = [(np.log(0.05), 1)] * len(free) + [(-5, 0)]  # only one lab has other ages than 28 days
        spreads = minimize(lambda it, tables=tables: likelihood(it, tables)[0], spreads, bounds=bounds).x
        step, figures = 0.8 * likelihood(spreads, tables)[1], curve.figures.copy()
        figures[free] += step[: len(free)]
        decays = {
            kind: max(curve.decays[kind] + it, 0) for kind, it in zip(kinds, step[len(free) :], strict=True)
        }
        curve = replace(curve, figures=figures, decays=curve.decays | decays)
    variances = np.diag(curve.covariance).copy()
    variances[free] = np.exp(2 * spreads[:-1])
    return replace(curve, covariance=np.diag(variances), misfit=float(np.exp(spreads[-1])))


def write(curve, tests):
    entries = [
        f"usual = {it:.3f}, between_labs = {np.sqrt(variance):.3f}"
        for it, variance in zip(curve.figures, np.diag(curve.covariance), strict=True)
    ]
    shape = [f"{name} = {{ {entries[SHAPE.index(name)]} }}" for name in FITTED]
    k = [
        f"{kind} = {{ {entry}, decay = {curve.decays[kind]:.3f} }}"
        for kind, entry in zip(curve.additions.values(), entries[len(SHAPE) :], strict=True)
    ]
    text = TEXT.format(
        tests=len(tests),
        labs=tests["study"].nunique(),
        shape="\n".join(shape),
        k="\n".join(k),
        misfit=curve.misfit,
        scatter=TEST_SCATTER,
    )
    (resources.FOLDER / "strength_curve.toml").write_text(text, "utf-8")
    print(text)


def held_out(dataset, tests):
    """The 20 studies with most mixes, Yeh's apart, play the user's lab, in four groups that the fit
    leaves out.
    """
    mixes, draw = dataset.mixes[tests.index], np.random.default_rng(0)
    largest = mixes.groupby(tests["study"]).nunique().nlargest(21).index[1:]
    errors, inside, seconds = {count: [] for count in (0, 3, 6, 10)}, {}, []
    for group in (largest[start::4] for start in range(4)):
        usual = fitted(dataset, tests[~tests["study"].isin(group)])
        for study, count, _ in ((study, count, it) for study in group for count in errors for it in range(4)):
            own = tests[tests["study"] == study]
            known = mixes[own.index].isin(draw.permutation(mixes[own.index].unique())[:count])
            start = time.perf_counter()
            curve = usual.updated(own[known], own[STRENGTH][known], mixes[own.index][known], dataset.inputs)
            seconds += [time.perf_counter() - start] * bool(count)
            rest = own[~known]
            errors[count] += list(curve.strength(rest) - rest[STRENGTH])
            reach = 1.645 * np.hypot(curve.sd(rest), TEST_SCATTER)
            inside.setdefault(count, []).extend(np.abs(np.log(rest[STRENGTH] / curve.strength(rest))) < reach)
    for count, found in errors.items():
        print(
            f"{count} trial mixes: RMSE {np.sqrt(np.mean(np.square(found))):.1f} MPa, "
            f"{np.mean(inside[count]):.0%} inside"
        )
    print(f"An update takes a median {1000 * np.median(seconds):.0f} ms")


if __name__ == "__main__":
    world = catalogue.get_published("concrete-world", Progress())
    measured = world.rows_for(STRENGTH)
    if "--write" in sys.argv:
        write(fitted(world, measured), measured)
    else:
        held_out(world, measured)
