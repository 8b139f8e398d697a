import polars as pl
import pytest

from polywire import Newsroom, ToneModel, score_sentiment
from polywire.errors import InputError, ModelError
from polywire.inference.probes import probe_texts
from polywire.store import settings
from tests.tiny_classifiers import write_classifier

ROWS = [
    {
        "id": str(n),
        "title": f"#pier {text[:60]}",
        "source": "AB"[n % 2],
        "published": f"2026-03-0{1 + n // 6}T10:00:00Z",
        "kind": "post" if n > 8 else "article",
    }
    for n, text in enumerate(probe_texts()[:12])
]


@pytest.fixture
def filled(room, tag_linker):
    room.add(ROWS)
    return room


def test_stores_the_tone_that_a_file_would_get(filled):
    columns = ["id", "sentiment", "negative", "neutral", "positive"]
    assert filled.get_table().select(columns).equals(score_sentiment(ROWS).select(columns))


def test_a_story_counts_its_press_and_posts(filled):
    (story,) = filled.get_top_stories()
    tone = filled.get_story_tone(story.id)
    assert {kind: tally.total for kind, tally in tone.by_kind.items()} == {"article": 9, "post": 3}
    assert list(tone.by_day) == ["2026-03-01", "2026-03-02"]
    for label, count in tone.by_source["A"].counts.items():
        assert count == filled.count_items(source="A", tone=label)


def test_filters_by_tone(filled):
    table = filled.get_table()
    label = table["sentiment"][0]
    expected = set(table.filter(pl.col("sentiment") == label)["id"])
    assert 0 < len(expected) < len(ROWS)
    assert {item.article.id for item in filled.get_items(tone=label.upper())} == expected
    assert {hit.item.article.id for hit in filled.search("pier", 20, tone=[label])} == expected
    assert len(filled.get_top_stories(tone=label)) == 1
    with pytest.raises(InputError, match="negative, neutral, positive"):
        filled.count_items(tone="angry")


def test_an_edit_is_scored_again_and_a_removal_leaves_nothing(room, tag_linker, tmp_path):
    file = tmp_path / "news.csv"
    file.write_text("id,title,text\n1,Pier closed,The harbour authority closed it\n")
    room.add(file)
    before = room.get_tones([1])
    file.write_text("id,title,text\n1,Pier closed,The harbour authority closed it. We were lucky\n")
    assert room.add(file, link=False).edited == 1
    assert room.get_tones([1]) == {}
    room.link_items()
    assert room.get_tones([1]) == {1: ToneModel().score([room.get_item(1).article])[0]} != before
    room.remove_item(1)
    assert room.get_tones([1]) == {}


def test_remembers_another_classifier_and_scores_everything_again(filled, tmp_path):
    path = filled.database.path
    with filled.database.reading() as db:
        revision = settings.revision(db)
    with Newsroom(path, classifier=write_classifier(tmp_path / "c", ["joy", "id"])) as room:
        room.update()
    with filled.database.reading() as db:
        assert settings.revision(db) == revision
    filled.add([{"title": "Central bank holds rates"}])
    table = filled.get_table()
    assert set(table["sentiment"]) <= {"joy", "id"}
    assert table["label_id"].null_count() == 0


def test_tone_can_be_turned_off_and_on(filled):
    with Newsroom(filled.database.path, classifier="none") as room:
        room.add([{"title": "Central bank holds rates"}])
    assert "negative" not in filled.get_table()
    assert filled.get_tones(range(20)) == {}
    with Newsroom(filled.database.path, classifier="default") as room:
        room.update()
    assert len(filled.get_tones(range(20))) == len(ROWS) + 1


def test_a_classifier_that_cannot_load_changes_nothing(filled, tiny_model):
    before = filled.get_table()
    refusal = pytest.raises(ModelError, match="not a sequence classifier")
    with Newsroom(filled.database.path, classifier=tiny_model) as room, refusal:
        room.update()
    filled.update()
    assert filled.get_table().equals(before)


def test_an_interrupted_run_is_taken_up_again(room, tag_linker, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ToneModel, "score", interrupt)
        with pytest.raises(KeyboardInterrupt):
            room.add(ROWS)
    (story,) = room.get_top_stories()
    assert room.get_story_tone(story.id).unscored == len(ROWS)
    room.update()
    assert room.get_story_tone(story.id).unscored == 0


def test_new_items_are_linked_before_a_backlog_is_scored(room, tag_linker, monkeypatch):
    monkeypatch.setattr("polywire.newsroom.toning._ITEMS_A_ROUND", 4)
    waiting, score = [], ToneModel.score

    def score_while_one_arrives(model, texts):
        waiting.append(room.count_waiting())
        if len(waiting) == 1:
            room.add([{"title": "Central bank holds rates"}], link=False)
        return score(model, texts)

    monkeypatch.setattr(ToneModel, "score", score_while_one_arrives)
    room.add(ROWS)
    assert waiting == [0] * 4


def test_commands_show_and_filter_tone(filled, cli):
    db = ("--db", filled.database.path)
    shown = cli("story", 1, *db).out
    assert "negative  neutral  positive" in shown
    assert "by source" in shown
    exported = cli("export", "--tone", "negative", *db).out.splitlines()
    assert len(exported) == filled.count_items(tone="negative")
    assert "there is no tone" in cli("top", "--tone", "angry", *db).err
