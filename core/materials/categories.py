"""The categories of ingredient. Derived features, yield, limits and batch sheets go by these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Category:
    label: str
    group: str  # the heading on the form
    usual: str  # the key of its usual member in resources/ingredients.toml


CATEGORIES = {
    "cement": Category("Cement", "Binder", "cement"),
    "addition": Category("Addition", "Binder", "pozzolan"),
    "filler": Category("Filler", "Binder", "limestone_powder"),
    "water": Category("Water", "Water and admixture", "water"),
    "activator": Category("Activator", "Activator", "activator"),
    "fine_aggregate": Category("Fine aggregate", "Aggregate", "sand"),
    "coarse_aggregate": Category("Coarse aggregate", "Aggregate", "coarse_aggregate"),
    "water_reducer": Category("Water reducer", "Water and admixture", "superplasticiser"),
    "air_entrainer": Category("Air entrainer", "Water and admixture", "air_entrainer"),
    "other_admixture": Category("Other admixture", "Water and admixture", "other_admixture"),
    "fibre": Category("Fibre", "Fibre", "other_fibre"),
}
# The kind of an addition sets its k-value and its cap in a design code.
ADDITION_KINDS = {
    "fly_ash": Category("Fly ash", "Binder", "fly_ash"),
    "slag": Category("Slag", "Binder", "ggbs"),
    "silica_fume": Category("Silica fume", "Binder", "silica_fume"),
    "pozzolan": Category("Other pozzolan", "Binder", "pozzolan"),
}
BINDER = ("cement", "addition")
POWDER = (*BINDER, "filler")
ACTIVATOR = "activator"  # weighed as a solution
LIQUID = ("water", ACTIVATOR)  # what brings a mix its water
AGGREGATE = ("fine_aggregate", "coarse_aggregate")
ADMIXTURE = ("water_reducer", "air_entrainer", "other_admixture")


def category_choices() -> dict[str, str]:
    """The label of everything that a user can choose, with the kinds of addition in its place."""
    choices: dict[str, str] = {}
    for name, category in CATEGORIES.items():
        if name == "addition":
            choices |= {kind: f"Addition: {item.label.lower()}" for kind, item in ADDITION_KINDS.items()}
        else:
            choices[name] = category.label
    return choices


def category_and_kind(choice: str) -> tuple[str, str]:
    """The category and the kind of addition that the name of either stands for."""
    if choice in ADDITION_KINDS:
        return "addition", choice
    return choice, "pozzolan" if choice == "addition" else ""
