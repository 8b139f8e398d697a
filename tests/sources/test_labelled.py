import json

import pytest

from polywire.errors import InputError
from polywire.sources.labelled import read_labelled
from polywire.sources.news_sentences import read_news_sentences


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


def rows(data):
    labels = [data.labels[target] for target in data.targets]
    return list(zip(data.texts, labels, data.languages, data.parts, strict=True))


def test_reads_a_tweeteval_folder_with_a_folder_a_language(tmp_path):
    files = {
        "mapping.txt": "0\tnegative\r\n1\tvery positive\r\n",
        "german/train_text.txt": "\ufeffgut\rso\r\n\r\nschlecht\r\n",
        "german/train_labels.txt": "1\n0\n0\n",
        "hindi/val_text.txt": "accha",
        "hindi/val_labels.txt": "1",
        "all/val_text.txt": "accha",
        "all/val_labels.txt": "1",
    }
    assert rows(read_labelled([write(tmp_path, files)])) == [
        ("gut\rso", "very positive", "german", "train"),
        ("schlecht", "negative", "german", "train"),
        ("accha", "very positive", "hindi", "validation"),
    ]


def test_a_table_gives_its_own_labels_languages_and_parts(tmp_path):
    table = "Tweet;Mood;lang;Split\nyes;Joy;en;dev\nja;joy;de;\noui;Joy;fr;TEST\nhm;;en;test\n"
    data = read_labelled([write(tmp_path, {"t.csv": table}) / "t.csv"], label_column="mood")
    assert rows(data) == [
        ("yes", "Joy", "en", "validation"),
        ("ja", "Joy", "de", ""),
        ("oui", "Joy", "fr", "test"),
    ]


def test_numbers_are_ordered_as_numbers(tmp_path):
    write(tmp_path, {"train.csv": "text,label\na,10\nb,-1\nc,2\n"})
    assert read_labelled([tmp_path]).labels == ("-1", "2", "10")


def test_warns_of_a_stray_label(tmp_path, caplog):
    read_labelled([write(tmp_path, {"train.csv": "text,label\na,1\nb,1\nc,#DIV/0!\n"})])
    assert "by mistake: '#DIV/0!'" in caplog.text


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"train_text.txt": "a\nb", "train_labels.txt": "0"}, "ends before line 2"),
        ({"train_text.txt": "a", "train_labels.txt": "0\n1"}, "ends before line 2"),
        ({"train_text.txt": "a\nb", "train_labels.txt": "\n1"}, "no label for line 1"),
        ({"train_text.txt": "a"}, "train_labels.txt"),
        ({"test_text.txt": "a", "test_labels.txt": "7", "mapping.txt": "0 no"}, "does not name"),
        ({"train.csv": "text,stars\na,1\n"}, "--label-column"),
        ({"train.csv": "text,label,split\na,1,later\n"}, "'later'"),
        ({"notes.txt": "a"}, "neither"),
    ],
)
def test_names_what_is_wrong(tmp_path, files, reason):
    with pytest.raises(InputError, match=reason):
        read_labelled([write(tmp_path, files)])


def test_a_news_sentence_has_a_label_only_if_its_targets_agree(tmp_path):
    def line(*polarities):
        targets = [{"from": 0, "to": 1, "polarity": polarity} for polarity in polarities]
        return json.dumps({"sentence_normalized": "A met B.", "targets": targets})

    write(tmp_path, {"good": f"{line(2.0, 2.0)}\n{line(4, 6)}\n", "bad": line(3)})
    assert [each.label for each in read_news_sentences(tmp_path / "good")] == ["negative", None]
    with pytest.raises(InputError, match="NewsMTSC"):
        read_news_sentences(tmp_path / "bad")
