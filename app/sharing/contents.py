"""What a file for someone else holds, for the user to see first."""

from dataclasses import dataclass

PRICES, NOTES = "prices", "notes"


@dataclass(frozen=True)
class Contents:
    always: list[str]
    optional: dict[str, str]  # by the word that asks for it; it is left out otherwise
