import json

import polars as pl
import pytest

from polywire.errors import InputError
from polywire.generation.tasks import Example
from polywire.sources.generation_sets import ExampleColumns, read_labelled, read_unlabelled

GERMAN = "Die Regierung hat den Hafen nach dem Hochwasser für neun Tage geschlossen."
ENGLISH = "The government has closed the harbour for nine days after the flood."
PIDGIN = "Goment don close di harbour for nine days afta di flood wey happun for di city."


def written(path, *records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def squad(question_id="1", answers=({"text": "neun", "answer_start": 52},)):
    asked = {"id": question_id, "question": "Wie lange?", "answers": list(answers)}
    return {"title": "Hafen", "paragraphs": [{"context": GERMAN, "qas": [asked]}]}


def test_xl_sum_gives_summaries_or_headlines_in_its_files_language(tmp_path):
    row = {
        "id": "1",
        "url": "",
        "title": "Harbour close",
        "summary": "Dem close am",
        "text": PIDGIN,
    }
    path = written(tmp_path / "pidgin_val.jsonl", row, row | {"id": "2", "text": ""})
    assert read_labelled(path, "summary") == [Example(PIDGIN, "pcm", "", "Dem close am")]
    assert [e.reference for e in read_labelled(path, "headline")] == ["Harbour close"]
    assert read_unlabelled(path)[0].lang == "pcm"


def test_a_file_name_that_the_text_belies_is_no_language(tmp_path):
    path = written(tmp_path / "my_dev_it.jsonl", {"text": GERMAN, "summary": "Zu."})
    assert read_labelled(path, "summary")[0].lang == "de"
    assert read_labelled(path, "summary", ExampleColumns(lang="Swiss German"))[0].lang == "gsw"


def test_wikilingua_in_each_of_its_layouts(tmp_path):
    (tmp_path / "train.src").write_text(f"{GERMAN}\n{ENGLISH}\n")
    (tmp_path / "train.tgt").write_text("Zu.\nShut.\n")
    sections = {
        "section_name": ["a", "b"],
        "document": [GERMAN, ENGLISH],
        "summary": ["Zu.", "Shut."],
    }
    pl.DataFrame([{"url": "u", "article": sections}]).write_parquet(tmp_path / "nested.parquet")
    pairs = [{"source": GERMAN, "target": "Zu."}, {"source": ENGLISH, "target": "Shut."}]
    written(tmp_path / "gem.jsonl", *pairs)
    paths = [tmp_path / name for name in ("train.src", "nested.parquet", "gem.jsonl")]
    expected = [Example(GERMAN, "de", "", "Zu."), Example(ENGLISH, "en", "", "Shut.")]
    assert read_labelled(paths, "summary") == expected * 3
    (tmp_path / "train.tgt").write_text("Zu.\n")
    with pytest.raises(InputError, match="ends before line 2"):
        read_labelled(paths, "summary")


def test_a_reference_is_cleaned_as_its_text_is():
    [example] = read_labelled([{"text": GERMAN, "summary": "<p>Ha\u0308fen\0 zu</p>"}], "summary")
    assert example.reference == "Häfen zu"


def test_squad_nested_or_flat_without_its_unanswerable_questions(tmp_path):
    nested = written(tmp_path / "a.json", {"version": "2", "data": [squad(), squad("2", ())]})
    answers = {"text": ["neun"], "answer_start": [52]}
    flat = written(
        tmp_path / "b.jsonl", {"context": GERMAN, "question": "Wie lange?", "answers": answers}
    )
    assert (
        read_labelled([nested, flat], "question")
        == [Example(GERMAN, "de", "neun", "Wie lange?")] * 2
    )


def test_tydiqa_names_its_languages_in_its_ids(tmp_path):
    entries = [squad("swahili--6570496346595660652-0"), squad("finnish-273-1")]
    path = written(tmp_path / "tydiqa-goldp.json", {"data": entries})
    assert [example.lang for example in read_labelled(path, "question")] == ["sw", "fi"]


@pytest.mark.parametrize(
    ("record", "task", "message"),
    [
        ({"text": GERMAN}, "summary", "no summary column"),
        ({"summary": "Zu."}, "summary", "no text column"),
        ({"text": GERMAN, "question": "Wie?"}, "question", "no answer column"),
        ({"text": GERMAN, "summary": " "}, "summary", "no row with all"),
        ({"paragraphs": [{"context": GERMAN}]}, "question", "looks like SQuAD"),
    ],
)
def test_a_missing_part_is_named(tmp_path, record, task, message):
    with pytest.raises(InputError, match=message):
        read_labelled(written(tmp_path / "set.jsonl", record), task)


@pytest.mark.parametrize(
    ("name", "task", "lang", "count"),
    [
        ("xquad/xquad.th.json", "question", "th", 1190),
        ("xlsum/yoruba.jsonl", "summary", "yo", 131),
        ("masakhanews/pcm/dev.tsv", "headline", "pcm", 152),
    ],
)
def test_published_sets(data, name, task, lang, count):
    examples = read_labelled(data / "generation" / name, task)
    assert [example.lang for example in examples] == [lang] * count
