"""The built-in tone on UMSAB, AfriSenti and NewsMTSC, beside character n-grams.

python benchmarks/sentiment.py [umsab] [afrisenti] [news]
"""

import sys
from dataclasses import replace

import numpy as np
from harness import DATA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from polywire import ToneModel
from polywire.evaluation.classes import macro_f1
from polywire.evaluation.sentiment import score_model
from polywire.sources.labelled import read_labelled
from polywire.sources.news_sentences import read_news_sentences
from polywire.text.posts import with_placeholders

SETS = DATA / "sentiment"
# AfriSenti is sampled; each UMSAB language has 870 test tweets.
MOST_TESTED = {"umsab": 870, "afrisenti": 500}


def by_characters(taught, labels, tested):
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    peer = make_pipeline(grams, LinearSVC(C=0.3, class_weight="balanced", random_state=0))
    return peer.fit(map(with_placeholders, taught), labels).predict(map(with_placeholders, tested))


def tweets(model, name):
    """The peer has a model for each language, trained on all its texts (Yoruba: its dev part)."""
    data = read_labelled([SETS / name])
    texts, parts, peer = np.array(data.texts, dtype=object), data.parts.copy(), {}
    for language in np.unique(data.languages):
        train, dev, test = (
            np.flatnonzero((data.languages == language) & (data.parts == part))
            for part in ("train", "validation", "test")
        )
        test = np.random.default_rng(0).permutation(test)
        parts[test[MOST_TESTED[name] :]], test = "", test[: MOST_TESTED[name]]
        taught = train if len(train) else dev
        guesses = by_characters(texts[taught], data.targets[taught], texts[test])
        peer[language] = macro_f1(data.targets[test], guesses)
    scores = score_model(model, replace(data, parts=parts))
    print(f"\n{name}, {scores.texts} texts: macro-F1 of the built-in model and of n-grams")
    for language, theirs in peer.items():
        print(f"  {language:12}{scores.macro_f1[language]:6.1f}{theirs:6.1f}")
    print(f"  {'mean':12}{scores.mean_macro_f1:6.2f}{np.mean(list(peer.values())):6.2f}")
    print(f"  calibration error {scores.calibration_error:.1f}", flush=True)


def news(model):
    """On every second sentence of the two test files."""

    def f1(truth, guesses):
        numbers = ([model.labels.index(label) for label in side] for side in (truth, guesses))
        return f"{macro_f1(*map(np.array, numbers)):.1f}"

    def toward(text, target):
        """A mention that cuts a word in two is not found, and counts as neutral."""
        (tone,) = model.score([text], about=[text[target.start : target.end]])
        return tone.label if tone else "neutral"

    train = [each for each in read_news_sentences(SETS / "newsmtsc/train.jsonl") if each.label]
    real, several = (
        read_news_sentences(SETS / f"newsmtsc/devtest_{n}.jsonl") for n in ("rw", "mt")
    )
    real, several = real[::2], several[::2]
    sentences = real + several
    texts = [sentence.text for sentence in sentences]
    whole = [tone.label for tone in model.score(texts)]
    peer = by_characters([each.text for each in train], [each.label for each in train], texts)
    agreed = [(each.label, whole[n], peer[n]) for n, each in enumerate(sentences) if each.label]
    truth, ours, theirs = zip(*agreed, strict=True)
    print(f"\n{len(truth)} sentences whose targets agree: {f1(truth, ours)}")
    print(f"  n-grams: {f1(truth, theirs)}")

    targets = [
        (n, target.label, toward(sentence.text, target), whole[n], peer[n])
        for n, sentence in enumerate(sentences)
        for target in sentence.targets
    ]
    print("Targets: macro-F1 with --about, of the whole sentence, and of n-grams")
    for name, chosen in {
        "devtest_rw": lambda n: n < len(real),
        "devtest_mt": lambda n: n >= len(real),
        "that disagree": lambda n: not sentences[n].label,
    }.items():
        _, truth, *guesses = zip(*(row for row in targets if chosen(row[0])), strict=True)
        print(f"  {len(truth)} {name}:", *(f1(truth, each) for each in guesses))


if __name__ == "__main__":
    built_in = ToneModel()
    for asked in sys.argv[1:] or ["umsab", "afrisenti", "news"]:
        if asked == "news":
            news(built_in)
        else:
            tweets(built_in, asked)
