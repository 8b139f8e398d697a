"""A small random checkpoint, written without torch so that tests start quickly."""

import json
from importlib.resources import files

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from polywire.inference.probes import probe_texts

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def write_tokenizer(folder):
    """WordPiece over the sample's words and letters. Returns the size of the vocabulary."""
    normalizer = normalizers.BertNormalizer(strip_accents=False)
    splitter = pre_tokenizers.BertPreTokenizer()
    sample = files("polywire").joinpath("sample/news.jsonl").read_text(encoding="utf-8")
    text = normalizer.normalize_str(" ".join([sample, *probe_texts()]))
    words = {word for word, _ in splitter.pre_tokenize_str(text)}
    letters = set(text) - {" "}
    pieces = SPECIAL + sorted(words | letters | {f"##{letter}" for letter in letters})
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"tokenizer_class": "BertTokenizer", "strip_accents": False}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return len(pieces)


def write_bert(folder, *, seed=0, width=64, layers=2, pooling="mean"):
    """With `pooling=None` the folder declares none, like a plain BertModel."""
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary = write_tokenizer(folder)
    random = np.random.default_rng(seed)
    tensors = {}

    def draw(name, *shape, spread=0.05):
        tensors[name] = random.normal(0, spread, shape).astype(np.float32)

    def linear(name, outputs, inputs):
        draw(f"{name}.weight", outputs, inputs)
        draw(f"{name}.bias", outputs, spread=0.01)

    def norm(name):
        draw(f"{name}.LayerNorm.weight", width)
        draw(f"{name}.LayerNorm.bias", width, spread=0.01)
        tensors[f"{name}.LayerNorm.weight"] += 1

    draw("embeddings.word_embeddings.weight", vocabulary, width, spread=1)
    draw("embeddings.position_embeddings.weight", 128, width)
    draw("embeddings.token_type_embeddings.weight", 2, width, spread=0.01)
    norm("embeddings")
    for number in range(layers):
        layer = f"encoder.layer.{number}"
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            linear(f"{layer}.attention.{part}", width, width)
        norm(f"{layer}.attention.output")
        linear(f"{layer}.intermediate.dense", 2 * width, width)
        linear(f"{layer}.output.dense", width, 2 * width)
        norm(f"{layer}.output")
    linear("pooler.dense", width, width)
    save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})
    config = {
        "model_type": "bert",
        "vocab_size": vocabulary,
        "hidden_size": width,
        "intermediate_size": 2 * width,
        "num_hidden_layers": layers,
        "num_attention_heads": 4,
        "max_position_embeddings": 128,
    }
    (folder / "config.json").write_text(json.dumps(config))
    if pooling:
        declare_pooling(folder, {"embedding_dimension": width, "pooling_mode": pooling})
    return folder


def declare_pooling(folder, settings):
    modules = [
        {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for n, (path, kind) in enumerate([("", "Transformer"), ("1_Pooling", "Pooling")])
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(settings))
