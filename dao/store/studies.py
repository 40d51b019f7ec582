"""Removing what came with a colleague's study."""

from dao.store import trials
from dao.store.datasets import Store
from dao.store.named_values import NamedValues


def forget_study(study_id: str) -> None:
    """Remove its trials and ingredient figures, unless a stored copy of its dataset still uses them."""
    if all(info.provenance.study_id != study_id for info in Store.instance().list_datasets()):
        trials.remove(list(trials.read(study_id)))
        NamedValues("ingredients", dict).write(study_id, None)
