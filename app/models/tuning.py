"""Tuning a model, and scoring it on tests that the search never saw."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from app.models.comparison import score_config
from app.runtime.training_process import run_training
from core.common import units
from core.common.cells import TextRows
from core.common.messages import msg
from core.common.progress import Progress
from core.evaluation.cross_validation import Evaluation
from core.evaluation.cv_splits import CVSplits
from core.evaluation.significance import groups_needed
from core.learners.registry import LEARNERS, tuned_learners
from core.models.config import ModelConfig, Ranges, Tuning
from core.models.training import prepare
from core.tuning.algorithms.registry import SEARCHES, check_search
from core.tuning.search import SearchResult, tune
from core.tuning.typed_settings import fixed_settings, range_text


@dataclass(frozen=True)
class TunedModel:
    splits: CVSplits
    result: SearchResult
    scored: Evaluation | None = None
    untuned: Evaluation | None = None

    @property
    def name(self) -> str:
        if not self.searched:
            return f"Typed {LEARNERS[self.result.model].label}"
        return f"{SEARCHES[self.result.search].short}-{LEARNERS[self.result.model].label}"

    @property
    def config(self) -> ModelConfig:
        return self.result.applied(
            ModelConfig(self.result.model, name=self.name), self.splits.target, self.splits.dataset.name
        )

    @property
    def searched(self) -> bool:
        """Whether there was a search. If not, the settings are the typed ones and the defaults."""
        return self.result.budget > 1

    @property
    def nested(self) -> bool:
        """Whether scoring repeats the search in every fold (nested cross-validation)."""
        return len(self.splits.parts) > 1

    @property
    def helped(self) -> bool:
        return bool(self.scored and self.untuned and self.scored.scores["rmse"] < self.untuned.scores["rmse"])

    @property
    def too_few_held_out(self) -> bool:
        """Whether no difference between the tuned and the untuned model could be told from chance."""
        return bool(self.scored and self.scored.rows["group"].nunique() < groups_needed(1))

    def settings_rows(self) -> TextRows:
        """The best settings beside the range that was searched."""
        result = self.result
        rows, params, stacked = [], result.best.params, bool(LEARNERS[result.model].members)
        for name in tuned_learners(result.model):
            chosen = params[name] if stacked else params
            searched = {one.name: range_text([one.low, one.high]) for one in result.space(name)}
            fixed = dict.fromkeys(fixed_settings(name, result.ranges), "fixed")
            for key, text in (dict.fromkeys(chosen, "no") | searched | fixed).items():
                best = units.plain(chosen[key]) if key in chosen else "default"
                rows.append([f"{name}: {key}" if stacked else key, best, text])
        return ["Setting", "Best", "Searched"], rows

    def search_text(self, system: units.System) -> str:
        result, unit = self.result, self.splits.error_unit(system)
        if not self.searched:
            return "The settings were typed, and no search was run."
        best, first = (_error_text(iteration.rmse, unit) for iteration in (result.best, result.iterations[0]))
        rows = "all tests" if self.nested else "the training tests"
        return msg(
            "search_summary",
            f"The search ran {len(result.iterations)} of {result.budget} iterations on {rows}. Its best "
            f"inner-fold error (RMSE) is {best}, against {first} with the starting settings.",
        )

    def verdict_text(self, system: units.System) -> str:
        if not (self.scored and self.untuned):
            return msg(
                "tuned_not_scored", "The tuned model is not yet scored on tests that the search never saw."
            )
        unit = self.splits.error_unit(system)
        new, old = (_error_text(one.scores["rmse"], unit) for one in (self.scored, self.untuned))
        if not self.searched:
            return f"The held-out error is {new}, against {old} with the defaults."
        text = msg("tuned_score", f"Tuned, the held-out error is {new}, against {old} untuned.")
        if self.too_few_held_out:
            return f"{text} Too few {self.splits.paired_on} were held out to tell whether tuning helped."
        return text if self.helped else f"{text} Tuning did not help here."


def tune_model(
    splits: CVSplits,
    model: str,
    search: str,
    budget: int,
    ranges: Ranges,
    progress: Progress,
    watch: Callable[[TunedModel], object] = lambda _: None,
) -> TunedModel:
    """Tune and then score a model. `watch` gets the result after each iteration, for use after a cancel."""
    check_search(search, budget)
    tuned_learners(model)
    count = len(splits.parts)
    # With cross-validation the settings are chosen on all rows, and scored by a new search in each fold.
    rows = splits.parts[0].train if count == 1 else splits.dataset.rows_for(splits.target)
    encoder, training_set = prepare(splits.dataset, splits.target, rows, splits.holdout)
    share = budget / (budget + 1) if count == 1 else 1 / count
    searching = progress.part(0, share, f"Tuning {LEARNERS[model].label}")
    config = splits.with_holdout_and_seed(ModelConfig(model))
    result = run_training(
        partial(tune, encoder, training_set, config, Tuning(search, budget, ranges=ranges)),
        searching,
        lambda one: watch(TunedModel(splits, one)),
    )
    return score_tuned(TunedModel(splits, result), progress.part(share, 1))


def score_tuned(tuned: TunedModel, progress: Progress) -> TunedModel:
    share = 1 / (1 + (len(tuned.result.iterations) if tuned.nested else 1))
    untuned = score_config(tuned.splits, ModelConfig(tuned.result.model), progress.part(0, share))
    return replace(
        tuned, scored=score_config(tuned.splits, tuned.config, progress.part(share, 1)), untuned=untuned
    )


def with_time_left(progress: Progress, say: Callable[[str], object]) -> Progress:
    """A Progress that also calls `say` with the time left, whenever that text changes."""
    start, last_text, last_time = time.monotonic(), "", 0.0

    def listen(done: float, label: str) -> None:
        nonlocal last_text, last_time
        progress.report(done, label)
        spent = time.monotonic() - start
        if (
            done > 0
            and spent > last_time + 0.5
            and (text := time_left(spent * (1 - done) / done)) != last_text
        ):
            last_text, last_time = text, spent
            say(text)

    return replace(progress, listener=listen, _start=0.0, _width=1.0)


def time_left(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(5, 5 * round(seconds / 5))} s left"
    return f"about {seconds / 60:.0f} min left" if seconds < 5400 else f"about {seconds / 3600:.1f} h left"


def _error_text(si_error: float, unit: units.Unit) -> str:
    """An error to three significant figures, as models often differ by less than a prediction's rounding."""
    return unit.after(units.plain(si_error / unit.scale, 3))
