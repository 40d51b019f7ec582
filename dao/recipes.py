"""Saved recipes, as plain values, so that they open in every later release."""

from __future__ import annotations

from dataclasses import asdict

from sqlalchemy import delete, select
from sqlalchemy.dialects.sqlite import insert

from core.recipe import Recipe
from dao.schema import recipes
from dao.store import Store


def load_all() -> dict[str, Recipe]:
    with Store.instance().database.transaction() as connection:
        found = connection.execute(select(recipes).order_by(recipes.c.name)).all()
    return {row.name: Recipe.from_plain(row.recipe) for row in found}


def save(recipe: Recipe) -> None:
    new = insert(recipes).values(name=recipe.name, recipe=asdict(recipe))
    with Store.instance().database.transaction() as connection:
        connection.execute(new.on_conflict_do_update(["name"], set_={"recipe": new.excluded.recipe}))


def remove(name: str) -> None:
    with Store.instance().database.transaction() as connection:
        connection.execute(delete(recipes).where(recipes.c.name == name))
