"""The code, age and specified strengths that the user chose for each stored dataset."""

from __future__ import annotations

from dataclasses import replace

from core.quality.settings import QualitySettings
from dao.store.named_values import NamedValues

_STORED = NamedValues("quality", QualitySettings)


def remembered_settings(dataset_name: str) -> QualitySettings:
    return _STORED.get(dataset_name) or QualitySettings()


def remember_settings(dataset_name: str, settings: QualitySettings) -> None:
    _STORED.write(dataset_name, replace(settings, mixes=(), since=""))


def copy_settings(dataset_name: str, new_name: str) -> None:
    _STORED.write(new_name, _STORED.get(dataset_name))


def forget_settings(dataset_name: str) -> None:
    _STORED.write(dataset_name, None)
