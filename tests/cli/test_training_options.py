import pytest
import typer

from polywire.cli.app import app

RECIPES = typer.main.get_command(app).commands["train"].commands
SHARED = "epochs max-steps batch-size accumulate learning-rate validate-every patience seed json"


@pytest.mark.parametrize("flag", [f"--{name}" for name in SHARED.split()])
def test_every_recipe_has_the_option_with_one_meaning(flag):
    found = [p for recipe in RECIPES.values() for p in recipe.params if flag in p.opts]
    assert len(found) == len(RECIPES)
    assert len({option.help.partition(" [default")[0] for option in found}) == 1
