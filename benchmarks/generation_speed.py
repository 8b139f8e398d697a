"""Generation against transformers' `generate`: the same token ids, beam and limits.

python benchmarks/generation_speed.py
"""

import torch
from harness import DATA, interleaved
from transformers import AutoModelForSeq2SeqLM

from polywire import Generator
from polywire.evaluation.generation import score_generation
from polywire.generation.engine import LENGTH_PENALTY, NO_REPEAT_TOKENS
from polywire.generation.tasks import DEFAULT_INPUT_TOKENS, OUTPUT_TOKENS
from polywire.sources.generation_sets import read_labelled
from polywire.training.token_batches import padded

MODEL = "google/flan-t5-small"
BEAM = 4
PEER_BATCH = 8


def samples():
    summaries = read_labelled(DATA / "generation/xlsum/english-xsum.jsonl", "summary")
    questions = read_labelled(DATA / "generation/xquad/xquad.en.json", "question")
    return {"summary": summaries[100:164], "question": questions[::12]}


def transformers_generate(model, generator, task, examples):
    """Batched by length, and stopped once a beam's worth has ended, as CTranslate2 is."""
    tokens, template = generator.tokens, generator.template(task)
    sources = [tokens.source(template, example, DEFAULT_INPUT_TOKENS) for example in examples]
    order, texts = sorted(range(len(sources)), key=lambda row: len(sources[row])), {}
    for start in range(0, len(order), PEER_BATCH):
        rows = order[start : start + PEER_BATCH]
        written = model.generate(
            **padded([sources[row] for row in rows], tokens.pad, model.device),
            num_beams=BEAM,
            early_stopping=True,
            length_penalty=LENGTH_PENALTY,
            no_repeat_ngram_size=NO_REPEAT_TOKENS,
            suppress_tokens=[tokens.pad, tokens.unknown, *tokens.sentinels()],
            max_new_tokens=OUTPUT_TOKENS[task],
        )
        texts |= dict(zip(rows, map(tokens.decode, written.tolist()), strict=True))
    return [texts[row] for row in sorted(texts)]


def compare(model, generator, task, examples):
    texts = {}

    def ours():
        texts["polywire"] = [output.text for output in generator.generate(task, examples)]

    def theirs():
        texts["transformers"] = transformers_generate(model, generator, task, examples)

    # Both are warm: the first call of each allocates memory and compiles kernels.
    generator.generate(task, examples[:1])
    transformers_generate(model, generator, task, examples[:1])
    seconds = interleaved({"polywire": ours, "transformers": theirs}, repeats=1)
    chrf = dict(score_generation(examples, texts).select("system", "chrf").rows())
    gain = score_generation(examples, texts, baseline="transformers").row(0, named=True)
    print(f"\n{task}, {len(examples)} texts: texts/s, speed against transformers, chrF")
    for name, taken in seconds.items():
        speed = seconds["transformers"] / taken
        print(f"  {name:14}{len(examples) / taken:6.2f} {speed:5.2f}x {chrf[name]:6.2f}")
    print(
        "  chrF gain {chrf:+.2f} ({chrf_low:+.2f} to {chrf_high:+.2f})".format(**gain), flush=True
    )


def main():
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, dtype=torch.float32)
    generator = Generator(MODEL, beam=BEAM)
    for task, examples in samples().items():
        compare(model, generator, task, examples)


if __name__ == "__main__":
    main()
