"""Generated tables, clean or spoilt in one way, for a user who takes the first answer to every question."""

from collections import Counter

import pytest

from tests.reading_score import RIGHT, Outcome
from tests.spoilt_tables import clean, outcome_of, with_meaningless_header, with_unit_changed

SEEDS = range(40)


@pytest.mark.parametrize("spoil", [with_meaningless_header, with_unit_changed])
def test_a_spoilt_table_is_mostly_right_by_first_answers_and_never_wrong_in_silence(spoil):
    found = Counter(outcome_of(seed, spoil)[0] for seed in SEEDS)
    assert not found[Outcome.WRONG_IN_SILENCE] and not found[Outcome.STUCK]
    assert sum(found[it] for it in RIGHT) >= 0.9 * len(SEEDS)


def test_a_clean_table_gets_no_question():
    assert {outcome_of(seed, clean)[0] for seed in SEEDS} == {Outcome.AT_ONCE}
