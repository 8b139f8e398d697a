import os
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

torch = pytest.importorskip("torch")

from polywire.errors import InputError, ModelError  # noqa: E402
from polywire.training import loop  # noqa: E402
from polywire.training.loop import train  # noqa: E402
from polywire.training.recipe import Recipe, shuffled_batches  # noqa: E402
from polywire.training.settings import Settings  # noqa: E402

SETTINGS = Settings(learning_rate=0.05, epochs=4, mixed_precision="no")


def regression(batch_size=8, dropout=0.2, **changes):
    torch.manual_seed(0)
    inputs = torch.randn(64, 4)
    targets = inputs @ torch.tensor([1.0, -2.0, 0.5, 0.0])
    layers = torch.nn.Linear(4, 8), torch.nn.Dropout(dropout), torch.nn.Linear(8, 1)
    model = torch.nn.Sequential(*layers)

    def loss(rows):
        return (model(inputs[rows])[:, 0] - targets[rows]).square().mean()

    recipe = Recipe(
        model=model,
        batches=lambda random: shuffled_batches(64, batch_size, random),
        batches_per_epoch=64 // batch_size,
        loss=loss,
        validate=lambda: {"error": loss(slice(None))},
        lower_is_better=True,
    )
    return replace(recipe, **changes)


def weights(recipe):
    return torch.nn.utils.parameters_to_vector(recipe.model.parameters()).detach()


def stopping_at(call, recipe, stop):
    calls = iter(range(1, 10_000))
    return replace(recipe, loss=lambda rows: stop() if next(calls) == call else recipe.loss(rows))


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("precision", ["no", "bf16"])
def test_the_loss_falls(precision):
    history = train(regression(), replace(SETTINGS, mixed_precision=precision))
    assert [entry.step for entry in history.validations] == [0, 8, 16, 24, 32]
    assert history.after["error"] < history.before["error"] / 10


def test_the_seed_decides_the_result():
    runs = [regression() for _ in range(3)]
    for recipe, seed in zip(runs, [1, 1, 2], strict=True):
        train(recipe, replace(SETTINGS, seed=seed))
    assert torch.equal(weights(runs[0]), weights(runs[1]))
    assert not torch.equal(weights(runs[0]), weights(runs[2]))


def test_accumulated_batches_equal_one_large_batch():
    large, small = regression(16, dropout=0), regression(4, dropout=0)
    train(large, SETTINGS)
    train(small, replace(SETTINGS, accumulate=4))
    torch.testing.assert_close(weights(large), weights(small))


