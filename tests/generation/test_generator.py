import json

import pytest

import polywire
from polywire.errors import InputError
from polywire.generation.engine import Engine
from polywire.generation.generator import Generated, Generator
from polywire.generation.slips import can_tell_slips, slipped_into
from polywire.generation.tasks import Example
from tests.tiny_generators import sentence

ENGLISH = "the people would have water from the government"
GERMAN = "die Menschen werden auch nicht mit der Regierung"
SOURCE = Example(sentence("de", 0, 30), "de")
PIDGIN = "Dem place di chairs at least one metre apart, family sidon for one side of di church"


@pytest.fixture
def scripted(tiny_t5, monkeypatch):
    """A generator whose searches give these lists of beams in turn."""

    def make(*searches, **options):
        generator, left = Generator(tiny_t5, **options), iter(searches)

        def search(_engine, sources, **_options):
            return [list(map(generator.tokens.prompt, next(left))) for _ in sources]

        monkeypatch.setattr(Engine, "search", search)
        return generator

    return make


@pytest.mark.parametrize(
    ("searches", "expected"),
    [
        ([[GERMAN, ENGLISH]], Generated(GERMAN)),
        ([[ENGLISH, GERMAN]], Generated(GERMAN)),
        ([[ENGLISH], [GERMAN]], Generated(GERMAN)),
        ([[ENGLISH], [f"{ENGLISH} after that"]], Generated(ENGLISH, "en")),
    ],
)
def test_a_slip_is_retried_or_else_marked(scripted, searches, expected):
    assert scripted(*searches).generate("summary", [SOURCE]) == [expected]


def test_without_retry_a_slip_is_only_marked(scripted):
    generator = scripted([ENGLISH, GERMAN], retry=False)
    assert generator.generate("summary", [SOURCE]) == [Generated(ENGLISH, "en")]


def test_names_and_languages_that_the_detector_lacks_are_no_slips():
    assert slipped_into("Moses Wetangula", "sw", sentence("sw", 0)) is None
    assert slipped_into(PIDGIN, "pcm", PIDGIN) is None
    assert slipped_into(GERMAN, "pcm", PIDGIN) == "de"
    assert not can_tell_slips("pcm", PIDGIN)
    assert can_tell_slips("de", GERMAN)


@pytest.mark.parametrize(
    ("output", "lang", "source", "slipped"),
    [
        ("UNK UNK", "ru", "Правительство закрыло порт после наводнения", True),
        ("NASA закрыло", "ru", "Правительство закрыло порт после наводнения", False),
        ("6,8", "ru", "Правительство закрыло порт после наводнения", False),
        ("タルベラ", "ja", "政府は洪水の後、港を九日間閉鎖した", False),
        ("Vlada je zatvorila luku posle poplave", "sr", "Влада је затворила луку", False),
    ],
)
def test_output_in_another_script_is_a_slip_however_short(output, lang, source, slipped):
    assert (slipped_into(output, lang, source) is not None) == slipped


def test_a_language_that_the_model_cannot_spell_is_named(scripted, caplog):
    generator = scripted([GERMAN], [GERMAN], retry=False)
    examples = [Example(f"{SOURCE.text} Ω", "de"), Example("Порт закрыт", "ru")]
    generator.generate("summary", examples)
    assert "unknown tokens in Russian" in caplog.text
    assert "German" not in caplog.text


def test_batching_by_length_keeps_each_output_with_its_input(tiny_t5):
    generator = Generator(tiny_t5, precision="float32", max_tokens=8)
    examples = [Example(sentence("en", n, 3 + n * 7 % 40), "en") for n in (*range(8), 0)]
    together = generator.generate("headline", examples)
    assert together == [generator.generate("headline", [example])[0] for example in examples]
    assert len(set(together)) > 3
    assert generator.generate("headline", []) == []


def test_rows_that_cannot_be_used_keep_their_place(tiny_mt5):
    rows = [
        {"context": GERMAN, "Answer": "Menschen", "generated": "old"},
        {"context": GERMAN},
        {"title": "Only a title", "Answer": "x"},
        {"context": ENGLISH, "Answer": "water"},
    ]
    frame = polywire.generate(rows, "question", Generator(tiny_mt5, max_tokens=6))
    assert frame["generated"].is_null().to_list() == [False, True, True, False]
    assert frame["lang"].to_list() == ["de", None, None, "en"]
    assert "no answer" in frame["error"][1]
    assert "no text" in frame["error"][2]
    assert frame["input_generated"][0] == "old"


def test_the_command_writes_what_eval_scores(tiny_t5, tmp_path, cli):
    source, written = tmp_path / "news.csv", tmp_path / "out.jsonl"
    source.write_text(f"Headline;Body\nRegierung;{GERMAN}\nwater;{ENGLISH}\n")
    options = ("--model", tiny_t5, "--max-tokens", 6)
    assert cli("generate", "headline", source, *options, "-o", written).status == 0
    chained, direct = (
        json.loads(cli("eval", "generation", *arguments, "--task", "headline", "--json").out)
        for arguments in ([written], [source, *options])
    )
    assert [row["lang"] for row in direct] == ["de", "en"]
    assert [row["chrf"] for row in chained] == [row["chrf"] for row in direct]


@pytest.mark.parametrize("options", [{"beam": 0}, {"max_tokens": 10**9}, {"prompt": "{0}"}])
def test_wrong_options_fail_before_the_model_is_looked_for(options):
    with pytest.raises(InputError):
        Generator("/no/such/folder", **options)


def test_an_interrupted_job_resumes(tiny_t5, monkeypatch):
    monkeypatch.setattr("polywire.batch.generate.SHARD_EXAMPLES", 1)
    monkeypatch.setattr("polywire.batch.finished.PATIENCE_SECONDS", 0)
    asked, real = [], Generator._write

    def write(self, task, examples):
        asked.append(examples[0].text)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return real(self, task, examples)

    monkeypatch.setattr(Generator, "_write", write)
    job = ["The port is shut.", "The bank cut its rate."], "summary"
    with pytest.raises(KeyboardInterrupt):
        polywire.generate(*job, Generator(tiny_t5, max_tokens=4, retry=False))
    assert polywire.generate(*job, Generator(tiny_t5, max_tokens=4, retry=False)).height == 2
    assert asked == [*job[0], job[0][1]]
