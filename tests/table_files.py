"""A table as a dataset, where the test is not about how it is read."""

from app.importing import Source, read
from core.materials.registry import get_material


def read_dataset(path, material_id):
    return read(Source(path), get_material(material_id)).dataset()
