"""An Abrams-type regression, as a check on the model's predictions during a search.

Of thousands of mixes, the cheapest that a flexible model passes is likely to be one that it overpredicts, so
its typical error understates the risk. A regression of the logarithm of the result on the material's features
is too smooth to have such local errors. A requirement must be met by the less favourable of the two
predictions.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from core.models.model import CHUNK_ROWS, Model
from core.preprocessing.features import FeatureTransformer

_MAX_MISFIT = 1.5  # times the model's held-out RMSE; a regression that fits worse is not used


class AbramsRegression:
    """Fitted to the model's predictions for the tested mixes, so that it follows a calibration too."""

    def __init__(self, model: Model) -> None:
        x = model.x[:: 1 + len(model.x) // CHUNK_ROWS]
        self._model, self._features = model, FeatureTransformer(model.encoder, x)
        results = model.predict_encoded(x)
        self._ridge: Ridge | None = None
        if model.knows_error and model.output.low >= 0 and (positive := results > 0).mean() > 0.9:
            values = self._features.standardised(x)
            ridge = Ridge(5).fit(values[positive], np.log(results[positive]))
            misfit = np.sqrt(
                np.mean(
                    np.square(model.scale.scaled(np.exp(ridge.predict(values))) - model.scale.scaled(results))
                )
            )
            self._ridge = ridge if misfit <= _MAX_MISFIT * model.validation.scores["rmse"] else None

    def predict(self, rows: pd.DataFrame, predicted: np.ndarray) -> np.ndarray:
        """The regression's predictions, or the model's (`predicted`) if the regression fits too poorly."""
        if self._ridge is None:
            return predicted
        return np.exp(self._ridge.predict(self._features.standardised(self._model.encoder.transform(rows))))
