"""Tiny random T5 checkpoints, laid out as their published namesakes are."""

import io
import json
import random

import pytest

WORDS = {
    "en": "the of and that was with from they have which government people water would after",
    "de": "der die und nicht eine wurde auch sich Regierung Menschen zwischen werden nach mit",
    "fr": "les des une dans pour avec sont gouvernement personnes cette mais nous leur aussi",
    "sw": "ya wa kwa katika serikali watu alisema kwamba hiyo baada nchini lakini kuwa maji",
}
_SIGNS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789<>:"?.,#'
_SENTINELS = 8
_SIZES = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_heads": 2, "num_layers": 2}


def sentence(lang, seed, words=14):
    return " ".join(random.Random(f"{lang}{seed}").choices(WORDS[lang].split(), k=words))


def records(lang, count):
    """Articles whose summary is their first three words."""
    texts = (sentence(lang, seed) for seed in range(count))
    return [{"lang": lang, "text": text, "summary": " ".join(text.split()[:3])} for text in texts]


def write_t5(folder, *, flan=False):
    """T5 has a ReLU and tied embeddings; Flan-T5 a gated GELU and its own output layer."""
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    pieces = ["▁", *_SIGNS, *(f"▁{word}" for word in " ".join(WORDS.values()).split())]
    vocabulary = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *((p, -5.0) for p in pieces)]
    vocabulary += [(f"<extra_id_{number}>", 0.0) for number in reversed(range(_SENTINELS))]
    T5Tokenizer(vocab=vocabulary, extra_ids=_SENTINELS).save_pretrained(folder)
    options = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False} if flan else {}
    config = T5Config(vocab_size=len(vocabulary) + 5, decoder_start_token_id=0, **_SIZES, **options)
    _random(T5ForConditionalGeneration, config, untied=flan).save_pretrained(folder)
    return folder


def write_mt5(folder):
    """Like google/mt5-small: pickled weights, and a SentencePiece file that holds the sentinels."""
    import sentencepiece
    import torch
    from transformers import MT5Config, MT5ForConditionalGeneration

    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([_SIGNS, *(sentence(lang, n) for lang in WORDS for n in range(30))]),
        model_writer=trained,
        vocab_size=140,
        hard_vocab_limit=False,
        character_coverage=1.0,
        user_defined_symbols=[f"▁<extra_id_{number}>" for number in reversed(range(_SENTINELS))],
        **{"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "minloglevel": 2, "num_threads": 1},
    )
    (folder / "spiece.model").write_bytes(trained.getvalue())
    names = {"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>", "extra_ids": 0}
    (folder / "tokenizer_config.json").write_text(json.dumps(names))
    config = MT5Config(vocab_size=144, num_decoder_layers=1, **_SIZES)
    model = _random(MT5ForConditionalGeneration, config, untied=True)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    published = {"tie_word_embeddings": False, "tokenizer_class": "T5Tokenizer"}
    (folder / "config.json").write_text(json.dumps(config.to_dict() | published))
    return folder


def _random(architecture, config, *, untied):
    import torch

    torch.manual_seed(0)
    model = architecture(config)
    if untied:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.shared.weight) / 4)
    with torch.no_grad():
        # Under T5's own start every input gives the same output, and every norm is alike.
        for name, weight in model.named_parameters():
            if "block" in name or "layer_norm" in name:
                weight += torch.randn_like(weight) / 5
    return model


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    return write_t5(tmp_path_factory.mktemp("tiny-t5"), flan=True)


@pytest.fixture(scope="session")
def tiny_mt5(tmp_path_factory):
    return write_mt5(tmp_path_factory.mktemp("tiny-mt5"))
