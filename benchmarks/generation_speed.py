"""Generation against transformers' `generate`: the same token ids, beam and limits.

python benchmarks/generation_speed.py
"""

from functools import partial

import torch
from harness import DATA, interleaved
from transformers import AutoModelForSeq2SeqLM

from polywire import Generator
from polywire.evaluation.overlap import score_overlap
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


def polywire_generate(generator, task, examples):
    return [output.text for output in generator.generate(task, examples)]


def compare(writers, task, examples):
    texts = {}

    def run(name):
        texts[name] = writers[name](task, examples)

    # The first call of each allocates memory and compiles kernels.
    for write in writers.values():
        write(task, examples[:1])
    seconds = interleaved({name: partial(run, name) for name in writers}, repeats=1)
    print(f"\n{task}, {len(examples)} texts: texts/s, speed against transformers, chrF")
    for name, taken in seconds.items():
        chrf = score_overlap(texts[name], [example.reference for example in examples]).chrf
        speed = seconds["transformers"] / taken
        print(f"  {name:14}{len(examples) / taken:6.2f} {speed:5.2f}x {chrf:6.2f}", flush=True)


def main():
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, dtype=torch.float32)
    ours = {each: Generator(MODEL, beam=BEAM, precision=each) for each in ("int8", "float32")}
    writers = {name: partial(polywire_generate, generator) for name, generator in ours.items()}
    writers["transformers"] = partial(transformers_generate, model, ours["float32"])
    for task, examples in samples().items():
        compare(writers, task, examples)


if __name__ == "__main__":
    main()
