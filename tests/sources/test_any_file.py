"""Every reader gives back what was written, and meets anything else with one of our own errors."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polywire.batch.read import read_articles
from polywire.errors import PolywireError
from polywire.sources import generation_sets, labelled
from polywire.sources.clicks.reading import read_log, read_news
from polywire.sources.corpus import read_corpus
from polywire.sources.language_vectors import read_vectors
from polywire.sources.news_sentences import read_news_sentences
from polywire.sources.output import write_table
from polywire.sources.parallel import aligned_sources, read_bitexts
from polywire.sources.table import read_frame

few = settings(max_examples=25)
NOON = datetime(2023, 5, 21, 12, tzinfo=UTC)
ARTICLE = {"id": "7", "title": "Hafen zu", "text": 'Er sagte: "später", und ging.', "date": NOON}
SQUAD = {"paragraphs": [{"context": "a", "qas": [{"question": "b", "answers": [{"text": "a"}]}]}]}
SENTENCE = {"sentence_normalized": "A met B.", "targets": [{"from": 0, "to": 1, "polarity": 2}]}
IMPRESSION = {
    "impression_id": 5,
    "user_id": 3,
    "impression_time": NOON,
    "article_ids_inview": [10, 9],
    "article_ids_clicked": [9],
}
EBNERD = {
    "behaviors.parquet": IMPRESSION,
    "history.parquet": {"user_id": 3, "article_id_fixed": [8, 7]},
}


def read_tweeteval(path):
    return labelled.read_labelled([path.parent])


def read_line_pairs(path):
    return read_bitexts(aligned_sources([path, path.with_suffix(".de")]))


def examples_for(task):
    return lambda path: generation_sets.read_labelled(path, task)


# Each reader with sound files, as a text or as a table's row. It is given the first of them.
SAMPLES = {
    **{
        suffix: (read_articles, {f"news.{suffix}": ARTICLE})
        for suffix in ("csv", "tsv", "jsonl", "json", "jsonl.gz", "xlsx", "parquet")
    },
    "txt": (read_articles, {"news.txt": "Hafen zu\nspäter\n"}),
    "MIND": (read_log, {"behaviors.tsv": "7\tU1\t11/5/2019 1:02:03 PM\tN2 N1\tN3-0 N4-1\n" * 2}),
    "MIND news": (read_news, {"news.tsv": 'N1\ta\tb\tZu\tspät\t\t[{"Id": "Q42"}]\t[]\n' * 2}),
    "EB-NeRD": (read_log, EBNERD),
    "EB-NeRD news": (
        read_news,
        {"a.parquet": {"title": "Zu", "subtitle": "a", "category_str": "b", "ner_clusters": ["c"]}},
    ),
    "clicks": (read_log, {"clicks.jsonl": {"user": "u", "item": "a", "time": NOON}}),
    "TweetEval": (
        read_tweeteval,
        {"train_text.txt": "gut\nspät\n", "train_labels.txt": "0\n1\n", "mapping.txt": "0 a\n1 b"},
    ),
    "labels": (read_tweeteval, {"train.jsonl": {"text": "gut", "label": 1, "split": "dev"}}),
    "NewsMTSC": (read_news_sentences, {"train.jsonl": SENTENCE}),
    "pairs": (read_bitexts, {"pairs.jsonl": {"translation": {"en": "late", "de": "spät"}}}),
    "corpus": (
        lambda path: list(read_corpus(path)),
        {"pairs.jsonl": {"src": "late", "tgt": "spät", "tgt_lang": "de"}},
    ),
    "aligned": (read_line_pairs, {"train.en": "good\nlate\n", "train.de": "gut\nspät\n"}),
    "SQuAD": (examples_for("question"), {"squad.json": SQUAD}),
    "questions": (
        examples_for("question"),
        {"flat.jsonl": {"context": "a", "question": "b", "answers": {"text": ["a"]}}},
    ),
    "WikiLingua": (
        examples_for("summary"),
        {"de.jsonl": {"article": {"document": ["Hafen zu"], "summary": ["zu"]}}},
    ),
    "WikiLingua lines": (examples_for("summary"), {"a.src": "Hafen\nspät\n", "a.tgt": "H\ns\n"}),
    "vectors": (read_vectors, {"vectors.csv": "code,a,b\ndeu,1,2\neng,0.5,-1\n"}),
    "vectors as JSON": (read_vectors, {"vectors.jsonl": {"code": "deu", "a": 1, "b": 0.5}}),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Put these files alone in a folder, and give the path of the first."""
    folder = tmp_path_factory.mktemp("files")

    def save(files):
        shutil.rmtree(folder)
        folder.mkdir()
        for name, content in files.items():
            if isinstance(content, str):
                (folder / name).write_bytes(content.encode())
            else:
                rows = content if isinstance(content, list) else [content]
                write_table(pl.DataFrame(rows, strict=False), folder / name)
        return folder / next(iter(files))

    return save


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_sound(saved, name):
    read, files = SAMPLES[name]
    assert read(saved(files)) is not None


