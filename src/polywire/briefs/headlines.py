"""A line to stand for an article or a post."""

from polywire.records import Article

# Four lines of a headline on a phone. Longer titles are leads or whole posts.
_LONGEST = 160


def headline_of(article: Article) -> str:
    """The title, or the opening of a text that has none, cut at a word if it is long."""
    text = " ".join((article.title or article.text)[: 4 * _LONGEST].split())
    if len(text) <= _LONGEST:
        return text
    last_space = text.rfind(" ", _LONGEST // 2, _LONGEST)
    return text[: last_space if last_space > 0 else _LONGEST].rstrip(",;:.") + "…"
