from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from polywire.generation.tasks import Example
from polywire.training.generator.denoising import corrupt
from polywire.training.generator.meta import adapted_loss, meta_recipe
from polywire.training.generator.plan import Plan
from polywire.training.generator.student import Student
from tests.tiny_generators import records

PLAN = Plan(task="summary", inner_rate=0.002)


def examples(lang, count=4):
    return [Example(row["text"], lang, reference=row["summary"]) for row in records(lang, count)]


@pytest.fixture
def student(tiny_mt5):
    student = Student(str(tiny_mt5), "summary")
    student.freeze_embeddings_and_decoder()
    student.model.double().eval()
    return student


def trained(student):
    return [weight for weight in student.model.parameters() if weight.requires_grad]


def gradient(student, loss):
    return torch.cat([part.flatten() for part in torch.autograd.grad(loss, trained(student))])


def test_the_meta_gradient_matches_finite_differences_and_first_order_does_not(student):
    pairs = student.pairs(examples("de"))
    start = torch.nn.utils.parameters_to_vector(trained(student)).detach()

    def loss_at(weights, plan=PLAN):
        torch.nn.utils.vector_to_parameters(weights, trained(student))
        return adapted_loss(student, pairs[:2], pairs[2:], plan)

    second = gradient(student, loss_at(start))
    first = gradient(student, loss_at(start, replace(PLAN, method="first-order")))
    # T5's norms work in float32 whatever the weights are, which bounds the step from below.
    step = 3e-4
    for direction in (second, second - first, torch.randn_like(start)):
        direction = direction / direction.norm()
        slope = (loss_at(start + step * direction) - loss_at(start - step * direction)) / (2 * step)
        assert (second @ direction).item() == pytest.approx(slope.item(), rel=0.01, abs=5e-3)
    assert (second - first).norm() > 0.2 * second.norm()


def test_no_compiled_layer_would_be_fetched_on_a_gpu(student):
    assert not student.model.use_kernels


def test_first_order_is_the_query_gradient_after_real_sgd_steps(student):
    pairs = student.pairs(examples("de"))
    plan = replace(PLAN, method="first-order")
    found = gradient(student, adapted_loss(student, pairs[:2], pairs[2:], plan))
    optimizer = torch.optim.SGD(trained(student), lr=plan.inner_rate)
    for _ in range(plan.inner_steps):
        optimizer.zero_grad()
        student.loss(pairs[:2]).backward()
        optimizer.step()
    assert torch.allclose(found, gradient(student, student.loss(pairs[2:])), atol=1e-4)


def test_every_method_draws_the_same_episodes_and_sums_its_languages(student):
    centroids = {lang: examples(lang, 9) for lang in ("de", "sw")}
    maml, plain = (
        meta_recipe(student, centroids, replace(PLAN, method=m)) for m in ("maml", "fine-tune")
    )
    episodes = next(maml.batches(np.random.default_rng(0)))
    assert episodes == next(plain.batches(np.random.default_rng(0)))
    assert [len(set(episode)) for episode in episodes] == [4, 4]
    apart = sum(maml.loss([episode]).item() for episode in episodes)
    assert maml.loss(episodes).item() == pytest.approx(apart)


@given(st.integers(0, 600), st.integers(1, 100), st.integers(0, 99))
def test_a_corrupted_text_and_its_spans_restore_the_text(length, sentinels, seed):
    ids = list(range(length))
    source, target = corrupt(ids, range(-1, -1 - sentinels, -1), np.random.default_rng(seed))
    spans = {}
    for token in target:
        if token < 0:
            span = spans[token] = []
        else:
            span.append(token)
    assert [each for token in source for each in spans.get(token, [token])] == ids
    assert all(spans.values())
    assert abs(sum(map(len, spans.values())) - 0.15 * length) <= 1
