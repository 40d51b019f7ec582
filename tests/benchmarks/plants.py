"""Shifts and predictions on simulated plants, and the next result in a real register.

Every check is replayed: it sees only the results that had been tested by its day.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from app.cli.console import print_table
from core.common.progress import Progress
from core.datasets.plant_tests import plant_tests
from core.models.config import ModelConfig
from core.models.training import train
from core.quality.mix_levels import plant_levels
from tests.simulated_plant import START, known_on, register, simulated_plant

TARGET, DAY = "compressive_strength", pd.Timedelta(days=1)
PLANTS = {
    "1,000 loads a year": {},
    "with seasons of ±4 %": {"season": 0.04},
    "with 10 % scatter between loads": {"scatter": 0.1},
    "250 loads a year": {"loads": 250},
}


def shifts_on(plant, day):
    return plant_levels(plant_tests(known_on(plant, day), TARGET), 28).shifts


def dropping(seed, **plant):
    day = 150 + 7 * seed + seed % 5
    return simulated_plant(seed, drop=0.1, drop_day=day, days=365, **plant), START + day * DAY


def falls(plant, change, day):
    return [one for one in shifts_on(plant, day) if one.change < 0 and one.signalled > change]


def false_alarms(plant):
    """The shifts that a check every two weeks would have shown, even if a later one withdraws them."""
    seen = []
    for day in range(56, 366, 14):
        for shift in shifts_on(plant, START + day * DAY):
            if not any(abs(shift.since - one.since) <= 28 * DAY for one in seen):
                seen.append(shift)
    return len(seen)


def shift_line(name, seeds):
    prompt = dated = alarms = 0
    for seed in range(seeds):
        plant, change = dropping(seed, **PLANTS[name])
        prompt += bool(falls(plant, change, change + 21 * DAY))
        dated += any(abs(one.since - change) <= 14 * DAY for one in falls(plant, change, change + 60 * DAY))
        alarms += false_alarms(simulated_plant(1000 + seed, **PLANTS[name]))
    return [name, f"{prompt} of {seeds}", f"{dated} of {seeds}", f"{alarms / seeds:.2f}"]


def prediction_line(model_id, holdout, seeds):
    """The loads of the four weeks from a month after the signal, predicted by a model trained on that day."""
    biases, inside = [], []
    for seed in range(seeds):
        plant, change = dropping(seed)
        signals = [one.signalled for one in falls(plant, change, change + 60 * DAY)]
        day = min(signals, default=change + 60 * DAY) + 30 * DAY
        model = train(known_on(plant, day), TARGET, ModelConfig(model_id, holdout), Progress())
        later = plant.rows[plant.dates.between(day, day + 28 * DAY) & (plant.rows["age"] == 28)]
        found = model.estimate(later)
        biases.append(np.mean(found.value - later[TARGET]))
        inside.extend(later[TARGET].between(found.low, found.high))
    sizes = np.abs(biases)
    return [
        holdout,
        f"{np.mean(biases):+.2f}",
        f"{sizes.max():.2f}",
        f"{(sizes < 1.5).sum()} of {seeds}",
        f"{100 * np.mean(inside):.0f} %",
    ]


def register_lines(path):
    """Each result of a mix with 15 earlier ones, from the results cast over 28 days before it."""
    rows = pd.read_csv(path).astype({"age": float})
    if "plant" in rows:
        rows["mix"] += " at " + rows["plant"]
    dataset, found = replace(register([]), rows=rows), []
    tests = plant_tests(dataset, TARGET)
    for day, cast in tests.groupby("date"):
        known = tests[tests["date"] < day - 28 * DAY]
        earlier = known.groupby("mix")["result"].agg(["size", "mean", "std"]).query("size >= 15")
        cast = cast[cast["mix"].isin(earlier.index)]
        levels = {it.mix: it for it in plant_levels(known, 28).mixes.values()} if len(cast) else {}
        for mix, result in zip(cast["mix"], cast["result"], strict=True):
            ours, (_, mean, sd) = levels[mix], earlier.loc[mix]
            found.append(
                (
                    result - ours.mean,
                    ours.low <= result <= ours.high,
                    result - mean,
                    abs(result - mean) <= 1.645 * sd,
                )
            )
    error, inside, plain_error, plain_inside = np.array(found).T
    return [
        [name, str(len(found)), f"{np.sqrt(np.mean(errors**2)):.2f}", f"{100 * covered.mean():.0f} %"]
        for name, errors, covered in (
            ("Today's level", error, inside),
            ("Mean and SD", plain_error, plain_inside),
        )
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("shifts", "predictions", "register"))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--holdout", nargs="+", default=["time"])
    parser.add_argument("--file", help="the register: date, mix, age and compressive_strength")
    options = parser.parse_args()
    if options.part == "shifts":
        header = ["Simulated plant", "Signalled in 3 weeks", "Dated within 2 weeks", "False alarms a year"]
        print_table(header, [shift_line(name, options.seeds) for name in PLANTS])
    elif options.part == "predictions":
        header = ["Hold-out", "Mean bias", "Largest bias", "Under 1.5 MPa", "Covers"]
        print_table(header, [prediction_line(options.model, one, options.seeds) for one in options.holdout])
    else:
        print_table(["From", "Results", "RMSE", "Covers"], register_lines(options.file))


if __name__ == "__main__":
    main()
