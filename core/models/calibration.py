"""A model calibrated to one lab's materials, from a few of that lab's results."""

from __future__ import annotations

import hashlib
from dataclasses import astuple, dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from core.common.progress import Progress
from core.datasets.mix_groups import mix_group_ids
from core.models.correction import Correction, LabResults, Prior, VarianceComponents
from core.models.intervals import LEVEL, Z
from core.models.mix_terms import TermBuilder
from core.models.model import CHUNK_ROWS, SIMULATED_ONLY, Model

_TRIAL_COUNTS = (1, 3, 6, 12)  # numbers of trial mixes
_MAX_STUDIES, _MAX_ROWS = 70, 40  # limits on the studies, and the rows of each, used in the fit
_MIN_STUDIES, _REPLAYS = 3, 120  # the studies, and the calibrations to them, that size an interval
_LEAST_MARGIN = 1.2  # where few studies or none size the interval; datasets with many need this or more
# New results of the lab that made the data differ from the predictions mostly by scatter.
_SAME_LAB = VarianceComponents(
    offset=0.3, local_offset=0.4, trend=0.2, slope=0.15, local_slope=0.1, axis=0.1, mix=0.4, noise=0.4
)
_OTHER_LAB = VarianceComponents(mix=0.25, noise=0.3)  # where the data has too few studies to fit them
_YOUNG = 3.0  # days
_FAR_OFF = 5.0  # SDs from what the other results lead one to expect
_FAR_OFF_IF_ASSUMED = 3.5  # the SD that is assumed for one lab's published data is wider than a fitted one
_FAR_OFF_IF_TYPO, _TYPO_FACTOR = 2.5, 4.0  # fewer SDs suffice for a result that is off by such a factor


