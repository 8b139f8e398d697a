"""A T5 or mT5 checkpoint rewritten for CTranslate2, straight from its safetensors."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import TransformerSpec
from ctranslate2.specs.common_spec import Activation
from safetensors import SafetensorError, safe_open

from polywire.errors import ModelError
from polywire.generation.architecture import read_t5_config
from polywire.generation.prompts import Prompts
from polywire.generation.tokens import Tokens
from polywire.inference.checkpoint import weight_files
from polywire.inference.convert import modernised
from polywire.inference.hub import fetch
from polywire.progress import log
from polywire.records import Floats

# By `feed_forward_proj`. In transformers, the gated GELU alone is the tanh approximation.
_ACTIVATIONS = {
    "relu": Activation.RELU,
    "gated-relu": Activation.RELU,
    "gelu": Activation.GELU,
    "gated-gelu": Activation.GELUTanh,
    "gated-silu": Activation.SWISH,
}


def convert(model: str, precision: str, target: Path) -> None:
    """Write all that a `Generator` needs to `target`."""
    config = read_t5_config(fetch(model, weights=False))
    log.info("preparing %s for generation, once", model)
    scratch = target / "scratch"
    target.mkdir()
    folder = modernised(fetch(model), scratch)
    tokens = Tokens.load(folder)
    try:
        spec = _specify(config, _Weights(folder), tokens)
    except (KeyError, ValueError, SafetensorError) as error:
        raise ModelError(f"its weights or config.json are damaged: {error}") from error
    spec.validate()
    spec.optimize(quantization=precision)
    spec.save(str(target))
    shutil.copyfile(folder / "tokenizer.json", target / "tokenizer.json")
    Prompts.of_checkpoint(folder, config["model_type"], tokens.has_tags).save(target)
    shutil.rmtree(scratch, ignore_errors=True)


class _Weights:
    def __init__(self, folder: Path) -> None:
        files: list[Any] = [safe_open(path, "numpy") for path in weight_files(folder)]
        self._files = {name: file for file in files for name in file.offset_keys()}

    def __contains__(self, name: str) -> bool:
        return f"{name}.weight" in self._files

    def get(self, *names: str) -> Floats:
        """Several matrices come stacked, as CTranslate2 multiplies by them at once."""
        tensors = [self._files[f"{name}.weight"].get_tensor(f"{name}.weight") for name in names]
        return np.concatenate(tensors, dtype=np.float32)


def _specify(config: dict[str, Any], weights: _Weights, tokens: Tokens) -> Any:
    is_t5 = config["model_type"] == "t5"
    feed_forward = config.get("feed_forward_proj", "relu" if is_t5 else "gated-gelu")
    if feed_forward not in _ACTIVATIONS:
        raise ModelError(f"its activation, {feed_forward}, is not supported")
    spec = TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=_ACTIVATIONS[feed_forward],
        ffn_glu=feed_forward.startswith("gated"),
        relative_attention_bias=True,
        rms_norm=True,
    )
    distance = np.int32(config.get("relative_attention_max_distance", 128))
    _fill_stack(spec.encoder, "encoder", weights, distance)
    _fill_stack(spec.decoder, "decoder", weights, distance)

    # Tied tensors are saved once, under any one of their names.
    shared = next((n for n in ("shared", "encoder.embed_tokens") if n in weights), "lm_head")
    embeddings = weights.get(shared)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = embeddings
    projection = weights.get("lm_head") if "lm_head" in weights else embeddings
    norm = spec.decoder.layer_norm
    norm.gamma, spec.decoder.projection.weight = _smoothed(norm.gamma, projection)
    # The first T5 scales what it projects. transformers 4 records that as tied embeddings.
    if is_t5 and config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5

    # CTranslate2 takes tokens by name, and here a token's name is its id.
    names = list(map(str, range(len(embeddings))))
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    spec.config.bos_token = str(tokens.pad)
    spec.config.decoder_start_token = str(config.get("decoder_start_token_id") or tokens.pad)
    spec.config.eos_token, spec.config.unk_token = str(tokens.end), str(tokens.unknown)
    spec.config.layer_norm_epsilon = config.get("layer_norm_epsilon", 1e-6)
    return spec


def _smoothed(gamma: Floats, projection: Floats) -> tuple[Floats, Floats]:
    """The same product, with half of each channel's scale moved into the weights (SmoothQuant).

    A few gains of Flan-T5's last norm are 40 times the others, which int8 would round away.
    """
    scales = np.sqrt(np.abs(gamma).clip(min=1e-6))
    return gamma / scales, projection * scales


def _fill_stack(stack: Any, side: str, weights: _Weights, distance: np.int32) -> None:
    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights.get(f"{side}.final_layer_norm")
    positions = weights.get(f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias")
    for number, layer in enumerate(stack.layer):
        block = f"{side}.block.{number}.layer"
        _fill_attention(layer.self_attention, f"{block}.0", "SelfAttention", ["qkv", "o"], weights)
        layer.self_attention.relative_attention_bias = positions
        layer.self_attention.relative_attention_max_distance = distance
        last = f"{block}.1"
        if side == "decoder":
            _fill_attention(layer.attention, last, "EncDecAttention", ["q", "kv", "o"], weights)
            last = f"{block}.2"
        dense = f"{last}.DenseReluDense"
        layer.ffn.layer_norm.gamma = weights.get(f"{last}.layer_norm")
        layer.ffn.linear_1.weight = weights.get(f"{dense}.wo")
        if f"{dense}.wi" in weights:
            layer.ffn.linear_0.weight = weights.get(f"{dense}.wi")
        else:
            layer.ffn.linear_0.weight = weights.get(f"{dense}.wi_0")
            layer.ffn.linear_0_noact.weight = weights.get(f"{dense}.wi_1")


def _fill_attention(
    attention: Any, layer: str, kind: str, fused: list[str], weights: _Weights
) -> None:
    attention.queries_scale = 1.0
    attention.layer_norm.gamma = weights.get(f"{layer}.layer_norm")
    for linear, parts in zip(attention.linear, fused, strict=True):
        linear.weight = weights.get(*(f"{layer}.{kind}.{part}" for part in parts))
