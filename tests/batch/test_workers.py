"""Shards: resuming, spooling to disk, and a real Dask cluster on loopback."""

import json
import os
import signal
import socket
import time
from datetime import datetime, timedelta
from functools import partial
from importlib.resources import files

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import polywire
from polywire.batch import archive, finished, story_briefs, workers
from polywire.batch.workers import Workers
from polywire.errors import ClusterError, ModelError
from polywire.inference import portable
from polywire.inference.cache import cache_folder
from polywire.sources import chunks
from polywire.stories import windows
from tests.tiny_classifiers import write_classifier

SAMPLE = pl.read_ndjson(str(files("polywire") / "sample/news.jsonl"))


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    monkeypatch.setattr(workers, "SHARD_ROWS", 16)
    monkeypatch.setattr(chunks, "BATCH_ROWS", 40)
    monkeypatch.setattr(windows, "LEAST_ARTICLES", SAMPLE.height)
    monkeypatch.setattr(archive, "LEAST_ARTICLES", 60)
    monkeypatch.setattr(story_briefs, "SHARD_ARTICLES", 50)
    monkeypatch.setattr(story_briefs, "LEAST_ARTICLES", 60)
    monkeypatch.setattr(workers, "ALONE_SECONDS", 600)
    monkeypatch.setattr(finished, "PATIENCE_SECONDS", 0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The sample three times over, a month apart, a file each, and a row that cannot be used."""
    folder = tmp_path_factory.mktemp("shards")
    for month in range(3):
        rows = SAMPLE.to_dicts()
        for row in rows:
            later = datetime.fromisoformat(row["published"]) + timedelta(30 * month)
            row |= {"id": f"{month}-{row['id']}", "published": later.isoformat(), "month": month}
        lines = map(json.dumps, [*rows, {"id": f"empty-{month}"}])
        (folder / f"{month}.jsonl").write_text("\n".join(lines))
    return folder


def test_an_archive_in_windows_gives_each_month_its_own_stories(folder, tiny_model):
    found = polywire.find_stories(folder, model=tiny_model)
    assert found["id"].to_list() == polywire.read_articles(folder)["id"].to_list()
    assert found.filter(pl.col("story").is_null())["id"].to_list() == [f"empty-{n}" for n in "012"]
    found = found.drop_nulls("story")
    assert found.group_by("story").agg(pl.col("month").n_unique())["month"].max() == 1
    copies = found.drop_nulls("duplicate_of")
    story = dict(found.select("id", "story").iter_rows())
    assert copies.height >= 3
    assert [story[name] for name in copies["duplicate_of"]] == copies["story"].to_list()


@pytest.mark.parametrize("is_given", [False, True])
def test_briefs_in_shards_cite_their_own_stories(folder, tiny_model, is_given):
    found = polywire.find_stories(folder, model=tiny_model).drop_nulls("story")
    source = {"inputs": found} if is_given else {"inputs": folder, "model": tiny_model}
    briefs = polywire.summarize(by="story", **source)
    assert briefs.select("story", "articles").rows() == sorted(found["story"].value_counts().rows())
    story = dict(found.select("id", "story").iter_rows())
    cited = briefs.explode("cited_ids")
    assert [story[name] for name in cited["cited_ids"]] == cited["story"].to_list()


@pytest.fixture
def encoded(monkeypatch):
    """The shards that the encoder was given. It is interrupted at the fourth."""
    calls, real = [], polywire.Encoder.encode

    def encode(self, texts, **options):
        calls.append(texts)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return real(self, texts, **options)

    monkeypatch.setattr(polywire.Encoder, "encode", encode)
    return calls


@pytest.mark.parametrize(("damaged", "redone"), [(0, 2), (1, 3)])
def test_an_interrupted_job_resumes(tiny_model, encoded, damaged, redone):
    with pytest.raises(KeyboardInterrupt):
        polywire.embed(SAMPLE.head(40).vstack(SAMPLE.tail(28)), model=tiny_model)
    for path in sorted(cache_folder().glob("shards/*.shard"))[:damaged]:
        path.write_bytes(path.read_bytes()[:-9])
    resumed = polywire.embed(SAMPLE, model=tiny_model)
    assert len(encoded) == 4 + redone
    assert not list(cache_folder().glob("shards/*.shard"))
    np.testing.assert_array_equal(resumed, polywire.embed(SAMPLE, model=tiny_model))


def test_another_model_does_not_take_over_the_shards(tiny_model, encoded):
    with pytest.raises(KeyboardInterrupt):
        polywire.embed(SAMPLE, model=tiny_model)
    polywire.embed(SAMPLE, model=polywire.Encoder(tiny_model, pooling="cls"))
    assert len(encoded) == 4 + 5
    polywire.embed(SAMPLE, model=tiny_model)


def test_embed_streams_to_a_numpy_file(cli, folder, tiny_model, tmp_path):
    assert cli("embed", folder, "--model", tiny_model, "-o", tmp_path / "x.npy").status == 0
    vectors = np.load(tmp_path / "x.npy")
    np.testing.assert_array_equal(vectors, polywire.embed(folder, model=tiny_model))
    assert np.flatnonzero(~vectors.any(axis=1)).tolist() == [68, 137, 206]


def test_similar_finds_the_best_of_all_batches(folder, tiny_model):
    query = f"{SAMPLE['title'][50]}\n{SAMPLE['text'][50]}"
    nearest = polywire.find_similar(folder, query, model=tiny_model, limit=4)
    assert nearest["id"][:3].to_list() == [f"{month}-{SAMPLE['id'][50]}" for month in range(3)]
    assert nearest["score"][2] == 1 > nearest["score"][3]


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    addresses = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        worker_dashboard_address="127.0.0.1:0",
        **addresses,
    ) as running:
        yield running.scheduler_address


def test_a_cluster_gives_the_same_results(cluster, folder, tiny_model, tmp_path):
    jobs = [
        partial(polywire.find_stories, model=tiny_model),
        partial(polywire.score_sentiment, model=write_classifier(tmp_path / "classifier")),
        polywire.summarize,
        partial(polywire.summarize, by="story", model=tiny_model),
        lambda inputs, **where: polywire.clean_corpus(inputs, **where).dropped,
        lambda inputs, **where: pl.DataFrame(polywire.embed(inputs, model=tiny_model, **where)),
    ]
    for job in jobs:
        assert_frame_equal(job(folder, cluster=cluster), job(folder))


@pytest.fixture
def processes(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(workers, "ALONE_SECONDS", 0)


def test_other_processes_give_the_same_results(folder, tiny_model, request):
    jobs = [polywire.summarize, partial(polywire.summarize, by="story", model=tiny_model)]
    alone = [job(folder) for job in jobs]
    request.getfixturevalue("processes")
    for job, expected in zip(jobs, alone, strict=True):
        assert_frame_equal(job(folder), expected)


def test_after_a_process_dies_the_job_resumes(processes, tmp_path):
    def job():
        work = partial(doubled_unless_killed, tmp_path / "killed")
        with Workers() as running:
            return list(running.run(work, enumerate(range(12)), 2))

    with pytest.raises(ClusterError, match="worker process died"):
        job()
    assert list(cache_folder().glob("shards/*.shard"))
    assert job() == [(n, 2 * n) for n in range(12)]


def loads(_model, _shard):
    time.sleep(0.05)
    return os.getpid(), portable._load.cache_info().misses


def test_each_worker_loads_a_model_once(cluster, tiny_model):
    work = partial(loads, polywire.Encoder(tiny_model, max_tokens=17))
    with Workers(cluster) as running:
        seen = {result for _, result in running.run(work, enumerate(range(30)))}
    assert len(seen) == len(dict(seen)) == 2
    assert os.getpid() not in dict(seen)


def test_a_worker_with_other_weights_is_refused(cluster, tiny_model):
    encoder = polywire.Encoder(tiny_model)
    encoder.fingerprint = "another"
    with pytest.raises(ModelError, match="other weights"):
        polywire.embed(SAMPLE, model=encoder, cluster=cluster)


def doubled_unless_killed(mark, number):
    if number == 5 and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return 2 * number


def test_killing_a_worker_loses_nothing(cluster, tmp_path):
    work = partial(doubled_unless_killed, tmp_path / "killed")
    with Workers(cluster) as running:
        assert list(running.run(work, enumerate(range(12)))) == [(n, 2 * n) for n in range(12)]
    assert (tmp_path / "killed").exists()


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr("polywire.batch.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match="cannot reach"):
            Workers(f"tcp://127.0.0.1:{taken.getsockname()[1]}")
