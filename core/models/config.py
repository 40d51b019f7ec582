"""How a model is made. A dataset and a ModelConfig reproduce a model."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from core.learners.registry import entry_for
from core.preprocessing.holdout import Holdout

Ranges = dict[str, dict[str, list[float]]]  # [low, high] by learner and setting; equal ends fix a setting


@dataclass(frozen=True)
class Tuning:
    """The search that chose an output's settings. To score them on rows that it saw, it is run again."""

    search: str
    budget: int
    seen: str = ""  # the fingerprint of the rows that it saw
    optimism: float = 1.0  # by this factor, choosing the best iteration understates the error on those rows
    dataset: str = ""  # the name of the dataset that those rows are of
    ranges: Ranges = field(default_factory=dict)  # those that the user typed


@dataclass(frozen=True)
class ModelConfig:
    model: str
    holdout: Holdout | None = None  # None: automatic, see core.preprocessing.splits.choose_holdout
    seed: int = 0
    params: dict[str, dict[str, Any]] = field(default_factory=dict)  # by output; nested by member for a stack
    tunings: dict[str, Tuning] = field(default_factory=dict)  # by output
    name: str = ""  # of a tuned model

    @property
    def key(self) -> str:
        """What `--model` takes."""
        return self.name or self.model

    @property
    def label(self) -> str:
        return self.name or entry_for(self.model).label

    def optimism(self, target: str) -> float:
        return self.tunings[target].optimism if target in self.tunings else 1.0
