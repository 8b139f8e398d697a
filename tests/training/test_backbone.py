import numpy as np
import pytest

torch = pytest.importorskip("torch")

from polywire import Encoder  # noqa: E402
from polywire.training.backbone import Backbone  # noqa: E402

TEXTS = ["The bridge reopened after the storm closed it for days", "A vote", "Rain in the north"]


@pytest.mark.parametrize("pooling", ["mean", "max", "pooler"])
def test_torch_and_the_engine_agree_before_and_after_tuning(tiny_model, pooling, tmp_path):
    encoder = Encoder(tiny_model, pooling=pooling, precision="float32")
    backbone = Backbone(encoder, tuned_layers=1).eval()
    np.testing.assert_allclose(backbone(TEXTS).detach(), encoder.encode(TEXTS), atol=1e-4)

    backbone(TEXTS)[0, 0].backward()
    torch.optim.SGD(backbone.parameters(), lr=1).step()
    backbone.export(tmp_path)
    exported = Encoder(tmp_path, precision="float32").encode(TEXTS)
    np.testing.assert_allclose(backbone(TEXTS).detach(), exported, atol=1e-4)
    assert np.abs(exported - encoder.encode(TEXTS)).max() > 0.01


def test_only_the_top_layers_are_tuned(tiny_model):
    backbone = Backbone(Encoder(tiny_model), tuned_layers=1)
    tuned = [name for name, weight in backbone.named_parameters() if weight.requires_grad]
    assert tuned
    assert all(name.startswith("transformer.encoder.layer.1.") for name in tuned)


def test_an_export_loads_in_sentence_transformers(tiny_model, tmp_path):
    peer = pytest.importorskip("sentence_transformers")
    backbone = Backbone(Encoder(tiny_model, pooling="pooler")).eval()
    backbone.export(tmp_path)
    vectors = peer.SentenceTransformer(str(tmp_path)).encode(TEXTS, normalize_embeddings=True)
    np.testing.assert_allclose(vectors, backbone(TEXTS).detach(), atol=1e-4)


def test_no_model_would_fetch_compiled_layers_on_a_gpu(tiny_model):
    from polywire.training.pretrained import load_classifier

    assert not Backbone(Encoder(tiny_model)).transformer.use_kernels
    assert not load_classifier(str(tiny_model), ["a", "b"])[0].use_kernels
