"""Beam search over token ids, on CTranslate2."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from polywire.errors import ModelError, needs_extra
from polywire.inference.cache import built_model
from polywire.inference.sessions import usable_cores

with needs_extra("generate", "Generation"):
    import ctranslate2

# Meta-XNLG's.
LENGTH_PENALTY = 0.6
# Small models repeat themselves. Three tokens can be a single word, in a language spelled in bits.
NO_REPEAT_TOKENS = 4
_BATCH_TOKENS = {"cpu": 2048, "cuda": 16_384}


def converted_model(model: str, precision: str, device: str) -> Path:
    if device not in _BATCH_TOKENS:
        raise ModelError(f"the device is cpu or cuda, not {device!r}")
    if device == "cuda" and not ctranslate2.get_cuda_device_count():
        raise ModelError("CUDA is not available: CTranslate2 finds no GPU")
    if precision == "auto":
        has_int8 = device == "cpu" and "int8" in ctranslate2.get_supported_compute_types(device)
        precision = "int8" if has_int8 else "float32"
    if precision not in ("int8", "float32"):
        raise ModelError(f"the precision is auto, int8 or float32, not {precision!r}")

    def build(model: str, _variant: str, target: Path) -> None:
        from polywire.generation.converting import convert

        convert(model, precision, target)

    return built_model(model, f"ctranslate2-{precision}", build)


class Engine:
    def __init__(self, folder: Path, device: str) -> None:
        self._batch_tokens = _BATCH_TOKENS[device]
        # One batch a core is faster than cores sharing each product.
        workers = usable_cores() if device == "cpu" else 1
        try:
            self._translator = ctranslate2.Translator(
                str(folder), device, inter_threads=workers, intra_threads=1
            )
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"cannot load {folder}: {error}") from error

    def search(
        self,
        sources: Sequence[list[int]],
        *,
        beam: int,
        max_tokens: int,
        banned: Sequence[int],
        openings: Sequence[list[int]] | None = None,
    ) -> Iterator[list[list[int]]]:
        """Each source's finished beams, best first. Sources are batched by length."""
        pending = self._translator.translate_batch(
            list(map(_names, sources)),
            list(map(_names, openings)) if openings else None,
            max_batch_size=self._batch_tokens,
            batch_type="tokens",
            asynchronous=True,
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=LENGTH_PENALTY,
            no_repeat_ngram_size=NO_REPEAT_TOKENS,
            suppress_sequences=[[name] for name in _names(banned)],
            max_input_length=0,
            max_decoding_length=max_tokens,
        )
        try:
            for each in pending:
                yield [list(map(int, names)) for names in each.result().hypotheses]
        except RuntimeError as error:
            raise ModelError(f"generation failed: {error}") from error


def _names(ids: Sequence[int]) -> list[str]:
    return list(map(str, ids))
