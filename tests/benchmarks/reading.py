"""What becomes of the shared tables and of simulated ones, for a user who takes every first answer."""

import sys
from collections import Counter
from pathlib import Path

from tests import shared_tables, spoilt_tables
from tests.reading_score import RIGHT, Outcome


def report(title, outcomes):
    counts = Counter(kind for kind, _ in outcomes.values())
    print(f"{title}: {', '.join(f'{counts[kind]} {kind.value}' for kind in Outcome)}")
    for name, (kind, wrong) in outcomes.items():
        if kind not in RIGHT:
            print(f"  {name}: {kind.value}: {str(wrong)[:200]}")


def main(first=1000, count=300):
    """The seeds are other than those of the tests."""
    shared = Path(__file__).parents[3] / "shared"
    if shared.exists():
        cases = shared_tables.CASES
        report(
            "shared",
            {name: shared_tables.outcome_of(shared, name, it, right) for name, it, _, right in cases},
        )
    for spoil in (
        spoilt_tables.clean,
        spoilt_tables.with_meaningless_header,
        spoilt_tables.with_unit_changed,
    ):
        report(
            spoil.__name__,
            {seed: spoilt_tables.outcome_of(seed, spoil) for seed in range(first, first + count)},
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
