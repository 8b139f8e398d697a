import pytest

from polywire.errors import InputError
from polywire.training.settings import Settings


def test_the_rate_rises_and_then_falls():
    settings = Settings(learning_rate=1, epochs=1, warmup=0.2)
    factors = [settings.rate_factor(step, 100) for step in (0, 9, 20, 80)]
    assert factors == pytest.approx([0.05, 0.5, 1, 0.25])


def test_a_long_or_endless_epoch_is_validated_on_the_way():
    settings = Settings(learning_rate=1, epochs=1, accumulate=2)
    found = [settings.steps_a_validation(batches, processes=1) for batches in (2000, 2001, None)]
    assert found == [None, 1000, 1000]
    assert Settings(learning_rate=1, epochs=1, validate_every=7).steps_a_validation(5000, 1) == 7


def test_the_length_of_a_run():
    assert Settings(learning_rate=1, epochs=3, accumulate=2).total_steps(9, processes=2) == 9
    assert Settings(learning_rate=1, epochs=3, max_steps=5).total_steps(9, processes=1) == 5
    assert Settings(learning_rate=1, epochs=3).total_steps(None, processes=1) is None


def test_impossible_settings_are_named():
    with pytest.raises(InputError, match="learning rate must be above 0"):
        Settings(learning_rate=0)
    with pytest.raises(InputError, match="never end"):
        Settings(learning_rate=1)
