"""A methods paragraph and its references."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from app.explain.options import ExplainOptions
from app.methods import model_text
from app.methods.references import cited, reference, reference_keys
from app.predict import text as predict_text
from core import __version__
from core.common import units
from core.common.text import counted, listed
from core.datasets.dataset import Dataset
from core.datasets.provenance import DEMO_MARK
from core.explanation.shapley import BACKGROUND
from core.materials.schema import in_sentence
from core.models.few_mixes import is_curve
from core.prediction.predictor import Prediction, Predictor
from core.preprocessing.holdout import HOLDOUT_TEXT


@dataclass(frozen=True)
class Methods:
    paragraph: str
    references: Sequence[str]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # that go with it into a paper, by name

    def with_text(self, text: str, works: Iterable[str] = ()) -> Methods:
        """A copy with `text` appended. `works` are keys of resources/references.toml."""
        references = dict.fromkeys([*self.references, *map(reference, works)])
        return replace(self, paragraph=f"{self.paragraph} {text}".strip(), references=list(references))


def data_lines(dataset: Dataset) -> list[str]:
    """The dataset, its size and its citation."""
    source = dataset.provenance
    size = f"{source.rows_text(len(dataset.included))} of {counted(dataset.mixes.nunique(), 'mix', 'mixes')}"
    origin = f"Imported from {source.source_file}. " if source.source_file else ""
    about = (
        f"{dataset.name} (revision {dataset.revision}, fingerprint {dataset.content_hash[:10]}): "
        f"{size}. {origin}Specimens: {source.specimen}."
    )
    return [about, source.credit] if source.credit else [about]


def data_methods(dataset: Dataset) -> Methods:
    source = dataset.provenance
    mixes = counted(dataset.mixes.nunique(), "mix", "mixes")
    text = (
        f"The analysis was made with Mixwright {__version__} on the dataset {dataset.name}, which holds "
        f"{source.rows_text(len(dataset.included))} of {mixes}."
    )
    if excluded := len(dataset.rows) - len(dataset.included):
        text += f" The analysis left out {counted(excluded, 'further row')} that had been marked as excluded."
    if source.simulated:
        return Methods(f"{DEMO_MARK}. {text}", [])
    return Methods(text, [source.citation] if source.citation else [])


def model_methods(predictor: Predictor, system: units.System, libraries: Iterable[str] = ()) -> Methods:
    config = predictor.config
    lines = [
        *(model_text.inputs_sentence(predictor.dataset, target) for target in predictor.models),
        f"The model was {model_text.named(config.model)}, with random seed {config.seed}.",
        *model_text.model_sentences(
            [config], {key: one.output.label for key, one in predictor.models.items()}
        ),
        *predict_text.tuning_lines(predictor),
    ]
    for model in predictor.models.values():
        found, unit = model.validation, predict_text.error_unit(model, system)
        lines.append(
            f"For {in_sentence(model.output.label)}, cross-validation with {HOLDOUT_TEXT[found.holdout]} "
            f"gave an RMSE of {unit.difference(found.scores['rmse'])} and an R² of {found.scores['r2']:.2f}."
        )
        if model.scale.log:
            lines.append("It was learned and scored as its logarithm.")
        if model.dated:
            error = unit.difference(model.dated.validation.scores["rmse"])
            lines.append(
                f"The results were restated at the plant's level on {predict_text.dated_day(model)}. "
                f"Predicting later results of regular mixes from earlier ones gave an RMSE of {error}."
            )
    if curves := [model for model in predictor.models.values() if is_curve(model)]:
        lines += [predict_text.CURVE_MODEL, predict_text.interval_basis(curves[0])]
    elif any(model.error_model for model in predictor.models.values()):
        lines.append("The 90 % intervals were set from the held-out errors, and widen away from the data.")
    if any(model.trial_mixes for model in predictor.models.values()):
        lines.append(predict_text.calibration_text(predictor))
    lines.append(model_text.software_sentence([config.model], libraries))
    return data_methods(predictor.dataset).with_text(" ".join(lines), reference_keys([config.model]))


def prediction_methods(prediction: Prediction) -> Methods:
    return model_methods(prediction.predictor, prediction.system).with_text(_SHAPLEY, ["shap"])


def explanation_methods(options: ExplainOptions, *others: ExplainOptions) -> Methods:
    """`others` are of further outputs of the same predictor."""
    context = options.context
    models = {one.context.target: one.context.model for one in (options, *others)}
    predictor = replace(context.predictor, models=models)
    counts = dict.fromkeys(f"{min(one.rows, len(one.context.tests)):,}" for one in (options, *others))
    text = (
        f"{_SHAPLEY} Summaries cover {listed(counts)} tests. Partial dependence is "
        f"the mean prediction with one or two inputs set to each value {cited('friedman')}."
    )
    return model_methods(predictor, options.system).with_text(text, ["shap", "friedman"])


_SHAPLEY = (
    f"Contributions are Shapley values {cited('shap')} of the whole model over the inputs as "
    f"typed, against a background of up to {BACKGROUND} rows of the data."
)
