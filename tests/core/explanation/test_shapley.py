import numpy as np
import pytest
import shap

from app.datasets.catalogue import open_dataset
from core.common.errors import Cancelled
from core.common.progress import Progress
from core.explanation import shapley
from core.explanation.interactions import Interactions
from core.explanation.shap_summary import ShapSummary
from core.figures.waterfall import RoundedContributions, waterfall
from core.learners.registry import LEARNERS
from tests.explained import (
    by_definition,
    coalition_values,
    context_of,
    known_context,
    known_formula,
    table_of,
    with_formula,
    with_model,
)
from tests.small_data import CS, lab, lab_rows


def summarise(context, count):
    return ShapSummary.empty(context).extended(count, Progress())


def mix_at(context, place):
    return context.dataset.mix(context.tests.index[place])


def values_of(context, place):
    found = shapley.explain_mix(context.model, mix_at(context, place), Progress())
    return np.array(list(found.contributions.values()))


@pytest.mark.parametrize("model_id", LEARNERS)
def test_every_model_adds_up_over_the_typed_inputs(model_id):
    rows = lab_rows(mixes=12)
    rows["temperature"] = np.resize([20, 20, np.nan, 10], len(rows))
    context = context_of(lab(rows), model_id)
    mix = mix_at(context, 0) | {"cement": 700.0, "material_source": "untested"}
    prediction = context.predictor.predict(mix)
    found = shapley.explain_mix(context.model, prediction.mix, Progress())
    assert set(found.contributions) == {"cement", "water", "sand", "age", "temperature", "material_source"}
    total = found.baseline + sum(found.contributions.values())
    assert total == pytest.approx(prediction.results[CS].value, abs=0.01)

    summary = summarise(context, 4)
    predicted = context.model.predict(context.dataset.rows.loc[summary.row_ids])
    assert found.baseline + summary.values.sum(axis=1) == pytest.approx(predicted, abs=0.01)
    assert summary.values[0] == pytest.approx(values_of(context, 0), abs=0.01)


def test_auto_agrees_with_all_256_coalitions():
    context = context_of(open_dataset("concrete-yeh"), "auto")
    summary, references = summarise(context, 3), shapley.background(context.model)
    assert summary.exact.all()
    for place, (x, values) in enumerate(zip(context.x, summary.values, strict=False)):
        exact = by_definition(context.model, x)
        assert values == pytest.approx(exact, abs=0.001)
        assert values_of(context, place) == pytest.approx(exact, abs=0.001)
        # The sampling that serves materials with more inputs, where its error can be known.
        sampled = shapley.shapley_values(context.model, x, references, 128, place, Progress()).mean(axis=0)
        assert sampled == pytest.approx(exact, abs=0.3)


def test_sampled_values_agree_with_the_shap_library():
    context = known_context("lightgbm", inputs=12)
    model = context.model
    reference = shap.TreeExplainer(model.learner.booster_, shapley.background(model)).shap_values(
        context.x[:5]
    )
    by_trees, hidden = summarise(context, 5), with_formula(context, model.predict_encoded)
    assert by_trees.exact.all()
    assert by_trees.basis == "From 5 of 300 tests"
    assert by_trees.values == pytest.approx(reference)
    sampled = summarise(hidden, 5)
    assert sampled.basis == "Estimated from 5 of 300 tests"
    assert sampled.values == pytest.approx(reference, abs=0.1)
    assert values_of(context, 0) == pytest.approx(reference[0], abs=0.1)


@pytest.mark.parametrize("model_id", ["lightgbm", "xgboost"])
def test_the_tree_algorithm_is_not_used_where_clipping_changes_the_prediction(model_id):
    context = known_context(model_id)
    assert summarise(context, 1).values[0] == pytest.approx(
        by_definition(context.model, context.x[0]), abs=0.01
    )
    encoder = context.model.encoder
    capped = type(encoder.output)(**vars(encoder.output) | {"high": 55.0})
    clipped = with_model(context, encoder=type(encoder)(encoder.inputs, encoder.choices, capped))
    for x, values in zip(clipped.x, summarise(clipped, 4).values, strict=False):
        assert values == pytest.approx(by_definition(clipped.model, x))


