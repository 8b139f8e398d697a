import pytest

from polywire.errors import InputError
from polywire.sources.corpus import read_corpus
from polywire.sources.parallel import Bitext, aligned_sources, read_bitexts

ONE = "The council voted on Monday to close the old bridge."
OTHER = "Der Stadtrat hat am Montag beschlossen, die alte Brücke zu sperren."
EXPECTED = [Bitext(("en", "de"), [(ONE, OTHER)])]


@pytest.mark.parametrize(
    "row",
    [
        {"id": "7", "translation": {"en": ONE, "deu": OTHER}},
        {"id": "7", "eng_Latn": ONE, "deu_Latn": OTHER},
        {"English": ONE, "German": OTHER, "notes": "checked"},
        {"src": ONE, "tgt": OTHER, "provenance": "wire"},
        {"Source text": ONE, "Target text": OTHER, "source_lang": "eng", "target_lang": "de"},
    ],
)
def test_usual_layouts_need_no_options(row):
    assert read_bitexts([row]) == EXPECTED


def test_one_table_may_join_several_pairs_of_languages():
    rows = [{"translation": {"en": ONE, code: OTHER, "remarks": "ok"}} for code in ("de", "lug")]
    assert read_bitexts(rows) == [*EXPECTED, Bitext(("en", "lg"), [(ONE, OTHER)])]


def test_a_spreadsheet_as_saved(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_bytes(f"Pairs\r\n\r\nen;de\r\n {ONE};{OTHER}\r\n{ONE};\r\n".encode("utf-16"))
    assert read_bitexts(path) == EXPECTED


def test_sides_name_columns_and_languages():
    rows = [{"left": ONE, "right": OTHER}]
    assert read_bitexts(rows, ["right=lug", "left"]) == [Bitext(("lg", "en"), [(OTHER, ONE)])]
    with pytest.raises(InputError, match="--sides"):
        read_bitexts(rows)
    with pytest.raises(InputError, match="no column 'middle'"):
        read_bitexts(rows, ["left", "middle"])
    with pytest.raises(InputError, match="many languages"):
        read_bitexts([{"en": ONE, "de": OTHER, "fr": ONE}])


@pytest.mark.parametrize(
    "row",
    [
        {"text": ONE, "source": "Gazette", "target": "the council"},
        {"text": ONE, "cat": "city", "day": "Monday"},
    ],
)
def test_articles_are_not_taken_for_pairs(row):
    assert next(read_corpus([row])).texts == [[ONE]]


def test_aligned_files_keep_step_over_blank_lines(tmp_path):
    first, second = tmp_path / "train.src", tmp_path / "train.deu.txt"
    first.write_text(f"\n{ONE}\n\n\n")
    second.write_text(f"ohne Gegenstück\r\n{OTHER}", encoding="utf-8-sig")
    assert read_bitexts(aligned_sources([first, second])) == EXPECTED
    second.write_text("eins\n")
    with pytest.raises(InputError, match="ends before line 2"):
        read_bitexts(aligned_sources([first, second]))
