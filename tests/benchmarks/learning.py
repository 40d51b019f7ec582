"""How well the next tests are chosen."""

import numpy as np

from core.common.progress import Progress
from core.learners.auto import Auto
from core.learners.base import fitted_copy
from core.models.training import prepare
from core.trials.exploring import most_informative
from tests.benchmarks import tasks


def next_tests(start=5, draws=12):
    """From a few random mixes, test more of one half of concrete-yeh, and predict the other half."""
    yeh = tasks.load("concrete-yeh")
    encoder, sample = prepare(yeh, tasks.CS, yeh.included, "mix")
    firsts = yeh.included.groupby(yeh.mixes).first()[[key for key in encoder.keys if key != "age"]]
    for count in (5, 10, 20):
        errors = []
        for seed in range(draws):
            order = np.random.default_rng(seed).permutation(len(firsts))
            known, pool, test_mixes = np.split(order, [start, len(order) // 2])
            proposed = pool[most_informative(yeh.material, firsts.iloc[pool], firsts.iloc[known], count)]
            test, pair = sample.take(np.isin(sample.mixes, test_mixes)), []
            for more in (proposed, pool[:count]):
                models = fitted_copy(
                    Auto(encoder), sample.take(np.isin(sample.mixes, [*known, *more])), Progress()
                )
                pair.append(tasks.rmse(models.predict(test.x) - test.y))
            errors.append(pair)
        (chosen, random), wins = np.mean(errors, axis=0), sum(one < other for one, other in errors)
        print(f"{start} + {count} mixes: proposed {chosen:.2f}, random {random:.2f}; wins {wins}/{draws}")


if __name__ == "__main__":
    next_tests()