class LabEffects:
    """How labs differ from a model's predictions, estimated from its held-out errors where they show it."""

    def __init__(self, model: Model, progress: Progress) -> None:
        validation, self.builder = model.validation, TermBuilder(model)
        predicted, measured = map(model.scale.scaled, (validation.predicted, validation.measured))
        within, centre = validation.scores["rmse"] or 1.0, float(predicted.mean())
        prior = Prior(VarianceComponents(), within, centre, float(predicted.std()) or 1.0)
        self.same_lab = model.holds_for == "your materials"
        self._margins = {1: 1.0}  # by the number of trial mixes
        if validation.holdout == "study":
            terms = self.builder.terms(model.x)
            tests = LabResults(terms, predicted, measured, validation.mix_numbers)
            studies = np.random.default_rng(0).permutation(np.unique(validation.study_numbers))
            blocks = [np.flatnonzero(validation.study_numbers == study)[:_MAX_ROWS] for study in studies]
            fitted = _fitted(prior, [tests.take(rows) for rows in blocks[:_MAX_STUDIES]], progress)
            self.priors = fitted.alternatives()
            for count in _TRIAL_COUNTS:
                if margin := self._margin_for(model, tests, blocks, count, progress):
                    self._margins[count] = margin
            return
        # One lab's data gives the within-lab error, and the allowance the between-lab error.
        prior = replace(
            prior, error=np.hypot(within, max(model.scale.share_of(model.between_labs, centre), within / 2))
        )
        if self.same_lab:
            self.priors = [replace(prior, components=_SAME_LAB)]
        else:
            self.priors, self._margins = (
                replace(prior, components=_OTHER_LAB).alternatives(),
                {1: _LEAST_MARGIN},
            )

    def margin(self, trial_mixes: int) -> float:
        """The factor by which the GP's interval must widen to reach its nominal coverage."""
        return float(np.interp(trial_mixes, list(self._margins), list(self._margins.values())))

    def correction(self, results: LabResults) -> Correction:
        return Correction(self.priors, results, self.builder.is_positive)

    def _margin_for(
        self, model: Model, tests: LabResults, blocks: list[np.ndarray], count: int, progress: Progress
    ) -> float | None:
        """The margin for `count` trial mixes, from calibrating to each large enough held-out study."""
        random, z_scores = np.random.default_rng(0), []
        blocks = [rows for rows in blocks if len(set(tests.mixes[rows])) > count]
        if model.error_model is None or len(blocks) < _MIN_STUDIES:
            return None
        for rows in blocks * min(_REPLAYS // len(blocks) + 1, 10):
            progress.check()
            mixes = tests.mixes[rows]
            chosen = np.isin(mixes, random.choice(np.unique(mixes), count, replace=False))
            correction, rest = self.correction(tests.take(rows[chosen])), tests.take(rows[~chosen])
            value = correction.apply(rest.terms, rest.predicted)
            sd = model.error_model.sd(value, model.validation.distance[rows[~chosen]])
            sd *= correction.width_ratio(rest.terms, value)
            z_scores.extend(np.abs(rest.measured - value) / np.maximum(sd, 1e-12))
        # The components were fitted on these same studies, hence a little over 90 %.
        return max(_LEAST_MARGIN, float(np.quantile(z_scores, LEVEL + 0.01)) / Z)


def _fitted(prior: Prior, studies: list[LabResults], progress: Progress) -> Prior:
    """The prior with the variance components that best explain the errors on these studies."""
    start = np.log(astuple(prior.components))

    def with_components(logs: np.ndarray) -> Prior:
        return replace(prior, components=VarianceComponents(*np.exp(logs)))

    def loss(logs: np.ndarray) -> float:
        progress.check()
        candidate = with_components(logs)
        return np.square(logs - start).sum() / 2 - sum(one.log_likelihood(candidate) for one in studies)

    bounds = [(number - 3, number + 3) for number in start]
    return with_components(minimize(loss, start, bounds=bounds, options={"maxiter": 10}).x)


@dataclass(frozen=True, kw_only=True)
class CalibratedModel(Model):
    effects: LabEffects
    correction: Correction

    def predict_learned(self, x: np.ndarray) -> np.ndarray:
        parts = [x[start : start + CHUNK_ROWS] for start in range(0, len(x), CHUNK_ROWS)]
        corrected = [
            self.correction.apply(
                self.effects.builder.terms(part), self.scale.scaled(Model.predict_learned(self, part))
            )
            for part in parts
        ]
        return self.encoder.results(np.concatenate([np.empty(0), *corrected]))

    def measured_sd(self, x: np.ndarray, value: np.ndarray, distance: np.ndarray) -> np.ndarray:
        ratio = self.correction.width_ratio(self.effects.builder.terms(x), self.scale.scaled(value))
        # The interval of a lab's own data holds no difference between labs that trials could remove.
        ratio = np.maximum(ratio, 1) if self.effects.same_lab else ratio
        return super().measured_sd(x, value, distance) * ratio * self.effects.margin(self.trial_mixes)


def calibrated(model: Model, effects: LabEffects, trials: pd.DataFrame) -> CalibratedModel:
    """The model corrected by `trials`: complete mixes, each with a measurement of its output."""
    results = _lab_results(model, effects, trials)
    given = model.encoder.transform(trials).tobytes() + results.measured.tobytes()
    changes: dict[str, Any] = {
        "holds_for": SIMULATED_ONLY if model.holds_for == SIMULATED_ONLY else "your materials",
        "trial_mixes": len(set(results.mixes)),
        "identity": hashlib.sha256(model.identity.encode() + given).hexdigest(),
    }
    kept = {field.name: getattr(model, field.name) for field in fields(Model)}
    return CalibratedModel(**kept | changes, effects=effects, correction=effects.correction(results))


def far_off(model: Model, effects: LabEffects, trials: pd.DataFrame) -> pd.Series:
    """For each trial whose result is far off the rest, by its index, the result that was to be expected."""
    results, prior = _lab_results(model, effects, trials), effects.priors[0]

    # A slow binder or a cool day really can leave a young concrete with a fraction of the expected strength.
    young = (trials["age"] < _YOUNG).to_numpy() if "age" in trials else np.zeros(len(trials), bool)
    doubtful = ~(young & (results.measured < results.predicted))

    def is_typo(measured: np.ndarray, expected: np.ndarray) -> np.ndarray:
        apart = (measured > _TYPO_FACTOR * expected) | (expected > _TYPO_FACTOR * measured)
        return apart & effects.builder.is_positive

    # Two typing errors would hide each other, so the grossest are first judged by the model alone.
    gross = doubtful & is_typo(results.measured, results.predicted)
    gross &= np.abs(results.errors(prior)) > _FAR_OFF * np.sqrt(np.diag(results.covariance(prior)))
    kept = np.flatnonzero(~gross) if gross.sum() < max(3, len(gross) / 2) else np.arange(len(gross))
    found = {place: results.predicted[place] for place in np.setdiff1d(range(len(gross)), kept)}
    is_assumed = model.validation.holdout != "study" and not effects.same_lab
    usual_limit = _FAR_OFF_IF_ASSUMED if is_assumed else _FAR_OFF
    while len(kept) >= max(2, 0.6 * len(gross)):
        rest = results.take(kept)
        expected, sd = rest.left_out(prior)
        limit = np.where(is_typo(rest.measured, expected), _FAR_OFF_IF_TYPO, usual_limit)
        excess = doubtful[kept] * np.abs(rest.measured - expected) / sd / limit
        if excess.max() <= 1:
            break
        worst = int(np.argmax(excess))
        found[kept[worst]], kept = expected[worst], np.delete(kept, worst)
    return model.scale.unscaled(pd.Series(list(found.values()), trials.index[list(found)], float))


def _lab_results(model: Model, effects: LabEffects, trials: pd.DataFrame) -> LabResults:
    x, measured = model.encoder.transform(trials), trials[model.output.key].to_numpy(float)
    mixes = mix_group_ids(trials[model.encoder.keys], model.encoder.inputs)
    return LabResults(effects.builder.terms(x), model.predict_scaled(x), model.scale.scaled(measured), mixes)
