import pytest

from polywire.errors import InputError
from polywire.training.settings import Settings


@pytest.mark.parametrize(
    ("schedule", "late"), [("linear", 0.25), ("cosine", 0.1464), ("constant", 1)]
)
def test_the_rate_rises_and_then_follows_the_schedule(schedule, late):
    settings = Settings(learning_rate=1, warmup=0.2, schedule=schedule)
    factors = [settings.rate_factor(step, 100) for step in (0, 9, 20, 80)]
    assert factors == pytest.approx([0.05, 0.5, 1, late], abs=1e-4)


def test_the_length_of_a_run():
    assert Settings(learning_rate=1, epochs=3, accumulate=2).total_steps(9, processes=2) == 9
    assert Settings(learning_rate=1, max_steps=5).total_steps(9, processes=1) == 5
    assert Settings(learning_rate=1).total_steps(None, processes=1) is None


def test_impossible_settings_are_named():
    with pytest.raises(InputError, match="learning rate must be above 0"):
        Settings(learning_rate=0)
    with pytest.raises(InputError, match="never end"):
        Settings(learning_rate=1, epochs=None)
