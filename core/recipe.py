"""How a model is made. A dataset and a recipe reproduce a model."""

from dataclasses import dataclass, field
from typing import Any, Literal

Holdout = Literal["row", "mix", "study"]
HOLDOUT_TEXT: dict[Holdout, str] = {
    "row": "single rows held out (optimistic: the same mix is on both sides)",
    "mix": "whole mixes held out",
    "study": "whole studies held out",
}


@dataclass(frozen=True)
class Recipe:
    model: str
    holdout: Holdout | None = None  # None: what will be new, by core.holdout.choose_holdout
    seed: int = 0
    params: dict[str, dict[str, Any]] = field(default_factory=dict)  # by output; nested by member for a stack