JUNK = st.binary(max_size=4) | st.text('\t\n\r ,-"[]{}:0é\0', max_size=4).map(str.encode)


@pytest.mark.parametrize("name", SAMPLES)
@few
@given(st.data())
def test_damaged_bytes_are_read_or_refused(saved, name, data):
    read, files = SAMPLES[name]
    path = saved(files)
    victim = path.with_name(data.draw(st.sampled_from(list(files))))
    content, junk = victim.read_bytes(), data.draw(JUNK)
    start = len(content) * data.draw(st.integers(0, 1000)) // 1000
    lost = data.draw(st.sampled_from([len(junk), 0, 1, 9, len(content)]))
    victim.write_bytes(content[:start] + junk + content[start + lost :])
    with suppress(PolywireError):
        read(path)


def test_a_damaged_parquet_page_never_drops_rows_in_silence(tmp_path):
    path = tmp_path / "news.parquet"
    frame = pl.DataFrame({"text": [f"Report {n % 7}" for n in range(300)]})
    frame.write_parquet(path, row_group_size=100, compression="uncompressed")
    content = path.read_bytes()
    page = pyarrow.parquet.read_metadata(path).row_group(2).column(0).data_page_offset
    for place in range(page, page + 60):
        path.write_bytes(content[:place] + b"\x01" + content[place + 1 :])
        with suppress(PolywireError):
            assert read_frame(path).height == 300


STRAYS = [None, "", "x", -1, 0.5, True, [], [None], ["x"], [2], [[1]], {"text": 1}, [{"x": None}]]


def with_one_change(value):
    """Each way to drop one part of a nested value, or to put something else in its place."""
    yield from STRAYS
    if isinstance(value, dict):
        for key, inner in value.items():
            yield {name: kept for name, kept in value.items() if name != key}
            yield from (value | {key: changed} for changed in with_one_change(inner))
    elif isinstance(value, list):
        yield from ([changed] for changed in with_one_change(value[0]))


RESHAPED = {
    name: [
        files | {file: changed}
        for file, row in files.items()
        for changed in with_one_change(row)
        if isinstance(changed, dict) and changed
    ]
    for name, (_, files) in SAMPLES.items()
    if isinstance(next(iter(files.values())), dict)
}


@pytest.mark.parametrize("name", RESHAPED)
@few
@given(st.data())
def test_values_of_another_shape_are_read_or_refused(saved, name, data):
    path = saved(data.draw(st.sampled_from(RESHAPED[name])))
    with suppress(PolywireError):
        SAMPLES[name][0](path)


