"""An archive of any size, made from real reports but not of copies.

Each event takes the three independent reports of an AllSides story, and replaces their rare words
with others that are drawn for that event alone. Its articles are mixtures of those reports'
sentences, with words left out, under one of their headlines.
"""

import json
import random
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import wordfreq
from harness import DATA

START = datetime(2026, 1, 1, tzinfo=UTC)
COMMON_WORDS = 1_000
SOURCES = 3_000
BIGGEST_STORY = 300
SENTENCE_END = re.compile(r"(?<=[a-z][.?!]) ")


def write_archive(path, count, a_day=None, long=False):
    """`count` articles as JSON Lines with their true `event`, dated if `a_day` is given.

    They have about 90 words. `long` ones have 270, with sentences from two other stories.
    """
    draw, templates = random.Random(0), story_templates()
    rare = [word for word in wordfreq.top_n_list("en", 200_000)[COMMON_WORDS:] if word.isalpha()]
    with path.open("w", encoding="utf-8") as file:
        written = 0
        while written < count:
            titles, sentences, own_words = draw.choice(templates)
            swap = {word: drawn(draw, rare, word) for word in own_words}
            size = min(int(draw.paretovariate(1.2)), BIGGEST_STORY, count - written)
            for number in range(written, written + size):
                title = [swap.get(word, word) for word in draw.choice(titles)]
                chosen = draw.sample(sentences, (len(sentences) + 1) // 2)
                text = [swap.get(w, w) for part in chosen for w in part if draw.random() > 0.1]
                for _, background, _ in draw.sample(templates, 2 * long):
                    text += [word for part in background[::2] for word in part]
                row = {"id": f"s{number}", "title": " ".join(title), "text": " ".join(text)}
                row |= {"source": f"outlet{draw.randrange(SOURCES)}.example", "event": written}
                if a_day:
                    day = written / a_day + draw.expovariate(3)
                    row["published"] = (START + timedelta(day)).isoformat(timespec="seconds")
                file.write(json.dumps(row) + "\n")
            written += size


def drawn(draw, rare, like):
    """By Zipf's law, as real words are."""
    rank = COMMON_WORDS * (len(rare) / COMMON_WORDS) ** draw.random() - COMMON_WORDS
    word = rare[int(rank)]
    return word.capitalize() if like[0].isupper() else word


def story_templates():
    common = set(wordfreq.top_n_list("en", COMMON_WORDS))
    reports = defaultdict(list)
    for line in (DATA / "stories/allsides-train.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        reports[row["story"]].append(row)
    templates = []
    for rows in reports.values():
        titles = [re.findall(r"\w+", row.get("title", "")) for row in rows]
        parts = [part for row in rows for part in SENTENCE_END.split(row.get("text", ""))]
        sentences = [[*re.findall(r"\w+", part), "."] for part in parts]
        words = dict.fromkeys(word for part in titles + sentences for word in part)
        own = [word for word in words if len(word) > 2 and word.lower() not in common]
        templates.append((titles, sentences, own))
    return templates
