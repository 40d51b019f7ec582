"""What a design does about a result that its model predicts no better than the average of the tests."""

from __future__ import annotations

from dataclasses import replace

from core.common.errors import InputError
from core.design.problem import DesignProblem
from core.materials.schema import STRENGTH
from core.prediction.predictor import Predictor


def with_skilled_outputs(problem: DesignProblem, predictor: Predictor) -> DesignProblem:
    """The problem without the limits on workability that no model can check and that most tests meet.

    Raises InputError for any other limit or objective on such a result. A mix in production is exempt for
    its strength, which starts from its own tests.
    """
    limits, unchecked = dict(problem.limits), list(problem.unpredicted)
    for key in dict.fromkeys([*problem.limits, *problem.goals]):
        item = problem.quantities[key]
        if item.output not in predictor.without_skill or (problem.basis.production and key == STRENGTH):
            continue
        cause = f"The model predicts {item.inline_label} no better than the average of the tests"
        if key in problem.goals or item.output not in problem.proportioning.rules.workability:
            raise InputError(
                f"{cause}, so no mix can be designed for it. Choose another model, add tests of other "
                "mixes, or leave it out.",
                key,
                name="model_without_skill",
            )
        usual = float(problem.dataset.included[item.output].median())
        if limits.pop(key).nearest(usual) != usual:
            raise InputError(
                f"{cause}, and most tests are outside the limit on it. Leave the limit out, and set the "
                "admixture by a trial batch.",
                key,
                name="limit_without_skill",
            )
        unchecked.append(key)
    # The targets stay, so that a proposal is still near the mixes on which the result was measured.
    return replace(problem, limits=limits, unpredicted=tuple(unchecked))
