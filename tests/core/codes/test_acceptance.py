import numpy as np
import pytest

from core.codes import aci_214
from core.codes.acceptance import aci_318, en_206, gb_50107
from core.common.units import UNITS


def found(judgement):
    return [(one.rule, one.start, one.count) for one in judgement.breaches if not one.warning]


def alternating(count, mean, sd):
    values = np.resize([1.0, -1.0], count)
    return mean + sd * (values - values.mean()) / values.std(ddof=1)


def test_aci_worked_example():
    runs = [(aci_318.MEAN_RULE, start, 3) for start in range(3)]
    assert found(aci_318.judge(np.array([30, 27, 26, 24, 33.0]), 28)) == [*runs, (aci_318.SINGLE_RULE, 3, 1)]


def test_aci_limits_in_mpa_and_in_psi():
    psi = UNITS["psi"].to_si
    assert [aci_318.lowest_test(one) for one in (28, 35, 45)] == pytest.approx([24.5, 31.5, 40.5])
    assert [aci_318.lowest_test(psi(one)) for one in (4000, 6000)] == pytest.approx([psi(3500), psi(5400)])


def test_a_result_on_its_limit_passes():
    assert not found(aci_318.judge(np.array([27.9, 28.2, 27.9, 31.6, 24.5]), 28))


def test_en_206_worked_limits():
    first = alternating(35, 46, 3.5)
    initial = en_206.judge(first, 37)
    assert (initial.lowest, initial.least_mean, found(initial)) == (33, 41, [])
    passing, failing = (
        en_206.judge(np.append(first, alternating(15, mean, 1.3)), 37) for mean in (42.2, 42.1)
    )
    assert passing.least_mean == pytest.approx(42.18)
    assert (found(passing), found(failing)) == ([], [(en_206.CONTINUOUS_RULE, 35, 15)])


def test_en_206_initial_production():
    judged = en_206.judge(np.array([45, 44, 32.9, 48]), 37)
    assert found(judged) == [(en_206.INITIAL_RULE, 0, 3), (en_206.SINGLE_RULE, 2, 1)]


def test_en_206_takes_sigma_again_when_the_scatter_changes_and_never_from_the_judged_results():
    results = np.append(alternating(35, 46, 2), alternating(80, 46, 5))
    sigmas = en_206.sigmas(results)
    assert sigmas[0] == pytest.approx(2)
    assert 5 / 1.37 <= sigmas[-1] <= 5.1


def test_gb_worked_example():
    judged = gb_50107.judge(np.array([21.3, 20.5, 19.6, 21.2, 21.3, 20.5, 19.6, 21.2, 20.5, 18.0]), 30)
    assert (judged.least_mean, judged.lowest) == pytest.approx((32.875, 27))
    assert found(judged)[0] == (gb_50107.MEAN_RULE, 0, 10)


@pytest.mark.parametrize(
    ("count", "specified", "limits"),
    [
        (9, 30, (34.5, 28.5)),
        (9, 60, (66, 57)),
        (14, 30, (34.6, 27)),
        (15, 30, (34.2, 25.5)),
        (20, 30, (33.8, 25.5)),
    ],
)
def test_gb_limits(count, specified, limits):
    assert gb_50107.limits(alternating(count, 40, 4), specified) == pytest.approx(limits)


def test_within_test_scatter():
    deviations = aci_214.within_test_sd(np.array([1.128, 3.386, 2.059, 0]), np.array([2, 3, 4, 1]))
    assert deviations == pytest.approx([1, 2, 1, np.nan], nan_ok=True)
    assert [aci_214.rating(one) for one in (3, 4.5, 5.1)] == ["excellent", "good", "less than good"]


def test_en_206_judges_groups_and_only_warns_of_an_overlapping_run():
    results = np.array([48, 48, 38, 38, 44, 48.0])
    assert [(one.start, one.warning) for one in en_206.judge(results, 37).breaches] == [(2, True)]
    assert found(en_206.judge(results[2:], 37)) == [(en_206.INITIAL_RULE, 0, 3)]


def test_en_206_keeps_the_mean_of_three_until_a_group_of_15_is_complete():
    def rules(count):
        return {it[0] for it in found(en_206.judge(np.append(alternating(count, 46, 3), [39, 39, 39.0]), 37))}

    assert (rules(45), rules(48)) == ({en_206.INITIAL_RULE}, set())


def test_gb_three_cubes_and_their_size():
    tests = gb_50107.test_of_three(*np.array([[30, 36, 38], [34, 36, 38], [30, 36, 42], [34, 40, 46.0]]).T)
    assert tests == pytest.approx([36, 36, np.nan, 40], nan_ok=True)
    factors = [gb_50107.size_factor(f"cube-{size}", fk) for size, fk in ((100, 55), (200, 30), (100, 60))]
    assert factors == [0.95, 1.05, None]


def test_aci_check_of_field_curing():
    adequate = [
        aci_318.is_curing_adequate(*it)
        for it in ((34, 40, 28), (31.4, 40, 28), (31.5, 40, 28), (33, 40, np.nan))
    ]
    assert adequate == [True, False, True, False]