@pytest.mark.parametrize("every", [None, 5])
@pytest.mark.parametrize("call", [2, 9, 10, 21, 32])
def test_a_resumed_run_ends_like_an_unbroken_one(call, every, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    settings = replace(SETTINGS, validate_every=every)
    whole, resumed = regression(), regression()
    expected = train(whole, settings)
    with pytest.raises(KeyboardInterrupt):
        train(stopping_at(call, regression(), interrupt), settings, tmp_path / "run")
    # Starting again from nothing would need more batches than this allows.
    history = train(stopping_at(34 - call, resumed, interrupt), settings, tmp_path / "run")
    assert torch.equal(weights(resumed), weights(whole))
    assert history.validations == expected.validations


def test_a_finished_run_is_not_repeated(tmp_path):
    first, again = regression(), regression()
    train(first, SETTINGS, tmp_path / "run")
    train(stopping_at(1, again, interrupt), SETTINGS, tmp_path / "run")
    assert torch.equal(weights(first), weights(again))


def test_another_runs_checkpoint_is_refused(tmp_path):
    train(regression(identity={"data": "abc"}), SETTINGS, tmp_path / "run")
    with pytest.raises(InputError, match="data was abc"):
        train(regression(identity={"data": "xyz"}), SETTINGS, tmp_path / "run")


def test_early_stopping_keeps_the_best_weights():
    recipe, seen, scores = regression(), [], iter([0.1, 0.5, 0.9, 0.8, 0.7])

    def validate():
        seen.append(weights(recipe))
        return {"score": next(scores)}

    watched = replace(recipe, validate=validate, lower_is_better=False)
    history = train(watched, replace(SETTINGS, epochs=None, patience=2))
    assert (history.step, history.after) == (32, {"score": 0.9})
    assert torch.equal(weights(recipe), seen[2])


def test_an_endless_stream_stops_at_max_steps_and_says_that_it_is_unchecked(caplog):
    def endless(random):
        while True:
            yield random.integers(64, size=8)

    recipe = regression(batches=endless, batches_per_epoch=None, validate=None)
    start = weights(recipe)
    assert train(recipe, replace(SETTINGS, max_steps=11)).step == 11
    assert not torch.equal(weights(recipe), start)
    assert "kept unchecked" in caplog.text


def test_frozen_weights_and_own_rates():
    recipe = regression(learning_rates={"0.": 1e-7})
    recipe.model[2].bias.requires_grad = False
    start = {name: tensor.clone() for name, tensor in recipe.model.state_dict().items()}
    train(recipe, SETTINGS)
    moved = {name: (t - start[name]).abs().max() for name, t in recipe.model.state_dict().items()}
    assert moved["2.bias"] == 0
    assert 0 < moved["0.weight"] < 1e-5 < moved["2.weight"]


def test_a_loss_may_differentiate_through_an_inner_step():
    recipe = regression(dropout=0)

    def adapted_loss(rows):
        inner = torch.autograd.grad(recipe.loss(rows), recipe.model[2].bias, create_graph=True)
        return recipe.loss(rows) + 0.1 * inner[0].square().sum()

    history = train(replace(recipe, loss=adapted_loss), SETTINGS)
    assert history.after["error"] < history.before["error"] / 10


def test_divergence_and_empty_data_are_errors():
    recipe = regression()
    with pytest.raises(ModelError, match="nan at step 1"):
        train(replace(recipe, loss=lambda rows: recipe.loss(rows) * torch.nan), SETTINGS)
    with pytest.raises(InputError, match="nothing to train on"):
        train(regression(batches=lambda random: []), SETTINGS)


def test_a_full_gpu_is_an_error_that_says_what_to_do():
    def run_out():
        raise torch.OutOfMemoryError

    with pytest.raises(ModelError, match="halve --batch-size"):
        train(stopping_at(2, regression(), run_out), SETTINGS)


def in_a_process(job, path, **variables):
    return subprocess.Popen([sys.executable, __file__, job, path], env=os.environ | variables)


def test_a_killed_process_resumes(tmp_path):
    assert in_a_process("killed", tmp_path / "run").wait() == -signal.SIGKILL
    whole, resumed = regression(), regression()
    train(whole, SETTINGS)
    train(stopping_at(21, resumed, interrupt), SETTINGS, tmp_path / "run")
    torch.testing.assert_close(weights(resumed), weights(whole))


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_equal_one_that_accumulates(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "GLOO_SOCKET_IFNAME": "lo"}
    group |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "ACCELERATE_USE_CPU": "true"}
    workers = [in_a_process("shared", tmp_path / n, RANK=n, LOCAL_RANK=n, **group) for n in "01"]
    assert [worker.wait() for worker in workers] == [0, 0]
    alone = regression(dropout=0)
    train(alone, replace(SETTINGS, accumulate=2))
    for rank in "01":
        torch.testing.assert_close(torch.load(tmp_path / rank), weights(alone))


if __name__ == "__main__":
    from pathlib import Path

    if sys.argv[1] == "killed":
        loop.CHECKPOINT_SECONDS = 0
        doomed = stopping_at(13, regression(), lambda: os.kill(os.getpid(), signal.SIGKILL))
        train(doomed, SETTINGS, Path(sys.argv[2]))
    else:
        shared = regression(dropout=0)
        train(shared, SETTINGS)
        torch.save(weights(shared), sys.argv[2])