@pytest.mark.parametrize(("unit", "scale"), [("MPa", 1.0), ("m/s", -1e-9)])
def test_the_sum_is_checked(unit, scale):
    rows = known_context().dataset.rows
    context = context_of(table_of(rows.assign(y=scale * rows["y"]), unit), "linear")
    unsteady = with_formula(
        context, lambda x: scale * (known_formula(x) + 0.05 * (len(x) == 1) - 0.05 * (len(x) == 300))
    )
    with pytest.raises(ArithmeticError, match="add up"):
        values_of(unsteady, 0)
    with pytest.raises(ArithmeticError, match="add up"):
        summarise(unsteady, 1)


@pytest.mark.parametrize("model_id", ["catboost", "gp"])
def test_a_known_formula_is_recovered_from_its_data(model_id):
    context = known_context(model_id)
    importance = summarise(context, 30).importance
    assert next(iter(importance)) == "a"
    assert importance["a"] == pytest.approx(0.3 * np.abs(context.column("a")[:30] - 50).mean(), rel=0.15)
    assert importance["e"] < 0.03 * importance["a"]
    (first, strongest), (_, second), *_ = (
        Interactions.empty(context, "abcde").extended(30, Progress()).strength.items()
    )
    assert first == ("b", "c")
    assert strongest > 5 * second


def test_an_ignored_input_gets_exactly_nothing_when_sampled():
    context = with_formula(known_context(inputs=14), known_formula)
    assert np.abs(summarise(context, 3).values[:, 4:]).max() < 1e-9


def test_interactions_agree_with_their_definition():
    context = with_formula(known_context(), lambda x: x[:, 0] * x[:, 1] * x[:, 2] / 2e4 + x[:, 3])
    found = Interactions.empty(context, "abcd").extended(12, Progress())
    exact = []
    for x in context.x[:12]:
        value = coalition_values(context.model, x)[1].reshape([2] * 5)
        exact.append((value[1, 1] - value[1, 0] - value[0, 1] + value[0, 0]).mean())  # linear in the others
    assert np.abs(found.of(("b", "a")) - exact).mean() < 0.2 * np.abs(exact).mean()
    assert np.abs(found.of(("a", "d"))).max() < 1e-9
    assert Interactions.empty(known_context(), "abcde").extended(3, Progress()).additive


def test_a_row_is_the_same_whenever_it_is_added():
    context = with_formula(known_context(inputs=14), lambda x: x[:, :6].prod(axis=1) / 1e9)
    assert summarise(context, 2).extended(5, Progress()).values == pytest.approx(summarise(context, 5).values)


def test_two_mixes_split_their_difference_among_what_changed():
    context = with_formula(known_context(), known_formula)
    first = dict.fromkeys("abcde", 50.0)
    found = shapley.compare_mixes(
        context.model, first, first | {"a": 60.0, "b": 70.0, "c": 100.0}, Progress()
    )
    assert found.contributions == pytest.approx({"a": 3, "b": 3, "c": 3, "d": 0, "e": 0})
    assert (found.baseline, found.prediction, found.exact) == (52.5, 61.5, True)
    steps = waterfall(found, "SI", False).table["Step"].tolist()
    assert (steps[0], steps[-1], len(steps)) == ("This mix", "Other mix", 5)
    assert "b: 50 → 70 kg/m³" in steps
    assert not any(shapley.compare_mixes(context.model, first, first, Progress()).contributions.values())


@pytest.mark.parametrize("system", ["SI", "US"])
def test_printed_contributions_add_up_too(system):
    context = known_context(inputs=14)
    for place in range(10):
        found = shapley.explain_mix(context.model, mix_at(context, place), Progress())
        rounded = RoundedContributions.of(found, system)
        start, end = (
            float(rounded.unit.number(at).replace(",", "")) for at in (found.baseline, found.prediction)
        )
        steps = np.array(list(rounded.steps.values())) / 10**rounded.decimals
        assert start + steps.sum() == pytest.approx(end)
        exact = np.array(list(found.contributions.values())) / rounded.unit.scale
        assert steps == pytest.approx(exact, abs=10**-rounded.decimals)


def test_cancel_stops_within_a_few_rows():
    progress, calls = Progress(), []

    def formula(x):
        calls.append(len(x))
        if len(calls) == 5:
            progress.cancel()
        return known_formula(x)

    with pytest.raises(Cancelled):
        ShapSummary.empty(with_formula(known_context(), formula)).extended(300, progress)
    assert len(calls) < 15
