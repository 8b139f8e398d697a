"""A line to stand for an article or a post."""

from polywire.records import Article

# Four lines of a headline on a phone. Longer titles are leads or whole posts.
_LONGEST_HEADLINE = 160


def headline_of(article: Article) -> str:
    """The title, or the opening of a text that has none."""
    opening = (article.title or article.text)[: 4 * _LONGEST_HEADLINE]
    return shortened(" ".join(opening.split()), _LONGEST_HEADLINE)


def shortened(text: str, longest: int) -> str:
    """Cut at a word where the script has spaces, and marked as cut."""
    if len(text) <= longest:
        return text
    last_space = text.rfind(" ", longest // 2, longest)
    return text[: last_space if last_space > 0 else longest].rstrip(",;:.") + "…"
