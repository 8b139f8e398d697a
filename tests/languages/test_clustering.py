import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from polywire import cluster_languages
from polywire.errors import InputError
from polywire.languages.clustering import Cluster, cluster, silhouette
from polywire.languages.dendrogram import draw
from polywire.sources.language_vectors import find_language, read_uriel, read_vectors

PAPER = (
    "eng hin urd tel tur fin jpn kor guj ben mar npi tam pan swh spa ita por ron nld deu fra rus "
    "ces vie tha cmn ind ell arb"
)


def at_angles(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def test_k_and_centroids_follow_the_gaps():
    vectors = at_angles(0, 4, 10, 90, 95, 200)
    found = cluster("abcdef", vectors)
    assert [each.members for each in found.clusters] == [("b", "a", "c"), ("d", "e"), ("f",)]
    assert cluster("abcdef", vectors, k=2, with_data={"a", "c"}).clusters == (
        Cluster(("c", "b", "a", "d", "e"), "c"),
        Cluster(("f",), None),
    )


def test_the_silhouette_is_rousseeuws():
    points = np.array([[0.0], [1], [4], [6], [20]])
    widths = [4 / 5, 3 / 4, 1.5 / 3.5, 3.5 / 5.5, 0]
    found = silhouette(cdist(points, points), np.array([0, 0, 1, 1, 2]))
    assert found == pytest.approx(np.mean(widths))


@given(st.lists(st.integers(0, 5), min_size=2, max_size=12), st.data())
def test_any_k_gives_k_clusters_even_of_equal_vectors(angles, data):
    k, names = data.draw(st.integers(1, len(angles))), [f"n{n}" for n in range(len(angles))]
    found = cluster(names, at_angles(*angles), k)
    assert len(found.clusters) == k
    assert sorted(line.split()[0] for line in draw(found.linkage, names)) == sorted(names)


def test_the_dendrogram_is_to_scale():
    linkage = np.array([[0, 1, 0.5, 2], [2, 3, 1.0, 3]])
    assert draw(linkage, ["a", "bb", "c"], width=5) == [" c ────┐", " a ──┬─┘", "bb ──┘"]


def test_any_usual_code_or_name_is_found():
    spellings = "zh-Hant zho ar Swahili pt_BR ger no fa ms pcm tl ne iw Français YUE"
    known = read_uriel()
    found = " ".join(find_language(written, known) for written in spellings.split())
    assert found == "cmn cmn arb swh por deu nob pes zsm pcm tgl npi heb fra yue"


def test_syntax_alone_parts_word_orders(cli):
    done = cli(
        "languages", "hi", "ur,ta", "es", "Italian", "hin", "--with-data", "ta,pt", "-o", "-"
    )
    rows = [json.loads(line) for line in done.out.splitlines()]
    groups = {frozenset(r["lang"] for r in rows if r["cluster"] == number) for number in (1, 2)}
    assert groups == {frozenset({"hi", "ur", "ta"}), frozenset({"es", "Italian", "pt"})}
    assert {row["lang"] for row in rows if row["is_centroid"]} == {"ta", "pt"}
    assert "* Tamil ta" in cli("languages", "hi", "ta", "es", "--with-data", "ta").out


@pytest.mark.parametrize(
    ("languages", "k", "message"),
    [("de,xq9", None, "'xq9'"), ("de,deu", None, "at least two"), ("de,fr", 3, "1 to 2")],
)
def test_a_request_that_cannot_be_met_says_why(languages, k, message):
    with pytest.raises(InputError, match=message):
        cluster_languages(languages, k=k)


def test_a_table_of_vectors_is_read_as_people_save_it(tmp_path):
    path = tmp_path / "vectors.csv"
    path.write_text("d0;d1;Lang;Name\n0,5;-1e-3;DEU;German\n1;2;fra;French\n")
    assert read_vectors(path)["deu"].tolist() == [0.5, -0.001]
    path.write_text("lang,d0,d1\ndeu,1,\nfra,1,2\n")
    with pytest.raises(InputError, match="'deu' has no number in column 'd1'"):
        read_vectors(path)


def test_the_papers_languages_have_a_verb_final_cluster(data):
    found = cluster_languages(PAPER.split(), k=3, learned=data / "languages" / "ted53_nmt.tsv")
    members = [" ".join(sorted(each.members)) for each in found.clusters]
    assert "ben guj hin mar npi pan tam tel tur urd" in members
