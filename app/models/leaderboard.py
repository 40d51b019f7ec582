"""The tables of a comparison, the same in the window, on the command line and in exports."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from app.models.baseline_text import baseline_meaning, baseline_sentence, baseline_warnings
from app.models.comparison import score_config, score_configs
from app.predict.text import LOG_SCALE
from core.common import units
from core.common.cells import TextRows, cell, cell_or_blank, value_of
from core.common.messages import msg
from core.common.progress import Progress
from core.evaluation.against_baseline import BaselineTest, Verdict, against_baseline
from core.evaluation.comparison import ModelFailure
from core.evaluation.cross_validation import Evaluation
from core.evaluation.cv_splits import CVSplits, make_splits
from core.evaluation.significance import LEVEL, PairedTest, paired_tests
from core.learners.registry import BASELINE
from core.materials.schema import in_sentence
from core.models.config import ModelConfig
from core.models.metrics import BANDS

RANKING_TEXT = "Models are ranked by their held-out error (RMSE), on tests that they were not trained on."
Side = Literal["test", "train", "spread"]
_SIDES: dict[Side, tuple[str, str]] = {
    "test": ("{}", "It is computed on held-out tests, which the model was not trained on."),
    "train": ("Train {}", "It is computed on the training tests, so it is optimistic."),
    "spread": ("{} SD", "This column is its standard deviation over the folds."),
}
_BEATS: dict[Verdict, tuple[str, float]] = {  # the text of a cell, and the value by which it sorts
    Verdict.BETTER: ("yes", 1),
    Verdict.UNCLEAR: ("unclear", 0.5),
    Verdict.TOO_FEW: ("unclear", 0.5),
    Verdict.NO_BETTER: ("no", 0),
}


@dataclass(frozen=True)
class Metric:
    label: str
    help: str
    power: int = 0  # of the output's unit
    percent: float = 0  # the factor that converts it to per cent; 0 if it is not a percentage
    ideal: float = 1  # its value for a perfect model


METRICS = {
    "r2": Metric("R²", "The share of the scatter that the model explains. 0 is no better than the average."),
    "rmse": Metric("RMSE", "The root mean squared error. Smaller is better.", 1, ideal=0),
    "mse": Metric("MSE", "The mean squared error.", 2, ideal=0),
    "mae": Metric("MAE", "The average size of the error (mean absolute error).", 1, ideal=0),
    "mape": Metric(
        "MAPE",
        "The average error in per cent of the result. It is undefined if a result is 0.",
        percent=1,
        ideal=0,
    ),
    "correlation": Metric("r", "The correlation of predicted and measured results (Pearson's r)."),
    "sd_ratio": Metric(
        "SD ratio", "The standard deviation of the predictions divided by that of the results."
    ),
    **{
        f"within_{band}": Metric(
            f"±{band} %", f"The share of predictions within {band} % of the result.", percent=100
        )
        for band in BANDS
    },
}


@dataclass(frozen=True)
class LeaderboardColumn:
    title: str
    unit: str
    help: str
    values: list[float]  # in the unit shown
    texts: Sequence[str]
    ideal: float
    short: tuple[str, str]  # its header as two narrow lines

    @property
    def header(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def ranks(self) -> list[float]:
        """Sort keys that put the best value first and undefined values last."""
        return [math.inf if math.isnan(value) else abs(value - self.ideal) for value in self.values]


@dataclass(frozen=True, eq=False)
class Leaderboard:
    splits: CVSplits
    ranked: tuple[Evaluation, ...]  # by RMSE; the baseline is always among them
    failures: tuple[ModelFailure, ...]
    against_best: tuple[PairedTest, ...]  # of ranked[1:]
    against_baseline: dict[str, BaselineTest]  # by the key of each other model

    @classmethod
    def of(cls, splits: CVSplits, outcomes: Sequence[Evaluation | ModelFailure]) -> Leaderboard:
        scored = [model for model in outcomes if isinstance(model, Evaluation)]
        if scored and BASELINE not in [model.config.model for model in scored]:
            scored.append(score_config(splits, ModelConfig(BASELINE), Progress()))
        ranked = tuple(sorted(scored, key=lambda model: model.scores["rmse"]))
        for model in ranked:
            _ = model.train_scores, model.spread  # computed here, so that the GUI thread finds them ready
        failures = tuple(model for model in outcomes if isinstance(model, ModelFailure))
        if not ranked:
            return cls(splits, (), failures, (), {})
        baseline, *models = sorted(ranked, key=lambda model: model.config.model != BASELINE)
        against_best = tuple(paired_tests(ranked[0], ranked[1:]))
        return cls(splits, ranked, failures, against_best, against_baseline(baseline, models))

    def for_output(self, target: str, progress: Progress) -> Leaderboard:
        """The same models, validated alike, for an output of the same dataset."""
        old = self.splits
        if target == old.target:
            return self
        splits = make_splits(old.dataset, target, old.cv_settings, old.external)
        return self.of(splits, score_configs(splits, [one.config for one in self.models], progress))

    @property
    def baseline(self) -> Evaluation:
        return next(model for model in self.ranked if model.config.model == BASELINE)

    @property
    def models(self) -> list[Evaluation]:
        """The ranked models without the baseline."""
        return [model for model in self.ranked if model.config.model != BASELINE]

    @property
    def baseline_text(self) -> str:
        return baseline_sentence(self.splits, self.baseline, self.models) if self.ranked else ""

    def finding(self, system: units.System) -> tuple[str, str]:
        """Which model is best, and how far that can be relied on."""
        best, label = self.ranked[0], in_sentence(self.splits.output.label)
        if best is self.baseline:
            return f"No model predicts {label} better than the baseline.", self.baseline_text
        error = self.splits.error_unit(system).difference(best.scores["rmse"])
        lead = 100 * (1 - best.scores["rmse"] / self.baseline.scores["rmse"])
        headline = f"{best.config.label} has a held-out error of {error}."
        if len(self.models) > 1:
            headline = f"{best.config.label} has the smallest held-out error: {error}."
        sentence = (
            f"That is {lead:.0f} % less than the baseline, which predicts {baseline_meaning(self.splits)}."
        )
        close = [
            it.other for it in self.against_best if it.adjusted >= LEVEL and it.other is not self.baseline
        ]
        if len(close) > 1:
            sentence += f" {len(close)} other models are not clearly worse."
        elif close:
            sentence += f" {close[0].config.label} is not clearly worse."
        return headline, sentence

    def column(self, key: str, system: units.System, side: Side = "test") -> LeaderboardColumn:
        metric, unit = METRICS[key], self.splits.error_unit(system)
        factor = metric.percent or unit.scale**-metric.power
        sides = [
            {"test": model.scores, "train": model.train_scores, "spread": model.spread}
            for model in self.ranked
        ]
        values = [factor * found[side][key] for found in sides]
        decimals = 1 if metric.percent else 3
        if metric.power:  # the same decimals all down, enough for three figures of the best
            best = min((factor * model.scores[key] for model in self.ranked), default=1) or 1
            decimals = min(8, max(0, 2 - math.floor(math.log10(best))))
        texts = [cell_or_blank(value, decimals) for value in values]
        label = "%" if metric.percent else ("", unit.label, unit.label and f"{unit.label}²")[metric.power]
        ideal = 0 if side == "spread" else metric.ideal * (metric.percent or 1)
        title, about = _SIDES[side]
        below = {"train": "train", "spread": "± folds"}.get(side, "of tests" if "within" in key else label)
        short = ("SD", "ratio") if (key, side) == ("sd_ratio", "test") else (metric.label, below)
        return LeaderboardColumn(
            title.format(metric.label), label, f"{metric.help} {about}", values, texts, ideal, short
        )

    def columns(
        self, system: units.System, beside: Side = "test", timed: bool = True
    ) -> list[LeaderboardColumn]:
        """The usual columns, or each score beside its training score or its spread."""
        if beside != "test":
            return [self.column(key, system, side) for key in METRICS for side in ("test", beside)]
        extra: dict[str, list[Side]] = {"r2": ["test", "train"], "rmse": ["test", "train"]}
        if len(self.splits.parts) > 1:
            extra["rmse"].append("spread")
        found = [self.column(key, system, side) for key in METRICS for side in extra.get(key, ["test"])]
        place = len(extra["r2"]) + len(extra["rmse"])
        time = [self.time_column()] if timed else []
        return [*found[:place], self.baseline_column(), *found[place:], *time, self.p_column()]

    def time_column(self) -> LeaderboardColumn:
        seconds = [model.seconds for model in self.ranked]
        about = "The processor time to train the model once, including work shared with other models."
        return LeaderboardColumn(
            "Time", "s", about, seconds, [cell(value, 2) for value in seconds], 0, ("Time", "s")
        )

    def coverage_column(self) -> LeaderboardColumn:
        values = [100 * model.scores["coverage"] for model in self.ranked]
        texts = [cell_or_blank(value, 1) for value in values]
        return LeaderboardColumn(
            "In interval",
            "%",
            "The share of held-out tests that lie inside their 90 % interval.",
            values,
            texts,
            90,
            ("Inside", "%"),
        )

    def p_column(self) -> LeaderboardColumn:
        values = [1.0, *(paired.adjusted for paired in self.against_best)][: len(self.ranked)]
        texts = ["best", *map(p_text, values[1:])][: len(values)]
        about = (
            f"A value below {LEVEL} means that the model differs from the best by more than chance. "
            f"{wilcoxon_text(self.splits)}"
        )
        return LeaderboardColumn("p to best", "", about, values, texts, 1, ("p to", "best"))

    def baseline_column(self) -> LeaderboardColumn:
        tests = [self.against_baseline.get(model.config.key) for model in self.ranked]
        cells = [_BEATS[test.verdict] if test else ("–", math.nan) for test in tests]
        about = (
            "Whether the model's held-out error is smaller than the baseline's by more than chance. "
            f"{wilcoxon_text(self.splits)}"
        )
        texts, values = [text for text, _ in cells], [value for _, value in cells]
        return LeaderboardColumn("Beats baseline", "", about, values, texts, 1, ("Beats", "baseline"))

    def text_rows(self, columns: Sequence[LeaderboardColumn]) -> TextRows:
        cells = zip(
            (model.config.label for model in self.ranked), *(column.texts for column in columns), strict=True
        )
        return ["Model", *(column.header for column in columns)], [list(row) for row in cells]

    def numbers(self, system: units.System) -> pd.DataFrame:
        columns = [self.column(key, system, side) for side in _SIDES for key in METRICS]
        columns += [self.time_column(), self.p_column()]
        labels = [model.config.label for model in self.ranked]
        table = pd.DataFrame({"Model": labels} | {column.header: column.values for column in columns})
        beats = self.baseline_column()
        return table.assign(**{beats.header: beats.texts})

    def paper_table(self, system: units.System) -> pd.DataFrame:
        """The usual columns without the time, rounded as they are shown."""
        table = pd.DataFrame(
            {"Output": self.splits.output.label, "Model": [one.config.label for one in self.ranked]}
        )
        for column in self.columns(system, timed=False):
            table[column.header] = list(map(value_of, column.texts))
        return table

    def paired_tests_of(self, first: Evaluation) -> list[PairedTest]:
        return paired_tests(first, [model for model in self.ranked if model.config.key != first.config.key])

    def paired_test_rows(self, first: Evaluation) -> TextRows:
        rows = []
        for paired in self.paired_tests_of(first):
            verdict = (
                "no clear difference" if paired.adjusted >= LEVEL else "better" if paired.ahead else "worse"
            )
            verdict = "too few to tell" if math.isnan(paired.p) else verdict
            closer = f"{paired.wins:,} of {paired.groups:,}"
            rows.append(
                [paired.other.config.label, verdict, closer, p_text(paired.p), p_text(paired.adjusted)]
            )
        return ["Against", f"{first.config.label} is", "Closer in", "p", "Holm's p"], rows

    @property
    def problems(self) -> list[str]:
        """The models that failed, and the `cautions`."""
        return [*dict.fromkeys(failure.reason for failure in self.failures), *self.cautions]

    @property
    def cautions(self) -> list[str]:
        """Why the scores may show no skill."""
        found = []
        if self.ranked and self.ranked[0].scores["r2"] <= 0:
            found.append(
                msg(
                    "no_model_has_skill",
                    "No model predicts the held-out tests better than their average does.",
                )
            )
        return [*found, *baseline_warnings(self.splits, self.models, self.against_baseline)]

    @property
    def remarks(self) -> list[str]:
        """What the reader of a report should know besides the scores."""
        remarks = [*self.splits.notes, self.baseline_text, *self.problems]
        if self.splits.scale.log:
            remarks.append(LOG_SCALE)
        if self.splits.simulated:
            remarks.append(
                msg("simulated_scores", "Scores on simulated data say nothing about real concrete.")
            )
        return remarks


def wilcoxon_text(splits: CVSplits) -> str:
    return (
        f"Models are compared by their error (RMSE) on each of the held-out {splits.paired_on}, "
        "using Wilcoxon's two-sided signed-rank test with Holm's correction for the number of models."
    )


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else cell_or_blank(p, 3)
