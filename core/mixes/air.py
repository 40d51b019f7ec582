"""The air in fresh concrete. Importing this loads no pandas."""

from core.materials.schema import Input, Material

AIR_KEY = "air_content"  # the input that gives it, in per cent by volume
USUAL_AIR = 2.0  # per cent, entrapped
MOST_ENTRAPPED = 3.0  # per cent; more takes an air entrainer


def gives_air(material: Material) -> bool:
    """Whether AIR_KEY is the air in per cent. A column of the user's own may have that key too."""
    item = material.fields.get(AIR_KEY)
    return item is None or (isinstance(item, Input) and item.unit == "%")