WORDS = st.from_regex(r'[a-zä字"][a-zä字",; ]{0,8}[a-z]', fullmatch=True)
# What `str.splitlines` and universal newlines would take for the end of a line.
LINES = st.tuples(WORDS, st.sampled_from(["", "\r", "\u2028", "\x85"]), WORDS).map("".join)
PAIRS = st.lists(st.tuples(LINES, LINES), min_size=1, max_size=4)
NUMBERS = st.integers(0, 20)
TIMES = st.integers(10**9, 2 * 10**9)
IMPRESSIONS = st.lists(
    st.tuples(TIMES, st.lists(NUMBERS, max_size=4), st.dictionaries(NUMBERS, st.booleans())).filter(
        lambda impression: impression[2]
    ),
    min_size=1,
    max_size=4,
)


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def as_read(log):
    impressions, ids = log.labelled.impressions, np.array(log.article_ids, int)
    labels = np.split(log.labelled.clicked, impressions.candidates.offsets[1:-1])
    return [
        (
            time,
            ids[impressions.histories[row]].tolist(),
            dict(zip(ids[impressions.candidates[row]], labels[row], strict=True)),
        )
        for row, time in enumerate(impressions.times)
    ]


@few
@given(IMPRESSIONS)
def test_minds_impressions_come_back(saved, impressions):
    text = lines(
        f"1\tU\t{datetime.fromtimestamp(time, UTC):%m/%d/%Y %I:%M:%S %p}\t"
        f"{' '.join(map(str, read))}\t{' '.join(f'{n}-{hit:d}' for n, hit in shown.items())}"
        for time, read, shown in impressions
    )
    assert as_read(read_log(saved({"behaviors.tsv": text}))) == impressions


@few
@given(IMPRESSIONS)
def test_ebnerds_impressions_come_back(saved, impressions):
    files = {"behaviors.parquet": [], "history.parquet": []}
    for row, (time, read, shown) in enumerate(impressions):
        clicked = [n for n in shown if shown[n]]
        cells = row, -row, datetime.fromtimestamp(time, UTC), list(shown), clicked
        files["behaviors.parquet"].append(dict(zip(IMPRESSION, cells, strict=True)))
        files["history.parquet"].append({"user_id": -row, "article_id_fixed": read})
    assert as_read(read_log(saved(files))) == impressions


@few
@given(
    st.lists(st.tuples(WORDS, WORDS, TIMES), min_size=1, max_size=5),
    st.sampled_from(["csv", "tsv", "jsonl", "parquet"]),
)
def test_a_sites_clicks_come_back(saved, clicks, suffix):
    rows = [{"user": user, "item": item, "time": time} for user, item, time in clicks]
    log = read_log(saved({f"clicks.{suffix}": rows}))
    items = [log.article_ids[number] for number in log.activity.articles]
    assert list(zip(log.users, items, log.activity.times, strict=True)) == clicks


@few
@given(st.lists(st.tuples(LINES, NUMBERS.map(str)), min_size=1, max_size=5))
def test_labelled_texts_come_back(saved, rows):
    texts, labels = map(lines, zip(*rows, strict=True))
    found = read_tweeteval(saved({"train_text.txt": texts, "train_labels.txt": labels}))
    assert list(zip(found.texts, np.array(found.labels)[found.targets], strict=True)) == rows


@few
@given(PAIRS)
def test_line_aligned_pairs_come_back(saved, pairs):
    first, second = map(lines, zip(*pairs, strict=True))
    [bitext] = read_line_pairs(saved({"train.en": first, "train.de": second}))
    assert bitext.pairs == pairs
    found = examples_for("summary")(saved({"train.src": first, "train.tgt": second}))
    assert [(each.text, each.reference.split()) for each in found] == [
        (text, reference.split()) for text, reference in pairs
    ]


FINITE = st.floats(allow_nan=False, allow_infinity=False)


@few
@given(st.dictionaries(st.from_regex("[a-z]{3}", fullmatch=True), st.tuples(FINITE, FINITE)))
def test_language_vectors_come_back(saved, vectors):
    vectors["deu"] = 0, 1
    rows = [{"lang": code, "a": float(a), "b": float(b)} for code, (a, b) in vectors.items()]
    found = read_vectors(saved({"vectors.csv": rows}))
    assert {code: tuple(vector) for code, vector in found.items()} == vectors
