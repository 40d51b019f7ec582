"""Saving tuned models, and finding a built-in or tuned model by its name."""

from __future__ import annotations

from dataclasses import replace

from core.common.errors import InputError
from core.common.names import valid_name
from core.learners.registry import BASELINE, LEARNERS
from core.models.config import ModelConfig
from dao.store.named_values import NamedValues

_SAVED = NamedValues("recipes", ModelConfig)
ALL = "all"  # as in `evaluate --model all`
LONGEST_NAME = 60
TAKEN = "taken"  # the key of the InputError for a name that is in use


def saved_configs() -> dict[str, ModelConfig]:
    return {name: one for name, one in _SAVED.read().items() if one.model in LEARNERS}


def find_config(name: str, comparing: bool = False) -> ModelConfig:
    if name in LEARNERS:
        return ModelConfig(name)
    saved = saved_configs()
    if name == BASELINE and name not in saved:
        if not comparing:
            raise InputError(
                "The baseline ignores the mix, so it serves only to compare models.",
                name="baseline_only_compares",
                hint="Use it in 'evaluate'.",
            )
        return ModelConfig(name)
    if name not in saved:
        raise InputError(
            f"There is no model '{name}'. Choose from: {', '.join([*LEARNERS, *saved])}.",
            name="unknown_model",
        )
    return saved[name]


def check_name(name: str, model: str, target: str, overwrite: bool) -> None:
    """Raise InputError for a bad or taken name. The same model tuned for other outputs may share it."""
    built_in = {ALL, BASELINE, *LEARNERS, *(entry.label.casefold() for entry in LEARNERS.values())}
    name = valid_name(name, "tuned model", LONGEST_NAME, keep_spacing=True)
    if name.casefold() in built_in:
        raise InputError(
            f"'{name}' is the name of one of Mixwright's own models. Choose another.", name="reserved_name"
        )
    old = saved_configs().get(name)
    if old and not overwrite and (old.model != model or target in old.params):
        raise InputError(f"There is already a tuned model named '{name}'.", TAKEN, name="tuned_name_taken")


def save_config(config: ModelConfig, name: str, overwrite: bool = False) -> ModelConfig:
    """Save a tuned model for any dataset. One of the same name and model keeps its other outputs."""
    name = name.strip()
    for target in config.params:
        check_name(name, config.model, target, overwrite)
    old = saved_configs().get(name)
    # The search's hold-out and seed are dropped: a row split must not calibrate a real prediction's interval.
    base = old if old and old.model == config.model else ModelConfig(config.model, name=name)
    kept = {target: tuning for target, tuning in base.tunings.items() if target not in config.params}
    base = replace(base, tunings=kept)
    saved = replace(base, params=base.params | config.params, tunings=base.tunings | config.tunings)
    _SAVED.write(name, saved)
    return saved


def store_config(config: ModelConfig) -> None:
    """Store a named config as it is, with its hold-out and seed."""
    _SAVED.write(config.name, config)


def delete_config(name: str) -> None:
    _SAVED.write(name, None)
